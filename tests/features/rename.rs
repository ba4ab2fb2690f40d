use super::*;
use crate::harness::for_target;

/// Each changed line, or the refusal.
fn rename(editor: &mut Editor, name: &str, cursor: &str, new_name: &str) -> Result<Vec<String>, String> {
    let mut params = at(editor, name, cursor);
    params["newName"] = json!(new_name);
    let edit = editor
        .try_request("textDocument/rename", params)
        .map_err(|error| error["message"].as_str().unwrap().to_owned())?;
    let mut lines = Vec::new();
    for (uri, edits) in edit["changes"].as_object().unwrap() {
        assert!(list(edits).iter().all(|edit| edit["newText"] == new_name));
        lines.extend(list(edits).iter().map(|edit| marked(editor.text(file_name(uri)), &edit["range"])));
    }
    Ok(lines)
}

fn rename_in(code: &str, new_name: &str) -> Result<Vec<String>, String> {
    let project = project();
    let mut editor = Editor::start(&project);
    editor.open_text("a.s", &for_target("gfx900", &code.replace('¦', "")));
    rename(&mut editor, "a.s", code.lines().find(|line| line.contains('¦')).unwrap(), new_name)
}

#[track_caller]
fn assert_refused(code: &str, new_name: &str, reason: &str) {
    let outcome = rename_in(code, new_name);
    assert!(outcome.as_ref().is_err_and(|refusal| refusal.contains(reason)), "{outcome:?}");
}

#[test]
fn names_are_changed_across_includes() {
    let project = project();
    let editor = &mut editor(&project);
    assert_eq!(
        rename(editor, MAIN, "¦clear", "zero").unwrap(),
        ["«clear» tile+2, LANES/32", ".macro «clear» first, count"]
    );
    assert_eq!(
        rename(editor, INCLUDE, "¦first,", "base").unwrap(),
        [".macro clear «first», count", r"v_mov_b32 v[\«first»+index], 0"]
    );
    let tile = rename(editor, MAIN, "¦tile,", "block").unwrap();
    assert!(tile.len() == 8 && tile.contains(&"v_mov_b32 v[«tile»+1], 1".to_owned()), "{tile:?}");
    let range = ask(editor, "prepareRename", MAIN, "LA¦NES");
    assert_eq!(marked(editor.text(MAIN), &range), "clear tile+2, «LANES»/32");
}

#[test]
fn a_kernel_is_renamed_with_its_descriptor_and_metadata() {
    let code = ".globl k\n¦k: s_endpgm\n.quad k.kd\n.amdhsa_kernel k\n.end_amdhsa_kernel\n\
                .amdgpu_metadata\namdhsa.kernels:\n  - .name: k\n    .symbol: 'k.kd'\n    .language: k\n.end_amdgpu_metadata";
    let expected =
        [".globl «k»", "«k»: s_endpgm", ".quad «k».kd", ".amdhsa_kernel «k»", "- .name: «k»", ".symbol: '«k».kd'"];
    assert_eq!(rename_in(code, "saxpy").unwrap(), expected);
}

#[test]
fn words_that_only_look_like_the_name_are_left() {
    let code = "¦offset = 4\nds_read_b32 v0, v1 offset:offset ; offset\n.ascii \"offset\"\n/*\noffset\n*/";
    assert_eq!(rename_in(code, "x").unwrap(), ["«offset» = 4", "ds_read_b32 v0, v1 offset:«offset»"]);
    assert_eq!(
        rename_in("¦gds = 4\nds_add_u32 v0, v[gds] gds", "x").unwrap(),
        ["«gds» = 4", "ds_add_u32 v0, v[«gds»] gds"]
    );
    let code = ".macro a ¦n\ns_nop \\n\n.endm\n.macro b n\ns_nop \\n\n.endm\nn = 1";
    assert_eq!(rename_in(code, "x").unwrap(), [".macro a «n»", r"s_nop \«n»"]);
}

#[test]
fn a_pasted_name_is_refused() {
    let pasting = ".macro load part\nv_mov_b32 v[reg_\\part], 0\n.endm\n";
    assert_refused(&format!("{pasting}¦reg_a = 1\nload a"), "x", "`reg_a` is pasted together by the macro on line 3");
    assert_refused(&format!("{pasting}reg_a = 1\n¦a = 2\nload a"), "x", "`a` is pasted into `reg_a`");
    assert_refused(&format!("{pasting}¦reg_a = 1"), "x", r"may be pasted together from `reg_\part`");
    assert_eq!(rename_in(&format!("{pasting}reg_a = 1\n¦reg_b = 2\nload a"), "x").unwrap(), ["«reg_b» = 2"]);
    assert_refused(".altmacro\n.macro m ¦n\ns_nop n\n.endm", "x", "without a backslash on line 4");
}

#[test]
fn other_refusals_say_why() {
    assert_refused("¦a = 1\nb = 2", "b", "already a symbol");
    assert_refused("¦a = 1", "vcc", "already a register");
    assert_refused("¦a = 1", "2 x", "not a name");
    assert_refused(".macro ¦m\n.endm", "s_nop", "already an instruction");
    assert_refused(".macro m ¦a, b\n.endm", "b", "already a name in this macro");
    assert_refused("s_mov_b32 s0, ¦.amdgcn.next_free_sgpr", "x", "defined by the assembler");
    assert_refused("s_mov_b32 s0, ¦outside", "x", "not defined");
    assert_refused(".include \"gone.inc\"\n¦a = 1", "x", "could not be read");
    assert_refused("¦a0 = 1", "x", "also a register");
    assert_refused("#define TWICE (2*n)\n¦n = 1", "x", "`#define` on line 2");
    assert_refused("¦s_nop 0", "x", "Only labels");
}
