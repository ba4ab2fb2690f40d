//! What a request is answered from: an analysis, and the conversions between its places and the client's.

use std::sync::Arc;

use amdgcn_analysis::{Analysis, Diagnostic, Document, FileId, Location};
use tower_lsp_server::ls_types::{self as lsp, ClientCapabilities, Position, Range, Uri};

use super::position::Encoding;
use crate::config::Settings;

#[derive(Clone)]
pub(super) struct Context {
    pub(super) analysis: Arc<Analysis>,
    /// The requested document. It is not the main file where it is judged through an open file that includes it.
    pub(super) file: FileId,
    pub(super) version: i32,
    pub(super) client: Arc<ClientCapabilities>,
    pub(super) encoding: Encoding,
    pub(super) settings: Settings,
    /// An open document's is spelt as the client spells it.
    pub(super) uris: Vec<(FileId, Uri)>,
    /// Those of this revision. The lints' are among them only once it has settled.
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl Context {
    /// The text of the requested document.
    pub(super) fn document(&self) -> &Document {
        &self.analysis.file(self.file).document
    }

    /// The line and the byte offset into it of a position in the requested document.
    pub(super) fn point(&self, position: Position) -> (u32, u32) {
        (position.line, self.encoding.offset(self.document().line(position.line), position.character))
    }

    pub(super) fn range(&self, location: Location) -> Range {
        self.encoding.range(
            self.analysis.file(location.file).document.line(location.line),
            location.line,
            location.span,
        )
    }

    pub(super) fn uri(&self, file: FileId) -> Option<&Uri> {
        self.uris.iter().find(|(other, _)| *other == file).map(|(_, uri)| uri)
    }

    pub(super) fn location(&self, location: Location) -> Option<lsp::Location> {
        Some(lsp::Location::new(self.uri(location.file)?.clone(), self.range(location)))
    }
}
