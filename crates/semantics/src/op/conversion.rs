//! Conversions between float formats, and between floats and integers.

use super::arithmetic::{flush, single};
use super::{Arithmetic, Int};
use crate::format::{power_of_two, scale_of_exponent};
use crate::{Format, Rounding};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn convert(from: Format, to: Arithmetic, bits: u64) -> u64 {
    let bits = if to.flushes_inputs { flush(from, bits) } else { bits };
    let is_plain = to.rounding == Rounding::NearestEven && !to.saturates;
    to.output(match (from, to.format) {
        (Format::F16, Format::F32) => single_of_half(bits as u32).into(),
        (Format::Bf16, Format::F32) => u64::from((bits as u32) << 16),
        (Format::F32, Format::F16) if is_plain => half_of_single(bits as u32).into(),
        (Format::F32, Format::Bf16) if is_plain && single(bits).is_nan() => u64::from(bits as u32 >> 16 | 0x40),
        (Format::F32, Format::Bf16) if is_plain => {
            u64::from((bits as u32).wrapping_add(0x7fff + (bits as u32 >> 16 & 1)) >> 16)
        }
        _ => to.round(with_plain_nan(from, to.format, from.decode(bits))),
    })
}

/// A NaN that comes from or goes to an 8-bit format loses its sign and its payload.
fn with_plain_nan(from: Format, to: Format, value: f64) -> f64 {
    if value.is_nan() && from.bits().min(to.bits()) <= 8 { -f64::NAN } else { value }
}

/// This conversion and its inverse have no branches, so that a loop over lanes becomes vector instructions.
#[inline(always)]
pub(crate) fn single_of_half(half: u32) -> u32 {
    let magnitude = half & 0x7fff;
    let denormal = (magnitude as i32 as f32 * power_of_two(-24) as f32).to_bits();
    let special = magnitude << 13 | if magnitude > 0x7c00 { 0x7fc0_0000 } else { 0x7f80_0000 };
    let large = if magnitude >= 0x7c00 { special } else { (magnitude << 13) + (112 << 23) };
    (half & 0x8000) << 16 | if magnitude < 0x400 { denormal } else { large }
}

#[inline(always)]
fn half_of_single(bits: u32) -> u32 {
    let magnitude = bits & 0x7fff_ffff;
    // The last place of 0.5 in a single is that of a denormal half, so the addition does the rounding.
    let denormal = (f32::from_bits(magnitude) + 0.5).to_bits().wrapping_sub(0.5_f32.to_bits());
    let normal = ((magnitude + 0xfff + (magnitude >> 13 & 1)).wrapping_sub(112 << 23) >> 13).min(0x7c00);
    let large = if magnitude > 0x7f80_0000 { 0x7e00 | magnitude >> 13 & 0x3ff } else { normal };
    bits >> 16 & 0x8000 | if magnitude < 113 << 23 { denormal } else { large }
}

pub(super) fn convert_scaled(from: Format, to: Arithmetic, bits: u64, exponent: u8, random: u32) -> u64 {
    let value = from.decode(if to.flushes_inputs { flush(from, bits) } else { bits });
    let scale = scale_of_exponent(exponent);
    let scaled = if to.format.bits() < from.bits() { value / scale } else { value * scale };
    to.output(to.format.round(with_plain_nan(from, to.format, scaled), to.rounding, to.saturates, random))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn float_of_int(int: Int, to: Arithmetic, word: u32) -> u64 {
    match (to.format, to.rounding, int.is_signed()) {
        (Format::F32, Rounding::NearestEven, true) => (word as i32 as f32).to_bits().into(),
        (Format::F32, Rounding::NearestEven, false) => (word as f32).to_bits().into(),
        (.., true) => to.round((word as i32).into()),
        (.., false) => to.round(word.into()),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn int_of_float(int: Int, from: Format, bits: u64) -> u32 {
    if int.is_signed() { from.decode(bits) as i32 as u32 } else { from.decode(bits) as u32 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_conversions_without_branches_agree_with_the_general_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for code in 0..=0xffff {
            assert_eq!(u64::from(single_of_half(code)), Format::F32.encode(Format::F16.decode(code.into())));
            for near in [single_of_half(code).wrapping_add(random.u32(0xfff..0x1002)), random.u32(..)].map(u64::from) {
                for to in [Format::F16, Format::Bf16] {
                    assert_eq!(convert(Format::F32, Arithmetic::exact(to), near), to.encode(Format::F32.decode(near)));
                }
            }
        }
    }
}
