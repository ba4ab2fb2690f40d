//! Integer arithmetic on one word or two.

use super::formula::{Number, Term, Word};
use super::{Binary, Primitive, Relation};

/// The amount of a shift is taken modulo `bits`.
pub(super) fn binary<'a>(step: Binary, left: Number<'a>, right: Number<'a>, bits: u32, signed: bool) -> Number<'a> {
    use Binary::*;
    let amount = || if bits == 16 { right.low & 15 } else { right.low };
    let highs = left.high.zip(right.high);
    match step {
        Add => {
            let low = left.low + right.low;
            Number { low, high: highs.map(|(own, other)| own + other + low.below(left.low)) }
        }
        Subtract => Number {
            low: left.low - right.low,
            high: highs.map(|(own, other)| own - other - left.low.below(right.low)),
        },
        Multiply => Number {
            low: left.low * right.low,
            high: highs
                .map(|(own, other)| multiply_high(left.low, right.low, false) + own * right.low + other * left.low),
        },
        ShiftLeft => shift_left(left, amount()),
        ShiftRight => shift_right(left, amount(), signed),
        Min | Max if highs.is_some() => {
            let takes_left = if step == Min { less(left, right, signed) } else { less(right, left, signed) };
            left.zip(right, |own, other| takes_left.select(own, other))
        }
        Min => left.low.binary(if signed { Primitive::MinSigned } else { Primitive::Min }, right.low).into(),
        Max => left.low.binary(if signed { Primitive::MaxSigned } else { Primitive::Max }, right.low).into(),
        And => left.zip(right, |own, other| own & other),
        Or => left.zip(right, |own, other| own | other),
        Xor => left.zip(right, |own, other| own ^ other),
        Nand => left.zip(right, |own, other| !(own & other)),
        Nor => left.zip(right, |own, other| !(own | other)),
        Xnor => left.zip(right, |own, other| !(own ^ other)),
        AndNot0 => left.zip(right, |own, other| !own & other),
        AndNot1 => left.zip(right, |own, other| own & !other),
        OrNot0 => left.zip(right, |own, other| !own | other),
        OrNot1 => left.zip(right, |own, other| own | !other),
    }
}

pub(super) fn multiply_high<'a>(left: Word<'a>, right: Word<'a>, signed: bool) -> Word<'a> {
    left.binary(if signed { Primitive::MultiplyHighSigned } else { Primitive::MultiplyHigh }, right)
}

pub(super) fn shift_left<'a>(value: Number<'a>, amount: Word<'a>) -> Number<'a> {
    let low = value.low << amount;
    let Some(high) = value.high else { return low.into() };
    // Two steps, since a shift by 32 would shift by nothing.
    let carried = (value.low >> 1) >> !amount;
    let is_long = amount & 32;
    Number::wide(is_long.select(0, low), is_long.select(low, (high << amount) | carried))
}

pub(super) fn shift_right<'a>(value: Number<'a>, amount: Word<'a>, signed: bool) -> Number<'a> {
    let Some(high) = value.high else { return value.low.shift_right(amount, signed).into() };
    let (shifted, is_long) = (high.shift_right(amount, signed), amount & 32);
    Number::wide(
        is_long.select(shifted, funnel_right(high, value.low, amount)),
        is_long.select(high.extension(signed), shifted),
    )
}

/// The 32 bits of `high:low` that start at bit `amount % 32`.
pub(super) fn funnel_right<'a>(high: Word<'a>, low: Word<'a>, amount: Word<'a>) -> Word<'a> {
    (low >> amount) | ((high << 1) << !amount)
}

pub(super) fn less<'a>(left: Number<'a>, right: Number<'a>, signed: bool) -> Word<'a> {
    match left.high.zip(right.high) {
        Some((own, other)) => own.equals(other).select(left.low.below(right.low), own.less(other, signed)),
        None => left.low.less(right.low, signed),
    }
}

pub(super) fn compare<'a>(relation: Relation, left: Number<'a>, right: Number<'a>, signed: bool) -> Word<'a> {
    match (relation.less, relation.equal, relation.greater) {
        (false, false, false) => 0.beside(left.low),
        (true, false, false) => less(left, right, signed),
        (false, false, true) => less(right, left, signed),
        (false, true, false) => {
            let same = left.zip(right, |own, other| own.equals(other));
            same.high.map_or(same.low, |high| high & same.low)
        }
        _ => compare(relation.negated(), left, right, signed) ^ 1,
    }
}

/// Whether a sum or a difference left the range of its type.
pub(super) fn overflows<'a>(step: Binary, [left, right, result]: [Number<'a>; 3], signed: bool) -> Word<'a> {
    let changed_sign = || left.top() ^ result.top();
    match (step == Binary::Add, signed) {
        (true, false) => less(result, left, false),
        (false, false) => less(left, right, false),
        (true, true) => (changed_sign() & (right.top() ^ result.top())) >> 31,
        (false, true) => (changed_sign() & (left.top() ^ right.top())) >> 31,
    }
}

/// What `clamp` makes of a 32-bit sum or difference.
pub(super) fn saturated<'a>(step: Binary, numbers: [Number<'a>; 3], signed: bool) -> Word<'a> {
    let (overflowed, [left, _, result]) = (overflows(step, numbers, signed), numbers);
    match step {
        _ if signed => overflowed.select(left.low.extension(true) ^ i32::MAX as u32, result.low),
        Binary::Add => overflowed.select(u32::MAX, result.low),
        _ => overflowed.select(0, result.low),
    }
}

/// What `clamp` makes of a 16-bit result that was worked out in 32 bits.
pub(super) fn saturated_short(step: Binary, exact: Word, signed: bool) -> Word {
    match step {
        _ if signed => exact.binary(Primitive::MinSigned, 0x7fff).binary(Primitive::MaxSigned, !0x7fff),
        Binary::Subtract => exact.binary(Primitive::MaxSigned, 0),
        _ => exact.binary(Primitive::Min, 0xffff),
    }
}

pub(super) fn absolute(value: Word) -> Word {
    let sign = value.extension(true);
    (value ^ sign) - sign
}
