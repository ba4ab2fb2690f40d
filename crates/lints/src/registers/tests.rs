use crate::testing::{assert_findings, kernel};

const CODES: [&str; 9] = [
    "unset-register",
    "lost-result",
    "lost-carry",
    "kernarg-mismatch",
    "buffer-resource",
    "missing-endpgm",
    "misaligned-kernel",
    "invalid-launch",
    "descriptor-mismatch",
];

#[track_caller]
fn assert_text(target: &str, text: &str, expected: &[&str]) {
    assert_findings(target, text, &CODES, expected);
}

#[track_caller]
fn assert_code(target: &str, code: &str, expected: &[&str]) {
    assert_text(target, &kernel(target, &format!("{code} | s_endpgm"), ""), expected);
}

#[test]
fn an_unset_register_counts_where_it_has_an_effect() {
    let unset = "warning unset-register @ v_add_u32 @ `v9` is never written, and its value reaches an address";
    assert_code("gfx906", "v_add_u32 v1, v9, v0 | v_lshlrev_b32 v1, 2, v1 | ds_write_b32 v1, v0", &[unset]);
    assert_code("gfx906", "v_add_u32 v1, v9, v0", &["hint lost-result @ v_add_u32 @ `v1`"]);
    assert_code("gfx906", "s_cbranch_scc1 1f | 1:", &["warning unset-register @ s_cbranch @ `scc` is never written"]);
    assert_code("gfx803", "ds_write_b32 v0, v0", &["warning unset-register @ ds_write @ `s_mov_b32 m0, -1`"]);
    assert_code("gfx906", "ds_write_b32 v0, v0", &[]);
}

#[test]
fn a_register_may_be_filled_half_by_half() {
    let pack = "v_cvt_pk_fp8_f32 v9, v0, v0 | v_cvt_pk_fp8_f32 v9, v0, v0 op_sel:[0,0,1]";
    let mix = "v_fma_mixlo_f16 v9, v0, v0, v0 | v_fma_mixhi_f16 v9, v0, v0, v0";
    for halves in [pack, mix] {
        assert_code("gfx942", &format!("{halves} | ds_write_b32 v0, v9"), &[]);
    }
}

#[test]
fn the_message_says_what_the_launch_offers() {
    let read = |register: &str| format!("v_mov_b32 v5, {register} | ds_write_b32 v0, v5");
    assert_code("gfx906", &read("s2"), &[]);
    assert_code("gfx906", &read("s3"), &["warning unset-register @ v_mov @ workgroup x arrives in `s2`"]);
    assert_code("gfx1201", &read("s14"), &["warning unset-register @ v_mov @ workgroup x arrives in `ttmp9`"]);
    assert_code("gfx90a", &read("v1"), &["warning unset-register @ v_mov @ work-item y arrives in 10 bits of `v0`"]);
    let load = "s_load_dword s8, s[4:5], 0 | v_mov_b32 v1, s8 | ds_write_b32 v0, v1";
    assert_code("gfx906", load, &["warning unset-register @ s_load @ the arguments arrives in `s[0:1]`"]);
}

#[test]
fn an_accumulator_that_only_feeds_itself_is_unset_on_all_paths() {
    let sum = "s_cmp_eq_u32 s2, 0 | 1: | v_add_f32 v4, v4, v0 | s_cbranch_scc1 1b | ds_write_b32 v0, v4";
    assert_code("gfx90a", sum, &["warning unset-register @ v_add_f32 @ `v4` is read before it is set"]);
    let product = "s_cmp_eq_u32 s2, 0 | 1: | v_mfma_f32_4x4x1f32 a[0:3], v0, v0, a[0:3] | s_cbranch_scc1 1b";
    assert_code("gfx90a", product, &["warning unset-register @ v_mfma @ `a[0:3]` is read before it is set"]);
}

#[test]
fn a_path_around_the_write_is_a_hint_unless_it_has_no_lanes() {
    let code = |branch: &str| format!("{branch} 1f | v_mov_b32 v1, 0 | 1: | ds_write_b32 v0, v1");
    assert_code(
        "gfx906",
        &code("s_cmp_eq_u32 s2, 0 | s_cbranch_scc1"),
        &["hint unset-register @ ds_write @ every path"],
    );
    assert_code("gfx906", &code("s_cbranch_execz"), &[]);
    assert_code("gfx906", &code("; implicit-def: $vgpr0_vgpr1 | s_cmp_eq_u32 s2, 0 | s_cbranch_scc1"), &[]);
}

#[test]
fn undefined_parts_that_are_read_on_purpose_raise_no_alarm() {
    for code in [
        "v_xor_b32 v1, v9, v9",
        "v_writelane_b32 v1, s2, 0",
        "v_mov_b32_dpp v1, v0 row_shr:1",
        "v_cmp_eq_u32 vcc, 0, v0 | v_cndmask_b32 v1, v9, v0, vcc",
        "v_perm_b32 v1, v9, v0, s2",
        "v_mov_b32 v4, 0 | v_mad_u64_u32 v[1:2], vcc, v0, v0, v[4:5]",
        "s_mov_b32 m0, s2 | v_movreld_b32 v1, v0",
        "s_swappc_b64 s[30:31], s[0:1]",
    ] {
        assert_code("gfx803", &format!("{code} | s_mov_b32 m0, -1 | ds_write_b32 v0, v1"), &[]);
    }
}

#[test]
fn a_wave_of_32_lanes_ignores_the_high_half_of_a_mask() {
    assert_code("gfx1030", "v_cmp_eq_u32 vcc_lo, 0, v0 | s_and_saveexec_b64 s[8:9], vcc | ds_write_b32 v0, v0", &[]);
    assert_code("gfx1030", "s_and_saveexec_b64 s[8:9], vcc", &["warning unset-register @ saveexec @ `vcc`"]);
}

#[test]
fn a_file_without_a_target_may_be_meant_for_any() {
    let text = kernel("", "v_mov_b32 v5, v1 | ds_write_b32 v0, v5 | s_endpgm", "system_vgpr_workitem_id 1");
    assert_text("", &text, &[]);
}

#[test]
fn a_compare_is_lost_to_a_by_product() {
    let lost =
        "warning lost-result @ s_add_u32 @ overwrites `scc` before `s_cbranch_scc1` reads the result of `s_cmp_eq_u32`";
    assert_text("gfx906", "s_cmp_eq_u32 s0, 0\ns_add_u32 s1, s1, 1\ns_cbranch_scc1 1f\n1:", &[lost]);
    let mask = "v_cmp_eq_u32 vcc, 0, v0\nv_add_co_u32 v1, vcc, 1, v0\n";
    assert_text("gfx906", &format!("{mask}v_cndmask_b32 v1, 0, v1, vcc"), &["warning lost-result @ v_add_co @ `vcc`"]);
    assert_text("gfx906", &format!("{mask}v_addc_co_u32 v2, vcc, 0, v2, vcc"), &[]);
    assert_text("gfx906", "s_cmp_eq_u32 s0, 0\ns_cmp_eq_u32 s1, 0\ns_cbranch_scc1 1f\n1:", &[]);
}

#[test]
fn a_result_that_nothing_reads_is_a_hint() {
    assert_code("gfx906", "s_load_dword s8, s[0:1], 16", &["hint lost-result @ s_load @ loaded into `s8`"]);
    let saved = "s_mov_b64 s[8:9], exec | s_mov_b64 exec, 1 | ds_write_b32 v0, v0";
    assert_code("gfx906", saved, &["hint lost-result @ s[8:9] @ never restored"]);
    assert_code("gfx1030", "s_mov_b32 s8, exec_lo | v_cmpx_eq_u32 0, v0 | ds_write_b32 v0, v0", &[]);
    let region =
        "v_cmp_eq_u32 vcc, 0, v0 | s_and_saveexec_b64 s[8:9], vcc | s_cbranch_execz 1f | ds_write_b32 v0, v0 | 1:";
    assert_code("gfx906", region, &[]);
    assert_code(
        "gfx906",
        &format!("{region} | ds_write_b32 v0, v0"),
        &["hint lost-result @ saveexec @ never restored"],
    );
    // The second write leaves the first in the other lanes.
    let merge = "v_mov_b32 v1, 0 | s_mov_b64 exec, 1 | v_mov_b32 v1, 1 | s_mov_b64 exec, -1 | ds_write_b32 v0, v1";
    assert_code("gfx906", merge, &[]);
}

#[test]
fn a_carry_must_reach_the_high_half() {
    let code = |sum: &str, address: &str| {
        format!("s_load_dwordx2 s[4:5], s[0:1], 8 | {sum} | global_store_dword {}", address.replace('#', "v0"))
    };
    let (scalar, vector) = ("v0, #, s[4:5]", "v[2:3], #, off");
    assert_code("gfx906", &code("s_add_u32 s4, s4, s2 | s_addc_u32 s5, s5, 0", scalar), &[]);
    assert_code("gfx906", &code("s_add_u32 s4, s4, s2", scalar), &["warning lost-carry @ s_add_u32 @ argument `out`"]);
    let twice = "s_add_u32 s4, s4, 64 | s_add_u32 s4, s4, s2 | s_addc_u32 s5, s5, 0";
    assert_code("gfx906", &code(twice, scalar), &["warning lost-carry @ s4, 64 @ `s5`"]);
    assert_code(
        "gfx906",
        &code("v_add_u32 v2, s4, v0 | v_mov_b32 v3, s5", vector),
        &["warning lost-carry @ v_add_u32 @ `v3`"],
    );
    let carried = "v_mov_b32 v3, s5 | v_add_co_u32 v2, vcc, s4, v0 | v_addc_co_u32 v3, vcc, 0, v3, vcc";
    assert_code("gfx906", &code(carried, vector), &[]);
}

#[test]
fn loads_must_fit_the_arguments() {
    let code = |load: &str, used: &str| format!("{load} | v_mov_b32 v1, {used} | ds_write_b32 v0, v1");
    assert_code("gfx906", &code("s_load_dwordx2 s[8:9], s[0:1], 16", "s8"), &[]);
    let past = "warning kernarg-mismatch @ s_load @ `s9` is loaded from byte 20";
    assert_code("gfx906", &code("s_load_dwordx2 s[8:9], s[0:1], 16", "s9"), &[past]);
    let moved = "s_add_u32 s0, s0, 12 | s_addc_u32 s1, s1, 0 | s_load_dword s9, s[0:1], 8";
    assert_code("gfx906", &code(moved, "s9"), &[past]);
    assert_code(
        "gfx906",
        &code("s_load_dword s8, s[0:1], 18", "s8"),
        &["warning kernarg-mismatch @ s_load @ byte 16, not 18"],
    );
    let torn = "warning kernarg-mismatch @ s_load @ the high half of argument `in` and the low half of argument `out`";
    assert_code("gfx906", "s_load_dwordx2 s[4:5], s[0:1], 4 | global_store_dword v0, v0, s[4:5]", &[torn]);
}

#[test]
fn arguments_must_fit_their_segment() {
    let text = kernel("gfx906", "s_endpgm", "");
    assert_text("gfx906", &text.replace(".offset: 16", ".offset: 12"), &["warning kernarg-mismatch @ .args @ overlap"]);
    assert_text(
        "gfx906",
        &text.replace(".offset: 16", ".offset: 20"),
        &["warning kernarg-mismatch @ .args @ bytes 20 to 23"],
    );
}

#[test]
fn a_preload_prologue_matches_the_descriptor() {
    let text = |offset: u32, padding: &str| {
        let code = format!(
            "s_load_dwordx2 s[2:3], s[0:1], {offset} | s_waitcnt 0 | s_branch 1f | {padding} | 1: | \
             global_store_dword v0, v0, s[2:3] | s_endpgm"
        );
        kernel("gfx942", &code, "user_sgpr_kernarg_preload_length 2 | user_sgpr_kernarg_preload_offset 2")
    };
    assert_text("gfx942", &text(8, ".p2align 8"), &[]);
    assert_text("gfx942", &text(0, ".p2align 8"), &["warning kernarg-mismatch @ s_load @ preloads byte 8"]);
    assert_text("gfx942", &text(8, ".p2align 7"), &["warning kernarg-mismatch @ global_store @ at byte 128"]);
}

#[test]
fn a_resource_must_work_on_the_target() {
    let code = |flags: &str| {
        format!(
            "s_load_dwordx2 s[4:5], s[0:1], 0 | s_mov_b32 s6, -1 | s_mov_b32 s7, {flags} | buffer_store_dword v0, v0, s[4:7], 0 offen"
        )
    };
    assert_code("gfx906", &code("0x20000"), &[]);
    assert_code("gfx1030", &code("0x31014000"), &[]);
    assert_code("gfx1030", &code("0x20000"), &["warning buffer-resource @ 0x20000 @ last word is 0x31014000"]);
    assert_code("gfx906", &code("0x31004000"), &["warning buffer-resource @ 0x31004000 @ the format 0"]);
}

#[test]
fn every_path_must_end() {
    let open = "s_cmp_eq_u32 s2, 0 | s_cbranch_scc1 1f | s_endpgm | 1: | s_nop 3 | .p2align 8";
    assert_text("gfx906", &kernel("gfx906", open, ""), &["warning missing-endpgm @ s_nop 3 @ without `s_endpgm`"]);
    assert_text(
        "gfx906",
        &kernel("gfx906", "1: | s_cbranch_execnz 1b", ""),
        &["hint missing-endpgm @ s_cbranch @ not taken"],
    );
    assert_text("gfx906", &kernel("gfx906", "s_trap 2", ""), &[]);
    assert_text("gfx906", &kernel("gfx906", "s_endpgm | s_nop 0", ""), &[]);
}

#[test]
fn the_kernel_must_fit_the_gpu() {
    let check = |code: &str, fields: &str, expected: &[&str]| {
        assert_text("gfx942", &kernel("gfx942", &format!("{code} | s_endpgm"), fields), expected)
    };
    check("", "group_segment_fixed_size 65536", &[]);
    check("", "group_segment_fixed_size 70000", &["warning descriptor-mismatch @ 70000 @ can have 65536"]);
    let spill = "scratch_store_dword off, v0, s2";
    check(spill, "private_segment_fixed_size 4 | enable_private_segment 1", &[]);
    check(spill, "", &["warning descriptor-mismatch @ .amdhsa_kernel @ gives it none"]);
    check(
        &format!("s_mov_b64 s[4:5], src_private_base | s_cmp_eq_u32 s5, s1 | s_cbranch_scc0 1f | {spill} | 1:"),
        "",
        &[],
    );
    check(spill, "private_segment_fixed_size 4", &["warning descriptor-mismatch @ .amdhsa_kernel @ a wave gets none"]);
    check("; amdgcn-ls: workgroup-size=512", "next_free_vgpr 256", &[]);
    check("; amdgcn-ls: workgroup-size=512", "next_free_vgpr 257", &["warning descriptor-mismatch @ 257 @ only 4 fit"]);
}

#[test]
fn entries_and_descriptors_are_aligned() {
    let text = kernel("gfx906", "s_endpgm", "");
    assert_text("gfx906", &format!("s_endpgm\n{text}"), &["warning misaligned-kernel @ k: @ byte 4"]);
    assert_text(
        "gfx906",
        &text.replace(".rodata", ""),
        &["warning misaligned-kernel @ .amdhsa_kernel @ multiple of 64"],
    );
}

#[test]
fn a_launch_comment_that_cannot_be_used_says_why() {
    assert_code("gfx906", "; amdgcn-ls: workgroup-size=16x16 arg n=4 arg 0x40=1", &[]);
    assert_code("gfx906", "; amdgcn-ls: workgroup-size=64x64", &["warning invalid-launch @ 64x64 @ at most 1024"]);
    assert_code("gfx906", "; amdgcn-ls: arg outt=1", &["warning invalid-launch @ outt @ did you mean `out`?"]);
}

#[test]
fn more_lds_in_the_descriptor_than_in_the_metadata_is_a_hint() {
    let text =
        |stated: &str| kernel("gfx906", "s_endpgm", "group_segment_fixed_size 4096").replace("size: 4096", stated);
    assert_text("gfx906", &text("size: 1024"), &["hint descriptor-mismatch @ 4096 @ is 1024"]);
    assert_text("gfx906", &text("size: 8192"), &["warning descriptor-mismatch @ 4096 @ is 8192"]);
}

#[test]
fn a_descriptor_that_is_silent_on_the_wave_size_is_still_held_to_the_metadata() {
    let text =
        kernel("gfx1100", "v_cmpx_eq_u32 0, v0 | v_cmp_eq_u32 vcc_lo, 0, v0 | s_cbranch_vccz 1f | 1: s_endpgm", "");
    assert_text("gfx1100", &text, &[]);
    let expected = "warning descriptor-mismatch @ .amdhsa_kernel @ waves of 32 lanes";
    assert_text("gfx1100", &text.replace(".wavefront_size: 32", ".wavefront_size: 64"), &[expected]);
}

#[test]
fn a_remark_on_a_loops_back_edge_excuses_an_undefined_register() {
    let code =
        |remark: &str| format!("again: ds_write_b32 v0, v9 | {remark} | s_cmp_eq_u32 s2, 0 | s_cbranch_scc0 again");
    assert_code("gfx942", &code("; implicit-def: $vgpr9"), &[]);
    assert_code("gfx942", &code("; implicit-def: $vgpr8"), &["warning unset-register @ again @ `v9`"]);
}

#[test]
fn a_lost_carry_names_the_register_beside_the_sum() {
    let code = |sum: &str| {
        format!("s_load_dwordx2 s[8:9], s[0:1], 0 | s_waitcnt 0 | {sum} | global_store_byte v0, v0, s[4:5]")
    };
    for (sum, high) in [
        ("s_add_u32 s8, s8, s2 | s_mov_b32 s4, s8 | s_mov_b32 s5, s9", "s9"),
        ("s_add_u32 s8, s8, s2 | s_mov_b64 s[4:5], s[8:9]", "s9"),
        ("s_add_u32 s4, s8, s2 | s_mov_b32 s5, s9", "s5"),
    ] {
        assert_code("gfx942", &code(sum), &[&format!("warning lost-carry @ s_add_u32 @ never reaches `{high}`")]);
    }
}
