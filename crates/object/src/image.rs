//! What a code object holds, the same whether it is linked or not.

use std::collections::{BTreeMap, BTreeSet};

use object::elf::{STB_LOCAL, STV_DEFAULT, SymbolBind, SymbolType, SymbolVisibility};

/// A position in one of [`Image::sections`], up to and including its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub(crate) section: usize,
    pub(crate) offset: u64,
}

impl Place {
    pub(crate) fn at(self, offset: u64) -> Place {
        Place { offset, ..self }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Image<'a> {
    pub(crate) is_linked: bool,
    pub(crate) os_abi: u8,
    pub(crate) abi_version: u8,
    pub(crate) flags: u32,
    /// The sections that are loaded, except the ones that the linker makes.
    pub(crate) sections: Vec<Section<'a>>,
    pub(crate) symbols: Vec<Symbol<'a>>,
    pub(crate) relocations: BTreeMap<Place, Relocation>,
    /// What each entry of the global offset table points to, by the entry's address.
    pub(crate) offset_table: BTreeMap<u64, Base>,
    pub(crate) kernels: Vec<Kernel>,
    /// Where each function starts, kernels included.
    pub(crate) function_starts: BTreeSet<Place>,
    /// MessagePack documents. A linker keeps one for each of its inputs.
    pub(crate) metadata: Vec<&'a [u8]>,
    pub(crate) has_debug_information: bool,
    /// Indices of the sections, sorted by address.
    pub(crate) by_address: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Section<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) address: u64,
    pub(crate) file_offset: u64,
    pub(crate) size: u64,
    /// As a power of two.
    pub(crate) alignment: u32,
    /// `None` if the loader fills it with zeros.
    pub(crate) bytes: Option<&'a [u8]>,
    pub(crate) is_code: bool,
    pub(crate) is_writable: bool,
    /// The size of the entries that the linker may merge, and whether they are the characters of strings.
    pub(crate) merging: Option<(u64, bool)>,
    /// The symbol that names its COMDAT group.
    pub(crate) group: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Symbol<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) home: Home,
    pub(crate) size: u64,
    pub(crate) kind: SymbolType,
    pub(crate) binding: SymbolBind,
    pub(crate) visibility: SymbolVisibility,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    At(Place),
    Undefined,
    Absolute(u64),
    /// These two have an alignment, and the linker places them.
    Lds(u64),
    Common(u64),
    /// The symbol stands for a file or a section, or lies in a section that is left out.
    None,
}

impl Symbol<'_> {
    pub(crate) fn place(&self) -> Option<Place> {
        if let Home::At(place) = self.home { Some(place) } else { None }
    }

    pub(crate) fn is_local(&self) -> bool {
        self.binding == STB_LOCAL
    }

    /// Another library may define it instead, so the linker refuses a reference relative to the program counter.
    pub(crate) fn is_preemptible(&self) -> bool {
        !self.is_local() && self.visibility == STV_DEFAULT
    }
}

/// What a relocation or an address computation counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    Symbol(usize),
    Place(Place),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Relocation {
    pub(crate) kind: RelocationKind,
    pub(crate) base: Base,
    pub(crate) addend: i64,
    /// The base is the start of a section, and the addend leads to the target.
    pub(crate) is_against_section: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RelocationKind {
    Absolute32Low,
    Absolute32High,
    Absolute32,
    Absolute64,
    Relative32Low,
    Relative32High,
    Relative32,
    Relative64,
    TableEntry32Low,
    TableEntry32High,
    TableEntry32,
    Branch,
}

impl RelocationKind {
    pub(crate) fn bytes(self) -> u64 {
        match self {
            RelocationKind::Absolute64 | RelocationKind::Relative64 => 8,
            RelocationKind::Branch => 2,
            _ => 4,
        }
    }
}

/// Two of [`Image::symbols`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    pub(crate) entry: usize,
    pub(crate) descriptor: usize,
}

impl<'a> Image<'a> {
    /// In a linked image. Where one section ends and the next starts, it is the next.
    pub(crate) fn place_of(&self, address: u64) -> Option<Place> {
        let after = self.by_address.partition_point(|&section| self.sections[section].address <= address);
        let section = self.by_address[after.checked_sub(1)?];
        self.place_in(section, address - self.sections[section].address)
    }

    pub(crate) fn place_in(&self, section: usize, offset: u64) -> Option<Place> {
        (offset <= self.sections[section].size).then_some(Place { section, offset })
    }

    pub(crate) fn address_of(&self, place: Place) -> u64 {
        self.sections[place.section].address.wrapping_add(place.offset)
    }

    /// Up to the end of the section.
    pub(crate) fn bytes_from(&self, place: Place) -> &'a [u8] {
        let bytes = self.sections[place.section].bytes.unwrap_or_default();
        bytes.get(place.offset as usize..).unwrap_or_default()
    }

    pub(crate) fn place_of_base(&self, base: Base) -> Option<Place> {
        match base {
            Base::Symbol(symbol) => self.symbols[symbol].place(),
            Base::Place(place) => Some(place),
        }
    }
}
