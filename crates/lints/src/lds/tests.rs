use amdgcn_analysis::Diagnostic;
use amdgcn_assembler::Severity;

use crate::testing::{analyse, fixed};

const CODES: [&str; 4] = ["lds-race", "barrier-mismatch", "lds-out-of-range", "bank-conflict"];

/// `v1` is 4 times the work-item's number, `v2` its mirror image among 256, `s4` the wave's number and `s5` an
/// argument. Statements are parted by `|`.
fn kernel(processor: &str, size: &str, code: &str) -> String {
    let subtract = if processor.starts_with("gfx9") { "v_sub_u32" } else { "v_sub_nc_u32" };
    let accumulators = if processor == "gfx942" { ".amdhsa_accum_offset 16" } else { "" };
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{processor}\" | {size} | k: | s_load_dword s5, s[0:1], 0
         v_lshlrev_b32 v1, 2, v0 | {subtract} v2, 1020, v1 | v_readfirstlane_b32 s4, v0 | s_lshr_b32 s4, s4, 6
         {code} | s_endpgm | .rodata | .amdhsa_kernel k | .amdhsa_user_sgpr_kernarg_segment_ptr 1 | {accumulators}
         .amdhsa_group_segment_fixed_size 4096 | .amdhsa_next_free_vgpr 16 | .amdhsa_next_free_sgpr 16
         .end_amdhsa_kernel"
    );
    let text = text.replace("SYNC", "s_waitcnt lgkmcnt(0) | s_barrier");
    Vec::from_iter(text.split(['|', '\n']).map(str::trim)).join("\n")
}

fn found(text: &str) -> Vec<Diagnostic> {
    let mut diagnostics = analyse("", text).diagnostics();
    assert!(diagnostics.iter().all(|found| found.severity != Severity::Error), "{text}\n{diagnostics:?}");
    diagnostics.retain(|found| CODES.contains(&found.code.name));
    diagnostics
}

/// Exactly the statements that end in `; => SEVERITY PART OF THE MESSAGE` get a diagnostic, and each fix removes its own.
fn assert_lds(processor: &str, code: &str) -> Vec<Diagnostic> {
    let text = kernel(processor, "; amdgcn-ls: workgroup-size=256", code);
    let diagnostics = found(&text);
    let marks =
        Vec::from_iter((0..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once("; => ")?.1))));
    assert_eq!(diagnostics.len(), marks.len(), "{text}\n{diagnostics:#?}");
    for (diagnostic, (line, mark)) in diagnostics.iter().zip(marks) {
        let (severity, part) = mark.split_once(' ').unwrap();
        let shown = format!("{:?}", diagnostic.severity).to_lowercase();
        assert_eq!((diagnostic.location.line, shown.as_str()), (line, severity), "{text}\n{diagnostic:#?}");
        assert!(diagnostic.message.contains(part), "{text}\n{}", diagnostic.message);
        if !diagnostic.fixes.is_empty() {
            assert!(found(&fixed(&text, diagnostic)).len() < diagnostics.len(), "{text}");
        }
    }
    diagnostics
}

#[test]
fn a_race_has_a_witness_and_a_barrier_for_a_fix() {
    let code = "ds_write_b32 v1, v0
        ds_read_b32 v3, v2 ; => warning wave 0 writes bytes 0 to 255 on line 9, and wave 3 reads them here
        ds_read_b32 v4, v2";
    assert_eq!(assert_lds("gfx900", code)[0].fixes[0].title, "Insert `s_waitcnt lgkmcnt(0)` and `s_barrier`");
}

#[test]
fn no_barrier_is_offered_where_only_some_waves_would_come_to_it() {
    let code = "ds_write_b32 v1, v0 | s_cmp_eq_u32 s4, 0 | s_cbranch_scc0 end
        ds_read_b32 v3, v2 ; => warning wave 3 writes | end: | s_barrier";
    assert!(assert_lds("gfx900", code)[0].fixes.is_empty());
}

#[test]
fn what_is_private_shared_alike_or_atomic_is_no_race() {
    assert_lds("gfx900", "ds_write_b32 v1, v0 | v_xor_b32 v3, 60, v1 | ds_read_b32 v3, v3");
    assert_lds("gfx900", "v_and_b32 v3, 60, v1 | ds_add_u32 v3, v0 | ds_add_u32 v3, v0");
    let copy = |index: &str, mark: &str| {
        format!("v_and_b32 v3, 252, v1 | global_load_dword v4, {index}, s[0:1] | ds_write_b32 v3, v4 {mark}")
    };
    assert_lds(
        "gfx900",
        "v_bfe_u32 v4, v0, s5, 1 | v_writelane_b32 v4, s5, 0 | v_and_b32 v3, 252, v1 | ds_write_b32 v3, v4",
    );
    assert_lds("gfx900", &copy("v3", ""));
    assert_lds("gfx900", &copy("v1", "; => warning waves 0 and 1 both write bytes 0 to 255 here"));
}

#[test]
fn buffers_that_take_turns_need_one_barrier_a_round() {
    let rounds = |next: &str, mark: &str| {
        format!(
            "s_mov_b32 s6, 0 | top: | v_add_u32 v3, s6, v1 | v_add_u32 v4, s6, v2 | ds_write_b32 v3, v0 {mark} | SYNC
             ds_read_b32 v5, v4 | s_waitcnt lgkmcnt(0) | {next} | s_sub_u32 s5, s5, 1 | s_cmp_lg_u32 s5, 0 | s_cbranch_scc1 top"
        )
    };
    assert_lds("gfx900", &rounds("s_xor_b32 s6, s6, 1024", ""));
    assert_lds("gfx900", &rounds("s_add_u32 s6, s6, 1024 | s_cmp_eq_u32 s6, 3072 | s_cselect_b32 s6, 0, s6", ""));
    assert_lds("gfx900", &rounds("s_min_u32 s6, s6, 1024 | s_add_u32 s6, s6, 1024", "; => warning bytes 2048 to 2303"));
}

#[test]
fn a_race_is_found_after_a_long_loop_and_beside_an_unknown_base() {
    let long = "s_mov_b32 s6, 0 | top: | s_add_u32 s6, s6, 1 | s_cmp_lt_u32 s6, 5000 | s_cbranch_scc1 top";
    assert_lds("gfx900", &format!("{long} | ds_write_b32 v1, v0 | ds_read_b32 v3, v2 ; => warning no barrier"));
    let based = "v_add_u32 v1, s5, v1 | ds_write_b32 v1, v0";
    assert_lds("gfx900", &format!("{based} | ds_read_b32 v3, v2"));
    assert_lds(
        "gfx900",
        &format!("{based} | v_add_u32 v2, s5, v2 | ds_read_b32 v3, v2 ; => warning past a shared base"),
    );
}

#[test]
fn branches_on_one_condition_go_the_same_way() {
    let twice = |second: &str, mark: &str| {
        format!(
            "s_cmp_lt_u32 s5, 64 | s_cbranch_scc1 later | ds_write_b32 v1, v0 | later: | s_lshr_b32 s6, s5, {second}
             s_cmp_eq_u32 s6, 0 | s_cbranch_scc1 read | SYNC | read: | ds_read_b32 v3, v2 {mark}"
        )
    };
    assert_lds("gfx900", &twice("6", ""));
    assert_lds("gfx900", &twice("7", "; => warning no barrier"));
}

#[test]
fn waves_that_poll_a_flag_are_left_alone() {
    let publish = "ds_write_b32 v1, v0 | v_mov_b32 v3, 2048 | v_mov_b32 v4, 1 | ds_add_u32 v3, v4";
    let poll = "poll: | ds_read_b32 v4, v3 | s_waitcnt lgkmcnt(0) | v_readfirstlane_b32 s6, v4 | s_cmp_lt_u32 s6, 256";
    assert_lds("gfx900", &format!("{publish} | {poll} | s_cbranch_scc1 poll | ds_read_b32 v3, v2"));
}

#[test]
fn a_guess_makes_it_a_hint() {
    let code = "ds_write_b32 v1, v0 | ds_read_b32 v3, v2";
    let guessed = found(&kernel("gfx900", "", code));
    assert!(guessed[0].severity == Severity::Hint && guessed[0].message.contains("assuming a workgroup of 1024"));
    assert_eq!(found(&kernel("gfx900", "; amdgcn-ls: workgroup-size=64", code)), []);
    let bounded =
        "v_cmp_gt_u32 vcc, s5, v0 | s_and_saveexec_b64 s[6:7], vcc | ds_write_b32 v1, v0 | s_mov_b64 exec, s[6:7]";
    assert_lds("gfx900", &format!("{bounded} | ds_read_b32 v3, v2 ; => hint if the data"));
}

#[test]
fn an_access_lasts_until_its_wait() {
    let barrier = "s_barrier ; => warning wait with `s_waitcnt lgkmcnt(1)`";
    assert_lds(
        "gfx1100",
        &format!("ds_store_b32 v1, v0 | ds_store_b32 v1, v0 offset:1024 | {barrier} | ds_load_b32 v3, v2"),
    );
    assert_lds("gfx900", "ds_write_b32 v1, v0 | s_barrier ; => hint still be writing | ds_read_b32 v3, v2");
    let copy = "s_lshl_b32 m0, s4, 8 | s_nop 0 | global_load_lds_dword v1, s[0:1]";
    assert_lds("gfx942", &format!("{copy} | s_barrier ; => warning `s_waitcnt vmcnt(0)` | ds_read_b32 v3, v2"));
    assert_lds("gfx942", &format!("{copy} | ds_read_b32 v3, v1 ; => warning may still be copying into"));
    assert_lds("gfx942", &format!("{copy} | s_waitcnt vmcnt(0) | ds_read_b32 v3, v1 | s_barrier | ds_read_b32 v4, v2"));
}

#[test]
fn barriers_pair_up() {
    let start = "ds_store_b32 v1, v0 | s_wait_dscnt 0";
    assert_lds("gfx1201", &format!("{start} | s_barrier_signal -1 | s_barrier_wait -1 | ds_load_b32 v3, v2"));
    assert_lds("gfx1201", &format!("{start} | s_barrier_signal -1 ; => warning to the kernel's end"));
    assert_lds("gfx1201", &format!("{start} | s_barrier_wait -1 ; => warning no signal"));
    let lone =
        |label: &str, wave: u8| format!("s_cmp_eq_u32 s4, 0 | s_cbranch_scc{wave} {label} | s_barrier MARK | {label}:");
    let (first, second) = (lone("one", 0), lone("two", 1).replace("MARK", ""));
    assert_lds(
        "gfx900",
        &format!("{} | ds_read_b32 v3, v1", first.replace("MARK", "; => warning but wave 1 does not")),
    );
    // Waves that run one barrier apart, and are brought level again.
    assert_lds(
        "gfx900",
        &format!("{} | ds_read_b32 v3, v1 | SYNC | {second} | ds_read_b32 v3, v1", first.replace("MARK", "")),
    );
}

#[test]
fn only_what_is_meant_to_be_in_range_must_be() {
    assert_lds("gfx900", "ds_write_b32 v1, v0 offset:3072");
    assert_lds("gfx900", "ds_write_b32 v1, v0 offset:3076 ; => warning lane 63 of wave 3 writes bytes 4096 to 4099");
    assert_lds("gfx900", "ds_write_b32 v1, v0 offset:4096 ; => hint unless the launch adds more");
    assert_lds("gfx900", "v_mov_b32 v3, 0xf00000 | ds_read_b32 v3, v3");
}

#[test]
fn a_kernel_that_asks_for_no_lds_gets_one_hint_unless_it_was_compiled() {
    let code = "ds_write_b32 v1, v0 offset:8192 | ds_write_b32 v1, v0";
    let text = kernel("gfx900", "; amdgcn-ls: workgroup-size=256", code).replace("size 4096", "size 0");
    let hints = found(&text);
    assert!(matches!(&hints[..], [hint] if hint.severity == Severity::Hint && hint.message.contains("asks for none")));
    assert_eq!(found(&format!(".globl k ; -- Begin function k\n{text}")), []);
}

#[test]
fn a_conflict_in_a_loop_is_a_hint_once() {
    let code = "v_lshlrev_b32 v3, 3, v0 | ds_read_b32 v4, v3 | top:
        ds_read_b32 v4, v3 ; => hint 2-way bank conflict: a wave loses 2 cycles
        ds_read_b32 v5, v3 offset:4 | ds_read_b64 v[6:7], v3 | s_cbranch_scc1 top";
    assert_lds("gfx942", code);
}

#[test]
fn equal_conflicts_in_one_loop_are_one_hint() {
    let code = "v_lshlrev_b32 v3, 3, v0 | v_add_u32 v6, 4, v3 | v_lshlrev_b32 v7, 4, v0 | v_add_u32 v8, 8, v3 | top:
        ds_read_b32 v4, v3 ; => hint 2-way bank conflict: a wave loses 2 cycles. This loop has 1 more like it
        ds_read_b32 v5, v6 | ds_read_b32 v9, v7 ; => hint 4-way
        s_cmp_eq_u32 s5, 0 | s_cbranch_scc1 top | next: | ds_read_b32 v4, v8 ; => hint 2-way
        s_cbranch_vccz next";
    assert_eq!(assert_lds("gfx942", code)[0].related.len(), 1);
}

#[test]
fn waves_may_number_themselves_by_their_simd() {
    let fields = "s_getreg_b32 s6, hwreg(HW_REG_HW_ID, 4, 2) | s_lshl_b32 s6, s6, 8";
    let whole = "s_getreg_b32 s6, hwreg(HW_REG_HW_ID) | s_and_b32 s6, s6, 48 | s_lshl_b32 s6, s6, 4";
    for row in [fields, whole] {
        let write = format!("{row} | v_and_b32 v3, 252, v1 | v_add_u32 v3, s6, v3 | ds_write_b32 v3, v0");
        assert_lds("gfx908", &format!("{write} | ds_read_b32 v4, v3 | SYNC | ds_read_b32 v5, v2"));
        assert_lds("gfx908", &format!("{write} | ds_read_b32 v5, v2 ; => warning wave 3 reads"));
    }
}

#[test]
fn a_write_may_overtake_a_read_ahead_that_goes_unused() {
    let code = |tail: &str| {
        format!(
            "s_waitcnt 0 | ds_read_b32 v3, v2 | again: | s_waitcnt 0 | v_add_u32 v4, v4, v3 | s_barrier
             ds_read_b32 v3, v2 | s_sub_u32 s5, s5, 1 | s_cbranch_scc0 again | {tail}"
        )
    };
    assert_lds("gfx900", &code("ds_write_b32 v1, v4"));
    assert_lds("gfx900", &code("ds_write_b32 v1, v4 | SYNC | v_mov_b32 v3, 0 | ds_write_b32 v2, v3"));
    let racing = "ds_write_b32 v1, v4 ; => warning no barrier between";
    assert_lds("gfx900", &code(&format!("{racing} | s_waitcnt 0 | v_add_u32 v4, v4, v3")));
    assert_lds("gfx900", &code(&format!("{racing} | SYNC | s_cbranch_vccz end | ds_write_b32 v2, v3 | end:")));
}

#[test]
fn copies_that_are_left_in_flight_are_reported_once() {
    let copy = "s_lshl_b32 m0, s4, 8 | s_nop 0 | global_load_lds_dword v1, s[0:1]";
    let uses = "ds_read_b32 v3, v1 ; => warning may still be copying into | SYNC | ds_read_b32 v4, v2";
    let related = &assert_lds("gfx942", &format!("{copy} | {uses}"))[0].related;
    assert_eq!(related.last().unwrap().message, "those copies may still be in flight here too");
}
