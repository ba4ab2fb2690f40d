//! A register or an expression, with the source modifiers around it.

use super::{ItemKind, Parsed, Parser, Wrapping};
use crate::operand::constant::{Forced, Number};
use crate::problem::ProblemKind;
use crate::{Feature, Target};
use amdgcn_syntax::{TokenKind, Value, evaluate_primary, parse_real};

impl Parser<'_> {
    /// llvm-mc is stricter where some form takes `-x` and `|x|`.
    pub(super) fn source(&mut self, takes_float_modifiers: impl Fn(&Target) -> bool) -> Parsed<(ItemKind, Wrapping)> {
        let mut wrapping = Wrapping::default();
        if let Some(register) = self.register(0)? {
            return Ok((ItemKind::Register(register), wrapping));
        }
        if self.cursor.at(TokenKind::Integer) {
            return Ok((self.register_or_expression(false)?, wrapping));
        }
        let start = self.cursor.peek().span;
        let minus = self.eat_negation();
        let mut parentheses = 0;
        let mut call = |parser: &mut Parser, name| {
            let found = parser.eat_call(name);
            parentheses += u8::from(found);
            found
        };
        wrapping.sext = !minus && call(self, "sext");
        wrapping.neg = minus || !wrapping.sext && call(self, "neg");
        wrapping.abs = !wrapping.sext && call(self, "abs");
        let mut forced = |parser: &mut Parser| {
            [("lit", Forced::Literal), ("lit64", Forced::Literal64)]
                .into_iter()
                .find(|(name, _)| call(parser, name))
                .map(|(_, forced)| forced)
        };
        let outer = forced(self);
        let bars = !wrapping.sext && !wrapping.abs && self.cursor.eat(TokenKind::Pipe);
        wrapping.abs |= bars;
        let outside_bars = parentheses;
        // Between bars, llvm-mc reads `lit(...)` and then forgets it.
        let inner = bars && outer.is_none() && self.eat_call("lit");
        wrapping.forced = outer.unwrap_or(Forced::No);
        if wrapping.forced == Forced::Literal64 && !self.target.has(Feature::Has64BitLiterals) {
            if takes_float_modifiers(self.target) {
                let rule = "`lit64` needs the 64-bit literals of gfx1250";
                return Err(ProblemKind::InvalidValue(rule).at(self.cursor.span_from(start)));
            }
            wrapping.forced = Forced::Literal;
        }

        let kind = self.register_or_expression(bars)?;
        if inner {
            self.expect(TokenKind::RightParen)?;
        }
        if bars {
            self.expect(TokenKind::Pipe)?;
        }
        (0..outside_bars).try_for_each(|_| self.expect(TokenKind::RightParen))?;
        let whole = self.cursor.span_from(start);
        match kind {
            ItemKind::Deferred if wrapping != Wrapping::default() => Err(ProblemKind::NotAbsolute.at(whole)),
            ItemKind::Register(_) if wrapping.forced != Forced::No => {
                Err(ProblemKind::Expected("a number inside `lit(...)`").at(whole))
            }
            _ => Ok((kind, wrapping)),
        }
    }

    /// A minus is a source modifier before a register or `|x|`, and part of the number otherwise.
    fn eat_negation(&mut self) -> bool {
        if !self.cursor.at(TokenKind::Minus) {
            return false;
        }
        let next = self.cursor.ahead(1);
        let negates = next.kind == TokenKind::Pipe || self.is_register_at(1) || self.cursor.text_of(next.span) == "abs";
        negates && self.cursor.eat(TokenKind::Minus)
    }

    fn register_or_expression(&mut self, between_bars: bool) -> Parsed<ItemKind> {
        if let Some(register) = self.register(0)? {
            return Ok(ItemKind::Register(register));
        }
        let negative = self.cursor.at(TokenKind::Minus);
        let token = self.cursor.ahead(usize::from(negative));
        if token.kind == TokenKind::Real {
            self.cursor.eat(TokenKind::Minus);
            self.cursor.advance();
            let real = parse_real(self.cursor.text_of(token.span));
            let real = real.ok_or(ProblemKind::Expression("this is not a valid number").at(token.span))?;
            return Ok(ItemKind::Number(Number::Real(if negative { -real } else { real })));
        }
        let is_modifier = matches!(self.cursor.text_of(token.span), "neg" | "abs" | "sext")
            && self.cursor.ahead(usize::from(negative) + 1).kind == TokenKind::LeftParen;
        if is_modifier || token.kind == TokenKind::Pipe || negative && self.is_register_at(1) {
            let rule = "source modifiers nest only as `-|x|` or `neg(abs(x))`";
            return Err(ProblemKind::InvalidValue(rule).at(self.cursor.peek().span.to(token.span)));
        }
        let value = if between_bars { evaluate_primary(&mut self.cursor, self.scope)? } else { self.expression()? };
        Ok(match value {
            Value::Number(number) => ItemKind::Number(Number::Integer(number)),
            Value::Unknown => ItemKind::Unknown,
            _ => ItemKind::Deferred,
        })
    }
}
