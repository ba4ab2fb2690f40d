//! Follows paths one by one, so that a race has a witness. Paths become one only where that loses nothing about LDS,
//! and those that there is no room for are dropped.
//!
//! The waves of a path take an unknown branch together. Where a known branch parts them, those that are further on
//! in the schedule wait for the others.

use amdgcn_assembler::{Cancellation, Cancelled, Program};
use amdgcn_isa::Instruction;
use amdgcn_isa::semantics::{Condition, Direction};
use rustc_hash::FxHashMap;

use super::inspector::{self, Inspector, LdsGoals, Path};
use super::prefetches::Prefetches;
use super::races::Races;
use super::traffic::Traffic;
use crate::Graph;
use crate::dry_run::inlining::KernelFunctions;
use crate::interpreter::action::Detail;
use crate::interpreter::region::Ending;
use crate::interpreter::schedule::Turn;
use crate::interpreter::slice::Slice;
use crate::interpreter::trail::{Choice, TrailId};
use crate::interpreter::widening::Widening;
use crate::interpreter::workgroup::{Decision, Workgroup, WorkgroupState};
use crate::launch::KernelEntry;
use crate::lds_report::LdsReport;
use crate::paths::Witness;
use crate::value::{Facts, Primitive, Source, Uniformity, UnknownId, ValueId};

/// At any one node.
const MOST_PATHS: usize = 8;
/// Enough for three buffers to take turns, and the first to be used again.
const ROUNDS: usize = 4;
/// For a loop that no path has left yet.
const MOST_ROUNDS: usize = 32;

struct Loop {
    /// The state of the first path at the start of the latest round.
    start: WorkgroupState,
    inner: UnknownId,
    rounds: usize,
    was_left: bool,
    widening: Option<(Widening, Facts)>,
}

struct Explorer<'r> {
    slice: &'r Slice<'r>,
    group: Workgroup,
    inspector: Inspector<'r>,
    waiting: Vec<Vec<Path>>,
    /// By turn: whether its innermost loop has no barrier and no store to LDS.
    spins: Vec<bool>,
    loops: FxHashMap<usize, Loop>,
}

pub(super) fn explore(
    program: &Program,
    graph: &Graph,
    kernel: &KernelEntry,
    cancellation: &Cancellation,
) -> Result<LdsReport, Cancelled> {
    let functions = KernelFunctions::new(program, graph, kernel.entry);
    let (region, routines) = functions.region(inspector::is_goal);
    // Most kernels have no race, so what is written and what becomes of a read are followed only in a further run.
    let (mut follows_data, mut follows_reads) = (false, false);
    loop {
        let slice = Slice::new(&region, Detail::Witness, &LdsGoals { routines: &routines, follows_data });
        let actions = region.schedule.nodes().flat_map(|(turn, node)| {
            let header = region.schedule.loops_around(turn).next().map(|first| region.schedule.turns[first]);
            let loop_start =
                if let Some(Turn::Node(header)) = header { Some(region.start_of(&region.nodes[header])) } else { None };
            slice.actions(node).map(move |action| (action, loop_start))
        });
        let mut group = Workgroup::new(&kernel.launch, Detail::Witness, region.length(), cancellation);
        group.trails.are_recorded = true;
        let races = Races::new(follows_data, group.budget.steps);
        let prefetches = follows_reads.then(|| Prefetches::new(&functions));
        let mut explorer = Explorer {
            inspector: Inspector::new(*program.target(), actions, races, prefetches),
            group,
            waiting: vec![Vec::new(); region.schedule.turns.len()],
            loops: FxHashMap::default(),
            slice: &slice,
            spins: spinning_turns(&slice),
        };
        let is_done = explorer.run()?;
        let races = &explorer.inspector.races;
        let wanted = (follows_data || races.wants_data, follows_reads || races.involve_reads());
        if wanted == (follows_data, follows_reads) || explorer.inspector.polls {
            let witness = |trails| (region.functions.len() == 1).then(|| witness_between(trails, &mut explorer.group));
            return Ok(explorer.inspector.into_report(!is_done, witness));
        }
        (follows_data, follows_reads) = wanted;
    }
}

fn witness_between([first, second]: [TrailId; 2], group: &mut Workgroup) -> Witness {
    let mut choices = group.trails.choices(first.max(second));
    let shown = choices[group.trails.choices(first.min(second)).len()..].to_vec();
    // A race needs the waves on both sides of a known branch, so only the unknown branches ask anything of the arguments.
    choices.retain(|choice| choice.condition.is_some());
    Witness::new(&choices, &shown, group)
}

fn spinning_turns(slice: &Slice) -> Vec<bool> {
    let schedule = &slice.region.schedule;
    let mut is_busy = vec![false; schedule.turns.len()];
    for (turn, node) in schedule.nodes().filter(|&(turn, _)| schedule.loops_around(turn).next().is_some()) {
        let mut instructions = slice.actions(node).filter_map(|action| action.instruction);
        let stores = |instruction: &Instruction| {
            instruction.lds_access().is_some_and(|access| access.direction == Direction::Store)
        };
        if instructions.any(|instruction| instruction.barrier().is_some() || stores(instruction)) {
            schedule.loops_around(turn).for_each(|first| is_busy[first] = true);
        }
    }
    (0..is_busy.len()).map(|turn| schedule.loops_around(turn).next().is_some_and(|first| !is_busy[first])).collect()
}

impl Explorer<'_> {
    /// False if the budget ran out.
    fn run(&mut self) -> Result<bool, Cancelled> {
        let Some(needed) = self.slice.needs.first() else { return Ok(true) };
        let (state, mut turn) = (self.group.initial_state(needed), 0);
        let traffic = Traffic::of_waves(state.waves);
        let path = Path {
            state,
            facts: Facts::default(),
            parked: Vec::new(),
            traffic,
            trail: TrailId::default(),
            doubt: None,
        };
        self.waiting[0].push(path);
        while let Some(&kind) = self.slice.region.schedule.turns.get(turn) {
            let paths = std::mem::take(&mut self.waiting[turn]);
            match kind {
                Turn::Node(node) => {
                    for path in paths {
                        if !self.group.budget.charge(self.slice.region.nodes[node].steps.len(), &self.group.values)?
                            || self.inspector.races.is_out_of_budget()
                        {
                            return Ok(false);
                        }
                        self.run_node(turn, node, path);
                    }
                }
                Turn::Repeat(first) => {
                    self.waiting[first] = self.next_round(first, paths);
                    if !self.waiting[first].is_empty() {
                        turn = first;
                        continue;
                    }
                    self.loops.remove(&first);
                }
            }
            turn += 1;
        }
        Ok(!self.inspector.races.is_out_of_budget())
    }

    fn run_node(&mut self, turn: usize, index: usize, mut path: Path) {
        let region = self.slice.region;
        let (schedule, node) = (&region.schedule, &region.nodes[index]);
        if schedule.loops_around(turn).next() == Some(turn) {
            let inner = self.group.values.next_unknown();
            let start = || Loop { start: path.state.clone(), inner, rounds: 0, was_left: false, widening: None };
            self.loops.entry(turn).or_insert_with(start);
        }
        let is_first_round =
            schedule.loops_around(turn).all(|first| self.loops.get(&first).is_none_or(|run| run.rounds == 0));
        self.inspector.arrive(&mut self.group, &mut path.traffic, (path.state.waves, region.start_of(node)), false);
        for action in self.slice.actions(index) {
            self.inspector.visit(&mut self.group, &mut path, action, is_first_round);
            self.group.execute(&mut path.state, action);
        }
        let ([next, target], waves) = (node.successors, path.state.waves);
        let jump = Choice::certain(region.last_of(node), index, true);
        let condition = match node.ending {
            Ending::Branch(condition) => condition,
            Ending::Lost => return self.inspector.abandon(&self.group, path),
            ending => {
                if ending == Ending::Jump {
                    path.trail = self.group.trails.push(path.trail, jump);
                }
                return self.send(turn, path, [(waves, next), (0, None)]);
            }
        };
        let taken = match self.group.decide(&mut path.state, &path.facts, condition) {
            Decision::Known { taking } => {
                let only_waves = (taking != 0 && taking != waves).then_some(taking);
                path.trail = self.group.trails.push(path.trail, Choice { is_taken: taking != 0, only_waves, ..jump });
                return self.send(turn, path, [(waves & !taking, next), (taking, target)]);
            }
            Decision::Unknown(taken) => taken,
        };
        if self.spins[turn] {
            self.inspector.notice_polling(&self.group.values, taken);
        }
        let (uniformity, is_on_exec) =
            (self.group.values.uniformity(taken), matches!(condition, Condition::ExecZero(_)));
        if uniformity > Uniformity::Workgroup && path.doubt.is_none_or(|(_, is_hidden)| !is_hidden && !is_on_exec) {
            path.doubt = Some((region.last_of(node), !is_on_exec));
        }
        let sides = [false, true].map(|is_taken| {
            let facts = path.facts.assuming(taken, is_taken, &mut self.group.values);
            facts.filter(|_| !self.singles_out_a_wave(taken, is_taken))
        });
        for (facts, (node, is_taken)) in sides.into_iter().zip([(next, false), (target, true)]) {
            if let Some(facts) = facts {
                let trail = self.group.trails.push(path.trail, Choice { is_taken, condition: Some(taken), ..jump });
                self.send(turn, Path { facts, trail, ..path.clone() }, [(waves, node), (0, None)]);
            }
        }
    }

    /// Whether this side needs a shared unknown to equal a number that differs between waves.
    fn singles_out_a_wave(&self, taken: ValueId, is_taken: bool) -> bool {
        let values = &self.group.values;
        let &[(flag, factor)] = &values.sum(taken).terms[..] else { return false };
        let Source::Apply(Primitive::Equal, [unknown, numbers, _]) = values.unknown(flag).source else { return false };
        is_taken == (factor == 1)
            && values.uniformity(unknown) == Uniformity::Workgroup
            && values.uniformity(numbers) > Uniformity::Workgroup
    }

    /// `moves` says which waves go on to which node.
    fn send(&mut self, from: usize, mut path: Path, moves: [(u32, Option<usize>); 2]) {
        let schedule = &self.slice.region.schedule;
        for (waves, node) in moves.into_iter().filter(|&(waves, _)| waves != 0) {
            let Some(node) = node else {
                if let Turn::Node(node) = schedule.turns[from] {
                    let position = self.slice.region.last_of(&self.slice.region.nodes[node]);
                    self.inspector.arrive(&mut self.group, &mut path.traffic, (waves, position), true);
                }
                self.inspector.leave(&self.group, &mut path, waves);
                continue;
            };
            let (turn, mut state) =
                (schedule.next(from, node), WorkgroupState { waves, slots: path.state.slots.clone() });
            self.group.keep_only(&mut state, &self.slice.needs[node]);
            match path.parked.iter_mut().find(|parked| parked.0 == turn) {
                Some((_, others)) => self.group.unite(others, state),
                None => path.parked.push((turn, state)),
            }
        }
        path.parked.sort_by_key(|parked| std::cmp::Reverse(parked.0));
        let Some((turn, state)) = path.parked.pop() else { return };
        for first in schedule.loops_left(from, turn) {
            self.loops.entry(first).and_modify(|left| left.was_left = true);
        }
        self.admit(turn, Path { state, ..path });
    }

    fn admit(&mut self, turn: usize, mut path: Path) {
        let waiting = &mut self.waiting[turn];
        // Wherever two sides of a doubtful branch meet, all waves are together again.
        for other in waiting.iter_mut().filter(|other| other.doubt.is_some()) {
            if other.doubt == path.doubt && other.facts != path.facts {
                (other.doubt, path.doubt) = (None, None);
            }
        }
        if let Some(other) = waiting.iter_mut().find(|other| are_alike(other, &path, &self.group)) {
            other.doubt = other.doubt.filter(|_| path.doubt.is_some());
            return self.group.merge(
                (&mut other.state, &mut other.facts),
                (&path.state, &path.facts),
                Uniformity::Workgroup,
            );
        }
        waiting.push(path);
        if waiting.len() > MOST_PATHS {
            // The path that shows least is one whose accesses another has too.
            let repeats = |&index: &usize| waiting[..index].iter().any(|other| other.traffic == waiting[index].traffic);
            let dropped = waiting.remove((0..waiting.len()).rev().find(repeats).unwrap_or(MOST_PATHS));
            self.inspector.abandon(&self.group, dropped);
        }
    }

    /// The paths that go round again.
    fn next_round(&mut self, first: usize, mut paths: Vec<Path>) -> Vec<Path> {
        let (Some(run), Turn::Node(node)) = (self.loops.get_mut(&first), self.slice.region.schedule.turns[first])
        else {
            return paths;
        };
        let Some(path) = paths.first_mut() else { return paths };
        run.rounds += 1;
        let previous = std::mem::replace(&mut run.start, path.state.clone());
        let limit = match (self.group.budget.has_half_left(&self.group.values), run.was_left) {
            (true, false) => MOST_ROUNDS,
            (true, true) => ROUNDS,
            (false, _) => ROUNDS / 2,
        };
        let widened = match &mut run.widening {
            Some((widening, facts)) => {
                (!widening.holds_after(&mut self.group, &path.state)).then_some((&*widening, &*facts))
            }
            None if run.rounds < limit => return paths,
            // Only a widened state can get out of a long loop whose length is known.
            None if !run.was_left && path.parked.is_empty() => {
                let place = (self.slice.region.start_of(&self.slice.region.nodes[node]), run.inner);
                let widening =
                    Widening::new(&mut self.group, (&previous, path.state.clone()), place, Uniformity::Workgroup);
                let (widening, facts) = run.widening.insert((widening, path.facts.clone()));
                Some((&*widening, &*facts))
            }
            None => None,
        };
        let kept = widened.filter(|_| path.parked.is_empty()).map(|(widening, facts)| Path {
            state: WorkgroupState { waves: path.state.waves, slots: widening.state.slots.clone() },
            facts: facts.clone(),
            ..path.clone()
        });
        paths.into_iter().for_each(|path| self.inspector.abandon(&self.group, path));
        Vec::from_iter(kept)
    }
}

/// Two known numbers in one register are an address or a flag, and to forget them would lose accesses or let in
/// paths that no wave takes.
fn are_alike(one: &Path, other: &Path, group: &Workgroup) -> bool {
    let may_merge = |slot: usize| match (one.state.get(slot), other.state.get(slot)) {
        (Some(own), Some(others)) if own != others => {
            let is_known = [own, others].map(|value| group.values.numbers(value).is_some());
            let is_pattern = [own, others].map(|value| {
                group.values.tables.uniformity(group.values.sum(value).numbers) > Uniformity::Workgroup
                    && group.values.unknown_uniformity(value) == Uniformity::Workgroup
            });
            is_known != [true; 2] && is_pattern == [false; 2] && !group.is_exec(slot)
        }
        _ => true,
    };
    one.state.waves == other.state.waves
        && (0..one.state.slots.len()).all(may_merge)
        && one.parked == other.parked
        && one.traffic == other.traffic
}
