//! What is known of a large file straight after an edit that changes nothing on other lines: the last whole analysis,
//! and the edited lines assembled alone. It gives the errors, and answers about one line, until the whole pass has run.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use amdgcn_analysis::Recheck;
use amdgcn_assembler::Document;
use tower_lsp_server::ls_types::{Diagnostic, NumberOrString};

use super::context::{Context, RetypedLine};
use super::diagnostics;
use super::placed::Placed;
use super::position::Shift;

pub(super) struct Draft {
    earlier: Arc<Context>,
    excerpt: Context,
    old_lines: Range<u32>,
    new_lines: Range<u32>,
}

impl Draft {
    /// `earlier` is of an earlier version of `text`, with the same options and includes.
    pub(super) fn new(earlier: &Arc<Context>, text: &Document, version: i32) -> Option<Draft> {
        // A panic here only costs the draft. The whole file is assembled next, which reports the panic if it meets it
        // too.
        let recheck = catch_unwind(AssertUnwindSafe(|| Recheck::of(&earlier.analysis, text))).ok()??;
        let Recheck { old_lines, new_lines, diagnostics, excerpt, .. } = recheck;
        let excerpt = Context { analysis: Arc::new(excerpt), diagnostics, version, ..earlier.without_diagnostics() };
        Some(Draft { earlier: earlier.clone(), excerpt, old_lines, new_lines })
    }

    pub(super) fn excerpt(&self) -> &Context {
        &self.excerpt
    }

    /// How the draft's lines have moved. The draft finds the edit by comparing texts, so among equal lines it may
    /// choose another place than the client did.
    pub(super) fn shift(&self) -> Shift {
        Shift::of_lines(self.old_lines.clone(), self.new_lines.end)
    }

    /// Whether a diagnostic of the earlier analysis, at its place there, is on a line that the edit left alone.
    pub(super) fn spares(&self, earlier: &Diagnostic) -> bool {
        !self.old_lines.contains(&earlier.range.start.line)
    }

    /// `moved` are the assembler's diagnostics of the earlier analysis, at their places in the new text.
    pub(super) fn errors_on_edited_lines(&self, moved: &[Placed]) -> impl Iterator<Item = Placed> {
        let stays = |old: &&Placed| {
            self.new_lines.contains(&old.range.start.line)
                && !matches!(&old.code, Some(NumberOrString::String(code)) if Recheck::replaces(code))
        };
        moved.iter().filter(stays).cloned().chain(diagnostics::all(&self.excerpt, 0))
    }

    /// A context for completion and signature help, which read only one line's text and the names that are known there.
    /// `None` for a line past the earlier text's end.
    pub(super) fn with_retyped(&self, line: u32) -> Option<Context> {
        let context = self.with_names_at(line);
        (context.retyped.as_ref()?.was_at < context.document().line_count()).then_some(context)
    }

    /// The earlier analysis, with the line's new text in it.
    fn with_names_at(&self, line: u32) -> Context {
        let (old, new) = (self.earlier.document(), self.excerpt.document());
        let is_above_edit =
            line < self.new_lines.end && (self.new_lines.start..line).all(|above| old.line(above) == new.line(above));
        let moved =
            line.saturating_add(self.old_lines.end).saturating_sub(self.new_lines.end).max(self.old_lines.start);
        let was_at = if is_above_edit { line } else { moved };
        let retyped = RetypedLine { was_at, is_at: line, text: new.line(line).to_owned() };
        Context { retyped: Some(retyped), ..self.earlier.without_diagnostics() }
    }

    /// A context for a hover, which needs the line's assembled instruction.
    pub(super) fn with_instruction_at(&self, line: u32) -> Context {
        if !self.new_lines.contains(&line) {
            return self.with_names_at(line);
        }
        let retyped = RetypedLine { was_at: line, is_at: line, text: self.excerpt.line(line).to_owned() };
        Context { retyped: Some(retyped), ..self.excerpt.without_diagnostics() }
    }
}
