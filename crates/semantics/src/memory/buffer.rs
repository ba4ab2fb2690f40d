//! Addresses and range checks through a buffer resource.

use amdgcn_isa::hardware::buffer_resource::ResourceField;
use amdgcn_isa::{Feature, Target};

/// Where a target keeps each field, as its lowest bit and its width. A field that it lacks has no bits.
#[derive(Clone, Copy, Debug)]
pub struct ResourceLayout {
    generation: u8,
    has_wide_offsets: bool,
    base: (u8, u8),
    stride: (u8, u8),
    swizzle: (u8, u8),
    records: (u8, u8),
    format: (u8, u8),
    element_size: (u8, u8),
    index_stride: (u8, u8),
    adds_lane: (u8, u8),
    range_check: (u8, u8),
    selectors: (u8, u8),
}

/// What decides whether an access lies within a buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
enum RangeCheck {
    None,
    /// The access ends within so many bytes.
    Bytes(u64),
    /// The index is below the number of records and, if the flag is set, the access ends within the stride.
    Index(u64, bool),
}

/// A resource, as one instruction uses it.
#[derive(Clone, Copy, Debug)]
pub struct Resource {
    pub base: u64,
    /// The format of the buffer's elements, which only `buffer_load_format_x` and its kin use.
    pub format: u32,
    /// Three bits for each component say which of the format's it gets.
    pub selectors: u32,
    stride: u64,
    adds_lane: bool,
    has_wide_offsets: bool,
    /// The bytes of an element, and how many records take turns with their elements.
    swizzle: Option<(u64, u64)>,
    range_check: RangeCheck,
}

impl ResourceLayout {
    pub fn of(target: &Target) -> ResourceLayout {
        let fields = ResourceField::all(target);
        let named = |name: &str| {
            fields.iter().find(|field| field.name == name).map_or((0, 0), |field| (field.low, field.width))
        };
        ResourceLayout {
            generation: target.generation(),
            has_wide_offsets: target.has(Feature::Gfx1250Insts),
            base: named("base"),
            stride: named("stride"),
            swizzle: named("swizzle_enable"),
            records: named("num_records"),
            format: if target.generation() < 10 { (named("num_format").0, 7) } else { named("format") },
            element_size: named("element_size"),
            index_stride: named("index_stride"),
            adds_lane: named("add_tid_enable"),
            range_check: named("oob_select"),
            selectors: (named("dst_sel_x").0, 12),
        }
    }

    /// The resource through which a wave reaches its scratch memory at `base`.
    pub fn scratch_resource(&self, base: u64, wave_size: u8) -> [u32; 4] {
        let fields = [
            (self.base, base),
            (self.swizzle, 1),
            (self.records, u32::MAX.into()),
            (self.element_size, 1),
            (self.index_stride, u64::from(wave_size.ilog2()) - 3),
            (self.adds_lane, 1),
            (self.range_check, 2),
        ];
        let bits = fields
            .iter()
            .fold(0, |bits, &((low, width), value)| bits | (u128::from(value) & ((1 << width) - 1)) << low);
        [0, 32, 64, 96].map(|shift| (bits >> shift) as u32)
    }

    /// A scalar instruction uses only the base and the size. `needs_format` is false if the instruction brings its own.
    pub fn read(&self, words: [u32; 4], is_scalar: bool, has_index: bool, needs_format: bool) -> Resource {
        let bits = words.iter().rev().fold(0, |bits: u128, &word| bits << 32 | u128::from(word));
        let get = |(low, width): (u8, u8)| (bits >> low) as u64 & ((1 << width) - 1);
        let (records, swizzles) = (get(self.records), get(self.swizzle));
        // From gfx11 on, an index takes the place of the lane's number, and swizzling needs one of the two.
        let adds_lane = get(self.adds_lane) != 0 && !is_scalar && !(has_index && self.generation >= 11);
        let is_swizzled = swizzles != 0 && !is_scalar && (self.generation < 11 || has_index || adds_lane);
        let (stride, format) = (get(self.stride), get(self.format) as u32);
        // Before gfx10, the number format lies below the data format here, and above it in an instruction.
        let format = if self.generation < 10 { format >> 3 | (format & 7) << 4 } else { format };
        let is_unbound = needs_format
            && !adds_lane
            && self.generation < 12
            && format & if self.generation < 10 { 15 } else { 127 } == 0;
        let range_check = match (self.generation, get(self.range_check)) {
            _ if is_scalar && self.generation == 8 => RangeCheck::Bytes(records),
            _ if is_scalar => RangeCheck::Bytes(records * stride.max(1)),
            _ if is_unbound => RangeCheck::Bytes(0),
            _ if self.has_wide_offsets => RangeCheck::Bytes(records),
            (..10, _) if adds_lane && !has_index => RangeCheck::None,
            (..10, _) if stride == 0 => RangeCheck::Bytes(records),
            (8, _) if swizzles == 0 => RangeCheck::Bytes(records),
            (9, _) if !has_index => RangeCheck::Bytes(records),
            (..10, _) | (_, 1) => RangeCheck::Index(records, false),
            (10, 0) if stride == 0 => RangeCheck::Bytes(records),
            (_, 0) => RangeCheck::Index(records, true),
            (_, 3) if is_swizzled && stride != 0 => RangeCheck::Index(records, true),
            (_, 2) if records > 0 => RangeCheck::None,
            _ => RangeCheck::Bytes(records),
        };
        let element_bytes = match self.generation {
            ..9 => 2 << get(self.element_size),
            9 | 10 => 4,
            _ => 2 << swizzles,
        };
        Resource {
            base: get(self.base),
            format,
            selectors: get(self.selectors) as u32,
            stride,
            adds_lane,
            has_wide_offsets: self.has_wide_offsets,
            swizzle: is_swizzled.then_some((element_bytes, 8 << get(self.index_stride))),
            range_check,
        }
    }
}

impl Resource {
    /// The size of a buffer that is a plain run of bytes, in which an access with no index lies at its offset.
    pub fn plain_size(&self) -> Option<u64> {
        match self.range_check {
            RangeCheck::Bytes(size) if self.swizzle.is_none() && !self.adds_lane => Some(size),
            _ => None,
        }
    }

    /// The sum of a lane's offset and the instruction's constant, which wraps at 32 bits before gfx1250.
    pub fn offset(&self, of_lane: u32, constant: i64) -> u64 {
        let sum = u64::from(of_lane).wrapping_add(constant as u64);
        if self.has_wide_offsets { sum } else { sum & u64::from(u32::MAX) }
    }

    /// The address of an access of at most a word, or `None` if it is out of range: a load then gives 0, and a store is
    /// dropped. The words of a longer access are located one by one.
    pub fn locate(&self, lane: usize, index: u32, offset: u64, scalar_offset: u32, bytes: u32) -> Option<u64> {
        let index = u64::from(index) + if self.adds_lane { lane as u64 } else { 0 };
        let within = match self.swizzle {
            Some((element, run)) => {
                (index / run * self.stride + offset / element * element) * run
                    + index % run * element
                    + offset % element
            }
            None => index * self.stride + offset,
        } + u64::from(scalar_offset);
        let is_inside = match self.range_check {
            RangeCheck::None => true,
            RangeCheck::Bytes(size) => within + u64::from(bytes) <= size,
            RangeCheck::Index(records, checks_stride) => {
                index < records && (!checks_stride || offset + u64::from(bytes) <= self.stride)
            }
        };
        is_inside.then_some(self.base + within)
    }
}
