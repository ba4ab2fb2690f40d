//! `textDocument/documentHighlight`

use tower_lsp_server::ls_types::{DocumentHighlight, DocumentHighlightKind, Position};

use super::Context;

pub(in crate::lsp) fn answer(context: &Context, position: Position) -> Option<Vec<DocumentHighlight>> {
    let highlights =
        context.view().highlights(context.cursor(position)).into_iter().map(|highlight| DocumentHighlight {
            range: context.range(highlight.location),
            kind: Some(if highlight.is_write { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
        });
    Some(highlights.collect())
}
