//! Splits the arguments of a macro call, and puts them into the lines of a body.

use std::fmt::Write;
use std::sync::Arc;

use amdgcn_syntax::{Span, TokenKind};

use super::Pass;
use super::statement::{Fault, Outcome, Statement, unquote};
use crate::limits::EXPANDED_LINE_BYTES;
use crate::lines::Line;
use crate::{Parameter, codes};

pub(super) struct Substitution {
    pub(super) parameters: Arc<[Parameter]>,
    /// One for each parameter, round after round.
    pub(super) arguments: Vec<String>,
    pub(super) rounds: u64,
    pub(super) round: u64,
    /// `\@`: how many macro calls came before. A `.rept` has none.
    pub(super) calls_before: Option<u32>,
    /// `\+` in the first round.
    pub(super) own_calls_before: u32,
    pub(super) is_alternate: bool,
    pub(super) bare_parameters: bool,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_name_byte(byte)).unwrap_or(text.len()))
}

impl Substitution {
    pub(super) fn next_round(&mut self) -> bool {
        self.round += 1;
        self.round < self.rounds
    }

    pub(super) fn may_change(&self, line: Line) -> bool {
        line.has(Line::HAS_BACKSLASH) || self.bare_parameters
    }

    fn argument(&self, name: &str) -> Option<&str> {
        let index = self.parameters.iter().position(|parameter| parameter.name == name)?;
        Some(&self.arguments[self.round as usize * self.parameters.len() + index])
    }

    /// Stops soon after `output` is too long. Returns whether it replaced a name that had no backslash.
    pub(super) fn apply(&self, mut rest: &str, output: &mut String) -> bool {
        let mut replaced_bare_name = false;
        let next_special = |text: &str| match self.bare_parameters {
            true => text.bytes().position(|byte| byte == b'\\' || is_name_byte(byte)),
            false => memchr::memchr(b'\\', text.as_bytes()),
        };
        while let Some(start) = next_special(rest).filter(|_| output.len() <= EXPANDED_LINE_BYTES) {
            output.push_str(&rest[..start]);
            rest = &rest[start..];
            let counter = match rest.as_bytes() {
                [b'\\', b'@', ..] => self.calls_before.map(u64::from),
                [b'\\', b'+', ..] => Some(u64::from(self.own_calls_before) + self.round),
                _ => None,
            };
            if let Some(counter) = counter {
                write!(output, "{counter}").expect("a string takes any text");
                rest = &rest[2..];
            } else if let Some(after) = rest.strip_prefix("\\()") {
                rest = after;
            } else {
                let has_backslash = rest.starts_with('\\');
                let (name, after) = split_name(&rest[usize::from(has_backslash)..]);
                let argument = self.argument(name);
                output.push_str(argument.unwrap_or(&rest[..rest.len() - after.len()]));
                replaced_bare_name |= argument.is_some() && !has_backslash;
                let takes_ampersand = self.is_alternate && (has_backslash || argument.is_some());
                rest = after.strip_prefix('&').filter(|_| takes_ampersand).unwrap_or(after);
            }
        }
        output.push_str(rest);
        replaced_bare_name
    }
}

/// The arguments of one call.
#[derive(Default)]
pub(super) struct Arguments {
    pub(super) values: Vec<String>,
    /// A `%expression` has no known value.
    pub(super) has_unknown: bool,
}

fn mismatch(span: Span, message: String) -> Fault {
    Fault::new(codes::MACRO_ARGUMENTS, span, message)
}

/// White space beside these does not end an argument.
fn is_operator(kind: TokenKind, text: &str) -> bool {
    use TokenKind::*;
    let is_punctuation =
        matches!(kind, Comma | Colon | LeftParen | RightParen | LeftBracket | RightBracket | Percent | At | Backslash);
    text == "." || !is_punctuation && !matches!(kind, Identifier | Integer | Real | String | Other | End)
}

/// Reads up to a comma or white space that ends an argument. `None` if it has no token.
pub(super) fn plain_argument(statement: &mut Statement) -> Outcome<Option<String>> {
    let start = statement.cursor.peek().span;
    let mut value = String::new();
    let mut depth = 0u32;
    let mut previous: Option<(Span, bool)> = None;
    while !statement.cursor.at_end() {
        let token = statement.cursor.peek();
        let text = token.span.text(statement.text);
        let operator = is_operator(token.kind, text);
        let space = previous.map_or("", |(span, _)| &statement.text[span.end as usize..token.span.start as usize]);
        let has_space = space.starts_with([' ', '\t']) || space.ends_with([' ', '\t']);
        let joins = operator || previous.is_some_and(|(_, was_operator)| was_operator);
        if depth == 0 && (token.kind == TokenKind::Comma || has_space && !joins) {
            break;
        }
        match token.kind {
            TokenKind::Equal if !has_space => {
                return Err(mismatch(
                    token.span,
                    "a `=` in an argument must follow a parameter's name; else quote the argument".into(),
                ));
            }
            TokenKind::LeftParen => depth += 1,
            _ => {}
        }
        if has_space && depth > u32::from(token.kind == TokenKind::LeftParen) {
            value.push_str(if space.contains('/') { " " } else { space });
        }
        depth -= u32::from(token.kind == TokenKind::RightParen && depth > 0);
        value.push_str(if token.kind == TokenKind::String { unquote(text) } else { text });
        previous = Some((statement.cursor.advance().span, operator));
    }
    if depth > 0 {
        return Err(mismatch(statement.cursor.span_from(start), "a `(` in this argument has no `)`".into()));
    }
    Ok(previous.map(|_| value))
}

/// Reads `<text>`, in which `!` escapes the next character.
fn bracketed_argument(statement: &mut Statement) -> Option<String> {
    let start = statement.cursor.peek().span.start as usize + 1;
    let mut value = String::new();
    let mut characters = statement.text[start..].char_indices();
    let end = loop {
        match characters.next()? {
            (index, '>') => break start + index,
            (_, '!') => value.push(characters.next()?.1),
            (_, character) => value.push(character),
        }
    };
    while !statement.cursor.at_end() && statement.cursor.peek().span.start as usize <= end {
        statement.cursor.advance();
    }
    Some(value)
}

impl Pass<'_> {
    fn argument(
        &mut self,
        statement: &mut Statement,
        is_vararg: bool,
        has_unknown: &mut bool,
    ) -> Outcome<Option<String>> {
        if self.macros.is_alternate && statement.cursor.eat(TokenKind::Percent) {
            let number = self.number(statement)?;
            *has_unknown |= number.is_none();
            return Ok(Some(number.unwrap_or(0).to_string()));
        }
        if self.macros.is_alternate && statement.cursor.at(TokenKind::Less) {
            match bracketed_argument(statement) {
                Some(value) => return Ok(Some(value)),
                None => self.inputs.charge_lines(statement.text.len() as u64 / 64),
            }
        }
        if !is_vararg {
            return plain_argument(statement);
        }
        let rest = statement.rest().text(statement.text);
        while !statement.cursor.at_end() {
            statement.cursor.advance();
        }
        Ok((!rest.is_empty()).then(|| rest.into()))
    }

    /// The values of an `.irp`.
    pub(super) fn argument_list(&mut self, statement: &mut Statement) -> Outcome<Arguments> {
        let mut arguments = Arguments::default();
        let mut given = 0;
        while !statement.cursor.at_end() {
            let value = self.argument(statement, false, &mut arguments.has_unknown)?;
            given = if value.is_some() { arguments.values.len() + 1 } else { given };
            arguments.values.push(value.unwrap_or_default());
            statement.cursor.eat(TokenKind::Comma);
        }
        arguments.values.truncate(given);
        Ok(arguments)
    }

    pub(super) fn bind_arguments(&mut self, parameters: &[Parameter], statement: &mut Statement) -> Outcome<Arguments> {
        let name = statement.name();
        let signature = || parameters.iter().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>().join(", ");
        let mut values: Vec<Option<String>> = vec![None; parameters.len()];
        let (mut has_unknown, mut has_keyword) = (false, false);
        for position in 0.. {
            let start = statement.cursor.peek().span;
            if statement.cursor.at_end() {
                break;
            } else if parameters.is_empty() && statement.cursor.eat(TokenKind::Comma) {
                continue;
            } else if position >= parameters.len() {
                let takes = match parameters.len() {
                    0 => "no argument".into(),
                    1 => format!("1 argument ({})", signature()),
                    count => format!("{count} arguments ({})", signature()),
                };
                return Err(mismatch(
                    statement.rest(),
                    format!("the macro `{name}` takes {takes}, and this is one more"),
                ));
            }
            let mut index = position;
            if let Some(keyword) =
                statement.cursor.identifier().filter(|_| statement.cursor.ahead(1).kind == TokenKind::Equal)
            {
                let unknown = || {
                    mismatch(start, format!("the macro `{name}` has no parameter `{keyword}`; it has {}", signature()))
                };
                index = parameters.iter().position(|parameter| parameter.name == keyword).ok_or_else(unknown)?;
                has_keyword = true;
                statement.cursor.advance();
                statement.cursor.advance();
            } else if has_keyword {
                return Err(mismatch(start, "after a `name=value` argument, every argument needs its name".into()));
            }
            let value = self.argument(statement, parameters[position].vararg, &mut has_unknown)?;
            values[index] = value.or(values[index].take());
            statement.cursor.eat(TokenKind::Comma);
        }
        let values = parameters.iter().zip(values).map(|(parameter, value)| match value {
            None if parameter.required => {
                Err(mismatch(statement.head, format!("the macro `{name}` needs a value for `{}`", parameter.name)))
            }
            _ => Ok(value.unwrap_or_else(|| parameter.default.clone())),
        });
        Ok(Arguments { values: values.collect::<Outcome<_>>()?, has_unknown })
    }
}
