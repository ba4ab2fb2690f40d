.hsa_code_object_isa 9,0,0,"AMD","AMDGPU"
.amdgpu_hsa_kernel k
k:
.amd_kernel_code_t
  wavefront_size = 6
  workitem_vgpr_count = 8
.end_amd_kernel_code_t
image_sample_b v[3:6], v[0:2], s[0:7], s[8:11] dmask:0x7 tfe d16
buffer_load_dwordx2 v[0:1], v2, s[0:3], 0 offen offset:4095 glc slc
v_add_u32_sdwa v0, sext(v1), v2 dst_sel:WORD_1 src0_sel:BYTE_0
v_mov_b32 v0, v0 quad_perm:[0,1,2,3] row_mask:0xf bound_ctrl:0
v_interp_p1_f32 v0, v1, attr0.x
s_set_gpr_idx_on s0, gpr_idx(SRC0,DST)
v_cmp_lt_f32 vcc, lit(1.0), v0
s_waitcnt vmcnt(0) & lgkmcnt(1)
s_endpgm
