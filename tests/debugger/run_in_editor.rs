//! `amdgcn/launch` and `amdgcn/run`, over LSP.

use serde_json::{Value, json};

use super::client::{list, text};
use super::{CODE, ENDLESS, kernel, one_wave, project_with};
use crate::harness::{Editor, codes};

fn run(editor: &mut Editor, flags: &Value) -> Result<Value, Value> {
    let params = json!({"textDocument": editor.at("k.s", "k:")["textDocument"], "kernel": "k", "args": flags});
    editor.try_request("amdgcn/run", params)
}

fn hover(editor: &mut Editor, name: &str, needle: &str) -> String {
    text(&editor.request("textDocument/hover", editor.at(name, needle))["contents"]["value"])
}

#[test]
fn the_first_use_writes_launch_comments_that_run() {
    let project = project_with("");
    let mut editor = Editor::start(&project);
    let code = "\ts_load_dwordx2 s[4:5], s[0:1], 8\n\tv_lshlrev_b32 v1, 2, v0\n\ts_waitcnt lgkmcnt(0)\n\tglobal_store_dword v1, v0, s[4:5]\n\ts_endpgm";
    editor.open_text("k.s", &kernel(code).replace('\n', "\r\n"));
    assert!(text(&run(&mut editor, &json!([])).unwrap_err()["message"]).contains("out"));
    let launch = editor.request("amdgcn/launch", editor.at("k.s", "s_endpgm"));
    assert_eq!((&launch["kernels"], &launch["kernel"]), (&json!(["k"]), &json!("k")));
    assert_eq!(run(&mut editor, &launch["args"]).unwrap()["findings"], json!([]));

    let comments = text(&launch["edit"]["newText"]);
    assert!(comments.starts_with("\r\n\t; amdgcn-ls: ") && comments.contains("arg out="), "{comments:?}");
    editor.change("k.s", json!([{"range": launch["edit"]["range"], "text": comments}]));
    assert!(text(&run(&mut editor, &json!([])).unwrap()["summary"]).starts_with("k ran "));
    assert_eq!(editor.request("amdgcn/launch", editor.at("k.s", "s_endpgm"))["edit"], Value::Null);
}

#[test]
fn findings_and_values_stay_until_the_code_changes() {
    let project = project_with(CODE);
    let mut editor = Editor::start(&project);
    editor.open_text("k.s", &kernel(&CODE.replace("out=f32[256]", "out=f32[200]")));
    editor.open("macros.inc");
    assert!(!hover(&mut editor, "k.s", "v3, 256").contains("In the run"));
    let findings = list(&run(&mut editor, &json!([])).unwrap()["findings"]);
    let shown = editor.diagnostics_when("k.s", |all| codes(all).contains(&"out-of-bounds"));
    let store = editor.at("k.s", "global_store")["position"]["line"].take();
    assert_eq!([&findings[0]["range"]["start"]["line"], &shown.last().unwrap()["range"]["start"]["line"]], [&store; 2]);
    assert!(hover(&mut editor, "k.s", "v3, 256").contains("became lane * 4 + 256 when workgroup 0, wave 0"));
    assert!(hover(&mut editor, "k.s", "s8, s8, 1").contains("s8 became 2 when"));
    assert!(hover(&mut editor, "k.s", "s8, 1").contains("s8 held 3 when"));
    assert!(hover(&mut editor, "macros.inc", r"v[\value]").contains("In the run, v4 became"));

    editor.replace("k.s", "s8, 3", "s8, 4");
    assert!(!codes(&editor.diagnostics("k.s")).contains(&"out-of-bounds"));
    assert!(!hover(&mut editor, "k.s", "v3, 256").contains("In the run"));
}

#[test]
fn a_run_shows_progress_and_stops_when_cancelled_or_edited_or_left() {
    let project = project_with(&one_wave(ENDLESS));
    let mut editor = Editor::start(&project);
    editor.open("k.s");
    let start = |editor: &mut Editor, token: u32| {
        let (document, flags) = (editor.at("k.s", "k:")["textDocument"].take(), ["--max-steps", "1000000000000000"]);
        let id = editor
            .ask("amdgcn/run", json!({"textDocument": document, "kernel": "k", "args": flags, "workDoneToken": token}));
        editor
            .notification("$/progress", |progress| progress["token"] == token && progress["value"]["kind"] == "begin");
        id
    };
    let id = start(&mut editor, 1);
    editor.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(editor.response(id).unwrap_err()["code"], -32800);
    editor.notification("$/progress", |progress| progress["value"]["kind"] == "end");

    let id = start(&mut editor, 2);
    editor.replace("k.s", "s8, s8, 1", "s8, s8, 2");
    assert_eq!(editor.response(id).unwrap_err()["code"], -32801);

    start(&mut editor, 3);
    editor.close_input();
    assert_eq!(editor.exit_status(), Some(1));
}
