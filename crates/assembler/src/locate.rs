//! From expanded statements back to source lines.

use amdgcn_syntax::{LexState, LineTree, Span, SpanMap, map_substitution, span_of};

use crate::lines::{LineFlags, allows};
use crate::{Expansion, FileId, FindingCode, FrameId, FrameKind, Location, Origin};

impl Expansion {
    /// The statement of `file` that leads to `origin`: the outermost macro call or include there, or else the statement
    /// itself. A repeat leads to the line in its body. Every origin has one in the main file.
    pub fn anchor(&self, origin: Origin, file: FileId) -> Option<Origin> {
        let mut anchor = None;
        let mut is_in_repeat = false;
        for link in self.chain(origin) {
            let frame = self.frame(link.frame);
            if frame.file == file && !is_in_repeat {
                anchor = Some(link);
            }
            is_in_repeat = frame.kind == FrameKind::Repeat;
        }
        anchor
    }

    /// Whether a line on the way to the statement has an `amdgcn-ls: allow(code)` comment.
    pub fn is_allowed(&self, origin: Origin, code: FindingCode) -> bool {
        self.chain(origin)
            .any(|link| allows(self.file(self.frame(link.frame).file).document.line(link.line), code.name))
    }

    /// The line of the main file that leads to `origin`.
    pub fn main_line(&self, origin: Origin) -> u32 {
        self.anchor(origin, FileId::MAIN).map_or(origin.line, |anchor| anchor.line)
    }

    /// Where a span of the statement's text stands in the statement's own source line, which may be in a macro's body.
    /// Text that was substituted leads to the parameter that it came from. Without a span, it is the whole statement.
    pub fn locate(&self, origin: Origin, span: Option<Span>) -> Location {
        let (written, map) = self.span_map(origin);
        let span = span.filter(|_| !self.text(origin).is_empty()).map_or(written, |span| map.source_of(span));
        Location { file: self.frame(origin.frame).file, line: origin.line, span }
    }

    /// Like [`Expansion::locate`], but only where the source has that very text, so that an edit can be made there.
    pub fn written_at(&self, origin: Origin, span: Span) -> Option<Location> {
        let span = self.span_map(origin).1.verbatim_source_of(span)?;
        Some(Location { file: self.frame(origin.frame).file, line: origin.line, span })
    }

    /// Whether the statement's text is that of its source line, with nothing substituted.
    pub fn is_verbatim(&self, origin: Origin) -> bool {
        self.span_map(origin).1.is_verbatim()
    }

    /// The statement in its source line, and the map from [`Expansion::text`] to there.
    pub fn span_map(&self, origin: Origin) -> (Span, SpanMap) {
        let file = self.frame(origin.frame).file;
        let rewritten = self.preprocessed().and_then(|result| result.rewritten(file, origin.line));
        match rewritten.filter(|_| !self.text(origin).is_empty()) {
            Some(rewritten) => {
                let (written, map) = self.span_map_in(&rewritten.text, LexState::Code, origin);
                (rewritten.map.source_of(written), map.after(&rewritten.map))
            }
            None => self.span_map_in(self.code_line(file, origin.line), self.lex_state(file, origin.line), origin),
        }
    }

    /// The line as the assembler reads it. In a listing, what is not assembly is blanked, and all else keeps its column.
    pub fn code_line(&self, file: FileId, line: u32) -> &str {
        let listing = self.listing.as_ref().filter(|_| file == FileId::MAIN);
        listing.map_or(&self.file(file).document, |listing| &listing.code).line(line)
    }

    fn span_map_in(&self, line: &str, state: LexState, origin: Origin) -> (Span, SpanMap) {
        let (tree, text) = (LineTree::parse(line, state), self.text(origin));
        // Each label is a statement of its own, whose text runs to the end of the line.
        let labels = if text.is_empty() { tree.head / 2 } else { self.tables.label_count(origin.statement) };
        let written = match span_of(&tree.tokens[tree.head.saturating_sub(2 * labels)..]) {
            code if code.is_empty() => Span::new(line.len() - line.trim_start().len(), line.len()),
            code => code,
        };
        (written, map_substitution(line, written, text))
    }

    /// Whether `.altmacro` is on at a line of `file`. For a line of a macro's body, that is at the macro's first call.
    pub fn is_alternate_at(&self, file: FileId, line: u32) -> bool {
        let switches = &self.output.alternate_switches;
        let is_here = |call: &Origin| call.line == line && self.frame(call.frame).file == file;
        let position = |origin: Origin| (self.main_line(origin), origin.moment);
        !switches.is_empty() && {
            let call = self.frames().filter_map(|(_, frame)| frame.caller).find(is_here);
            let here = call.unwrap_or_else(|| self.origin_at(file, line));
            switches.iter().rfind(|(switch, _)| position(*switch) <= position(here)).is_some_and(|(_, is_on)| *is_on)
        }
    }

    /// Whether a line starts inside a block comment.
    pub fn lex_state(&self, file: FileId, line: u32) -> LexState {
        let previous =
            line.checked_sub(1).and_then(|previous| self.output.lines[file.0 as usize].get(previous as usize));
        if previous.is_some_and(|line| line.has(LineFlags::ENDS_IN_COMMENT)) {
            LexState::BlockComment
        } else {
            LexState::Code
        }
    }

    /// A stand-in for a statement on a line of `file`, to ask what names mean there: it comes after all definitions
    /// that earlier lines lead to. Its text is empty.
    pub fn origin_at(&self, file: FileId, line: u32) -> Origin {
        let frame = self.frames().find(|(_, frame)| frame.file == file && frame.kind == FrameKind::File);
        let (frame, caller) = frame.map_or((FrameId(0), None), |(id, frame)| (id, frame.caller));
        let start = caller.map_or(0, |caller| caller.moment as usize);
        let is_earlier = |origin: Origin| self.anchor(origin, file).is_some_and(|anchor| anchor.line < line);
        let mut moment = start;
        for (index, definition) in self.definitions().iter().enumerate().skip(start) {
            match definition.origin {
                Some(origin) if !is_earlier(origin) => break,
                // The register counts change with instructions, which may lie beyond the line.
                None if definition.next_item > 0
                    && !self
                        .items()
                        .get(definition.next_item as usize - 1)
                        .is_some_and(|item| is_earlier(item.origin)) =>
                {
                    break;
                }
                _ => moment = index + 1,
            }
        }
        Origin { frame, line, statement: crate::StatementId::EMPTY, moment: moment as u32 }
    }
}
