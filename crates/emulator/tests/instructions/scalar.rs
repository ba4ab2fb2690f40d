use crate::table::check;

#[test]
fn arithmetic_sets_scc() {
    check(
        "gfx942",
        "s_add_u32 s0, s1, s2       | s1=ffffffff s2=2             | s0=1 scc=1
         s_add_i32 s0, s1, s2       | s1=ffffffff s2=2             | s0=1 scc=0
         s_add_i32 s0, s1, s2       | s1=7fffffff s2=1             | s0=80000000 scc=1
         s_sub_i32 s0, s1, s2       | s1=80000000 s2=1             | s0=7fffffff scc=1
         s_addc_u32 s0, s1, s2      | s1=ffffffff scc=1            | s0=0 scc=1
         s_subb_u32 s0, s1, s2      | s1=5 s2=5 scc=1              | s0=ffffffff scc=1
         s_mul_i32 s0, s1, -3       | s1=7 scc=1                   | s0=ffffffeb scc=1
         s_mul_hi_i32 s0, s1, -3    | s1=7                         | s0=ffffffff
         s_max_i32 s0, s1, s2       | s1=4 s2=4                    | s0=4 scc=1
         s_max_i32 s0, s1, s2       | s1=ffffffff s2=4 scc=1       | s0=4 scc=0
         s_min_u32 s0, s1, s2       | s1=4 s2=4 scc=1              | s0=4 scc=0
         s_absdiff_i32 s0, s1, s2   | s1=80000000 s2=1             | s0=7fffffff scc=1
         s_lshl2_add_u32 s0, s1, 1  | s1=40000001                  | s0=5 scc=1
         s_addk_i32 s0, 0xffff      | s0=80000000                  | s0=7fffffff scc=1
         s_mulk_i32 s0, 0xfffe      | s0=3                         | s0=fffffffa
         s_cmpk_lt_u32 s0, 0xffff   | s0=10000 scc=1               | scc=0
         s_cmpk_gt_i32 s0, 0xffff   | s0=0                         | scc=1
         s_cselect_b64 s[0:1], -1, 0 | scc=1                       | s0=ffffffff,ffffffff",
    );
    check(
        "gfx1201",
        "s_mul_u64 s[0:1], s[2:3], 0x80000001 | s2=3,0       | s0=80000003,1
         s_add_nc_u64 s[0:1], s[2:3], 1       | s2=ffffffff,1 | s0=0,2 scc=0
         s_fmac_f32 s0, s1, 2.0               | s0=3f800000 s1=40400000 | s0=40e00000
         s_add_f16 s0, s1, 1.0                | s0=ffffffff s1=12344000 | s0=4200
         s_cvt_hi_f32_f16 s0, s1              | s1=c0001234   | s0=c0000000
         s_cmp_nlt_f32 s0, s1                 | s0=7fc00000   | scc=1",
    );
}

#[test]
fn operations_on_bits() {
    check(
        "gfx942",
        "s_bfe_i32 s0, s1, 0x40004            | s1=f0            | s0=ffffffff scc=1
         s_bfe_u32 s0, s1, 0x200004           | s1=fffffff0      | s0=0fffffff
         s_bfe_u64 s[0:1], s[2:3], 0x8001c    | s2=a0000000,5    | s0=5a,0
         s_bfm_b64 s[0:1], 8, 28              |                  | s0=f0000000,f
         s_ashr_i64 s[0:1], s[2:3], 36        | s2=0,80000000    | s0=f8000000,ffffffff
         s_ff1_i32_b64 s0, s[2:3]             | s2=0,10          | s0=24
         s_ff0_i32_b32 s0, -1                 |                  | s0=ffffffff
         s_flbit_i32 s0, s1                   | s1=ffff0000      | s0=10
         s_bcnt0_i32_b64 s0, s[2:3]           | s2=ff,0          | s0=38 scc=1
         s_brev_b64 s[0:1], 1                 |                  | s0=0,80000000
         s_bitset0_b64 s[0:1], 33             | s0=7,7           | s0=7,5
         s_bitcmp0_b64 s[0:1], 33             | s0=2,0           | scc=1
         s_wqm_b32 s0, s1                     | s1=80201         | s0=f0f0f
         s_quadmask_b64 s[0:1], s[2:3]        | s2=80201,10      | s0=215,0
         s_bitreplicate_b64_b32 s[0:1], s2    | s2=80000005      | s0=33,c0000000
         s_pack_lh_b32_b16 s0, s1, s2         | s1=11112222 s2=33334444 | s0=33332222
         s_sext_i32_i8 s0, s1                 | s1=180           | s0=ffffff80
         s_andn2_saveexec_b64 s[0:1], s[2:3]  | exec=c,0 s2=6,1  | s0=c,0 exec=2,1 scc=1
         s_andn1_wrexec_b64 s[0:1], s[2:3]    | exec=c,0 s2=6,1  | s0=8,0 exec=8,0",
    );
}

#[test]
fn indexed_registers() {
    check(
        "gfx906",
        "s_movrels_b64 s[0:1], s[2:3]                                   | m0=2 s4=7,8  | s0=7,8
         s_movreld_b32 s0, 9                                            | m0=3         | s0=0 s3=9
         s_set_gpr_idx_on s0, gpr_idx(SRC0,DST); v_mov_b32 v1, v4       | s0=2 v6=5    | v1=0 v3=5",
    );
    check(
        "gfx1030",
        "v_movrelsd_2_b32 v1, v4                                        | m0=10002 v6=5 | v2=5
         v_swaprel_b32 v1, v4                                           | m0=10002 v2=3 v6=5 | v2=5 v6=3
         v_movrelsd_b32_sdwa v1, v4 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3 | m0=1 v2=11111111 v5=ab000000 | v2=1111ab11",
    );
    // The bit of `MODE` that gfx9 indexes by means something else here.
    check("gfx1030", "v_mov_b32 v1, v4 | mode=80003f0 m0=1001 v4=4 v5=5 | v1=4");
    check("gfx1250", "s_set_vgpr_msb 0x40; v_mov_b32 v1, 7; s_set_vgpr_msb 1; v_mov_b32 v2, v1 | | v1=0 v2=7");
}

#[test]
fn a_wave_reads_its_number() {
    check("gfx1010", "s_get_waveid_in_workgroup s0 | s0=7 | s0=0");
}

#[test]
fn branches() {
    check(
        "gfx906",
        "s_cbranch_scc1 1; s_mov_b32 s0, 1; s_mov_b32 s1, 1             | scc=1   | s0=0 s1=1
         s_cbranch_vccz 1; s_mov_b32 s0, 1                              | vcc=0,1 | s0=1
         s_call_b64 s[2:3], 1; s_branch 2; s_mov_b32 s0, 1; s_setpc_b64 s[2:3] | | s0=1
         s_setvskip 4, 2; v_mov_b32 v1, 1; s_mov_b32 s0, 1; s_setvskip 0, 0; v_mov_b32 v2, 1 | | v1=0 s0=1 v2=1",
    );
}

#[test]
fn a_fork_runs_both_sides_before_its_join() {
    let code = "s_cbranch_i_fork s[8:9], 2; v_mov_b32 v1, 1; s_branch 1; v_mov_b32 v1, 2; s_cbranch_join s10";
    check(
        "gfx803",
        &format!(
            "{code} | s8=2,0                 | v1@0=1 v1@1=2 v1@63=1
             {code} | s8=fffffffe,ffffffff   | v1@0=1 v1@1=2 v1@63=2
             {code} | s8=0,0                 | v1@1=1 exec=ffffffff,ffffffff s0=0"
        ),
    );
}
