//! The state as one wave sees it: the bits in its registers and in memory, and the shape that they have.

use amdgcn_emulator::{Region, Wave};
use amdgcn_isa::{Half, Register, RegisterFile};
use amdgcn_runner::{Numbers, low_bits};
use rustc_hash::FxHashMap;

use crate::code::{Code, is_vector, region_address, singles};
use crate::shape::Shape;
use crate::state::State;

/// An address this far outside a buffer is still shown in terms of that buffer, since that is how such a fault looks.
const NEAR_BYTES: u64 = 1 << 20;

/// Where a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// Without a lane, a vector register stands for all of its lanes.
    Register(Register, Option<usize>),
    Memory(Bits),
    /// A whole buffer, or the LDS of the wave's workgroup.
    Array(Region),
}

/// A run of bits in memory, since some types are smaller than a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits {
    pub(crate) region: Region,
    pub(crate) first: u64,
    pub(crate) width: u32,
}

impl Bits {
    pub(crate) fn bytes(self) -> std::ops::Range<u64> {
        self.first / 8..(self.first + u64::from(self.width)).div_ceil(8)
    }
}

/// A storage, and the shape that an expression such as `f16x2(v4)` reads it in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subject {
    pub(crate) storage: Storage,
    pub(crate) cast: Option<Shape>,
}

impl Subject {
    pub(crate) fn register(register: Register) -> Subject {
        Subject { storage: Storage::Register(register, None), cast: None }
    }

    pub(crate) fn part(self, storage: Storage) -> Subject {
        Subject { storage, ..self }
    }
}

/// The shapes that the user has chosen.
#[derive(Default)]
pub(crate) struct Formats {
    pub(crate) registers: FxHashMap<(RegisterFile, u16), Shape>,
    pub(crate) regions: FxHashMap<Region, Shape>,
}

#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) code: &'a Code,
    pub(crate) state: &'a State,
    pub(crate) wave: &'a Wave,
    pub(crate) formats: &'a Formats,
}

pub(crate) fn width_of(register: Register) -> u32 {
    if register.half.is_some() { 16 } else { 32 * u32::from(register.count) }
}

impl Scene<'_> {
    pub(crate) fn is_active(self, lane: usize) -> bool {
        self.wave.exec() >> lane & 1 == 1
    }

    /// The lanes whose values matter: the active ones, or all while none is.
    pub(crate) fn lanes(self) -> impl Iterator<Item = usize> + Clone {
        (0..self.code.lane_count()).filter(move |&lane| self.is_active(lane) || self.wave.exec() == 0)
    }

    /// The first 64 bits at most.
    pub(crate) fn register_bits(self, register: Register, lane: usize) -> u64 {
        let word = |index: u16| u64::from(self.wave.get(register.file, register.first + index, lane));
        match (register.half, register.count) {
            (Some(Half::Low), _) => word(0) & 0xffff,
            (Some(Half::High), _) => word(0) >> 16,
            (None, 1) => word(0),
            (None, _) => word(1) << 32 | word(0),
        }
    }

    /// The whole bytes that hold the bits.
    pub(crate) fn memory_bytes(self, bits: Bits) -> u128 {
        let (mut bytes, range) = ([0; 16], bits.bytes());
        let wanted = &mut bytes[..(range.end - range.start) as usize];
        self.state.machine.read(bits.region, self.wave.id(), range.start, wanted);
        u128::from_le_bytes(bytes)
    }

    pub(crate) fn memory_bits(self, bits: Bits) -> u64 {
        low_bits((self.memory_bytes(bits) >> (bits.first % 8)) as u64, bits.width)
    }

    /// The element of a buffer at an index, or the word of the LDS at that many words.
    pub(crate) fn element(self, region: Region, index: u64) -> Bits {
        let width = self.element_width(region);
        Bits { region, first: index * u64::from(width), width }
    }

    pub(crate) fn element_count(self, region: Region) -> u64 {
        self.code.region_bytes(region) * 8 / u64::from(self.element_width(region))
    }

    fn element_width(self, region: Region) -> u32 {
        if let Region::Buffer(buffer) = region { self.code.prepared.buffers[buffer].element.bits() } else { 32 }
    }

    pub(crate) fn shape(self, subject: Subject) -> Shape {
        match subject.storage {
            Storage::Register(register, _) => {
                let chosen = subject.cast.or(self.formats.registers.get(&(register.file, register.first)).copied());
                self.fitted(chosen.unwrap_or_else(|| self.own_shape(register)), register)
            }
            Storage::Memory(bits) => subject.cast.unwrap_or_else(|| self.memory_shape(bits)),
            Storage::Array(region) if self.element_count(region) == 0 => Shape::Untyped,
            Storage::Array(region) => self.shape(subject.part(Storage::Memory(self.element(region, 0)))),
        }
    }

    fn fitted(self, shape: Shape, register: Register) -> Shape {
        let width = width_of(register);
        match shape {
            Shape::Resource if register.count == 4 => shape,
            _ if register.count > 2 => Shape::Separate,
            Shape::Elements(..) if shape.bits() > Some(width) => Shape::Hex,
            Shape::Elements(..) if register.count == 2 && shape.bits() <= Some(32) => Shape::Separate,
            _ => shape,
        }
    }

    fn own_shape(self, register: Register) -> Shape {
        let lanes = self.lanes().take(if is_vector(register) { usize::MAX } else { 1 });
        let values = lanes.map(|lane| self.register_bits(register, lane));
        if self.is_mask(register) {
            return Shape::Mask;
        } else if self.code.is_resource(register) {
            return Shape::Resource;
        } else if let Some(region) = self.region_around(values.clone()).filter(|_| register.count == 2) {
            return Shape::Address(region);
        }
        let first = Register::new(register.file, register.first, 1);
        let writer = self.state.writer(self.wave.id(), first);
        match writer.and_then(|writer| self.code.written_type(writer, first, self.wave.modes())) {
            Some(element) if element.bits() >= 32 => Shape::Elements(element, 1),
            Some(element) => {
                let is_packed = values.clone().any(|value| value >> element.bits() != 0);
                Shape::Elements(element, if is_packed { width_of(register).min(32) / element.bits() } else { 1 })
            }
            None if register.count > 1 => Shape::Separate,
            None => Shape::guessed(values),
        }
    }

    /// SGPRs hold a mask if a vector instruction made one there, or a scalar one took them from `exec` or `vcc`.
    fn is_mask(self, register: Register) -> bool {
        let is_mask_file = |file: RegisterFile| matches!(file, RegisterFile::Exec | RegisterFile::Vcc);
        let wave_mask = self.code.mask_register(register.file);
        if is_mask_file(register.file) {
            return register == wave_mask;
        } else if register.file != RegisterFile::Sgpr || register.count != wave_mask.count {
            return false;
        }
        let mut writers = singles(register).map(|single| self.state.writer(self.wave.id(), single));
        let Some(writer) = writers.next().flatten().filter(|&writer| writers.all(|it| it == Some(writer))) else {
            return false;
        };
        self.code.instruction(writer).is_some_and(|writer| {
            let mut named = writer.accesses().filter(|access| access.role.is_some() || access.writes);
            writer.lane_mask_size().is_some()
                || named.any(|access| is_mask_file(access.register.file) && access.register.count == wave_mask.count)
        })
    }

    /// The region that all of the addresses are in or near.
    pub(crate) fn region_around(self, addresses: impl Iterator<Item = u64> + Clone) -> Option<Region> {
        (0..self.code.prepared.buffers.len()).map(Region::Buffer).chain([Region::Arguments]).find(|&region| {
            let start = region_address(region);
            let around = start - NEAR_BYTES..start + self.code.region_bytes(region) + NEAR_BYTES;
            addresses.clone().all(|address| around.contains(&address))
        })
    }

    fn memory_shape(self, bits: Bits) -> Shape {
        let chosen = self.formats.regions.get(&bits.region).filter(|shape| shape.bits() <= Some(bits.width));
        let buffer =
            if let Region::Buffer(buffer) = bits.region { Some(&self.code.prepared.buffers[buffer]) } else { None };
        let value = || [self.memory_bits(bits)].into_iter();
        match (chosen, buffer) {
            (Some(shape), _) => *shape,
            (_, Some(buffer)) if !buffer.is_raw => Shape::Elements(buffer.element, 1),
            _ if bits.width == 32 => Shape::guessed(value()),
            _ if bits.width == 64 => self.region_around(value()).map_or(Shape::Untyped, Shape::Address),
            _ => Shape::Hex,
        }
    }
}
