//! The places in a macro's body that are substituted, and the way back from a substituted line.

use crate::{Span, SpanMap};

/// Whether the character can be part of a macro parameter's name. Unlike in a symbol's name, `?` cannot.
pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '$')
}

/// The length of the name that `text` starts with.
#[inline]
pub fn name_length(text: &str) -> usize {
    text.bytes().position(|byte| !is_name_character(byte.into())).unwrap_or(text.len())
}

/// What a backslash starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Substitute<'a> {
    /// `\name`. It stays as it is unless a parameter has the name, which may be empty.
    Parameter(&'a str),
    /// `\@`: the number of calls of all macros so far.
    AllCalls,
    /// `\+`: the number of calls of this macro, or of rounds of this repeat, so far.
    OwnCalls,
    /// `\()`: nothing. It ends a name.
    Separator,
}

impl<'a> Substitute<'a> {
    /// What `text` starts with, and its length.
    #[inline]
    pub fn read(text: &'a str) -> Option<(Substitute<'a>, usize)> {
        Some(match text.as_bytes() {
            [b'\\', b'@', ..] => (Substitute::AllCalls, 2),
            [b'\\', b'+', ..] => (Substitute::OwnCalls, 2),
            [b'\\', b'(', b')', ..] => (Substitute::Separator, 3),
            [b'\\', ..] => {
                let length = 1 + name_length(&text[1..]);
                (Substitute::Parameter(&text[1..length]), length)
            }
            _ => return None,
        })
    }
}

/// All of them in `text`, also those in strings and comments.
pub fn substitutes(text: &str) -> impl Iterator<Item = (Substitute<'_>, Span)> {
    text.match_indices('\\').filter_map(|(start, _)| {
        Substitute::read(&text[start..]).map(|(substitute, length)| (substitute, Span::new(start, start + length)))
    })
}

/// The length of the run of substitutes and name characters that `text` starts with.
pub(crate) fn pasted_length(text: &str) -> usize {
    let mut end = 0;
    while let Some((_, length)) = Substitute::read(&text[end..]) {
        end += length;
        end += name_length(&text[end..]);
    }
    end
}

/// The map from `expanded` to the span `written` of `line`, which it was made from by any number of substitutions.
///
/// It needs no arguments, so the assembler keeps none. The text between substitutes survives in order, and a piece of it
/// whose earliest and latest possible places in `expanded` agree is known to stand there. One that could stand in
/// several, like the `+` of `\a+\b` in `x+1+y`, is mapped together with the substitutes around it.
pub fn map_substitution(line: &str, written: Span, expanded: &str) -> SpanMap {
    let text = written.text(line);
    let mut survivors = Vec::new();
    let mut position = 0;
    for (_, span) in substitutes(text) {
        // Substitutes that touch have nothing between them to tell them apart.
        if survivors.is_empty() || position < span.start as usize {
            survivors.push(Span::new(position, span.start as usize));
        }
        position = span.end as usize;
    }
    survivors.push(Span::new(position, text.len()));
    let placed = match text == expanded {
        true => vec![(Span::new(0, text.len()), 0)],
        false => place(text, &survivors, expanded).unwrap_or_else(|| place_ends(text, expanded)),
    };

    let mut map = SpanMap::default();
    let in_line = |start: u32, end: u32| Span { start: written.start + start, end: written.start + end };
    let mut previous: Option<(Span, usize)> = None;
    for (span, start) in placed {
        if let Some((last, last_start)) = previous.replace((span, start)) {
            map.push_replacement(in_line(last.end, span.start), start - last_start - last.range().len());
        }
        map.push_copy(in_line(span.start, span.end));
    }
    map
}

/// The survivors whose places are certain, the first and the last among them, each with its start in `expanded`.
fn place(text: &str, survivors: &[Span], expanded: &str) -> Option<Vec<(Span, usize)>> {
    let [first, ref middle @ .., last] = *survivors else { return None };
    let inside = expanded.strip_prefix(first.text(text))?.strip_suffix(last.text(text))?;
    let (mut earliest, mut position) = (Vec::with_capacity(middle.len()), 0);
    for span in middle {
        let start = position + inside[position..].find(span.text(text))?;
        earliest.push(start);
        position = start + span.range().len();
    }
    let mut placed = vec![(last, first.end as usize + inside.len())];
    let mut latest = inside.len();
    for (&span, earliest) in middle.iter().zip(earliest).rev() {
        latest = inside[..latest].rfind(span.text(text))?;
        placed.extend((latest == earliest).then_some((span, first.end as usize + latest)));
    }
    placed.push((first, 0));
    placed.reverse();
    Some(placed)
}

/// Where more has changed, as under `.altmacro` or the C preprocessor: the whole words that both start and end with.
fn place_ends(text: &str, expanded: &str) -> Vec<(Span, usize)> {
    let is_same = |(one, other): &(char, char)| one == other;
    let bytes = |(character, _): (char, char)| character.len_utf8();
    let is_inside_word = |text: &str, offset: usize| {
        text[..offset].ends_with(|c| is_name_character(c) || c == '\\') && text[offset..].starts_with(is_name_character)
    };
    let mut prefix: usize = text.chars().zip(expanded.chars()).take_while(is_same).map(bytes).sum();
    while is_inside_word(text, prefix) || is_inside_word(expanded, prefix) {
        prefix -= 1;
    }
    let from_the_end = text[prefix..].chars().rev().zip(expanded[prefix..].chars().rev());
    let mut suffix: usize = from_the_end.take_while(is_same).map(bytes).sum();
    while is_inside_word(text, text.len() - suffix) || is_inside_word(expanded, expanded.len() - suffix) {
        suffix -= 1;
    }
    vec![(Span::new(0, prefix), 0), (Span::new(text.len() - suffix, text.len()), expanded.len() - suffix)]
}
