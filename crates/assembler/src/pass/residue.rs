//! What the C preprocessor leaves to the pass: headers to read, and conditions and macros that it could not settle.

use amdgcn_syntax::c::Undecided;
use amdgcn_syntax::{Span, TokenKind};

use super::context::Pass;
use crate::finding::Finding;
use crate::lines::Body;
use crate::preprocess::{Preprocessed, Reading, Residue};
use crate::statements::{StatementKind, tokens_of};
use crate::{FileId, FrameId, FrameKind, Include, Origin, StatementId};

impl Pass<'_> {
    /// Starts reading the preprocessor's output in place of the main file's own lines.
    pub(super) fn open_preprocessed(&mut self, preprocessed: &Preprocessed) {
        for (source, lines) in &preprocessed.headers {
            let body = Body { lines: lines.clone(), file: FileId(self.output.files.len() as u32), first_line: 0 };
            self.output.files.push(source.clone());
            self.output.lines.push(lines.clone());
            self.state.includes.read.push((body, FrameId(0)));
        }
        self.output.inactive.extend_from_slice(&preprocessed.inactive);
        self.observations.reads_version |= preprocessed.reads_target;
        self.open_reading(&preprocessed.readings[0], None);
    }

    fn open_reading(&mut self, reading: &Reading, caller: Option<Origin>) {
        let frame = FrameId(self.output.frames.len() as u32);
        self.open(FrameKind::File, reading.body.clone(), caller, None, false);
        if self.output.frames.len() == frame.0 as usize {
            return;
        }
        let first_frame = &mut self.state.includes.read[reading.body.file.0 as usize].1;
        if *first_frame == FrameId(0) && reading.body.file != FileId::MAIN {
            *first_frame = frame;
        }
        for (line, code, message) in &reading.complaints {
            let origin =
                Origin { frame, line: *line, statement: StatementId::EMPTY, moment: self.output.symbols.moment() };
            self.report(Finding::new(*code, origin.whole(), message));
        }
    }

    pub(super) fn residue(&mut self, origin: Origin) {
        let text = self.caches.interner.tables.text(origin.statement).clone();
        let Some((residue, preprocessed)) = Residue::parse(&text).zip(self.setup.preprocessed) else { return };
        match residue {
            Residue::Condition(directive) => self.undecided_condition(directive, origin),
            _ if self.state.conditions.is_skipping => {}
            Residue::MayDefine(name) => {
                self.output.symbols.mark_missing(self.caches.interner.name(name));
                self.state.includes.preprocessor_names.insert(name.into());
            }
            Residue::Include { name, file, reading } => {
                let span = Span::new(text.len() - name.len(), text.len());
                self.output.includes.push(Include { origin, span, file: file.map(FileId) });
                if let Some(reading) = reading.and_then(|reading| preprocessed.readings.get(reading)) {
                    self.open_reading(reading, Some(origin));
                } else if file.is_none() {
                    self.miss_header(name, origin);
                }
            }
            Residue::Failed => {
                self.assume_unseen_definitions();
                self.gap(origin);
            }
        }
    }

    /// `name` is as it is written, with its quotes or brackets.
    fn miss_header(&mut self, name: &str, origin: Origin) {
        let is_system_header = name.starts_with('<') && name.contains(".h>");
        self.state.includes.has_unseen_header = true;
        self.state.includes.lacks_only_system_headers =
            is_system_header && (self.state.includes.lacks_only_system_headers || !self.state.has_unseen_macros);
        self.state.has_unseen_macros = true;
        self.assume_unseen_definitions();
        self.gap(origin);
    }

    fn undecided_condition(&mut self, directive: Undecided, origin: Origin) {
        let depth = self.state.conditions.open.len();
        match directive {
            Undecided::If => {
                self.state.conditions.begin(origin, None);
                self.state.includes.preprocessor_conditions.push(depth + 1);
                self.state.conditions.begin_branch(origin, None, false);
            }
            // An `.if` is still open, so the two kinds of condition do not nest.
            _ if self.state.includes.preprocessor_conditions.last() != Some(&depth) => {}
            Undecided::ElseIf | Undecided::Else => {
                self.end_branch(origin);
                self.state.conditions.begin_branch(origin, (directive == Undecided::Else).then_some(true), false);
            }
            Undecided::EndIf => {
                self.end_branch(origin);
                self.state.includes.preprocessor_conditions.pop();
                self.state.conditions.close_to(depth - 1);
            }
        }
    }

    pub(super) fn mentions_preprocessor_name(&mut self, origin: Origin) -> bool {
        let text = self.caches.interner.tables.text(origin.statement).clone();
        let tokens = tokens_of(&text);
        let is_macro =
            |span: Span| span.text(&text).split('.').any(|part| self.state.includes.preprocessor_names.contains(part));
        let position = tokens.iter().position(|token| token.kind == TokenKind::Identifier && is_macro(token.span));
        if position == Some(0) && matches!(self.caches.interner.tables.kind(origin.statement), StatementKind::Word(_)) {
            // A C macro that is not known may expand to labels and directives.
            self.assume_unseen_definitions();
        }
        position.is_some()
    }
}
