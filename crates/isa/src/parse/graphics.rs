//! Reads interpolation attributes.

use super::{Parsed, Parser};
use crate::operand::graphics::{CHANNELS, LAST_ATTRIBUTE};
use crate::problem::ProblemKind;

impl Parser<'_> {
    /// Such as `attr3.y`.
    pub(super) fn attribute(&mut self) -> Parsed<i64> {
        const SHAPE: &str = "an attribute and its channel, such as `attr0.x`";
        let (name, span) = self.identifier(SHAPE)?;
        let parts = name.strip_prefix("attr").and_then(|rest| rest.split_once('.')).and_then(|(number, channel)| {
            Some((number.parse::<i64>().ok()?, CHANNELS.iter().position(|known| *known == channel)?))
        });
        match parts {
            Some((number @ 0..=LAST_ATTRIBUTE, channel)) => Ok(number << 2 | channel as i64),
            Some((value, _)) => {
                Err(ProblemKind::OutOfRange { what: "the attribute", value, min: 0, max: LAST_ATTRIBUTE }.at(span))
            }
            None if self.is_unknown_symbol(name, span) => Ok(0),
            None => Err(ProblemKind::Expected(SHAPE).at(span)),
        }
    }
}
