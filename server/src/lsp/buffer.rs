//! The text of an open document: a rope that takes the client's edits, and the lines that analysis reads.

use std::borrow::Cow;

use amdgcn_analysis::Document;
use ropey::Rope;
use tower_lsp_server::ls_types::{Position, TextDocumentContentChangeEvent};

use super::position::Encoding;

pub(super) struct Buffer {
    rope: Rope,
    document: Document,
}

impl Buffer {
    pub(super) fn new(text: &str) -> Buffer {
        Buffer { rope: Rope::from_str(text), document: Document::new(text) }
    }

    pub(super) fn document(&self) -> &Document {
        &self.document
    }

    pub(super) fn apply(&mut self, change: &TextDocumentContentChangeEvent, encoding: Encoding) {
        let Some(range) = change.range else { return *self = Buffer::new(&change.text) };
        let [start, end] = [range.start, range.end].map(|position| self.char_at(position, encoding));
        let (start, end) = (start.min(end), start.max(end));
        // From the line before, because a new `\n` may join the `\r` that ends it.
        let first = self.rope.char_to_line(start).saturating_sub(1);
        let old_end = self.rope.char_to_line(end) + 1;
        let lines_after = self.rope.len_lines() - old_end;
        self.rope.remove(start..end);
        self.rope.insert(start, &change.text);
        let lines = self.rope.lines_at(first).take(self.rope.len_lines() - lines_after - first);
        self.document.replace_lines(first as u32..old_end as u32, lines.map(Cow::from));
    }

    /// A position past the end of a line or of the text stands for that end.
    fn char_at(&self, position: Position, encoding: Encoding) -> usize {
        if position.line >= self.document.line_count() {
            return self.rope.len_chars();
        }
        let offset = encoding.offset(self.document.line(position.line), position.character);
        self.rope.byte_to_char(self.rope.line_to_byte(position.line as usize) + offset as usize)
    }
}

#[cfg(test)]
mod tests {
    use tower_lsp_server::ls_types::Range;

    use super::*;

    /// Walks the text as the protocol describes it.
    fn offset_in(text: &str, position: Position, encoding: Encoding) -> usize {
        let (mut line, mut column) = (0, 0);
        for (offset, character) in text.char_indices() {
            column += if encoding == Encoding::Utf8 { character.len_utf8() } else { character.len_utf16() };
            if line == position.line && (column > position.character as usize || "\r\n".contains(character)) {
                return offset;
            }
            if character == '\n' || (character == '\r' && !text[offset..].starts_with("\r\n")) {
                (line, column) = (line + 1, 0);
            }
        }
        text.len()
    }

    #[test]
    fn edits_match_a_plain_string() {
        let pieces = ["s_nop 0", " ", "é", "😀", "\n", "\r", "\r\n", "\u{2028}", "\x0c"];
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let encoding = if seed % 2 == 0 { Encoding::Utf8 } else { Encoding::Utf16 };
            let (mut buffer, mut plain) = (Buffer::new(""), String::new());
            for _ in 0..300 {
                let line = random.u32(..buffer.document.line_count() + 2);
                let ends = [0, random.u32(..2)].map(|down| Position::new(line + down, random.u32(..12)));
                let text: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
                let [start, end] = ends.map(|position| offset_in(&plain, position, encoding));
                plain.replace_range(start.min(end)..start.max(end), &text);
                let range = Some(Range::new(ends[0], ends[1]));
                buffer.apply(&TextDocumentContentChangeEvent { range, range_length: None, text }, encoding);
                assert_eq!(buffer.rope, plain, "seed {seed}");
                assert!(buffer.document.lines().eq(Document::new(&plain).lines()), "seed {seed}: {plain:?}");
            }
        }
    }
}
