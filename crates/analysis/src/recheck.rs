//! The assembler's diagnostics straight after an edit, before the whole file is analysed again.

use std::ops::Range;

use amdgcn_assembler::{Document, FileId, Reassembly};

use crate::{Analysis, Diagnostic};

/// What an edit changes. Every other diagnostic stands, and moves with its line.
#[derive(Clone, Debug)]
pub struct Recheck {
    /// The lines that the edit replaced, as numbered in the analysed text.
    pub old_lines: Range<u32>,
    /// The lines that replaced them, as numbered in the edited text. Both ranges start on the same line.
    pub new_lines: Range<u32>,
    /// The assembler's diagnostics on the new lines.
    pub diagnostics: Vec<Diagnostic>,
    /// An analysis of the new lines alone, which has the edited text and knows only the names that they mention.
    pub excerpt: Analysis,
}

impl Recheck {
    /// Whether a diagnostic on the old lines with this code gives way to [`Recheck::diagnostics`]. Those of lints,
    /// descriptors, a branch's range and the choice of target stay until the whole file is analysed.
    pub fn replaces(code: &str) -> bool {
        Reassembly::renews(code)
    }

    /// Takes the same time in a file of any size. `document` is a later version of the main file, by any number of edits.
    /// `None` if they may change what is found on other lines, as a new value for a symbol does.
    pub fn of(analysis: &Analysis, document: &Document) -> Option<Recheck> {
        let Reassembly { old_lines, new_lines, excerpt, .. } = analysis.program().reassemble(document)?;
        let marks = analysis.source_marks(FileId::MAIN).map(|marks| marks.after_edit(old_lines.end, new_lines.end));
        let excerpt = Analysis::of(excerpt).with_source_marks(marks);
        Some(Recheck {
            old_lines,
            new_lines,
            diagnostics: excerpt.report(FileId::MAIN, usize::MAX).diagnostics,
            excerpt,
        })
    }
}
