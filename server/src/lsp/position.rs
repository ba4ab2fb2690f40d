//! Between the client's columns and byte offsets into a line, and how an edit moves the client's positions.

use amdgcn_syntax::Span;
use tower_lsp_server::ls_types::{ClientCapabilities, Position, PositionEncodingKind, Range};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub(super) fn chosen_for(client: &ClientCapabilities) -> Encoding {
        let offered = client.general.as_ref().and_then(|general| general.position_encodings.as_deref());
        if offered.unwrap_or_default().contains(&PositionEncodingKind::UTF8) { Encoding::Utf8 } else { Encoding::Utf16 }
    }

    pub(super) fn kind(self) -> PositionEncodingKind {
        match self {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }
    }

    fn width(self, character: char) -> u32 {
        match self {
            Encoding::Utf8 => character.len_utf8() as u32,
            Encoding::Utf16 => character.len_utf16() as u32,
        }
    }

    /// The client's column for a byte offset into `line`.
    pub(crate) fn column(self, line: &str, offset: u32) -> u32 {
        if self == Encoding::Utf8 && line.is_char_boundary(offset as usize) {
            return offset;
        }
        // Checking for ASCII takes many bytes at a time, which counts on a line with thousands of references.
        if line.get(..offset as usize).is_some_and(str::is_ascii) {
            return offset;
        }
        let before = line.char_indices().take_while(|&(start, _)| start < offset as usize);
        before.map(|(_, character)| self.width(character)).sum()
    }

    /// The byte offset for a client's column. One inside a character goes to its start, one past the end to the end.
    pub(crate) fn offset(self, line: &str, column: u32) -> u32 {
        let mut end = 0;
        let found = line.char_indices().find(|&(_, character)| {
            end += self.width(character);
            end > column
        });
        found.map_or(line.len(), |(start, _)| start) as u32
    }

    pub(crate) fn range(self, text: &str, line: u32, span: Span) -> Range {
        Range::new(Position::new(line, self.column(text, span.start)), Position::new(line, self.column(text, span.end)))
    }
}

/// What an edit did to the positions of a text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift {
    pub(super) replaced: Range,
    /// Where the new text ends.
    pub(super) new_end: Position,
}

impl Shift {
    /// Whole lines give way to others, which end before line `new_end`.
    pub(super) fn of_lines(replaced: std::ops::Range<u32>, new_end: u32) -> Shift {
        let [start, old_end, new_end] = [replaced.start, replaced.end, new_end].map(|line| Position::new(line, 0));
        Shift { replaced: Range::new(start, old_end), new_end }
    }

    /// Moves the range to where its text now is, and tells whether any of that is left.
    pub(super) fn apply(self, range: &mut Range) -> bool {
        let end = if range.end <= self.replaced.start { range.end } else { self.moved_position(range.end) };
        let start = self.moved_position(range.start);
        let is_left = start < end || range.start == range.end;
        *range = Range::new(start, end.max(start));
        is_left
    }

    fn moved_position(self, position: Position) -> Position {
        let (old, new) = (self.replaced.end, self.new_end);
        if position < self.replaced.start {
            position
        } else if position < old {
            position.min(new)
        } else if position.line == old.line {
            Position::new(new.line, position.character - old.character + new.character)
        } else {
            Position::new(position.line - old.line + new.line, position.character)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_the_units_of_the_encoding() {
        assert_eq!([0, 2, 6, 7, 99].map(|offset| Encoding::Utf16.column("é😀x", offset)), [0, 1, 3, 4, 4]);
        assert_eq!([0, 1, 2, 3, 99].map(|column| Encoding::Utf16.offset("é😀x", column)), [0, 2, 2, 6, 7]);
        assert_eq!([1, 2, 5, 6, 99].map(|column| Encoding::Utf8.offset("é😀x", column)), [0, 2, 2, 6, 7]);
    }

    #[test]
    fn a_range_moves_with_its_text() {
        let range = |[a, b, c, d]: [u32; 4]| Range::new(Position::new(a, b), Position::new(c, d));
        for (replaced, (line, column), expected) in [
            ([0, 0, 0, 0], (2, 0), Some([7, 4, 7, 8])),
            ([5, 4, 5, 4], (6, 2), Some([6, 2, 6, 6])),
            ([5, 8, 5, 8], (5, 9), Some([5, 4, 5, 8])),
            ([5, 5, 5, 6], (5, 5), Some([5, 4, 5, 7])),
            ([5, 0, 6, 0], (6, 0), Some([5, 4, 5, 8])),
            ([5, 0, 6, 0], (5, 0), None),
            ([6, 0, 9, 0], (6, 0), Some([5, 4, 5, 8])),
        ] {
            let shift = Shift { replaced: range(replaced), new_end: Position::new(line, column) };
            let mut moved = range([5, 4, 5, 8]);
            assert_eq!(shift.apply(&mut moved).then_some(moved), expected.map(range), "{shift:?}");
        }
    }
}
