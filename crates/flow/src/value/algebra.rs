//! Works out primitives on values, keeping them linear in their unknowns wherever that is exact.

use super::known_bits::upwards;
use super::{CrossLane, KnownBits, Numbers, Primitive, Source, Sum, Terms, Uniformity, UnknownId, ValueId, Values};

/// A longer sum becomes an unknown of its own.
const MOST_TERMS: usize = 8;

impl Values {
    /// Whether it is 0 or 1, as the outcome of a comparison is.
    pub(super) fn is_flag(&self, unknown: UnknownId) -> bool {
        self.unknown(unknown).bits == KnownBits::within(1)
    }

    pub(super) fn work_out(&mut self, primitive: Primitive, operands: [ValueId; 3]) -> ValueId {
        if let [Some(first), Some(second), Some(third)] = operands.map(|operand| self.numbers(operand)) {
            let numbers = self.tables.apply(primitive, [first, second, third]);
            // A run does not follow the mode for denormals, so a result is known only if both modes give it.
            if primitive.flushing().is_none_or(|other| self.tables.apply(other, [first, second, third]) == numbers) {
                return self.known(numbers);
            }
        }
        let simple = self.linear(primitive, operands).or_else(|| {
            primitive.flushing().is_none().then_some(())?;
            self.by_cases(operands, Uniformity::Lane, |values, numbers| values.tables.apply(primitive, numbers))
        });
        simple.or_else(|| self.nonlinear(primitive, operands)).unwrap_or_else(|| {
            let uniformity = operands
                .map(|operand| self.uniformity(operand))
                .into_iter()
                .fold(Uniformity::Workgroup, Uniformity::max);
            let bits = self.result_bits(primitive, operands);
            self.fresh(Source::Apply(primitive, operands), uniformity, bits)
        })
    }

    /// `left + factor * right`
    fn add_multiple(&mut self, left: ValueId, factor: u32, right: ValueId) -> Option<ValueId> {
        let (mut sum, added) = (self.sum(left).clone(), self.sum(right).clone());
        for (unknown, own) in added.terms {
            let added = own.wrapping_mul(factor);
            match sum.terms.binary_search_by_key(&unknown, |term| term.0) {
                Ok(index) => sum.terms[index].1 = sum.terms[index].1.wrapping_add(added),
                Err(index) => sum.terms.insert(index, (unknown, added)),
            }
        }
        sum.terms.retain(|term| self.zeros_of(*term) < 32);
        let scaled = self.tables.binary(Primitive::Multiply, added.numbers, Numbers::Same(factor));
        sum.numbers = self.tables.binary(Primitive::Add, sum.numbers, scaled);
        (sum.terms.len() <= MOST_TERMS).then(|| self.intern(sum))
    }

    /// How many of a term's low bits are sure to be 0.
    pub(super) fn zeros_of(&self, (unknown, factor): (UnknownId, u32)) -> u32 {
        factor.trailing_zeros() + self.possible(self.unknown(unknown).bits).trailing_zeros()
    }

    fn linear(&mut self, primitive: Primitive, [first, second, third]: [ValueId; 3]) -> Option<ValueId> {
        match primitive {
            Primitive::Add => self.add_multiple(first, 1, second),
            Primitive::Subtract => self.add_multiple(first, u32::MAX, second),
            Primitive::Multiply => self.add_multiple(ValueId::ZERO, self.as_constant(second)?, first),
            Primitive::ShiftLeft => self.add_multiple(ValueId::ZERO, 1 << (self.as_constant(second)? % 32), first),
            Primitive::Select => {
                let (flags, one, other) = (self.numbers(first)?, self.sum(second).clone(), self.sum(third));
                let operands = (one.terms == other.terms).then_some([flags, one.numbers, other.numbers])?;
                let numbers = self.tables.apply(primitive, operands);
                Some(self.intern(Sum { numbers, ..one }))
            }
            _ => None,
        }
    }

    /// Where the operands' one unknown is a flag, the result is its value for 0 plus the flag times the change for 1.
    /// Compilers keep a uniform condition in masks and VGPRs by turns, and this follows it through all of them.
    fn by_cases<const N: usize>(
        &mut self,
        operands: [ValueId; N],
        widest: Uniformity,
        work_out: impl Fn(&mut Values, [Numbers; N]) -> Numbers,
    ) -> Option<ValueId> {
        let mut unknowns = operands.iter().flat_map(|&operand| &self.sum(operand).terms).map(|term| term.0);
        let flag = unknowns.next().filter(|&flag| self.is_flag(flag) && self.unknown(flag).uniformity <= widest)?;
        unknowns.all(|other| other == flag).then_some(())?;
        let [without, with] = [0, 1].map(|value| {
            let numbers = operands.map(|operand| {
                let Sum { numbers, terms } = self.sum(operand);
                let (numbers, added) = (*numbers, terms.first().map_or(0, |term| term.1 * value));
                self.tables.binary(Primitive::Add, numbers, Numbers::Same(added))
            });
            work_out(self, numbers)
        });
        let change = self.tables.binary(Primitive::Subtract, with, without).as_constant()?;
        let (base, flag) = (self.known(without), self.pure(flag));
        self.add_multiple(base, change, flag)
    }

    fn nonlinear(&mut self, primitive: Primitive, [first, second, _]: [ValueId; 3]) -> Option<ValueId> {
        use Primitive::*;
        match primitive {
            And | Or | Xor => {
                self.simpler_logic(primitive, first, second).or_else(|| self.bitwise(primitive, first, second))
            }
            ShiftRight => self.divided(first, self.as_constant(second)? % 32),
            ShiftRightSigned if self.bounds(first).1 <= i32::MAX as u32 => Some(self.binary(ShiftRight, first, second)),
            Equal => self.equal(first, second),
            Less | LessSigned if first == second => Some(ValueId::ZERO),
            Less | LessSigned => {
                let (left, right) = (self.bounds(first), self.bounds(second));
                let is_ordered = primitive == Less || left.1.max(right.1) <= i32::MAX as u32;
                let holds = if left.1 < right.0 { ValueId::ONE } else { ValueId::ZERO };
                (is_ordered && (left.1 < right.0 || left.0 >= right.1)).then_some(holds)
            }
            _ => None,
        }
    }

    /// A known operand is the second.
    fn bitwise(&mut self, primitive: Primitive, first: ValueId, second: ValueId) -> Option<ValueId> {
        let (left, right) = (self.bounds(first).1, self.bounds(second).1);
        if primitive != Primitive::And && left & right == 0 {
            return self.add_multiple(first, 1, second);
        }
        let (mask, sum) = (self.numbers(second)?, self.sum(first).clone());
        let (set_in_any, set_in_all) = self.tables.set_bits(mask);
        let zeros = sum.terms.iter().map(|&term| self.zeros_of(term)).min()?;
        let reached = upwards(1 << zeros);
        let spares_unknowns = match primitive {
            Primitive::And if left & !set_in_all == 0 => return Some(first),
            Primitive::And => reached & left & !set_in_all == 0,
            _ => reached & set_in_any == 0,
        };
        if spares_unknowns {
            // A mask may leave out high bits that are 0 in the whole, but not in its numbers alone.
            let spared = Numbers::Same(if primitive == Primitive::And { reached } else { 0 });
            let mask = self.tables.binary(Primitive::Or, mask, spared);
            let numbers = self.tables.binary(primitive, sum.numbers, mask);
            return Some(self.intern(Sum { numbers, ..sum }));
        }
        // What lies wholly above a mask cannot reach it.
        let width = 32 - set_in_any.leading_zeros();
        let terms: Terms = sum.terms.iter().copied().filter(|&term| self.zeros_of(term) < width).collect();
        (primitive == Primitive::And && terms.len() < sum.terms.len()).then(|| {
            let rest = self.intern(Sum { terms, ..sum });
            self.binary(primitive, rest, second)
        })
    }

    /// A sum that does not wrap can be shifted term by term, if the terms that lose bits cannot carry into the rest.
    fn divided(&mut self, value: ValueId, amount: u32) -> Option<ValueId> {
        if amount == 0 {
            return Some(value);
        }
        let sum = self.sum(value).clone();
        let greatest = |&(unknown, factor): &(UnknownId, u32)| {
            u64::from(factor) * u64::from(self.possible(self.unknown(unknown).bits))
        };
        let (set, low_bits) = (self.tables.set_bits(sum.numbers).0, (1 << amount) - 1);
        let total = sum.terms.iter().map(greatest).fold(set.into(), u64::saturating_add);
        let (kept, lost): (Vec<_>, Vec<_>) = sum.terms.iter().partition(|term| term.1 & low_bits == 0);
        let remainder = lost.iter().map(greatest).fold((set & low_bits).into(), u64::saturating_add);
        (total <= u32::MAX.into() && remainder <= low_bits.into()).then(|| {
            let numbers = self.tables.binary(Primitive::ShiftRight, sum.numbers, Numbers::Same(amount));
            self.intern(Sum {
                numbers,
                terms: kept.into_iter().map(|(unknown, factor)| (unknown, factor >> amount)).collect(),
            })
        })
    }

    /// Every way to write one equation gives the same unknown: terms on the left, and numbers on the right.
    fn equal(&mut self, first: ValueId, second: ValueId) -> Option<ValueId> {
        let (left, right) = (self.known_bits(first), self.known_bits(second));
        let differences = self.tables.binary(Primitive::Xor, left.fixed, right.fixed);
        if self.tables.set_bits(differences).1 & !(left.open | right.open) != 0 {
            return Some(ValueId::ZERO);
        }
        let mut difference = self.add_multiple(first, u32::MAX, second)?;
        if self.sum(difference).terms.first().is_some_and(|term| term.1 > 1 << 31) {
            difference = self.add_multiple(ValueId::ZERO, u32::MAX, difference)?;
        }
        let terms = self.unknown_part(difference);
        let numbers = self.add_multiple(terms, u32::MAX, difference)?;
        ((terms, numbers) != (first, second)).then(|| self.binary(Primitive::Equal, terms, numbers))
    }

    pub(super) fn work_out_across(&mut self, step: CrossLane, operands: [ValueId; 2]) -> ValueId {
        if let [Some(first), Some(second)] = operands.map(|operand| self.numbers(operand)) {
            let numbers = self.tables.cross(step, [first, second]);
            return self.known(numbers);
        }
        let simple = match step {
            CrossLane::Gather => self.gathered(operands[0], operands[1]),
            _ => self.by_cases(operands, Uniformity::Wave, |values, numbers| values.tables.cross(step, numbers)),
        };
        simple.unwrap_or_else(|| {
            let (uniformity, open) = match step {
                CrossLane::Gather => (self.uniformity(operands[1]).max(Uniformity::Wave), self.bounds(operands[0]).1),
                CrossLane::Ballot => (self.uniformity(operands[0]).min(Uniformity::Wave), u32::MAX),
                CrossLane::MaskBit if self.is_all_or_nothing(operands) => (self.uniformity(operands[0]), 1),
                CrossLane::MaskBit => (Uniformity::Lane, 1),
                _ => (Uniformity::Lane, u32::MAX),
            };
            self.fresh(Source::Cross(step, operands), uniformity, KnownBits::within(open))
        })
    }

    fn gathered(&mut self, mut value: ValueId, lanes: ValueId) -> Option<ValueId> {
        // A VGPR that holds spilled SGPRs is a long chain of choices, one for each `v_writelane_b32`.
        while let Some(&Source::Apply(Primitive::Select, [flags, if_set, otherwise])) = self.source(value)
            && let (Some(flags), Some(lane)) = (self.numbers(flags), self.as_constant(lanes))
        {
            let (size, waves) = (self.tables.wave_size, self.tables.waves);
            let chosen = (0..waves).filter(|wave| self.tables.at(flags, wave * size + lane as usize % size) != 0);
            value = match chosen.count() {
                0 => otherwise,
                count if count == waves => if_set,
                _ => break,
            };
        }
        if self.uniformity(value) <= Uniformity::Wave {
            return Some(value);
        }
        let lanes = self.numbers(lanes).filter(|_| self.unknown_uniformity(value) <= Uniformity::Wave)?;
        let sum = self.sum(value).clone();
        let numbers = self.tables.cross(CrossLane::Gather, [sum.numbers, lanes]);
        Some(self.intern(Sum { numbers, ..sum }))
    }
}
