//! Follows paths one by one, so that a race has a witness. Paths become one only where that loses nothing about LDS,
//! and those that there is no room for are dropped.
//!
//! The waves of a path take an unknown branch together. Where a known branch parts them, those that are further on
//! in the schedule wait for the others.

use amdgcn_assembler::{Cancellation, Cancelled, Program};
use amdgcn_isa::Instruction;
use amdgcn_isa::operation::Primitive;
use amdgcn_isa::semantics::{Condition, Direction};
use rustc_hash::FxHashMap;

use super::inspector::{self, Inspector, Path};
use super::prefetches::Prefetches;
use super::races::Races;
use super::traffic::Traffic;
use crate::dry_run::code::{Block, Ending, KernelSlice};
use crate::dry_run::schedule::Turn;
use crate::dry_run::slice::{CellSet, slice};
use crate::dry_run::value::{Facts, Source, Spread, UnknownId, ValueId};
use crate::dry_run::widening::Widening;
use crate::dry_run::workgroup::{Decision, Workgroup, WorkgroupState};
use crate::launch::KernelEntry;
use crate::lds_report::LdsReport;
use crate::{Graph, Position, Summary};

/// At any one block.
const MOST_PATHS: usize = 8;
/// Enough for three buffers to take turns, and the first to be used again.
const ROUNDS: usize = 4;
/// For a loop that no path has left yet.
const MOST_ROUNDS: usize = 32;

struct Loop {
    /// That of the first path, at the start of the latest round.
    start: WorkgroupState,
    inner: UnknownId,
    rounds: usize,
    was_left: bool,
    widening: Option<(Widening, Facts)>,
}

struct Explorer<'r, 'a> {
    code: &'r KernelSlice<'r>,
    needs: &'r [CellSet],
    group: Workgroup<'a>,
    inspector: Inspector<'a>,
    waiting: Vec<Vec<Path>>,
    /// By turn: whether its innermost loop has no barrier and no store to LDS.
    spins: &'r [bool],
    loops: FxHashMap<usize, Loop>,
}

pub(super) fn explore(
    (program, graph): (&Program, &Graph),
    kernel: &KernelEntry,
    cancellation: &Cancellation,
) -> Result<LdsReport, Cancelled> {
    let is_goal = |position: Position, summary: &Summary| {
        let instruction =
            || program.items()[graph.item_at(position) as usize].instruction().map(|id| program.instruction(id));
        inspector::may_use_lds(summary)
            || summary.accesses.len() < 2 && instruction().is_some_and(|instruction| instruction.barrier().is_some())
    };
    let mut code = KernelSlice::new((program, graph), kernel.entry, None, is_goal);
    // Most kernels have no race, so what is written and what becomes of a read are followed only in a further run.
    let (spins, mut follows_data, mut follows_reads) = (spinning_turns(&code), false, false);
    loop {
        let needs = slice(&mut code, |action, is_after, needs| {
            if !is_after {
                inspector::add_needs(action, follows_data, needs);
            }
        });
        let actions = code.schedule.blocks().flat_map(|(turn, block)| {
            let is_in_loop = code.schedule.loops_around(turn).next().is_some();
            code.actions[code.blocks[block].actions.clone()].iter().map(move |action| (action, is_in_loop))
        });
        let group = Workgroup::new(&kernel.launch, true, &code, cancellation);
        let mut explorer = Explorer {
            inspector: Inspector::new(
                *program.target(),
                actions,
                Races::new(follows_data, group.budget),
                follows_reads.then(|| Prefetches::new(program, graph)),
            ),
            group,
            waiting: vec![Vec::new(); code.schedule.turns.len()],
            loops: FxHashMap::default(),
            code: &code,
            needs: &needs,
            spins: &spins,
        };
        let is_done = explorer.run()?;
        let races = &explorer.inspector.races;
        let wanted = (follows_data || races.wants_data, follows_reads || races.involve_reads());
        if wanted == (follows_data, follows_reads) || explorer.inspector.polls {
            return Ok(explorer.inspector.into_report(!is_done));
        }
        (follows_data, follows_reads) = wanted;
    }
}

fn spinning_turns(code: &KernelSlice) -> Vec<bool> {
    let schedule = &code.schedule;
    let mut is_busy = vec![false; schedule.turns.len()];
    for (turn, block) in schedule.blocks().filter(|&(turn, _)| schedule.loops_around(turn).next().is_some()) {
        let mut instructions =
            code.actions[code.blocks[block].actions.clone()].iter().filter_map(|action| action.instruction);
        let stores = |instruction: &Instruction| {
            instruction.lds_access().is_some_and(|access| access.direction == Direction::Store)
        };
        if instructions.any(|instruction| instruction.barrier().is_some() || stores(instruction)) {
            schedule.loops_around(turn).for_each(|first| is_busy[first] = true);
        }
    }
    (0..is_busy.len()).map(|turn| schedule.loops_around(turn).next().is_some_and(|first| !is_busy[first])).collect()
}

impl Explorer<'_, '_> {
    /// False if the budget ran out.
    fn run(&mut self) -> Result<bool, Cancelled> {
        let (state, mut turn) = (self.group.initial_state(), 0);
        let traffic = Traffic { running: state.waves, ..Traffic::default() };
        let path = Path { state, facts: Facts::default(), parked: Vec::new(), traffic, doubt: None };
        self.waiting.iter_mut().take(1).for_each(|first| first.push(path.clone()));
        while let Some(&kind) = self.code.schedule.turns.get(turn) {
            let paths = std::mem::take(&mut self.waiting[turn]);
            match kind {
                Turn::Block(block) => {
                    for path in paths {
                        if !self.group.can_afford(self.code.blocks[block].actions.len())?
                            || self.inspector.races.is_out_of_budget()
                        {
                            return Ok(false);
                        }
                        self.run_block(turn, &self.code.blocks[block], path);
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

    fn run_block(&mut self, turn: usize, block: &Block, mut path: Path) {
        let schedule = &self.code.schedule;
        if schedule.loops_around(turn).next() == Some(turn) {
            let inner = self.group.values.next_unknown();
            let start = || Loop { start: path.state.clone(), inner, rounds: 0, was_left: false, widening: None };
            self.loops.entry(turn).or_insert_with(start);
        }
        let is_first_round =
            schedule.loops_around(turn).all(|first| self.loops.get(&first).is_none_or(|run| run.rounds == 0));
        let actions = &self.code.actions[block.actions.clone()];
        self.inspector.arrive(&mut self.group, &mut path.traffic, (path.state.waves, block.start), false);
        for action in actions {
            self.inspector.visit(&mut self.group, &mut path, action, is_first_round);
            self.group.execute(&mut path.state, action);
        }
        let ([next, target], waves) = (block.successors, path.state.waves);
        let condition = match block.ending {
            Ending::Branch(condition) => condition,
            Ending::Lost => return self.inspector.abandon(&self.group, path),
            Ending::Plain | Ending::Last => return self.send(turn, path, [(waves, next), (0, None)]),
        };
        let taken = match self.group.decide(&mut path.state, &path.facts, condition) {
            Decision::Known { taking } => return self.send(turn, path, [(waves & !taking, next), (taking, target)]),
            Decision::Unknown(taken) => taken,
        };
        if self.spins[turn] {
            self.inspector.notice_polling(&self.group.values, taken);
        }
        let (spread, is_on_exec) = (self.group.values.spread(taken), matches!(condition, Condition::ExecZero(_)));
        if spread > Spread::Workgroup && path.doubt.is_none_or(|(_, is_hidden)| !is_hidden && !is_on_exec) {
            path.doubt = actions.last().map(|branch| (branch.position, !is_on_exec));
        }
        let sides = [false, true].map(|is_taken| {
            let facts = path.facts.assuming(taken, is_taken, &mut self.group.values);
            facts.filter(|_| !self.singles_out_a_wave(taken, is_taken))
        });
        for (facts, block) in sides.into_iter().zip([next, target]) {
            if let Some(facts) = facts {
                self.send(turn, Path { facts, ..path.clone() }, [(waves, block), (0, None)]);
            }
        }
    }

    /// Whether this side needs a shared unknown to equal a number that differs between waves.
    fn singles_out_a_wave(&self, taken: ValueId, is_taken: bool) -> bool {
        let values = &self.group.values;
        let &[(flag, factor)] = &values.sum(taken).terms[..] else { return false };
        let Source::Apply(Primitive::Equal, [unknown, numbers, _]) = values.unknown(flag).source else { return false };
        is_taken == (factor == 1)
            && values.spread(unknown) == Spread::Workgroup
            && values.spread(numbers) > Spread::Workgroup
    }

    /// `moves` says which waves go on to which block.
    fn send(&mut self, from: usize, mut path: Path, moves: [(u32, Option<usize>); 2]) {
        let schedule = &self.code.schedule;
        for (waves, block) in moves.into_iter().filter(|&(waves, _)| waves != 0) {
            let Some(block) = block else {
                if let Turn::Block(block) = schedule.turns[from] {
                    let last = self.code.actions[self.code.blocks[block].actions.clone()].last();
                    let position = last.map_or(self.code.blocks[block].start, |action| action.position);
                    self.inspector.arrive(&mut self.group, &mut path.traffic, (waves, position), true);
                }
                self.inspector.leave(&self.group, &mut path, waves);
                continue;
            };
            let (turn, mut state) =
                (schedule.next(from, block), WorkgroupState { waves, slots: path.state.slots.clone() });
            self.group.keep_only(&mut state, &self.needs[block]);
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
                Spread::Workgroup,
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
        let (Some(run), Turn::Block(block)) = (self.loops.get_mut(&first), self.code.schedule.turns[first]) else {
            return paths;
        };
        let Some(path) = paths.first_mut() else { return paths };
        run.rounds += 1;
        let previous = std::mem::replace(&mut run.start, path.state.clone());
        let limit = match (self.group.has_budget_to_spare(), run.was_left) {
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
                let place = (self.code.blocks[block].start, run.inner);
                let widening =
                    Widening::new(&mut self.group, (&previous, path.state.clone()), place, Spread::Workgroup);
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
                group.values.tables.spread(group.values.sum(value).numbers) > Spread::Workgroup
                    && group.values.unknown_spread(value) == Spread::Workgroup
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
