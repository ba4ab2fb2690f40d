//! The text of an open document, which takes the client's edits.
//!
//! The text is held once, as the lines that analysis reads. They have lost their line breaks, which a rope keeps.

use std::borrow::Cow;

use amdgcn_assembler::Document;
use ropey::Rope;
use tower_lsp_server::ls_types::{Position, Range, TextDocumentContentChangeEvent};

use super::position::{Encoding, Shift};

pub(super) struct Buffer {
    document: Document,
    /// The line endings of the text. Each line's own text is one space here, so that a `\r` never joins the `\n` of an
    /// empty next line.
    breaks: Rope,
}

impl Buffer {
    pub(super) fn new(text: &str) -> Buffer {
        Buffer { document: Document::new(text), breaks: Rope::from_str(&breaks_of(text)) }
    }

    pub(super) fn document(&self) -> &Document {
        &self.document
    }

    pub(super) fn apply(&mut self, change: &TextDocumentContentChangeEvent, encoding: Encoding) -> Shift {
        let Some(range) = change.range else {
            let old = std::mem::replace(self, Buffer::new(&change.text));
            let (replaced, new) = old.document.difference(&self.document);
            return Shift::of_lines(replaced, new.end);
        };
        let [start, end] = [range.start, range.end].map(|position| self.point(position, encoding));
        let ((start_line, start), (end_line, end)) = (start.min(end), start.max(end));
        let (head, tail) = (&self.document.line(start_line)[..start], &self.document.line(end_line)[end..]);
        // The lines are split again from the one before the edit, because a new `\n` may join the `\r` that ends that
        // line.
        let first = start_line.saturating_sub(1);
        let above = if first < start_line { [self.document.line(first), self.break_of(first)] } else { ["", ""] };
        let text = [above[0], above[1], head, &change.text, tail, self.break_of(end_line)].concat();
        let lines = Rope::from_str(&text);
        let count = lines.len_lines() - usize::from(!self.break_of(end_line).is_empty());

        let column = |text: &str| encoding.column(text, u32::MAX);
        let last_line = Cow::from(lines.line(count - 1));
        let new_end = column(last_line.trim_end_matches(['\r', '\n'])).saturating_sub(column(tail));
        let old_end = Position::new(end_line, column(&self.document.line(end_line)[..end]));
        let replaced = Range::new(Position::new(start_line, column(head)), old_end);

        let [from, to] = [first, end_line + 1].map(|line| self.breaks.line_to_char(line as usize));
        self.breaks.remove(from..to);
        self.breaks.insert(from, &breaks_of(&text));
        self.document.replace_lines(first..end_line + 1, lines.lines().take(count).map(Cow::from));
        Shift { replaced, new_end: Position::new(first + count as u32 - 1, new_end) }
    }

    /// A line and a byte offset into it. A position past the end of a line or of the text stands for that end.
    fn point(&self, position: Position, encoding: Encoding) -> (u32, usize) {
        let last = self.document.line_count() - 1;
        let (line, column) = if position.line > last { (last, u32::MAX) } else { (position.line, position.character) };
        (line, encoding.offset(self.document.line(line), column) as usize)
    }

    /// Empty for the last line.
    fn break_of(&self, line: u32) -> &'static str {
        let kept = Cow::from(self.breaks.line(line as usize));
        ["\r\n", "\n", "\r"].into_iter().find(|line_break| kept.ends_with(line_break)).unwrap_or("")
    }
}

fn breaks_of(text: &str) -> String {
    let mut breaks = String::new();
    for (offset, line_break) in text.match_indices(['\r', '\n']) {
        let ends_pair = line_break == "\n" && text[..offset].ends_with('\r');
        breaks.extend([if ends_pair { "" } else { " " }, line_break]);
    }
    breaks
}

#[cfg(test)]
mod tests {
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
                assert_eq!(buffer.breaks, breaks_of(&plain), "seed {seed}");
                assert!(buffer.document.lines().eq(Document::new(&plain).lines()), "seed {seed}: {plain:?}");
            }
        }
    }
}
