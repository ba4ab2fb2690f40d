use crate::table::check;

#[test]
fn sums_and_carries() {
    check(
        "gfx942",
        "v_add_co_u32 v1, vcc, -1, v0            |                        | v1@0=ffffffff v1@2=1 vcc=fffffffe,ffffffff
         v_add_co_u32 v1, vcc, -1, v0            | exec=7,0 vcc=ff,ff     | vcc=6,0 v1@3=0
         v_subbrev_co_u32 v1, vcc, v2, v3, vcc   | v2=2 v3=2 vcc=1,0      | v1@0=ffffffff v1@1=0 vcc=1,0
         v_sub_u32 v1, v2, v3 clamp              | v2=1 v3=2              | v1=0
         v_add_i32 v1, v2, v3 clamp              | v2=7fffffff v3=2       | v1=7fffffff
         v_add_i16 v1, v2, v3 op_sel:[1,0,1] clamp | v1=1234 v2=80000000 v3=ffff | v1=80001234
         v_lshl_add_u64 v[2:3], v[4:5], 4, v[6:7] | v4=f0000001,1 v6=fffffff0,0 | v2=0,20
         v_add_lshl_u32 v1, v2, 1, 33            | v2=2                   | v1=6
         v_xad_u32 v1, v2, 3, 1                  | v2=5                   | v1=7",
    );
    check("gfx600", "v_add_i32 v1, vcc, 1, v2 | v2=7fffffff vcc=1,1 | v1=80000000 vcc=0,0");
    check("gfx1250", "v_add_max_i32 v1, v2, 2, 0 | v2=7fffffff | v1=7fffffff");
}

#[test]
fn products() {
    check(
        "gfx942",
        "v_mul_i32_i24 v1, v2, v3                   | v2=12ffffff v3=5           | v1=fffffffb
         v_mul_hi_u32_u24 v1, v2, v2                | v2=ffffffff                | v1=ffff
         v_mul_hi_i32 v1, v2, v2                    | v2=80000000                | v1=40000000
         v_mad_u64_u32 v[2:3], s[0:1], v4, v4, -1   | v4=ffffffff exec=1,0       | v2=0,fffffffe s0=1,0
         v_mad_i64_i32 v[2:3], s[0:1], v4, 3, 1     | v4=ffffffff                | v2=fffffffe,ffffffff
         v_mad_i32_i16 v1, v2, v2, 1 op_sel:[1,0,0,0] | v2=fffe0003              | v1=fffffffb
         v_pk_mad_u16 v1, v2, v2, v2 clamp          | v2=01000003                | v1=ffff000c
         v_dot2_i32_i16 v1, v2, v2, v3 clamp        | v2=80008000 v3=1           | v1=7fffffff
         v_dot4_i32_i8 v1, v2, v3, 1                | v2=ff020304 v3=05010101    | v1=5
         v_dot8_u32_u4 v1, v2, v2, 0                | v2=f0000021                | v1=e6
         v_dot4c_i32_i8 v1, v2, v2                  | v1=1 v2=80                 | v1=4001",
    );
    check(
        "gfx1100",
        "v_dot4_i32_iu8 v1, v2, v2, 0                | v2=ff | v1=fe01
         v_dot4_i32_iu8 v1, v2, v2, 0 neg_lo:[1,0,0] | v2=ff | v1=ffffff01",
    );
}

/// The words are `v_dot4_u32_u8`, `v_dot4_i32_iu8` and `v_dot8_u32_u4` of `v1, v2, v3, v4`, with bits of `op_sel_hi` clear.
#[test]
fn rdna_4_repeats_the_low_half_of_a_dot_products_factor() {
    check(
        "gfx1201",
        "0xcc174001; 0x14120702 | v2=04030201 v3=01000000 v4=10000 | v1=10002
         0xcc174001; 0x0c120702 | v2=04030201 v3=00000001 v4=10000 | v1=10004
         0xcc170001; 0x1c120702 | v2=04030201 v3=01000000 v4=10000 | v1=10004
         0xcc164001; 0x34120702 | v2=0403ff01 v3=02000000          | v1=fffffffe
         0xcc194001; 0x14120702 | v2=87654321 v3=00100000          | v1=2",
    );
}

#[test]
fn negating_a_packed_integer_flips_only_its_top_bit() {
    check(
        "gfx1201",
        "v_pk_add_u16 v1, v2, v3 neg_lo:[0,1]       | v2=00010001 v3=00020002 | v1=00038003
         v_pk_max_i16 v1, v2, v3 neg_hi:[1,0]       | v2=00050005 v3=00020002 | v1=00020005",
    );
}

/// The words are `v_add_nc_u16` and `v_ldexp_f32` of `v1, v2, v3`, with bits of `abs` and `neg` set.
#[test]
fn rdna_4_applies_the_sign_modifiers_to_an_integers_top_bit() {
    check(
        "gfx1201",
        "0xd7030001; 0x20020702 | v2=5 v3=2               | v1=8007
         0xd7030201; 0x00020702 | v2=5 v3=8002            | v1=7
         0xd7030101; 0x20020702 | v2=8005 v3=2            | v1=8007
         0xd7030801; 0x20020702 | v2=00050001 v3=2        | v1=8007
         0xd71c0001; 0x40020702 | v2=40000000 v3=80000002 | v1=41000000
         0xd71c0201; 0x00020702 | v2=40000000 v3=ffffffff | v1=7f800000",
    );
    check(
        "gfx1250",
        "v_bitop3_b32 v1, v2, v3, v4 bitop3:0x3f | v2=80000000 v3=80000001 | v1=7fffffff
         v_add_co_u32 v1, s3, v2, v3             | v2=80000000 v3=1        | v1=80000001",
    );
}

#[test]
fn operations_on_bits() {
    check(
        "gfx950",
        "v_bfe_i32 v1, v2, 28, 8               | v2=80000000                | v1=fffffff8
         v_bfe_u32 v1, v2, 4, 32               | v2=ffffffff                | v1=0
         v_bfi_b32 v1, v2, v3, v4              | v2=ff00 v3=1234 v4=abcdef  | v1=ab12ef
         v_alignbyte_b32 v1, v2, v3, 5         | v2=11223344 v3=55667788    | v1=44556677
         v_perm_b32 v1, v2, v3, v4             | v2=11223344 v3=8000aa00 v4=0c090701 | v1=00ff11aa
         v_ashrrev_i64 v[2:3], 36, v[4:5]      | v4=0,80000000              | v2=f8000000,ffffffff
         v_ffbh_i32 v1, -1                     |                            | v1=ffffffff
         v_ffbl_b32 v1, 8                      |                            | v1=3
         v_bitop3_b32 v1, v2, v3, v4 bitop3:0x6a | v2=f0 v3=cc v4=aa        | v1=6a
         v_med3_i32 v1, -5, 7, v2              | v2=80000000                | v1=fffffffb
         v_sad_u8 v1, v2, v3, 1                | v2=ff000102 v3=01020001    | v1=103
         v_msad_u8 v1, v2, v3, 0               | v2=ff000102 v3=00020001    | v1=3
         v_qsad_pk_u16_u8 v[2:3], v[4:5], v6, v[8:9] | v4=04030201,070605 v8=1,0 | v2=000e000b,00160012
         v_lerp_u8 v1, v2, v3, v4              | v2=ff01 v3=fe02 v4=1       | v1=fe02
         v_ashr_pk_i8_i32 v1, v2, v3, 1        | v1=abcd0000 v2=1000 v3=fffffffc | v1=abcdfe7f
         v_sat_pk_u8_i16 v1, v2                | v2=ffff0100                | v1=00ff
         v_prng_b32 v1, v2                     | v2=80000001                | v1=c7",
    );
}

#[test]
fn tables_of_16_elements() {
    check(
        "gfx1250",
        "v_perm_pk16_b4_u4 v[2:3], v8, v9, v[10:11]           | v8=01234567 v9=89abcdef v10=f870,1 | v2=ffff078f,fffffffe
         v_perm_pk16_b6_u4 v[2:4], v8, v[12:13], v[10:11]     | v8=fc000003 v12=0,f0000000 v10=fa,0 | v2=fff,0,0
         v_perm_pk16_b8_u4 v[2:5], v[8:9], v[12:13], v[10:11] | v8=88,ff000000 v12=0,77000000 v10=f87,70000000 | v2=ff8877,0,0,77000000",
    );
}

#[test]
fn a_16_bit_result_keeps_or_clears_the_other_half() {
    let sum = "v_add_u16 v1, v2, v2 | v1=ffffffff v2=1";
    check("gfx906", &format!("{sum} | v1=2"));
    check("gfx1030", "v_add_nc_u16 v1, v2, v2 | v1=ffffffff v2=1 | v1=ffff0002");
    let product = "v_mad_u16 v1, v2, v2, v2 | v1=ffffffff v2=2";
    check("gfx803", &format!("{product} | v1=6"));
    check("gfx906", &format!("{product} | v1=ffff0006"));
    check(
        "gfx1201 +real-true16",
        "v_mov_b16 v1.h, v2.l       | v1=11112222 v2=33334444 | v1=44442222
         v_swap_b16 v1.l, v2.h      | v1=11112222 v2=33334444 | v1=11113333 v2=22224444
         v_swap_b16 v1.l, v1.h      | v1=11112222             | v1=22221111",
    );
}

#[test]
fn sdwa_selects_parts() {
    check(
        "gfx906",
        "v_add_u32_sdwa v1, sext(v2), v2 src0_sel:BYTE_3 src1_sel:WORD_0           | v2=ff000005 | v1=4
         v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT               | v1=1 v2=80  | v1=ffff8000
         v_add_f16_sdwa v1, -v2, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 | v1=7 v2=3c004200 | v1=40000007
         v_cmp_eq_u32_sdwa s[0:1], v0, v2 src1_sel:BYTE_1                          | v2=2100     | s0=0,2
         v_cmp_class_f32_sdwa s[0:1], v2, v3 src1_sel:WORD_1                       | v3=400000 exec=1,0 vcc=6,6 | s0=1,0 vcc=6,6",
    );
    check("gfx803", "v_cmp_eq_u32 vcc, v0, v2 src0_sel:DWORD src1_sel:BYTE_1 | v2=2100 | vcc=0,2");
}

#[test]
fn comparisons_and_choices() {
    check(
        "gfx942",
        "v_cmpx_gt_u32 vcc, 3, v0           | exec=fe,1       | vcc=6,0 exec=6,0
         v_cmp_lt_i64 vcc, v[2:3], v[4:5]   | v2=0,80000000 exec=1,0 | vcc=1,0
         v_cndmask_b32 v1, v2, -v3, s[0:1]  | v2=1 v3=2 s0=0,1 | v1@0=1 v1@32=80000002",
    );
    check(
        "gfx1100",
        "v_cmpx_gt_u32 3, v0                               | vcc=f0          | vcc=f0 exec=7
         v_dual_mov_b32 v1, v2 :: v_dual_add_nc_u32 v2, v1, v3 | v1=1 v2=2 v3=4 | v1=2 v2=5",
    );
}
