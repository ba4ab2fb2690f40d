use super::*;
use crate::harness::range;

const BODY: &str = "/* é */ v_mov_b32 v[tile], 0\n";

fn kernel(tile: u32) -> String {
    for_target("gfx900", &format!("tile = {tile}\n.include \"body.inc\""))
}

fn shared_body() -> Project {
    let unrelated = for_target("gfx900", "tile = 1");
    Project::new().file("p.s", kernel(4)).file("q.s", kernel(8)).file("body.inc", BODY).file("other.s", unrelated)
}

fn rename(editor: &mut Editor, name: &str, old: &str, new: &str) -> Result<Value, String> {
    let mut params = editor.at(name, old);
    params["newName"] = json!(new);
    editor.try_request("textDocument/rename", params).map_err(|error| error["message"].as_str().unwrap().to_owned())
}

#[test]
fn a_rename_reaches_the_closed_files_that_share_an_include() {
    for (open, version_of) in [("p.s", [None, Some(1), None]), ("body.inc", [Some(1), None, None])] {
        let project = shared_body();
        let mut editor = editor(&project);
        editor.open(open);
        assert!(editor.request("textDocument/prepareRename", editor.at(open, "tile")).is_object());
        let files = apply(&project, &rename(&mut editor, open, "tile", "block").unwrap());
        assert_eq!(files, Vec::from_iter(["body.inc", "p.s", "q.s"].map(String::from).into_iter().zip(version_of)));
        assert_eq!(read(&project, "q.s"), kernel(8).replace("tile", "block"));
        assert_eq!(read(&project, "body.inc"), BODY.replace("tile", "block"));
    }
}

#[test]
fn references_reach_them_too_through_further_includes() {
    let project = shared_body().file("sub/r.s", ".INCLUDE \"../outer.inc\"\ns_nop tile\n");
    project.write("outer.inc", "tile = 2\n.include \"body.inc\"\n");
    let mut editor = editor(&project);
    editor.open("p.s");
    let mut params = editor.at("p.s", "tile");
    params["context"] = json!({"includeDeclaration": true});
    let found = editor.request("textDocument/references", params);
    let mut names = Vec::from_iter(found.as_array().unwrap().iter().map(|place| place["uri"].as_str().unwrap()));
    names.sort();
    assert_eq!(names, ["body.inc", "outer.inc", "p.s", "q.s", "sub/r.s"].map(|name| project.uri(name)));
}

#[test]
fn a_rename_that_would_break_a_closed_file_is_refused() {
    let project = shared_body().file("q.s", kernel(8) + "buffer_load_dword v0, off, s[0:3], tile\n");
    let mut editor = editor(&project);
    editor.open("p.s");
    let refusal = rename(&mut editor, "p.s", "tile", "glc").unwrap_err();
    assert!(refusal.starts_with("In `q.s`, which shares an include") && refusal.contains("line 4"), "{refusal}");
}

#[test]
fn an_unsaved_include_is_edited_at_its_own_version() {
    let project = shared_body();
    let mut editor = editor(&project);
    editor.open("p.s");
    editor.open("body.inc");
    editor.replace("body.inc", "/*", "; new\n/*");
    project.write("body.inc", editor.text("body.inc"));
    assert_eq!(apply(&project, &rename(&mut editor, "p.s", "tile", "n").unwrap())[0], ("body.inc".into(), Some(2)));
    assert_eq!(read(&project, "body.inc"), format!("; new\n{}", BODY.replace("tile", "n")));
}

#[test]
fn a_closed_include_in_latin_1_is_left_alone() {
    let project = shared_body().file("body.inc", b"/* caf\xe9 */ v_mov_b32 v[tile], 0\n");
    let mut editor = editor(&project);
    editor.open("p.s");
    assert!(rename(&mut editor, "p.s", "tile", "block").unwrap_err().starts_with("`body.inc` is not UTF-8"));
}

#[test]
fn every_use_on_a_long_line_is_found() {
    let project = Project::new();
    let mut editor = editor(&project);
    editor.open_text("a.s", &for_target("gfx900", &format!("n = 0\n/* é */ s_mov_b32 s0, n{}", "+n".repeat(39_999))));
    let mut params = editor.at("a.s", "n = 0");
    params["context"] = json!({"includeDeclaration": false});
    let found = editor.request("textDocument/references", params);
    assert_eq!(found.as_array().unwrap().len(), 40_000);
    assert_eq!(found[39_999]["range"]["start"]["character"], 22 + 2 * 39_999);
}

#[test]
fn a_rename_follows_headers_and_links() {
    let project = shared_body().file("m.h", ".include \"body.inc\"\n").file("o.S", "tile = 2\n#include \"m.h\"\n");
    project.write("angle.S", "tile = 3\n#include <body.inc>\n");
    project.write(".amdgcn-ls.toml", "include-dirs = [\".\"]\n");
    let mut renamed = vec!["angle.S", "body.inc", "o.S", "p.s", "q.s"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("body.inc", project.path("alias.inc")).unwrap();
        project.write("z.s", kernel(2).replace("body", "alias"));
        renamed.push("z.s");
    }
    let mut editor = editor(&project);
    editor.open("p.s");
    let files = apply(&project, &rename(&mut editor, "p.s", "tile", "block").unwrap());
    assert_eq!(Vec::from_iter(files.iter().map(|(name, _)| name)), renamed);
}

#[test]
fn a_rename_is_refused_where_a_use_cannot_be_followed() {
    for (name, text) in [
        ("q.s", "tile = 1\n.ifdef ALT\n.include \"body.inc\"\n.endif\n"),
        ("sub/q.S", "tile = 1\n#include <body.inc>\n"),
        ("q.hip", "void f() { asm(\"tile = 1\\n.include \\\"body.inc\\\"\"); }\n"),
        ("p.s", "tile = 1\n.ifdef ALT\n.include \"alt.inc\"\n.endif\n"),
    ] {
        let project = shared_body().file("alt.inc", BODY).file(name, text);
        let mut editor = editor(&project);
        editor.open("p.s");
        let refusal = rename(&mut editor, "p.s", "tile", "block").unwrap_err();
        assert!(refusal.contains("`tile`"), "{name}: {refusal}");
    }
}

#[test]
fn a_default_that_a_build_overrides_keeps_its_name() {
    let setter = ".macro default name, value\n.ifndef \\name\n\\name = \\value\n.endif\n.endm\ndefault tile, 4";
    for (text, is_renamed) in
        [(".ifndef tile\ntile = 4\n.endif", false), (setter, false), ("tile = 4\n.ifdef tile\n.endif", true)]
    {
        let project = Project::new().file("a.s", for_target("gfx900", &format!("{text}\ns_nop tile")));
        let mut editor = editor(&project);
        editor.open("a.s");
        let outcome = rename(&mut editor, "a.s", "tile", "block");
        assert_eq!(outcome.is_ok(), is_renamed, "{text}: {outcome:?}");
        assert!(outcome.err().is_none_or(|refusal| refusal.starts_with("A build may define `tile`")));
    }
}

#[test]
fn a_register_gets_a_name_or_moves() {
    let code = |register: &str| format!("v_mov_b32 {register}, 1\nds_write_b32 v0, {register}\ns_endpgm");
    for (new, expected) in [("v2", code("v2")), ("one", format!(".set one, 1\n{}", code("v[one]")))] {
        let project = Project::new().file("a.s", for_target("gfx900", &code("v1")));
        let mut editor = editor(&project);
        editor.open("a.s");
        assert_eq!(editor.request("textDocument/prepareRename", editor.at("a.s", "v1")), range((1, 10), (1, 12)));
        apply(&project, &rename(&mut editor, "a.s", "v1", new).unwrap());
        assert_eq!(read(&project, "a.s"), for_target("gfx900", &expected));
    }
}
