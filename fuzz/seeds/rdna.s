.amdgcn_target "amdgcn-amd-amdhsa--gfx1201"
image_sample v[0:3], [v4, v5], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D th:TH_LOAD_NT scope:SCOPE_SE
v_dual_mul_f32 v0, v1, v2 :: v_dual_fmaak_f32 v3, v4, v5, 1.5
v_add_f32_e64_dpp v0, -|v1|, abs(v2) clamp mul:2 dpp8:[0,1,2,3,4,5,6,7] fi:1
v_pk_fma_f16 v0, v1, 0.5, s2 op_sel:[1,0,0] neg_lo:[0,1,0]
v_add_f16 v0.h, v1.l, v2.h
s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT)
s_getreg_b32 s0, hwreg(HW_REG_MODE, 2, 4)
s_sendmsg sendmsg(MSG_INTERRUPT)
ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pi0")
tbuffer_load_format_x v0, v1, s[0:3], null format:[BUF_FMT_32_FLOAT] idxen
v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15]
export mrt0 v0, v1, off, off done
s_wait_loadcnt 0
