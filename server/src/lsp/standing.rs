//! The warnings that the lints gave last. They move with their text and stand in until the lints have run again, so
//! that they do not vanish for a moment at each keystroke.

use std::collections::HashSet;

use tower_lsp_server::ls_types::{Diagnostic, Uri};

use super::position::Shift;

#[derive(Default)]
pub(super) struct StandingWarnings(Vec<Diagnostic>);

impl StandingWarnings {
    /// Keeps what the lints added to the assembler's diagnostics.
    pub(super) fn replace(&mut self, mut all: Vec<Diagnostic>, assembled: &[Diagnostic]) {
        let known: HashSet<_> = assembled.iter().map(|diagnostic| (diagnostic.range, &diagnostic.message)).collect();
        all.retain(|diagnostic| !known.contains(&(diagnostic.range, &diagnostic.message)));
        self.0 = all;
    }

    /// `edited` is the document's own URI.
    pub(super) fn follow(&mut self, shift: Shift, edited: &Uri) {
        self.0.retain_mut(|warning| {
            for notes in warning.related_information.iter_mut() {
                notes.retain_mut(|note| {
                    note.location.uri != *edited
                        || shift.moved(note.location.range).map(|range| note.location.range = range).is_some()
                });
            }
            // One without a code is about the whole file.
            warning.code.is_none() || shift.moved(warning.range).map(|range| warning.range = range).is_some()
        });
    }

    /// The assembler's diagnostics, and as many of the warnings as `limit` leaves room for, in the order of the text.
    pub(super) fn with<'a>(&'a self, assembled: &'a [Diagnostic], limit: usize) -> Vec<&'a Diagnostic> {
        let room = limit.saturating_sub(assembled.len());
        let notice = self.0.iter().filter(|warning| warning.code.is_none() && room > 0);
        let warnings = self.0.iter().filter(|warning| warning.code.is_some()).take(room);
        let mut all: Vec<_> = notice.chain(assembled).chain(warnings).collect();
        all.sort_by_key(|diagnostic| diagnostic.range.start);
        all
    }
}
