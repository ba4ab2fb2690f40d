//! `textDocument/documentLink`

use tower_lsp_server::ls_types::DocumentLink;

use super::Context;

pub(in crate::lsp) fn answer(context: &Context) -> Option<Vec<DocumentLink>> {
    let links = context.view().links().into_iter().filter_map(|link| {
        let target = Some(context.uri(link.file)?.clone());
        Some(DocumentLink { range: context.range(link.location), target, tooltip: None, data: None })
    });
    Some(links.collect())
}
