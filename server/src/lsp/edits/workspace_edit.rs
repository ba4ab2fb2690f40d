//! Edits in the protocol's form. Each is bound to the text that it was computed from, or else refused.

use amdgcn_analysis::Edit;
use amdgcn_assembler::{Document, FileId, Files, Location};
use amdgcn_ide::Refusal;
use amdgcn_ide::edit::Rewrite;
use amdgcn_syntax::Span;
use tower_lsp_server::ls_types::{
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, Position, Range, TextDocumentEdit, TextEdit,
    WorkspaceEdit,
};

use super::snapshot::file_name;
use crate::disk::{self, Disk};
use crate::lsp::context::Context;
use crate::lsp::position::Encoding;
use crate::lsp::workspace::Workspace;

/// Each edit costs some kilobytes on its way to JSON, so beyond this many, those on neighbouring lines become one.
const MOST_SEPARATE_EDITS: usize = 2048;
const LINES_OF_A_JOINED_EDIT: u32 = 256;

/// Converts places that come in order, so that a line with thousands of them is walked once.
pub(super) struct Columns<'a> {
    document: &'a Document,
    encoding: Encoding,
    /// The latest place, as a byte offset and as the client counts it.
    latest: (u32, Position),
}

impl<'a> Columns<'a> {
    pub(super) fn new(document: &'a Document, encoding: Encoding) -> Columns<'a> {
        Columns { document, encoding, latest: Default::default() }
    }

    pub(super) fn range(&mut self, Location { line, span, .. }: Location) -> Range {
        Range::new(self.position(line, span.start), self.position(line, span.end))
    }

    fn position(&mut self, line: u32, offset: u32) -> Position {
        let is_ahead = self.latest.1.line == line && self.latest.0 <= offset;
        let (start, column) = if is_ahead { (self.latest.0, self.latest.1.character) } else { (0, 0) };
        let between = Span { start, end: offset }.text(self.document.line(line));
        self.latest = (offset, Position::new(line, column + self.encoding.column(between, between.len() as u32)));
        self.latest.1
    }
}

/// The edits to one file of a build.
pub(super) struct FileEdits<'a> {
    pub(super) build: &'a Context,
    pub(super) file: FileId,
    pub(super) edits: Vec<Edit>,
}

impl<'a> FileEdits<'a> {
    pub(super) fn group(build: &'a Context, edits: &[Edit]) -> Vec<FileEdits<'a>> {
        let mut edits = edits.to_vec();
        edits.sort_by_key(|Edit { location, .. }| (location.file, location.line, location.span.start));
        let groups = edits.chunk_by(|a, b| a.location.file == b.location.file);
        groups.map(|edits| FileEdits { build, file: edits[0].location.file, edits: edits.to_vec() }).collect()
    }

    fn document(&self) -> &'a Document {
        &self.build.analysis.file(self.file).document
    }

    pub(super) fn check_text(&self, other: &Document) -> Result<(), Refusal> {
        let is_same = self.document().lines().eq(other.lines());
        if is_same { Ok(()) } else { Err(format!("{} has just changed. Try again.", file_name(self.build, self.file))) }
    }

    pub(super) fn text_edits(&self) -> Vec<TextEdit> {
        let document = self.document();
        let mut columns = Columns::new(document, self.build.encoding);
        let text_edit = |Edit { location, text }: &Edit| {
            let (mut range, line) = (columns.range(*location), document.line(location.line));
            let deletes_line = text.is_empty() && location.span.text(line) == line && !line.trim().is_empty();
            if deletes_line && location.line + 1 < document.line_count() {
                range.end = Position::new(location.line + 1, 0);
            }
            TextEdit::new(range, text.replace('\n', document.line_break()))
        };
        if self.edits.len() <= MOST_SEPARATE_EDITS {
            return self.edits.iter().map(text_edit).collect();
        }
        let band = |edit: &Edit| edit.location.line / LINES_OF_A_JOINED_EDIT;
        self.edits.chunk_by(|one, other| band(one) == band(other)).flat_map(|edits| self.joined(edits)).collect()
    }

    /// One edit for all the lines from the first of some edits to the last.
    fn joined(&self, edits: &[Edit]) -> Option<TextEdit> {
        let (document, first, last) = (self.document(), edits.first()?.location.line, edits.last()?.location.line);
        let (rewrite, mut text) = (Rewrite::of_edits(document, edits)?, String::new());
        for line in first..=last {
            match rewrite.replacement(line) {
                Some(new) => new.iter().for_each(|new| text.extend([new, document.line_break()])),
                None => text.extend([document.line(line), document.line_break()]),
            }
        }
        let mut end = Position::new(last + 1, 0);
        if last + 1 == document.line_count() {
            text.truncate(text.len().saturating_sub(document.line_break().len()));
            end =
                Position::new(last, self.build.encoding.column(document.line(last), document.line(last).len() as u32));
        }
        Some(TextEdit::new(Range::new(Position::new(first, 0), end), text))
    }

    /// That of the open document, or `None` for a closed file. In both cases the text is the one that was assembled.
    fn version(&self, workspace: &Workspace) -> Result<Option<i32>, Refusal> {
        let name = || file_name(self.build, self.file);
        let open = self.build.uri(self.file).and_then(|uri| workspace.document(uri)?.snapshot());
        if let Some((version, text)) = open {
            return self.check_text(&text).map(|()| Some(version));
        }
        let path = self.build.analysis.file(self.file).path.as_deref().ok_or("The file has been closed.")?;
        let bytes = Disk.read_bytes(path).map_err(|error| format!("{} cannot be read: {error}.", name()))?;
        // An editor guesses at such a file's encoding, counts its columns by that guess, and saves it that way.
        if str::from_utf8(&bytes).is_err() {
            return Err(format!("{} is not UTF-8, so an edit could damage it. Open it first, or convert it.", name()));
        }
        self.check_text(&disk::document_of(&bytes)).map(|()| None)
    }
}

/// `offered_for` is the document of a list of actions. The editor drops such a list when that document changes, so its
/// edits are for the version that was asked about even if a newer one has come.
pub(super) fn of(
    workspace: &Workspace,
    offered_for: Option<&Context>,
    files: &[FileEdits],
) -> Result<WorkspaceEdit, Refusal> {
    let session = workspace.session();
    let mut changes = Vec::new();
    for file in files {
        let uri = file.build.uri(file.file).ok_or("The edit is in a file that the editor cannot open.")?.clone();
        let asked = offered_for.filter(|context| context.uri(context.file) == Some(&uri));
        let version = asked.map_or_else(|| file.version(workspace), |context| Ok(Some(context.version)))?;
        changes.push((uri, version, file.text_edits()));
    }
    let client = session.client.workspace.as_ref().and_then(|workspace| workspace.workspace_edit.as_ref());
    if client.and_then(|client| client.document_changes) != Some(true) {
        return Ok(WorkspaceEdit::new(changes.into_iter().map(|(uri, _, edits)| (uri, edits)).collect()));
    }
    // Helix may hold a changed buffer that no server sees. It counts versions from 0, and stops at the first file whose
    // version differs, so the closed ones go first.
    let unchanged = (session.client_name.as_deref() == Some("helix")).then_some(0);
    changes.sort_by_key(|(_, version, _)| unchanged.is_some() && version.is_some());
    let versioned = changes.into_iter().map(|(uri, version, edits)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version: version.or(unchanged) },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    Ok(WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(versioned.collect())), ..Default::default() })
}
