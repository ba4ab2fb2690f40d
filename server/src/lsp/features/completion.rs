//! `textDocument/completion` and `completionItem/resolve`

use amdgcn_ide::{Candidate, CandidateKind};
use tower_lsp_server::ls_types::*;

use super::{Context, documentation};
use crate::lsp::extensions::client_command;

const SUGGEST_COMMAND: &str = "editor.action.triggerSuggest";

const KINDS: [(CandidateKind, CompletionItemKind); 12] = [
    (CandidateKind::Mnemonic, CompletionItemKind::FUNCTION),
    (CandidateKind::Directive, CompletionItemKind::KEYWORD),
    (CandidateKind::Macro, CompletionItemKind::METHOD),
    (CandidateKind::Modifier, CompletionItemKind::PROPERTY),
    (CandidateKind::Function, CompletionItemKind::PROPERTY),
    (CandidateKind::Value, CompletionItemKind::ENUM),
    (CandidateKind::Register, CompletionItemKind::VARIABLE),
    (CandidateKind::Field, CompletionItemKind::FIELD),
    (CandidateKind::Label, CompletionItemKind::REFERENCE),
    (CandidateKind::Symbol, CompletionItemKind::VALUE),
    (CandidateKind::Parameter, CompletionItemKind::VARIABLE),
    (CandidateKind::Template, CompletionItemKind::SNIPPET),
];

pub(in crate::lsp) fn answer(context: &Context, params: &CompletionParams) -> Option<CompletionResponse> {
    let position = params.text_document_position.position;
    let cursor = context.cursor(position);
    let completions = context.view().complete(cursor)?;
    let line = context.line(position.line);
    let before = &line[..completions.replaced.span.start as usize];
    // The colon of a label or of a register range is no request for a list.
    let is_triggered = params.context.as_ref().is_some_and(|trigger| trigger.trigger_character.as_deref() == Some(":"));
    if is_triggered && (before.split_whitespace().nth(1).is_none() || before.rfind('[') > before.rfind(']')) {
        return None;
    }
    let typed = completions.replaced.span.text(line);
    let ends_at_cursor = completions.replaced.span.end == cursor.column;
    if ends_at_cursor && closes_list(params, typed, &completions.candidates) {
        return None;
    }
    let range = context.range(completions.replaced);
    let replaces_a_word = ends_at_cursor && typed.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let suggest = client_command(&context.client, "Suggest values", SUGGEST_COMMAND);
    let takes_snippets = item_capability(context).and_then(|item| item.snippet_support) == Some(true);
    let item = |(rank, candidate): (usize, Candidate)| {
        // Mnemonics make by far the longest list. They need no rank, since they are in alphabetical order, and no range,
        // since any editor finds the start of a plain word.
        let is_bare = candidate.kind == CandidateKind::Mnemonic && replaces_a_word && candidate.text.is_none();
        let snippet = candidate.snippet.filter(|_| takes_snippets);
        let insert_text_format = snippet.is_some().then_some(InsertTextFormat::SNIPPET);
        let new_text = snippet.or(candidate.text).unwrap_or_else(|| candidate.label.clone());
        let awaits_value = new_text.split("$0").next().is_some_and(|before_cursor| before_cursor.ends_with([':', '(']));
        CompletionItem {
            text_edit: (!is_bare).then(|| TextEdit::new(range, new_text).into()),
            sort_text: (!is_bare).then(|| format!("{rank:04}")),
            insert_text_format,
            command: suggest.clone().filter(|_| awaits_value),
            kind: KINDS.iter().find(|(kind, _)| *kind == candidate.kind).map(|(_, kind)| *kind),
            detail: Some(candidate.detail).filter(|detail| !detail.is_empty()),
            documentation: documentation(&candidate.page, formats(context)),
            label: candidate.label,
            ..Default::default()
        }
    };
    // The list is cut to what has been typed, so the client has to ask again as that changes.
    let items = completions.candidates.into_iter().enumerate().map(item).collect();
    Some(CompletionList { is_incomplete: true, items }.into())
}

/// An open list takes the Tab key, so it closes once the word is whole. The next letter opens it again, and a user who
/// asks for it still gets the longer names.
fn closes_list(params: &CompletionParams, typed: &str, candidates: &[Candidate]) -> bool {
    let is_whole =
        candidates.first().is_some_and(|first| first.label == typed && first.text.is_none() && first.snippet.is_none());
    let Some(trigger) = params.context.as_ref().filter(|_| is_whole) else { return false };
    trigger.trigger_kind == CompletionTriggerKind::TRIGGER_FOR_INCOMPLETE_COMPLETIONS || candidates.len() == 1
}

/// The full description of an item of the latest list.
pub(in crate::lsp) fn describe(context: &Context, label: &str, kind: CompletionItemKind) -> Option<Documentation> {
    let (kind, _) = KINDS.into_iter().find(|(_, other)| *other == kind)?;
    documentation(&context.view().describe_candidate(label, kind)?, formats(context))
}

fn item_capability(context: &Context) -> Option<&CompletionItemCapability> {
    context.capability(|client| client.completion.as_ref()?.completion_item.as_ref())
}

fn formats(context: &Context) -> Option<&Vec<MarkupKind>> {
    item_capability(context)?.documentation_format.as_ref()
}
