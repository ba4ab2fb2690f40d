//! The bits of a value that are known although the whole is not, such as the low half beside an unset high one.

use amdgcn_semantics::Type;

use super::{Numbers, Primitive, Source, Uniformity, ValueId, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KnownBits {
    /// The bits that are not known.
    pub(crate) open: u32,
    /// The values of the known bits, for each work-item. The bits that are not known are 0 here.
    pub(crate) fixed: Numbers,
}

impl KnownBits {
    pub(crate) const NONE: KnownBits = KnownBits::within(u32::MAX);

    /// A value of which only these bits may be set.
    pub(crate) const fn within(open: u32) -> KnownBits {
        KnownBits { open, fixed: Numbers::Same(0) }
    }
}

/// The highest set bit and all below it.
fn up_to(bits: u64) -> u32 {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0) as u32
}

/// The lowest set bit and all above it.
pub(super) fn upwards(bits: u32) -> u32 {
    bits | bits.wrapping_neg()
}

/// What a product can have set, given what its factors can.
fn product(left: u32, right: u32) -> u32 {
    let low = u32::MAX.checked_shl(left.trailing_zeros() + right.trailing_zeros()).unwrap_or(0);
    up_to(u64::from(left) * u64::from(right)) & low
}

impl Values {
    /// The bits that may be set in some work-item.
    pub(super) fn possible(&self, bits: KnownBits) -> u32 {
        bits.open | self.tables.set_bits(bits.fixed).0
    }

    fn opened(&mut self, fixed: Numbers, open: u32) -> KnownBits {
        KnownBits { open, fixed: self.tables.binary(Primitive::And, fixed, Numbers::Same(!open)) }
    }

    pub(crate) fn known_bits(&mut self, value: ValueId) -> KnownBits {
        let index = value.0 as usize;
        if let Some(&Some(bits)) = self.bits.get(index) {
            return bits;
        }
        let bits = self.bits_of_sum(value);
        self.bits.resize(self.sums.len(), None);
        *self.bits[index].insert(bits)
    }

    fn bits_of_sum(&mut self, value: ValueId) -> KnownBits {
        let sum = self.sum(value).clone();
        if let (Numbers::Same(number), &[(unknown, factor)]) = (sum.numbers, &sum.terms[..])
            && self.is_flag(unknown)
        {
            return self.opened(sum.numbers, number ^ number.wrapping_add(factor));
        }
        sum.terms.iter().fold(KnownBits { open: 0, fixed: sum.numbers }, |total, &(unknown, factor)| {
            let own = self.unknown(unknown).bits;
            let term = match factor.is_power_of_two() {
                true => self.shifted(Primitive::ShiftLeft, own, factor.trailing_zeros()),
                false => KnownBits::within(product(self.possible(own), factor)),
            };
            let (left, right) = (self.possible(total), self.possible(term));
            let open = match total.open | term.open {
                open if left & right == 0 => open,
                open => upwards(open) & up_to(u64::from(left) + u64::from(right)),
            };
            let fixed = self.tables.binary(Primitive::Add, total.fixed, term.fixed);
            self.opened(fixed, open)
        })
    }

    /// The bits that are known and the same in all work-items, and the values of those bits.
    pub(crate) fn sure_bits(&mut self, value: ValueId) -> (u32, u32) {
        let bits = self.known_bits(value);
        let (set_in_any, set_in_all) = self.tables.set_bits(bits.fixed);
        (!bits.open & !(set_in_any ^ set_in_all), set_in_all)
    }

    fn shifted(&mut self, shift: Primitive, bits: KnownBits, amount: u32) -> KnownBits {
        let fixed = self.tables.binary(shift, bits.fixed, Numbers::Same(amount));
        KnownBits { open: shift.apply(bits.open, amount, 0), fixed }
    }

    /// What is known of a value that is one of two.
    pub(crate) fn common_bits(&mut self, left: KnownBits, right: KnownBits) -> KnownBits {
        let open = left.open | right.open;
        if open == u32::MAX {
            return KnownBits::NONE;
        }
        let differences = self.tables.binary(Primitive::Xor, left.fixed, right.fixed);
        self.opened(left.fixed, open | self.tables.set_bits(differences).0)
    }

    /// A value that stands for either of two. Two counts that start from the same unknown and lie an even number apart
    /// keep that unknown, and with it their parity.
    pub(crate) fn one_of(&mut self, [left, right]: [ValueId; 2], least_uniformity: Uniformity) -> ValueId {
        let starts = [left, right].map(|value| self.sum(value).terms.first().copied());
        if starts[0].is_some() && starts[0] == starts[1] {
            let distance = self.binary(Primitive::Subtract, right, left);
            let bits = upwards(self.bounds(distance).1);
            if bits & 1 == 0 {
                let step = self.fresh(
                    Source::Either([ValueId::ZERO, distance]),
                    least_uniformity.max(self.uniformity(distance)),
                    KnownBits::within(bits),
                );
                return self.binary(Primitive::Add, left, step);
            }
        }
        self.either([left, right], least_uniformity, false)
    }

    /// An unknown that stands for either of two values. With `carries`, only low bits stay known.
    pub(crate) fn either(&mut self, values: [ValueId; 2], least_uniformity: Uniformity, carries: bool) -> ValueId {
        let [left, right] = values.map(|value| self.known_bits(value));
        let common = self.common_bits(left, right);
        let bits = if carries { self.opened(common.fixed, upwards(common.open)) } else { common };
        self.fresh(
            Source::Either(values),
            least_uniformity.max(self.uniformity(values[0])).max(self.uniformity(values[1])),
            bits,
        )
    }

    pub(super) fn result_bits(&mut self, primitive: Primitive, operands: [ValueId; 3]) -> KnownBits {
        use Primitive::*;
        let [first, second, third] = operands.map(|operand| self.known_bits(operand));
        let (left, right) = (self.possible(first), self.possible(second));
        let open = match (primitive, self.as_constant(operands[1])) {
            (ShiftRight | ShiftRightSigned, Some(amount)) => return self.shifted(primitive, first, amount),
            (Select, _) => return self.common_bits(second, third),
            (And | Or | Xor, _) => {
                let sure = [first, second].map(|bits| self.tables.set_bits(bits.fixed).1);
                let open = match primitive {
                    And => first.open & right | second.open & left,
                    Or => first.open & !sure[1] | second.open & !sure[0],
                    _ => first.open | second.open,
                };
                let fixed = self.tables.binary(primitive, first.fixed, second.fixed);
                return self.opened(fixed, open);
            }
            (Equal | Less | LessSigned, _) => 1,
            (Other(op), _) if op.result_type() == Some(Type::Bool) => 1,
            (CountOnes | LeadingZeros | TrailingZeros, _) => 63,
            (Multiply, _) => product(left, right),
            (MultiplyHigh, _) => up_to((u64::from(left) * u64::from(right)) >> 32),
            (ShiftLeft, _) => upwards(left),
            (ShiftRight, _) => up_to(left.into()),
            (Min, _) => up_to(left.min(right).into()) & (left | right),
            (Max | MinSigned | MaxSigned, _) => left | right,
            _ => u32::MAX,
        };
        KnownBits::within(open)
    }

    /// No work-item's value lies outside these, as an unsigned number.
    pub(super) fn bounds(&mut self, value: ValueId) -> (u32, u32) {
        let bits = self.known_bits(value);
        (self.tables.set_bits(bits.fixed).1, self.possible(bits))
    }
}
