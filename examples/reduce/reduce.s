; sums[g] = the sum of the 128 floats from input[128 * g], with one wave for each workgroup g.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.include "wave.inc"

.set PER_LANE, 4

vgpr lane
vgpr offset
vgpr values, PER_LANE
vgpr spare

.text
.globl reduce
.p2align 8
.type reduce,@function
reduce:                                     ; s[0:1] = arguments, s2 = workgroup
    s_load_b128 s[4:7], s[0:1], 0           ; input, sums
    v_lshl_add_u32 v[offset], s2, 5, v[lane]
    v_lshlrev_b32 v[offset], 4, v[offset]
    s_waitcnt lgkmcnt(0)
    global_load_b128 v[values:values+PER_LANE-1], v[offset], s[4:5]
    s_waitcnt vmcnt(0)

    .set index, 1
    .rept PER_LANE - 1
        v_add_f32 v[values], v[values], v[values+index]
        .set index, index + 1
    .endr
    wave_sum values, spare

    v_lshlrev_b32 v[offset], 2, s2
    s_mov_b32 exec_lo, 1                    ; one lane stores
    global_store_b32 v[offset], v[values], s[6:7]
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel reduce
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 16
    .amdhsa_wavefront_size32 1
    .amdhsa_next_free_vgpr next_vgpr
    .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: reduce
    .symbol: reduce.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 32
    .sgpr_count: 10
    .vgpr_count: 7
    .max_flat_workgroup_size: 32
    .reqd_workgroup_size: [32, 1, 1]
    .args:
      - { .name: input, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: sums, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
...
.end_amdgpu_metadata
