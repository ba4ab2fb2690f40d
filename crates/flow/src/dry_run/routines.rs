//! Routines inside a kernel that it calls through an address chosen at run time, as GEMM generators call their
//! activation functions. Which one runs is not known, but such a call changes no more than all of them do.

use std::ops::Range;

use amdgcn_assembler::Program;
use amdgcn_isa::semantics::class::OPAQUE;
use amdgcn_isa::semantics::{Control, Unit};
use amdgcn_isa::{Register, Role};

use crate::interpreter::action::{Action, Write};
use crate::register_set::RegisterSet;
use crate::{ALL_REGISTERS, EXEC, Graph, Position};

#[derive(Default)]
pub(super) struct LocalRoutines {
    /// The registers that they return through.
    links: Vec<Register>,
    /// The registers that they may change.
    writes: Vec<Range<u16>>,
}

impl LocalRoutines {
    /// Routines are the code in a kernel's body that no known path reaches, up to its last return. `reached` counts
    /// steps from the start of the program. There are none if that code does more than compute.
    pub(super) fn find(
        program: &Program,
        graph: &Graph,
        entry: Position,
        reached: impl Iterator<Item = Range<usize>>,
    ) -> LocalRoutines {
        let body = graph.body_from(graph.step_of(entry));
        let mut is_reached = vec![false; body.len()];
        reached.flatten().filter(|step| body.contains(step)).for_each(|step| is_reached[step - body.start] = true);
        let (mut routines, mut written) = (LocalRoutines::default(), RegisterSet::default());
        let mut leads_to_return = false;
        for step in body.clone().rev() {
            let summary = graph.written_summary(step);
            leads_to_return = !is_reached[step - body.start]
                && (summary.control == Control::ComputedJump || leads_to_return && summary.control != Control::End);
            let item = &program.items()[graph.item_of(step) as usize];
            let Some(instruction) = item.instruction().map(|id| program.instruction(id)).filter(|_| leads_to_return)
            else {
                continue;
            };
            let is_foreign =
                summary.is(OPAQUE) || instruction.barrier().is_some() || instruction.vgpr_addressing().is_some();
            if is_foreign || instruction.unit() == Unit::Lds || summary.has_unknown_registers {
                return LocalRoutines::default();
            }
            routines
                .links
                .extend(instruction.register(Role::Src0).filter(|_| summary.control == Control::ComputedJump));
            summary.all_accesses().filter(|access| access.writes).for_each(|access| written.insert(access.registers));
        }
        // Like any callee, they leave `exec` as they found it.
        written.remove_range(EXEC);
        for number in ALL_REGISTERS.filter(|&number| written.contains(number)) {
            match routines.writes.last_mut() {
                Some(run) if run.end == number => run.end += 1,
                _ => routines.writes.push(number..number + 1),
            }
        }
        routines
    }

    /// Narrows a call of unknown code to these routines, if they return through its register.
    pub(super) fn explain(&self, call: &mut Action) {
        let link = call.instruction.and_then(|instruction| instruction.register(Role::Sdst));
        if call.is_opaque && link.is_some_and(|link| self.links.contains(&link)) {
            call.writes.extend(self.writes.iter().cloned().map(|cells| Write {
                cells,
                is_exact: false,
                is_needed: false,
            }));
            call.is_opaque = false;
        }
    }
}
