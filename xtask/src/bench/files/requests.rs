//! The requests of an editor. Each is made once, since a second one would find the server's caches filled.

use anyhow::Result;
use serde_json::{Value, json};
use std::path::Path;

use super::source::Source;
use crate::bench::cost::Cost;
use crate::bench::session::{Place, Session};

#[derive(Clone, Copy)]
enum At {
    Mnemonic,
    Register,
    /// The name in a register such as `v[sum]`.
    Symbol,
    /// A label's definition.
    Label,
    /// The middle of the code, for a request about a screen or the whole file.
    Screen,
}

const REQUESTS: [(&str, &str, At); 23] = [
    ("Hover on a mnemonic", "textDocument/hover", At::Mnemonic),
    ("Hover on a register", "textDocument/hover", At::Register),
    ("Completion of a mnemonic", "textDocument/completion", At::Mnemonic),
    ("Completion of an operand", "textDocument/completion", At::Register),
    ("Signature help", "textDocument/signatureHelp", At::Register),
    ("Highlight", "textDocument/documentHighlight", At::Register),
    ("Definition of a register", "textDocument/definition", At::Register),
    ("References of a register", "textDocument/references", At::Register),
    ("References of a symbol", "textDocument/references", At::Symbol),
    ("References of a label", "textDocument/references", At::Label),
    ("Rename a register", "textDocument/rename", At::Register),
    ("Rename a label", "textDocument/rename", At::Label),
    ("Inlay hints for a screen", "textDocument/inlayHint", At::Screen),
    ("Semantic tokens", "textDocument/semanticTokens/full", At::Screen),
    ("Outline", "textDocument/documentSymbol", At::Screen),
    ("Workspace symbols", "workspace/symbol", At::Screen),
    ("Folding", "textDocument/foldingRange", At::Screen),
    ("Links", "textDocument/documentLink", At::Screen),
    ("Code lenses", "textDocument/codeLens", At::Screen),
    ("Pictures", "amdgcn/pictures", At::Screen),
    ("Heat", "amdgcn/heat", At::Screen),
    ("Format a screen", "textDocument/rangeFormatting", At::Screen),
    ("Format the file", "textDocument/formatting", At::Screen),
];
const OPEN: &str = "Open to all warnings";
const ERRORS: &str = "Keystroke to errors";
const WARNINGS: &str = "Keystroke to all warnings";
/// The rows for listing the code actions of a kind and for working out the first of them, with that kind.
const ACTIONS: [(&str, &str, &str); 2] = [
    ("List a warning's fixes", "Apply a warning's fix", "quickfix"),
    ("List the fix for all", "Apply all fixes", "source.fixAll"),
];
/// The fixes of these warnings insert code, which takes the most work to check.
const CODES_WITH_FIXES: [&str; 2] = ["missing-wait", "hazard"];

/// A request is left out if the file has no place for it, or the server refuses it.
pub(super) fn measure(
    binary: &Path,
    source: &Source,
    workspace: &Path,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<(&'static str, Cost)>> {
    let actions = ACTIONS.into_iter().flat_map(|(list, apply, _)| [list, apply]);
    if !REQUESTS.iter().map(|(name, ..)| *name).chain([OPEN, ERRORS, WARNINGS]).chain(actions).any(is_wanted) {
        return Ok(Vec::new());
    }
    let mut session = Session::start(binary, &source.path, Some(workspace), source.editor_settings()?)?;
    session.open();
    let mut costs = vec![(OPEN, session.wait_for_warnings())];
    for (name, method, at) in REQUESTS {
        if let Some(place) = place_of(at, source).filter(|_| is_wanted(name)) {
            let answer = session.request(method, session.params_at(place));
            costs.extend(answer.result.map(|_| (name, answer.cost)));
        }
    }
    let has_fix = |found: &&Value| CODES_WITH_FIXES.iter().any(|code| found["code"] == *code);
    let warning = session.diagnostics.as_array().into_iter().flatten().find(has_fix).cloned();
    for (list, apply, kind) in ACTIONS {
        let Some(warning) = warning.as_ref().filter(|_| is_wanted(list) || is_wanted(apply)) else { continue };
        let mut params = session.params_at((0, 0));
        params["range"] = warning["range"].clone();
        params["context"] = json!({"diagnostics": [warning], "only": [kind], "triggerKind": 1});
        let listed = session.request("textDocument/codeAction", params);
        costs.push((list, listed.cost));
        if let Some(action) = listed.result.as_ref().and_then(Value::as_array).and_then(|actions| actions.first()) {
            let answer = session.request("codeAction/resolve", action.clone());
            costs.extend(answer.result.map(|_| (apply, answer.cost)));
        }
    }
    if let Some((line, _)) = source.middle_instruction() {
        session.replace((line, 0), (line, 0), "s_nop 0\n");
        costs.extend([(ERRORS, session.wait_for_errors()), (WARNINGS, session.wait_for_warnings())]);
    }
    costs.retain(|(name, _)| is_wanted(name));
    Ok(costs)
}

fn place_of(at: At, source: &Source) -> Option<Place> {
    let in_word = |index: usize, offset: usize| {
        let (line, text) = source.middle_instruction()?;
        let start = text.split_whitespace().nth(index)?.as_ptr().addr() - text.as_ptr().addr();
        Some((line, start + offset))
    };
    let is_label = |text: &str| {
        let name = text.trim_end().strip_suffix(':').unwrap_or_default();
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.'))
    };
    match at {
        At::Mnemonic => in_word(0, "v_a".len()),
        At::Register => in_word(1, 0),
        At::Symbol => {
            let (line, column) = in_word(1, "v[".len())?;
            let (before, name) = source.text.lines().nth(line)?.split_at_checked(column)?;
            (before.ends_with('[') && name.starts_with(char::is_alphabetic)).then_some((line, column))
        }
        At::Label => source.text.lines().position(is_label).map(|line| (line, 0)),
        At::Screen => in_word(0, 0).or(Some((0, 0))),
    }
}
