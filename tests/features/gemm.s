.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.include "tiles.inc"

.set tile, 40                   ; first register of the *tile*
.set USE_DOT, 0

.text
.globl gemm
.p2align 8
.type gemm,@function
gemm:
  s_load_dwordx2 s[2:3], s[0:1], 0x0
  s_waitcnt lgkmcnt(0)
  global_load_dword v[tile+1], v0, s[2:3]
  global_load_dword v2, v0, s[2:3] offset:256
  s_waitcnt vmcnt(1)
  scale v[tile+1], factor=2.0
  /* é😀 */ v_mov_b32 v[tile], 0x3fc00000
  clear tile+2, LANES/32
.set tile, 44
again:
  v_add_f32 v[tile], v41, v40
  s_cbranch_scc1 again
.if USE_DOT
  v_mov_b32 v[tile+1], 1
.else
  .long 0xd2850000, 0x00025100
.endif
1:
  s_cbranch_execz 1b
  s_waitcnt vmcnt(0)
  global_store_dwordx2 v0, v[40:41], s[2:3]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel gemm
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
  .amdhsa_next_free_sgpr 4
.end_amdhsa_kernel
