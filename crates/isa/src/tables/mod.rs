//! The generated tables, as static data. `docs/tables.md` describes their source.

#[allow(dead_code, reason = "the build script shares this file")]
pub(crate) mod row;

use crate::operand::constant::NumberType;
use crate::register::RegisterClass;
use crate::slot::{Constants, Immediate, Presence, Slot, SourceModifiers, Syntax, ValueSlot};
use crate::{Encoding, ProcessorSet, Property, RegisterFile, Role, Target};
use row::{BitField, Row};
use std::ops::Range;

/// All the forms that share a name.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Mnemonic {
    pub name: &'static str,
    pub(crate) rows: Range<u16>,
    pub(crate) processors: u64,
    /// The fewest and the most operands that a form takes. Brackets and `::` count, and modifiers do not.
    pub(crate) fewest_operands: u8,
    pub(crate) most_operands: u8,
    /// The roles that some form writes as a word: modifiers and `off`.
    pub(crate) words: &'static [Role],
}

pub(crate) struct Spelling {
    pub(crate) own: Option<u16>,
    /// Processors on which the name stands for another mnemonic, and that mnemonic.
    pub(crate) aliases: &'static [(u64, u16)],
}

pub(crate) struct Implicit {
    pub(crate) file: RegisterFile,
    pub(crate) writes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NameKind {
    HardwareRegister,
    Message,
    Format,
}

pub(crate) struct NamedValue {
    pub(crate) kind: NameKind,
    pub(crate) name: &'static str,
    pub(crate) value: u8,
    /// Whether this is the name that llvm-mc prints, where one value has several.
    pub(crate) printed: bool,
    pub(crate) processors: u64,
}

impl NameKind {
    pub(crate) fn all(self) -> impl Iterator<Item = &'static NamedValue> {
        NAMES.iter().filter(move |named| named.kind == self)
    }

    pub(crate) fn on(self, target: &Target) -> impl Iterator<Item = &'static NamedValue> + use<> {
        let processor = target.processor();
        self.all().filter(move |named| ProcessorSet(named.processors).contains(processor))
    }
}

include!(concat!(env!("OUT_DIR"), "/instructions.rs"));

#[repr(C, align(8))]
struct Aligned<Bytes: ?Sized>(Bytes);

macro_rules! records {
    ($function:ident, $record:ty, $file:literal) => {
        #[inline]
        pub(crate) fn $function() -> &'static [$record] {
            static BYTES: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), $file)));
            bytemuck::cast_slice(&BYTES.0)
        }
    };
}

records!(rows, Row, "/rows.bin");
records!(fields, BitField, "/fields.bin");
records!(slot_lists, u16, "/slot_lists.bin");

impl BitField {
    #[inline]
    pub(crate) fn role(&self) -> Role {
        FIELD_ROLES[usize::from(self.role_index)]
    }

    #[inline]
    pub(crate) fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.width)
    }
}

/// Each property's bit in a row, or 0 if no row has it.
pub(crate) static PROPERTY_BITS: [u64; 64] = {
    let mut bits = [0; 64];
    let mut index = 0;
    while index < PROPERTIES.len() {
        bits[PROPERTIES[index] as usize] = 1 << index;
        index += 1;
    }
    bits
};
