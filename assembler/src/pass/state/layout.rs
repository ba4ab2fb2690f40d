//! The location counter, and the sections that it moves between.

use rustc_hash::FxHashMap;

use crate::symbols::SegmentId;
use crate::{Origin, Place, SectionId};

#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) place: Place,
    pub(crate) segment: SegmentId,
    pub(crate) is_executable: bool,
    /// The segment that each section was in when it was left.
    pub(crate) segments: Vec<SegmentId>,
    pub(crate) first_segments: Vec<SegmentId>,
    pub(crate) by_name: FxHashMap<String, SectionId>,
    pub(crate) previous: SectionId,
    pub(crate) stack: Vec<(SectionId, SectionId)>,
    /// Data words in code that are still to be decoded. They end at `place`.
    pub(crate) words: Vec<(u32, Origin)>,
    pub(crate) has_overflowed: bool,
    /// In a listing, the address that offset 0 would have, and the bytes beside the latest instruction.
    pub(crate) listed_base: Option<u64>,
    pub(crate) listed_bytes: Vec<u8>,
}
