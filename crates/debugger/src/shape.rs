//! The ways to read the bits of a register or of an element in memory.

use amdgcn_assembler::launch_setting::ElementType;
use amdgcn_emulator::Region;
use amdgcn_isa::Target;
use amdgcn_runner::{Numbers, element_type, likely_type, low_bits};
use amdgcn_semantics::{Element, Format};

/// An integer of no known type is decimal up to this magnitude.
const LARGEST_DECIMAL: u64 = 1 << 24;

pub(crate) const FORMAT_NAMES: &str = "`auto`, `hex`, `mask`, a type such as `i32`, `f32` or `e5m2`, or several of one, such as `f16x2`, `bf16x2` or `fp8x4`";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Nothing says what the bits are.
    Untyped,
    Hex,
    /// This many elements, from the lowest bit up.
    Elements(ElementType, u32),
    /// A bit for each lane.
    Mask,
    /// An address in one of the launch's buffers, or in its arguments.
    Address(Region),
    /// The four words that describe a buffer.
    Resource,
    /// A range of registers that are separate values.
    Separate,
}

impl Shape {
    pub(crate) fn named(name: &str, target: &Target) -> Option<Shape> {
        let elements = |name: &str, count: u32| {
            let element = match name {
                "fp8" => element_type(Element::Float(Format::E4M3).on_target(target)),
                "bf8" => element_type(Element::Float(Format::E5M2).on_target(target)),
                _ => ElementType::ALL.iter().copied().find(|element| element.name() == name),
            }?;
            (1..=u64::BITS / element.bits()).contains(&count).then_some(Shape::Elements(element, count))
        };
        match (name, name.split_once('x')) {
            ("hex", _) => Some(Shape::Hex),
            ("mask", _) => Some(Shape::Mask),
            (_, Some((name, count))) => elements(name, count.parse().ok()?),
            (_, None) => elements(name, 1),
        }
    }

    /// For 32-bit words of no known type.
    pub(crate) fn guessed(words: impl Iterator<Item = u64> + Clone) -> Shape {
        let is_float = likely_type(words.map(|word| word as u32)) == Some(Element::Float(Format::F32));
        if is_float { Shape::Elements(ElementType::F32, 1) } else { Shape::Untyped }
    }

    /// How many bits it reads, where it does not take all that there are.
    pub(crate) fn bits(self) -> Option<u32> {
        if let Shape::Elements(element, count) = self { Some(element.bits() * count) } else { None }
    }

    pub(crate) fn name(self) -> String {
        match self {
            Shape::Elements(element, 1) => element.name().to_owned(),
            Shape::Elements(element, count) => format!("{}x{count}", element.name()),
            Shape::Untyped => "bits".to_owned(),
            Shape::Hex => "hex".to_owned(),
            Shape::Mask => "mask".to_owned(),
            Shape::Address(_) => "address".to_owned(),
            Shape::Resource => "buffer resource".to_owned(),
            Shape::Separate => "registers".to_owned(),
        }
    }

    /// The text of a value of `width` bits, for the shapes that need nothing but those.
    pub(crate) fn text(self, bits: u64, width: u32) -> String {
        match self {
            Shape::Elements(element, 1) => element.text(low_bits(bits, element.bits())),
            Shape::Elements(element, count) => {
                let part = |index: u32| element.text(low_bits(bits >> (index * element.bits()), element.bits()));
                format!("({})", Vec::from_iter((0..count).map(part)).join(", "))
            }
            Shape::Untyped if signed(bits, width).unsigned_abs() <= LARGEST_DECIMAL => signed(bits, width).to_string(),
            Shape::Mask => mask_text(bits, width),
            _ => format!("0x{bits:0digits$x}", digits = width.div_ceil(4) as usize),
        }
    }
}

pub(crate) fn signed(bits: u64, width: u32) -> i64 {
    (bits << (u64::BITS - width)) as i64 >> (u64::BITS - width)
}

pub(crate) fn is_float(element: ElementType) -> bool {
    element.element().format().is_some()
}

fn mask_text(bits: u64, width: u32) -> String {
    /// More ranges than this are harder to read than the number.
    const MOST_RANGES: u32 = 6;
    let range_starts = bits & !(bits << 1);
    match bits.count_ones() {
        0 => "no lane".to_owned(),
        1 => format!("lane {}", bits.trailing_zeros()),
        count if count == width => format!("all {count} lanes"),
        count if range_starts.count_ones() > MOST_RANGES => format!("{count} lanes: {}", Shape::Hex.text(bits, width)),
        _ => format!("lanes {}", amdgcn_lints::wording::ranges(bits)),
    }
}

#[cfg(test)]
mod tests {
    use amdgcn_isa::Processor;

    use super::*;

    fn text(format: &str, processor: &str, bits: u64) -> Option<String> {
        Some(Shape::named(format, &Target::new(Processor::from_name(processor).unwrap()))?.text(bits, 32))
    }

    #[test]
    fn formats_read_the_same_bits_in_their_own_ways() {
        let texts = ["hex", "u32", "i32", "f16x2", "bf16x2"].map(|format| text(format, "gfx942", 0xc000_3c00).unwrap());
        assert_eq!(texts, ["0xc0003c00", "3221240832", "-1073726464", "(1.0, -2.0)", "(0.0078, -2.0)"]);
        assert_eq!(["f32x0", "f32x3", "x", "float"].map(|format| text(format, "gfx942", 0)), [None, None, None, None]);
    }

    #[test]
    fn fp8_is_the_processors_own() {
        let values = ["gfx942", "gfx950"].map(|processor| text("fp8", processor, 0x40).unwrap().parse::<f64>());
        assert_eq!(values, [Ok(1.0), Ok(2.0)]);
    }

    #[test]
    fn masks_are_ranges_of_lanes() {
        let texts = [0, 4, 0xffff_ffff, 0x13ff, 0x5555_5555].map(|bits| mask_text(bits, 32));
        assert_eq!(texts, ["no lane", "lane 2", "all 32 lanes", "lanes 0 to 9 and 12", "16 lanes: 0x55555555"]);
    }
}
