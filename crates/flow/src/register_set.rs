//! An exact set of registers. It has room for one number past the last, by which a run names scratch memory.

use std::ops::Range;

use crate::{ALL_REGISTERS, Registers};

const WORDS: usize = (ALL_REGISTERS.end as usize).div_ceil(64) + 1;

/// A part of an operand is given as a mask, with bit 0 for its first register.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegisterSet([u64; WORDS]);

pub(crate) fn whole(registers: Registers) -> u32 {
    ((1u64 << registers.count.min(32)) - 1) as u32
}

impl Registers {
    /// The first run of registers among those in a mask, which is not empty.
    pub fn first_run_of(self, mask: u32) -> Registers {
        let skipped = mask.trailing_zeros();
        Registers { first: self.first + skipped as u16, count: (mask >> skipped).trailing_ones() as u8 }
    }
}

/// A range of any length, in pieces that a mask can cover.
fn pieces(numbers: Range<u16>) -> impl Iterator<Item = Registers> {
    numbers.clone().step_by(32).map(move |first| Registers { first, count: (numbers.end - first).min(32) as u8 })
}

impl RegisterSet {
    pub fn of(numbers: Range<u16>) -> RegisterSet {
        let mut set = RegisterSet::default();
        set.insert_range(numbers);
        set
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub(crate) fn contains(&self, number: u16) -> bool {
        self.0[usize::from(number / 64)] >> (number % 64) & 1 != 0
    }

    pub(crate) fn meets(&self, other: &RegisterSet) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }

    pub(crate) fn meets_range(&self, numbers: Range<u16>) -> bool {
        pieces(numbers).any(|piece| self.among(piece) != 0)
    }

    pub(crate) fn insert_range(&mut self, numbers: Range<u16>) {
        pieces(numbers).for_each(|piece| self.insert(piece));
    }

    pub(crate) fn remove_range(&mut self, numbers: Range<u16>) {
        pieces(numbers).for_each(|piece| self.remove(piece));
    }

    /// How many members lie in a range.
    pub(crate) fn count_in(&self, numbers: Range<u16>) -> u16 {
        pieces(numbers).map(|piece| self.among(piece).count_ones() as u16).sum()
    }

    /// The mask of those that are members.
    #[inline]
    pub fn among(&self, registers: Registers) -> u32 {
        let (index, shift) = (usize::from(registers.first / 64), registers.first % 64);
        let pair = u128::from(self.0[index]) | u128::from(self.0[index + 1]) << 64;
        (pair >> shift) as u32 & whole(registers)
    }

    #[inline]
    pub fn insert(&mut self, registers: Registers) {
        self.insert_some(registers, whole(registers));
    }

    #[inline]
    pub fn insert_some(&mut self, registers: Registers, mask: u32) {
        let (index, bits) = (usize::from(registers.first / 64), u128::from(mask) << (registers.first % 64));
        self.0[index] |= bits as u64;
        self.0[index + 1] |= (bits >> 64) as u64;
    }

    #[inline]
    pub fn remove(&mut self, registers: Registers) {
        let (index, bits) = (usize::from(registers.first / 64), u128::from(whole(registers)) << (registers.first % 64));
        self.0[index] &= !(bits as u64);
        self.0[index + 1] &= !((bits >> 64) as u64);
    }

    /// True if that changed the set, as for the next two.
    pub fn unite(&mut self, other: &RegisterSet) -> bool {
        self.combine(other, |own, other| own | other)
    }

    pub fn intersect(&mut self, other: &RegisterSet) -> bool {
        self.combine(other, |own, other| own & other)
    }

    pub fn subtract(&mut self, other: &RegisterSet) -> bool {
        self.combine(other, |own, other| own & !other)
    }

    fn combine(&mut self, other: &RegisterSet, operation: impl Fn(u64, u64) -> u64) -> bool {
        let pairs = self.0.iter_mut().zip(other.0);
        pairs.fold(false, |changed, (own, other)| changed | (std::mem::replace(own, operation(*own, other)) != *own))
    }
}
