//! Finds the instructions and registers that a run's goals depend on. Most of a kernel computes floats that no address
//! or branch ever sees, and the run skips those instructions.

use std::ops::Range;

use amdgcn_isa::Role;
use amdgcn_isa::semantics::class::{WRITES_EXEC, WRITES_MEMORY};
use amdgcn_isa::semantics::{Condition, VgprAddressing};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::Operation;
use smallvec::SmallVec;

use super::action::{Action, Cell, Detail, SCC, SCRATCH};
use super::region::{Ending, Node, Region};
use crate::register_set::RegisterSet;
use crate::{EXEC, Function, Summary, VCC, VECTORS, addressing};

/// What a run wants to know.
pub(crate) trait Goals {
    /// Whether the run must visit the step even if nothing needs its results.
    fn watches(&self, function: &Function, step: usize) -> bool;

    /// Adds the cells that the run reads just before an action that it watches, or just after it.
    fn add_needs(&self, action: &Action, is_after: bool, needs: &mut Needs);

    /// Adjusts an action once, before anything else looks at it.
    fn prepare(&self, _action: &mut Action) {}
}

/// The cells whose values are needed further on.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    /// These are needed only in the lanes that are on now, so the next write meets the need.
    in_active_lanes: RegisterSet,
    /// The registers that are needed also in lanes that a write may leave alone.
    in_any_lane: RegisterSet,
}

impl Needs {
    pub(crate) fn add(&mut self, cells: Range<Cell>) {
        self.in_active_lanes.insert_range(cells);
    }

    fn meets(&self, cells: Range<Cell>) -> bool {
        self.in_active_lanes.meets_range(cells.clone()) || self.in_any_lane.meets_range(cells)
    }

    /// A quick test on the summary, which spares most instructions the making of an action.
    fn may_depend_on(&self, summary: &Summary) -> bool {
        let mut writes = summary.all_accesses().filter(|access| access.writes).map(|access| access.registers);
        writes.any(|written| self.in_active_lanes.among(written) | self.in_any_lane.among(written) != 0)
            || summary.may_access_any()
            || summary.is(WRITES_MEMORY) && self.meets(SCRATCH..SCRATCH + 1)
    }

    /// Goes back over an action, and marks those of its writes that are needed.
    fn pass(&mut self, action: &mut Action, all_lanes_are_on: bool, detail: Detail) {
        let mut is_needed = false;
        for write in &mut action.writes {
            write.is_needed |= self.meets(write.cells.clone());
            is_needed |= write.is_needed;
        }
        if action.is_opaque {
            let exec_is_needed = self.meets(EXEC);
            *self = Needs::default();
            return self.add(if exec_is_needed { EXEC } else { 0..0 });
        } else if !is_needed {
            return;
        }
        for write in action.writes.iter().filter(|write| write.is_exact) {
            self.in_active_lanes.remove_range(write.cells.clone());
            if all_lanes_are_on || !VECTORS.contains(&write.cells.start) {
                self.in_any_lane.remove_range(write.cells.clone());
            }
        }
        let looks_further = action.alu_meaning().is_some_and(|meaning| meaning.reads_inactive_lanes);
        let needs = if looks_further { &mut self.in_any_lane } else { &mut self.in_active_lanes };
        action.reads().iter().for_each(|cells| needs.insert_range(cells.clone()));
        if detail != Detail::Outline && action.uses_lanes() {
            self.add(EXEC);
        }
    }
}

/// Each write of `exec` in a node, with whether every lane is sure to be on after it.
fn exec_writes(function: &Function, node: &Node) -> SmallVec<[(usize, bool); 2]> {
    let turns_all_on = |step: usize| {
        function.instruction(step).is_some_and(|instruction| {
            let lanes = function.code[step].writes().next().map(|write| 32 * u32::from(write.registers.count));
            Computation::of(instruction).is_some_and(|computation| computation.operation == Operation::Move)
                && instruction.number(Role::Src0) == Some(-1)
                && lanes == Some(instruction.target().wave_size().into())
        })
    };
    let writes = node.steps.clone().filter(|&step| function.code[step].is(WRITES_EXEC));
    writes.map(|step| (step, turns_all_on(step))).collect()
}

/// For each node, whether every lane is sure to be on at its start.
fn starts_with_all_lanes(region: &Region, exec_writes: &[SmallVec<[(usize, bool); 2]>]) -> Vec<bool> {
    let mut starts_full = vec![true; region.nodes.len()];
    let mut stale = Vec::from_iter(0..region.nodes.len());
    while let Some(index) = stale.pop() {
        let node = &region.nodes[index];
        let ends_full = exec_writes[index].last().map_or(starts_full[index], |write| write.1);
        if !ends_full || node.ending == Ending::Forget {
            stale.extend(node.successors.into_iter().flatten().filter(|&next| std::mem::take(&mut starts_full[next])));
        }
    }
    starts_full
}

pub(crate) struct Slice<'a> {
    pub(crate) region: &'a Region<'a>,
    pub(crate) detail: Detail,
    /// The nodes that hold the same step share its action.
    actions: Vec<Action<'a>>,
    /// By node: the indices of the actions that the run visits.
    visited: Vec<Vec<u32>>,
    /// By node: the cells that are needed at its start.
    pub(crate) needs: Vec<RegisterSet>,
}

/// Makes the actions of a slice as they turn out to be needed.
struct Slicer<'a, 'g, G> {
    region: &'a Region<'a>,
    detail: Detail,
    goals: &'g G,
    actions: Vec<Action<'a>>,
    is_watched: Vec<bool>,
    /// By function, then by [`slot_of`]: an index into `actions`, or `u32::MAX` for none.
    indices: Vec<Vec<u32>>,
    modes: Vec<Vec<VgprAddressing>>,
}

/// A call has two actions, since one node may follow it while another, nested too deeply, does not.
fn slot_of(node: &Node, step: usize) -> usize {
    2 * step + usize::from(node.follows_call && step + 1 == node.steps.end)
}

impl<'a, G: Goals> Slicer<'a, '_, G> {
    /// The index of the step's action, if the run may need one.
    fn action_at(&mut self, node: &Node, step: usize, needs: &Needs) -> Option<usize> {
        let (function, slot) = (self.region.functions[node.function], slot_of(node, step));
        let index = &mut self.indices[node.function][slot];
        if *index == u32::MAX {
            let is_watched = self.goals.watches(function, step);
            if !is_watched && !needs.may_depend_on(function.code[step]) {
                return None;
            }
            let mode = self.modes[node.function].get(step).copied().unwrap_or(VgprAddressing::PLAIN);
            let mut action = Action::of(function, step, mode);
            action.is_opaque &= slot % 2 == 0;
            self.goals.prepare(&mut action);
            *index = self.actions.len() as u32;
            self.actions.push(action);
            self.is_watched.push(is_watched);
        }
        Some(*index as usize)
    }

    /// Turns the needs at a node's end into those at its start.
    fn pass(&mut self, node: &Node, mut exec_writes: &[(usize, bool)], starts_full: bool, needs: &mut Needs) {
        match node.ending {
            Ending::Forget => *needs = Needs::default(),
            _ if self.detail == Detail::Outline => {}
            Ending::Branch(Condition::Scc(_)) => needs.add(SCC..SCC + 1),
            Ending::Branch(Condition::VccZero(_)) => needs.add(VCC),
            Ending::Branch(Condition::ExecZero(_)) => needs.add(EXEC),
            _ => {}
        }
        for step in node.steps.clone().rev() {
            let index = self.action_at(node, step, needs);
            let watched = index.filter(|&index| self.is_watched[index]);
            if let Some(index) = watched {
                self.goals.add_needs(&self.actions[index], true, needs);
            }
            if let [earlier @ .., (last, _)] = exec_writes
                && *last == step
            {
                // Other lanes were on before this step, so a write there need not reach the lanes that are needed.
                needs.in_any_lane.unite(&std::mem::take(&mut needs.in_active_lanes));
                exec_writes = earlier;
            }
            if let Some(index) = index {
                let is_full = exec_writes.last().map_or(starts_full, |write| write.1);
                needs.pass(&mut self.actions[index], is_full, self.detail);
            }
            if let Some(index) = watched {
                self.goals.add_needs(&self.actions[index], false, needs);
            }
        }
    }
}

impl<'a> Slice<'a> {
    pub(crate) fn new(region: &'a Region<'a>, detail: Detail, goals: &impl Goals) -> Slice<'a> {
        let writes_of = |node: &Node| match detail {
            Detail::Outline => SmallVec::new(),
            _ => exec_writes(region.functions[node.function], node),
        };
        let exec_writes = Vec::from_iter(region.nodes.iter().map(writes_of));
        let starts_full = starts_with_all_lanes(region, &exec_writes);
        let mut slicer = Slicer {
            region,
            detail,
            goals,
            actions: Vec::new(),
            is_watched: Vec::new(),
            indices: region.functions.iter().map(|function| vec![u32::MAX; 2 * function.code.len()]).collect(),
            modes: region.functions.iter().map(|function| addressing::modes(function)).collect(),
        };
        let mut at_starts = vec![Needs::default(); region.nodes.len()];
        let mut at_ends = vec![None; region.nodes.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (_, index) in region.schedule.nodes().rev() {
                let (node, mut needs) = (&region.nodes[index], Needs::default());
                for &next in node.successors.iter().flatten() {
                    needs.in_active_lanes.unite(&at_starts[next].in_active_lanes);
                    needs.in_any_lane.unite(&at_starts[next].in_any_lane);
                }
                if at_ends[index].as_ref() != Some(&needs) {
                    at_ends[index] = Some(needs.clone());
                    slicer.pass(node, &exec_writes[index], starts_full[index] || detail == Detail::Outline, &mut needs);
                    (at_starts[index], has_changed) = (needs, true);
                }
            }
        }

        let Slicer { actions, is_watched, indices, .. } = slicer;
        let is_visited =
            |&index: &u32| index != u32::MAX && (is_watched[index as usize] || actions[index as usize].is_needed());
        let visited_in = |node: &Node| {
            node.steps.clone().map(|step| indices[node.function][slot_of(node, step)]).filter(is_visited).collect()
        };
        let all_of = |mut needs: Needs| {
            needs.in_any_lane.unite(&needs.in_active_lanes);
            needs.in_any_lane
        };
        let visited = region.nodes.iter().map(visited_in).collect();
        Slice { region, detail, actions, visited, needs: at_starts.into_iter().map(all_of).collect() }
    }

    /// The actions of a node that the run visits, in order.
    pub(crate) fn actions(&self, node: usize) -> impl ExactSizeIterator<Item = &Action<'a>> {
        self.visited[node].iter().map(|&index| &self.actions[index as usize])
    }
}
