//! Asks the dry run whether any wave takes a path from an operation to the use that it clashes with.

use amdgcn_assembler::{Cancellation, Program};
use amdgcn_flow::launch::Launch;
use amdgcn_flow::{Function, Graph, Position};
use rustc_hash::FxHashMap;

/// Each is a dry run of the kernel. Findings past this many in one function are taken to be real.
const MOST_QUESTIONS: usize = 12;
/// Once this many paths have proved real, the function has warnings anyway, and further runs buy little.
const MOST_REAL_PATHS: usize = 2;
/// Finding the stops of one question may pass over the whole function, even if the answer is then known.
const MOST_SEARCHED_STEPS: usize = 200_000;

pub(crate) struct Feasibility<'a> {
    program: &'a Program,
    graph: &'a Graph,
    function: &'a Function<'a>,
    cancellation: &'a Cancellation,
    /// By the blocks of the operation and of the use, and the stops.
    answers: FxHashMap<(usize, usize, Vec<usize>), bool>,
    searched_steps: usize,
}

impl<'a> Feasibility<'a> {
    pub(crate) fn new(
        program: &'a Program,
        graph: &'a Graph,
        function: &'a Function<'a>,
        cancellation: &'a Cancellation,
    ) -> Feasibility<'a> {
        Feasibility { program, graph, function, cancellation, answers: FxHashMap::default(), searched_steps: 0 }
    }

    /// Whether no wave gets from the step `from` to the step `to` without passing one of the steps that `stops` gives.
    /// The answer is worthless if the run has been cancelled.
    pub(super) fn rules_out(&mut self, from: usize, to: usize, stops: impl FnOnce() -> Vec<usize>) -> bool {
        if self.searched_steps >= MOST_SEARCHED_STEPS {
            return false;
        }
        let Feasibility { program, graph, function, cancellation, .. } = *self;
        let kernels = graph.kernels_in(program, function.id);
        let is_straight =
            from < to && (from..to).all(|step| function.next(step).is_some() && function.target(step).is_none());
        let has_one_entry = || (1..function.blocks.len()).all(|block| !function.predecessors(block).is_empty());
        let has_known_entries = !kernels.is_empty() || has_one_entry();
        // A verdict is cached by its own function, so it must not depend on a callee.
        if is_straight || !has_known_entries || function.code.iter().any(|summary| summary.control.is_call()) {
            return false;
        }
        let blocks = (function.block_of(from), function.block_of(to));
        let real_paths = self.answers.values().filter(|&&is_ruled_out| !is_ruled_out).count();
        let may_ask = self.answers.len() < MOST_QUESTIONS && real_paths < MOST_REAL_PATHS;
        if !may_ask && !self.answers.keys().any(|asked| (asked.0, asked.1) == blocks) {
            return false;
        }
        self.searched_steps += function.code.len();
        let question = (blocks.0, blocks.1, stops());
        if !may_ask && !self.answers.contains_key(&question) {
            return false;
        }
        *self.answers.entry(question).or_insert_with_key(|(_, _, stops)| {
            let is_stop = |position: Position| position.function == function.id && stops.contains(&position.step);
            let ends = (function.position(from), function.position(to));
            let avoids = |start| graph.can_reach(program, start, ends, &is_stop, cancellation) == Ok(false);
            let unknown = Launch::unknown(program.target().wave_size());
            match kernels {
                [] => avoids((function.position(0), &unknown)),
                _ => kernels.iter().all(|kernel| avoids((kernel.entry, &kernel.launch))),
            }
        })
    }
}
