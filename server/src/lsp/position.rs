//! Between the client's columns and byte offsets into a line.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_the_units_of_the_encoding() {
        assert_eq!([0, 2, 6, 7, 99].map(|offset| Encoding::Utf16.column("é😀x", offset)), [0, 1, 3, 4, 4]);
        assert_eq!([0, 1, 2, 3, 99].map(|column| Encoding::Utf16.offset("é😀x", column)), [0, 2, 2, 6, 7]);
        assert_eq!([1, 2, 5, 6, 99].map(|column| Encoding::Utf8.offset("é😀x", column)), [0, 2, 2, 6, 7]);
    }
}
