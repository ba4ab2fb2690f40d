//! Slips in a kernel that show without a run. Each check names its witness: a branch, two lanes, a range of bytes.
//!
//! The dry run is costly, so a check first finds suspects by definitions and uses, and asks for values only to confirm them.

mod byte_stride;
mod integer_as_float;
mod lane_indices;
mod legacy_wait;
mod loop_exits;
mod no_active_lane;
mod subject;
#[cfg(test)]
mod tests;
mod unset_lds;

use amdgcn_assembler::{Cancellation, Cancelled, FindingCode, Program};
use amdgcn_flow::registers::reachable_blocks;
use amdgcn_flow::{Function, Graph};

pub use byte_stride::MISALIGNED_ACCESS;
pub use loop_exits::ENDLESS_LOOP;
pub(crate) use subject::Slip;
use subject::Subject;
pub(crate) use unset_lds::findings as unset_lds;

pub(crate) const CODES: [FindingCode; 7] = [
    MISALIGNED_ACCESS,
    ENDLESS_LOOP,
    loop_exits::CACHED_POLL,
    integer_as_float::INTEGER_AS_FLOAT,
    legacy_wait::LEGACY_WAIT,
    no_active_lane::NO_ACTIVE_LANE,
    unset_lds::UNSET_LDS,
];

/// Of several kernels that share a function, the first is checked.
pub(crate) fn check(
    program: &Program,
    graph: &Graph,
    function: &Function,
    cancellation: &Cancellation,
) -> Result<Vec<Slip>, Cancelled> {
    let mut slips = legacy_wait::check(function, &graph.summaries.machine);
    if let Some(kernel) = graph.kernels_in(program, function.id).first() {
        let reachable = reachable_blocks(function, kernel);
        let subject = Subject { program, graph, function, kernel, reachable, cancellation };
        slips.extend(no_active_lane::check(&subject));
        slips.extend(loop_exits::check(&subject));
        slips.extend(byte_stride::check(&subject)?);
        slips.extend(integer_as_float::check(&subject)?);
    }
    Ok(slips)
}
