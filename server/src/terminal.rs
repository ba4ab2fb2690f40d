//! Keeps the control characters of a source or a file name from the terminal, which would obey them. Each is spelt as
//! in JSON, so that JSON output keeps its meaning.

use std::io::{self, Write};

/// For a name that goes into coloured text, where [`Guarded`] cannot tell its colours from ours.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|it| if it.is_control() && it != '\t' { spelt(it as u8) } else { it.to_string() }).collect()
}

/// Passes on text, its white space and its colours, and no other control character.
pub(crate) struct Guarded<W: Write> {
    stream: W,
    /// An escape sequence or a character may come in pieces, so only whole lines are looked at.
    unfinished_line: Vec<u8>,
}

impl<W: Write> Guarded<W> {
    pub(crate) fn new(stream: W) -> Guarded<W> {
        Guarded { stream, unfinished_line: Vec::new() }
    }

    fn pass_on(&mut self) -> io::Result<()> {
        let text = std::mem::take(&mut self.unfinished_line);
        let mut rest = &text[..];
        while let Some((start, length)) = first_control(rest) {
            self.stream.write_all(&rest[..start])?;
            self.stream.write_all(spelt(rest[start + length - 1]).as_bytes())?;
            rest = &rest[start + length..];
        }
        self.stream.write_all(rest)
    }
}

impl<W: Write> Write for Guarded<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let end = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        if end > 0 {
            self.unfinished_line.extend(&bytes[..end]);
            self.pass_on()?;
        }
        self.unfinished_line.extend(&bytes[end..]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on().and_then(|()| self.stream.flush())
    }
}

impl<W: Write> Drop for Guarded<W> {
    fn drop(&mut self) {
        // A caller that cares about a failure to write has flushed already.
        let _ = self.flush();
    }
}

fn first_control(text: &[u8]) -> Option<(usize, usize)> {
    let mut suspects = text.iter().enumerate().filter(|(_, byte)| !matches!(byte, b' '..=b'~'));
    suspects.find_map(|(at, _)| Some((at, control_length(&text[at..])?)))
}

/// The bytes of the control character that `text` starts with, unless it is one that may pass.
fn control_length(text: &[u8]) -> Option<usize> {
    let is_colour = |rest: &[u8]| rest.iter().find(|byte| !matches!(byte, b'0'..=b'9' | b';')) == Some(&b'm');
    match text {
        [b'\t' | b'\n' | b'\x0c', ..] | [b'\r', b'\n', ..] => None,
        [b'\x1b', b'[', rest @ ..] if is_colour(rest) => None,
        [..0x20 | 0x7f, ..] => Some(1),
        [0xc2, 0x80..0xa0, ..] => Some(2),
        _ => None,
    }
}

fn spelt(control: u8) -> String {
    format!("\\u{control:04x}")
}
