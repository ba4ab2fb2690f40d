//! The editor features that read an analysis: one file a feature. Each turns a query of `ide` into LSP's terms.

pub(super) mod completion;
pub(super) mod folding;
pub(super) mod heat;
pub(super) mod highlight;
pub(super) mod hover;
pub(super) mod inlay_hints;
pub(super) mod links;
pub(super) mod navigation;
pub(super) mod pictures;
pub(super) mod semantic_tokens;
pub(super) mod signature_help;
pub(super) mod symbols;

use std::ops::Range;

use amdgcn_ide::{Page, Point, View};
use tower_lsp_server::ls_types::{self as lsp, *};

use super::context::Context;

pub(super) fn advertise(capabilities: &mut ServerCapabilities) {
    let characters = |list: &str| Some(list.chars().map(String::from).collect());
    capabilities.hover_provider = Some(true.into());
    capabilities.completion_provider = Some(CompletionOptions {
        trigger_characters: characters(".:([\\"),
        resolve_provider: Some(true),
        ..Default::default()
    });
    capabilities.signature_help_provider =
        Some(SignatureHelpOptions { trigger_characters: characters(" ,"), ..Default::default() });
    capabilities.definition_provider = Some(OneOf::Left(true));
    capabilities.document_highlight_provider = Some(OneOf::Left(true));
    capabilities.document_symbol_provider = Some(OneOf::Left(true));
    capabilities.workspace_symbol_provider = Some(OneOf::Left(true));
    capabilities.document_link_provider =
        Some(DocumentLinkOptions { resolve_provider: None, work_done_progress_options: Default::default() });
    capabilities.folding_range_provider = Some(true.into());
    capabilities.inlay_hint_provider = Some(OneOf::Left(true));
    capabilities.semantic_tokens_provider = Some(semantic_tokens::provider());
}

impl Context {
    fn view(&self) -> View<'_> {
        let view = View::new(&self.analysis, self.file);
        self.retyped.as_ref().map_or(view, |line| view.with_line(line.was_at, &line.text))
    }

    fn cursor(&self, position: Position) -> Point {
        let (line, column) = self.point(position);
        Point { line, column }
    }

    /// One of the client's capabilities for text documents.
    fn capability<'a, T>(&'a self, find: impl FnOnce(&'a TextDocumentClientCapabilities) -> Option<T>) -> Option<T> {
        self.client.text_document.as_ref().and_then(find)
    }
}

/// In the format that the client prefers. One that names none gets plain text.
fn markup(page: &Page, formats: Option<&Vec<MarkupKind>>) -> MarkupContent {
    match formats.and_then(|formats| formats.first()) {
        Some(MarkupKind::Markdown) => MarkupContent { kind: MarkupKind::Markdown, value: page.markdown() },
        _ => MarkupContent { kind: MarkupKind::PlainText, value: page.plain_text() },
    }
}

/// A bare string is plain text to every client.
fn documentation(page: &Page, formats: Option<&Vec<MarkupKind>>) -> Option<Documentation> {
    (!page.is_empty()).then(|| match markup(page, formats) {
        MarkupContent { kind: MarkupKind::PlainText, value } => Documentation::String(value),
        content => Documentation::MarkupContent(content),
    })
}

/// The lines that a range has any part of. Its end is not in it, but an empty one is on its line.
pub(super) fn lines_of(range: lsp::Range) -> Range<u32> {
    let has_last = range.end.character > 0 || range.end.line == range.start.line;
    range.start.line..range.end.line.saturating_add(has_last.into())
}
