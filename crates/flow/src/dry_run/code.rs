//! The code that a run covers: one kernel with its callees written out, cut down to what leads to the run's goals.

use std::cell::OnceCell;
use std::collections::hash_map::Entry;
use std::ops::Range;

use amdgcn_assembler::{ItemKind, Program};
use amdgcn_isa::semantics::{Condition, Control, VgprAddressing};
use rustc_hash::FxHashMap;

use super::action::Action;
use super::routines::LocalRoutines;
use super::schedule::Schedule;
use crate::{Function, FunctionId, Graph, Position, Summary, addressing};

/// A call that is nested deeper, as one that recurses is, counts as a call of unknown code.
const DEEPEST_CALL: usize = 8;
/// After this many instructions, calls are no longer written out.
const MOST_INLINED: usize = 100_000;

/// How a block ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// With its first successor, if it has one.
    Plain,
    /// With its second successor if the condition holds.
    Branch(Condition),
    /// The wave ends.
    Last,
    /// Where it leads is not known.
    Lost,
}

pub(super) struct Block {
    pub(super) start: Position,
    pub(super) actions: Range<usize>,
    pub(super) ending: Ending,
    /// `None` also where no goal lies ahead.
    pub(super) successors: [Option<usize>; 2],
    /// It lies on the copy of the code that a [`Detour`] leads to.
    pub(super) is_on_detour: bool,
}

/// A second copy of the code, which paths enter after one instruction and which ends at the stops.
#[derive(Clone, Copy)]
pub(super) struct Detour<'a> {
    pub(super) from: Position,
    pub(super) stops: &'a dyn Fn(Position) -> bool,
}

pub(super) struct KernelSlice<'a> {
    /// Empty if no goal can be reached.
    pub(super) blocks: Vec<Block>,
    pub(super) actions: Vec<Action<'a>>,
    pub(super) schedule: Schedule,
    /// False if some path leads where it cannot be followed.
    pub(super) is_whole: bool,
}

/// Where a block starts, and the calls that are under way there.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Start {
    position: Position,
    returns: Vec<Position>,
    is_on_detour: bool,
}

struct Tracer<'a, 'd> {
    program: &'a Program,
    graph: &'a Graph,
    detour: Option<Detour<'d>>,
    functions: FxHashMap<FunctionId, (Function<'a>, Vec<VgprAddressing>)>,
    starts: Vec<Start>,
    indices: FxHashMap<Start, usize>,
    /// Of the blocks so far.
    length: usize,
}

/// A block before its actions are made.
struct Traced {
    steps: Range<usize>,
    ending: Ending,
    successors: [Option<usize>; 2],
    follows_call: bool,
    has_goal: bool,
}

impl<'a> KernelSlice<'a> {
    pub(super) fn new(
        (program, graph): (&'a Program, &'a Graph),
        entry: Position,
        detour: Option<Detour>,
        is_goal: impl Fn(Position, &Summary) -> bool,
    ) -> KernelSlice<'a> {
        let (functions, starts, indices) = Default::default();
        let mut tracer = Tracer { program, graph, detour, functions, starts, indices, length: 0 };
        tracer.index_of(Start { position: entry, returns: Vec::new(), is_on_detour: false });
        let mut traced = Vec::new();
        while let Some(start) = tracer.starts.get(traced.len()).cloned() {
            traced.push(tracer.trace(start, &is_goal));
        }
        let is_whole = traced.iter().all(|block| block.ending != Ending::Lost);
        let mut code = KernelSlice { blocks: Vec::new(), actions: Vec::new(), schedule: Schedule::default(), is_whole };
        let numbers = numbers_of_useful(&traced);
        let local_routines = OnceCell::new();
        let find_routines = || {
            let range = |(start, block): (&Start, &Traced)| {
                graph.step_of(start.position)..graph.step_of(start.position) + block.steps.len()
            };
            LocalRoutines::find((program, graph), entry, tracer.starts.iter().zip(&traced).map(range))
        };
        for (index, block) in traced.iter().enumerate().filter(|(index, _)| numbers[*index].is_some()) {
            let Start { position: start, is_on_detour, .. } = tracer.starts[index];
            let (function, modes) = &tracer.functions[&start.function];
            let first = code.actions.len();
            code.actions.extend(block.steps.clone().map(|step| {
                let mode = modes.get(step).copied().unwrap_or(VgprAddressing::PLAIN);
                let mut action = Action::new(function, step, mode, block.follows_call);
                if action.is_opaque {
                    local_routines.get_or_init(find_routines).explain(&mut action);
                }
                action
            }));
            let successors = block.successors.map(|next| numbers[next?]);
            code.blocks.push(Block {
                start,
                actions: first..code.actions.len(),
                ending: block.ending,
                successors,
                is_on_detour,
            });
        }
        if !code.blocks.is_empty() {
            match Schedule::new(&Vec::from_iter(code.blocks.iter().map(|block| block.successors))) {
                Some(schedule) => code.schedule = schedule,
                None => (code.blocks, code.is_whole) = (Vec::new(), false),
            }
        }
        code
    }
}

/// New numbers for the blocks from which a goal can be reached.
fn numbers_of_useful(blocks: &[Traced]) -> Vec<Option<usize>> {
    let mut predecessors = vec![Vec::new(); blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        block.successors.iter().flatten().for_each(|&next| predecessors[next].push(index));
    }
    let mut is_useful = vec![false; blocks.len()];
    let mut found = Vec::from_iter((0..blocks.len()).filter(|&index| blocks[index].has_goal));
    while let Some(index) = found.pop() {
        if !std::mem::replace(&mut is_useful[index], true) {
            found.extend(&predecessors[index]);
        }
    }
    let mut numbers = 0..;
    is_useful.into_iter().map(|is_useful| is_useful.then(|| numbers.next()).flatten()).collect()
}

impl Tracer<'_, '_> {
    fn index_of(&mut self, start: Start) -> usize {
        match self.indices.entry(start) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                self.starts.push(new.key().clone());
                *new.insert(self.starts.len() - 1)
            }
        }
    }

    fn trace(&mut self, start: Start, is_goal: impl Fn(Position, &Summary) -> bool) -> Traced {
        let (program, graph) = (self.program, self.graph);
        let (function, _) = self.functions.entry(start.position.function).or_insert_with(|| {
            let function = graph.function(program, start.position.function);
            let modes = addressing::modes(&function);
            (function, modes)
        });
        let (first, calls) = (start.position.step, graph.calls(program));
        let end = function.blocks[function.block_of(first)].steps.end;
        let next_call = calls.get(calls.partition_point(|call| call.site < start.position));
        let stops =
            |step| self.detour.is_some_and(|detour| start.is_on_detour && (detour.stops)(function.position(step)));
        let forks =
            |step| self.detour.is_some_and(|detour| !start.is_on_detour && detour.from == function.position(step));
        let is_call = |step| next_call.is_some_and(|call| call.site == function.position(step));
        let last = (first..end).find(|&step| is_call(step) || stops(step) || forks(step)).unwrap_or(end - 1);

        let at = |step: Option<usize>| Some(Start { position: function.position(step?), ..start.clone() });
        let (next, target) = (at(function.next(last)), at(function.target(last)));
        let callee = next_call.filter(|_| is_call(last)).and_then(|call| call.callee);
        let has_room = start.returns.len() < DEEPEST_CALL && self.length < MOST_INLINED;
        let entered = callee.zip(next.clone()).filter(|_| has_room).map(|(position, mut next)| {
            next.returns.push(std::mem::replace(&mut next.position, position));
            next
        });
        let follows_call = entered.is_some();
        let (ending, successors) = match function.instruction(last).map_or(Control::Next, |last| last.control()) {
            _ if stops(last) => (Ending::Plain, [None, None]),
            _ if forks(last) => {
                let copy = next.clone().map(|next| Start { is_on_detour: true, ..next });
                (Ending::Branch(Condition::Other), [next, copy])
            }
            _ if follows_call => (Ending::Plain, [entered, None]),
            Control::End => (Ending::Last, [None, None]),
            Control::Branch(condition) if target.is_some() => (Ending::Branch(condition), [next, target]),
            Control::Jump | Control::ComputedJump | Control::RelativeJump if target.is_some() => {
                (Ending::Plain, [target, None])
            }
            Control::ComputedJump if !start.returns.is_empty() => {
                let mut back = start.clone();
                back.position = back.returns.pop().unwrap_or(back.position);
                (Ending::Plain, [Some(back), None])
            }
            Control::Branch(_) | Control::Jump | Control::ComputedJump | Control::RelativeJump => {
                (Ending::Lost, [None, None])
            }
            _ => (Ending::Plain, [next, None]),
        };
        // A line that is not known may be a branch.
        let has_gap = (first..=last)
            .any(|step| function.instruction(step).is_none() && function.item(step).kind == ItemKind::Gap);
        self.length += last + 1 - first;
        let counts = self.detour.is_none() || start.is_on_detour;
        let has_goal = counts && (first..=last).any(|step| is_goal(function.position(step), function.code[step]));
        Traced {
            steps: first..last + 1,
            ending: if has_gap { Ending::Lost } else { ending },
            successors: successors.map(|next| Some(self.index_of(next.filter(|_| !has_gap)?))),
            follows_call,
            has_goal,
        }
    }
}
