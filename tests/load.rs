//! The server under load. These tests look at the order of messages, never at a clock.

use serde_json::{Value, json};

use crate::harness::{Editor, Project, WRONG_SIZE, for_target, range};

/// No two of its million instructions are alike, so it takes far longer than any exchange of messages.
fn slow_source() -> String {
    for_target("gfx900", "n = 0\n.rept 1000000\nv_mov_b32 v0, n\nn = n + 1\n.endr")
}

fn versions_published(editor: &Editor, uri: &str) -> Vec<i64> {
    let published = editor.received.iter().filter(|message| message["method"] == "textDocument/publishDiagnostics");
    published
        .filter(|message| message["params"]["uri"] == uri)
        .filter_map(|m| m["params"]["version"].as_i64())
        .collect()
}

#[test]
fn a_burst_of_edits_ends_with_the_last_version_and_keeps_order() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open_text("a.s", &for_target("gfx900", &"s_nop 0\n".repeat(2000)));
    editor.diagnostics("a.s");
    for edit in 0..1000 {
        let text = if edit % 100 == 99 { format!("{WRONG_SIZE}\n") } else { "s_nop 1\n".to_owned() };
        editor.change("a.s", json!([{"range": range((1, 0), (1, 0)), "text": text}]));
    }
    let lines: Vec<_> = editor.diagnostics("a.s").iter().map(|found| found["range"]["start"]["line"].clone()).collect();
    assert_eq!(lines, (1..1000).step_by(100).collect::<Vec<_>>());
    let versions = versions_published(&editor, &project.uri("a.s"));
    assert!(versions.is_sorted() && versions.last() == Some(&1001), "{versions:?}");
}

#[test]
fn each_request_sees_the_edits_before_it_and_none_after() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open_text("a.s", &for_target("gfx900", WRONG_SIZE));
    let mut params = editor.document("a.s");
    (params["range"], params["context"]) = (range((0, 0), (999, 0)), json!({"diagnostics": []}));
    let mut requests = Vec::new();
    for _ in 0..200 {
        editor.replace("a.s", "image", "\nimage");
        requests.push((editor.ask("textDocument/codeAction", params.clone()), editor.range_of("a.s", "v[3:6]")));
    }
    for (id, operand) in requests {
        assert_eq!(editor.response(id).unwrap()[0]["diagnostics"][0]["range"], operand);
    }
}

#[test]
fn a_slow_file_blocks_no_other_and_its_requests_can_be_cancelled() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open_text("slow.s", &slow_source());
    let waiting: Vec<_> = (0..20).map(|_| editor.ask("textDocument/codeLens", editor.document("slow.s"))).collect();
    editor.open_text("a.s", &for_target("gfx900", "s_nop 0"));
    assert!(editor.diagnostics("a.s").is_empty());
    editor.replace("slow.s", "1000000", "1");
    for &id in &waiting {
        editor.notify("$/cancelRequest", json!({"id": id}));
    }
    for id in waiting {
        assert_eq!(editor.response(id).unwrap_err()["code"], -32800);
    }
    editor.diagnostics("slow.s");
    assert_eq!(versions_published(&editor, &project.uri("slow.s")), [2]);
}

#[test]
fn closing_clears_the_diagnostics_and_reopening_brings_them_back() {
    let project = Project::new().file("a.s", for_target("gfx900", WRONG_SIZE));
    let mut editor = Editor::start(&project);
    for _ in 0..50 {
        editor.open("a.s");
        editor.close("a.s");
    }
    editor.open("a.s");
    editor.replace("a.s", "tfe", " tfe");
    assert_eq!(editor.diagnostics("a.s").len(), 1);
    editor.close("a.s");
    editor.diagnostics_when("a.s", <[Value]>::is_empty);
}

#[test]
#[cfg(target_os = "linux")]
fn closed_documents_leave_no_memory_behind() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let text = for_target("gfx900", &(0..10_000).map(|n| format!("v_mov_b32 v0, {n}\n")).collect::<String>());
    let at_start = editor.resident_kibibytes();
    let resident: Vec<_> = (0..16)
        .map(|round| {
            let name = format!("{round}.s");
            editor.open_text(&name, &text);
            editor.diagnostics(&name);
            let resident = editor.resident_kibibytes() - at_start;
            editor.close(&name);
            resident
        })
        .collect();
    // The allocator keeps a few documents' worth for later use.
    assert!(resident[15] < 4 * resident[0], "{resident:?}");
}

#[test]
fn a_flood_of_errors_is_capped_and_says_so() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    editor.open_text("a.s", &for_target("gfx900", &"v_mov_b32 v0\n".repeat(100_000)));
    let found = editor.diagnostics("a.s");
    assert_eq!(found.len(), 1001);
    assert!(found[0]["message"].as_str().unwrap().starts_with("99000 more"), "{}", found[0]);
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"amdgcn": {"maxDiagnostics": 5}}}));
    editor.diagnostics_when("a.s", |found| found.len() == 6);
}

#[test]
#[cfg(target_os = "linux")]
fn many_documents_share_a_few_threads() {
    let project = Project::new();
    let mut editor = Editor::start(&project);
    let names: Vec<_> = (0..300).map(|number| format!("{number}.s")).collect();
    names.iter().for_each(|name| editor.open_text(name, &for_target("gfx900", WRONG_SIZE)));
    assert!(names.iter().all(|name| editor.diagnostics(name).len() == 1));
    // The data-parallel parts of an analysis have a thread for each core besides.
    let cores = std::thread::available_parallelism().unwrap().get() as u64;
    assert!(editor.threads() < 40 + cores, "{}", editor.threads());
}
