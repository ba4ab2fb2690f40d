//! What assembles and then goes wrong on the GPU.

use crate::finding::Finding;
use crate::{Analysis, Cancellation, Cancelled, Code};

pub(crate) const CODES: &[Code] = &[];

/// Kept from one analysis to the next, and dropped whenever the target changes or ids start afresh.
#[derive(Debug, Default)]
pub(crate) struct Cache;

/// Runs once, on the chosen target.
pub(crate) fn run(
    _analysis: &Analysis,
    _cache: &mut Cache,
    _cancellation: &Cancellation,
) -> Result<Vec<Finding>, Cancelled> {
    Ok(Vec::new())
}
