//! The modes of float arithmetic, and the exact steps from which its results are rounded.

use crate::format::power_of_two;
use crate::{Format, Rounding};

/// A float format, and the mode that an operation on it runs under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arithmetic {
    pub format: Format,
    pub rounding: Rounding,
    pub flushes_inputs: bool,
    pub flushes_result: bool,
    /// A finite result that is too large stops at the largest number.
    pub saturates: bool,
}

#[inline(always)]
pub(super) fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// A denormal becomes the zero of its sign.
#[inline(always)]
pub(super) fn flush(format: Format, bits: u64) -> u64 {
    if bits & format.exponent_mask() == 0 { bits & format.sign_bit() } else { bits }
}

impl Arithmetic {
    /// IEEE 754's default: rounding to nearest, with denormals kept.
    pub const fn exact(format: Format) -> Arithmetic {
        Arithmetic {
            format,
            rounding: Rounding::NearestEven,
            flushes_inputs: false,
            flushes_result: false,
            saturates: false,
        }
    }

    pub const fn flushing(self) -> Arithmetic {
        Arithmetic { flushes_inputs: true, flushes_result: true, ..self }
    }

    #[inline(always)]
    pub(super) fn input(self, bits: u64) -> u64 {
        if self.flushes_inputs { flush(self.format, bits) } else { bits }
    }

    #[inline(always)]
    pub(super) fn output(self, bits: u64) -> u64 {
        if self.flushes_result { flush(self.format, bits) } else { bits }
    }

    pub(super) fn round(self, value: f64) -> u64 {
        self.format.round(value, self.rounding, self.saturates, 0)
    }

    /// Rounds a result that is `nearest` in 64 bits, with an `error` whose sign says on which side the true result lies.
    pub(crate) fn round_inexact(self, nearest: f64, error: f64) -> u64 {
        if error == 0.0 || error.is_nan() {
            return self.round(nearest);
        }
        let moves = match self.rounding {
            // An odd last bit stands for the lost ones, so that rounding a second time gives what rounding once would.
            _ if self.format != Format::F64 => nearest.to_bits() & 1 == 0,
            Rounding::Up => error > 0.0,
            Rounding::Down => error < 0.0,
            Rounding::TowardZero => (error < 0.0) != (nearest < 0.0),
            Rounding::NearestEven | Rounding::Stochastic => false,
        };
        let neighbour = if error > 0.0 { nearest.next_up() } else { nearest.next_down() };
        self.round(if moves { neighbour } else { nearest })
    }

    pub(super) fn multiply_add(self, left: f64, right: f64, addend: f64) -> u64 {
        let (nearest, error) = exact_multiply_add(left, right, addend);
        if nearest == 0.0 && error == 0.0 && self.rounding == Rounding::Down {
            // When rounding down, terms that cancel give a negative zero.
            return self.round(-(-left).mul_add(right, -addend));
        }
        let has_overflowed = nearest.is_infinite() && [left, right, addend].iter().all(|term| term.is_finite());
        self.round_inexact(nearest, if has_overflowed { -nearest } else { error })
    }
}

/// The sum, and what rounding it has lost.
#[inline(always)]
pub(crate) fn exact_sum(left: f64, right: f64) -> (f64, f64) {
    let sum = left + right;
    let part = sum - left;
    (sum, (left - (sum - part)) + (right - part))
}

/// The fused result, and a number with the sign of what rounding it has lost.
pub(super) fn exact_multiply_add(left: f64, right: f64, addend: f64) -> (f64, f64) {
    let (nearest, product) = (left.mul_add(right, addend), left * right);
    let (low, lowest) = exact_sum(addend, left.mul_add(right, -product));
    let (high, middle) = exact_sum(product, low);
    (nearest, (high - nearest) + middle + lowest)
}

/// Exact unless the result is a denormal double or overflows.
pub(super) fn scale(value: f64, exponent: i32) -> f64 {
    let (mantissa, own) = split(value);
    let total = own.saturating_add(exponent).clamp(-1100, 1100);
    mantissa * power_of_two(total / 2) * power_of_two(total - total / 2)
}

/// A mantissa from 0.5 up to 1, and its exponent.
pub(super) fn split(value: f64) -> (f64, i32) {
    if value == 0.0 || !value.is_finite() {
        return (value, 0);
    }
    let (normal, shift) = if value.is_normal() { (value, 0) } else { (value * power_of_two(64), 64) };
    let exponent = (normal.to_bits() >> 52 & 0x7ff) as i32 - 1022 - shift;
    (f64::from_bits(normal.to_bits() & !Format::F64.exponent_mask() | 1022 << 52), exponent)
}
