//! `textDocument/documentSymbol` and `workspace/symbol`

#![expect(deprecated, reason = "the protocol's structures have a field `deprecated`, which has to be filled in")]

use std::collections::HashSet;
use std::sync::Arc;

use amdgcn_assembler::Location;
use amdgcn_ide::{OutlineEntry, OutlineKind, View, fits};
use amdgcn_syntax::Span;
use tower_lsp_server::ls_types::{
    DocumentSymbol, DocumentSymbolResponse, Position, Range, SymbolInformation, SymbolKind, WorkspaceSymbolResponse,
};

use super::Context;

/// An answer has at most this many symbols. A longer query finds those that are left out.
const MOST_IN_WORKSPACE: usize = 1000;

pub(in crate::lsp) fn in_document(context: &Context) -> Option<DocumentSymbolResponse> {
    let outline = context.view().outline();
    Some(match context.capability(|client| client.document_symbol.as_ref()?.hierarchical_document_symbol_support) {
        Some(true) => DocumentSymbolResponse::Nested(outline.iter().map(|entry| nested(context, entry)).collect()),
        _ => DocumentSymbolResponse::Flat(flat(context, &outline, "").collect()),
    })
}

/// Searches the open documents and all that they include. The shortest names come first, since they are nearest to the
/// query.
pub(in crate::lsp) fn in_workspace(contexts: &[Arc<Context>], query: &str) -> Option<WorkspaceSymbolResponse> {
    let mut seen = HashSet::new();
    let mut symbols = Vec::new();
    for context in contexts {
        for (file, _) in context.analysis.files().filter(|(file, _)| seen.insert(context.uri(*file))) {
            symbols.extend(flat(context, &View::new(&context.analysis, file).outline(), query));
        }
    }
    symbols.sort_by_key(|symbol| symbol.name.len());
    symbols.truncate(MOST_IN_WORKSPACE);
    Some(WorkspaceSymbolResponse::Flat(symbols))
}

fn nested(context: &Context, entry: &OutlineEntry) -> DocumentSymbol {
    let last_line = Location { line: entry.last_line, span: Span { start: 0, end: u32::MAX }, ..entry.location };
    DocumentSymbol {
        name: entry.name.clone(),
        detail: Some(entry.detail.clone()).filter(|detail| !detail.is_empty()),
        kind: kind(entry.kind),
        range: Range::new(Position::new(entry.location.line, 0), context.range(last_line).end),
        selection_range: context.range(entry.location),
        children: Some(entry.children.iter().map(|child| nested(context, child)).collect()),
        tags: None,
        deprecated: None,
    }
}

fn flat(context: &Context, outline: &[OutlineEntry], query: &str) -> impl Iterator<Item = SymbolInformation> {
    let entries = outline.iter().flat_map(|parent| {
        [(parent, None)].into_iter().chain(parent.children.iter().map(|child| (child, Some(&parent.name))))
    });
    entries.filter(|(entry, _)| fits(query, &entry.name)).filter_map(|(entry, parent)| {
        Some(SymbolInformation {
            name: entry.name.clone(),
            kind: kind(entry.kind),
            location: context.location(entry.location)?,
            container_name: parent.cloned(),
            tags: None,
            deprecated: None,
        })
    })
}

/// Only the kinds of the protocol's first version are used, since every client must know those.
fn kind(kind: OutlineKind) -> SymbolKind {
    match kind {
        OutlineKind::Function => SymbolKind::FUNCTION,
        OutlineKind::Label => SymbolKind::FIELD,
        OutlineKind::Symbol => SymbolKind::CONSTANT,
        OutlineKind::Macro => SymbolKind::METHOD,
    }
}
