//! Reads the `format:` of typed buffer instructions.

use super::{Parsed, Parser};
use crate::modifier::Setting;
use crate::modifier::format::{DATA_PREFIX, DEFAULT_DATA_FORMAT, NUMBER_FORMAT_SHIFT, NUMBER_PREFIX, unified};
use crate::problem::ProblemKind;
use crate::vocabulary::Vocabulary;
use amdgcn_syntax::TokenKind;

impl Parser<'_> {
    pub(super) fn format(&mut self) -> Parsed<Setting> {
        let start = self.cursor.peek().span;
        if !self.cursor.eat(TokenKind::LeftBracket) {
            return Ok(Setting { value: self.ranged("format", 0..=127)?, spelling: 0 });
        }
        let (mut data, mut number, mut whole) = (None, None, None);
        for first in [true, false] {
            let span = self.cursor.peek().span;
            let part = match self.cursor.text_of(span) {
                name if name.starts_with(DATA_PREFIX) => &mut data,
                name if name.starts_with(NUMBER_PREFIX) => &mut number,
                _ if first => &mut whole,
                _ => return Err(ProblemKind::Expected("a `BUF_DATA_FORMAT_` or `BUF_NUM_FORMAT_` name").at(span)),
            };
            if part.replace(self.name_in(Vocabulary::Format)?).is_some() {
                return Err(ProblemKind::InvalidValue("a format has one data format and one number format").at(span));
            }
            if !first || whole.is_some() || !self.cursor.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::RightBracket)?;
        let (data, number) = (data.unwrap_or(DEFAULT_DATA_FORMAT), number.unwrap_or(0));
        let value = match whole {
            Some(value) => Some(value),
            None if self.saw_unknown => Some(0),
            None if self.target.generation() < 10 => Some(data | number << NUMBER_FORMAT_SHIFT),
            None => unified(data, number, self.target),
        };
        let unsupported =
            ProblemKind::InvalidValue("this target has no format with this data format and number format");
        Ok(Setting { value: value.ok_or_else(|| unsupported.at(self.cursor.span_from(start)))?, spelling: 1 })
    }
}
