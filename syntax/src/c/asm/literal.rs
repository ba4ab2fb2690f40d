//! The values of string literals, with the way back to each character.

use crate::c::lexer::{CToken, CTokenKind, SourceId, splice_end};
use crate::c::texts::Texts;
use crate::{MappedText, Span};

use super::HOLE;

/// A string literal of a template that is spelt in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Literal {
    /// Between the quotes.
    pub(super) inside: Span,
    pub(super) is_raw: bool,
}

impl Literal {
    pub(super) fn of(string: CToken, texts: &Texts) -> Literal {
        let text = texts.of(string);
        let is_raw = !text.starts_with('"');
        let (quote, open) = (text.find('"').unwrap_or(0), text.find('(').filter(|_| is_raw).unwrap_or(0));
        let (before, after) = if is_raw { (open + 1, open - quote + 1) } else { (1, 1) };
        Literal {
            inside: Span { start: string.span.start + before as u32, end: string.span.end - after as u32 },
            is_raw,
        }
    }
}

/// Where a token is best shown in the main file.
pub(super) fn place_of(token: CToken) -> Span {
    token.call.filter(|_| token.source != SourceId::MAIN).unwrap_or(token.span)
}

pub(super) fn push_hole(value: &mut MappedText, source: Span) {
    value.push_replacement(HOLE.encode_utf8(&mut [0; 4]), source);
}

/// Appends the value of a string token.
pub(super) fn push_value(value: &mut MappedText, string: CToken, texts: &Texts) {
    let Some(tokens) = texts.stringified(string) else {
        let Literal { inside, is_raw } = Literal::of(string, texts);
        return push_characters(value, CToken { span: inside, ..string }, !is_raw, texts);
    };
    let mut previous_end = None;
    let mut index = 0;
    while let Some(&(mut token)) = tokens.get(index) {
        let place = place_of(token);
        match previous_end.filter(|_| token.follows_space) {
            Some(end) if end + 1 == place.start => value.push_copy(" ", end as usize),
            Some(end) => value.push_replacement(" ", Span { start: end, end }),
            None => {}
        }
        // Outside quotes `#` leaves a backslash alone, so it begins an escape.
        if let Some(next) =
            tokens.get(index + 1).filter(|next| texts.of(token) == "\\" && next.span.start == token.span.end)
        {
            (token.span, index) = (token.span.to(next.span), index + 1);
        }
        if token.is_inert || token.may_be_macro {
            push_hole(value, place);
        } else {
            push_characters(value, token, token.kind == CTokenKind::Punctuator, texts);
        }
        (previous_end, index) = (Some(place_of(token).end), index + 1);
    }
}

fn push_characters(value: &mut MappedText, token: CToken, has_escapes: bool, texts: &Texts) {
    let text = texts.of(token);
    let mut push = |part: &str, start: usize, end: usize| {
        let source = Span::new(token.span.start as usize + start, token.span.start as usize + end);
        match token.source {
            SourceId::MAIN if part == &text[start..end] => value.push_copy(part, source.start as usize),
            SourceId::MAIN => value.push_replacement(part, source),
            _ => value.push_replacement(part, place_of(token)),
        }
    };
    let mut start = 0;
    while let Some(backslash) = text[start..].find('\\').filter(|_| has_escapes).map(|offset| start + offset) {
        push(&text[start..backslash], start, backslash);
        start = splice_end(text.as_bytes(), backslash).unwrap_or_else(|| {
            let (character, length) = escape(&text[backslash + 1..]);
            push(character.encode_utf8(&mut [0; 4]), backslash, backslash + 1 + length);
            backslash + 1 + length
        });
    }
    push(&text[start..], start, text.len());
}

/// The character that the text after a backslash stands for, and the bytes that it takes.
fn escape(text: &str) -> (char, usize) {
    let number = |skip: usize, most: usize, radix: u32| {
        let digits = text[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let code = u32::from_str_radix(&text[skip..skip + digits], radix).ok();
        (code.and_then(char::from_u32).unwrap_or(HOLE), skip + digits)
    };
    match text.chars().next() {
        None => (HOLE, 0),
        Some('0'..='7') => number(0, 3, 8),
        Some('x' | 'U') => number(1, 8, 16),
        Some('u') => number(1, 4, 16),
        Some('n') => ('\n', 1),
        Some('t') => ('\t', 1),
        Some('r') => ('\r', 1),
        Some('a' | 'b' | 'e' | 'f' | 'v') => (HOLE, 1),
        Some(other) => (other, other.len_utf8()),
    }
}
