//! What a large file's client gets after an edit: errors first, warnings after, and only the tokens that changed.

use serde_json::{Value, json};

use crate::harness::{Editor, Project, codes, for_target, range};

const LOAD: &str = "global_load_dword v1, v[2:3], off";
const USE: &str = "v_add_f32 v4, v1, v1";
/// Enough instructions for the tiers to be published apart.
const PADDING: usize = 1100;

fn source() -> String {
    for_target("gfx900", &format!("{LOAD}\n{USE}\n{}s_endpgm", "s_nop 0\n".repeat(PADDING)))
}

fn editor(project: &Project) -> Editor<'_> {
    let mut editor = Editor::start_with(project, json!({"experimental": {"amdgcnSettled": true}}), Value::Null);
    editor.open_text("a.s", &source());
    editor.settled_diagnostics("a.s");
    editor
}

/// The codes and lines of the errors and missing waits in each publication for the current version.
fn publications(editor: &mut Editor) -> Vec<Vec<(String, u64)>> {
    editor.received.clear();
    editor.settled_diagnostics("a.s");
    let lists = editor.received.iter().filter_map(|message| message["params"]["diagnostics"].as_array());
    let summary = |list: &Vec<Value>| {
        let lines = list.iter().map(|found| found["range"]["start"]["line"].as_u64().unwrap());
        let all = codes(list).into_iter().map(String::from).zip(lines);
        all.filter(|(code, _)| code == "missing-wait" || code == "unknown-instruction").collect()
    };
    lists.map(summary).collect()
}

#[test]
fn a_warning_moves_with_its_line_until_the_lints_have_run() {
    let project = Project::new();
    let editor = &mut editor(&project);
    let (warning, error) = (|line| ("missing-wait".to_owned(), line), ("unknown-instruction".to_owned(), 6));
    editor.replace("a.s", LOAD, &format!("\n\n{LOAD}"));
    assert!(publications(editor).iter().all(|published| *published == [warning(4)]));
    editor.replace("a.s", &format!("{USE}\n"), &format!("{USE}\n\nv_nothing\n"));
    assert_eq!(publications(editor)[0], [warning(4), error.clone()]);
    editor.replace("a.s", &format!("\n{LOAD}"), &format!("{LOAD}\ns_waitcnt vmcnt(0)"));
    assert_eq!(publications(editor), [vec![warning(4), error.clone()], vec![error]]);
}

#[test]
fn an_edit_among_equal_lines_has_all_its_errors_at_once() {
    let project = Project::new();
    let editor = &mut editor(&project);
    let wrong = "v_nothing\ns_nop 1\n";
    for (replaced_to, text, lines) in
        [(3, wrong.repeat(2), vec![3, 5]), (3, wrong.to_owned(), vec![3, 5, 7]), (5, String::new(), vec![3, 5])]
    {
        editor.change("a.s", json!([{"range": range((3, 0), (replaced_to, 0)), "text": text}]));
        let errors = lines.iter().map(|&line| ("unknown-instruction".to_owned(), line));
        let expected: Vec<_> = [("missing-wait".to_owned(), 2)].into_iter().chain(errors).collect();
        assert_eq!(publications(editor)[0], expected);
    }
}

#[test]
fn the_last_publication_equals_that_of_a_fresh_server() {
    let lines = [
        LOAD,
        USE,
        "s_waitcnt vmcnt(0)",
        "v_nothing",
        "v_mov_b32 v0",
        "",
        "n = 1",
        "s_nop n",
        "top:",
        "s_cbranch_scc1 top",
    ];
    let project = Project::new();
    let (mut edited, mut fresh) = (editor(&project), editor(&project));
    let mut random = fastrand::Rng::with_seed(18);
    let mut text: Vec<String> = source().lines().map(|line| format!("{line}\n")).collect();
    for round in 0..25 {
        for _ in 0..random.usize(1..5) {
            let start = random.usize(1..8);
            let end = start + random.usize(..2);
            let new: Vec<_> = (0..random.usize(..3)).map(|_| format!("{}\n", random.choice(lines).unwrap())).collect();
            edited.change("a.s", json!([{"range": range((start as u32, 0), (end as u32, 0)), "text": new.concat()}]));
            text.splice(start..end, new);
        }
        fresh.close("a.s");
        fresh.diagnostics_when("a.s", <[Value]>::is_empty);
        fresh.received.clear();
        fresh.open_text("a.s", &text.concat());
        assert_eq!(edited.settled_diagnostics("a.s"), fresh.settled_diagnostics("a.s"), "round {round}");
    }
}

#[test]
fn a_delta_turns_the_old_tokens_into_the_new() {
    let project = Project::new();
    let editor = &mut editor(&project);
    let numbers = |value: &Value| value.as_array().unwrap().clone();
    let mut params = editor.document("a.s");
    let first = editor.request("textDocument/semanticTokens/full", params.clone());
    editor.replace("a.s", USE, "top: s_branch top\n\ns_nop 1");
    params["previousResultId"] = first["resultId"].clone();
    let delta = editor.request("textDocument/semanticTokens/full/delta", params.clone());
    let [edit] = &numbers(&delta["edits"])[..] else { panic!("{delta}") };
    let [start, deleted] = ["start", "deleteCount"].map(|key| edit[key].as_u64().unwrap() as usize);
    let mut tokens = numbers(&first["data"]);
    tokens.splice(start..start + deleted, numbers(&edit["data"]));
    assert!(deleted <= 25, "{delta}");
    // That result is no longer the latest, so all tokens come.
    assert_eq!(tokens, numbers(&editor.request("textDocument/semanticTokens/full/delta", params)["data"]));
}

#[test]
fn an_answer_straight_after_an_edit_equals_a_later_one() {
    let project = Project::new();
    let editor = &mut editor(&project);
    let anchors = ["s_endpgm", USE, LOAD];
    let prelude = ".macro clear first\nv_mov_b32 v[\\first], 0\n.endm\nbase = 4\ntop:\n";
    editor.replace("a.s", LOAD, &format!("{prelude}{LOAD}"));
    let typed = ["v_mov_b32 v[base], 0", "s_branch top", "clear base", "global_load_dword v5, v[2:3], off glc"];
    for (line, anchor) in typed.into_iter().zip(anchors.into_iter().cycle()) {
        editor.replace("a.s", anchor, &format!("/**/\n{anchor}"));
        for end in (1..=line.len()).step_by(3) {
            editor.settled_diagnostics("a.s");
            let (empty, written) = ("/**/\n", format!("/**/{}\n", &line[..end]));
            let mut cursor = editor.at("a.s", empty);
            editor.replace("a.s", empty, &written);
            cursor["position"]["character"] = json!(written.len() - 1);
            let questions =
                [("completion", cursor.clone()), ("signatureHelp", cursor), ("hover", editor.at("a.s", anchor))];
            let ask = |editor: &mut Editor| {
                let ids =
                    questions.clone().map(|(method, params)| editor.ask(&format!("textDocument/{method}"), params));
                ids.map(|id| editor.response(id))
            };
            let early = ask(editor);
            editor.settled_diagnostics("a.s");
            assert_eq!(early, ask(editor), "{written}");
            editor.received.retain(|message| message.get("result").is_none());
            editor.replace("a.s", &written, empty);
        }
        editor.replace("a.s", "/**/\n", "");
    }
}
