//! A run that covers every path: where two meet, what differs becomes unknown. What it finds holds for every launch.

use amdgcn_assembler::Cancelled;
use rustc_hash::FxHashMap;

use super::action::Action;
use super::code::{Block, Ending, KernelSlice};
use super::schedule::Turn;
use super::slice::CellSet;
use super::value::{Facts, Spread, UnknownId, ValueId};
use super::widening::Widening;
use super::workgroup::{Decision, Workgroup, WorkgroupState};

/// A loop whose branches are all known is run for up to this many rounds.
const MOST_EXACT_ROUNDS: usize = 16;

/// A moment just before or after an instruction.
pub(super) struct Visit<'v> {
    pub(super) block: &'v Block,
    pub(super) action: &'v Action<'v>,
    pub(super) is_after: bool,
    pub(super) state: &'v mut WorkgroupState,
    pub(super) facts: &'v Facts,
    /// The unknown that counts the rounds of the innermost loop that is not run exactly.
    pub(super) round: Option<ValueId>,
}

struct Loop {
    /// At the start of the latest round.
    start: (WorkgroupState, Facts),
    inner: UnknownId,
    rounds: usize,
    /// Some path has left it while others may go on.
    was_left: bool,
    widening: Option<Widening>,
}

struct Run<'r, 'a> {
    code: &'r KernelSlice<'r>,
    needs: &'r [CellSet],
    group: &'r mut Workgroup<'a>,
    waiting: Vec<Option<(WorkgroupState, Facts)>>,
    /// Those that are under way, by their first turns.
    loops: FxHashMap<usize, Loop>,
}

/// False if some paths are missing, since the budget ran out or the code could not be followed.
pub(super) fn run(
    (code, needs): (&KernelSlice, &[CellSet]),
    group: &mut Workgroup,
    mut watch: impl FnMut(&mut Workgroup, Visit),
) -> Result<bool, Cancelled> {
    let turns = &code.schedule.turns;
    let mut waiting = vec![None; turns.len().max(1)];
    waiting[0] = Some((group.initial_state(), Facts::default()));
    let mut run = Run { code, needs, group, waiting, loops: FxHashMap::default() };
    let mut turn = 0;
    while let Some(&kind) = turns.get(turn) {
        match (kind, run.waiting[turn].take()) {
            (Turn::Block(block), Some(path)) => {
                if !run.group.can_afford(code.blocks[block].actions.len())? {
                    return Ok(false);
                }
                run.run_block(turn, &code.blocks[block], path, &mut watch);
            }
            (Turn::Repeat(first), path) => match path.and_then(|path| run.next_round(first, path)) {
                Some(path) => {
                    (run.waiting[first], turn) = (Some(path), first);
                    continue;
                }
                None => drop(run.loops.remove(&first)),
            },
            (Turn::Block(_), None) => {}
        }
        turn += 1;
    }
    Ok(code.is_whole)
}

impl Run<'_, '_> {
    fn run_block(
        &mut self,
        turn: usize,
        block: &Block,
        path: (WorkgroupState, Facts),
        watch: &mut impl FnMut(&mut Workgroup, Visit),
    ) {
        let schedule = &self.code.schedule;
        if schedule.loops_around(turn).next() == Some(turn) {
            let (start, inner) = (path.clone(), self.group.values.next_unknown());
            self.loops.entry(turn).or_insert(Loop { start, inner, rounds: 0, was_left: false, widening: None });
        }
        let round =
            schedule.loops_around(turn).find_map(|first| Some(self.loops.get(&first)?.widening.as_ref()?.round));
        let (mut state, facts) = path;
        for action in &self.code.actions[block.actions.clone()] {
            watch(self.group, Visit { block, action, is_after: false, state: &mut state, facts: &facts, round });
            self.group.execute(&mut state, action);
            watch(self.group, Visit { block, action, is_after: true, state: &mut state, facts: &facts, round });
        }
        let Ending::Branch(condition) = block.ending else { return self.send(turn, block.successors[0], state, facts) };
        let decision = self.group.decide(&mut state, &facts, condition);
        for (next, is_taken) in block.successors.into_iter().zip([false, true]).filter(|(next, _)| next.is_some()) {
            let (waves, facts) = match decision {
                Decision::Known { taking } => {
                    (if is_taken { taking } else { state.waves & !taking }, Some(facts.clone()))
                }
                Decision::Unknown(taken) => (state.waves, facts.assuming(taken, is_taken, &mut self.group.values)),
            };
            if let Some(facts) = facts.filter(|_| waves != 0) {
                self.send(turn, next, WorkgroupState { waves, slots: state.slots.clone() }, facts);
            }
        }
    }

    fn send(&mut self, from: usize, block: Option<usize>, mut state: WorkgroupState, facts: Facts) {
        let Some(block) = block else { return };
        let turn = self.code.schedule.next(from, block);
        for first in self.code.schedule.loops_left(from, turn) {
            self.loops.entry(first).and_modify(|left| left.was_left = true);
        }
        self.group.keep_only(&mut state, &self.needs[block]);
        match &mut self.waiting[turn] {
            Some((other, known)) if other.waves & state.waves == 0 => {
                self.group.unite(other, state);
                *known = known.or(&facts, &[], &mut self.group.values);
            }
            Some((other, known)) => self.group.merge((other, known), (&state, &facts), Spread::Wave),
            empty => *empty = Some((state, facts)),
        }
    }

    /// The state with which the loop goes round again, unless that would show nothing new.
    fn next_round(&mut self, first: usize, (state, facts): (WorkgroupState, Facts)) -> Option<(WorkgroupState, Facts)> {
        let Turn::Block(block) = self.code.schedule.turns[first] else { return None };
        // Without an entry, the loop was entered in its middle.
        let Some(run) = self.loops.get_mut(&first) else { return Some((state, facts)) };
        run.rounds += 1;
        if let Some(widening) = &mut run.widening {
            let holds = widening.holds_after(self.group, &state);
            // The first round's facts are about unknowns that no later round changes.
            return (!holds).then(|| (widening.state.clone(), run.start.1.clone()));
        }
        let (previous, _) = std::mem::replace(&mut run.start, (state.clone(), facts.clone()));
        if !run.was_left && run.rounds < MOST_EXACT_ROUNDS && self.group.has_budget_to_spare() {
            return Some((state, facts));
        }
        let place = (self.code.blocks[block].start, run.inner);
        let widening = run.widening.insert(Widening::new(self.group, (&previous, state), place, Spread::Wave));
        Some((widening.state.clone(), facts))
    }
}
