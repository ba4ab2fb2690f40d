; sums[c] = the sum of column c of a matrix of floats, in workgroups of 256 columns.
; Hover on the registers, or run `amdgcn-ls values column_sums.s:25`.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

.text
.globl column_sums
.p2align 8
.type column_sums,@function
column_sums:
    s_load_dwordx4 s[4:7], s[0:1], 0
    s_load_dwordx2 s[12:13], s[0:1], 16
    v_lshl_add_u32 v1, s2, 8, v0
    v_lshlrev_b32 v1, 2, v1
    v_mov_b32 v2, v1
    v_mov_b32 v3, 0
    s_waitcnt lgkmcnt(0)

    s_mov_b32 s8, s4
    s_and_b32 s9, s5, 0xffff
    s_lshl_b32 s13, s13, 2
    s_mul_i32 s10, s12, s13
    s_mov_b32 s11, 0x20000

.Lrow:
    buffer_load_dword v4, v2, s[8:11], 0 offen
    v_add_u32 v2, s13, v2
    s_sub_u32 s12, s12, 1
    s_cmp_lg_u32 s12, 0
    s_waitcnt vmcnt(0)
    v_add_f32 v3, v3, v4
    s_cbranch_scc1 .Lrow

    global_store_dword v1, v3, s[6:7]
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel column_sums
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 24
    .amdhsa_next_free_vgpr 5
    .amdhsa_next_free_sgpr 14
    .amdhsa_accum_offset 8
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: column_sums
    .symbol: column_sums.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 20
    .vgpr_count: 5
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [256, 1, 1]
    .args:
      - { .name: matrix, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: sums, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: rows, .offset: 16, .size: 4, .value_kind: by_value }
      - { .name: columns, .offset: 20, .size: 4, .value_kind: by_value }
...
.end_amdgpu_metadata
