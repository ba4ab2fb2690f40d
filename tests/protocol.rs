//! The core of the protocol: edits, positions, diagnostics, fixes, settings, and the server's life.

use serde_json::{Value, json};

use crate::harness::{Editor, Project, RDNA_ONLY, WRONG_SIZE, for_target, range, small_kernel};

fn code_actions(editor: &mut Editor, needle: &str, only: Value) -> Value {
    let mut params = editor.document("a.s");
    params["range"] = editor.range_of("a.s", needle);
    params["context"] = json!({"diagnostics": [], "only": only});
    editor.request("textDocument/codeAction", params)
}

#[test]
fn an_error_is_marked_on_its_operand_until_it_is_mended() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open_text("a.s", &for_target("gfx900", WRONG_SIZE).replace('\n', "\r\n"));
    let [error] = &editor.diagnostics("a.s")[..] else { panic!("not one diagnostic") };
    assert_eq!((&error["range"], &error["severity"]), (&editor.range_of("a.s", "v[3:6]"), &json!(1)));
    editor.replace("a.s", "3:6", "3:5");
    assert!(editor.diagnostics("a.s").is_empty());
}

#[test]
fn columns_are_in_the_encoding_that_was_agreed() {
    let project = Project::new();
    for (offered, agreed, column) in [(json!(["utf-32"]), "utf-16", 25), (json!(["utf-16", "utf-8"]), "utf-8", 28)] {
        let mut editor = Editor::start_with(&project, json!({"general": {"positionEncodings": offered}}), Value::Null);
        assert_eq!(editor.capabilities["positionEncoding"], agreed);
        editor.open_text("a.s", &for_target("gfx900", &format!("/* é😀 */ {WRONG_SIZE}")));
        let operand = range((1, column), (1, column + 6));
        assert_eq!(editor.diagnostics("a.s")[0]["range"], operand);
        editor.change("a.s", json!([{"range": operand, "text": "v[3:5]"}]));
        assert!(editor.diagnostics("a.s").is_empty());
    }
}

#[test]
fn a_fix_is_a_code_action() {
    let project = Project::new().file("a.s", for_target("gfx900", WRONG_SIZE));
    let mut editor = Editor::start(&project);
    editor.open("a.s");
    let edits = json!([{"range": editor.range_of("a.s", "v[3:6]"), "newText": "v[3:5]"}]);
    assert_eq!(code_actions(&mut editor, "image", Value::Null)[0]["edit"]["changes"][project.uri("a.s")], edits);
    assert_eq!(code_actions(&mut editor, "amdhsa", Value::Null), json!([]));
    assert_eq!(code_actions(&mut editor, "image", json!(["refactor"])), Value::Null);

    let mut editor =
        Editor::start_with(&project, json!({"workspace": {"workspaceEdit": {"documentChanges": true}}}), Value::Null);
    editor.open("a.s");
    let versioned = json!([{"textDocument": {"uri": project.uri("a.s"), "version": 1}, "edits": edits}]);
    assert_eq!(code_actions(&mut editor, "image", json!(["quickfix"]))[0]["edit"]["documentChanges"], versioned);
}

#[test]
fn the_target_setting_can_change_while_running() {
    let project = Project::new();
    let capabilities = json!({"experimental": {"amdgcnTarget": true}});
    let mut editor = Editor::start_with(&project, capabilities, json!({"target": "gfx900"}));
    editor.open_text("a.s", RDNA_ONLY);
    assert_eq!(editor.diagnostics("a.s").len(), 1);
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"amdgcn": {"target": "gfx1030"}}}));
    editor.diagnostics_when("a.s", <[Value]>::is_empty);
    let status = editor.notification("amdgcn/target", |status| status["target"] == "gfx1030");
    assert_eq!((&status["uri"], &status["source"]), (&json!(project.uri("a.s")), &json!("editor")));
}

#[test]
fn settings_are_asked_for_where_the_client_allows() {
    let project = Project::new();
    let capabilities = json!({"workspace": {"configuration": true, "inlayHint": {"refreshSupport": true}}});
    let mut editor = Editor::start_with(&project, capabilities, json!({"target": "gfx1030"}));
    editor.open_text("a.s", RDNA_ONLY);
    assert!(editor.diagnostics("a.s").is_empty());
    editor.settings = json!({"target": "gfx900", "features": "", "defines": [], "server": {"path": "x"}});
    editor.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    editor.diagnostics_when("a.s", |found| found.len() == 1);
    editor.notification("workspace/inlayHint/refresh", |_| true);
    assert!(editor.received.iter().all(|message| message.get("params") != Some(&Value::Null)));
    assert!(editor.received.iter().all(|message| message["method"] != "window/showMessage"));
}

#[test]
fn a_wrong_setting_is_named_and_the_others_apply() {
    let project = Project::new().file("inc/n.inc", ".if n != 16\n.error \"n\"\n.endif\n.warning \"seen\"");
    let settings = json!({"target": "gfx90aa", "includeDirs": ["inc"], "defines": {"n": "0x10"}, "severity": {"user-warning": "hint"}});
    let mut editor = Editor::start_with(&project, json!({}), settings);
    editor.notification("window/showMessage", |shown| shown["message"].as_str().unwrap().contains("`amdgcn.target`"));
    editor.open_text("src/a.s", ".include \"n.inc\"\ns_endpgm");
    let [found] = &editor.diagnostics("src/a.s")[..] else { panic!("not one diagnostic") };
    assert_eq!((&found["code"], &found["severity"]), (&json!("user-warning"), &json!(4)));
}

#[test]
fn the_targets_can_be_listed() {
    let project = Project::new();
    let targets = Editor::start(&project).request("amdgcn/targets", Value::Null);
    assert_eq!(targets, json!(project.run("targets --format json").records()));
}

#[test]
fn stray_edits_and_requests_do_no_harm() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let unopened = json!({"uri": project.uri("other.s"), "version": 2});
    editor.notify("textDocument/didChange", json!({"textDocument": unopened, "contentChanges": [{"text": "x"}]}));
    editor.close("other.s");
    assert_eq!(editor.request("textDocument/codeLens", editor.document("other.s")), Value::Null);
    assert_eq!(editor.try_request("textDocument/codeLens", json!({"textDocument": 3})).unwrap_err()["code"], -32602);

    editor.open_text("a.s", &for_target("gfx900", "s_nop 0"));
    editor.change("a.s", json!([{"range": range((90, 5), (70, u32::MAX)), "text": WRONG_SIZE}]));
    assert_eq!(editor.diagnostics("a.s")[0]["range"], range((2, 15), (2, 21)));
}

#[test]
fn a_document_that_is_no_file_is_checked() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let text = for_target("gfx900", WRONG_SIZE);
    let document = json!({"uri": "untitled:Untitled-1", "languageId": "amdgcn", "version": 7, "text": text});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    let published = editor.notification("textDocument/publishDiagnostics", |_| true);
    assert_eq!((&published["version"], published["diagnostics"].as_array().unwrap().len()), (&json!(7), 1));
}

#[test]
fn the_server_ends_on_exit_and_when_its_input_closes() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    assert_eq!(editor.request("shutdown", Value::Null), Value::Null);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), Some(0));

    // This client never answers the request for its settings.
    let mut editor = Editor::start_with(&project, json!({"workspace": {"configuration": true}}), Value::Null);
    editor.open_text("a.s", RDNA_ONLY);
    editor.close_input();
    assert_eq!(editor.exit_status(), Some(1));
}

#[test]
fn a_kernel_s_label_has_a_lens_with_its_resources() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open_text("a.s", &small_kernel());
    let lens = &editor.request("textDocument/codeLens", editor.document("a.s"))[0];
    assert_eq!(lens["range"]["start"]["line"], 1);
    assert!(lens["command"]["title"].as_str().unwrap().starts_with("100 VGPRs"), "{lens}");
}

#[test]
fn a_malformed_message_is_answered_and_the_server_goes_on() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    for body in ["{\"jsonrpc\":", "[1]", "{\"id\": 90}"] {
        editor.send_bytes(body.as_bytes());
    }
    editor.request("amdgcn/targets", Value::Null);
    let errors =
        editor.received.iter().filter_map(|message| Some(json!([message["id"], message.get("error")?["code"]])));
    assert_eq!(json!(errors.collect::<Vec<_>>()), json!([[null, -32700], [null, -32600], [90, -32600]]));
}

#[test]
fn a_latin_1_byte_in_a_message_changes_nothing() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let text = for_target("gfx900", &format!("{WRONG_SIZE} ; caf@"));
    let document = json!({"uri": project.uri("a.s"), "languageId": "amdgcn", "version": 1, "text": text});
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}});
    editor.send_bytes(
        &message.to_string().bytes().map(|byte| if byte == b'@' { 0xe9 } else { byte }).collect::<Vec<_>>(),
    );
    let published = editor.notification("textDocument/publishDiagnostics", |_| true);
    assert_eq!(published["diagnostics"][0]["range"], range((1, 15), (1, 21)));
}

#[test]
fn an_unknown_request_is_refused_even_under_a_dollar() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.notify("$/unknown", json!({}));
    assert_eq!(editor.try_request("$/unknown", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(editor.received.iter().filter(|message| message.get("error").is_some()).count(), 1);
}

#[test]
fn each_folder_has_its_own_settings() {
    let project = Project::new();
    let capabilities = json!({"workspace": {"configuration": true}});
    let mut editor = Editor::start_with(&project, capabilities, json!({"target": "gfx1030"}));
    editor.folder_settings.insert(project.uri("old"), json!({"target": "gfx900"}));
    editor.open_text("old/a.s", RDNA_ONLY);
    editor.open_text("new/a.s", RDNA_ONLY);
    let added = ["old", "new"].map(|name| json!({"uri": project.uri(name), "name": name}));
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": added, "removed": []}}));
    editor.diagnostics_when("old/a.s", |found| found.len() == 1);
    editor.replace("new/a.s", "s_code", " s_code");
    assert!(editor.diagnostics("new/a.s").is_empty());
}

#[test]
fn a_client_without_code_action_literals_gets_commands_that_apply_the_edit() {
    let project = Project::new();
    let mut editor = Editor::start_with_only(&project, json!({"workspace": {"applyEdit": true}}), Value::Null);
    editor.open_text("a.s", &for_target("gfx900", WRONG_SIZE));
    let mut params = editor.document("a.s");
    (params["range"], params["context"]) = (editor.range_of("a.s", "v[3:6]"), json!({"diagnostics": []}));
    let command = editor.request("textDocument/codeAction", params)[0].take();
    assert!(command.get("edit").is_none() && command["title"].is_string(), "{command}");
    assert_eq!(editor.capabilities["executeCommandProvider"]["commands"], json!([command["command"]]));
    assert_eq!(editor.capabilities["codeActionProvider"], true);
    editor.request("workspace/executeCommand", command);
    let applied = editor.notification("workspace/applyEdit", |_| true);
    assert_eq!(applied["edit"]["changes"][project.uri("a.s")][0]["newText"], "v[3:5]");
    let unknown = editor.try_request("workspace/executeCommand", json!({"command": "other"}));
    assert_eq!(unknown.unwrap_err()["code"], -32602);
}

#[test]
fn code_without_effect_is_faded_in_a_client_that_can() {
    let code = "s_waitcnt vmcnt(0)\ns_waitcnt vmcnt(0)\nv_mov_b32 v1, 0\ns_cmp_eq_u32 0, 1\ns_add_u32 s0, 1, 2\n\
                s_cselect_b32 m0, s0, 1\ns_sendmsg 1";
    let text = crate::harness::small_kernel().replace("v_mov_b32 v99, 0", code);
    let project = Project::new();
    let faded = |capabilities: Value| {
        let mut editor = Editor::start_with(&project, capabilities, Value::Null);
        editor.open_text("a.s", &text);
        let mut found = editor.diagnostics("a.s");
        assert!(found.iter().any(|found| found["code"] == "lost-result" && found["severity"] == 2), "{found:?}");
        found.retain(|found| found["tags"] == json!([1]));
        assert!(found.iter().all(|found| found["severity"] == 4), "{found:?}");
        std::collections::BTreeSet::from_iter(crate::harness::codes(&found).into_iter().map(String::from))
    };
    let can_fade = json!({"textDocument": {"publishDiagnostics": {"tagSupport": {"valueSet": [1, 2]}}}});
    assert_eq!(Vec::from_iter(faded(can_fade)), ["lost-result", "redundant-wait"]);
    assert!(faded(json!({})).is_empty());
}
