//! Barriers order the waves of a workgroup.

use amdgcn_emulator::{AccessKind, Fault, RaceCause};

use crate::kernel::{faults, launch, only_fault, run, silent_result};

/// Each of two waves reads what the other wrote.
const EXCHANGE: &str = "ds_write_b32 v1, v0 | s_waitcnt lgkmcnt(0) | s_barrier
    v_xor_b32 v2, 256, v1 | ds_read_b32 v3, v2 | s_waitcnt lgkmcnt(0) | global_store_dword v1, v3, s[6:7]";

#[test]
fn a_wave_sees_what_another_wrote_before_the_barrier() {
    let result = silent_result(&launch("gfx942", 1, 128, EXCHANGE));
    assert_eq!(result[..128], Vec::from_iter((0..128).map(|item| item ^ 64)));
}

#[test]
fn a_buffer_that_is_used_again_needs_a_second_barrier() {
    let again = format!("{EXCHANGE} | s_barrier | ds_write_b32 v1, v1");
    silent_result(&launch("gfx942", 1, 128, &again));
    // One wave's read meets the other's second write, and the other way round.
    let faults = faults(&run(&launch("gfx942", 1, 128, &format!("{EXCHANGE} | ds_write_b32 v1, v1"))));
    let is_unordered = |fault: &Fault| matches!(fault, Fault::Race { cause: RaceCause::Unordered, .. });
    assert!(faults.len() == 2 && faults.iter().all(is_unordered), "{faults:?}");
}

#[test]
fn waves_that_write_different_bytes_of_a_word_do_not_race() {
    let code = "v_and_b32 v2, 255, v1 | v_lshrrev_b32 v3, 6, v0 | v_add_u32 v2, v2, v3 | ds_write_b8 v2, v0";
    silent_result(&launch("gfx942", 1, 256, code));
    let fault = only_fault(&launch("gfx942", 1, 256, &code.replace("ds_write_b8", "ds_write_b16")));
    assert!(matches!(fault, Fault::Race { kind: AccessKind::Write, other_kind: AccessKind::Write, .. }), "{fault:?}");
}

#[test]
fn a_wave_that_has_ended_does_not_hold_up_a_barrier() {
    let code = "v_cmp_lt_u32 vcc, 63, v0 | s_cbranch_vccz 1f | s_endpgm
        1: s_barrier | global_store_dword v1, v0, s[6:7]";
    assert_eq!(silent_result(&launch("gfx942", 1, 128, code))[63], 63);
}

#[test]
fn a_wait_with_no_signal_never_ends() {
    silent_result(&launch("gfx1201", 1, 64, "s_barrier_signal -1 | s_barrier_wait -1"));
    let fault = only_fault(&launch("gfx1201", 1, 64, "s_barrier_wait -1"));
    assert!(matches!(fault, Fault::ClosedBarrier { .. }), "{fault:?}");
}

#[test]
fn a_copy_into_the_lds_must_land_before_the_barrier() {
    let code = "v_readfirstlane_b32 s8, v1 | s_mov_b32 m0, s8 | global_load_lds_dword v1, s[4:5]
        s_waitcnt vmcnt(0) | s_barrier | v_xor_b32 v2, 256, v1 | ds_read_b32 v3, v2";
    silent_result(&launch("gfx942", 1, 128, code));
    let fault = only_fault(&launch("gfx942", 1, 128, &code.replace("s_waitcnt vmcnt(0)", "")));
    assert!(matches!(fault, Fault::Race { cause: RaceCause::StoreInFlight, .. }), "{fault:?}");
}
