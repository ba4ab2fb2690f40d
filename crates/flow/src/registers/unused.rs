//! Finds the writes whose value nothing reads.

use amdgcn_isa::Role;
use amdgcn_isa::semantics::Control;
use amdgcn_isa::semantics::class::{VMEM, WRITES_EXEC, WRITES_VECTOR};

use crate::register_set::RegisterSet;
use crate::{ALL_REGISTERS, FlowState, Function, RegisterAccess, VECTORS};

#[derive(Clone, Default)]
struct Needed {
    live: RegisterSet,
    /// The vector registers that any later instruction reads. Once `exec` has changed, a write may reach other lanes
    /// than an earlier one did, and so hides nothing.
    read_later: RegisterSet,
}

impl FlowState for Needed {
    fn join(&mut self, other: &Needed, _: bool) -> bool {
        self.live.unite(&other.live) | self.read_later.unite(&other.read_later)
    }
}

/// For each step, a bit for each of its instruction's accesses.
#[derive(Debug, Default)]
pub struct UnusedWrites(Vec<u32>);

fn bit(access: &RegisterAccess) -> u32 {
    1u32.checked_shl(access.access.into()).unwrap_or(0)
}

impl UnusedWrites {
    pub fn of(function: &Function) -> UnusedWrites {
        let mut unused = vec![0; function.code.len()];
        let everything = Needed { live: RegisterSet::of(ALL_REGISTERS), read_later: RegisterSet::of(VECTORS) };
        let solution = function.solve_backward(Needed::default(), |block, needed| {
            let steps = function.blocks[block].steps.clone();
            if leaves_function(function, steps.end - 1) {
                needed.clone_from(&everything);
            }
            for step in steps.rev() {
                let summary = function.code[step];
                if summary.may_access_any() {
                    needed.clone_from(&everything);
                    continue;
                }
                let writes = summary.all_accesses().filter(|access| access.writes);
                let is_unused = |access: &&RegisterAccess| needed.live.among(access.registers) == 0;
                unused[step] = writes.clone().filter(is_unused).fold(0, |bits, access| bits | bit(access));
                // A load with `tfe` or `lwe` leaves its destination alone where it fails.
                let is_on = |role: Role| function.instruction(step).is_some_and(|it| it.number(role) == Some(1));
                let may_fail = summary.is(VMEM) && summary.is(WRITES_VECTOR) && (is_on(Role::Tfe) || is_on(Role::Lwe));
                writes
                    .filter(|access| !access.keeps && !may_fail)
                    .for_each(|access| needed.live.remove(access.registers));
                for access in summary.all_accesses().filter(|access| access.reads) {
                    needed.live.insert(access.registers);
                    if access.registers.are_in(VECTORS) {
                        needed.read_later.insert(access.registers);
                    }
                }
                if summary.is(WRITES_EXEC) {
                    needed.live.unite(&needed.read_later);
                }
            }
        });
        UnusedWrites(if solution.complete { unused } else { Vec::new() })
    }

    /// Whether no register of this result is read.
    pub fn contains(&self, step: usize, access: &RegisterAccess) -> bool {
        self.0.get(step).is_some_and(|bits| bits & bit(access) != 0)
    }
}

/// Whether control may go from the step to code that is not the function's.
fn leaves_function(function: &Function, step: usize) -> bool {
    let control = function.code[step].control;
    match (function.next(step), function.target(step)) {
        _ if control == Control::End => false,
        (None, _) if control.falls_through() => true,
        (_, None) => control.has_label() || !control.falls_through(),
        _ => false,
    }
}
