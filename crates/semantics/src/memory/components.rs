//! The conversions of `buffer_load_format_x` and its kin.

use amdgcn_isa::{Target, split_buffer_format};

use crate::{Element, Format};

/// What the registers of a formatted load or store hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Components {
    pub count: u8,
    pub is_16_bit: bool,
    /// A typed instruction has a format of its own, in place of the resource's.
    pub format: Option<u8>,
}

/// The bits of each component, from the lowest, by data format. The formats with floats of 10 and 11 bits are left out.
#[rustfmt::skip]
const WIDTHS: [&[u32]; 15] = [
    &[], &[8], &[16], &[8, 8], &[32], &[16, 16], &[11, 11, 10], &[10, 11, 11], &[2, 10, 10, 10], &[10, 10, 10, 2],
    &[8, 8, 8, 8], &[32, 32], &[16, 16, 16, 16], &[32, 32, 32], &[32, 32, 32, 32],
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Meaning {
    Normalised,
    Scaled,
    Integer,
    Float,
}

/// How one element of a buffer lies in memory.
#[derive(Clone, Copy, Debug)]
pub struct BufferFormat {
    widths: &'static [u32],
    meaning: Meaning,
    is_signed: bool,
}

impl BufferFormat {
    /// The selectors that give each component its own value.
    pub const IDENTITY: u32 = 0o7654;

    pub fn of(format: u32, target: &Target) -> Option<BufferFormat> {
        let (data, number) = split_buffer_format(format, target)?;
        let widths = *WIDTHS.get(data as usize)?;
        let meaning = match number {
            0 | 1 => Meaning::Normalised,
            2 | 3 => Meaning::Scaled,
            4 | 5 => Meaning::Integer,
            7 if widths.iter().all(|&width| width >= 16) => Meaning::Float,
            _ => return None,
        };
        Some(BufferFormat { widths, meaning, is_signed: number % 2 == 1 })
    }

    pub fn bytes(&self) -> u32 {
        self.widths.iter().sum::<u32>() / 8
    }

    /// Each component's lowest bit and type.
    fn fields(&self) -> impl Iterator<Item = (u32, Element)> {
        self.widths.iter().scan(0, |next, &width| {
            *next += width;
            let element = match self.meaning {
                Meaning::Float => Element::Float(if width == 16 { Format::F16 } else { Format::F32 }),
                _ if self.is_signed => Element::Signed(width as u8),
                _ => Element::Unsigned(width as u8),
            };
            Some((*next - width, element))
        })
    }

    fn highest(element: Element) -> f64 {
        ((1_u64 << (element.bits() - u32::from(element.is_signed()))) - 1) as f64
    }

    /// The four components for registers, from an element's bits.
    pub fn load(&self, bits: u128, selectors: u32, is_16_bit: bool) -> [u32; 4] {
        let format = if is_16_bit { Format::F16 } else { Format::F32 };
        let in_register = |number: f64| {
            if self.meaning == Meaning::Integer { number as i64 as u32 } else { format.encode(number) as u32 }
        };
        let mut own = [0, 0, 0, in_register(1.0)];
        for (component, (low, element)) in own.iter_mut().zip(self.fields()) {
            let number = element.decode((bits >> low) as u64);
            *component = match self.meaning {
                Meaning::Float if element == Element::Float(format) => (bits >> low) as u32,
                Meaning::Normalised => in_register((number / BufferFormat::highest(element)).max(-1.0)),
                _ => in_register(number),
            };
        }
        [0, 3, 6, 9].map(|shift| match selectors >> shift & 7 {
            1 => in_register(1.0),
            chosen @ 4.. => own[chosen as usize - 4],
            _ => 0,
        })
    }

    /// An element's bits, from the components in registers.
    pub fn store(&self, components: [u32; 4], is_16_bit: bool) -> u128 {
        let register_bits = if is_16_bit { 16 } else { 32 };
        let in_register = match self.meaning {
            Meaning::Integer if self.is_signed => Element::Signed(register_bits),
            Meaning::Integer => Element::Unsigned(register_bits),
            _ => Element::Float(if is_16_bit { Format::F16 } else { Format::F32 }),
        };
        let mut bits = 0;
        for (component, (low, element)) in components.into_iter().zip(self.fields()) {
            let (number, highest) = (in_register.decode(component.into()), BufferFormat::highest(element));
            let lowest = if self.is_signed { -highest } else { 0.0 };
            let code = match (element, self.meaning) {
                _ if element == in_register => component.into(),
                (Element::Float(format), _) => format.encode(number),
                (_, Meaning::Normalised) => (number * highest).clamp(lowest, highest).round_ties_even() as i64 as u64,
                _ => number.clamp(lowest - f64::from(u8::from(self.is_signed)), highest) as i64 as u64,
            };
            bits |= u128::from(code & (u64::MAX >> (64 - element.bits()))) << low;
        }
        bits
    }
}
