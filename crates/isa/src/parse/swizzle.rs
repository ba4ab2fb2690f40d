//! Reads the `swizzle(...)` patterns of `ds_swizzle_b32`.

use super::{Parsed, Parser};
use crate::modifier::swizzle::{FFT, MODES, QUAD_PERM, ROTATE, masks};
use crate::problem::ProblemKind;
use crate::vocabulary::Vocabulary;
use amdgcn_syntax::TokenKind;
use std::ops::RangeInclusive;

impl Parser<'_> {
    /// What follows `offset`.
    pub(super) fn swizzle(&mut self) -> Parsed<i64> {
        self.expect(TokenKind::Colon)?;
        if !self.eat_text("swizzle") {
            return self.ranged_instead_of("`swizzle(...)` or a number", "offset", 0..=0xffff);
        }
        self.expect(TokenKind::LeftParen)?;
        let pattern = match MODES[self.name_in(Vocabulary::SwizzleMode)? as usize] {
            "QUAD_PERM" => (0..4)
                .try_fold(QUAD_PERM, |bits, lane| Parsed::Ok(bits | self.argument("a lane", 0..=3)? << (2 * lane)))?,
            "BITMASK_PERM" => self.bit_mask()?,
            "SWAP" => masks(31, 0, self.group_size(1..=16)?),
            "REVERSE" => masks(31, 0, self.group_size(2..=32)? - 1),
            "BROADCAST" => {
                let size = self.group_size(2..=32)?;
                masks(32 - size, self.argument("the lane", 0..=if self.saw_unknown { 31 } else { size - 1 })?, 0)
            }
            "FFT" => FFT | self.argument("the FFT pattern", 0..=31)?,
            _ => {
                ROTATE
                    | self.argument("the direction", 0..=1)? << 10
                    | self.argument("the number of lanes", 0..=31)? << 5
            }
        };
        self.expect(TokenKind::RightParen)?;
        Ok(pattern)
    }

    fn argument(&mut self, what: &'static str, range: RangeInclusive<i64>) -> Parsed<i64> {
        self.expect(TokenKind::Comma)?;
        self.ranged(what, range)
    }

    fn group_size(&mut self, range: RangeInclusive<i64>) -> Parsed<i64> {
        let start = self.cursor.ahead(1).span;
        let size = self.argument("the group size", range)?;
        let uneven = ProblemKind::InvalidValue("the group size must be a power of two");
        if size.count_ones() == 1 { Ok(size) } else { Err(uneven.at(self.cursor.span_from(start))) }
    }

    fn bit_mask(&mut self) -> Parsed<i64> {
        self.expect(TokenKind::Comma)?;
        let token = self.cursor.advance();
        let malformed = ProblemKind::Expected("a string of 5 characters, each `0`, `1`, `p` or `i`").at(token.span);
        let (TokenKind::String, [_, characters @ .., _]) = (token.kind, self.cursor.text_of(token.span).as_bytes())
        else {
            return Err(malformed);
        };
        let mask = characters.iter().take(6).try_fold(0, |bits, character| match character {
            b'0' => Some(bits << 1),
            b'1' => Some(bits << 1 | masks(0, 1, 0)),
            b'p' => Some(bits << 1 | masks(1, 0, 0)),
            b'i' => Some(bits << 1 | masks(1, 0, 1)),
            _ => None,
        });
        mask.filter(|_| characters.len() == 5).ok_or(malformed)
    }
}
