//! The steps that compilers build a correctly rounded division from, and the table for reducing a large angle.
//!
//! A division scales its operands so that no step of its Newton iteration overflows or meets a denormal. The last
//! multiply-add undoes the scaling, and a fixup supplies the results for zeros, infinities and NaNs.

use super::arithmetic::{Arithmetic, exact_multiply_add, scale};
use crate::Format;

/// The power of two by which operands are scaled.
fn step(format: Format) -> i32 {
    if format == Format::F64 { 128 } else { 64 }
}

fn biased_exponent(format: Format, bits: u64) -> i32 {
    ((bits & format.exponent_mask()) >> format.fraction_bits()) as i32
}

/// `operand` is one of the other two. Gives its scaled value, and whether the quotient changes by the scaling.
///
/// The hardware looks only at the exponents' fields. AMD's pseudocode has other tests, which measurements refute.
pub(super) fn scaling(format: Format, operand: u64, denominator: u64, numerator: u64) -> (f64, bool) {
    let (below, above) = (biased_exponent(format, denominator), biased_exponent(format, numerator));
    let (widest_spread, tiny_numerator) = if format == Format::F64 { (768, 53) } else { (96, 24) };
    let has_tiny_reciprocal = below >= biased_exponent(format, format.largest()) - 1;
    let is_tiny_quotient = above - below <= -widest_spread;
    let (denominator_steps, numerator_steps) = match (has_tiny_reciprocal, is_tiny_quotient) {
        _ if above - below >= widest_spread => (1, 0),
        _ if below == 0 => (1, 1),
        (true, true) => (-1, 0),
        (true, false) => (-1, -1),
        (false, true) => (0, 1),
        (false, false) if above <= tiny_numerator => (1, 1),
        (false, false) => (0, 0),
    };
    let steps = if operand == denominator { denominator_steps } else { numerator_steps };
    let has_zero = format.decode(denominator) == 0.0 || format.decode(numerator) == 0.0;
    let scaled = if has_zero { -f64::NAN } else { scale(format.decode(operand), steps * step(format)) };
    (scaled, denominator_steps != numerator_steps)
}

/// The addend is the scaled quotient, whose size tells in which direction it was scaled.
pub(super) fn unscale(arithmetic: Arithmetic, left: f64, right: f64, quotient: f64) -> u64 {
    let exponent = if quotient.abs() >= 2.0 { step(arithmetic.format) } else { -step(arithmetic.format) };
    let (nearest, error) = exact_multiply_add(left, right, quotient);
    let result = scale(nearest, exponent);
    if arithmetic.format != Format::F64 {
        return arithmetic.round_inexact(result, error);
    }
    // A denormal double is rounded a second time, which goes wrong only if the first rounding has made a tie.
    let lost = nearest - scale(result, -exponent);
    let is_tie = scale(lost.abs(), exponent + 1075) == 1.0;
    let is_false_tie = is_tie && error != 0.0 && (error > 0.0) == (lost > 0.0);
    match (is_false_tie, lost > 0.0) {
        (false, _) => result.to_bits(),
        (true, true) => result.next_up().to_bits(),
        (true, false) => result.next_down().to_bits(),
    }
}

pub(super) fn fix_up(arithmetic: Arithmetic, quotient: u64, denominator: u64, numerator: u64) -> u64 {
    let format = arithmetic.format;
    let [estimate, below, above] = [quotient, denominator, numerator].map(|bits| format.decode(bits));
    let sign = if (denominator ^ numerator) & format.sign_bit() == 0 { 1.0 } else { -1.0 };
    let spread = biased_exponent(format, numerator) - biased_exponent(format, denominator);
    let underflows = format.bits() > 16 && spread < format.least_exponent() - format.fraction_bits() as i32 - 1;
    arithmetic.round(if above.is_nan() {
        f64::from_bits(above.to_bits() | Format::F64.quiet_bit())
    } else if below.is_nan() {
        f64::from_bits(below.to_bits() | Format::F64.quiet_bit())
    } else if below == 0.0 && above == 0.0 || below.is_infinite() && above.is_infinite() {
        -f64::NAN
    } else if below == 0.0 || above.is_infinite() {
        sign * f64::INFINITY
    } else if below.is_infinite() || above == 0.0 {
        sign * 0.0
    } else if underflows {
        return arithmetic.round_inexact(sign * 0.0, sign);
    } else if !estimate.is_finite() {
        return arithmetic.round_inexact(sign * f64::INFINITY, -sign);
    } else {
        estimate.copysign(sign)
    })
}

/// The first 1201 bits of 2/π after the binary point.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
];

/// Bits that would only add whole turns to a large angle are skipped.
pub(super) fn two_over_pi_bits(angle: u64, segment: u32) -> f64 {
    let exponent = biased_exponent(Format::F64, angle);
    let skipped = 53 * (segment & 31) as i32 + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let window = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64);
    scale((window >> 75) as u64 as f64, if exponent >= 1968 { 128 } else { 0 } - 53 - skipped)
}
