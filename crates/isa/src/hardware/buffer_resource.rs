//! The four words that describe a buffer: their fields on each generation, and the values that cannot work.

use crate::{Feature, Target};

/// The 128 bits of a resource, of which some are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BufferResource {
    known: u128,
    value: u128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResourceField {
    pub name: &'static str,
    pub low: u8,
    pub width: u8,
    /// What each value of the field means. A value with no entry is shown as a number.
    meanings: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceFault {
    /// The type is that of an image.
    NotABuffer,
    /// The format is 0, which marks a resource as unbound.
    NoFormat,
    /// The range check holds the offset against a stride of 0.
    ZeroStride,
}

const fn field(name: &'static str, low: u8, width: u8, meanings: &'static [&'static str]) -> ResourceField {
    ResourceField { name, low, width, meanings }
}

const SELECTORS: &[&str] = &["zero", "one", "", "", "x", "y", "z", "w"];
const NUMBER_FORMATS: &[&str] = &["unorm", "snorm", "uscaled", "sscaled", "uint", "sint", "", "float"];
#[rustfmt::skip]
const DATA_FORMATS: &[&str] = &[
    "invalid", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10", "8_8_8_8", "32_32",
    "16_16_16_16", "32_32_32", "32_32_32_32",
];
const RANGE_CHECKS: &[&str] = &[
    "the index against the records, and the offset against the stride",
    "the index against the records",
    "only that there are records",
    "raw: the offset against the records, which count bytes",
];

const STRIDE: ResourceField = field("stride", 48, 14, &[]);
const RECORDS: ResourceField = field("num_records", 64, 32, &[]);
const DATA_FORMAT: ResourceField = field("data_format", 111, 4, DATA_FORMATS);
const ADDS_LANE: ResourceField = field("add_tid_enable", 119, 1, &["", "the lane's number is added to the index"]);
const RANGE_CHECK: ResourceField = field("oob_select", 124, 2, RANGE_CHECKS);
const TYPE: ResourceField = field("type", 126, 2, &["a buffer", "not a buffer", "an image", "an image"]);

fn format_field(target: &Target) -> ResourceField {
    match target.generation() {
        ..10 => DATA_FORMAT,
        10 => field("format", 108, 7, &["invalid"]),
        _ => field("format", 108, 6, &["invalid"]),
    }
}

impl ResourceField {
    /// The fields from the lowest bit up. Bits that only a driver sets are left out.
    pub fn all(target: &Target) -> Vec<ResourceField> {
        if target.has(Feature::Gfx1250Insts) {
            let (base, records) = (field("base", 0, 57, &[]), field("num_records", 57, 45, &[]));
            return vec![base, records, field("stride", 108, 14, &[]), field("flags", 124, 4, &[])];
        }
        let generation = target.generation();
        let swizzle =
            if generation >= 11 { field("swizzle_enable", 62, 2, &[]) } else { field("swizzle_enable", 63, 1, &[]) };
        let selectors = [("dst_sel_x", 96), ("dst_sel_y", 99), ("dst_sel_z", 102), ("dst_sel_w", 105)];
        let mut fields = vec![field("base", 0, 48, &[]), STRIDE, swizzle, RECORDS];
        fields.extend(selectors.map(|(name, low)| field(name, low, 3, SELECTORS)));
        fields.extend((generation < 10).then_some(field("num_format", 108, 3, NUMBER_FORMATS)));
        fields.push(format_field(target));
        fields.extend((generation < 9).then_some(field(
            "element_size",
            115,
            2,
            &["2 bytes", "4 bytes", "8 bytes", "16 bytes"],
        )));
        fields.extend([
            field("index_stride", 117, 2, &["8 indices", "16 indices", "32 indices", "64 indices"]),
            ADDS_LANE,
        ]);
        fields.extend((generation == 10).then_some(field("resource_level", 120, 1, &[])));
        fields.extend((generation >= 10).then_some(RANGE_CHECK));
        fields.push(TYPE);
        fields
    }

    pub fn meaning(&self, value: u64) -> &'static str {
        self.meanings.get(value as usize).copied().unwrap_or("")
    }
}

impl BufferResource {
    /// Each word is given as its known bits and their values.
    pub fn new(words: [(u32, u32); 4]) -> BufferResource {
        words.into_iter().rev().fold(BufferResource::default(), |all, (known, value)| BufferResource {
            known: all.known << 32 | u128::from(known),
            value: all.value << 32 | u128::from(value),
        })
    }

    pub fn get(&self, field: &ResourceField) -> Option<u64> {
        let of = |bits: u128| (bits >> field.low) as u64 & ((1 << field.width) - 1);
        (of(!self.known) == 0).then(|| of(self.value))
    }

    /// Why a vector access through it cannot work. `has_format` says that the instruction brings a format of its own.
    pub fn fault(&self, target: &Target, has_format: bool) -> Option<ResourceFault> {
        // Code turns a buffer off on purpose by giving it no records, or a last word of 0.
        let is_off = self.get(&RECORDS) == Some(0) || self.get(&field("", 96, 32, &[])) == Some(0);
        if target.has(Feature::Gfx1250Insts) || is_off {
            return None;
        }
        let is_zero = |field: &ResourceField| self.get(field) == Some(0);
        let needs_format = !has_format && is_zero(&ADDS_LANE) && target.generation() < 12;
        if self.get(&TYPE).is_some_and(|kind| kind != 0) {
            Some(ResourceFault::NotABuffer)
        } else if target.generation() >= 10 && is_zero(&RANGE_CHECK) && is_zero(&STRIDE) {
            Some(ResourceFault::ZeroStride)
        } else {
            (needs_format && is_zero(&format_field(target))).then_some(ResourceFault::NoFormat)
        }
    }

    /// The last word that makes a plain buffer of bytes.
    pub fn raw_flags(target: &Target) -> u32 {
        match target.generation() {
            ..10 => 0x0002_0000,
            10 => 0x3101_4000,
            _ => 0x3100_4000,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Processor;

    fn fault(processor: &str, stride: u32, flags: u32) -> Option<ResourceFault> {
        let resource = BufferResource::new([(0, 0), (0xffff_0000, stride << 16), (0, 0), (u32::MAX, flags)]);
        resource.fault(&Target::new(Processor::from_name(processor).unwrap()), false)
    }

    #[test]
    fn flags_do_not_carry_over_between_generations() {
        assert_eq!(fault("gfx1100", 0, 0x0002_0000), Some(ResourceFault::ZeroStride));
        assert_eq!(fault("gfx1100", 0, 0), None);
        assert_eq!(fault("gfx1100", 16, 0x0002_0000), None);
        assert_eq!(fault("gfx942", 0, 0x3100_4000), Some(ResourceFault::NoFormat));
        assert_eq!(fault("gfx942", 0, 0x8002_0000), Some(ResourceFault::NotABuffer));
    }

    #[test]
    fn the_offered_flags_work_and_no_fields_overlap() {
        for processor in Processor::all() {
            let target = Target::new(processor);
            assert_eq!(fault(processor.name(), 0, BufferResource::raw_flags(&target)), None);
            assert!(ResourceField::all(&target).is_sorted_by(|low, high| low.low + low.width <= high.low));
        }
    }
}
