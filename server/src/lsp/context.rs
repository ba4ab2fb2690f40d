//! What a request is answered from: an analysis, and the conversions between its places and the client's.

use std::sync::Arc;

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_assembler::{Document, FileId, Location};
use tower_lsp_server::ls_types::{self as lsp, ClientCapabilities, Position, Range, Uri};

use super::position::Encoding;
use crate::config::Settings;

#[derive(Clone)]
pub(super) struct Context {
    pub(super) analysis: Arc<Analysis>,
    /// The requested document. If it is checked as part of an open file that includes it, it is not the main file.
    pub(super) file: FileId,
    pub(super) version: i32,
    pub(super) client: Arc<ClientCapabilities>,
    pub(super) encoding: Encoding,
    pub(super) settings: Settings,
    /// The URI of each file of the analysis. That of an open document is spelt as the client spells it.
    pub(super) uris: Vec<(FileId, Uri)>,
    /// The diagnostics of this revision. Those of the lints are among them only once the lints have run.
    pub(super) diagnostics: Vec<Diagnostic>,
    /// A line that has been edited since the analysis. If this is set, no other line may be asked about.
    pub(super) retyped: Option<RetypedLine>,
}

#[derive(Clone)]
pub(super) struct RetypedLine {
    /// The line's number in the analysed text.
    pub(super) was_at: u32,
    /// The line's number in the text that the client has now.
    pub(super) is_at: u32,
    pub(super) text: String,
}

impl Context {
    pub(super) fn without_diagnostics(&self) -> Context {
        Context {
            analysis: self.analysis.clone(),
            client: self.client.clone(),
            settings: self.settings.clone(),
            uris: self.uris.clone(),
            diagnostics: Vec::new(),
            retyped: None,
            ..*self
        }
    }

    /// The text of one of the client's lines.
    pub(super) fn line(&self, line: u32) -> &str {
        self.retyped.as_ref().map_or_else(|| self.document().line(line), |retyped| &retyped.text)
    }

    /// The text of the requested document.
    pub(super) fn document(&self) -> &Document {
        &self.analysis.file(self.file).document
    }

    /// The line and the byte offset into it of a position in the requested document.
    pub(super) fn point(&self, position: Position) -> (u32, u32) {
        let line = self.retyped.as_ref().map_or(position.line, |retyped| retyped.was_at);
        (line, self.encoding.offset(self.line(position.line), position.character))
    }

    pub(super) fn range(&self, location: Location) -> Range {
        if let Some(retyped) = &self.retyped {
            return self.encoding.range(&retyped.text, retyped.is_at, location.span);
        }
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
