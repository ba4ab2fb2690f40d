//! Reads one asm statement from expanded tokens.

use super::literal::{Literal, place_of, push_hole, push_value};
use super::{AsmOperand, AsmStatement, OperandPlace, Section};
use crate::c::condition::evaluate;
use crate::c::lexer::{CToken, CTokenKind, SourceId};
use crate::c::texts::Texts;
use crate::{MappedText, Span};

/// The finder puts this text between tokens where an undecided `#if` divides them.
pub(super) const SEAM: &str = "#?";

pub(super) fn is_keyword(word: &str) -> bool {
    matches!(word, "asm" | "__asm" | "__asm__")
}

/// `tokens` start with the keyword. Also gives how many of them the statement takes.
pub(super) fn parse(tokens: &[CToken], texts: &Texts) -> Option<(AsmStatement, usize)> {
    let is_qualifier = |&&token: &&CToken| token.kind == CTokenKind::Identifier && !is_keyword(texts.of(token));
    let open = 1 + tokens[1..].iter().take(3).take_while(is_qualifier).count();
    if texts.at(tokens, open) != "(" {
        return None;
    }
    let (sections, length) = split_sections(&tokens[open..], texts);
    let is_closed = texts.at(tokens, open + length) == ")";
    let keyword = tokens[0];
    let head = keyword.call.unwrap_or(keyword.span);
    let mut statement = AsmStatement { head, is_expanded: keyword.call.is_some(), ..AsmStatement::default() };
    read_template(&mut statement, sections[0].1, texts);
    statement.asm.is_extended = sections.len() > 1;
    statement.asm.has_labels = sections.len() > 4;
    // A macro at the template's end may hold the colons too.
    let ends_unknown = sections[0].1.last().is_some_and(|token| token.kind != CTokenKind::String);
    statement.asm.is_open = !is_closed || sections.len() == 1 && ends_unknown;
    let is_divided = sections[1..].iter().any(|(_, tokens)| tokens.iter().any(|&token| texts.of(token) == SEAM));
    if is_divided || read_lists(&mut statement, &sections, texts).is_none() {
        statement.asm.is_open = true;
    }
    statement.asm.is_extended |= statement.asm.is_open;
    let section = |(opener, tokens): &(CToken, &[CToken])| {
        let last = tokens.last().unwrap_or(opener);
        let is_written = opener.call.is_none() && last.call.is_none();
        is_written.then_some(Section { end: last.span.end, is_empty: tokens.is_empty() })
    };
    statement.sections = sections.iter().map(section).collect::<Option<_>>().filter(|_| !statement.asm.is_open);
    Some((statement, open + length))
}

/// `tokens` start with the `(`. Gives each section with the token that opens it, and the index of the `)` or of whatever
/// else ends the statement.
fn split_sections<'a>(tokens: &'a [CToken], texts: &Texts) -> (Vec<(CToken, &'a [CToken])>, usize) {
    let (mut sections, mut opener, mut start, mut depth) = (Vec::new(), tokens[0], 1, 0);
    let mut index = 1;
    while let Some(&token) = tokens.get(index) {
        match texts.of(token) {
            ")" | ";" | "}" if depth == 0 => break,
            word if is_keyword(word) => break,
            "(" => depth += 1,
            ")" => depth -= 1,
            colons @ (":" | "::") if depth == 0 => {
                sections.push((opener, &tokens[start..index]));
                if colons == "::" {
                    sections.push((CToken { span: Span { end: token.span.end - 1, ..token.span }, ..token }, &[]));
                }
                (opener, start) = (token, index + 1);
            }
            _ => {}
        }
        index += 1;
    }
    sections.push((opener, &tokens[start..index]));
    (sections, index)
}

fn read_template(statement: &mut AsmStatement, tokens: &[CToken], texts: &Texts) {
    let (mut value, mut depth) = (MappedText::default(), 0);
    for &token in tokens {
        depth += i32::from(texts.of(token) == "(");
        if token.kind == CTokenKind::String && depth == 0 {
            if !value.text.is_empty() {
                statement.asm.seams.push(value.text.len() as u32);
            }
            push_value(&mut value, token, texts);
            statement.literals.extend((token.source == SourceId::MAIN).then(|| Literal::of(token, texts)));
        } else if texts.of(token) == SEAM && value.text.trim_end_matches([' ', '\t']).ends_with('\n') {
            // The branches give whole lines, each of which can be judged, though not their sequence.
            push_hole(&mut value, place_of(token));
            value.push_replacement("\n", place_of(token));
        } else if !value.text.ends_with(super::HOLE) {
            push_hole(&mut value, place_of(token));
        }
        depth -= i32::from(texts.of(token) == ")");
    }
    (statement.asm.template, statement.map) = (value.text, value.map);
}

/// Stops with `None` at the first item that is not understood.
fn read_lists(statement: &mut AsmStatement, sections: &[(CToken, &[CToken])], texts: &Texts) -> Option<()> {
    for (number, (_, tokens)) in sections.iter().enumerate().take(4).skip(1).filter(|(_, list)| !list.1.is_empty()) {
        let mut depth = 0;
        let items = tokens.split(|&token| {
            depth += i32::from(texts.of(token) == "(") - i32::from(texts.of(token) == ")");
            depth == 0 && texts.of(token) == ","
        });
        for item in items {
            if number == 3 {
                statement.asm.clobbers.push(joined(item, texts)?);
            } else {
                let (operand, place) = operand(item, number == 1, texts)?;
                statement.asm.operands.push(operand);
                statement.places.push(place);
            }
        }
    }
    Some(())
}

fn joined(strings: &[CToken], texts: &Texts) -> Option<String> {
    let mut value = MappedText::default();
    for &string in strings {
        push_value(&mut value, Some(string).filter(|string| string.kind == CTokenKind::String)?, texts);
    }
    Some(value.text).filter(|text| !text.is_empty() && !text.contains(super::HOLE))
}

/// `[name] "constraint" (expression)`
fn operand(tokens: &[CToken], is_output: bool, texts: &Texts) -> Option<(AsmOperand, OperandPlace)> {
    let is_named = texts.at(tokens, 0) == "[" && texts.at(tokens, 2) == "]";
    let rest = &tokens[if is_named { 3 } else { 0 }..];
    let (strings, bracketed) = rest.split_at(rest.iter().position(|&token| texts.of(token) == "(")?);
    let [_, expression @ .., close] = bracketed else { return None };
    // A name that a macro's parameter gives is not known yet.
    if texts.of(*close) != ")" || is_named && tokens[1].is_inert {
        return None;
    }
    let operand = AsmOperand {
        name: is_named.then(|| texts.at(tokens, 1).into()),
        constraint: joined(strings, texts)?,
        expression: texts.spell(expression).text,
        value: evaluate(expression, texts, &|_| None).ok().flatten(),
        is_output,
        declared: None,
    };
    let constraint = place_of(strings[0]).to(place_of(strings[strings.len() - 1]));
    Some((operand, OperandPlace { whole: place_of(tokens[0]).to(place_of(*close)), constraint }))
}
