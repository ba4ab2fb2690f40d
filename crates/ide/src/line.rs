//! One line as it is written, whether or not it is ever assembled.

use std::ops::Deref;

use amdgcn_assembler::directive::Directive;
use amdgcn_assembler::{FileId, Location};
use amdgcn_syntax::{LexState, LineTree, Span};
pub(super) use amdgcn_syntax::{is_name_character, name_length, span_of};

/// A [`LineTree`] that knows where it stands.
pub(super) struct SourceLine<'a> {
    pub(super) file: FileId,
    pub(super) number: u32,
    tree: LineTree<'a>,
}

impl<'a> Deref for SourceLine<'a> {
    type Target = LineTree<'a>;

    fn deref(&self) -> &LineTree<'a> {
        &self.tree
    }
}

impl<'a> SourceLine<'a> {
    pub(super) fn new(file: FileId, number: u32, text: &'a str, state: LexState) -> SourceLine<'a> {
        SourceLine { file, number, tree: LineTree::parse(text, state) }
    }

    pub(super) fn location(&self, span: Span) -> Location {
        Location { file: self.file, line: self.number, span }
    }

    pub(super) fn directive(&self) -> Option<Directive> {
        Some(self.operation()).filter(|word| word.starts_with('.')).map(Directive::named)
    }

    /// The statement, with any white space up to a column after its start, and that column's offset into it.
    pub(super) fn statement_up_to(&self, column: u32) -> (&'a str, u32) {
        let Span { start, end } = self.statement();
        (Span { start, end: end.max(column) }.text(self.text), column - start)
    }

    /// The words of the comment that follows the code.
    pub(super) fn comment(&self) -> &'a str {
        self.comment_words().text(self.text)
    }
}

/// Whether the column is inside the span or at its end, where a cursor stands after typing it.
pub(super) fn touches(span: Span, column: u32) -> bool {
    (span.start..=span.end).contains(&column)
}
