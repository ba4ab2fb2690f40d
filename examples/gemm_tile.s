; Four waves multiply a 64 x K matrix of halves by the transpose of a 16 x K one, through tiles in LDS.
; As it stands, each read of a tile has a 16-way bank conflict. The cure is PAD = 8, or `-D PAD=8`.
; amdgcn-ls: workgroup-size=256 arg 0=f16[64x256]:random arg 8=f16[16x256]:random arg 16=f32[256x4]
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

.ifndef PAD
PAD = 0
.endif
K = 256
TILE_K = 64
PITCH = TILE_K * 2 + PAD                    ; bytes from one row of a tile to the next
TILE_B = 64 * PITCH                         ; the tile of A comes first
LDS_BYTES = TILE_B + 16 * PITCH

.text
.globl gemm_tile
.p2align 8
.type gemm_tile,@function
gemm_tile:                                  ; s[0:1] = arguments, v0 = work-item
    s_load_dwordx4 s[4:7], s[0:1], 0        ; a, b
    s_load_dwordx2 s[8:9], s[0:1], 16       ; c

    ; Work-item t copies 8 bytes of row t / 16.
    v_lshrrev_b32 v1, 4, v0
    v_and_b32 v4, 15, v0
    v_lshlrev_b32 v5, 3, v4
    s_movk_i32 s2, PITCH
    v_mad_u32_u24 v2, v1, s2, v5            ; where in LDS
    v_lshl_add_u32 v1, v1, 9, v5            ; where in memory, with rows of 2 * K bytes
    v_add_u32 v26, 32 * K, v1
    v_add_u32 v27, 64 * K, v1
    v_add_u32 v28, 96 * K, v1

    ; For the MFMA, lane l needs 4 halves of row l % 16. Each wave has its own 16 rows of A.
    v_bfe_u32 v5, v0, 4, 2
    v_lshlrev_b32 v5, 3, v5
    v_mad_u32_u24 v3, v4, s2, v5            ; in B
    v_lshrrev_b32 v5, 6, v0
    s_movk_i32 s2, 16 * PITCH
    v_mad_u32_u24 v4, v5, s2, v3            ; in A

    .irp index, 0, 1, 2, 3
        v_accvgpr_write_b32 a\index, 0
    .endr
    s_mov_b32 s2, K / TILE_K
    s_waitcnt lgkmcnt(0)

.Ltile:
    global_load_dwordx2 v[6:7], v1, s[4:5]
    global_load_dwordx2 v[8:9], v26, s[4:5]
    global_load_dwordx2 v[10:11], v27, s[4:5]
    global_load_dwordx2 v[12:13], v28, s[4:5]
    global_load_dwordx2 v[14:15], v1, s[6:7]
    s_waitcnt vmcnt(0)
    ds_write_b64 v2, v[6:7]
    ds_write_b64 v2, v[8:9] offset:16 * PITCH
    ds_write_b64 v2, v[10:11] offset:32 * PITCH
    ds_write_b64 v2, v[12:13] offset:48 * PITCH
    ds_write_b64 v2, v[14:15] offset:TILE_B
    s_waitcnt lgkmcnt(0)
    s_barrier

    ds_read_b64 v[10:11], v4
    ds_read_b64 v[12:13], v3 offset:TILE_B
    ds_read_b64 v[14:15], v4 offset:32
    ds_read_b64 v[16:17], v3 offset:TILE_B + 32
    ds_read_b64 v[18:19], v4 offset:64
    ds_read_b64 v[20:21], v3 offset:TILE_B + 64
    ds_read_b64 v[22:23], v4 offset:96
    ds_read_b64 v[24:25], v3 offset:TILE_B + 96
    s_waitcnt lgkmcnt(0)
    s_barrier                               ; without it, a fast wave overwrites the tiles too soon
    v_mfma_f32_16x16x16_f16 a[0:3], v[10:11], v[12:13], a[0:3]
    v_mfma_f32_16x16x16_f16 a[0:3], v[14:15], v[16:17], a[0:3]
    v_mfma_f32_16x16x16_f16 a[0:3], v[18:19], v[20:21], a[0:3]
    v_mfma_f32_16x16x16_f16 a[0:3], v[22:23], v[24:25], a[0:3]

    s_add_u32 s4, s4, 2 * TILE_K
    s_addc_u32 s5, s5, 0
    s_add_u32 s6, s6, 2 * TILE_K
    s_addc_u32 s7, s7, 0
    s_sub_u32 s2, s2, 1
    s_cmp_lg_u32 s2, 0
    s_cbranch_scc1 .Ltile

    v_lshlrev_b32 v1, 4, v0                 ; c gets each work-item's four results in a row
    global_store_dwordx4 v1, a[0:3], s[8:9]
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel gemm_tile
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 24
    .amdhsa_group_segment_fixed_size LDS_BYTES
    .amdhsa_accum_offset 32
    .amdhsa_next_free_vgpr 36
    .amdhsa_next_free_sgpr 10
.end_amdhsa_kernel
