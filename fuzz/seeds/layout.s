; amdgcn-ls: target=gfx1201
.section .text.a,"ax",@progbits
1: s_cbranch_scc1 1f /* a
 b */ s_branch 1b // c
1: .p2align 4
.long 0x7e000280, later - 1b
.fill 3, 4, 0xbf800000
.space 4
s_getpc_b64 s[0:1]
s_add_u32 s0, s0, later@rel32@lo+4
s_setpc_b64 s[0:1] ; amdgcn-ls: allow(hazard)
later:
.pushsection .rodata
.asciz "a\n\x41"
.float 1.5e3
.org 32
.incbin "part.inc", 1, 2
.popsection
x = y + 1
.equiv y, ~(1 << 3)
#define N 3
