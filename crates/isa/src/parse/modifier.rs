//! Reads the value after a modifier's name.

use super::{Parsed, Parser};
use crate::Role;
use crate::modifier::declarations::{DIMENSIONS, HINTS};
use crate::modifier::{DIMENSION_PREFIX, Modifier, Setting, ValueSyntax};
use crate::problem::ProblemKind;
use crate::vocabulary::Vocabulary;
use amdgcn_syntax::{Span, TokenKind};

impl Parser<'_> {
    /// What follows the modifier's name.
    pub(crate) fn setting(&mut self, modifier: &'static Modifier, negated: bool) -> Parsed<Setting> {
        if modifier.takes_value() {
            self.expect(TokenKind::Colon)?;
        }
        let start = self.cursor.peek().span;
        let value = match modifier.syntax {
            ValueSyntax::Flag(_) if negated => 0,
            ValueSyntax::Flag(value) | ValueSyntax::Keyword(value) => value,
            // Before gfx11, `bound_ctrl:0` is an old spelling of `bound_ctrl:1`.
            ValueSyntax::Integer { .. } if modifier.role == Role::BoundCtrl => {
                self.ranged(modifier.name, 0..=1)? | i64::from(self.target.generation() < 11)
            }
            ValueSyntax::Integer { min, max, base } => base + self.ranged(modifier.name, min..=max)?,
            ValueSyntax::AnyInteger => self.absolute()?,
            ValueSyntax::Choice(choices) => {
                let written = self.absolute()?;
                match choices.iter().find(|(choice, _)| *choice == written || self.saw_unknown) {
                    Some((_, value)) => *value,
                    None => return Err(unknown_value(modifier, self.cursor.span_from(start))),
                }
            }
            ValueSyntax::Names { shift, .. } if self.cursor.at(TokenKind::Identifier) => {
                self.name_in(Vocabulary::ValuesOf(modifier))? << shift
            }
            ValueSyntax::Names { names, shift } => self.ranged(modifier.name, 0..=names.len() as i64 - 1)? << shift,
            ValueSyntax::List { shortest, longest, bits } => self.list(modifier.name, shortest, longest, bits)?,
            ValueSyntax::Dimension => self.dimension(modifier)?,
            ValueSyntax::TemporalHint => {
                let index = self.name_in(Vocabulary::ValuesOf(modifier))?;
                return Ok(Setting { value: HINTS[index as usize].value, spelling: index as u8 });
            }
            ValueSyntax::Format => return self.format(),
        };
        Ok(Setting { value, spelling: 0 })
    }

    fn list(&mut self, name: &'static str, shortest: u8, longest: u8, bits: u8) -> Parsed<i64> {
        self.expect(TokenKind::LeftBracket)?;
        let mut value = 0;
        for index in 0..longest {
            if index >= shortest && self.cursor.at(TokenKind::RightBracket) {
                break;
            }
            if index > 0 {
                self.expect(TokenKind::Comma)?;
            }
            value |= self.ranged(name, 0..=(1 << bits) - 1)? << (index * bits);
        }
        self.expect(TokenKind::RightBracket)?;
        Ok(value)
    }

    fn dimension(&mut self, modifier: &'static Modifier) -> Parsed<i64> {
        // `2D` is two tokens.
        let start = self.cursor.advance().span;
        if self.cursor.at(TokenKind::Identifier) && self.cursor.peek().span.start == start.end {
            self.cursor.advance();
        }
        let span = self.cursor.span_from(start);
        let name = self.cursor.text_of(span);
        match DIMENSIONS.iter().position(|known| known.name == name.strip_prefix(DIMENSION_PREFIX).unwrap_or(name)) {
            Some(index) => Ok(index as i64),
            None if self.is_unknown_symbol(name, span) => Ok(0),
            None => Err(unknown_value(modifier, span)),
        }
    }
}

fn unknown_value(modifier: &'static Modifier, span: Span) -> crate::Problem {
    ProblemKind::UnknownName(Vocabulary::ValuesOf(modifier)).at(span)
}
