//! Rename on a register.

use amdgcn_ide::Point;

use super::*;

/// Renames the register that follows the `¦`, in a kernel that has eight registers of each kind.
fn renamed(code: &str, new_name: &str) -> Result<String, String> {
    let rest = "\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n\
                .amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel";
    let before = code.split('¦').next().unwrap();
    let point = Point {
        line: before.matches('\n').count() as u32 + 1,
        column: before.rsplit('\n').next().unwrap().len() as u32,
    };
    let build = Build::new("gfx900", &format!("k:\n{}{rest}", code.replace('¦', "")));
    assert_eq!(build.errors(), [""; 0]);
    let edits = build.checker().rename_register(&build.analysis, point, new_name)?;
    Ok(build.edited(&edits).strip_prefix("k:\n").unwrap().strip_suffix(rest).unwrap().to_owned())
}

#[track_caller]
fn assert_refused(code: &str, new_name: &str, reason: &str) {
    let outcome = renamed(code, new_name);
    assert!(outcome.as_ref().is_err_and(|refusal| refusal.contains(reason)), "{outcome:?}");
}

const TWO_VALUES: &str = "v_mov_b32 v1, 1\nv_add_f32 v1, -|¦v1|, v0\nds_write_b32 v0, v1";

#[test]
fn a_name_reaches_one_value_and_not_the_register_s_next() {
    let named = ".set one, 1\nv_mov_b32 v[one], 1\nv_add_f32 v1, -|v[one]|, v0\nds_write_b32 v0, v1";
    assert_eq!(renamed(TWO_VALUES, "one").unwrap(), named);
    assert_refused(TWO_VALUES, "k", "already a symbol");
    assert_refused(TWO_VALUES, "vcc", "already a register");
}

#[test]
fn the_parts_of_a_range_are_named_from_its_first() {
    let code = "s_load_dwordx2 ¦s[4:5], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v1, s5";
    let named = ".set out, 4\ns_load_dwordx2 s[out:out+1], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v1, s[out+1]";
    assert_eq!(renamed(code, "out").unwrap(), named);
}

#[test]
fn a_value_moves_with_all_its_writes() {
    assert_eq!(renamed(TWO_VALUES, "v5").unwrap(), "v_mov_b32 v5, 1\nv_add_f32 v1, -|v5|, v0\nds_write_b32 v0, v1");
    let looped = "s_mov_b32 ¦s4, 0\n1: s_add_u32 s4, s4, 1\ns_cmp_lt_u32 s4, 9\ns_cbranch_scc1 1b";
    assert_eq!(renamed(looped, "s7").unwrap(), looped.replace('¦', "").replace("s4", "s7"));
}

#[test]
fn a_write_to_some_lanes_belongs_to_the_value_that_the_others_keep() {
    let code = "v_mov_b32 v1, 0\nv_cmp_eq_u32 vcc, 0, v0\ns_and_saveexec_b64 s[4:5], vcc\nv_mov_b32 ¦v1, 1\n\
                s_mov_b64 exec, s[4:5]\nds_write_b32 v0, v1";
    assert_eq!(renamed(code, "v6").unwrap(), code.replace('¦', "").replace("v1", "v6"));
}

#[test]
fn a_range_moves_as_a_whole_also_through_a_macro() {
    let code = ".macro zero r\nv_mov_b32 \\r, 0\n.endm\nzero ¦v2\nzero v3\nds_write_b64 v0, v[2:3]";
    let moved = ".macro zero r\nv_mov_b32 \\r, 0\n.endm\nzero v6\nzero v7\nds_write_b64 v0, v[6:7]";
    assert_eq!(renamed(code, "v6").unwrap(), moved);
}

#[test]
fn a_move_that_could_change_a_result_is_refused() {
    assert_refused(TWO_VALUES, "v0", "`v0` is not free");
    assert_refused(TWO_VALUES, "s5", "not of the same kind");
    assert_refused(TWO_VALUES, "v20", "That would break");
    assert_refused(TWO_VALUES, "v2000", "beyond the registers");
    assert_refused("ds_write_b32 ¦v0, v0", "v5", "The launch puts");
    assert_refused("v_mov_b32 ¦v1, 0\ns_swappc_b64 s[6:7], s[0:1]", "v5", "code that is not known");
    assert_refused("v_mov_b32 ¦v1, 0\nds_write_b32 v0, v[0+1]", "v5", "not written as a number");
    assert_refused("ds_read_b32 v5, v0\nv_mov_b32 ¦v1, 0\nds_write_b32 v0, v1", "v5", "That would break");
    assert_refused("v_mov_b32 ¦v1, 0\n.ifdef WIDE\nds_write_b32 v0, v1\n.endif", "v5", "Another build");
    let shared = ".macro store\nds_write_b32 v0, v1\n.endm\nv_mov_b32 ¦v1, 0\nstore\nv_mov_b32 v1, 1\nstore";
    assert_refused(shared, "v5", "That would");
}
