//! Routines inside a kernel that it calls through an address chosen at run time, as GEMM generators call their
//! activation functions. Which one runs is not known, but such a call changes no more than all of them do.

use std::ops::Range;

use amdgcn_assembler::Program;
use amdgcn_isa::semantics::class::OPAQUE;
use amdgcn_isa::semantics::{Control, Unit};
use amdgcn_isa::{Register, Role};

use super::action::{Action, Write};
use crate::{ALL_REGISTERS, EXEC, Graph, Position};

pub(super) struct LocalRoutines {
    /// The registers that they return through.
    links: Vec<Register>,
    /// By register number.
    writes: Vec<bool>,
}

impl LocalRoutines {
    /// They are the code in the kernel's body that no known path reaches, up to its last return. `reached` counts
    /// steps from the start of the program. There are none if that code does more than compute.
    pub(super) fn find(
        (program, graph): (&Program, &Graph),
        entry: Position,
        reached: impl Iterator<Item = Range<usize>>,
    ) -> LocalRoutines {
        let body = graph.body_from(graph.step_of(entry));
        let mut is_reached = vec![false; body.len()];
        reached.flatten().filter(|step| body.contains(step)).for_each(|step| is_reached[step - body.start] = true);
        let mut routines = LocalRoutines { links: Vec::new(), writes: vec![false; ALL_REGISTERS.len()] };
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
                return LocalRoutines { links: Vec::new(), ..routines };
            }
            routines
                .links
                .extend(instruction.register(Role::Src0).filter(|_| summary.control == Control::ComputedJump));
            let written = summary.accesses.iter().chain(&summary.implicit).filter(|access| access.writes);
            written
                .flat_map(|access| access.registers.numbers())
                .for_each(|number| routines.writes[usize::from(number)] = true);
        }
        routines
    }

    /// Narrows a call of unknown code to these routines, if they return through its register.
    pub(super) fn explain(&self, call: &mut Action) {
        let link = call.instruction.and_then(|instruction| instruction.register(Role::Sdst));
        if link.is_some_and(|link| self.links.contains(&link)) {
            // Like any callee, they leave `exec` as they found it.
            let cells = ALL_REGISTERS.filter(|&cell| self.writes[usize::from(cell)] && !EXEC.contains(&cell));
            call.writes.extend(cells.map(|cell| Write { cells: cell..cell + 1, is_exact: false, is_needed: false }));
            call.is_opaque = false;
        }
    }
}
