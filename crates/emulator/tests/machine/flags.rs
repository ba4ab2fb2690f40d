//! Workgroups that pass data to each other through a flag in global memory.

use amdgcn_emulator::{Fault, RaceCause};

use crate::kernel::{DATA, launch, only_fault, run, silent_result, words};

/// Workgroup 0 waits for workgroup 1, so it finishes only if the later one starts beside it.
const HANDOVER: &str = "v_mov_b32 v2, 0 | v_mov_b32 v3, 1 | s_cmp_eq_u32 s2, 0 | s_cbranch_scc1 1f
    global_store_dword v1, v0, s[4:5] offset:256
    buffer_wbl2 sc1 | s_waitcnt vmcnt(0)
    global_store_dword v2, v3, s[4:5] sc1
    s_endpgm
    1: global_load_dword v4, v2, s[4:5] sc1 | s_waitcnt vmcnt(0) lgkmcnt(0) | v_cmp_eq_u32 vcc, 0, v4 | s_cbranch_vccnz 1b
    buffer_inv sc1
    global_load_dword v5, v1, s[4:5] offset:256 | s_waitcnt vmcnt(0) lgkmcnt(0) | global_store_dword v1, v5, s[6:7]";

#[test]
fn a_workgroup_can_wait_for_a_later_one() {
    assert_eq!(silent_result(&launch("gfx942", 2, 64, HANDOVER))[..64], Vec::from_iter(0..64));
}

#[test]
fn each_missing_part_of_a_handover_is_told_apart() {
    for (part, expected) in [
        ("buffer_wbl2 sc1", RaceCause::NotWrittenBack),
        ("| s_waitcnt vmcnt(0)\n", RaceCause::StoreInFlight),
        ("buffer_inv sc1", RaceCause::NotInvalidated),
    ] {
        let fault = only_fault(&launch("gfx942", 2, 64, &HANDOVER.replace(part, "\n")));
        assert!(matches!(fault, Fault::Race { cause, .. } if cause == expected), "{part}: {fault:?}");
    }
}

#[test]
fn a_flag_that_nobody_sets_is_an_endless_loop() {
    assert_eq!(only_fault(&launch("gfx942", 1, 64, HANDOVER)), Fault::EndlessLoop { is_certain: true });
}

#[test]
fn atomics_of_many_workgroups_all_count_and_do_not_race() {
    let machine = run(&launch("gfx942", 40, 128, "v_mov_b32 v2, 0 | global_atomic_add v2, v0, s[4:5]"));
    assert_eq!((words(&machine, DATA)[0], machine.findings()), (40 * (0..128).sum::<u32>(), &[][..]));
}

#[test]
fn a_sum_without_atomics_races() {
    let code = "global_load_dword v2, v1, s[4:5] | s_waitcnt vmcnt(0) | v_add_u32 v2, 1, v2
        global_store_dword v1, v2, s[4:5]";
    let machine = run(&launch("gfx942", 4, 64, code));
    assert_eq!(words(&machine, DATA)[0], 4);
    let is_race = |fault: &Fault| matches!(fault, Fault::Race { cause: RaceCause::Unordered, .. });
    assert_eq!(machine.findings().iter().filter(|finding| is_race(&finding.fault)).count(), 2);
}

/// Compilers make a sum of halves this way. The first load is only a guess, which the swap checks.
#[test]
fn a_plain_load_before_a_compare_and_swap_does_not_race() {
    let code = "v_mov_b32 v6, 0 | global_load_dword v3, v6, s[4:5] | s_waitcnt vmcnt(0)
        1: v_add_u32 v2, 1, v3 | global_atomic_cmpswap v4, v6, v[2:3], s[4:5] sc0 | s_waitcnt vmcnt(0)
        v_cmp_ne_u32 vcc, v4, v3 | v_mov_b32 v3, v4 | s_and_b64 exec, exec, vcc | s_cbranch_execnz 1b";
    let machine = run(&launch("gfx942", 4, 128, code));
    assert_eq!((words(&machine, DATA)[0], machine.findings()), (4 * 128, &[][..]));
}
