use super::*;

const MISMATCH: &str = "descriptor-mismatch";
const COUNTS: &str = "next_free_vgpr 8 | next_free_sgpr 16";

#[test]
fn too_few_registers() {
    assert_clean("gfx900", &kernel("v_mov_b32 v7, s15", COUNTS));
    assert_fixable("gfx900", &kernel("v_add_f64 v[7:8], 0, 1.0", COUNTS), MISMATCH, "8", "`v8`, so");
    assert_fixable("gfx900", &kernel("s_mov_b32 s16, 0", COUNTS), MISMATCH, "16", "at least 17");
    assert_fixable("gfx908", &kernel("v_accvgpr_write_b32 a8, 0", COUNTS), MISMATCH, "8", "`a8`");
    assert_fixable("gfx900", &kernel("s_nop 0 | .long 0x7e100280", COUNTS), MISMATCH, "8", "`v8`");
}

#[test]
fn says_where_only_rounding_saves_the_kernel() {
    let text = |code: &str| kernel(code, "next_free_vgpr 6 | next_free_sgpr 8");
    assert_fixable("gfx900", &text("v_mov_b32 v7, 0"), MISMATCH, "6", "rounded up");
    assert!(assert_only("gfx900", &text("v_mov_b32 v8, 0"), MISMATCH, "6", "`v8`").message.ends_with("not 6"));
}

#[test]
fn every_wave_has_all_sgprs_from_gfx10() {
    assert_clean("gfx1030", &kernel("s_mov_b32 s100, 0", COUNTS));
}

#[test]
fn vgprs_and_agprs_share_one_allocation() {
    let fields = format!("{COUNTS} | accum_offset 4");
    assert_clean("gfx942", &kernel("v_mov_b32 v3, 0 | v_accvgpr_write_b32 a3, 0", &fields));
    assert_fixable("gfx942", &kernel("v_accvgpr_write_b32 a4, 0", &fields), MISMATCH, "8", "at least 9");
    assert_clean("gfx942", &kernel("v_mov_b32 v7, 0", &fields));
    let overlap =
        kernel("v_mov_b32 v4, 0 | v_accvgpr_write_b32 a0, 0", "next_free_vgpr 12 | next_free_sgpr 8 | accum_offset 4");
    assert_fixable("gfx942", &overlap, MISMATCH, "4", "at least 8");
}

#[test]
fn vcc_needs_room() {
    let fields = format!("{COUNTS} | reserve_flat_scratch 0 | reserve_vcc 0");
    assert_clean("gfx803", &kernel("v_cmp_eq_u32 vcc, s13, v0", &fields));
    assert_fixable("gfx803", &kernel("v_cmp_eq_u32 vcc, s14, v0", &fields), MISMATCH, "0", "`vcc`");
}

#[test]
fn lane_masks_contradict_the_wave_size() {
    let text = |code: &str, is_32: u8| kernel(code, &format!("{COUNTS} | wavefront_size32 {is_32}"));
    assert_fixable("gfx1030 +wavefrontsize64", &text("v_cmp_eq_u32 vcc, 0, v0", 1), MISMATCH, "1", "64 bits");
    assert_fixable("gfx1030", &text("s_and_saveexec_b32 s0, s0", 0), MISMATCH, "0", "32 bits");
    assert_clean("gfx1030", &text("s_mov_b64 vcc, -1 | s_and_saveexec_b64 s[0:1], vcc", 1));
    assert_clean("gfx1201", &text("v_mad_co_u64_u32 v[0:1], null, s0, v0, s[4:5]", 1));
    assert_clean("gfx1030", &text("v_cmp_eq_u32 vcc, 0, v0 | s_and_saveexec_b32 s2, s0", 0));
}

#[test]
fn metadata_disagrees_with_the_descriptor() {
    let text = |fields: &str| kernel("", &format!("{COUNTS} | {fields}")) + METADATA;
    assert_clean("gfx900", &text("kernarg_size 0"));
    assert_fixable("gfx900", &text("kernarg_size 24"), MISMATCH, "24", "`.kernarg_segment_size` is 8");
    assert_fixable("gfx900", &text("group_segment_fixed_size 512"), MISMATCH, "512", "is 0");
    assert_fixable("gfx1030", &text("wavefront_size32 1"), MISMATCH, "1", "`.wavefront_size` is 64");
    let scratch = text("ieee_mode 1").replace("private_segment_fixed_size: 0", "private_segment_fixed_size: 4");
    assert_fixable("gfx900", &scratch, MISMATCH, ".amdhsa_kernel k", "is 4");
    assert_fixable("gfx900", &text("ieee_mode 1").replace("k.kd", "k"), MISMATCH, "k", "`k.kd` has no metadata");
}

#[test]
fn a_function_counts_for_the_kernels_that_call_it() {
    let helper = ".text\n.type helper,@function\nhelper:\nv_mov_b32 v20, 0\ns_setpc_b64 s[2:3]\n";
    assert_clean("gfx900", &(kernel("", COUNTS) + helper));
    let call = "s_getpc_b64 s[0:1] | s_add_u32 s0, s0, helper@rel32@lo+4 | s_addc_u32 s1, s1, helper@rel32@hi+12 \
                | s_swappc_b64 s[2:3], s[0:1]";
    assert_fixable("gfx900", &(kernel(call, COUNTS) + helper), MISMATCH, "8", "`v20`");
}

#[test]
fn a_kernel_without_code_does_not_take_the_next_one() {
    let empty = kernel("", COUNTS).replace("s_endpgm", "");
    assert_clean("gfx900", &(empty + ".text\n.type next,@function\nnext:\nv_mov_b32 v20, 0\ns_endpgm\n"));
}

#[test]
fn a_table_after_the_code_is_not_code() {
    assert_clean("gfx900", &(kernel("", COUNTS) + ".text\ntable:\n.long 0x7e100280, 0x7e100280\n"));
}

#[test]
fn an_unknown_register_raises_no_alarm() {
    assert_only("gfx900", &kernel("v_mov_b32 v[BASE+200], 0", COUNTS), "undefined-symbol", "BASE", "-D");
}
