//! Splits a file into logical lines of preprocessing tokens, as clang does. Any input lexes.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Clang's `assembler-with-cpp`: `$` is no part of a name, and a `#` that means nothing is kept.
    Assembly,
    /// C++ and its relatives, with raw strings and digit separators.
    Cpp,
}

/// One of the texts that a preprocessor has read, numbered from 0 in the order of reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceId(pub u32);

impl SourceId {
    pub const MAIN: SourceId = SourceId(0);
    /// Text that stands in no file: predefined macros, and the results of `#` and `##`.
    pub const MADE: SourceId = SourceId(u32::MAX);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CTokenKind {
    Identifier,
    Number,
    String,
    Character,
    Punctuator,
    /// A quote that is not closed, with the rest of its line.
    Unclosed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CToken {
    pub kind: CTokenKind,
    /// The source in which the token is spelt, which may hold a macro's definition and not its use.
    pub source: SourceId,
    pub span: Span,
    /// The name of the outermost macro whose body gave it. An argument that is written in the call has none.
    pub call: Option<Span>,
    pub follows_space: bool,
    /// The token named a macro inside that macro's own expansion, so it is never expanded.
    pub(super) is_inert: bool,
    /// The token stood where a macro is expanded, and may be one of the build or of a header that is not read.
    pub(super) may_be_macro: bool,
}

const LONG_PUNCTUATORS: [&str; 23] = [
    "...", "<<=", ">>=", "##", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=",
    "*=", "/=", "&=", "|=", "^=",
];
/// The standard's bound on what stands between `R"` and `(`.
const LONGEST_DELIMITER: usize = 16;

/// A position in a text, which each call must be given again.
#[derive(Clone, Copy, Debug)]
pub struct Lexer {
    source: SourceId,
    language: Language,
    position: usize,
}

impl Lexer {
    pub fn new(source: SourceId, language: Language) -> Lexer {
        Lexer { source, language, position: 0 }
    }

    pub(super) fn starting_at(self, position: usize) -> Lexer {
        Lexer { position, ..self }
    }

    pub(super) fn source(self) -> SourceId {
        self.source
    }

    /// Appends the tokens up to a line break that no backslash, comment or raw string hides. Gives the span of that
    /// logical line, or `None` past the end.
    pub fn line(&mut self, text: &str, tokens: &mut Vec<CToken>) -> Option<Span> {
        let (bytes, start) = (text.as_bytes(), self.position);
        if start >= bytes.len() {
            return None;
        }
        let (mut at, mut follows_space) = (start, false);
        while bytes.get(at).is_some_and(|&byte| byte != b'\n') {
            if let Some(end) = splice_end(bytes, at) {
                at = end;
            } else if let Some(end) = blank_end(text, at) {
                (at, follows_space) = (end, true);
            } else {
                let (kind, end) = token_at(text, at, self.language);
                let span = Span::new(at, end);
                tokens.push(CToken {
                    kind,
                    source: self.source,
                    span,
                    call: None,
                    follows_space,
                    is_inert: false,
                    may_be_macro: false,
                });
                (at, follows_space) = (end, false);
            }
        }
        self.position = at + 1;
        Some(Span::new(start, at))
    }
}

/// The end of a backslash and line break at `at`. Clang allows spaces between the two.
pub(super) fn splice_end(bytes: &[u8], at: usize) -> Option<usize> {
    let rest = bytes.get(at..)?.strip_prefix(b"\\")?;
    let spaces = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
    (rest.get(spaces) == Some(&b'\n')).then_some(at + spaces + 2)
}

/// The end of the white space or comment at `at`.
fn blank_end(text: &str, at: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    match bytes[at..] {
        [b' ' | b'\t' | b'\r' | 0 | 0x0b | 0x0c, ..] => Some(at + 1),
        [0xef, 0xbb, 0xbf, ..] => Some(at + 3),
        [b'/', b'*', ..] => Some(text[at + 2..].find("*/").map_or(text.len(), |close| at + close + 4)),
        [b'/', b'/', ..] => {
            let mut end = at;
            while bytes.get(end).is_some_and(|&byte| byte != b'\n') {
                end = splice_end(bytes, end).unwrap_or(end + 1);
            }
            Some(end)
        }
        _ => None,
    }
}

/// The kind and the end of the token that starts at `start`.
pub(super) fn token_at(text: &str, start: usize, language: Language) -> (CTokenKind, usize) {
    let bytes = text.as_bytes();
    let is_cpp = language == Language::Cpp;
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || *byte == b'$' && is_cpp;
    match &bytes[start..] {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let mut end = start + 1;
            loop {
                end += match &bytes[end - 1..] {
                    [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] | [_, b'.', ..] => 1,
                    [_, next, ..] if is_name(next) => 1,
                    [_, b'\'', next, ..] if is_cpp && is_name(next) => 2,
                    _ => return (CTokenKind::Number, end),
                };
            }
        }
        [first, ..] if is_name(first) => {
            let end = start + bytes[start..].iter().take_while(|byte| is_name(byte)).count();
            let is_raw = is_cpp && matches!(&text[start..end], "R" | "u8R" | "uR" | "UR" | "LR");
            is_raw.then(|| raw_string(text, end)).flatten().unwrap_or((CTokenKind::Identifier, end))
        }
        [b'"', ..] => quoted(bytes, start, CTokenKind::String),
        [b'\'', ..] => quoted(bytes, start, CTokenKind::Character),
        rest => {
            let long = LONG_PUNCTUATORS.iter().find(|punctuator| rest.starts_with(punctuator.as_bytes()));
            let one_character = || text[start..].chars().next().map_or(1, char::len_utf8);
            (CTokenKind::Punctuator, start + long.map_or_else(one_character, |punctuator| punctuator.len()))
        }
    }
}

fn quoted(bytes: &[u8], start: usize, kind: CTokenKind) -> (CTokenKind, usize) {
    let (mut at, mut is_escaped) = (start + 1, false);
    while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'\n') {
        if let Some(end) = splice_end(bytes, at) {
            at = end;
            continue;
        }
        at += 1;
        if byte == bytes[start] && !is_escaped {
            return (kind, at);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    (CTokenKind::Unclosed, at)
}

fn raw_string(text: &str, quote: usize) -> Option<(CTokenKind, usize)> {
    let rest = text[quote..].strip_prefix('"')?;
    let open = rest.bytes().take(LONGEST_DELIMITER + 1).position(|byte| byte == b'(')?;
    let closing = format!("){}\"", Some(&rest[..open]).filter(|delimiter| !delimiter.contains([' ', '\n', '\\']))?);
    Some(match rest[open..].find(&closing) {
        Some(close) => (CTokenKind::String, quote + 1 + open + close + closing.len()),
        None => (CTokenKind::Unclosed, text.len()),
    })
}
