//! The operands of `s_waitcnt`, `s_waitcnt_depctr` and `s_delay_alu`.

use super::vocabulary::Vocabulary;
use crate::parse::{Parsed, Parser};
use crate::problem::ProblemKind;
use crate::{Feature, Target};
use amdgcn_syntax::TokenKind;

pub(crate) const COUNTERS: [&str; 3] = ["vmcnt", "expcnt", "lgkmcnt"];

/// The bits of `s_waitcnt` that hold each of `COUNTERS`, low bits first.
pub(crate) fn counter_masks(target: &Target) -> [u16; 3] {
    match target.generation() {
        ..=8 => [0x000f, 0x0070, 0x0f00],
        9 => [0xc00f, 0x0070, 0x0f00],
        10 => [0xc00f, 0x0070, 0x3f00],
        _ => [0xfc00, 0x0007, 0x03f0],
    }
}

/// Spreads a value's bits over the set bits of a mask.
fn deposit(value: i64, mask: u16) -> u16 {
    let places = (0..16).filter(|place| mask >> place & 1 != 0);
    places.enumerate().map(|(bit, place)| (value >> bit & 1) as u16 * (1 << place)).sum()
}

/// Gathers the bits of a value that lie under a mask.
pub(crate) fn extract(value: u16, mask: u16) -> u8 {
    let places = (0..16).rev().filter(|place| mask >> place & 1 != 0);
    places.fold(0, |count, place| count << 1 | (value >> place & 1) as u8)
}

pub(crate) struct DependencyCounter {
    pub(crate) name: &'static str,
    pub(crate) shift: u8,
    /// Also the value that waits for nothing.
    pub(crate) max: u16,
}

/// In the order in which they are printed.
pub(crate) fn dependency_counters(target: &Target) -> impl Iterator<Item = DependencyCounter> + use<> {
    let counters = [
        ("depctr_hold_cnt", 7, 1),
        ("depctr_sa_sdst", 0, 1),
        ("depctr_va_vdst", 12, 15),
        ("depctr_va_sdst", 9, 7),
        ("depctr_va_ssrc", 8, 1),
        ("depctr_va_vcc", 1, 1),
        ("depctr_vm_vsrc", 2, 7),
    ];
    let lacks_hold = !target.has(Feature::Gfx10BEncoding);
    counters.into_iter().skip(usize::from(lacks_hold)).map(|(name, shift, max)| DependencyCounter { name, shift, max })
}

/// With the first bit of each.
pub(crate) const DELAY_FIELDS: [(&str, i64); 3] = [("instid0", 0), ("instskip", 4), ("instid1", 7)];
pub(crate) const DELAY_SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
#[rustfmt::skip]
pub(crate) const DELAY_DEPENDENCIES: [&str; 12] = [
    "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
];

impl Parser<'_> {
    fn at_call(&self) -> bool {
        self.cursor.at(TokenKind::Identifier) && self.cursor.ahead(1).kind == TokenKind::LeftParen
    }

    /// Passes the `&` or `,` that may follow a counter, and says whether another comes.
    fn more_counters(&mut self) -> bool {
        self.cursor.eat(TokenKind::Amp) || self.cursor.eat(TokenKind::Comma) || !self.cursor.at_end()
    }

    pub(crate) fn counters(&mut self) -> Parsed<i64> {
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

    pub(crate) fn dependency_counters(&mut self) -> Parsed<i64> {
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

    pub(crate) fn alu_delay(&mut self) -> Parsed<i64> {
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
