//! What registers hold, on the example kernel.

use super::*;
use crate::harness::range;

const SUMS: &str = "column_sums.s";
const KERNEL: &str = include_str!("../../examples/column_sums.s");

fn opened<'a>(project: &'a Project, name: &str) -> Editor<'a> {
    let capabilities = json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}});
    let mut editor = Editor::start_with(project, capabilities, json!({"inlayHints": {"stalls": false}}));
    editor.open(name);
    editor.diagnostics(name);
    editor
}

fn places(editor: &mut Editor, method: &str, name: &str, marked: &str) -> Vec<String> {
    let mut params = at(editor, name, marked);
    params["context"] = json!({"includeDeclaration": false});
    let answer = editor.request(&format!("textDocument/{method}"), params);
    let locations = if answer.is_object() { std::slice::from_ref(&answer) } else { list(&answer) };
    locations.iter().map(|location| shown(editor, location).split_once(": ").unwrap().1.to_owned()).collect()
}

#[test]
fn a_hover_says_what_a_register_holds() {
    let project = Project::new().file(SUMS, KERNEL);
    let mut editor = opened(&project, SUMS);
    for (marked, expected) in [
        ("v_lshlrev_b32 v1, 2, ¦v1", "`v1` holds workgroup x * 256 + work-item x.\n\nIt is written on line 12."),
        ("v1, v3, ¦s[6:7]", "`s[6:7]` holds argument `sums`, a pointer."),
        ("v4, ¦v2, s[8:11]", "each round adds `columns` * 4"),
        ("v4, v2, ¦s[8:11]", "data_format"),
        ("v_mov_b32 ¦v3, 0", "`v3` becomes 0.\n\nIt is read on line 30."),
        ("s2, 8, ¦v0", "It is set by the launch."),
        ("¦column_sums:", "the address of the arguments"),
    ] {
        let hover = ask(&mut editor, "hover", SUMS, marked);
        assert!(hover["contents"]["value"].as_str().unwrap().contains(expected), "{marked}: {hover}");
    }
}

#[test]
fn definition_and_references_follow_a_value() {
    let project = Project::new().file(SUMS, KERNEL);
    let editor = &mut opened(&project, SUMS);
    assert_eq!(places(editor, "definition", SUMS, "v4, ¦v2, s[8"), ["v_mov_b32 «v2», v1", "v_add_u32 «v2», s13, v2"]);
    assert_eq!(places(editor, "definition", SUMS, "¦s_cbranch_scc1"), ["«s_cmp_lg_u32 s12, 0»"]);
    let reads = ["v_mov_b32 v2, «v1»", "global_store_dword «v1», v3, s[6:7]"];
    assert_eq!(places(editor, "references", SUMS, "v_lshlrev_b32 ¦v1"), reads);
}

#[test]
fn a_write_is_found_through_a_macro_and_beneath_a_mask() {
    let text = "; amdgcn-ls: target=gfx906\n.macro clear r\nv_mov_b32 \\r, 0\n.endm\nv_mov_b32 v1, 7\nclear v1\n\
                s_and_saveexec_b64 s[0:1], vcc\nv_mov_b32 v1, 1\ns_or_b64 exec, exec, s[0:1]\nds_write_b32 v0, v1\n";
    let project = Project::new().file("a.s", text);
    let found = places(&mut opened(&project, "a.s"), "definition", "a.s", "ds_write_b32 v0, ¦v1");
    assert_eq!(found, ["clear «v1»", "v_mov_b32 «v1», 1"]);
}

#[test]
fn a_load_is_hinted_with_its_arguments() {
    let project = Project::new().file(SUMS, KERNEL);
    let mut editor = opened(&project, SUMS);
    let mut params = editor.document(SUMS);
    params["range"] = range((0, 0), (40, 0));
    let hints = editor.request("textDocument/inlayHint", params);
    let labels = Vec::from_iter(list(&hints).iter().map(|hint| hint["label"].as_str().unwrap()));
    assert_eq!(labels, ["matrix, sums", "rows, columns"]);
}

#[test]
fn the_command_takes_values_from_the_configuration_and_the_flags() {
    let text = KERNEL.replace("    .reqd_workgroup_size: [256, 1, 1]\n", "");
    let project =
        Project::new().file(SUMS, text).file(".amdgcn-ls.toml", "workgroup-size = 2\narguments = { rows = 3 }");
    assert_eq!(project.run("check --format json column_sums.s").stdout, "");
    let product = project.run("values --format json --arg columns=5 column_sums.s:21").records().pop().unwrap();
    assert_eq!((&product["register"], &product["numbers"]), (&json!("s10"), &json!([60, 60])));
    assert_eq!(product["read_on"], json!([25]));
    assert!(project.run("values --workgroup-size 8x4 column_sums.s:9").stdout.contains("8x4 work-items"));
    for wrong in ["column_sums.s", "column_sums.s:4", "column_sums.s:400", "--arg column=5 column_sums.s:21"] {
        assert_eq!(project.run(&format!("values {wrong}")).status, 2, "{wrong}");
    }
}

/// What `values` says of the last of these statements, in a kernel whose first argument is in `s4`.
fn values_of_last(size: u32, code: &str) -> String {
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"|; amdgcn-ls: workgroup-size={size}|k:|s_load_dword s4, s[0:1], 0|{code}|\
         s_endpgm|.rodata|.amdhsa_kernel k|.amdhsa_user_sgpr_kernarg_segment_ptr 1|.amdhsa_next_free_vgpr 8|\
         .amdhsa_next_free_sgpr 16|.end_amdhsa_kernel|"
    );
    let line = 4 + code.split('|').count();
    Project::new().file("a.s", text.replace('|', "\n")).run(&format!("values a.s:{line}")).stdout
}

#[test]
fn a_mask_is_shown_as_its_lanes() {
    for (size, code, expected) in [
        (64, "v_cmpx_gt_u32 vcc, 40, v0|s_mov_b64 s[6:7], exec", "exec holds lanes 0 to 39."),
        (64, "v_cmpx_gt_u32 vcc, 40, v0|s_mov_b32 s6, exec_hi", "exec_hi holds lanes 32 to 39."),
        (200, "s_mov_b64 s[6:7], exec", "lanes 0 to 63 in waves 0 to 2, and lanes 0 to 7 in wave 3."),
        (128, "v_cmp_eq_u32 s[6:7], 3, v0", "s[6:7] becomes lane 3 in wave 0, and no lane in wave 1."),
        (64, "v_cmp_gt_u32 vcc, s2, v0", "vcc becomes the active lanes in which lane < workgroup x."),
        (64, "s_mov_b64 s[6:7], -1", "s[6:7] becomes -1."),
    ] {
        let text = values_of_last(size, code).replace('`', "");
        assert!(text.contains(expected), "{code}: {text}");
    }
}

#[test]
fn arithmetic_and_logical_shifts_look_different() {
    assert!(values_of_last(64, "s_lshr_b32 s5, s2, 3").contains("becomes workgroup x >> 3."));
    assert!(values_of_last(64, "s_ashr_i32 s5, s2, 3").contains("becomes signed(workgroup x) >> 3."));
}

#[test]
fn references_stop_at_a_write_with_all_lanes_on() {
    for (restore, reads) in [("s_mov_b64 exec, s[0:1]", 1), ("s_mov_b64 exec, -1", 1), ("s_mov_b64 exec, s[2:3]", 2)] {
        let text = format!(
            "; amdgcn-ls: target=gfx906\nv_mov_b32 v1, 7\ns_mov_b64 s[0:1], exec\nv_cmpx_gt_u32 vcc, 9, v0\n\
             s_mov_b64 s[2:3], exec\nv_cmpx_gt_u32 vcc, 3, v0\nds_write_b32 v0, v1\n{restore}\nv_mov_b32 v1, 1\nds_write_b16 v0, v1\n"
        );
        let project = Project::new().file("a.s", text);
        let found = places(&mut opened(&project, "a.s"), "references", "a.s", "v_mov_b32 ¦v1, 7");
        assert_eq!(found.len(), reads, "{restore}: {found:?}");
    }
}
