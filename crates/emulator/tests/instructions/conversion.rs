use crate::table::check;

#[test]
fn between_floats_and_integers() {
    check(
        "gfx1030",
        "v_cvt_i32_f32 v1, v2              | v2=cf800000           | v1=80000000
         v_cvt_u32_f32 v1, v2              | v2=7fc00000 v1=1      | v1=0
         v_cvt_flr_i32_f32 v1, -0.5        |                       | v1=ffffffff
         v_cvt_flr_i32_f32 v1, v2          | v2=7fc00000           | v1=7fffffff
         v_cvt_rpi_i32_f32 v1, v2          | v2=ffc00000           | v1=80000000
         v_cvt_rpi_i32_f32 v1, v2          | v2=3effffff v1=1      | v1=0
         v_cvt_f32_u32 v1, -1              |                       | v1=4f800000
         v_cvt_f64_i32 v[2:3], -2          |                       | v2=0,c0000000
         v_cvt_f32_ubyte2 v1, v2           | v2=ff030000           | v1=40400000
         v_cvt_off_f32_i4 v1, 8            |                       | v1=bf000000
         v_cvt_u16_f16 v1, v2              | v2=7c00               | v1=ffff
         v_cvt_pk_u8_f32 v1, v2, 1, -1     | v2=3fc00000           | v1=ffff02ff
         v_cvt_pk_u8_f32 v1, v2, 1, -1     | v2=3fc00000 mode=3f3  | v1=ffff01ff
         v_cvt_pk_i16_i32 v1, v2, -2       | v2=10000              | v1=fffe7fff
         v_cvt_pknorm_i16_f32 v1, -2.0, 0.5 |                      | v1=40008001",
    );
}

#[test]
fn to_16_bit_floats() {
    check(
        "gfx950",
        "v_cvt_f16_f32 v1, v2              | v2=3f801001           | v1=3c01
         v_cvt_f16_f32 v1, v2              | v2=3f801001 mode=3fc  | v1=3c00
         v_cvt_pk_f16_f32 v1, v2, 2.0      | v2=3f801001 mode=3fc  | v1=40003c01
         v_cvt_pkrtz_f16_f32 v1, v2, v3    | v2=3f801fff v3=7f000000 | v1=7bff3c00
         v_cvt_pk_bf16_f32 v1, v2, v3      | v2=3f808000 v3=3f818000 | v1=3f823f80
         v_cvt_sr_bf16_f32 v1, v2, v3 op_sel:[0,0,1] | v1=1 v2=3f800001 v3=ffffffff | v1=3f810001",
    );
}

#[test]
fn fp8_is_another_format_on_gfx942() {
    let rows = |one: &str, packed: &str| {
        format!(
            "v_cvt_f32_fp8_sdwa v1, v2 src0_sel:BYTE_2        | v2={one}0000 | v1=3f800000
             v_cvt_pk_fp8_f32 v1, 1.0, -2.0 op_sel:[0,0,1]    | v1=1234      | v1={packed}1234"
        )
    };
    check("gfx942", &rows("40", "c840"));
    check("gfx950", &rows("38", "c038"));
    check(
        "gfx1201",
        "v_cvt_f32_bf8 v1, v2 byte_sel:1          | v2=3c00                | v1=3f800000
         v_cvt_f32_fp8 v1, v2                     | v2=7f                  | v1=ffc00000
         v_cvt_pk_fp8_f32 v1, v2, v3              | v2=7fc00000 v3=44000000 | v1=7fff
         v_cvt_pk_fp8_f32 v1, v3, v3              | v3=44000000 mode=8000f0 | v1=7e7e
         v_cvt_sr_fp8_f32 v1, v2, v3 byte_sel:2   | v2=3f880000 v3=80000000 | v1=390000",
    );
}

#[test]
fn with_scales() {
    check(
        "gfx950",
        "v_cvt_scalef32_pk_f32_fp4 v[2:3], v4, 4.0 op_sel:[1,0,0]       | v4=f100      | v2=40000000,c1c00000
         v_cvt_scalef32_pk_fp4_f32 v1, v2, -4.0, 2.0 op_sel:[0,0,1,1]   | v2=7f000000  | v1=c7000000
         v_cvt_scalef32_pk_f16_fp8 v1, v2, 0.5 op_sel:[1,0,0]           | v2=c0380000  | v1=bc003800
         v_cvt_scalef32_2xpk16_fp6_f32 v[2:7], v[16:31], v[32:47], 1.0  | v16=3f800000 v32=c0000000 v47=3f800000 | v2=c08 v7=20000000
         v_cvt_scalef32_pk32_f32_bf6 v[16:47], v[2:7], 2.0              | v2=0,3       | v21=40000000",
    );
    check(
        "gfx1250",
        "v_cvt_scale_pk8_f32_fp8 v[8:15], v[2:3], v4             | v2=38 v4@1=8180 | v8@1=40000000 v8@17=40000000
         v_cvt_scale_pk8_f32_fp8 v[8:15], v[2:3], v4 scale_sel:8 | v2=38 v4@1=8180 | v8@1=40000000 v8@17=40800000
         v_cvt_scale_pk8_f16_fp4 v[8:11], v2, v4                 | v2=20000000 v4@1=8180 | v11@1=40000000 v11@17=44000000",
    );
}
