//! The small steps that every operand syntax is made of.

use super::{Parsed, Parser};
use crate::problem::ProblemKind;
use crate::vocabulary::Vocabulary;
use amdgcn_syntax::{Span, TokenKind, Value, evaluate, parse_integer};
use std::ops::RangeInclusive;

impl<'a> Parser<'a> {
    pub(crate) fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.cursor.eat(kind) {
            return Ok(());
        }
        let spelled = match kind {
            TokenKind::Comma => "`,`",
            TokenKind::Colon => "`:` and a value",
            TokenKind::LeftParen => "`(`",
            TokenKind::RightParen => "`)`",
            TokenKind::LeftBracket => "`[`",
            TokenKind::RightBracket => "`]`",
            _ => "`|`",
        };
        Err(ProblemKind::Expected(spelled).at(self.cursor.peek().span))
    }

    pub(crate) fn eat_text(&mut self, text: &str) -> bool {
        let found = self.cursor.text_of(self.cursor.peek().span) == text;
        if found {
            self.cursor.advance();
        }
        found
    }

    /// Passes `name(`.
    pub(crate) fn eat_call(&mut self, name: &str) -> bool {
        self.cursor.ahead(1).kind == TokenKind::LeftParen
            && self.eat_text(name)
            && self.cursor.eat(TokenKind::LeftParen)
    }

    pub(crate) fn identifier(&mut self, what: &'static str) -> Parsed<(&'a str, Span)> {
        let name = self.cursor.identifier();
        let span = self.cursor.advance().span;
        name.map(|name| (name, span)).ok_or(ProblemKind::Expected(what).at(span))
    }

    /// A name that the preprocessor or a missing include may define can stand for any word.
    pub(crate) fn is_unknown_symbol(&mut self, name: &str, span: Span) -> bool {
        let is_unknown = self.scope.symbol(name, span) == Value::Unknown;
        self.saw_unknown |= is_unknown;
        is_unknown
    }

    pub(crate) fn name_in(&mut self, vocabulary: Vocabulary) -> Parsed<i64> {
        let name = self.cursor.identifier();
        let span = self.cursor.advance().span;
        let entries = vocabulary.entries(self.target);
        match entries.iter().find(|(known, _)| Some(*known) == name) {
            Some((_, value)) => Ok(*value),
            None if name.is_some_and(|name| self.is_unknown_symbol(name, span)) => {
                Ok(entries.first().map_or(0, |entry| entry.1))
            }
            None => Err(ProblemKind::UnknownName(vocabulary).at(span)),
        }
    }

    /// Most expressions are one integer, which needs no evaluator.
    #[inline]
    pub(super) fn expression(&mut self) -> Parsed<Value> {
        use TokenKind::*;
        let token = self.cursor.peek();
        if token.kind == Integer
            && matches!(self.cursor.ahead(1).kind, Comma | Colon | RightBracket | RightParen | End)
            && let Some(number) = parse_integer(self.cursor.text_of(token.span))
        {
            self.cursor.advance();
            return Ok(Value::Number(number));
        }
        Ok(evaluate(&mut self.cursor, self.scope)?)
    }

    /// `None` if unknown.
    pub(super) fn known_number(&mut self) -> Parsed<Option<i64>> {
        let start = self.cursor.peek().span;
        match self.expression()? {
            Value::Number(number) => Ok(Some(number)),
            Value::Unknown => Ok(None),
            _ => Err(ProblemKind::NotAbsolute.at(self.cursor.span_from(start))),
        }
    }

    pub(crate) fn absolute(&mut self) -> Parsed<i64> {
        let number = self.known_number()?;
        self.saw_unknown |= number.is_none();
        Ok(number.unwrap_or(0))
    }

    pub(crate) fn ranged(&mut self, what: &'static str, range: RangeInclusive<i64>) -> Parsed<i64> {
        let start = self.cursor.peek().span;
        let (min, max) = (*range.start(), *range.end());
        match self.known_number()? {
            Some(value) if range.contains(&value) => Ok(value),
            Some(value) => Err(ProblemKind::OutOfRange { what, value, min, max }.at(self.cursor.span_from(start))),
            None => {
                self.saw_unknown = true;
                Ok(min)
            }
        }
    }

    /// A number where a syntax such as `hwreg(...)` is usual, so that a misspelling of that syntax is named.
    pub(crate) fn ranged_instead_of(
        &mut self,
        usual: &'static str,
        what: &'static str,
        range: RangeInclusive<i64>,
    ) -> Parsed<i64> {
        self.ranged(what, range).map_err(|problem| match problem.kind {
            ProblemKind::NotAbsolute | ProblemKind::Expression(_) => ProblemKind::Expected(usual).at(problem.span),
            _ => problem,
        })
    }
}
