//! `textDocument/definition` and `textDocument/references`

use std::collections::HashSet;
use std::sync::Arc;

use amdgcn_analysis::ide::{Point, View};
use tower_lsp_server::ls_types::{
    GotoDefinitionResponse, Location, Position, ReferenceParams, TextDocumentPositionParams,
};

use super::Context;

pub(in crate::lsp) fn definition(context: &Context, position: Position) -> Option<GotoDefinitionResponse> {
    context.location(context.view().definition(context.cursor(position))?).map(GotoDefinitionResponse::Scalar)
}

pub(in crate::lsp) fn references(contexts: &[Arc<Context>], params: &ReferenceParams) -> Option<Vec<Location>> {
    let mut locations = Vec::new();
    for (context, view, point) in users(contexts, &params.text_document_position) {
        let wanted = view
            .references(point)
            .into_iter()
            .filter(|found| params.context.include_declaration || !found.is_definition);
        locations.extend(wanted.filter_map(|found| context.location(found.location)));
    }
    Some(without_repeats(locations))
}

/// The requested place, and then the name's definition as each other open document that includes it sees it.
pub(super) fn users<'a>(
    contexts: &'a [Arc<Context>],
    place: &TextDocumentPositionParams,
) -> Vec<(&'a Context, View<'a>, Point)> {
    let Some(own) = contexts.iter().find(|context| context.uri(context.file) == Some(&place.text_document.uri)) else {
        return Vec::new();
    };
    let cursor = own.cursor(place.position);
    let mut users = vec![(&**own, own.view(), cursor)];
    if let Some(definition) = own.view().definition(cursor).filter(|definition| !definition.span.is_empty())
        && let Some(path) = &own.analysis.file(definition.file).path
    {
        let point = Point { line: definition.line, column: definition.span.start };
        let others = contexts.iter().filter(|other| !Arc::ptr_eq(&other.analysis, &own.analysis));
        let views = others
            .filter_map(|other| Some((&**other, View::new(&other.analysis, other.analysis.file_at(path)?), point)));
        // Where a macro pastes the name together, the definition's place holds another name or none.
        let is_written = own.view().references(cursor).iter().any(|found| found.location == definition);
        users.extend(views.filter(|_| is_written));
    }
    users
}

pub(super) fn without_repeats(mut locations: Vec<Location>) -> Vec<Location> {
    let mut seen = HashSet::new();
    locations.retain(|location| {
        seen.insert((location.uri.clone(), location.range.start.line, location.range.start.character))
    });
    locations
}
