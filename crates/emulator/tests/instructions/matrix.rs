//! Each case sets one element of A and one of B at the same depth, and looks for their product in D.

use crate::table::check;

#[test]
fn dense_products_of_cdna() {
    check(
        "gfx942",
        "v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[4:5], 1.0     | v3@45=40000000 v5@34=42000000 | a5@34=40e00000 a5@35=3f800000
         v_mfma_f64_16x16x4_f64 v[8:15], v[2:3], v[4:5], 0 neg:[1,0,0] | v3@22=40000000 v5@17=40080000 | v11@33=c0180000
         v_mfma_i32_16x16x32_i8 v[8:11], v[2:3], v[4:5], 0       | v2@5=ff00 v4@2=0300 | v9@18=fffffffd
         v_mfma_f32_4x4x1_16b_f32 v[8:11], v2, v4, 0 cbsz:2 abid:1 | v2@6=40000000 v4@13=40400000 | v10@13=40c00000
         v_mfma_f32_16x16x4_f32 v[8:11], v2, v4, 0 blgp:2        | v2@1=40000000 v4@35=40400000 | v9@3=40c00000
         v_mfma_f32_32x32x2_f32 v[8:23], v2, v4, 0 blgp:3        | v2@33=40000000 v4@2=40400000 | v9@18=40c00000 v9@2=0
         v_mfma_f32_32x32x2_f32 v[8:23], v2, v4, 0 blgp:7        | v2@1=40000000 v4@50=40400000 | v9@2=40c00000 v9@18=40c00000",
    );
}

#[test]
fn cdna_3_cuts_small_products_off() {
    // The second product is 2^-25 of the first, which the addend cancels.
    let case = "v_mfma_f32_16x16x16_f16 v[8:11], v[2:3], v[4:5], -1.0 | v2@0=0c003c00 v4@0=08003c00";
    check("gfx942", &format!("{case} | v8@0=0"));
}

#[test]
fn cdna_3_rounds_a_sum_down_before_it_rounds_it_to_nearest() {
    // The sum is 1 + 2^-24 + 2^-32, or its negative. Only the positive one becomes a tie.
    let product = "v_mfma_f32_16x16x16_bf16 v[8:11], v[2:3], v[4:5]";
    check(
        "gfx942",
        &format!(
            "{product}, 1.0  | v2@0=2f803380 v4@0=3f803f80 | v8@0=3f800000
             {product}, -1.0 | v2@0=2f803380 v4@0=bf80bf80 | v8@0=bf800001"
        ),
    );
    // The sum is 1 - 3 * 2^-25 + 2^-32. It lies below 1, so its last bit is kept, and breaks the tie.
    check("gfx942", &format!("{product}, 1.0 | v2@0=2f80b3c0 v4@0=3f803f80 | v8@0=3f7fffff"));
}

#[test]
fn a_product_with_zero_does_not_decide_the_alignment_on_cdna_3() {
    // The products are 0 * 2^127 and 2^-40 * 1.
    check(
        "gfx942",
        "v_mfma_f32_16x16x16_bf16 v[8:11], v[2:3], v[4:5], 0 | v2@0=2b800000 v4@0=3f807f00 | v8@0=2b800000",
    );
}

#[test]
fn cdna_1_sums_exactly_and_cdna_2_in_pairs() {
    // The products are 1 and 2^-100 and the addend is -1; and then they are 2^-24 and 2^-100 and the addend is 1.
    let cases = |cancelled: &str, tie: &str| {
        let product = "v_accvgpr_write_b32 a0, v1; v_mfma_f32_4x4x2bf16 a[0:3], v2, v4, a[0:3]";
        format!(
            "{product} | v1=bf800000 v2=0d803f80 v4=3f803f80 | a0={cancelled}
             {product} | v1=3f800000 v2=0d803380 v4=3f803f80 | a0={tie}"
        )
    };
    check("gfx908", &cases("0d800000", "3f800001"));
    check("gfx90a", &cases("0", "3f800000"));
}

#[test]
fn cdna_2_takes_denormals_for_zeros() {
    let product = "v_mfma_f32_4x4x4f16 v[8:11], v[2:3], v[4:5], v[8:11]";
    check(
        "gfx90a",
        &format!(
            "{product} | v2=1 v4=3c00 v8=1                 | v8=0
             {product} | v2=80008000,80008000 v8=80000001  | v8=0"
        ),
    );
}

#[test]
fn sparse_products() {
    check(
        "gfx942",
        "v_smfmac_f32_16x16x32_f16 v[8:11], v[2:3], v[4:7], v1 abid:1 | v3@17=4000 v1@17=3000 v7@18=42000000 | v9@2=40c00000",
    );
    check(
        "gfx950",
        "v_smfmac_f32_32x32x32_f16 v[16:31], v[2:5], v[8:15], v1 | v4@1=4000 v1@1=100 v8@34=42000000 | v17@2=40c00000",
    );
    check(
        "gfx1201",
        "v_swmmac_f32_16x16x32_f16 v[16:23], v[2:5], v[8:15], v1 | v4@1=4000 v1@1=100 v12@2=42000000 | v17@2=40c00000",
    );
    check(
        "gfx1250",
        "v_swmmac_f32_16x16x64_f16 v[40:47], v[2:9], v[16:31], v1 | v2@17=4000 v1@1=10000 v16@18=42000000 | v41@2=40c00000",
    );
}

#[test]
fn dense_products_of_rdna() {
    check(
        "gfx1100",
        "v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[16:23], v[24:31] | v10@3=4000 v10@19=4000 v18@2=4200 v18@18=4200 | v25@18=40c00000
         v_wmma_f16_16x16x16_f16 v[24:31], v[8:15], v[16:23], v[24:31] op_sel:[0,0,1] | v8@0=4000 v8@16=4000 v16@0=4200 v16@16=4200 v24=3c001234 | v24@0=47001234
         v_wmma_i32_16x16x16_iu8 v[24:31], v[8:11], v[16:19], v[24:31] neg_lo:[1,0,0] | v8=ff v16=ff | v24=ffffff01",
    );
    check(
        "gfx1201",
        "v_wmma_f32_16x16x16_bf16 v[24:31], v[8:11], v[16:19], 0 | v10@25=4000 v18@18=4040 | v25@18=40c00000",
    );
    check("gfx1250", "v_wmma_f32_32x16x128_f4 v[32:47], v[8:23], v[24:31], 0 | v16@9=40 v24@3=50 | v41@19=40c00000");
}

#[test]
fn scaled_products() {
    let product = "v_mfma_scale_f32_16x16x128_f8f6f4 v[24:27], v[8:15], v[16:19], 0";
    let factors = "v12@1=40 v16@34=5";
    check(
        "gfx950",
        &format!(
            "{product}, v2, v3 op_sel:[1,0,0] op_sel_hi:[0,1,0] blgp:4 | {factors} v2@33=8000 v3@34=810000 | v25@2=42400000"
        ),
    );
    check(
        "gfx1250",
        "v_wmma_scale_f32_16x16x128_f8f6f4 v[40:47], v[8:23], v[24:31], 0, v2, v3 matrix_b_fmt:MATRIX_FMT_FP4 matrix_a_scale:MATRIX_SCALE_ROW1 | v12@1=40 v24@18=5 v2@17=8000 v3@2=7f00 | v41@2=41400000
         v_wmma_scale_f32_32x16x128_f4 v[32:47], v[8:23], v[24:31], 0, v2, v3 | v16@9=40 v24@3=50 v2@25=80 v3=7f | v41@19=41400000",
    );
}
