//! C++ files, `-D` and compiler output, on the command line and over LSP.

use serde_json::{Value, json};

use crate::harness::{Editor, Project, codes};

const KERNEL: &str = "void f() {\n  /* é */ asm(\"v_mov_b32 v200, 0\\n s_nopp 0\");\n}\n";
const COMPILED: &str = "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\nf:\n\t.file 0 \"/proj\" \"src/k.hip\"\n\t.loc 0 7 3\n\
    \tglobal_load_dword v1, v[2:3], off\n\t.loc 0 8 14 is_stmt 1\n\tv_add_u32 v1, 1, v1\n\ts_endpgm\n";

#[test]
fn a_folder_has_cpp_files_only_on_request() {
    let project = Project::new().file("a.s", "s_endpgm\n").file("k.hip", KERNEL);
    assert_eq!(project.run("check .").stderr, "Checked 1 file: 0 errors, 0 warnings.\n");
    assert_eq!(project.run("check --inline-asm .").stderr, "Checked 2 files: 1 error, 0 warnings.\n");
    let record = &project.run("check --format json k.hip").records()[0];
    assert_eq!(json!([record["line"], record["column"], record["end_column"]]), json!([2, 36, 42]));
}

#[test]
fn reserved_registers_need_no_clobber() {
    let project = Project::new().file("k.hip", KERNEL.replace("s_nopp", "s_mov_b32 m0,"));
    assert_eq!(project.run("check k.hip").stderr, "Checked 1 file: 0 errors, 2 warnings.\n");
    project.write(".amdgcn-ls.toml", "reserved-registers = [\"v[0:255]\", \"m0\"]\n");
    assert_eq!(project.run("check k.hip").stderr, "Checked 1 file: 0 errors, 0 warnings.\n");
    project.write(".amdgcn-ls.toml", "reserved-registers = [\"v[9:1]\"]\n");
    assert!(project.run("check k.hip").stderr.contains("`v[9:1]` is no register or range"));
}

#[test]
fn a_define_may_have_no_value_or_any_text() {
    let text = "#ifdef FAST\nPAUSE(FAST)\n#endif\n";
    let project = Project::new().file("a.S", text).file("a.s", text);
    let flags = "encode --format json --target gfx900 -DFAST -DPAUSE=s_nop";
    assert_eq!(project.run(&format!("{flags} a.S")).records()[0]["bytes"], "010080bf");
    let outcome = project.run(&format!("{flags} a.s"));
    assert!(outcome.status == 2 && outcome.stderr.contains("`PAUSE` cannot be a macro"), "{}", outcome.stderr);
    project.write(".amdgcn-ls.toml", "preprocess = true\n");
    assert_eq!(project.run(&format!("{flags} a.s")).records()[0]["bytes"], "010080bf");
}

#[test]
fn compiler_output_leads_back_to_its_source() {
    let project = Project::new();
    assert!(project.run_with_input("check -", COMPILED).stdout.contains("compiled from /proj/src/k.hip:8:14"));
    let places = |input: &str| -> Vec<Value> {
        let related = project.run_with_input("check --format json -", input).records()[0]["related"].clone();
        let sources = related.as_array().unwrap().iter().filter(|note| note["file"] != "<stdin>");
        sources.map(|note| json!([note["file"], note["line"]])).collect()
    };
    assert_eq!(places(COMPILED), [json!(["/proj/src/k.hip", 8]), json!(["/proj/src/k.hip", 7])]);
    assert_eq!(
        places("# 1 \"<built-in>\" 1\n# 20 \"caf\\303\\251.S\" 2\ns_nop 0\ns_nopp 0\n"),
        [json!(["café.S", 21])]
    );
}

#[test]
fn an_instruction_links_to_its_source_line() {
    let project = Project::new().file("k.s", COMPILED);
    let capabilities = json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}});
    let mut editor = Editor::start_with(&project, capabilities, Value::Null);
    editor.open("k.s");
    let source = &editor.diagnostics("k.s")[0]["relatedInformation"][1]["location"];
    assert_eq!(json!([source["uri"], source["range"]["start"]["line"]]), json!(["file:///proj/src/k.hip", 7]));
    let hover = editor.request("textDocument/hover", editor.at("k.s", "v_add_u32"));
    assert!(hover["contents"]["value"].as_str().unwrap().contains("[`k.hip:8`](file:///proj/src/k.hip#L8)"), "{hover}");
    assert_eq!(&editor.request("textDocument/definition", editor.at("k.s", "v_add_u32")), source);
}

#[test]
fn the_server_answers_only_inside_asm_statements() {
    let project = Project::new().file("k.hip", KERNEL);
    let mut editor = Editor::start(&project);
    editor.open("k.hip");
    let diagnostics = editor.diagnostics("k.hip");
    assert_eq!(
        (codes(&diagnostics), &diagnostics[0]["range"]),
        (vec!["unknown-instruction"], &editor.range_of("k.hip", "s_nopp"))
    );
    assert!(editor.request("textDocument/hover", editor.at("k.hip", "v_mov")).is_object());
    let mut params = editor.at("k.hip", "void");
    params["context"] = json!({"includeDeclaration": true, "triggerKind": 1, "isRetrigger": false});
    params["newName"] = json!("g");
    params["options"] = json!({"tabSize": 2, "insertSpaces": true});
    for method in [
        "hover",
        "completion",
        "signatureHelp",
        "definition",
        "references",
        "prepareRename",
        "rename",
        "documentSymbol",
        "foldingRange",
        "codeLens",
        "formatting",
    ] {
        let answer = editor.request(&format!("textDocument/{method}"), params.clone());
        assert!(answer.is_null() || answer == json!([]), "{method}: {answer}");
    }
    editor.replace("k.hip", "s_nopp", "s_nop");
    assert_eq!(codes(&editor.diagnostics("k.hip")), ["asm-constraint"]);
}

#[test]
fn the_editor_may_say_that_a_file_is_cpp() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let item = json!({"uri": project.uri("k.tcc"), "languageId": "cpp", "version": 1, "text": KERNEL});
    editor.notify("textDocument/didOpen", json!({"textDocument": item}));
    let published = editor.notification("textDocument/publishDiagnostics", |_| true);
    assert_eq!(codes(published["diagnostics"].as_array().unwrap()), ["unknown-instruction"]);
}
