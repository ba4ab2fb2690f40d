use crate::table::check;

#[test]
fn arithmetic() {
    check(
        "gfx906",
        "v_fma_f32 v1, v2, v2, -1.0                | v2=3f800800              | v1=3a000400
         v_mad_f32 v1, v2, v2, -1.0                | v2=3f800800              | v1=3a000000
         v_madmk_f32 v1, v2, 0x40400000, v3        | v2=40000000 v3=3f800000  | v1=40e00000
         v_mul_legacy_f32 v1, 0, v2                | v2=7f800000              | v1=0
         v_add_f64 v[2:3], -|v[4:5]|, 0.5          | v4=0,c0000000            | v2=0,bff80000
         v_ldexp_f32 v1, 1.0, v2                   | v2=ffffff6b              | v1=1
         v_fract_f32 v1, v2                        | v2=80000001              | v1=3f7fffff
         v_rndne_f16 v1, v2                        | v2=4100                  | v1=4000
         v_frexp_exp_i32_f32 v1, v2                | v2=2                     | v1=ffffff6d
         v_cubeid_f32 v1, 1.0, -2.0, 0.5           |                          | v1=40400000
         v_pk_fma_f16 v1, v2, v2, v2 op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_hi:[0,0,1] | v2=42004000 | v1=42004800
         v_fma_mix_f32 v1, v2, v3, -v2 op_sel:[1,0,0] op_sel_hi:[1,0,1] | v2=42003c00 v3=40000000 | v1=40a00000
         v_fma_mixhi_f16 v1, v3, v3, v3            | v1=1234 v3=40000000      | v1=46001234
         v_dot2_f32_f16 v1, v2, v2, 1.0            | v2=42004000              | v1=41600000
         v_cmp_class_f32 vcc, v2, v3               | v2=80000001 v3=10 exec=1,0 | vcc=1,0
         v_cmp_nge_f32 vcc, v2, v2                 | v2=7fc00000 exec=1,0     | vcc=1,0",
    );
    check(
        "gfx942",
        "v_pk_mul_f32 v[2:3], v[4:5], 2.0 op_sel_hi:[1,0]   | v4=3f800000,40400000 | v2=40000000,40c00000
         v_pk_mov_b32 v[2:3], v[4:5], v[6:7] op_sel:[1,0]   | v4=1,2 v6=3,4        | v2=2,3",
    );
    check(
        "gfx1250",
        "v_pk_add_f32 v[2:3], v[4:5], s[0:1] op_sel_hi:[1,0] | v4=0,3f800000 s0=3f800000,0 | v2=3f800000,40000000",
    );
}

#[test]
fn constants_of_64_bits() {
    check(
        "gfx1250",
        "v_fmamk_f64 v[2:3], 1.0, 0x3ff0000000000001, v[4:5] | | v2=1,3ff00000
         v_fmaak_f64 v[2:3], 0, v[4:5], 3.0                  | | v2=0,40080000
         v_add_f64 v[2:3], 0x3ff0000000000001, v[4:5]        | | v2=1,3ff00000
         v_add_f64 v[2:3], 3.0, v[4:5]                       | | v2=0,40080000",
    );
}

#[test]
fn approximations_are_exact_at_simple_points() {
    check(
        "gfx1100",
        "v_exp_f32 v1, -2.0  |              | v1=3e800000
         v_exp_f32 v1, v2    | v2=c3020000  | v1=0
         v_log_f32 v1, v2    | v2=1         | v1=ff800000
         v_rsq_f32 v1, 4.0   |              | v1=3f000000
         v_sin_f32 v1, v2    | v2=3f400000  | v1=bf800000
         v_cos_f32 v1, 0.5   |              | v1=bf800000",
    );
}

#[test]
fn the_mode_decides_rounding_and_denormals() {
    check(
        "gfx1030",
        "v_add_f32 v1, 1.0, v2                      | v2=1        | v1=3f800000
         s_round_mode 1; v_add_f32 v1, 1.0, v2      | v2=1        | v1=3f800001
         s_round_mode 2; v_sub_f32 v1, v2, v2       | v2=1        | v1=80000000
         s_round_mode 12; v_fma_f64 v[2:3], v[4:5], v[4:5], 0 | v4=0,7fe00000 | v2=ffffffff,7fefffff
         s_denorm_mode 12; v_add_f32 v1, v2, v2     | v2=80400000 | v1=80000000
         s_denorm_mode 13; v_add_f32 v1, v2, v2     | v2=80400000 | v1=80800000
         s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1; v_add_f16 v1, v2, v2 | v2=7bff | v1=7bff
         s_denorm_mode 3; v_pack_b32_f16 v1, v2, v3 | v2=8001 v3=3c00 | v1=3c008000",
    );
}

#[test]
fn output_modifiers() {
    check(
        "gfx906",
        "v_add_f32 v1, 1.0, 1.0 mul:2   |                      | v1=40000000
         v_add_f32 v1, 1.0, 1.0 mul:2   | mode=1c0             | v1=40800000
         v_add_f32 v1, v2, v2 clamp     | v2=7fc00000          | v1=0
         v_add_f32 v1, v2, v2 clamp     | v2=7fc00000 mode=2f0 | v1=7fc00000",
    );
    check(
        "gfx1201",
        "v_mul_f32 v1, 1.0, v2 div:2       | v2=80000000 | v1=0
         v_mul_f32 v1, 1.0, v2 div:2       | v2=80800000 | v1=80000000
         v_mul_f32 v1, 1.0, v2 clamp mul:4 | v2=3f000000 | v1=3f800000",
    );
}

#[test]
fn rdna_4_does_not_clamp_a_dot_product() {
    let case = "v_dot2_f32_f16 v1, v2, v2, 0 clamp | v2=4000";
    check("gfx906", &format!("{case} | v1=3f800000"));
    check("gfx1201", &format!("{case} | v1=40800000"));
}

#[test]
fn nans() {
    check(
        "gfx1201",
        "v_sub_f32 v1, 1.0, v2         | v2=7f800123             | v1=ffc00123
         v_sub_f16 v1, 1.0, v2         | v2=7c01                 | v1=fe01
         v_trunc_f32 v1, v2            | v2=7f800001             | v1=7fc00001
         v_log_f32 v1, -4.0            |                         | v1=ffc00000
         v_max_num_f32 v1, 1.0, v2     | v2=7f800001             | v1=3f800000
         v_maximum_f32 v1, 1.0, v2     | v2=7f800001             | v1=7fc00001
         v_min_num_f32 v1, 0, v2       | v2=80000000             | v1=80000000
         v_med3_num_f32 v1, 2.0, v2, 1.0 | v2=7fc00000           | v1=3f800000
         v_pack_b32_f16 v1, v2, -v2    | v2=7c01                 | v1=fe017e01",
    );
    check(
        "gfx942",
        "v_max_f32 v1, 1.0, v2 | v2=7f800001          | v1=7fc00001
         v_max_f32 v1, 1.0, v2 | v2=7f800001 mode=1f0 | v1=3f800000",
    );
}

#[test]
fn the_steps_of_a_division() {
    check(
        "gfx1100",
        "v_div_scale_f32 v1, s0, 0, 0, 2.0       | exec=1                  | v1=ffc00000 s0=1
         v_div_scale_f32 v1, s0, 1.0, v2, 1.0    | exec=1 v2=6f800000      | v1=5f800000 s0=1
         v_div_scale_f32 v1, s0, v2, 1.0, v2     | exec=1 v2=0c000000      | v1=2c000000 s0=1
         v_div_fixup_f32 v1, v2, -2.0, 1.0       | v2=7fc00000 mode=3f3    | v1=ff7fffff
         v_div_fixup_f32 v1, 1.0, v2, v3         | v2=7f000000 v3=00800000 mode=3f1 | v1=1",
    );
}

/// The sequence is the one that compilers emit for `v1 = v2 / v3`.
#[test]
fn a_whole_division_rounds_correctly() {
    let code = "v_div_scale_f32 v4, s0, v3, v3, v2; v_rcp_f32 v5, v4; v_div_scale_f32 v6, vcc_lo, v2, v3, v2; \
                v_fma_f32 v7, -v4, v5, 1.0; v_fmac_f32 v5, v7, v5; v_mul_f32 v7, v6, v5; v_fma_f32 v8, -v4, v7, v6; \
                v_fmac_f32 v7, v8, v5; v_fma_f32 v4, -v4, v7, v6; v_div_fmas_f32 v4, v4, v5, v7; \
                v_div_fixup_f32 v1, v4, v3, v2";
    let numbers = [1e-45_f32, -3e-39, 1.2e-38, 7e-32, 3e-10, 1.0, -3.0, 7e20, 9e37, f32::MAX];
    let mut rows = String::new();
    for above in numbers {
        for below in numbers {
            let [above, below, quotient] = [above, below, above / below].map(f32::to_bits);
            rows += &format!("{code} | v2={above:x} v3={below:x} | v1={quotient:x}\n");
        }
    }
    check("gfx1100", &rows);
}

/// The sequence is the one that compilers emit for `v[2:3] = v[4:5] / v[6:7]`.
#[test]
fn a_whole_division_of_doubles_rounds_correctly() {
    let code = "v_div_scale_f64 v[8:9], s0, v[6:7], v[6:7], v[4:5]; v_rcp_f64 v[10:11], v[8:9]; \
                v_div_scale_f64 v[12:13], vcc_lo, v[4:5], v[6:7], v[4:5]; \
                v_fma_f64 v[14:15], -v[8:9], v[10:11], 1.0; v_fma_f64 v[10:11], v[10:11], v[14:15], v[10:11]; \
                v_fma_f64 v[14:15], -v[8:9], v[10:11], 1.0; v_fma_f64 v[10:11], v[10:11], v[14:15], v[10:11]; \
                v_mul_f64 v[14:15], v[12:13], v[10:11]; v_fma_f64 v[8:9], -v[8:9], v[14:15], v[12:13]; \
                v_div_fmas_f64 v[8:9], v[8:9], v[10:11], v[14:15]; v_div_fixup_f64 v[2:3], v[8:9], v[6:7], v[4:5]";
    let numbers = [5e-324_f64, -3e-310, 2.3e-308, 7e-295, 3e-100, 1.0, -3.0, 19.6, 7e100, -9e239, 9e307, f64::MAX];
    let words = |number: f64| format!("{:x},{:x}", number.to_bits() as u32, number.to_bits() >> 32);
    let mut rows = String::new();
    for above in numbers {
        for below in numbers {
            let [above, below, quotient] = [above, below, above / below].map(words);
            rows += &format!("{code} | v4={above} v6={below} | v2={quotient}\n");
        }
    }
    check("gfx1100", &rows);
}
