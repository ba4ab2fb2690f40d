; Five mistakes. llvm-mc refuses the first two and lets the other three through to the GPU.
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"

.text
.globl blur
.p2align 8
.type blur,@function
blur:
    s_load_dwordx16 s[4:19], s[0:1], 0      ; image, sampler, output
    v_cvt_f32_u32 v1, v0
    v_mov_b32 v2, 0
    v_lshlrev_b32 v7, 2, v0
    s_waitcnt lgkmcnt(0)

    image_sample v[3:6], v[1:2], s[4:11], s[12:15] dmask:0x7
    v_fmac_f32 v2, v1, v1

    global_load_dword v8, v7, s[16:17]
    v_mul_f32 v9, 0.5, v8
    v_add_f32 v9, v9, v9 row_shr:1
    global_store_dword v7, v9, s[16:17]
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel blur
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 20
.end_amdhsa_kernel
