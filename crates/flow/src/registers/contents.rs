//! What registers hold on every path, as far as constants and the kernel's arguments go.

use amdgcn_isa::hardware::buffer_resource::BufferResource;

use crate::register_set::RegisterSet;
use crate::{FlowState, Registers};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownBits {
    pub known: u32,
    /// Zero where it is not known.
    pub value: u32,
}

impl KnownBits {
    pub fn exactly(value: u32) -> KnownBits {
        KnownBits { known: u32::MAX, value }
    }

    pub fn number(self) -> Option<u32> {
        (self.known == u32::MAX).then_some(self.value)
    }

    fn zeros(self) -> u32 {
        self.known & !self.value
    }

    pub(super) fn and(self, other: KnownBits) -> KnownBits {
        let value = self.value & other.value;
        KnownBits { known: value | self.zeros() | other.zeros(), value }
    }

    pub(super) fn or(self, other: KnownBits) -> KnownBits {
        let value = self.value | other.value;
        KnownBits { known: value | self.zeros() & other.zeros(), value }
    }

    fn shared_with(self, other: KnownBits) -> KnownBits {
        let known = self.known & other.known & !(self.value ^ other.value);
        KnownBits { known, value: self.value & known }
    }
}

/// What has been added to a word of the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Carry {
    Untouched,
    /// Something, and the carry was passed on.
    Passed,
    /// On some path, this step added something and nothing took the carry.
    Lost(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The low half of the address of this byte of the arguments.
    KernargPointer { offset: i64 },
    /// The word at this byte of the arguments. `load` is the step that fetched it, unless it was preloaded.
    Argument { offset: u32, load: Option<u32>, carry: Carry },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Content {
    pub bits: KnownBits,
    pub source: Option<Source>,
    /// The step that wrote it, on one of the paths.
    pub writer: Option<u32>,
}

/// Two registers that an instruction takes as a 64-bit address.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub registers: Registers,
    pub low: Content,
    pub high: Content,
}

impl Content {
    pub(super) fn number(value: u32) -> Content {
        Content { bits: KnownBits::exactly(value), ..Content::default() }
    }

    pub(super) fn from(source: Source) -> Content {
        Content { source: Some(source), ..Content::default() }
    }

    pub fn argument_offset(self) -> Option<u32> {
        if let Some(Source::Argument { offset, .. }) = self.source { Some(offset) } else { None }
    }

    fn shared_with(self, other: Content) -> Content {
        let source = match (self.source, other.source) {
            (Some(Source::Argument { offset, load, carry }), Some(Source::Argument { carry: other_carry, .. }))
                if other.argument_offset() == Some(offset) =>
            {
                Some(Source::Argument { offset, load, carry: carry.max(other_carry) })
            }
            (own, other) => own.filter(|_| own == other),
        };
        Content { bits: self.bits.shared_with(other.bits), source, ..self }
    }

    fn is_unknown(self) -> bool {
        self.bits.known == 0 && self.source.is_none()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// Sorted by register. Those of which nothing is known are left out.
    entries: Vec<(u16, Content)>,
    members: RegisterSet,
}

impl Contents {
    pub fn get(&self, register: u16) -> Content {
        self.entries
            .binary_search_by_key(&register, |entry| entry.0)
            .map_or(Content::default(), |at| self.entries[at].1)
    }

    pub fn buffer_resource(&self, registers: Registers) -> BufferResource {
        let bits = [0, 1, 2, 3].map(|word| self.get(registers.first + word).bits);
        BufferResource::new(bits.map(|bits| (bits.known, bits.value)))
    }

    pub(super) fn knows_any_of(&self, registers: Registers) -> bool {
        self.members.among(registers) != 0
    }

    pub(super) fn forget(&mut self, registers: Registers) {
        if self.knows_any_of(registers) {
            self.entries.retain(|(register, _)| !registers.numbers().contains(register));
            self.members.remove(registers);
        }
    }

    /// The register has just been forgotten.
    pub(super) fn learn(&mut self, register: u16, content: Content) {
        if !content.is_unknown() {
            self.entries.insert(self.entries.partition_point(|entry| entry.0 < register), (register, content));
            self.members.insert(Registers { first: register, count: 1 });
        }
    }
}

impl FlowState for Contents {
    fn join(&mut self, other: &Contents, _: bool) -> bool {
        let mut changed = false;
        self.entries.retain_mut(|(register, content)| {
            let shared = content.shared_with(other.get(*register));
            changed |= std::mem::replace(content, shared) != shared;
            if shared.is_unknown() {
                self.members.remove(Registers { first: *register, count: 1 });
            }
            !shared.is_unknown()
        });
        changed
    }
}
