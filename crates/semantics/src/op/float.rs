//! Operations on floats, under each rounding and each treatment of denormals.

use std::f64::consts::TAU;

use super::arithmetic::{Arithmetic, scale, single, split};
use super::division;
use crate::format::power_of_two;
use crate::{Format, Rounding};

/// What a minimum or a maximum gives when one operand is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NanRule {
    Number,
    NumberUnlessSignalling,
    Nan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Subtract,
    Multiply,
    FusedMultiplyAdd,
    /// Of two zeros, the negative one is the lesser.
    Min(NanRule),
    Max(NanRule),
    /// Limits a number to the range from 0 to 1. A NaN gives 0.
    Clamp,
    Floor,
    Ceiling,
    Truncate,
    RoundToEven,
    /// The operand less its floor, kept below 1.
    Fraction,
    Reciprocal,
    ReciprocalSquareRoot,
    SquareRoot,
    Exp2,
    Log2,
    /// The angle counts in whole turns.
    Sine,
    Cosine,
    Tanh,
    /// Multiplies by 2 to the power of the second operand, which is a signed word.
    Scale,
    /// The two results of C's `frexp`.
    Mantissa,
    Exponent,
    /// Whether the second operand, a word, has the bit of the float's class set, as in `v_cmp_class_f32`.
    IsInClass,
    /// The result and the flag of `v_div_scale_f32`.
    DivisionScale,
    DivisionIsScaled,
    /// A fused multiply-add that undoes the scaling of a division before it rounds.
    DivisionUnscale,
    DivisionFixup,
    /// The 53 bits of 2/π that `v_trig_preop_f64` looks up.
    TwoOverPiBits,
}

/// Not every host's rounding functions make a signalling NaN quiet.
#[inline(always)]
fn quieted(value: f32) -> u64 {
    u64::from(value.to_bits()) | if value.is_nan() { Format::F32.quiet_bit() } else { 0 }
}

impl FloatOp {
    #[inline(always)]
    pub const fn arity(self) -> usize {
        use FloatOp::*;
        match self {
            FusedMultiplyAdd | DivisionScale | DivisionIsScaled | DivisionUnscale | DivisionFixup => 3,
            Add | Subtract | Multiply | Min(_) | Max(_) | Scale | IsInClass | TwoOverPiBits => 2,
            _ => 1,
        }
    }

    /// Whether the hardware only approximates it, to about one unit in the last place.
    pub const fn is_transcendental(self) -> bool {
        use FloatOp::*;
        matches!(self, Reciprocal | ReciprocalSquareRoot | SquareRoot | Exp2 | Log2 | Sine | Cosine | Tanh)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn apply(self, arithmetic: Arithmetic, first: u64, second: u64, third: u64) -> u64 {
        use FloatOp::*;
        let format = arithmetic.format;
        if self == IsInClass {
            return second >> class(format, first) & 1;
        }
        let second = if matches!(self, Scale | TwoOverPiBits) { second } else { arithmetic.input(second) };
        let (first, third) = (arithmetic.input(first), arithmetic.input(third));
        let is_nearest = arithmetic.rounding == Rounding::NearestEven;
        let (left, right, addend) = (single(first), single(second), single(third));
        let [wide_left, wide_right, wide_addend] =
            [f64::from_bits(first), f64::from_bits(second), f64::from_bits(third)];
        arithmetic.output(match (self, format) {
            (Min(rule), _) => extreme(format, rule, false, first, second),
            (Max(rule), _) => extreme(format, rule, true, first, second),
            (Exponent, _) => return u64::from(split(format.decode(first)).1 as u32),
            (DivisionIsScaled, _) => return division::scaling(format, first, second, third).1.into(),
            (Add, Format::F32) if is_nearest => (left + right).to_bits().into(),
            (Subtract, Format::F32) if is_nearest => {
                // The hardware adds the negated operand, so a NaN there changes its sign.
                let flip = if right.is_nan() & !left.is_nan() { 1 << 31 } else { 0 };
                ((left - right).to_bits() ^ flip).into()
            }
            (Multiply, Format::F32) if is_nearest => (left * right).to_bits().into(),
            (FusedMultiplyAdd, Format::F32) if is_nearest => left.mul_add(right, addend).to_bits().into(),
            (Floor, Format::F32) => quieted(left.floor()),
            (Truncate, Format::F32) => quieted(left.trunc()),
            (RoundToEven, Format::F32) => quieted(left.round_ties_even()),
            (Reciprocal, Format::F32) => left.recip().to_bits().into(),
            (SquareRoot, Format::F32) => left.sqrt().to_bits().into(),
            (Exp2, Format::F32) => exp2(left).to_bits().into(),
            (Scale, Format::F32) if is_nearest => {
                ((f64::from(left) * power_of_two((second as i32).clamp(-512, 512))) as f32).to_bits().into()
            }
            (ReciprocalSquareRoot, Format::F32) if is_nearest => {
                let root = f64::from(left).sqrt().recip() as f32;
                (if left < 0.0 { -f32::NAN } else { root }).to_bits().into()
            }
            (Add, Format::F64) if is_nearest => (wide_left + wide_right).to_bits(),
            (Multiply, Format::F64) if is_nearest => (wide_left * wide_right).to_bits(),
            (FusedMultiplyAdd, Format::F64) if is_nearest => wide_left.mul_add(wide_right, wide_addend).to_bits(),
            _ => self.apply_generally(arithmetic, first, second, third),
        })
    }

    /// A NaN result is the first NaN among the operands, made quiet. A new NaN is negative and has no payload.
    #[inline(never)]
    fn apply_generally(self, arithmetic: Arithmetic, first: u64, second: u64, third: u64) -> u64 {
        use FloatOp::*;
        let (format, result) = (arithmetic.format, self.apply_in_doubles(arithmetic, first, second, third));
        let is_nan = |bits: &u64| bits & format.magnitude_mask() > format.exponent_mask();
        if !is_nan(&result) || matches!(self, DivisionScale | DivisionFixup) {
            return result;
        }
        let operands = [first, if self == Subtract { second ^ format.sign_bit() } else { second }, third];
        let floats = if self == Scale { 1 } else { self.arity() };
        let source = operands.into_iter().take(floats).find(is_nan).unwrap_or(format.sign_bit());
        source & (format.sign_bit() | format.magnitude_mask()) | format.exponent_mask() | format.quiet_bit()
    }

    /// Serves every format and rounding, by working in 64-bit floats and rounding once at the end.
    fn apply_in_doubles(self, arithmetic: Arithmetic, first: u64, second: u64, third: u64) -> u64 {
        use FloatOp::*;
        let format = arithmetic.format;
        let [left, right, addend] = [first, second, third].map(|bits| format.decode(bits));
        let value = match self {
            Add => return arithmetic.multiply_add(left, 1.0, right),
            Subtract => return arithmetic.multiply_add(right, -1.0, left),
            Multiply if left == 0.0 || right == 0.0 || format != Format::F64 => left * right,
            Multiply => return arithmetic.multiply_add(left, right, -0.0),
            FusedMultiplyAdd => return arithmetic.multiply_add(left, right, addend),
            Clamp if left > 0.0 => left.min(1.0),
            Clamp => 0.0,
            Floor => left.floor(),
            Ceiling => left.ceil(),
            Truncate => left.trunc(),
            RoundToEven => left.round_ties_even(),
            Fraction if left.is_finite() => {
                return arithmetic.multiply_add(left, 1.0, -left.floor()).min(format.encode(1.0) - 1);
            }
            Fraction => left * 0.0,
            Reciprocal => left.recip(),
            ReciprocalSquareRoot => left.sqrt().recip(),
            SquareRoot => left.sqrt(),
            Exp2 => left.exp2(),
            Log2 => left.log2(),
            Sine => sine_of_turns(left),
            Cosine => sine_of_turns(0.25 - (left - left.round()).abs()),
            Tanh => left.tanh(),
            Scale if format == Format::F64 => scale(left, second as i32),
            Scale => scale(left, (second as i32).clamp(-512, 512)),
            Mantissa => split(left).0,
            DivisionScale => division::scaling(format, first, second, third).0,
            DivisionUnscale => return division::unscale(arithmetic, left, right, addend),
            DivisionFixup => return division::fix_up(arithmetic, first, second, third),
            TwoOverPiBits => division::two_over_pi_bits(first, second as u32),
            Min(_) | Max(_) | Exponent | IsInClass | DivisionIsScaled => unreachable!("`apply` has handled {self:?}"),
        };
        arithmetic.round(value)
    }
}

/// Within a hundredth of a unit in the last place before it is rounded, and without a call, so that it runs on whole
/// rows of lanes and gives the same bits on every machine.
#[inline(always)]
fn exp2(power: f32) -> f32 {
    let power = f64::from(power.clamp(-160.0, 160.0));
    // Adding this leaves the nearest integer in the low bits.
    let shifted = power + 1.5 * power_of_two(52);
    let rest = (power - (shifted - 1.5 * power_of_two(52))) * std::f64::consts::LN_2;
    let mut series = 1.0;
    for term in [9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        series = 1.0 + series * (rest * (1.0 / term));
    }
    (series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)) as f32
}

/// Exact at each quarter of a turn.
fn sine_of_turns(turns: f64) -> f64 {
    let within = if turns == 0.0 { turns } else { turns - turns.round() };
    let folded = if within.abs() > 0.25 { 0.5_f64.copysign(within) - within } else { within };
    (folded * TAU).sin()
}

#[inline(always)]
fn extreme(format: Format, rule: NanRule, is_max: bool, first: u64, second: u64) -> u64 {
    // Each format gets the narrowest integers that hold it, since more of those fit in a vector register.
    macro_rules! in_integers {
        ($signed:ty) => {{
            let unused = <$signed>::BITS - format.bits();
            let (left, right) = ((first as $signed) << unused, (second as $signed) << unused);
            let (infinity, quiet) =
                ((format.exponent_mask() as $signed) << unused, (format.quiet_bit() as $signed) << unused);
            let (left_is_nan, right_is_nan) = (left & <$signed>::MAX > infinity, right & <$signed>::MAX > infinity);
            let wins = |is_nan: bool, bits: $signed| match rule {
                NanRule::Number => false,
                NanRule::NumberUnlessSignalling => is_nan & (bits & quiet == 0),
                NanRule::Nan => is_nan,
            };
            let order = |bits: $signed| bits ^ (bits >> (<$signed>::BITS - 1) & <$signed>::MAX);
            let is_left_better = !left_is_nan & (right_is_nan | ((order(left) > order(right)) == is_max));
            let takes_left =
                wins(left_is_nan, left) | !wins(right_is_nan, right) & (is_left_better | left_is_nan & right_is_nan);
            let chosen = if takes_left { left } else { right };
            (if chosen & <$signed>::MAX > infinity { chosen | quiet } else { chosen }).cast_unsigned() >> unused
        }};
    }
    if format == Format::F64 { in_integers!(i64) } else { in_integers!(i32).into() }
}

/// The class of a float, from 0 to 9: a signalling NaN, a quiet one, and then from negative infinity through the zeros
/// to positive infinity.
#[inline(always)]
fn class(format: Format, bits: u64) -> u32 {
    let (magnitude, infinity) = (bits & format.magnitude_mask(), format.exponent_mask());
    if magnitude > infinity {
        return (bits & format.quiet_bit() != 0).into();
    }
    let rank = u32::from(magnitude != 0) + u32::from(magnitude & infinity != 0) + u32::from(magnitude == infinity);
    if bits & format.sign_bit() == 0 { 6 + rank } else { 5 - rank }
}
