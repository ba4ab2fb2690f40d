//! Whether a number is an inline constant or a literal, and with which bits.

use crate::{Feature, Target};
use half::{bf16, f16};

/// How an operand reads a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberType {
    I16,
    F16,
    Bf16,
    I32,
    F32,
    I64,
    F64,
    PackedI16,
    PackedF16,
    PackedBf16,
    /// From gfx11, an inline constant fills both halves.
    SplatF16,
    /// Has no inline constants.
    LiteralPackedF16,
    PackedI32,
    PackedF32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

/// `lit(...)` or `lit64(...)` around a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Forced {
    #[default]
    No,
    Literal,
    Literal64,
}

/// What is written around a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Wrapping {
    pub(crate) neg: bool,
    pub(crate) abs: bool,
    pub(crate) sext: bool,
    pub(crate) forced: Forced,
}

pub(crate) const LITERAL_CODE: u16 = 255;
pub const LITERAL_64_CODE: u16 = 254;
pub const FIRST_FLOAT_CODE: u16 = 240;
/// The last is 1/(2π).
pub(crate) const INLINE_FLOATS: [f64; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, 0.15915494309189532];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Half,
    Brain,
    Single,
    Double,
}

impl Precision {
    pub(crate) fn bits_of(self, real: f64) -> u64 {
        match self {
            Precision::Half => u64::from(f16::from_f64(real).to_bits()),
            Precision::Brain => u64::from(bf16::from_f64(real).to_bits()),
            Precision::Single => u64::from((real as f32).to_bits()),
            Precision::Double => real.to_bits(),
        }
    }

    pub fn value_of(self, bits: u64) -> f64 {
        match self {
            Precision::Half => f16::from_bits(bits as u16).to_f64(),
            Precision::Brain => bf16::from_bits(bits as u16).to_f64(),
            Precision::Single => f64::from(f32::from_bits(bits as u32)),
            Precision::Double => f64::from_bits(bits),
        }
    }

    /// Rounding is allowed; overflow, and rounding to a subnormal, are not.
    fn holds(self, real: f64) -> bool {
        let rounded = self.value_of(self.bits_of(real));
        let smallest = if self == Precision::Half { f16::MIN_POSITIVE.to_f64() } else { f64::from(f32::MIN_POSITIVE) };
        rounded == real || rounded.is_finite() && rounded.abs() >= smallest
    }

    /// The bits of the inline constants from `FIRST_FLOAT_CODE` on.
    pub(crate) fn inline_bits(self) -> [u64; 9] {
        match self {
            Precision::Half => [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118],
            Precision::Brain => [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22],
            Precision::Single => INLINE_FLOATS.map(|real| u64::from((real as f32).to_bits())),
            Precision::Double => INLINE_FLOATS.map(f64::to_bits),
        }
    }

    /// The inline code of a small integer, or of a float with these bits.
    fn inline_code(self, integer: i64, bits: u64, target: &Target) -> Option<u16> {
        match integer {
            0..=64 => Some(128 + integer as u16),
            -16..=-1 => Some((192 - integer) as u16),
            _ => {
                let known = if target.has(Feature::Inv2piInlineImm) { 9 } else { 8 };
                let index = self.inline_bits()[..known].iter().position(|&inline| inline == bits)?;
                Some(FIRST_FLOAT_CODE + index as u16)
            }
        }
    }
}

/// Whether it fits as a signed or as an unsigned number.
pub(crate) fn fits(value: i64, bits: u32) -> bool {
    bits >= 64 || (-(1 << (bits - 1))..1 << bits).contains(&value)
}

/// A constant as an instruction holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Constant {
    /// An inline code, `LITERAL_CODE` or `LITERAL_64_CODE`.
    pub(crate) code: u16,
    /// The operand's value if inline, otherwise the literal's bits.
    pub(crate) bits: i64,
}

impl NumberType {
    /// The precision in which a written float is stored.
    pub fn precision(self) -> Precision {
        use NumberType::*;
        match self {
            F16 | PackedF16 | SplatF16 | LiteralPackedF16 => Precision::Half,
            Bf16 | PackedBf16 => Precision::Brain,
            I64 | F64 => Precision::Double,
            I16 | I32 | F32 | PackedI16 | PackedI32 | PackedF32 => Precision::Single,
        }
    }

    /// The size of a literal's value.
    pub fn bits(self) -> u32 {
        match self {
            NumberType::I16 | NumberType::F16 | NumberType::Bf16 => 16,
            NumberType::I64 | NumberType::F64 => 64,
            _ => 32,
        }
    }

    /// The type whose inline constants an operand accepts in writing.
    fn element(self) -> NumberType {
        use NumberType::*;
        match self {
            PackedI16 => I16,
            PackedF16 | SplatF16 | LiteralPackedF16 => F16,
            PackedBf16 => Bf16,
            PackedI32 | PackedF32 => F64,
            other => other,
        }
    }

    pub(crate) fn is_inline(self, number: Number, target: &Target) -> bool {
        let element = self.element();
        let value = match number {
            Number::Integer(integer) if !fits(integer, element.bits()) => return false,
            Number::Integer(integer) if element == NumberType::I16 => i64::from(integer as i16),
            Number::Integer(integer) => integer,
            Number::Real(real) if element.bits() < 64 && !element.range().holds(real) => return false,
            // llvm-mc rounds to a half on the way.
            Number::Real(real) if element == NumberType::I16 => {
                Precision::Single.bits_of(Precision::Half.value_of(Precision::Half.bits_of(real))) as i64
            }
            Number::Real(real) => element.precision().bits_of(real) as i64,
        };
        element.inline_code(value, target).is_some()
    }

    /// The precision whose range a written float must lie in.
    fn range(self) -> Precision {
        use NumberType::*;
        match self {
            I16 | F16 | Bf16 | PackedF16 | SplatF16 | LiteralPackedF16 => Precision::Half,
            PackedI32 | PackedF32 | PackedI16 | PackedBf16 | I32 | F32 => Precision::Single,
            I64 | F64 => Precision::Double,
        }
    }

    pub(crate) fn is_literal(self, number: Number, target: &Target) -> bool {
        match (number, self) {
            (Number::Integer(_), NumberType::I64 | NumberType::F64) if target.has(Feature::Has64BitLiterals) => true,
            (Number::Integer(integer), _) => fits(integer, self.bits().min(32)),
            (Number::Real(_), NumberType::F64) => true,
            (Number::Real(_), NumberType::I64) => false,
            (Number::Real(real), _) => self.range().holds(real),
        }
    }

    pub(crate) fn inline_code(self, value: i64, target: &Target) -> Option<u16> {
        use NumberType::*;
        let (integer, bits) = match self {
            LiteralPackedF16 => return None,
            F16 | Bf16 => (i64::from(value as i16), u64::from(value as u16)),
            I64 | F64 => (value, value as u64),
            SplatF16 if target.generation() >= 11 => {
                let halves_agree = value as u16 == (value >> 16) as u16;
                (i64::from(value as i32), if halves_agree { u64::from(value as u16) } else { u64::MAX })
            }
            _ => (i64::from(value as i32), u64::from(value as u32)),
        };
        self.precision().inline_code(integer, bits, target)
    }

    /// The bits that an operand of this type sees for a written number.
    pub(crate) fn value_of(self, number: Number, forced: Forced, target: &Target) -> i64 {
        match number {
            // The nearest bfloat16 to 1/(2π) is not the inline one.
            Number::Real(0.15915494) if self.precision() == Precision::Brain && forced == Forced::No => 0x3e22,
            Number::Real(real) => self.precision().bits_of(real) as i64,
            // A 32-bit integer gives the high half of a double.
            Number::Integer(integer) if self == NumberType::F64 => {
                let is_inline = forced == Forced::No && self.inline_code(integer, target).is_some();
                let is_whole = forced == Forced::Literal64 || forced == Forced::No && !fits(integer, 32);
                if is_inline || is_whole { integer } else { integer << 32 }
            }
            Number::Integer(integer) => integer,
        }
    }

    /// `wide` says that the instruction has room for a 64-bit literal.
    pub(crate) fn constant(self, value: i64, forced: Forced, wide: bool, target: &Target) -> Constant {
        if let (Forced::No, Some(code)) = (forced, self.inline_code(value, target)) {
            return Constant { code, bits: value };
        }
        let needs_64_bits = match (forced, self) {
            (Forced::Literal64, NumberType::I64 | NumberType::F64) => true,
            (Forced::No, NumberType::I64) => wide && !(0..=i64::from(i32::MAX)).contains(&value),
            (Forced::No, NumberType::F64) => wide && value as u32 != 0,
            _ => false,
        };
        let bits = match self {
            _ if needs_64_bits => return Constant { code: LITERAL_64_CODE, bits: value },
            NumberType::F64 => (value >> 32) as u32,
            NumberType::F16 | NumberType::Bf16 => u32::from(value as u16),
            _ => value as u32,
        };
        Constant { code: LITERAL_CODE, bits: i64::from(bits) }
    }
}
