//! URIs and folders as real clients spell them.

use serde_json::{Value, json};

use crate::harness::{Editor, Project, for_target};

/// Opens a file that uses a symbol of `part.inc`, and gives the URI of that symbol's definition.
fn definition_from(editor: &mut Editor, uri: &str) -> Value {
    let text = for_target("gfx900", ".include \"part.inc\"\ns_nop n");
    let document = json!({"uri": uri, "languageId": "amdgcn", "version": 1, "text": text});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    let published = editor.notification("textDocument/publishDiagnostics", |_| true);
    assert_eq!((&published["uri"], &published["diagnostics"]), (&json!(uri), &json!([])));
    let place = json!({"textDocument": {"uri": uri}, "position": {"line": 2, "character": 6}});
    editor.request("textDocument/definition", place)["uri"].take()
}

#[test]
fn unescaped_brackets_are_taken_and_given_back() {
    let project = Project::new().file("k[1]/part.inc", "n = 1");
    let raw = |name: &str| project.uri(name).replace("%5B", "[").replace("%5D", "]");
    assert_eq!(definition_from(&mut Editor::start(&project), &raw("k[1]/a.s")), raw("k[1]/part.inc"));
}

#[test]
#[cfg(unix)]
fn a_file_in_a_linked_folder_is_named_through_the_link() {
    let project = Project::new().file("real/part.inc", "n = 1");
    std::os::unix::fs::symlink("real", project.path("link")).unwrap();
    let mut editor = Editor::start(&project);
    let added = json!([{"uri": project.uri("link"), "name": "link"}]);
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": added, "removed": []}}));
    assert_eq!(definition_from(&mut editor, &project.uri("link/a.s")), project.uri("link/part.inc"));
}

#[test]
fn a_folder_leaves_out_what_git_ignores() {
    let wrong = crate::harness::for_target("gfx900", "v_nothing");
    let project = Project::new().file(".git/HEAD", "").file(".gitignore", "build/\n*.gen.s\n[z-a]\n");
    let project = project.file("src/a.s", &wrong).file("src/b.gen.s", &wrong).file("build/c.s", &wrong);
    let checked = |arguments: &str| {
        let outcome = project.run(&format!("check --format json {arguments}"));
        assert_eq!(outcome.status, 1, "{outcome:?}");
        outcome.records().len()
    };
    assert_eq!([".", "src", "--no-ignore .", "build", "src/b.gen.s"].map(checked), [1, 1, 3, 1, 1]);
}
