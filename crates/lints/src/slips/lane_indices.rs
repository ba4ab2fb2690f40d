//! Finds the operands that may hold a lane's index, or something made from it.
//!
//! It goes through the code once, in the order of the addresses and with no regard to branches. So it gives only suspects,
//! for the dry run to confirm.

use amdgcn_flow::registers::RegisterSet;
use amdgcn_flow::{RegisterAccess, Registers};
use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::semantics::class::{SALU, VALU};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::{LaneOperation, Operation};

use super::subject::Subject;

/// Gives each operand that holds an index and that `is_wanted` takes. `carries` says whether a computation's result is
/// still an index, where the operand is one.
pub(super) fn suspects(
    subject: &Subject,
    carries: impl Fn(usize, Computation, &RegisterAccess) -> bool,
    is_wanted: impl Fn(usize, &RegisterAccess) -> bool,
) -> Vec<(usize, RegisterAccess)> {
    let (mut indices, mut found) = (RegisterSet::default(), Vec::new());
    for (register, value) in &subject.kernel.launch.registers {
        if matches!(
            value,
            LaunchValue::WorkItemId(_) | LaunchValue::PackedWorkItemIds { .. } | LaunchValue::WorkgroupId(_)
        ) {
            Registers::of(*register).into_iter().for_each(|registers| indices.insert(registers));
        }
    }
    for step in subject.steps() {
        let summary = subject.function.code[step];
        let computation = || Computation::of(subject.function.instruction(step)?);
        let is_alu = summary.classes.intersects(SALU | VALU);
        let mut gives_index = false;
        for source in summary.reads().filter(|source| !source.keeps && indices.among(source.registers) & 1 != 0) {
            if is_wanted(step, source) {
                found.push((step, *source));
            }
            gives_index |= is_alu && computation().is_some_and(|computation| carries(step, computation, source));
        }
        // `v_mbcnt_lo_u32_b32 v0, -1, 0` makes an index out of no register.
        gives_index |= summary.is(VALU)
            && summary.reads().all(|source| source.registers.are_in(amdgcn_flow::EXEC))
            && computation()
                .is_some_and(|it| matches!(it.operation, Operation::Lanes(LaneOperation::CountBelow { .. })));
        summary.writes().for_each(|result| indices.remove(result.registers));
        if let Some(result) = summary.writes().next().filter(|_| gives_index) {
            indices.insert(Registers { count: 1, ..result.registers });
        }
    }
    found
}
