//! `textDocument/definition`

use tower_lsp_server::ls_types::{GotoDefinitionResponse, Position};

use super::Context;

pub(in crate::lsp) fn definition(context: &Context, position: Position) -> Option<GotoDefinitionResponse> {
    let found = context.view().definitions(context.cursor(position));
    let mut locations = Vec::from_iter(found.into_iter().filter_map(|location| context.location(location)));
    if locations.len() > 1 {
        Some(GotoDefinitionResponse::Array(locations))
    } else {
        locations.pop().map(GotoDefinitionResponse::Scalar)
    }
}
