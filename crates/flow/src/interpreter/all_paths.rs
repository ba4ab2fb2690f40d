//! A run that covers every path: where two meet, what differs becomes unknown. What it finds holds for every launch.

use amdgcn_assembler::Cancelled;
use rustc_hash::FxHashMap;

use super::action::{Action, Detail};
use super::region::Ending;
use super::schedule::Turn;
use super::slice::Slice;
use super::trail::{Choice, TrailId};
use super::widening::Widening;
use super::workgroup::{Decision, Workgroup, WorkgroupState};
use crate::value::{Facts, Uniformity, UnknownId, ValueId};

/// A loop whose branches are all known is run for up to this many rounds.
const MOST_EXACT_ROUNDS: u32 = 16;

/// A moment just before or after an instruction.
pub(crate) struct Visit<'v> {
    pub(crate) action: &'v Action<'v>,
    pub(crate) is_after: bool,
    pub(crate) state: &'v mut WorkgroupState,
    pub(crate) facts: &'v Facts,
    /// The round of the innermost loop, if there is a loop.
    pub(crate) round: Option<Round>,
    /// The visit stands for many, since some loop around it is being summarised.
    pub(crate) is_in_summary: bool,
}

/// One round of a loop, or all its rounds from some round on.
#[derive(Clone, Copy)]
pub(crate) struct Round {
    /// Tells apart the loops of a run, and the times that an outer loop enters an inner one.
    pub(crate) entry: usize,
    /// How many rounds have been run one by one before it.
    pub(crate) exact: u32,
    /// In a summary, the unknown that counts the rounds since those.
    pub(crate) later: Option<ValueId>,
}

pub(crate) trait Observer {
    /// Whether a loop must go round again even if it starts as before, to show that its loads give new values.
    const WANTS_SECOND_ROUND: bool = false;

    fn enter(&mut self, _node: usize, _trail: TrailId) {}

    fn visit(&mut self, _group: &mut Workgroup, _visit: Visit) {}

    /// Whether the observer has seen all that it wants, so that the run may end.
    fn is_satisfied(&self) -> bool {
        false
    }
}

/// Stands for all the paths that have met at one place.
#[derive(Clone)]
struct Paths {
    state: WorkgroupState,
    facts: Facts,
    trail: TrailId,
}

struct Loop {
    /// The paths at the start of the latest round before any widening.
    start: Paths,
    /// The first unknown that was made inside the loop.
    inner: UnknownId,
    round: Round,
    /// Some path has left the loop while others may go on.
    was_left: bool,
    widening: Option<Widening>,
}

struct Run<'r> {
    slice: &'r Slice<'r>,
    group: &'r mut Workgroup,
    /// By turn.
    waiting: Vec<Option<Paths>>,
    /// The loops that are under way, by their first turns.
    loops: FxHashMap<usize, Loop>,
    loops_entered: usize,
}

/// Returns false if some paths are missing, since the budget ran out or the code could not be followed.
pub(crate) fn run<O: Observer>(slice: &Slice, group: &mut Workgroup, observer: &mut O) -> Result<bool, Cancelled> {
    let turns = &slice.region.schedule.turns;
    let mut waiting = vec![None; turns.len()];
    if let Some(first) = waiting.first_mut() {
        let state = group.initial_state(&slice.needs[0]);
        *first = Some(Paths { state, facts: Facts::default(), trail: TrailId::default() });
    }
    let mut run = Run { slice, group, waiting, loops: FxHashMap::default(), loops_entered: 0 };
    let mut turn = 0;
    while let Some(&kind) = turns.get(turn).filter(|_| !observer.is_satisfied()) {
        match (kind, run.waiting[turn].take()) {
            (Turn::Node(node), Some(paths)) => {
                if !run.group.budget.charge(slice.actions(node).len(), &run.group.values)? {
                    return Ok(false);
                }
                run.run_node(turn, node, paths, observer);
            }
            (Turn::Repeat(first), paths) => {
                if let Some(paths) = paths.and_then(|paths| run.next_round(first, paths, O::WANTS_SECOND_ROUND)) {
                    (run.waiting[first], turn) = (Some(paths), first);
                    continue;
                }
                run.loops.remove(&first);
            }
            (Turn::Node(_), None) => {}
        }
        turn += 1;
    }
    Ok(slice.region.is_whole)
}

impl Run<'_> {
    fn run_node(&mut self, turn: usize, index: usize, mut paths: Paths, observer: &mut impl Observer) {
        let schedule = &self.slice.region.schedule;
        if schedule.loops_around(turn).next() == Some(turn) {
            let inner = self.group.values.next_unknown();
            self.loops.entry(turn).or_insert_with(|| {
                self.loops_entered += 1;
                let round = Round { entry: self.loops_entered, exact: 0, later: None };
                Loop { start: paths.clone(), inner, round, was_left: false, widening: None }
            });
        }
        let mut rounds = schedule.loops_around(turn).map(|first| Some(self.loops.get(&first)?.round)).peekable();
        let round = rounds.peek().copied().flatten();
        let is_in_summary = rounds.flatten().any(|round| round.later.is_some());
        observer.enter(index, paths.trail);
        let Paths { state, facts, .. } = &mut paths;
        for action in self.slice.actions(index) {
            observer.visit(self.group, Visit { action, is_after: false, state, facts, round, is_in_summary });
            self.group.execute(state, action);
            observer.visit(self.group, Visit { action, is_after: true, state, facts, round, is_in_summary });
        }
        self.leave(turn, index, paths);
    }

    fn leave(&mut self, turn: usize, index: usize, mut paths: Paths) {
        let node = &self.slice.region.nodes[index];
        let jump = Choice::certain(self.slice.region.last_of(node), index, true);
        let decision = match node.ending {
            Ending::Branch(condition) if self.slice.detail != Detail::Outline => {
                self.group.decide(&mut paths.state, &paths.facts, condition)
            }
            ending => {
                match ending {
                    Ending::Forget => paths.state.slots.clear(),
                    Ending::Jump => paths.trail = self.group.trails.push(paths.trail, jump),
                    Ending::Branch(_) | Ending::Fork if node.successors.contains(&None) => self.leave_region(turn),
                    _ => {}
                }
                let [first, second] = node.successors;
                second.into_iter().for_each(|next| self.send(turn, next, paths.clone()));
                return first.map_or((), |next| self.send(turn, next, paths));
            }
        };
        for (next, is_taken) in node.successors.into_iter().zip([false, true]) {
            let all = paths.state.waves;
            let (waves, condition, facts) = match decision {
                Decision::Known { taking } => {
                    (if is_taken { taking } else { all & !taking }, None, Some(paths.facts.clone()))
                }
                Decision::Unknown(taken) => {
                    (all, Some(taken), paths.facts.assuming(taken, is_taken, &mut self.group.values))
                }
            };
            let Some(facts) = facts.filter(|_| waves != 0) else { continue };
            let Some(next) = next else {
                self.leave_region(turn);
                continue;
            };
            let choice = Choice { is_taken, condition, only_waves: (waves != all).then_some(waves), ..jump };
            let trail = self.group.trails.push(paths.trail, choice);
            let state = WorkgroupState { waves, slots: paths.state.slots.clone() };
            self.send(turn, next, Paths { state, facts, trail });
        }
    }

    /// A path to code without a goal is not followed, but it leaves its loops like any other.
    fn leave_region(&mut self, from: usize) {
        self.note_exit(self.slice.region.schedule.loops_around(from));
    }

    /// `loops` are given by their first turns.
    fn note_exit(&mut self, loops: impl Iterator<Item = usize>) {
        for first in loops {
            self.loops.entry(first).and_modify(|left| left.was_left = true);
        }
    }

    fn send(&mut self, from: usize, node: usize, mut paths: Paths) {
        let schedule = &self.slice.region.schedule;
        let turn = schedule.next(from, node);
        self.note_exit(schedule.loops_left(from, turn));
        let group = &mut *self.group;
        group.keep_only(&mut paths.state, &self.slice.needs[node]);
        let Some(earlier) = &mut self.waiting[turn] else { return self.waiting[turn] = Some(paths) };
        earlier.trail = group.trails.merge(earlier.trail, paths.trail, &mut group.values.work);
        if earlier.state.waves & paths.state.waves == 0 {
            group.unite(&mut earlier.state, paths.state);
            earlier.facts = earlier.facts.or(&paths.facts, &[], &mut group.values);
        } else {
            group.merge((&mut earlier.state, &mut earlier.facts), (&paths.state, &paths.facts), Uniformity::Wave);
        }
    }

    /// The paths with which the loop goes round again, unless that would show nothing new.
    fn next_round(&mut self, first: usize, paths: Paths, wants_second_round: bool) -> Option<Paths> {
        let region = self.slice.region;
        let Turn::Node(header) = region.schedule.turns[first] else { return None };
        // A loop that was entered in its middle has no record until its first node has run.
        let Some(run) = self.loops.get_mut(&first) else { return Some(paths) };
        if let Some(widening) = &mut run.widening {
            let holds = widening.holds_after(self.group, &paths.state);
            // The facts from before the widening are about unknowns that no later round changes.
            return (!holds).then(|| Paths { state: widening.state.clone(), ..run.start.clone() });
        }
        run.round.exact += 1;
        let previous = std::mem::replace(&mut run.start, paths.clone());
        if !wants_second_round && previous.state == paths.state && paths.facts.imply(&previous.facts) {
            return None;
        }
        if !run.was_left && run.round.exact < MOST_EXACT_ROUNDS && self.group.budget.has_half_left(&self.group.values) {
            return Some(paths);
        }
        let place = (region.start_of(&region.nodes[header]), run.inner);
        let widening = Widening::new(self.group, (&previous.state, paths.state), place, Uniformity::Wave);
        run.round.later = Some(widening.round);
        Some(Paths { state: run.widening.insert(widening).state.clone(), ..paths })
    }
}
