//! The cache lines that an access to global memory touches.

use serde_json::{Value, json};

use super::*;
use crate::harness::codes;

const LOAD: &str = "global_load_dword v2, v1, s[4:5]";

/// `address` puts each lane's offset into `v1`.
fn in_loop(address: &str, loads: &str) -> String {
    let step = "s_add_u32 s4, s4, 4096\ns_addc_u32 s5, s5, 0\ns_sub_u32 s7, s7, 1\ns_cmp_lg_u32 s7, 0";
    kernel("gfx942", &format!("{address}\n.Lround:\n{loads}\ns_waitcnt vmcnt(0)\n{step}\ns_cbranch_scc1 .Lround"))
}

fn lines(command: &str, address: &str) -> Value {
    let access = records(command, &in_loop(address, LOAD)).pop().unwrap();
    json!([access["cache_lines"], access["least_cache_lines"], access["assumes_stride"]])
}

fn has_hint(address: &str, loads: &str) -> bool {
    codes(&records("check", &in_loop(address, loads))).contains(&"uncoalesced-access")
}

#[test]
fn the_lines_follow_the_stride_and_the_alignment() {
    assert_eq!(lines("memory", "v_lshlrev_b32 v1, 2, v0"), json!([2, 2, false]));
    assert_eq!(lines("memory", "v_lshl_add_u32 v1, v0, 2, 4"), json!([3, 2, false]));
    assert_eq!(lines("memory", "v_lshlrev_b32 v1, 7, v0"), json!([64, 2, false]));
    assert_eq!(lines("memory", "v_mov_b32 v1, 0"), json!([1, 1, false]));
}

#[test]
fn the_base_counts_in_the_alignment() {
    let shifted = "v_lshl_add_u32 v1, v0, 2, 4";
    assert_eq!(lines("memory", &format!("{shifted}\ns_sub_u32 s4, s4, 4")), json!([2, 2, false]));
    let loaded_base = "s_load_dwordx2 s[4:5], s[4:5], 0\ns_waitcnt lgkmcnt(0)";
    assert_eq!(lines("memory", &format!("{shifted}\n{loaded_base}")), json!([2, 2, false]));
}

#[test]
fn a_stride_that_is_an_argument_is_a_marked_guess_until_it_is_stated() {
    let address = "v_mul_lo_u32 v1, v0, s6";
    assert_eq!(lines("memory", address), json!([64, 2, true]));
    assert_eq!(lines("memory --arg 8=4", address), json!([2, 2, false]));
    assert!(!has_hint(address, LOAD));
}

#[test]
fn the_pattern_has_the_instruction_s_offset() {
    let pattern = |offset: i32| {
        let source = in_loop("v_lshl_add_u32 v1, v0, 2, 64", &format!("{LOAD} offset:{offset}"));
        records("memory", &source)[0]["pattern"].as_str().unwrap().to_owned()
    };
    assert!(pattern(16).ends_with("* 4 + 80") && pattern(-68).ends_with("* 4 - 4"), "{}", pattern(-68));
}

#[test]
fn a_loaded_address_has_no_figure() {
    let address = "v_lshlrev_b32 v1, 2, v0\nglobal_load_dword v1, v1, s[4:5]\ns_waitcnt vmcnt(0)";
    assert_eq!(lines("memory", address), json!([null, null, null]));
}

#[test]
fn the_hint_spares_lanes_that_read_their_lines_in_pieces() {
    let rows = "v_lshlrev_b32 v1, 7, v0";
    let pieces = ".irp at, 0, 16, 32, 48, 64, 80, 96, 112\nglobal_load_dwordx4 v[4:7], v1, s[4:5] offset:\\at\n.endr";
    assert!(has_hint(rows, LOAD));
    assert!(!has_hint(rows, pieces) && !has_hint("v_lshlrev_b32 v1, 2, v0", LOAD));
}

#[test]
fn the_hover_has_the_address_and_the_lines() {
    let project = Project::new();
    let editor = &mut Editor::start(&project);
    editor.open_text(FILE, &in_loop("v_lshlrev_b32 v1, 7, v0", LOAD));
    let hover = hover_at(editor, "global_load");
    assert!(hover.contains("base + ") && hover.contains("64 cache lines of 128 bytes, where 2 would do"), "{hover}");
}
