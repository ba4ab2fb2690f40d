; sums[r] should be the sum of row r of a matrix with 64 columns, with one wave for each row.
; One number in the code is wrong. `amdgcn-ls check` cannot know that, but `amdgcn-ls run wrong_sums.s` finds the
; store of the wrong sums, and `--trace 32` shows which lane holds the right one.
; amdgcn-ls: workgroups=4 arg matrix=f32[4x64]:index arg sums=f32[4]
; amdgcn-ls: expect sums=f32[4]:2016,6112,10208,14304
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

; Adds to each lane of v1 the lane that `control` names, if there is one.
.macro add_from control:vararg
    s_nop 1
    v_add_f32 v1, v1, v1 \control
.endm

.text
.globl row_sums
.p2align 8
.type row_sums,@function
row_sums:                                   ; s[0:1] = arguments, s2 = row, v0 = column
    s_load_dwordx4 s[4:7], s[0:1], 0        ; matrix, sums
    v_lshl_add_u32 v0, s2, 6, v0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    global_load_dword v1, v0, s[4:5]
    s_waitcnt vmcnt(0)

    .irp distance, 1, 2, 4, 8
        add_from row_shr:\distance
    .endr
    add_from row_bcast:15 row_mask:0xa
    add_from row_bcast:31 row_mask:0xc
    s_nop 0
    v_readlane_b32 s3, v1, 31               ; the last lane has the whole sum

    v_lshlrev_b32 v0, 2, s2
    s_mov_b64 exec, 1                       ; one lane stores
    v_mov_b32 v2, s3
    global_store_dword v0, v2, s[6:7]
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel row_sums
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 16
    .amdhsa_next_free_vgpr 3
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: row_sums
    .symbol: row_sums.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 14
    .vgpr_count: 3
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
    .args:
      - { .name: matrix, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: sums, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
...
.end_amdgpu_metadata
