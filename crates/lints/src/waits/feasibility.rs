//! Asks the dry run which operations some wave really has in flight when it comes to a use that clashes with them.

use amdgcn_assembler::{Cancellation, Cancelled, Program};
use amdgcn_flow::launch::KernelEntry;
use amdgcn_flow::paths::{PathRun, Tracker};
use amdgcn_flow::{Function, Graph};
use amdgcn_isa::semantics::Queue;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conflicts::{Conflicts, MissingWait, Path};
use super::state::{InFlight, Pending, is_drained_by_branch};

/// A block, with the step and the queue of an operation that is in flight at its start and clashes with a use in it.
type Suspect = (usize, (u32, Queue));

/// Whether control runs from one step to the other without a branch.
pub(super) fn is_straight(function: &Function, from: usize, to: usize) -> bool {
    let blocks = &function.blocks[function.block_of(from)..];
    let mut before = blocks.iter().take_while(|block| block.steps.end <= to);
    from < to && before.all(|block| block.fall_through().is_some() && block.branch_target().is_none())
}

pub(crate) struct Feasibility<'a> {
    function: &'a Function<'a>,
    kernels: &'a [KernelEntry],
    cancellation: &'a Cancellation,
}

impl<'a> Feasibility<'a> {
    pub(crate) fn new(
        program: &'a Program,
        graph: &'a Graph,
        function: &'a Function<'a>,
        cancellation: &'a Cancellation,
    ) -> Feasibility<'a> {
        Feasibility { function, kernels: graph.kernels_in(program, function.id), cancellation }
    }

    /// One run decides all the suspects of the function.
    pub(super) fn arrivals(&self, conflicts: &Conflicts) -> Result<Arrivals<'a>, Cancelled> {
        let function = self.function;
        let mut tracker =
            Operations { function, conflicts, suspects: FxHashSet::default(), starts: FxHashMap::default() };
        for (block, in_flight) in conflicts.scoreboard.at_block_starts(function).into_iter().enumerate() {
            let (clashing, _) = tracker.carry(block, in_flight);
            let start = function.blocks[block].steps.start;
            let after_branches = clashing.into_iter().filter(|&(step, _)| !is_straight(function, step as usize, start));
            tracker.suspects.extend(after_branches.map(|operation| (block, operation)));
        }
        let steps = FxHashSet::from_iter(tracker.suspects.iter().map(|&(_, (step, _))| step));
        for block in steps.iter().map(|&step| function.block_of(step as usize)) {
            tracker.starts.entry(block).or_insert_with(|| {
                let mut in_flight = InFlight::default();
                conflicts.scoreboard.run(function.blocks[block].steps.clone(), &mut in_flight);
                in_flight.drain(|pending| !steps.contains(&pending.operation));
                in_flight.pending
            });
        }

        let run = PathRun::new(function, self.kernels, &tracker, self.cancellation)?;
        let mut nearest = FxHashMap::from_iter(tracker.suspects.iter().map(|&suspect| (suspect, None)));
        for (index, arrival) in run.arrivals.iter().enumerate() {
            let (clashing, _) = tracker.carry(arrival.block, tracker.in_flight(&arrival.mark));
            for pending in arrival.mark.iter().filter(|pending| clashing.contains(&pending.key())) {
                if let Some(best) = nearest.get_mut(&(arrival.block, pending.key()))
                    && best.is_none_or(|(younger, _)| pending.younger < younger)
                {
                    *best = Some((pending.younger, index));
                }
            }
        }
        Ok(Arrivals { function, run, nearest })
    }
}

/// A mark is those suspects of one block that a wave still has in flight.
struct Operations<'a, 'c> {
    function: &'a Function<'a>,
    conflicts: &'a Conflicts<'c>,
    suspects: FxHashSet<Suspect>,
    /// By block.
    starts: FxHashMap<usize, Vec<Pending>>,
}

impl Operations<'_, '_> {
    fn in_flight(&self, mark: &[Pending]) -> InFlight {
        InFlight::of(mark.to_vec(), &self.function.code)
    }

    /// Carries operations through a block without adding the block's own. Returns those that clash, and those left.
    fn carry(&self, block: usize, mut in_flight: InFlight) -> (FxHashSet<(u32, Queue)>, InFlight) {
        let mut clashing = FxHashSet::default();
        for step in self.function.blocks[block].steps.clone() {
            if in_flight.pending.is_empty() {
                break;
            }
            self.conflicts.before(step, &mut in_flight, |pending| _ = clashing.insert(pending.key()));
            self.conflicts.scoreboard.count(step, &mut in_flight, |_, _| {});
        }
        (clashing, in_flight)
    }
}

impl Tracker for Operations<'_, '_> {
    type Mark = Vec<Pending>;

    fn started_in(&self, block: usize) -> Option<Vec<Pending>> {
        self.starts.get(&block).cloned()
    }

    fn pass(&self, block: usize, mark: &Vec<Pending>) -> (bool, Option<Vec<Pending>>) {
        let (clashing, rest) = self.carry(block, self.in_flight(mark));
        (clashing.into_iter().any(|operation| self.suspects.contains(&(block, operation))), Some(rest.pending))
    }

    fn along(&self, _: usize, mut mark: Vec<Pending>, is_taken: bool) -> Option<Vec<Pending>> {
        mark.retain(|pending| !(is_taken && is_drained_by_branch(pending)));
        (!mark.is_empty()).then_some(mark)
    }
}

/// What the dry run has shown of each suspect.
pub(super) struct Arrivals<'a> {
    function: &'a Function<'a>,
    run: PathRun<'a, Vec<Pending>>,
    /// The fewest operations that a wave has behind the suspect, and the index of that wave's arrival. It is `None` if
    /// no wave has come with the suspect in flight.
    nearest: FxHashMap<Suspect, Option<(u8, usize)>>,
}

impl Arrivals<'_> {
    /// Leaves of the block's suspects only what some wave brings there.
    pub(super) fn narrow(&self, block: usize, in_flight: &mut InFlight) {
        if !self.run.is_complete {
            return;
        }
        in_flight.pending.retain_mut(|pending| match self.nearest.get(&(block, pending.key())) {
            Some(&Some((younger, _))) => {
                pending.younger = pending.younger.max(younger);
                true
            }
            Some(None) => false,
            None => true,
        });
    }

    pub(super) fn path_to(&mut self, wait: &MissingWait) -> Path {
        match self.nearest.get(&(self.function.block_of(wait.step), wait.cause.key())) {
            _ if is_straight(self.function, wait.operation(), wait.step) => Path::Straight,
            Some(&Some((_, arrival))) => Path::Witnessed(Box::new(self.run.witness(arrival))),
            _ => Path::Undecided,
        }
    }
}
