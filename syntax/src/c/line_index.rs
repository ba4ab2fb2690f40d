//! Between offsets into a whole file, and lines with columns.

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineIndex {
    /// Where each line starts, and then where one more would.
    starts: Vec<u32>,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let later = text.match_indices('\n').map(|(offset, _)| offset + 1).chain([text.len() + 1]);
        LineIndex { starts: [0].into_iter().chain(later).map(|start| start as u32).collect() }
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        (self.starts.partition_point(|&start| start <= offset).min(self.starts.len() - 1) - 1) as u32
    }

    /// The span of a line without its line break, or `None` past the last line.
    pub fn span_of(&self, line: u32) -> Option<Span> {
        Some(Span { end: self.starts.get(line as usize + 1)? - 1, start: self.starts[line as usize] })
    }

    /// `None` past the line's end.
    pub fn offset(&self, line: u32, column: u32) -> Option<u32> {
        self.span_of(line).and_then(|span| span.start.checked_add(column).filter(|&offset| offset <= span.end))
    }

    /// The line in which a span starts, and the span's columns in that line.
    pub fn place(&self, span: Span) -> (u32, Span) {
        let line = self.line_of(span.start);
        let whole = self.span_of(line).unwrap_or_default();
        (
            line,
            Span {
                start: span.start.min(whole.end) - whole.start,
                end: span.end.max(span.start).min(whole.end) - whole.start,
            },
        )
    }
}
