//! `textDocument/definition`

use tower_lsp_server::ls_types::{GotoDefinitionResponse, Position};

use super::Context;
use crate::lsp::diagnostics::source_location;

pub(in crate::lsp) fn definition(context: &Context, position: Position) -> Option<GotoDefinitionResponse> {
    let found = context.view().definitions(context.cursor(position));
    let mut locations = Vec::from_iter(found.into_iter().filter_map(|location| context.location(location)));
    if locations.len() > 1 {
        Some(GotoDefinitionResponse::Array(locations))
    } else {
        let source = || source_location(&context.analysis.compiled_from(context.file, position.line)?);
        locations.pop().or_else(source).map(GotoDefinitionResponse::Scalar)
    }
}
