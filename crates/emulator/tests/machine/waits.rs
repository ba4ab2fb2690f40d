//! The emulator does each load at once, and its scoreboard says when a GPU might not have.

use amdgcn_emulator::Fault;

use crate::kernel::{launch, only_fault, silent_result};

#[track_caller]
fn needed_count(processor: &str, code: &str) -> u8 {
    match only_fault(&launch(processor, 1, 32, code)) {
        Fault::MissingWait { count, .. } => count,
        other => panic!("{other:?}"),
    }
}

#[test]
fn vector_loads_return_in_order() {
    let loads =
        "global_load_dword v2, v1, s[4:5] | global_load_dword v3, v1, s[4:5] | global_load_dword v4, v1, s[4:5]";
    silent_result(&launch("gfx942", 1, 64, &format!("{loads} | s_waitcnt vmcnt(1) | v_add_u32 v5, v2, v3")));
    assert_eq!(needed_count("gfx942", &format!("{loads} | s_waitcnt vmcnt(2) | v_add_u32 v5, v2, v3")), 1);
}

#[test]
fn scalar_loads_return_in_any_order() {
    let code = "s_load_dword s8, s[4:5], 0 | s_load_dword s9, s[4:5], 4 | s_waitcnt lgkmcnt(1) | s_mov_b32 s10, s8";
    assert_eq!(needed_count("gfx942", code), 0);
}

#[test]
fn stores_count_with_loads_only_before_gfx10() {
    let code = "global_load_dword v2, v1, s[4:5] | global_store_dword v1, v0, s[6:7] | s_waitcnt vmcnt(1)
        v_mov_b32 v3, v2";
    silent_result(&launch("gfx90a", 1, 64, code));
    assert_eq!(needed_count("gfx1030", code), 0);
}

#[test]
fn a_write_to_a_register_that_a_load_still_owes_is_reported() {
    assert_eq!(needed_count("gfx942", "global_load_dword v2, v1, s[4:5] | v_mov_b32 v2, 0"), 0);
}

#[test]
fn a_load_holds_up_only_its_own_lanes() {
    let code = "s_mov_b64 exec, 1 | global_load_dword v2, v1, s[4:5] | s_mov_b64 exec, 2 | v_mov_b32 v2, 0";
    silent_result(&launch("gfx942", 1, 64, code));
}

#[test]
fn a_wave_waits_for_its_own_copy_into_the_lds() {
    assert_eq!(needed_count("gfx942", "s_mov_b32 m0, 0 | global_load_lds_dword v1, s[4:5] | ds_read_b32 v2, v1"), 0);
}
