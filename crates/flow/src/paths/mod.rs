//! Which paths through a function some wave can take, and how it takes them.
//!
//! A lint that carries a state over all paths finds some faults on paths whose conditions contradict each other. Kernels
//! often skip a load, and later its wait, on the same condition, so that no wave skips only the wait. The lint describes
//! its suspects as marks, and one run over the function tells which marks arrive where they are faults.

mod arguments;
mod witness;

use std::sync::Arc;

use amdgcn_assembler::{Cancellation, Cancelled};
use amdgcn_isa::semantics::Direction;

use crate::Function;
use crate::interpreter::action::{Action, Detail};
use crate::interpreter::all_paths::{self, Observer};
pub use crate::interpreter::marks::Tracker;
use crate::interpreter::marks::{Entries, Key};
use crate::interpreter::region::Region;
use crate::interpreter::slice::{Goals, Needs, Slice};
use crate::interpreter::trail::{Choice, TrailId};
use crate::interpreter::workgroup::Workgroup;
use crate::launch::{KernelEntry, Launch};
use crate::value::Source;
pub use witness::{Branch, Reason, Witness};

/// A mark that some wave brings to a block in which it is a fault.
pub struct Arrival<Mark> {
    pub block: usize,
    pub mark: Mark,
    trail: TrailId,
}

pub struct PathRun<'a, Mark> {
    /// In the order in which the run came to them.
    pub arrivals: Vec<Arrival<Mark>>,
    /// False if the budget ran out, so that more marks may arrive.
    pub is_complete: bool,
    function: &'a Function<'a>,
    group: Workgroup,
    /// By node of the region.
    is_marked: Vec<bool>,
}

/// Nothing is needed but what the branches depend on.
struct BranchesOnly;

impl Goals for BranchesOnly {
    fn watches(&self, _: &Function, _: usize) -> bool {
        false
    }

    fn add_needs(&self, _: &Action, _: bool, _: &mut Needs) {}
}

/// By node: the trail of the first paths that came there.
struct FirstTrails(Vec<Option<TrailId>>);

impl Observer for FirstTrails {
    fn enter(&mut self, node: usize, trail: TrailId) {
        self.0[node].get_or_insert(trail);
    }
}

impl<'a, Mark> PathRun<'a, Mark> {
    /// `kernels` are those that are entered in the function. Unless there is just one, any register may hold anything.
    pub fn new(
        function: &'a Function<'a>,
        kernels: &[KernelEntry],
        tracker: &impl Tracker<Mark = Mark>,
        cancellation: &Cancellation,
    ) -> Result<PathRun<'a, Mark>, Cancelled> {
        let mut blocks = Vec::from_iter(kernels.iter().flat_map(|kernel| kernel.entry_blocks(function)));
        blocks.extend(kernels.is_empty().then_some(0));
        let launch = match kernels {
            [kernel] => kernel.launch.clone(),
            _ => Arc::new(Launch::unknown(function.target_gpu().wave_size())),
        };
        let entries = Entries { blocks, are_launched: kernels.len() == 1 };
        let (region, keys) = Region::with_marks(function, &entries, tracker, |_| false);
        let slice = Slice::new(&region, Detail::Full, &BranchesOnly);
        let mut group = Workgroup::new(&launch, Detail::Full, function.code.len(), cancellation);
        group.trails.are_recorded = true;
        let mut trails = FirstTrails(vec![None; keys.len()]);
        let is_complete = all_paths::run(&slice, &mut group, &mut trails)?;

        let is_marked = keys.iter().map(|key| matches!(key, Key::Starting(_) | Key::Marked(..))).collect();
        let mut arrivals = Vec::new();
        for ((key, node), trail) in keys.into_iter().zip(&region.nodes).zip(trails.0) {
            if let (Key::Marked(block, mark), true, Some(trail)) = (key, node.has_goal, trail) {
                arrivals.push(Arrival { block, mark, trail });
            }
        }
        arrivals.sort_by_key(|arrival| arrival.trail);
        Ok(PathRun { arrivals, is_complete, function, group, is_marked })
    }

    /// `arrival` is an index into [`PathRun::arrivals`].
    pub fn witness(&mut self, arrival: usize) -> Witness {
        let choices = self.group.trails.choices(self.arrivals[arrival].trail);
        let mut shown = Vec::from_iter(choices.iter().copied().filter(|choice| self.is_marked[choice.node]));
        // Where several paths lead to the fault, what they share tells most. If they share no condition, one must do.
        if shown.iter().any(|choice| choice.is_necessary && choice.condition.is_some()) {
            shown.retain(|choice| choice.is_necessary);
        }
        Witness { atomic: self.atomic_behind(&choices), ..Witness::new(&choices, &shown, &mut self.group) }
    }

    fn atomic_behind(&self, choices: &[Choice]) -> Option<usize> {
        let values = &self.group.values;
        let conditions = choices.iter().filter(|choice| choice.is_necessary).filter_map(|choice| choice.condition);
        let mut sources = values.ingredients(conditions).into_iter().flat_map(|value| values.sources(value));
        sources.find_map(|source| {
            let Source::Result(position, ..) = source else { return None };
            let memory = self.function.instruction(position.step)?.memory()?;
            (memory.direction == Direction::Atomic).then_some(position.step)
        })
    }
}
