//! Quick fixes: those of the diagnostics on the lines that the request covers.

use std::collections::HashMap;

use amdgcn_analysis::{Diagnostic, Fix};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, Uri, WorkspaceEdit,
};

use super::context::Context;
use super::diagnostics;

pub(super) fn answer(context: &Context, params: &CodeActionParams) -> Option<Vec<CodeActionOrCommand>> {
    let wanted = |kinds: &Vec<CodeActionKind>| kinds.iter().any(|kind| matches!(kind.as_str(), "quickfix" | ""));
    if !params.context.only.as_ref().is_none_or(wanted) {
        return None;
    }
    let lines = params.range.start.line..=params.range.end.line;
    let covered = context.diagnostics.iter().filter(|diagnostic| lines.contains(&diagnostic.location.line));
    let fixes = covered.flat_map(|diagnostic| diagnostic.fixes.iter().map(move |fix| (diagnostic, fix)));
    Some(fixes.map(|(diagnostic, fix)| action(context, &params.text_document.uri, diagnostic, fix).into()).collect())
}

fn action(context: &Context, uri: &Uri, diagnostic: &Diagnostic, fix: &Fix) -> CodeAction {
    let edits = fix.edits.iter().map(|edit| context.text_edit(edit));
    let client = context.client.workspace.as_ref().and_then(|workspace| workspace.workspace_edit.as_ref());
    // With a version, the editor refuses a fix for a text that has changed since.
    let edit = if client.and_then(|client| client.document_changes) == Some(true) {
        let text_document = OptionalVersionedTextDocumentIdentifier::new(uri.clone(), context.version);
        let changes = TextDocumentEdit { text_document, edits: edits.map(OneOf::Left).collect() };
        WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![changes])), ..Default::default() }
    } else {
        WorkspaceEdit::new(HashMap::from([(uri.clone(), edits.collect())]))
    };
    CodeAction {
        title: fix.title.clone(),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostics::convert(context, diagnostic)]),
        edit: Some(edit),
        is_preferred: Some(fix.preferred),
        ..Default::default()
    }
}
