//! Includes in the editor: on disk, in unsaved buffers, and opened by themselves.

use serde_json::{Value, json};

use crate::harness::{Editor, Project, RDNA_ONLY, codes, for_target};

fn project() -> Project {
    Project::new().file("src/a.s", for_target("gfx900", ".include \"../inc/part.inc\"")).file("inc/other.inc", "")
}

#[test]
fn an_include_is_followed_on_disk() {
    let project = project();
    let mut editor = Editor::start(&project);
    editor.open("src/a.s");
    assert_eq!(codes(&editor.diagnostics("src/a.s")), ["missing-include"]);
    project.write("inc/part.inc", "s_nop 0\n");
    editor.diagnostics_when("src/a.s", <[Value]>::is_empty);
    project.write("inc/part.inc", format!("\n\n{RDNA_ONLY}"));
    let found = editor.diagnostics_when("src/a.s", |found| found.len() == 1);
    let cause = &found[0]["relatedInformation"][0]["location"];
    assert_eq!(
        (cause["uri"].as_str(), cause["range"]["start"]["line"].as_u64()),
        (Some(&*project.uri("inc/part.inc")), Some(2))
    );
}

#[test]
fn an_unsaved_buffer_counts_until_it_is_closed() {
    let project = project().file("inc/part.inc", "s_nop 0\n");
    let mut editor = Editor::start(&project);
    editor.open("src/a.s");
    editor.open("inc/part.inc");
    assert!(editor.diagnostics("src/a.s").is_empty());
    editor.replace("inc/part.inc", "s_nop 0\n", RDNA_ONLY);
    editor.diagnostics_when("src/a.s", |found| found.len() == 1);
    editor.close("inc/part.inc");
    editor.diagnostics_when("src/a.s", <[Value]>::is_empty);
}

#[test]
fn an_include_is_judged_through_an_open_file_that_includes_it() {
    let project = project().file("inc/part.inc", format!("\n\n{RDNA_ONLY}"));
    let mut editor = Editor::start(&project);
    editor.open("inc/part.inc");
    assert!(editor.diagnostics("inc/part.inc").is_empty());
    editor.open("src/a.s");
    let found = editor.diagnostics_when("inc/part.inc", |found| found.len() == 1);
    assert_eq!(found[0]["range"]["start"]["line"], 2);
    editor.replace("src/a.s", "gfx900", "gfx1030");
    editor.diagnostics_when("inc/part.inc", <[Value]>::is_empty);
    editor.replace("src/a.s", "gfx1030", "gfx803");
    editor.diagnostics_when("inc/part.inc", |found| found.len() == 1);
    editor.close("src/a.s");
    editor.diagnostics_when("inc/part.inc", <[Value]>::is_empty);
}

#[test]
fn files_that_include_each_other_both_get_an_answer() {
    let project = project().file("inc/part.inc", ".include \"../src/a.s\"\n");
    let mut editor = Editor::start(&project);
    editor.open("src/a.s");
    editor.open("inc/part.inc");
    for name in ["src/a.s", "inc/part.inc"] {
        editor.diagnostics_when(name, |found| codes(found).contains(&"limit-exceeded"));
    }
}

#[test]
fn a_change_that_keeps_the_size_and_the_time_is_noticed() {
    let project = project().file("inc/part.inc", "s_nop    0\n");
    let part = std::fs::File::options().write(true).open(project.path("inc/part.inc")).unwrap();
    let modified = part.metadata().unwrap().modified().unwrap();
    let mut editor = Editor::start(&project);
    editor.open("src/a.s");
    assert!(editor.diagnostics("src/a.s").is_empty());
    project.write("inc/part.inc", RDNA_ONLY);
    part.set_modified(modified).unwrap();
    // Only Unix keeps a time that no program can set.
    if !cfg!(unix) {
        let changes = json!([{"uri": project.uri("inc/part.inc"), "type": 2}]);
        editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    }
    editor.diagnostics_when("src/a.s", |found| found.len() == 1);
}

#[test]
fn the_client_is_told_what_a_file_includes() {
    let project = project().file("inc/part.inc", ".include \"other.inc\"\n");
    let mut editor = Editor::start_with(&project, json!({"experimental": {"amdgcnTarget": true}}), Value::Null);
    editor.open("src/a.s");
    let includes = &editor.notification("amdgcn/target", |_| true)["includes"];
    assert_eq!(includes, &json!([project.uri("inc/part.inc"), project.uri("inc/other.inc")]));
}
