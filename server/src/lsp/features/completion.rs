//! `textDocument/completion` and `completionItem/resolve`

use amdgcn_ide::{Candidate, CandidateKind};
use serde::Serialize;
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

/// As `CompletionList`, which in the protocol library has no `itemDefaults`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::lsp) struct List {
    is_incomplete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    item_defaults: Option<ItemDefaults>,
    items: Vec<Item>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ItemDefaults {
    edit_range: Range,
}

/// Mnemonics make by far the longest list, and in a long list they have nothing to say but their names.
#[derive(Serialize)]
#[serde(untagged)]
enum Item {
    Name { label: String, kind: CompletionItemKind },
    Full(Box<CompletionItem>),
}

pub(in crate::lsp) fn answer(context: &Context, params: &CompletionParams) -> Option<List> {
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
    let range = context.range(completions.replaced);
    let is_plain_word = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let replaces_a_word =
        is_plain_word(completions.replaced.span.text(line)) && completions.replaced.span.end == cursor.column;
    let defaults =
        context.capability(|client| client.completion.as_ref()?.completion_list.as_ref()?.item_defaults.as_ref());
    let shares_range = defaults.is_some_and(|names| names.iter().any(|name| name == "editRange"));
    let suggest = client_command(&context.client, "Suggest values", SUGGEST_COMMAND);
    let takes_snippets = item_capability(context).and_then(|item| item.snippet_support) == Some(true);
    let item = |(rank, candidate): (usize, Candidate)| {
        // Mnemonics are in alphabetical order, and any editor finds the start of a plain word.
        let is_bare = candidate.kind == CandidateKind::Mnemonic && (replaces_a_word || shares_range);
        if is_bare && candidate.page.is_empty() {
            return Item::Name { label: candidate.label, kind: CompletionItemKind::FUNCTION };
        }
        let snippet = candidate.snippet.filter(|_| takes_snippets);
        let insert_text_format = snippet.is_some().then_some(InsertTextFormat::SNIPPET);
        let awaits_value = candidate.text.is_none() && candidate.label.ends_with([':', '(']);
        let new_text = snippet.or(candidate.text).or_else(|| (!shares_range).then(|| candidate.label.clone()));
        Item::Full(Box::new(CompletionItem {
            text_edit: new_text.filter(|_| !is_bare).map(|text| TextEdit::new(range, text).into()),
            sort_text: (!is_bare).then(|| format!("{rank:04}")),
            insert_text_format,
            command: suggest.clone().filter(|_| awaits_value),
            kind: KINDS.iter().find(|(kind, _)| *kind == candidate.kind).map(|(_, kind)| *kind),
            detail: Some(candidate.detail).filter(|detail| !detail.is_empty()),
            documentation: documentation(&candidate.page, formats(context)),
            label: candidate.label,
            ..Default::default()
        }))
    };
    // The list is cut to what has been typed, so the client has to ask again as that changes.
    let items = completions.candidates.into_iter().enumerate().map(item).collect();
    Some(List { is_incomplete: true, item_defaults: shares_range.then_some(ItemDefaults { edit_range: range }), items })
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
