//! Each kind of finding stands on its line and names who did what, and the mended kernel runs in silence.

use super::{COPY, FIRST_LINE, Kernel, assert_says, finding, succeeds, with_code};
use crate::harness::Project;

const WAVE: &str = "k.s --arg in=f32[64]:index --arg out=f32[64]";

fn with_lds(code: &str) -> Project {
    Kernel { code, descriptor: ".amdhsa_group_segment_fixed_size 512", ..Kernel::default() }.project()
}

#[test]
fn an_access_past_a_buffer_is_reported_once_with_its_lane_and_element() {
    let found = finding(&with_code(COPY), "k.s --arg in=f32[4x10]:0 --arg out=f32[64]", "out-of-bounds");
    assert_eq!(found["line"], FIRST_LINE);
    assert_eq!(
        found["message"],
        "workgroup 0, wave 0, lane 40 reads 4 bytes at offset 160 of `in` (`in[4, 0]`), but there are only 160 bytes"
    );
}

#[test]
fn a_line_in_a_loop_has_one_finding_and_text_shows_a_few_of_many_lines() {
    let load = "s_load_dword s8, s[0:1], 128\n s_waitcnt lgkmcnt(0)\n";
    finding(&with_code(&format!(".rept 7\n {load} .endr")), &format!("{WAVE} --workgroups 3"), "out-of-bounds");
    let project = with_code(&load.repeat(7));
    let shown = project.run(&format!("run {WAVE}")).stdout;
    assert_eq!(shown.matches("warning[out-of-bounds]").count(), 5, "{shown}");
    assert!(shown.contains("first 5 of 7 `out-of-bounds` findings") && shown.contains("with 7 findings"), "{shown}");
    assert_eq!(project.run(&format!("run --format json {WAVE}")).records().len(), 8);
}

#[test]
fn a_wild_address_gets_a_likely_cause() {
    assert_says(&finding(&with_code(COPY), "k.s --arg in=0 --arg out=f32[64]", "out-of-bounds"), "Is the pointer null");
    let project = with_code(&format!("v_add_u32 v3, -4, v1\n global_load_dword v3, v3, s[4:5]\n {COPY}"));
    assert_says(&finding(&project, WAVE, "out-of-bounds"), "Has a 32-bit offset wrapped");
}

#[test]
fn scratch_memory_arguments_and_the_lds_have_bounds_too() {
    let descriptor = ".amdhsa_private_segment_fixed_size 16\n .amdhsa_enable_private_segment 1";
    let project =
        Kernel { code: "scratch_store_dword off, v0, off offset:16", descriptor, ..Kernel::default() }.project();
    assert_says(&finding(&project, WAVE, "out-of-bounds"), "offset 16 of its scratch memory");
    let project = with_code("s_load_dword s8, s[0:1], 128");
    assert_says(&finding(&project, WAVE, "out-of-bounds"), "offset 128 of the arguments");
    let project = with_code("ds_write_b32 v1, v0");
    assert_says(&finding(&project, WAVE, "lds-out-of-range"), "`--dynamic-lds`");
    succeeds(&project, &format!("{WAVE} --dynamic-lds 256"));
}

#[test]
fn a_lane_that_is_switched_off_by_a_far_lds_address_draws_only_a_hint() {
    let reading = |address: &str| with_lds(&format!("v_mov_b32 v2, {address}\n ds_read_b32 v3, v2 offset:1024"));
    for address in ["0x80000000", "0x7fffffff", "0xf00000"] {
        assert!(succeeds(&reading(address), WAVE).starts_with("hint[lds-out-of-range]"));
    }
    for address in ["0", "-2048", "0x10000", "0x12345678"] {
        finding(&reading(address), WAVE, "lds-out-of-range");
    }
}

#[test]
fn a_misaligned_atomic_is_reported() {
    let project = with_code("global_atomic_add v1, v0, s[6:7] offset:2");
    let found = finding(&project, "k.s --arg in=0 --arg out=u32[65]:zeros", "misaligned-access");
    assert_says(&found, "lane 0 updates offset 2 of `out` (`out[0]`), and the address must be a multiple of 4");
}

#[test]
fn a_missing_wait_names_the_load_and_the_wait() {
    let project = with_code(&COPY.replace("s_waitcnt vmcnt(0)", "s_nop 0"));
    let found = finding(&project, WAVE, "missing-wait");
    assert_says(&found, "uses `v2` while a load may still be writing it: wait with `s_waitcnt vmcnt(0)`");
    assert_eq!([&found["line"], &found["related"][0]["line"]], [FIRST_LINE + 2, FIRST_LINE]);
    succeeds(&project, &format!("{WAVE} --no-checks"));
}

#[test]
fn two_waves_race_in_the_lds_without_a_barrier() {
    let exchange =
        "ds_write_b32 v1, v0\n s_waitcnt lgkmcnt(0)\n s_barrier\n v_xor_b32 v3, 256, v1\n ds_read_b32 v2, v3";
    let flags = format!("{WAVE} --workgroup-size 128");
    succeeds(&with_lds(exchange), &flags);
    let outcome = with_lds(&exchange.replace("s_barrier", "")).run(&format!("run --format json {flags}"));
    let found = &outcome.records()[0];
    assert_eq!(found["code"], "lds-race");
    assert_says(found, "No barrier lies between the two");
}

#[test]
fn two_workgroups_race_unless_they_write_the_same_value() {
    let flags = format!("{WAVE} --workgroups 1x2");
    let descriptor = ".amdhsa_system_sgpr_workgroup_id_y 1";
    let code = "v_mov_b32 v2, s3\n global_store_dword v1, v2, s[6:7]";
    let found = finding(&Kernel { code, descriptor, ..Kernel::default() }.project(), &flags, "global-race");
    assert_says(&found, "workgroup (0, 1), wave 0, lane 0 writes offset 0 of `out` (`out[0]`), which workgroup (0, 0)");
    assert!(succeeds(&with_code(COPY), &flags).contains("hint[global-race]"));
    let shown = with_code(COPY).run(&format!("run {flags} --arg out=f32[128] --expect out=f32[128]:index")).stdout;
    assert!(shown.starts_with("warning[global-race]") && shown.contains("write different elements?"), "{shown}");
}

/// Workgroup 0 waits for a flag in `in`, and reads `out`. Workgroup 1 writes `out`, and sets the flag.
fn handing_over(release: &str, acquire: &str) -> Project {
    with_code(&format!(
        "v_mov_b32 v3, 0\n s_cmp_eq_u32 s2, 0\n s_cbranch_scc1 1f
        global_store_dword v1, v0, s[6:7]\n {release}
        v_mov_b32 v2, 1\n global_store_dword v3, v2, s[4:5] sc1\n s_endpgm
        1: global_load_dword v2, v3, s[4:5] sc1\n s_waitcnt vmcnt(0)\n v_cmp_eq_u32 vcc, 0, v2\n s_cbranch_vccnz 1b
        {acquire}\n global_load_dword v2, v1, s[6:7]"
    ))
}

#[test]
fn a_flag_between_workgroups_needs_a_write_back_a_wait_and_an_invalidation() {
    let flags = "k.s --workgroups 2 --arg in=u32[1]:0 --arg out=u32[64]";
    let (write_back, wait, invalidate) = ("buffer_wbl2 sc1\n", "s_waitcnt vmcnt(0)", "buffer_inv sc1");
    let release = &format!("{write_back} {wait}");
    assert!(!succeeds(&handing_over(release, invalidate), flags).contains("global-race"));
    for (release, acquire, words) in [
        (write_back, invalidate, "does not wait for its store"),
        (wait, invalidate, "a write-back before the flag"),
        (release, "", "an invalidation after the flag"),
    ] {
        assert_says(&finding(&handing_over(release, acquire), flags, "global-race"), words);
    }
}

#[test]
fn a_barrier_that_a_wave_never_signals_cannot_open() {
    let source = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1201\"
        k: s_barrier_wait -1\n s_endpgm\n .rodata
        .amdhsa_kernel k\n .amdhsa_next_free_vgpr 1\n .amdhsa_next_free_sgpr 1\n .end_amdhsa_kernel";
    let found = finding(&Project::new().file("k.s", source), "k.s --workgroup-size 64", "barrier-mismatch");
    assert_eq!(found["line"], 2);
    assert_says(&found, "waits at a barrier that can never open");
}

#[test]
fn unwritten_memory_counts_only_where_a_result_depends_on_it() {
    let flags = "k.s --arg in=f32[64] --arg out=f32[64]";
    assert_says(&finding(&with_code(COPY), flags, "unwritten-memory"), "such as `f32[64]:zeros`");
    succeeds(&with_code(&COPY.replace("v1, v2, s[6:7]", "v1, v0, s[6:7]")), flags);
}

#[test]
fn the_first_nan_is_found_on_request() {
    let project =
        with_code("v_cvt_f32_u32 v2, v0\n v_sub_f32 v2, 4.0, v2\n v_sqrt_f32 v2, v2\n s_nop 0\n v_add_f32 v3, v2, v2");
    succeeds(&project, WAVE);
    let found = finding(&project, &format!("{WAVE} --first-nan"), "first-nan");
    assert_eq!(found["line"], FIRST_LINE + 2);
    assert_says(&found, "lane 5 makes the run's first NaN, in `v2`");
}

#[test]
fn what_stops_a_run_is_named() {
    for (code, name, words) in [
        ("s_trap 2", "kernel-abort", "stops the launch with `s_trap`"),
        ("s_mov_b64 s[8:9], 64\n s_setpc_b64 s[8:9]", "kernel-abort", "jumps to the address 0x40"),
        (".section .other", "kernel-abort", "Is an `s_endpgm` missing?"),
        ("ds_gws_init v0 gds", "cannot-run", "cannot run this `ds_gws_init`"),
        ("1: s_branch 1b", "endless-loop", "never leaves this loop"),
    ] {
        assert_says(&finding(&with_code(code), WAVE, name), words);
    }
}

#[test]
fn a_comment_silences_a_finding_but_an_unfinished_run_still_fails() {
    succeeds(&with_code("s_load_dword s8, s[0:1], 128 ; amdgcn-ls: allow(out-of-bounds)"), WAVE);
    let outcome = with_code("s_trap 2 ; amdgcn-ls: allow(kernel-abort)").run(&format!("run {WAVE}"));
    assert!(outcome.status == 1 && outcome.stdout.contains("k stopped unfinished"), "{outcome:#?}");
}

#[test]
fn a_finding_in_an_include_stands_there() {
    let project = with_code(".include \"body.inc\"").file("body.inc", "s_nop 0\ns_load_dword s8, s[0:1], 128\n");
    let found = finding(&project, WAVE, "out-of-bounds");
    assert!(found["file"] == "body.inc" && found["line"] == 2, "{found:#}");
}
