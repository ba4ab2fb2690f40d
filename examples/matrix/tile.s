; One wave multiplies a 16 x K matrix by a K x 16 one. The target, K and the include folder come from .amdgcn-ls.toml.
.include "layout.inc"

.text
.globl tile
.p2align 8
.type tile,@function
tile:                                       ; s[0:1] = arguments, v0 = lane
    s_load_dwordx4 s[4:7], s[0:1], 0        ; a, b
    s_load_dwordx2 s[8:9], s[0:1], 16       ; c
    v_lshlrev_b32 v1, 2, v0
    .irp index, 0, 1, 2, 3
        v_accvgpr_write_b32 a\index, 0
    .endr
    s_mov_b32 s2, K / 4
    s_waitcnt lgkmcnt(0)

.Lstep:
    global_load_dword v2, v1, s[4:5]
    global_load_dword v3, v1, s[6:7]
    s_sub_u32 s2, s2, 1
    s_cmp_lg_u32 s2, 0
    s_waitcnt vmcnt(0)
    v_add_u32 v1, STEP_BYTES, v1
    v_mfma_f32_16x16x4f32 a[0:3], v2, v3, a[0:3]
    s_cbranch_scc1 .Lstep

    v_lshlrev_b32 v1, 4, v0
    s_nop 8                                 ; the store must be 11 wait states behind the last MFMA
    global_store_dwordx4 v1, a[0:3], s[8:9]
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel tile
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 24
    .amdhsa_accum_offset 4
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 10
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: tile
    .symbol: tile.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 16
    .vgpr_count: 8
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
    .args:
      - { .name: a, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: b, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: c, .offset: 16, .size: 8, .value_kind: global_buffer, .address_space: global }
...
.end_amdgpu_metadata
