//! The elements of buffers: their bits, their values and their text.

use amdgcn_assembler::launch_setting::{ElementType, Number};
use amdgcn_semantics::{Element, Format};

/// What the name of a type means.
pub trait Numbers: Copy {
    fn element(self) -> Element;

    fn bits(self) -> u32 {
        self.element().bits()
    }

    fn decode(self, bits: u64) -> f64 {
        self.element().decode(bits)
    }

    /// A float type takes the nearest value, and an integer type drops the fraction and wraps.
    fn encode(self, value: f64) -> u64 {
        match self.element() {
            Element::Float(format) => format.encode(value),
            _ => low_bits(value as i128 as u64, self.bits()),
        }
    }

    /// Unlike [`Numbers::decode`], it keeps all 64 bits of an integer.
    fn number(self, bits: u64) -> Number {
        let unused = 64 - self.bits();
        match self.element() {
            Element::Unsigned(_) => Number::Integer((bits << unused >> unused).into()),
            Element::Signed(_) => Number::Integer(((bits as i64) << unused >> unused).into()),
            Element::Float(format) => Number::Float(format.decode(bits)),
        }
    }

    /// `None` if the type cannot hold the number. An integer may be signed or unsigned, whatever the type is.
    fn bits_of(self, number: Number) -> Option<u64> {
        match (self.element(), number) {
            (Element::Float(format), _) => {
                let (value, bits) = (number.as_float(), format.encode(number.as_float()));
                let (rounded, largest) = (format.decode(bits), format.decode(format.largest()));
                let fits = match value.is_finite() {
                    // The smallest formats have no code for an overflow, and give their largest number.
                    true => rounded.is_finite() && value.abs() < largest * (1.0 + format.epsilon()),
                    false => rounded == value || rounded.is_nan() && value.is_nan(),
                };
                fits.then_some(bits)
            }
            (_, Number::Integer(integer)) => integer_bits(integer, self.bits()),
            (_, Number::Float(float)) if float.fract() == 0.0 => integer_bits(float as i128, self.bits()),
            _ => None,
        }
    }

    /// A float has the fewest digits that read back as the same bits.
    fn text(self, bits: u64) -> String {
        match (self.element(), self.number(bits)) {
            (Element::Float(format), Number::Float(value)) if value.is_finite() => {
                // Whole numbers keep their digits: 448 would read back from 450, but that would puzzle a reader.
                let least_digits = if value.abs() < 1e6 { format!("{:.0}", value.abs()).len() } else { 1 };
                let mut rounded = (least_digits..=17).map(|digits| with_digits(value, digits));
                format!("{:?}", rounded.find(|&near| format.encode(near) == format.encode(value)).unwrap_or(value))
            }
            (_, number) => number.to_string(),
        }
    }
}

impl Numbers for Element {
    fn element(self) -> Element {
        self
    }
}

impl Numbers for ElementType {
    fn element(self) -> Element {
        use Element::{Float, Signed, Unsigned};
        match self {
            ElementType::U8 => Unsigned(8),
            ElementType::U16 => Unsigned(16),
            ElementType::U32 => Unsigned(32),
            ElementType::U64 => Unsigned(64),
            ElementType::I8 => Signed(8),
            ElementType::I16 => Signed(16),
            ElementType::I32 => Signed(32),
            ElementType::I64 => Signed(64),
            ElementType::F64 => Float(Format::F64),
            ElementType::F32 => Float(Format::F32),
            ElementType::F16 => Float(Format::F16),
            ElementType::Bf16 => Float(Format::Bf16),
            ElementType::E4M3 => Float(Format::E4M3),
            ElementType::E5M2 => Float(Format::E5M2),
            ElementType::E4M3Fnuz => Float(Format::E4M3Fnuz),
            ElementType::E5M2Fnuz => Float(Format::E5M2Fnuz),
            ElementType::E2M3 => Float(Format::E2M3),
            ElementType::E3M2 => Float(Format::E3M2),
            ElementType::E2M1 => Float(Format::E2M1),
        }
    }
}

/// The type that users can name, if there is one for this element.
pub fn element_type(element: Element) -> Option<ElementType> {
    ElementType::ALL.iter().copied().find(|named| named.element() == element)
}

/// Rounds to so many significant decimal digits.
pub(crate) fn with_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// `width` is from 1 to 64.
pub fn low_bits(bits: u64, width: u32) -> u64 {
    bits & u64::MAX >> (64 - width)
}

/// `None` unless the integer fits in `width` bits, with or without a sign.
pub fn integer_bits(integer: i128, width: u32) -> Option<u64> {
    (-(1 << (width - 1))..1 << width).contains(&integer).then(|| low_bits(integer as u64, width))
}

/// Elements lie one after another from the lowest bit on, also where they are narrower than a byte.
pub(crate) fn bits_at(bytes: &[u8], first_bit: u64, width: u32) -> u64 {
    let (rest, skipped) = (bytes.get((first_bit / 8) as usize..).unwrap_or_default(), (first_bit % 8) as u32);
    let covering = &rest[..rest.len().min((skipped + width).div_ceil(8) as usize)];
    low_bits(covering.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)) >> skipped, width)
}

/// Fills `bytes` with the part of a buffer that starts at `offset`. `element` gives the bits of each element, by its
/// index, and may be asked for one that lies past the end of the buffer.
pub(crate) fn pack(width: u32, offset: u64, bytes: &mut [u8], element: impl Fn(u64) -> u64) {
    let (mut index, skipped) = (offset * 8 / u64::from(width), (offset * 8 % u64::from(width)) as u32);
    let (mut pending, mut pending_bits) = (element(index) >> skipped, width - skipped);
    for byte in bytes {
        while pending_bits < 8 {
            index += 1;
            pending |= element(index) << pending_bits;
            pending_bits += width;
        }
        *byte = pending as u8;
        (pending, pending_bits) = (pending >> 8, pending_bits - 8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_part_of_a_packed_buffer_reads_back() {
        for width in [4, 6, 8, 16, 32, 64] {
            let element = |index: u64| low_bits(index.wrapping_mul(0x9e37_79b9_7f4a_7c15), width);
            let (mut whole, mut part) = ([0; 48], [0; 9]);
            pack(width, 0, &mut whole, element);
            pack(width, 13, &mut part, element);
            assert_eq!(part, whole[13..22]);
            assert!((0..6).all(|index| bits_at(&whole, index * u64::from(width), width) == element(index)));
        }
    }

    #[test]
    fn a_float_is_shown_with_no_more_digits_than_it_has() {
        let shown = |element: ElementType, value: f64| element.text(element.encode(value));
        assert_eq!(shown(ElementType::F32, 0.1), "0.1");
        assert_eq!(shown(ElementType::Bf16, 3.2), "3.2");
        assert_eq!(shown(ElementType::E4M3, -448.0), "-448.0");
        assert_eq!(shown(ElementType::F16, 1e9), "inf");
        assert_eq!(shown(ElementType::I8, -3.0), "-3");
    }

    #[test]
    fn a_number_that_a_type_cannot_hold_is_refused() {
        assert_eq!(ElementType::U8.bits_of(Number::Integer(-1)), Some(255));
        assert_eq!(ElementType::F64.bits_of(Number::Float(f64::MAX)), Some(f64::MAX.to_bits()));
        for (element, number) in [
            (ElementType::U8, Number::Integer(256)),
            (ElementType::I32, Number::Float(0.5)),
            (ElementType::I32, Number::Float(f64::NAN)),
            (ElementType::E4M3Fnuz, Number::Integer(448)),
            (ElementType::E2M1, Number::Float(100.0)),
            (ElementType::E4M3, Number::Float(f64::INFINITY)),
        ] {
            assert_eq!(element.bits_of(number), None, "{element:?} {number}");
        }
    }
}
