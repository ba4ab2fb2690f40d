//! The tables that `index` builds when a query first needs them, once an analysis.

use std::ops::Range;
use std::sync::OnceLock;

use amdgcn_assembler::{BlockKind, FileId, FrameId, NameId};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct QueryTables {
    /// By file and line. Lines that the main file runs directly are left out: their items are in order.
    pub nested: OnceLock<Vec<Vec<Range<u32>>>>,
    /// The definitions of the labels of functions and kernels, in order.
    pub functions: OnceLock<Vec<u32>>,
    pub macros: OnceLock<FxHashMap<NameId, Vec<u32>>>,
    /// The first frame that each line opens.
    pub expansions: OnceLock<FxHashMap<(FileId, u32), FrameId>>,
    /// The body of each descriptor and metadata block, sorted by file and line.
    pub blocks: OnceLock<Vec<(FileId, Range<u32>, BlockKind)>>,
}
