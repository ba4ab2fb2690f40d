//! The location counter, and the sections that it moves between.

use bitflags::bitflags;
use rustc_hash::FxHashMap;

use crate::symbols::SegmentId;
use crate::{Origin, Place, SectionId};

bitflags! {
    /// As in ELF.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct SectionFlags: u32 {
        const WRITE = 1;
        const ALLOC = 2;
        const EXECUTE = 4;
        const MERGE = 0x10;
        const STRINGS = 0x20;
        const LINK_ORDER = 0x80;
        const GROUP = 0x200;
        const THREAD_LOCAL = 0x400;
        const RETAIN = 0x20_0000;
        const EXCLUDE = 0x8000_0000;
    }
}

/// What tells sections apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SectionKey {
    pub(crate) name: String,
    pub(crate) group: String,
    pub(crate) linked_to: String,
    pub(crate) unique: Option<i64>,
    pub(crate) subsection: u32,
}

/// What a section keeps from the directive that first names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SectionAttributes {
    pub(crate) flags: SectionFlags,
    /// Such as `progbits`.
    pub(crate) kind: String,
    pub(crate) entry_size: i64,
}

/// A subsection is a section of its own here, whose offsets start where the previous pass put it.
pub(crate) struct SectionEntry {
    pub(crate) key: SectionKey,
    pub(crate) attributes: SectionAttributes,
    pub(crate) start: u32,
    pub(crate) first_segment: SegmentId,
    /// The next two are as they were when the section was left.
    pub(crate) segment: SegmentId,
    pub(crate) fragment: u32,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) place: Place,
    pub(crate) segment: SegmentId,
    pub(crate) is_executable: bool,
    /// The section takes no room in the file, as `.bss`, so it can hold only zeros.
    pub(crate) is_virtual: bool,
    pub(crate) sections: Vec<SectionEntry>,
    pub(crate) by_key: FxHashMap<SectionKey, SectionId>,
    pub(crate) subsections: usize,
    pub(crate) previous: Option<SectionId>,
    /// Each `.pushsection` saves the current and the previous section here.
    pub(crate) stack: Vec<(SectionId, Option<SectionId>)>,
    /// Data words in code that are still to be decoded. They end at `place`.
    pub(crate) words: Vec<(u32, Origin)>,
    pub(crate) has_overflowed: bool,
    /// In a listing, the address that offset 0 would have, and the bytes beside the latest instruction.
    pub(crate) listed_base: Option<u64>,
    pub(crate) listed_bytes: Vec<u8>,
}
