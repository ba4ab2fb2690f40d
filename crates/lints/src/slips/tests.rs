use crate::testing::{assert_findings, kernel};

const CODES: [&str; 7] = [
    "no-active-lane",
    "endless-loop",
    "cached-poll",
    "misaligned-access",
    "integer-as-float",
    "legacy-wait",
    "unset-lds",
];
/// Puts the address of `in` in `s[4:5]`, that of `out` in `s[6:7]`, `n` in `s8`, and 4 times the lane's index in `v1`.
const START: &str =
    "s_load_dwordx4 s[4:7], s[0:1], 0 | s_load_dword s8, s[0:1], 16 | v_lshlrev_b32 v1, 2, v0 | s_waitcnt 0";
const STORE: &str = "global_store_dword v1, v2, s[6:7]";

#[track_caller]
fn assert_slips(code: &str, expected: &[&str]) {
    assert_slips_on("gfx942", code, expected);
}

#[track_caller]
fn assert_slips_on(target: &str, code: &str, expected: &[&str]) {
    let text = kernel(target, &format!("{START} | {code} | s_endpgm"), "group_segment_fixed_size 4096");
    assert_findings(target, &text, &CODES, expected);
}

#[test]
fn work_after_a_loop_that_left_no_lane_on_is_lost() {
    let code = |restore: &str, work: &str| {
        format!(
            "s_mov_b64 s[10:11], exec | again: v_add_u32 v0, 64, v0 | v_cmpx_gt_u32 vcc, s8, v0 | s_cbranch_execnz again | \
             {restore} | v_mov_b32 v2, 0 | {work}"
        )
    };
    assert_slips(&code("", STORE), &["warning no-active-lane @ v_mov_b32 v2 @ neither does one more"]);
    assert_slips(&code("s_and_b64 exec, exec, s[10:11]", ""), &["hint no-active-lane @ v_mov_b32 v2 @ restore `exec`"]);
    assert_slips(&code("s_mov_b64 exec, s[10:11]", STORE), &[]);
    assert_slips(&code("s_or_b64 exec, exec, s[10:11]", STORE), &[]);
    // Where the branch only skips a region, other lanes arrive from above.
    assert_slips(&format!("v_cmpx_gt_u32 vcc, s8, v0 | s_cbranch_execz skip | v_mov_b32 v2, 0 | skip: {STORE}"), &[]);
    assert_slips(&format!("s_mov_b64 exec, 0 | {STORE}"), &["hint no-active-lane @ global_store @ does nothing"]);
    assert_slips(&format!("s_mov_b32 exec_lo, 0 | {STORE}"), &[]);
}

#[test]
fn a_loop_whose_exit_tests_the_same_values_never_ends() {
    let scalar = |step: &str| format!("s_mov_b32 s9, 0 | again: {step} | s_cmp_lt_u32 s9, s8 | s_cbranch_scc1 again");
    assert_slips(&scalar("s_add_u32 s10, s9, 1"), &["warning endless-loop @ s_cbranch @ only on `s9` and `s8`"]);
    for step in
        ["s_add_u32 s9, s9, 1", "s_getreg_b32 s9, hwreg(HW_REG_STATUS)", "s_load_dword s9, s[4:5], 0 glc | s_waitcnt 0"]
    {
        assert_slips(&scalar(step), &[]);
    }
    // The second round sees another value than the first.
    assert_slips("s_mov_b32 s9, 0 | again: s_cmp_lt_u32 s9, s8 | s_mov_b32 s9, s8 | s_cbranch_scc1 again", &[]);
    let vector = |step: &str| {
        format!(
            "again: v_cmp_gt_u32 vcc, s8, v0 | s_and_b64 exec, exec, vcc | s_cbranch_execz done | {step} | s_branch again | done:"
        )
    };
    assert_slips(&vector("v_add_u32 v1, 64, v0"), &["warning endless-loop @ s_cbranch @ `s8` and `v0`"]);
    assert_slips(&vector("v_add_u32 v0, 64, v0"), &[]);
    // Each round serves the lanes that agree with the first.
    assert_slips(
        "again: v_readfirstlane_b32 s9, v0 | s_nop 1 | v_cmp_ne_u32 vcc, s9, v0 | s_and_b64 exec, exec, vcc | s_cbranch_execnz again",
        &[],
    );
}

#[test]
fn a_poll_must_get_past_the_cache() {
    let scalar = |bits: &str| {
        format!("poll: s_load_dword s9, s[4:5], 0 {bits} | s_waitcnt 0 | s_cmp_eq_u32 s9, 0 | s_cbranch_scc1 poll")
    };
    assert_slips(&scalar(""), &["warning cached-poll @ s_load_dword s9 @ use `glc`"]);
    assert_slips(&scalar("glc"), &[]);
    assert_slips(&scalar("| s_dcache_inv"), &[]);
    let vector = |bits: &str| {
        format!(
            "poll: s_sleep 1 | global_load_dword v2, v1, s[4:5] {bits} | s_waitcnt 0 | v_cmp_eq_u32_e32 0, v2 | s_cbranch_vccnz poll"
        )
    };
    assert_slips(&vector("sc0"), &["hint cached-poll @ global_load @ use `sc1`"]);
    assert_slips(&vector("sc1"), &[]);
    assert_slips(&vector("| v_add_u32 v1, 4, v1"), &[]);
    assert_slips_on("gfx1030", &vector("glc"), &["hint cached-poll @ global_load @ use `glc dlc`"]);
    assert_slips_on("gfx1100", &vector("glc"), &[]);
}

#[test]
fn an_index_that_is_not_scaled_puts_lanes_one_byte_apart() {
    let index = "s_lshl_b32 s9, s2, 8 | v_add_u32 v2, s9, v0";
    assert_slips(
        &format!("{index} | global_store_dword v2, v0, s[6:7]"),
        &["warning misaligned-access @ global_store @ lanes 0 and 1 write 4 bytes each"],
    );
    assert_slips("ds_read_b64 v[2:3], v0", &["hint misaligned-access @ ds_read @ in `v0` by 8"]);
    assert_slips(&format!("{index} | global_store_byte v2, v0, s[6:7]"), &[]);
    assert_slips("v_add_u32 v2, v0, v0 | global_store_short v2, v0, s[6:7]", &[]);
    assert_slips("buffer_store_dword v0, v0, s[4:7], 0 idxen", &[]);
    assert_slips("v_cmpx_eq_u32 vcc, 0, v0 | global_store_dword v0, v0, s[6:7]", &[]);
}

#[test]
fn an_integer_in_float_arithmetic_is_found_by_its_value_or_its_other_use() {
    assert_slips("v_mul_f32 v2, 2, v3", &["warning integer-as-float @ v_mul_f32 @ write `2.0`"]);
    assert_slips(
        "v_mul_f32 v2, 2.0, v3 | v_ldexp_f32 v2, v2, 2 | v_cndmask_b32 v2, 1, v2, vcc | v_add_f32 v2, 0, v2",
        &[],
    );
    assert_slips("v_add_f32 v2, 1.0, v1", &["warning integer-as-float @ v_add_f32 @ the integer 4 in work-item 1"]);
    assert_slips("v_cvt_f32_u32 v2, v1 | v_add_f32 v2, 1.0, v2 | v_or_b32 v3, 1.0, v1 | v_add_f32 v3, v3, v3", &[]);
    let count = "v_cmp_gt_u32 vcc, s8, v0 | v_rcp_f32 v2, s8";
    assert_slips(count, &["warning integer-as-float @ v_rcp_f32 @ `s8` holds an integer"]);
    assert_slips("s_cmp_eq_u32 s8, 0 | s_and_b32 s9, s8, 0xffff | v_rcp_f32 v2, s8", &[]);
    assert_slips(
        "s_cmp_eq_u32 s4, 0 | s_cbranch_scc1 real | s_mul_i32 s9, s8, 3 | s_endpgm | real: v_rcp_f32 v2, s8",
        &[],
    );
}

#[test]
fn a_read_of_lds_that_no_store_covers_is_unset() {
    let code = |store: &str, offset: u32| {
        format!("{store} | s_waitcnt 0 | s_barrier | ds_read_b32 v2, v1 offset:{offset} | s_waitcnt 0 | {STORE}")
    };
    assert_slips(&code("", 0), &["warning unset-lds @ ds_read @ work-item 0 reads bytes 0 to 3"]);
    assert_slips(&code("ds_write_b32 v1, v0", 1024), &["warning unset-lds @ ds_read @ bytes 1024 to 1027"]);
    assert_slips(&code("ds_write_b32 v1, v0", 1020), &[]);
    assert_slips(&code("v_add_u32 v3, s8, v1 | ds_write_b32 v3, v0", 1024), &[]);
    let by_path = "v_mov_b32 v3, v1 | s_cmp_eq_u32 s8, 0 | s_cbranch_scc1 put | v_add_u32 v3, 1024, v1 | put: ds_write_b32 v3, v0";
    assert_slips(&code(by_path, 0), &[]);
    assert_slips(&code(by_path, 1024), &[]);
    assert_slips("ds_read_b32 v2, v1", &[]);
}

#[test]
fn a_word_that_is_passed_by_value_is_no_pointer() {
    let text = |offset: u32| {
        let stores = "global_store_byte v0, v0, s[4:5] | global_store_byte v0, v0, s[4:5] offset:256";
        let code = format!("s_load_dwordx2 s[4:5], s[0:1], {offset} | s_waitcnt 0 | {stores} | s_endpgm");
        let next = "{ .name: m, .offset: 20, .size: 4, .value_kind: by_value }";
        kernel("gfx942", &code, "kernarg_size 24")
            .replace("by_value }", &format!("by_value }}, {next}"))
            .replace("segment_size: 20", "segment_size: 24")
    };
    let check = |text: &str, expected: &[&str]| assert_findings("gfx942", text, &["kernarg-mismatch"], expected);
    check(&text(16), &["warning kernarg-mismatch @ global_store @ argument `n`, which is passed by value"]);
    check(&text(8), &[]);
    check(&text(8).replacen("8, .size: 8, .value_kind: global_buffer", "8, .size: 8, .value_kind: by_value", 1), &[]);
    check(&text(16).replace("global_buffer", "by_value"), &[]);
    check(&format!(".globl k ; -- Begin function k\n{}", text(16)), &[]);
}

#[test]
fn an_access_through_garbage_gets_one_diagnostic() {
    let check = |offset: u32, expected: &str| {
        let code = format!(
            "s_load_dwordx2 s[4:5], s[0:1], {offset} | s_waitcnt 0 | global_store_dword v0, v0, s[4:5] | s_endpgm"
        );
        assert_findings(
            "gfx942",
            &kernel("gfx942", &code, ""),
            &["kernarg-mismatch", "misaligned-access"],
            &[expected],
        );
    };
    check(64, "warning kernarg-mismatch @ s_load @ byte 64");
    check(8, "warning misaligned-access @ global_store @ 1 byte apart");
}

#[test]
fn the_counts_of_s_waitcnt_mean_nothing_on_gfx12() {
    assert_findings(
        "gfx1200",
        "s_waitcnt vmcnt(1)\ns_waitcnt 0",
        &CODES,
        &["hint legacy-wait @ vmcnt(1) @ waits for everything"],
    );
    assert_findings("gfx1100", "s_waitcnt vmcnt(1)", &CODES, &[]);
}

#[test]
fn dead_code_in_compiler_output_is_reported_only_on_request() {
    let codes = |text: &str, severities: &[&str]| {
        let severities =
            severities.iter().map(|code| (code.to_string(), Some(amdgcn_assembler::Severity::Hint))).collect();
        let options = amdgcn_assembler::BuildOptions { severities, ..Default::default() };
        let analysis = amdgcn_analysis::analyze(text, &options, &amdgcn_assembler::MemoryFiles::default());
        Vec::from_iter(analysis.diagnostics().iter().map(|found| found.code.name))
    };
    let text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.p2align 8\n".to_owned()
        + &kernel(
            "gfx942",
            "v_mov_b32 v2, 0 | s_waitcnt vmcnt(0) | s_endpgm",
            "kernarg_size 20 | group_segment_fixed_size 0",
        );
    assert_eq!(codes(&text, &[]), ["lost-result", "redundant-wait"]);
    for mark in [".globl k ; -- Begin function k", "; To assemble: llvm-mc -mcpu=gfx942"] {
        assert_eq!(codes(&format!("{mark}\n{text}"), &[]), [""; 0]);
        assert_eq!(codes(&format!("{mark}\n{text}"), &["lost-result"]), ["lost-result"]);
    }
}
