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
const MOST_EXACT_ROUNDS: usize = 16;

/// A moment just before or after an instruction.
pub(crate) struct Visit<'v> {
    pub(crate) action: &'v Action<'v>,
    pub(crate) is_after: bool,
    pub(crate) state: &'v mut WorkgroupState,
    pub(crate) facts: &'v Facts,
    /// The unknown that counts the rounds of the innermost loop that is not run exactly.
    pub(crate) round: Option<ValueId>,
}

pub(crate) trait Observer {
    /// Whether a loop must go round again even if it starts as before, to show that its loads give new values.
    const WANTS_SECOND_ROUND: bool = false;

    fn enter(&mut self, _node: usize, _trail: TrailId) {}

    fn visit(&mut self, _group: &mut Workgroup, _visit: Visit) {}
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
    rounds: usize,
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
}

/// Returns false if some paths are missing, since the budget ran out or the code could not be followed.
pub(crate) fn run<O: Observer>(slice: &Slice, group: &mut Workgroup, observer: &mut O) -> Result<bool, Cancelled> {
    let turns = &slice.region.schedule.turns;
    let mut waiting = vec![None; turns.len()];
    if let Some(first) = waiting.first_mut() {
        let state = group.initial_state(&slice.needs[0]);
        *first = Some(Paths { state, facts: Facts::default(), trail: TrailId::default() });
    }
    let mut run = Run { slice, group, waiting, loops: FxHashMap::default() };
    let mut turn = 0;
    while let Some(&kind) = turns.get(turn) {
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
            let start = || Loop { start: paths.clone(), inner, rounds: 0, was_left: false, widening: None };
            self.loops.entry(turn).or_insert_with(start);
        }
        let round =
            schedule.loops_around(turn).find_map(|first| Some(self.loops.get(&first)?.widening.as_ref()?.round));
        observer.enter(index, paths.trail);
        let Paths { state, facts, .. } = &mut paths;
        for action in self.slice.actions(index) {
            observer.visit(self.group, Visit { action, is_after: false, state, facts, round });
            self.group.execute(state, action);
            observer.visit(self.group, Visit { action, is_after: true, state, facts, round });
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
                    _ => {}
                }
                let [first, second] = node.successors;
                second.into_iter().for_each(|next| self.send(turn, next, paths.clone()));
                return first.into_iter().for_each(|next| self.send(turn, next, paths.clone()));
            }
        };
        for (next, is_taken) in node.successors.into_iter().zip([false, true]) {
            let Some(next) = next else { continue };
            let all = paths.state.waves;
            let (waves, condition, facts) = match decision {
                Decision::Known { taking } => {
                    (if is_taken { taking } else { all & !taking }, None, Some(paths.facts.clone()))
                }
                Decision::Unknown(taken) => {
                    (all, Some(taken), paths.facts.assuming(taken, is_taken, &mut self.group.values))
                }
            };
            if let Some(facts) = facts.filter(|_| waves != 0) {
                let choice = Choice { is_taken, condition, only_waves: (waves != all).then_some(waves), ..jump };
                let trail = self.group.trails.push(paths.trail, choice);
                let state = WorkgroupState { waves, slots: paths.state.slots.clone() };
                self.send(turn, next, Paths { state, facts, trail });
            }
        }
    }

    fn send(&mut self, from: usize, node: usize, mut paths: Paths) {
        let (schedule, group) = (&self.slice.region.schedule, &mut *self.group);
        let turn = schedule.next(from, node);
        for first in schedule.loops_left(from, turn) {
            self.loops.entry(first).and_modify(|left| left.was_left = true);
        }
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
        run.rounds += 1;
        if let Some(widening) = &mut run.widening {
            let holds = widening.holds_after(self.group, &paths.state);
            // The facts from before the widening are about unknowns that no later round changes.
            return (!holds).then(|| Paths { state: widening.state.clone(), ..run.start.clone() });
        }
        let previous = std::mem::replace(&mut run.start, paths.clone());
        if !wants_second_round && previous.state == paths.state && paths.facts.imply(&previous.facts) {
            return None;
        }
        if !run.was_left && run.rounds < MOST_EXACT_ROUNDS && self.group.budget.has_half_left(&self.group.values) {
            return Some(paths);
        }
        let place = (region.start_of(&region.nodes[header]), run.inner);
        let widening = Widening::new(self.group, (&previous.state, paths.state), place, Uniformity::Wave);
        Some(Paths { state: run.widening.insert(widening).state.clone(), ..paths })
    }
}
