//! No text and no position makes a feature fail.

use super::*;
use crate::harness::range;

const AT_A_POSITION: [&str; 6] =
    ["hover", "completion", "signatureHelp", "definition", "references", "documentHighlight"];
const ON_A_FILE: [&str; 5] = ["documentSymbol", "documentLink", "foldingRange", "semanticTokens/full", "inlayHint"];
const SCRAPS: [&str; 24] = [
    "\\", "\\()", "\\@", "\"", "'", "[", "]", "(", ")", ",", ":", "::", "=", "/*", "*/", ";", "é", "\n", " ", "@",
    ".endm\n", ".macro ", "0x", "\u{feff}",
];
const INTERNAL_ERROR: i64 = -32603;

#[test]
fn damaged_files_are_answered() {
    let project = project();
    let hints = json!({"inlayHints": {"offsets": true, "bytes": true, "liveRegisters": true}});
    let mut editor = editor_with_settings(&project, hints);
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..25 {
        let name = random.choice([MAIN, INCLUDE]).unwrap();
        let mut text: Vec<char> = editor.text(name).chars().collect();
        let start = random.usize(..text.len());
        text.splice(start..text.len().min(start + random.usize(..6)), random.choice(SCRAPS).unwrap().chars());
        let line = text[..start].iter().filter(|&&character| character == '\n').count();
        editor.change(name, json!([{"text": String::from_iter(text)}]));
        let mut params = editor.document(name);
        params["range"] = range((0, 0), (u32::MAX, 1));
        params["context"] = json!({"includeDeclaration": true, "triggerKind": 1, "isRetrigger": false});
        for method in ON_A_FILE {
            editor.request(&format!("textDocument/{method}"), params.clone());
        }
        for position in (0..40).step_by(3).map(|column| (line, column)).chain([(u32::MAX as usize, u32::MAX)]) {
            params["position"] = json!({"line": position.0, "character": position.1});
            for method in AT_A_POSITION {
                editor.request(&format!("textDocument/{method}"), params.clone());
            }
            let refusal = editor.try_request("textDocument/prepareRename", params.clone()).err();
            assert!(refusal.as_ref().is_none_or(|error| error["code"] != INTERNAL_ERROR), "{refusal:?}");
        }
        editor.change(name, json!([{"text": editor.text(name)}]));
        editor.received.clear();
    }
}

#[test]
fn a_file_saved_on_windows_gives_the_same_answers() {
    let project = project();
    let editor = &mut editor(&project);
    editor.open_text("windows.s", &format!("\u{feff}{}", editor.text(MAIN).replace('\n', "\r\n")));
    for cursor in ["¦scale", "dword v[¦tile+1]", "¦0x00025100", "scc1 again¦"] {
        for method in ["hover", "documentHighlight", "completion"] {
            assert_eq!(ask(editor, method, "windows.s", cursor), ask(editor, method, MAIN, cursor));
        }
    }
}
