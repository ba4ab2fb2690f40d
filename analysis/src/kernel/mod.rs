//! Kernel descriptors, metadata and legacy kernel directives, checked after the pass from [`Analysis::blocks`].

use crate::finding::Finding;
use crate::{Analysis, Block, Code};

pub(crate) const CODES: &[Code] = &[];

/// Kept from one analysis to the next, and dropped whenever the target changes or ids start afresh.
#[derive(Debug, Default)]
pub(crate) struct Cache;

/// What llvm-mc would say. It runs for each target that is tried, and its errors count in choosing one.
pub(crate) fn check(_analysis: &Analysis, _cache: &mut Cache) -> Vec<Finding> {
    Vec::new()
}

/// The bytes of a `Descriptor` or `KernelCode` block.
pub(crate) fn block_bytes(_analysis: &Analysis, _block: &Block) -> Vec<u8> {
    Vec::new()
}
