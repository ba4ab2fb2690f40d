//! Splits one line into tokens, as llvm-mc does for AMDGPU. Comments and white space leave no token
//! here, since the assembler passes over them; [`crate::LineTree`] keeps them.

use crate::{Span, Token, TokenKind};

pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A table of the bytes that match a pattern.
macro_rules! byte_class {
    ($pattern:pat) => {{
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = matches!(byte as u8, $pattern);
            byte += 1;
        }
        table
    }};
}

static IS_IDENTIFIER: [bool; 256] = byte_class!(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'?');
/// Bytes that may start a comment, hide one, or be skipped like a byte order mark.
static NEEDS_LEXING: [bool; 256] = byte_class!(b';' | b'/' | b'#' | b'"' | b'\'' | 0 | 0x80..);

/// What a line inherits from the line before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LexState {
    #[default]
    Code,
    BlockComment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comment {
    /// The comment's span, with the marks that open and close it.
    pub span: Span,
    /// This is a `/* */` comment, or the part of one that stands on this line.
    pub is_block: bool,
    /// The comment ends with `*/`. Any other comment runs to the end of the line.
    pub is_closed: bool,
}

/// Appends the tokens of `line` and returns the state that the next line starts in.
pub fn lex_line(line: &str, state: LexState, tokens: &mut Vec<Token>) -> LexState {
    lex_with_comments(line, state, tokens, |_| {})
}

#[inline]
pub(crate) fn lex_with_comments(
    line: &str,
    state: LexState,
    tokens: &mut Vec<Token>,
    mut keep: impl FnMut(Comment),
) -> LexState {
    let bytes = line.as_bytes();
    let first_token = tokens.len();
    let mut start = if line.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    if state == LexState::BlockComment {
        let Some(end) = block_comment(line, start, start, &mut keep) else { return LexState::BlockComment };
        start = end;
    }
    while let Some(&byte) = bytes.get(start) {
        let next = bytes.get(start + 1).copied().unwrap_or(0);
        let (kind, end) = match byte {
            b' ' | b'\t' | b'\r' | b'\n' | 0 => {
                start += 1;
                continue;
            }
            b';' => break,
            b'/' if next == b'/' => break,
            b'#' if tokens[first_token..].last().is_none_or(|token| token.kind == TokenKind::Colon) => break,
            b'/' if next == b'*' => {
                let Some(end) = block_comment(line, start, start + 2, &mut keep) else { return LexState::BlockComment };
                start = end;
                continue;
            }
            b'0'..=b'9' => number(bytes, start),
            b'.' if starts_fraction(bytes, start) => (TokenKind::Real, real_end(bytes, start + 1)),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' | b'$' => {
                (TokenKind::Identifier, skip(bytes, start + 1, is_identifier_byte))
            }
            b'"' => string(bytes, start),
            b'\'' => character(bytes, start),
            _ => match punctuation(byte, next) {
                Some((kind, length)) => (kind, start + length),
                None => (TokenKind::Other, start + line[start..].chars().next().map_or(1, char::len_utf8)),
            },
        };
        tokens.push(Token { kind, span: Span::new(start, end) });
        start = end;
    }
    if start < line.len() {
        keep(Comment { span: Span::new(start, line.len()), is_block: false, is_closed: false });
    }
    LexState::Code
}

/// Keeps the comment that begins at `start`, with its words from `inside` on. Returns its end if it closes on this line.
fn block_comment(line: &str, start: usize, inside: usize, keep: &mut impl FnMut(Comment)) -> Option<usize> {
    let end = line[inside..].find("*/").map(|close| inside + close + 2);
    keep(Comment { span: Span::new(start, end.unwrap_or(line.len())), is_block: true, is_closed: end.is_some() });
    end
}

/// The part of `line` from its first token to the end of its last, and the state that the next line starts in.
/// `tokens` is scratch space, which only lines with strings or block comments need.
pub fn code_of_line(line: &str, state: LexState, tokens: &mut Vec<Token>) -> (Span, LexState) {
    let bytes = line.as_bytes();
    let stop = skip(bytes, 0, |byte| !NEEDS_LEXING[usize::from(byte)]);
    let is_plain = matches!(bytes[stop..], [] | [b';', ..] | [b'/', b'/', ..]);
    if state == LexState::Code && is_plain {
        let code = line[..stop].trim_end_matches([' ', '\t']);
        return (Span::new(code.len() - code.trim_start_matches([' ', '\t']).len(), code.len()), state);
    }
    tokens.clear();
    let state = lex_line(line, state, tokens);
    (tokens.first().zip(tokens.last()).map_or(Span::default(), |(first, last)| first.span.to(last.span)), state)
}

fn is_identifier_byte(byte: u8) -> bool {
    IS_IDENTIFIER[usize::from(byte)]
}

fn skip(bytes: &[u8], mut position: usize, accept: impl Fn(u8) -> bool) -> usize {
    while position < bytes.len() && accept(bytes[position]) {
        position += 1;
    }
    position
}

/// `.5` is a number and `.5x` a name.
fn starts_fraction(bytes: &[u8], dot: usize) -> bool {
    let end = skip(bytes, dot + 1, |byte| byte.is_ascii_digit());
    end > dot + 1 && bytes.get(end).is_none_or(|&byte| !is_identifier_byte(byte) || matches!(byte, b'e' | b'E'))
}

fn exponent_end(bytes: &[u8], position: usize, letter: u8) -> usize {
    if bytes.get(position).map(u8::to_ascii_lowercase) != Some(letter) {
        return position;
    }
    let sign = usize::from(matches!(bytes.get(position + 1), Some(b'+' | b'-')));
    skip(bytes, position + 1 + sign, |byte| byte.is_ascii_digit())
}

fn real_end(bytes: &[u8], fraction: usize) -> usize {
    exponent_end(bytes, skip(bytes, fraction, |byte| byte.is_ascii_digit()), b'e')
}

fn number(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    let lower = |position: usize| bytes.get(position).map_or(0, u8::to_ascii_lowercase);
    let mut end = match (bytes[start], lower(start + 1)) {
        (b'0', b'x') => {
            let end = skip(bytes, start + 2, |byte| byte.is_ascii_hexdigit());
            match lower(end) {
                b'.' => {
                    let fraction_end = skip(bytes, end + 1, |byte| byte.is_ascii_hexdigit());
                    return (TokenKind::Real, exponent_end(bytes, fraction_end, b'p'));
                }
                b'p' => return (TokenKind::Real, exponent_end(bytes, end, b'p')),
                _ => end,
            }
        }
        (b'0', b'b') if lower(start + 2).is_ascii_digit() => skip(bytes, start + 2, |byte| byte.is_ascii_digit()),
        _ => {
            let end = skip(bytes, start, |byte| byte.is_ascii_digit());
            match lower(end) {
                b'.' => return (TokenKind::Real, real_end(bytes, end + 1)),
                b'e' if bytes[start] != b'0' => return (TokenKind::Real, real_end(bytes, end)),
                _ => end,
            }
        }
    };
    for suffix in *b"ull" {
        end += usize::from(lower(end) == suffix);
    }
    (TokenKind::Integer, end)
}

fn string(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    let mut position = start + 1;
    while let Some(&byte) = bytes.get(position) {
        match byte {
            b'"' => return (TokenKind::String, position + 1),
            b'\\' => position += 2,
            _ => position += 1,
        }
    }
    (TokenKind::Other, bytes.len())
}

fn character(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    match &bytes[start + 1..] {
        [b'\\', _, b'\'', ..] => (TokenKind::Integer, start + 4),
        [_, b'\'', ..] => (TokenKind::Integer, start + 3),
        _ => (TokenKind::Other, start + 1),
    }
}

fn punctuation(byte: u8, next: u8) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    Some(match (byte, next) {
        (b'&', b'&') => (AmpAmp, 2),
        (b'|', b'|') => (PipePipe, 2),
        (b'=', b'=') => (EqualEqual, 2),
        (b'!', b'=') | (b'<', b'>') => (NotEqual, 2),
        (b'<', b'=') => (LessEqual, 2),
        (b'<', b'<') => (LessLess, 2),
        (b'>', b'=') => (GreaterEqual, 2),
        (b'>', b'>') => (GreaterGreater, 2),
        (b',', _) => (Comma, 1),
        (b':', _) => (Colon, 1),
        (b'(', _) => (LeftParen, 1),
        (b')', _) => (RightParen, 1),
        (b'[', _) => (LeftBracket, 1),
        (b']', _) => (RightBracket, 1),
        (b'+', _) => (Plus, 1),
        (b'-', _) => (Minus, 1),
        (b'*', _) => (Star, 1),
        (b'/', _) => (Slash, 1),
        (b'%', _) => (Percent, 1),
        (b'~', _) => (Tilde, 1),
        (b'^', _) => (Caret, 1),
        (b'&', _) => (Amp, 1),
        (b'|', _) => (Pipe, 1),
        (b'!', _) => (Exclaim, 1),
        (b'=', _) => (Equal, 1),
        (b'<', _) => (Less, 1),
        (b'>', _) => (Greater, 1),
        (b'@', _) => (At, 1),
        (b'\\', _) => (Backslash, 1),
        _ => return None,
    })
}
