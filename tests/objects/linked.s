; What compilers seldom write: odd names, an outside symbol, long jumps, and data among the code.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
    .text
    .globl  "odd name"
    .p2align 8
    .type   "odd name",@function
"odd name":
    s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, elsewhere@gotpcrel32@lo+4
    s_addc_u32 s1, s1, elsewhere@gotpcrel32@hi+12
    s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, table@rel32@lo+12
    s_addc_u32 s1, s1, table@rel32@hi+20
    s_call_b64 s[30:31], "v0"
    s_getpc_b64 s[2:3]
    s_add_i32 s4, .Lfar, 4
    s_add_u32 s2, s2, s4
    s_addc_u32 s3, s3, 0
    s_setpc_b64 s[2:3]
.Lback:
    s_endpgm
.Lfar:
    s_getpc_b64 s[2:3]
.Lcounter:
    s_add_u32 s2, s2, (.Lback-.Lcounter)&0xffffffff
    s_addc_u32 s3, s3, (.Lback-.Lcounter)>>32
    s_setpc_b64 s[2:3]
    .type   table,@object
table:
    .long   1, 2, 3, 0xbf820001
    .size   table, 16
"v0":
    s_setpc_b64 s[30:31]
    .byte   1, 2, 3

    .data
    .quad   elsewhere+8, table+4

    .rodata
    .p2align 6
    .amdhsa_kernel "odd name"
        .amdhsa_next_free_vgpr 1
        .amdhsa_next_free_sgpr 32
        .amdhsa_accum_offset 4
    .end_amdhsa_kernel
