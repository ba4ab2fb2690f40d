//! Finds the instructions and registers that a run's goals depend on. Most of a kernel computes floats that no address
//! or branch ever sees, and the run skips it.

use std::ops::Range;

use amdgcn_isa::Role;
use amdgcn_isa::operation::Operation;
use amdgcn_isa::semantics::Condition;

use super::action::{Action, CELLS, Cell, SCC};
use super::code::{Ending, KernelSlice};
use crate::{EXEC, VCC, VECTORS};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct CellSet([u64; CELLS.div_ceil(64)]);

impl CellSet {
    pub(super) fn contains(&self, cell: Cell) -> bool {
        self.0[usize::from(cell / 64)] >> (cell % 64) & 1 != 0
    }

    fn set(&mut self, cells: Range<Cell>, is_in: bool) {
        for cell in cells {
            let word = &mut self.0[usize::from(cell / 64)];
            *word = *word & !(1 << (cell % 64)) | u64::from(is_in) << (cell % 64);
        }
    }

    fn add(&mut self, other: &CellSet) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }
}

/// The cells whose values are needed further on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Needs {
    /// In the lanes that are on now, so that the next write meets the need.
    in_active_lanes: CellSet,
    /// In lanes that a write may leave alone.
    in_any_lane: CellSet,
}

impl Needs {
    pub(super) fn add(&mut self, cells: Range<Cell>) {
        self.in_active_lanes.set(cells, true);
    }

    fn contains(&self, cell: Cell) -> bool {
        self.in_active_lanes.contains(cell) || self.in_any_lane.contains(cell)
    }

    fn pass(&mut self, action: &mut Action, all_lanes_are_on: bool) {
        if writes_exec(action) {
            self.in_any_lane.add(&std::mem::take(&mut self.in_active_lanes));
        }
        let mut is_needed = false;
        for write in &mut action.writes {
            write.is_needed |= write.cells.clone().any(|cell| self.contains(cell));
            is_needed |= write.is_needed;
        }
        if !is_needed {
            return;
        }
        for write in action.writes.iter().filter(|write| write.is_exact) {
            self.in_active_lanes.set(write.cells.clone(), false);
            if all_lanes_are_on || !VECTORS.contains(&write.cells.start) {
                self.in_any_lane.set(write.cells.clone(), false);
            }
        }
        let method = action.method();
        let looks_further = method.formula.as_ref().is_some_and(|formula| formula.reads_inactive_lanes);
        let needs = if looks_further { &mut self.in_any_lane } else { &mut self.in_active_lanes };
        method.reads.iter().for_each(|cells| needs.set(cells.clone(), true));
    }
}

fn writes_exec(action: &Action) -> bool {
    action.writes.iter().any(|write| EXEC.contains(&write.cells.start))
}

/// Whether every lane is sure to be on after the action.
fn leaves_all_lanes_on(action: &Action, before: bool) -> bool {
    let Some(instruction) = action.instruction.filter(|_| writes_exec(action)) else { return before };
    let mut computations = instruction.computations();
    computations.next().is_some_and(|computation| computation.operation == Operation::Move)
        && instruction.number(Role::Src0) == Some(-1)
        && action.writes[0].cells.len() * 32 == usize::from(instruction.target().wave_size())
}

/// Marks the writes that are needed, and returns the cells that are needed at the start of each block. `goals` adds
/// what the run wants to know before an action, or with `true` after it.
pub(super) fn slice(code: &mut KernelSlice, goals: impl Fn(&Action, bool, &mut Needs)) -> Vec<CellSet> {
    let order = Vec::from_iter(code.schedule.blocks().map(|(_, block)| block));
    let mut starts_full = vec![true; code.blocks.len()];
    let mut is_full = vec![true; code.actions.len()];
    let mut stale = Vec::from_iter(order.iter().rev().copied());
    while let Some(index) = stale.pop() {
        let (block, mut full) = (&code.blocks[index], starts_full[index]);
        for action in block.actions.clone() {
            is_full[action] = full;
            full = leaves_all_lanes_on(&code.actions[action], full);
        }
        let successors = block.successors.into_iter().flatten().filter(|_| !full);
        stale.extend(successors.filter(|&next| std::mem::take(&mut starts_full[next])));
    }

    let mut entries = vec![Needs::default(); code.blocks.len()];
    let mut exits = vec![None; code.blocks.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &index in order.iter().rev() {
            let (block, mut needs) = (&code.blocks[index], Needs::default());
            for &next in block.successors.iter().flatten() {
                needs.in_active_lanes.add(&entries[next].in_active_lanes);
                needs.in_any_lane.add(&entries[next].in_any_lane);
            }
            if exits[index].replace(needs) == Some(needs) {
                continue;
            }
            match block.ending {
                Ending::Branch(Condition::Scc(_)) => needs.add(SCC..SCC + 1),
                Ending::Branch(Condition::VccZero(_)) => needs.add(VCC),
                _ => {}
            }
            for action in block.actions.clone().rev() {
                needs.add(EXEC);
                goals(&code.actions[action], true, &mut needs);
                needs.pass(&mut code.actions[action], is_full[action]);
                goals(&code.actions[action], false, &mut needs);
            }
            needs.add(EXEC);
            (entries[index], has_changed) = (needs, true);
        }
    }
    let all = |mut needs: Needs| {
        needs.in_any_lane.add(&needs.in_active_lanes);
        needs.in_any_lane
    };
    entries.into_iter().map(all).collect()
}
