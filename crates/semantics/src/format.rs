//! The formats of numbers, from 64-bit floats down to 4-bit ones.

use std::sync::OnceLock;

use amdgcn_isa::semantics::{DataKind, DataType};
use amdgcn_isa::{Feature, Target};
use half::{bf16, f16};

/// A float format. The small ones are named by the bits of their exponent and their fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    F64,
    F32,
    F16,
    Bf16,
    /// `fp8` by the Open Compute Project's standard, from gfx950 and gfx1200 on.
    E4M3,
    /// `bf8` by the same standard.
    E5M2,
    /// `fp8` on gfx942: its exponent's bias is one higher, and the code of negative zero is its only NaN.
    E4M3Fnuz,
    /// `bf8` on gfx942.
    E5M2Fnuz,
    /// `fp6`.
    E2M3,
    /// `bf6`.
    E3M2,
    /// `fp4`.
    E2M1,
    /// A scale with no sign.
    E5M3,
}

/// The type of the numbers that an instruction reads or writes. Integers have their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Unsigned(u8),
    Signed(u8),
    Float(Format),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
    /// Away from zero with a chance that grows with the distance from the lower neighbour.
    Stochastic,
}

/// Which codes of a format are not finite numbers.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// The highest exponent holds the infinities and the NaNs.
    Ieee,
    HighestIsNan,
    NegativeZeroIsNan,
    None,
}

/// 2 to a power from -1022 to 1023.
#[inline]
pub(crate) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The number that a scale with this biased exponent stands for.
pub(crate) fn scale_of_exponent(exponent: u8) -> f64 {
    if exponent == u8::MAX { f64::NAN } else { power_of_two(i32::from(exponent) - 127) }
}

impl Format {
    /// The format that a mnemonic calls `f16` or `bf8`. A "brain" float has a longer exponent than the other of its size.
    pub(crate) fn named(is_brain: bool, bits: u16) -> Option<Format> {
        Some(match (is_brain, bits) {
            (false, 64) => Format::F64,
            (false, 32) => Format::F32,
            (false, 16) => Format::F16,
            (true, 16) => Format::Bf16,
            (false, 8) => Format::E4M3,
            (true, 8) => Format::E5M2,
            (false, 6) => Format::E2M3,
            (true, 6) => Format::E3M2,
            (false, 4) => Format::E2M1,
            _ => return None,
        })
    }

    /// The bits of the exponent and of the fraction, the exponent's bias, and the special codes.
    #[inline]
    const fn shape(self) -> (u32, u32, i32, Specials) {
        match self {
            Format::F64 => (11, 52, 1023, Specials::Ieee),
            Format::F32 => (8, 23, 127, Specials::Ieee),
            Format::F16 => (5, 10, 15, Specials::Ieee),
            Format::Bf16 => (8, 7, 127, Specials::Ieee),
            Format::E4M3 => (4, 3, 7, Specials::HighestIsNan),
            Format::E5M2 => (5, 2, 15, Specials::Ieee),
            Format::E4M3Fnuz => (4, 3, 8, Specials::NegativeZeroIsNan),
            Format::E5M2Fnuz => (5, 2, 16, Specials::NegativeZeroIsNan),
            Format::E2M3 => (2, 3, 1, Specials::None),
            Format::E3M2 => (3, 2, 3, Specials::None),
            Format::E2M1 => (2, 1, 1, Specials::None),
            Format::E5M3 => (5, 3, 15, Specials::HighestIsNan),
        }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.shape().0 + self.fraction_bits() + (self.sign_bit() != 0) as u32
    }

    #[inline]
    pub const fn fraction_bits(self) -> u32 {
        self.shape().1
    }

    /// The exponent of the smallest normal number.
    #[inline]
    pub const fn least_exponent(self) -> i32 {
        1 - self.shape().2
    }

    #[inline]
    pub const fn sign_bit(self) -> u64 {
        if matches!(self, Format::E5M3) { 0 } else { self.magnitude_mask() + 1 }
    }

    #[inline]
    pub const fn magnitude_mask(self) -> u64 {
        (1 << (self.shape().0 + self.fraction_bits())) - 1
    }

    /// The field of the exponent. In an IEEE format, this is also the code of infinity.
    #[inline]
    pub const fn exponent_mask(self) -> u64 {
        ((1 << self.shape().0) - 1) << self.fraction_bits()
    }

    /// The bit that tells a quiet NaN from a signalling one.
    #[inline]
    pub const fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits() - 1)
    }

    /// The code of the largest finite number.
    pub const fn largest(self) -> u64 {
        match self.shape().3 {
            Specials::Ieee => self.exponent_mask() - 1,
            Specials::HighestIsNan => self.magnitude_mask() - 1,
            Specials::NegativeZeroIsNan | Specials::None => self.magnitude_mask(),
        }
    }

    /// The distance from 1 to the next larger number.
    pub fn epsilon(self) -> f64 {
        power_of_two(-(self.fraction_bits() as i32))
    }

    /// Bits above the format's own are ignored.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Format::F64 => f64::from_bits(bits),
            Format::F32 => f32::from_bits(bits as u32).into(),
            Format::F16 => f16::from_bits(bits as u16).to_f64_const(),
            Format::Bf16 => bf16::from_bits(bits as u16).to_f32().into(),
            _ => self.decode_small(bits),
        }
    }

    /// For a format of at most 8 bits, the number in the low bits of each byte.
    pub(crate) fn singles(self) -> &'static [f32; 256] {
        static TABLES: [OnceLock<[f32; 256]>; Format::E5M3 as usize + 1] =
            [const { OnceLock::new() }; Format::E5M3 as usize + 1];
        TABLES[self as usize].get_or_init(|| std::array::from_fn(|code| self.decode(code as u64) as f32))
    }

    fn decode_small(self, bits: u64) -> f64 {
        let (_, fraction_bits, bias, specials) = self.shape();
        let (magnitude, is_negative) = (bits & self.magnitude_mask(), bits & self.sign_bit() != 0);
        let value = if specials == Specials::Ieee && magnitude == self.exponent_mask() {
            f64::INFINITY
        } else if magnitude > self.largest() || specials == Specials::NegativeZeroIsNan && is_negative && magnitude == 0
        {
            f64::NAN
        } else {
            let exponent = (magnitude >> fraction_bits).max(1);
            let significand = magnitude - ((exponent - 1) << fraction_bits);
            significand as f64 * power_of_two(exponent as i32 - bias - fraction_bits as i32)
        };
        if is_negative { -value } else { value }
    }

    /// Rounds to the nearest number, with ties to even.
    pub fn encode(self, value: f64) -> u64 {
        self.round(value, Rounding::NearestEven, false, 0)
    }

    /// With `saturates`, a finite value that is too large gives the largest number. `random` is the fraction, in units
    /// of 2^-32 of the last place, that stochastic rounding adds.
    pub fn round(self, value: f64, rounding: Rounding, saturates: bool, random: u32) -> u64 {
        if self == Format::F64 {
            return value.to_bits();
        }
        let (_, fraction_bits, _, specials) = self.shape();
        let is_negative = value.is_sign_negative();
        let sign = if is_negative { self.sign_bit() } else { 0 };
        let beyond = match specials {
            Specials::Ieee => sign | self.exponent_mask(),
            Specials::HighestIsNan | Specials::None => sign | self.magnitude_mask(),
            Specials::NegativeZeroIsNan => self.sign_bit(),
        };
        if value.is_nan() && specials == Specials::Ieee {
            return beyond | self.quiet_bit() | value.to_bits() >> (52 - fraction_bits) & (self.quiet_bit() - 1);
        } else if !value.is_finite() {
            return beyond;
        }
        let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(self.least_exponent(), 512);
        let units = (value.abs() * power_of_two(fraction_bits as i32 - exponent)).min(power_of_two(40));
        let (whole, rest) = (units as u64, units - units as u64 as f64);
        let goes_outward = rounding == if is_negative { Rounding::Down } else { Rounding::Up };
        let rounds_up = match rounding {
            Rounding::NearestEven => rest > 0.5 || rest == 0.5 && whole % 2 == 1,
            Rounding::Stochastic => rest + f64::from(random) * power_of_two(-32) >= 1.0,
            _ => goes_outward && rest > 0.0,
        };
        let code = (((exponent - self.least_exponent()) as u64) << fraction_bits) + whole + u64::from(rounds_up);
        let may_overflow = goes_outward || matches!(rounding, Rounding::NearestEven | Rounding::Stochastic);
        match code {
            0 if specials == Specials::NegativeZeroIsNan => 0,
            _ if code <= self.largest() => sign | code,
            _ if may_overflow && !saturates => beyond,
            _ => sign | self.largest(),
        }
    }
}

impl Element {
    /// Untyped data counts as unsigned, and as 64 bits at most.
    pub(crate) fn of(data: DataType) -> Option<Element> {
        Some(match data.kind {
            DataKind::Signed => Element::Signed(data.bits as u8),
            DataKind::Unsigned | DataKind::SignedOrUnsigned | DataKind::Bits => {
                Element::Unsigned(data.bits.min(64) as u8)
            }
            kind => Element::Float(Format::named(kind == DataKind::BrainFloat, data.bits)?),
        })
    }

    /// The names `fp8` and `bf8` mean other formats on CDNA 3 than everywhere else.
    pub fn on_target(self, target: &Target) -> Element {
        let is_fnuz = target.has(Feature::Gfx940Insts) && !target.has(Feature::Gfx950Insts);
        match self {
            Element::Float(Format::E4M3) if is_fnuz => Element::Float(Format::E4M3Fnuz),
            Element::Float(Format::E5M2) if is_fnuz => Element::Float(Format::E5M2Fnuz),
            other => other,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Element::Unsigned(bits) | Element::Signed(bits) => bits.into(),
            Element::Float(format) => format.bits(),
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Element::Signed(_))
    }

    pub fn format(self) -> Option<Format> {
        if let Element::Float(format) = self { Some(format) } else { None }
    }

    /// The number that the low bits hold.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Element::Unsigned(width) => (bits << (64 - width) >> (64 - width)) as f64,
            Element::Signed(width) => ((bits as i64) << (64 - width) >> (64 - width)) as f64,
            Element::Float(format) => format.decode(bits),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_finite_code_of_a_small_format_comes_back() {
        use Format::*;
        for format in [F16, Bf16, E4M3, E5M2, E4M3Fnuz, E5M2Fnuz, E2M3, E3M2, E2M1, E5M3] {
            for code in (0..1 << format.bits()).filter(|&code| !format.decode(code).is_nan()) {
                assert_eq!(format.encode(format.decode(code)), code, "{format:?}");
            }
        }
    }

    #[test]
    fn the_largest_numbers_are_those_of_the_standards() {
        use Format::*;
        let largest = [E4M3, E5M2, E4M3Fnuz, E5M2Fnuz, E2M3, E3M2, E2M1].map(|format| format.decode(format.largest()));
        assert_eq!(largest, [448.0, 57344.0, 240.0, 57344.0, 7.5, 28.0, 6.0]);
        assert!(E4M3.decode(E4M3.encode(480.0)).is_nan());
        assert_eq!(E4M3.decode(E4M3.round(-480.0, Rounding::NearestEven, true, 0)), -448.0);
    }

    #[test]
    fn rounding_to_nearest_agrees_with_other_implementations() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let single = f32::from_bits(random.u32(..) & !(random.u32(..) & 0xfff));
            let double = f64::from(single) * (1.0 + random.f64());
            if !single.is_nan() {
                assert_eq!(Format::F16.encode(single.into()), f16::from_f32(single).to_bits().into());
                assert_eq!(Format::Bf16.encode(single.into()), bf16::from_f32(single).to_bits().into());
                assert_eq!(Format::F32.encode(double), (double as f32).to_bits().into());
            }
        }
    }

    #[test]
    fn directed_rounding_picks_the_neighbour_on_its_side() {
        let rounded = |value: f64, rounding| Format::E2M1.decode(Format::E2M1.round(value, rounding, false, 0));
        let modes = [Rounding::Up, Rounding::Down, Rounding::TowardZero];
        assert_eq!(modes.map(|mode| rounded(-2.2, mode)), [-2.0, -3.0, -2.0]);
        assert_eq!(Format::F16.round(1e9, Rounding::TowardZero, false, 0), 0x7bff);
    }
}
