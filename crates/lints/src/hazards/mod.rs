//! `hazard`: instructions that are closer together than the hardware allows.

mod candidates;
mod causes;
mod hazard;
mod last_vgpr;
mod report;
mod rule;
mod rulebook;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod valu_reads;

use amdgcn_flow::{Function, Summary};

pub(super) use hazard::Hazard;
pub(super) use last_vgpr::LastVgprShift;
pub(super) use rulebook::Rulebook;
pub(super) use search::LONGEST_PATH;
use search::{Paths, search};

pub(super) fn check<'a>(function: &'a Function<'a>, rulebook: &'a Rulebook) -> Vec<Hazard> {
    let found = search(&function.code, Paths::Of(function), rulebook);
    causes::one_for_each_pattern(causes::one_for_each_remedy(found), &function.code)
}

/// `code` runs in this order, and a call or a return leads to its step `junction`.
pub(super) fn check_across(code: &[&Summary], junction: usize, rulebook: &Rulebook) -> Vec<Hazard> {
    causes::one_for_each_remedy(search(code, Paths::Across(junction), rulebook))
}

/// `code` runs in this order, and its step `junction` is the first after an edge of inline asm. Gives the first hazard
/// across the edge.
pub(super) fn check_over_edge(code: &[&Summary], junction: usize, rulebook: &Rulebook) -> Option<Hazard> {
    causes::one_for_each_remedy(search(code, Paths::OverEdge(junction), rulebook)).into_iter().next()
}
