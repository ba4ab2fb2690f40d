//! Findings that only some paths lead to show one of those paths.

use amdgcn_assembler::Severity;

use crate::testing::{finding_with_path, kernel};

const LOAD_N: &str = "s_load_dword s4, s[0:1], 16 | s_waitcnt lgkmcnt(0)";

#[test]
fn a_missing_wait_shows_the_branch_that_skips_the_wait() {
    let code = format!(
        "{LOAD_N} | ds_read_b32 v1, v0 | s_cmp_lt_u32 s4, 64 | s_cbranch_scc1 tail | s_waitcnt lgkmcnt(0)
         tail: | v_not_b32 v2, v1 | s_endpgm"
    );
    let (severity, message, path) = finding_with_path("gfx906", &kernel("gfx906", &code, ""), "missing-wait");
    assert_eq!(severity, Severity::Warning);
    assert!(message.ends_with("A run with `--arg n=1` takes this path"), "{message}");
    assert_eq!(
        path,
        ["ds_read_b32 v1, v0: `v1` is in flight from here", "s_cbranch_scc1 tail: this branch is taken when `n < 64`"]
    );
}

#[test]
fn a_path_that_rests_on_an_atomic_gives_a_hint() {
    let severity_after = |access: &str| {
        let code = format!(
            "s_load_dwordx2 s[4:5], s[0:1], 0 | s_waitcnt lgkmcnt(0) | {access} | s_waitcnt vmcnt(0) | v_readfirstlane_b32 s6, v3
             ds_read_b32 v1, v0 | s_cmp_eq_u32 s6, 0 | s_cbranch_scc1 tail | s_waitcnt lgkmcnt(0)
             tail: | v_not_b32 v2, v1 | s_endpgm"
        );
        finding_with_path("gfx906", &kernel("gfx906", &code, ""), "missing-wait").0
    };
    assert_eq!(severity_after("global_atomic_add v3, v0, v0, s[4:5] glc"), Severity::Hint);
    assert_eq!(severity_after("global_load_dword v3, v0, s[4:5]"), Severity::Warning);
}

#[test]
fn an_unset_register_shows_the_branch_around_its_write() {
    let code = format!(
        "{LOAD_N} | s_cmp_eq_u32 s4, 7 | s_cbranch_scc1 store | v_mov_b32 v1, 0 | store: | ds_write_b32 v0, v1 | s_endpgm"
    );
    let (_, message, path) = finding_with_path("gfx906", &kernel("gfx906", &code, ""), "unset-register");
    assert!(message.ends_with("A run with `--arg n=7` takes this path"), "{message}");
    assert_eq!(path, ["s_cbranch_scc1 store: this branch is taken when `n == 7`"]);
}

#[test]
fn a_race_shows_the_branch_that_skips_the_barrier() {
    let code = format!(
        "{LOAD_N} | v_lshlrev_b32 v1, 2, v0 | v_sub_u32 v2, 1020, v1 | ds_write_b32 v1, v0 | s_waitcnt lgkmcnt(0)
         s_cmp_gt_u32 s4, 255 | s_cbranch_scc1 read | s_barrier | read: | ds_read_b32 v3, v2 | s_endpgm"
    );
    let (_, message, path) =
        finding_with_path("gfx906", &kernel("gfx906", &code, "group_segment_fixed_size 1024"), "lds-race");
    assert!(message.ends_with("A run with `--arg n=256` takes this path"), "{message}");
    assert_eq!(path, ["s_cbranch_scc1 read: this branch is taken when `n > 255`"]);
}
