; A kernel with a missing wait, an LDS read, and an instruction with a bit that no text can set.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"
    .text
    .globl  count_down
    .p2align 8
    .type   count_down,@function
count_down:
    s_load_dword s2, s[0:1], 0
    v_lshlrev_b32 v1, 7, v0
    ds_read_b32 v2, v1
.Lagain:
    s_sub_u32 s2, s2, 1
    s_cbranch_scc0 .Lagain
    .long   0xbe841c01                  ; s_getpc_b64 s[4:5], with an unused source field that is not zero
    s_endpgm

    .rodata
    .p2align 6
    .amdhsa_kernel count_down
        .amdhsa_group_segment_fixed_size 8192
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_next_free_vgpr 3
        .amdhsa_next_free_sgpr 6
        .amdhsa_accum_offset 4
    .end_amdhsa_kernel

    .amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.printf: ["a string that the tests overwrite", !str "12", "1:0:%d; // done\n"]
amdhsa.kernels:
  - .name: count_down
    .symbol: count_down.kd
    .kernarg_segment_size: 4
    .kernarg_segment_align: 4
    .group_segment_fixed_size: 8192
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 12
    .vgpr_count: 3
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
    .args:
      - {.name: !str n, .size: 4, .offset: 0, .value_kind: by_value}
    .end_amdgpu_metadata
