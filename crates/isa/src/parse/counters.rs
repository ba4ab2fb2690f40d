//! Reads the operands of `s_waitcnt`, `s_waitcnt_depctr` and `s_delay_alu`.

use super::{Parsed, Parser};
use crate::operand::counters::{COUNTERS, counter_masks, dependency_counters, deposit};
use crate::problem::ProblemKind;
use crate::vocabulary::Vocabulary;
use amdgcn_syntax::TokenKind;

impl Parser<'_> {
    fn at_call(&self) -> bool {
        self.cursor.at(TokenKind::Identifier) && self.cursor.ahead(1).kind == TokenKind::LeftParen
    }

    /// Passes the `&` or `,` that may follow a counter, and says whether another comes.
    fn more_counters(&mut self) -> bool {
        self.cursor.eat(TokenKind::Amp) || self.cursor.eat(TokenKind::Comma) || !self.cursor.at_end()
    }

    pub(super) fn counters(&mut self) -> Parsed<i64> {
        if !self.at_call() {
            return self.absolute();
        }
        let masks = counter_masks(self.target);
        let mut bits = masks.iter().sum::<u16>();
        loop {
            let (written, span) = self.identifier("a counter, such as `vmcnt(0)`")?;
            let name = written.strip_suffix("_sat").unwrap_or(written);
            let Some(index) = COUNTERS.iter().position(|counter| *counter == name) else {
                return Err(ProblemKind::UnknownName(Vocabulary::Counter).at(span));
            };
            self.expect(TokenKind::LeftParen)?;
            let max = (1 << masks[index].count_ones()) - 1;
            let count = if name == written {
                self.ranged(COUNTERS[index], 0..=max)?
            } else {
                Some(self.absolute()?).filter(|count| (0..=max).contains(count)).unwrap_or(max)
            };
            self.expect(TokenKind::RightParen)?;
            bits = bits & !masks[index] | deposit(count, masks[index]);
            if !self.more_counters() {
                return Ok(i64::from(bits));
            }
        }
    }

    pub(super) fn dependency_counters(&mut self) -> Parsed<i64> {
        if !self.at_call() {
            return self.ranged("the operand", -0x8000..=0xffff);
        }
        let mut bits: u16 = dependency_counters(self.target).map(|counter| counter.max << counter.shift).sum();
        let mut seen = 0;
        loop {
            let (name, span) = self.identifier("a counter, such as `depctr_va_vdst(0)`")?;
            let Some(counter) = dependency_counters(self.target).find(|counter| counter.name == name) else {
                return Err(ProblemKind::UnknownName(Vocabulary::DependencyCounter).at(span));
            };
            let mask = counter.max << counter.shift;
            if seen & mask != 0 {
                return Err(ProblemKind::Repeated.at(span));
            }
            seen |= mask;
            self.expect(TokenKind::LeftParen)?;
            bits = bits & !mask | deposit(self.ranged(counter.name, 0..=i64::from(counter.max))?, mask);
            self.expect(TokenKind::RightParen)?;
            if !self.more_counters() {
                return Ok(i64::from(bits));
            }
        }
    }

    pub(super) fn alu_delay(&mut self) -> Parsed<i64> {
        if !self.at_call() {
            return self.absolute();
        }
        let mut bits = 0;
        loop {
            let shift = self.name_in(Vocabulary::DelayField)?;
            self.expect(TokenKind::LeftParen)?;
            bits |=
                self.name_in(if shift == 4 { Vocabulary::DelaySkip } else { Vocabulary::DelayDependency })? << shift;
            self.expect(TokenKind::RightParen)?;
            if !self.cursor.eat(TokenKind::Pipe) {
                return Ok(bits);
            }
        }
    }
}
