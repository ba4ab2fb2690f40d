//! `textDocument/definition`

use tower_lsp_server::ls_types::{GotoDefinitionResponse, Position};

use super::Context;

pub(in crate::lsp) fn definition(context: &Context, position: Position) -> Option<GotoDefinitionResponse> {
    context.location(context.view().definition(context.cursor(position))?).map(GotoDefinitionResponse::Scalar)
}
