//! `textDocument/prepareRename` and `textDocument/rename`

use std::collections::HashMap;
use std::sync::Arc;

use amdgcn_analysis::ide::Refusal;
use tower_lsp_server::ls_types::*;

use super::Context;
use super::navigation::{users, without_repeats};

/// The protocol allows options only for a client that prepares.
pub(super) fn provider(client: &ClientCapabilities) -> OneOf<bool, RenameOptions> {
    match client.text_document.as_ref().and_then(|client| client.rename.as_ref()?.prepare_support) {
        Some(true) => {
            OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() })
        }
        _ => OneOf::Left(true),
    }
}

pub(in crate::lsp) fn prepare(context: &Context, position: Position) -> Result<Option<PrepareRenameResponse>, Refusal> {
    let location = context.view().prepare_rename(context.cursor(position))?;
    Ok(Some(PrepareRenameResponse::Range(context.range(location))))
}

pub(in crate::lsp) fn answer(contexts: &[Arc<Context>], params: &RenameParams) -> Result<WorkspaceEdit, Refusal> {
    let mut locations = Vec::new();
    for (context, view, point) in users(contexts, &params.text_document_position) {
        for place in view.rename(point, &params.new_name)? {
            locations.push(context.location(place).ok_or("The name is used in a file that the editor cannot open.")?);
        }
    }
    let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
    for Location { uri, range } in without_repeats(locations) {
        changes.entry(uri).or_default().push(TextEdit::new(range, params.new_name.clone()));
    }
    Ok(WorkspaceEdit::new(changes))
}
