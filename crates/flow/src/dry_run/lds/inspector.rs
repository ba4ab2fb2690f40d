//! Watches the LDS accesses, waits and barriers of each path, and draws up the report.

use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use amdgcn_isa::banks::BankRule;
use amdgcn_isa::semantics::class::{ASYNC_ARRIVE, LDS_DMA, SALU, USES_LDS};
use amdgcn_isa::semantics::{Barrier, Direction, LdsAccess, LdsBase, WORKGROUP_BARRIER, Waits};
use amdgcn_isa::{Instruction, Target, hardware};
use rustc_hash::{FxHashMap, FxHashSet};

use super::footprint::Footprint;
use super::prefetches::{Fate, Prefetches};
use super::races::Races;
use super::traffic::{LdsEvent, Moment, Traffic, members};
use crate::dry_run::routines::LocalRoutines;
use crate::interpreter::action::Action;
use crate::interpreter::slice::{Goals, Needs};
use crate::interpreter::trail::TrailId;
use crate::interpreter::workgroup::{Workgroup, WorkgroupState};
use crate::lds_report::BankConflicts;
use crate::lds_report::{Addresses, BarrierFault, LdsReport, LdsUse, RaceCause};
use crate::paths::Witness;
use crate::value::{Facts, Numbers, Primitive, Source, Uniformity, ValueId, Values};
use crate::{EXEC, Function, M0, Position, Summary, counter_capacities};

/// The waves of a path that are at one place, and what the path has met.
#[derive(Clone)]
pub(super) struct Path {
    pub(super) state: WorkgroupState,
    pub(super) facts: Facts,
    /// The other waves, each set with the turn that it waits for.
    pub(super) parked: Vec<(usize, WorkgroupState)>,
    pub(super) traffic: Traffic,
    pub(super) trail: TrailId,
    /// A branch that waves may take differently, as data decide, and whose two sides have not met again. The path
    /// sends them all one way. True if it is not on `exec`, so that the lanes which are on do not show the doubt.
    pub(super) doubt: Option<(Position, bool)>,
}

pub(super) fn may_use_lds(summary: &Summary) -> bool {
    summary.is(USES_LDS) || summary.is(LDS_DMA)
}

/// Whether the step is an LDS access or a barrier.
pub(super) fn is_goal(function: &Function, step: usize) -> bool {
    let summary = function.code[step];
    may_use_lds(summary) || summary.is(SALU) && function.instruction(step).is_some_and(|it| it.barrier().is_some())
}

/// What the inspector looks at.
pub(super) struct LdsGoals<'a> {
    pub(super) routines: &'a LocalRoutines,
    /// The run also works out the data that stores write.
    pub(super) follows_data: bool,
}

impl Goals for LdsGoals<'_> {
    fn watches(&self, function: &Function, step: usize) -> bool {
        let summary = function.code[step];
        summary.waits != Waits::NONE
            || !summary.queues.is_empty()
            || summary.is(ASYNC_ARRIVE)
            || is_goal(function, step)
    }

    fn add_needs(&self, action: &Action, is_after: bool, needs: &mut Needs) {
        let Some(access) = (!is_after).then(|| lds_access(action)).flatten() else { return };
        needs.add(EXEC);
        match access.base {
            LdsBase::Register(role) => action.operand(role).into_iter().for_each(|cells| needs.add(cells)),
            LdsBase::M0 { .. } => needs.add(M0),
            LdsBase::Unknown => {}
        }
        if self.follows_data && access.direction == Direction::Store {
            action.inputs().for_each(|cells| needs.add(cells));
        }
    }

    fn prepare(&self, action: &mut Action) {
        self.routines.explain(action);
    }
}

fn lds_access(action: &Action) -> Option<LdsAccess> {
    action.instruction.filter(|_| may_use_lds(action.summary))?.lds_access()
}

pub(super) struct Inspector<'a> {
    target: Target,
    capacities: Waits,
    /// How many accesses have been issued, on all paths together.
    issued: u32,
    /// `None` in a run that takes every read to be used.
    prefetches: Option<Prefetches<'a>>,
    uses: FxHashMap<Position, LdsUse>,
    pub(super) races: Races,
    /// By the addresses' numbers, whether they are relative, the lanes, whether those are exact, and the waves.
    footprints: FxHashMap<(Numbers, bool, Numbers, bool, u32), usize>,
    conflicts: FxHashMap<(usize, Option<BankRule>), Arc<OnceLock<BankConflicts>>>,
    barrier_faults: Vec<BarrierFault>,
    /// The accesses that some path comes to with only a part of its waves, or between a signal and its wait.
    divergent: FxHashSet<Position>,
    /// The waves order themselves by words of LDS, which the run does not follow.
    pub(super) polls: bool,
}

impl<'p> Inspector<'p> {
    /// `actions` come with the start of the innermost loop around them.
    pub(super) fn new<'a>(
        target: Target,
        actions: impl Iterator<Item = (&'a Action<'a>, Option<Position>)>,
        races: Races,
        prefetches: Option<Prefetches<'p>>,
    ) -> Inspector<'p> {
        let uses = actions.filter_map(|(action, loop_start)| {
            let access = lds_access(action)?;
            let is_plain = !access.copy && access.direction != Direction::Atomic;
            let rule =
                BankRule::of(&target, access.direction == Direction::Store, access.bytes, access.offsets.len() > 1);
            let (position, rule, conflicts) = (action.position, rule.filter(|_| is_plain), Arc::default());
            let (addresses, is_reached, is_from_later_round) = (None, false, false);
            Some((
                position,
                LdsUse {
                    position,
                    access,
                    addresses,
                    is_reached,
                    is_in_loop: loop_start.is_some(),
                    loop_start,
                    is_from_later_round,
                    rule,
                    conflicts,
                },
            ))
        });
        let (footprints, conflicts, barrier_faults, divergent) = Default::default();
        let uses: FxHashMap<Position, LdsUse> = uses.collect();
        // `ds_append` and `ds_consume` count waves in and out of barriers that a kernel builds for itself.
        let polls = uses
            .values()
            .any(|used| used.access.direction == Direction::Atomic && used.access.base == LdsBase::Unknown);
        Inspector {
            capacities: counter_capacities(&[target]),
            issued: 0,
            target,
            prefetches,
            uses,
            races,
            footprints,
            conflicts,
            barrier_faults,
            divergent,
            polls,
        }
    }

    /// Comes before the action is executed.
    pub(super) fn visit(&mut self, group: &mut Workgroup, path: &mut Path, action: &Action, is_first_round: bool) {
        let (summary, waves) = (action.summary, path.state.waves);
        if action.is_opaque {
            // Unknown code may hold any wait or barrier.
            path.traffic.unsettled.clear();
            return path.traffic.forget_settled();
        }
        if summary.waits != Waits::NONE {
            self.retire(group, &mut path.traffic, waves, &summary.waits);
        }
        summary.queues.iter().for_each(|&queue| path.traffic.count(waves, queue));
        path.traffic.is_blind |= summary.is(ASYNC_ARRIVE);
        if let Some(access) = lds_access(action) {
            self.access(group, path, (action, &access), is_first_round);
        } else if let Some(instruction) = action.instruction.filter(|instruction| instruction.barrier().is_some()) {
            self.barrier(group, path, (action.position, instruction));
        }
    }

    /// These waves go on at `from`. If they are not followed further, a read that may yet be used counts as used.
    pub(super) fn arrive(
        &mut self,
        group: &mut Workgroup,
        traffic: &mut Traffic,
        (waves, from): (u32, Position),
        is_last: bool,
    ) {
        /// A step of the search is that much cheaper than one of the run.
        const STEPS_PER_OPERATION: usize = 16;
        let Some(prefetches) = &mut self.prefetches else { return };
        let fate = |read| match prefetches.fate(read, from) {
            Fate::Open if is_last => Fate::Used,
            fate => fate,
        };
        let is_blind = traffic.is_blind || self.polls;
        traffic.settle_prefetches(waves, fate, |first, second| {
            if !is_blind {
                self.races.across_waves(first, second, &group.values);
            }
        });
        group.values.work += std::mem::take(&mut prefetches.work) / STEPS_PER_OPERATION;
    }

    /// A wave also stalls rather than raise a counter past its capacity.
    fn retire(&mut self, group: &Workgroup, traffic: &mut Traffic, waves: u32, waits: &Waits) {
        let is_blind = traffic.is_blind || self.polls;
        let mut waits = *waits;
        waits.tighten_all(&self.capacities);
        traffic.retire(waves, &waits, |first, second| {
            if !is_blind {
                self.races.across_waves(first, second, &group.values);
            }
        });
        // A lone wave cannot race with what it has finished.
        if group.all_waves() == 1 {
            traffic.unsettled.retain(|entry| entry.in_flight.is_some());
            traffic.forget_settled();
        }
    }

    fn barrier(&mut self, group: &Workgroup, path: &mut Path, (position, instruction): (Position, &Instruction)) {
        let (traffic, waves) = (&mut path.traffic, path.state.waves);
        // The other negative numbers are the barriers of traps and clusters.
        match instruction.barrier_id() {
            Some(WORKGROUP_BARRIER) => {}
            Some(..0) => return,
            _ => return traffic.is_blind = true,
        }
        self.retire(group, traffic, waves, &Waits::NONE);
        let has_signalled = members(waves).any(|wave| traffic.signals[wave] > traffic.waits[wave]);
        let fault = match instruction.barrier() {
            Some(Barrier::Wait) => (!has_signalled).then_some(BarrierFault::NoSignal { wait: position }),
            _ => traffic
                .last_signal
                .filter(|_| has_signalled)
                .map(|signal| BarrierFault::NoWait { signal, until: Some(position) }),
        };
        self.note(fault.filter(|_| !traffic.is_blind && path.doubt.is_none()));
        if instruction.barrier() != Some(Barrier::Wait) {
            traffic.signal(waves, position);
        }
        if instruction.barrier() != Some(Barrier::Signal) {
            traffic.wait(waves);
        }
    }

    fn note(&mut self, fault: Option<BarrierFault>) {
        let is_new =
            |fault: &BarrierFault| self.barrier_faults.iter().all(|known| known.position() != fault.position());
        self.barrier_faults.extend(fault.filter(is_new));
    }

    /// Records that `waves` come to no further access or barrier.
    pub(super) fn leave(&mut self, group: &Workgroup, path: &mut Path, waves: u32) {
        let traffic = &mut path.traffic;
        self.retire(group, traffic, waves, &Waits::IDLE);
        traffic.running &= !waves;
        if traffic.is_blind || path.doubt.is_some() {
            return;
        }
        let has_signalled = members(waves).any(|wave| traffic.signals[wave] > traffic.waits[wave]);
        self.note(
            traffic.last_signal.filter(|_| has_signalled).map(|signal| BarrierFault::NoWait { signal, until: None }),
        );
        // Waves that run a barrier apart, and are brought level at the end, have signalled equally often.
        let fault = traffic.skip.filter(|_| traffic.running == 0).and_then(|skip| {
            let (access, users) = skip.access?;
            let (present, absent) = (members(skip.present).next()?, members(users & skip.absent).next()?);
            let fault =
                BarrierFault::Skipped { barrier: skip.barrier, present: present as u32, absent: absent as u32, access };
            (traffic.signals[absent] < traffic.signals[present]).then_some(fault)
        });
        self.note(fault);
    }

    /// Takes the condition of a branch in a loop without a barrier. If that waits for a word of LDS to change, the waves
    /// order themselves by flags of their own.
    pub(super) fn notice_polling(&mut self, values: &Values, condition: ValueId) {
        const DEEPEST: usize = 6;
        let mut level = vec![condition];
        for _ in 0..DEEPEST {
            let terms = std::mem::take(&mut level).into_iter().flat_map(|value| &values.sum(value).terms);
            for term in terms.take(DEEPEST * DEEPEST) {
                match &values.unknown(term.0).source {
                    Source::Apply(_, operands) => level.extend(operands),
                    Source::Cross(_, operands) => level.extend(operands),
                    Source::Result(position, _, inputs) => {
                        let is_one_word =
                            inputs.first().is_none_or(|&address| values.uniformity(address) < Uniformity::Lane);
                        self.polls |= is_one_word && self.uses.get(position).is_some_and(|used| used.is_in_loop);
                    }
                    _ => {}
                }
            }
        }
    }

    /// The path is not followed further. What it has in flight might finish at once.
    pub(super) fn abandon(&mut self, group: &Workgroup, mut path: Path) {
        let waves = path.traffic.running;
        self.retire(group, &mut path.traffic, waves, &Waits::IDLE);
    }

    fn access(
        &mut self,
        group: &mut Workgroup,
        path: &mut Path,
        (action, access): (&Action, &LdsAccess),
        is_first_round: bool,
    ) {
        let Some(used) = self.uses.get_mut(&action.position) else { return };
        used.is_reached = true;
        let (state, traffic) = (&mut path.state, &mut path.traffic);
        let has_signalled = members(state.waves).any(|wave| traffic.signals[wave] > traffic.waits[wave]);
        if state.waves != traffic.running || path.doubt.is_some() || has_signalled {
            self.divergent.insert(action.position);
        }
        let lanes = group.active_lanes(state);
        let Some(address) = address(group, state, (action, access), lanes) else { return };
        let [address, lanes_now] = [address, lanes].map(|value| path.facts.resolve(value, &mut group.values));
        if group.values.unknown_uniformity(address) > Uniformity::Workgroup {
            return;
        }
        let (possible, may_all_be_on) = group.values.lanes_that_may_be_on(lanes_now);
        let staffed = group.values.binary(Primitive::And, possible, group.staffed);
        let (base, is_exact) = (group.values.unknown_part(address), possible == lanes_now);
        let key = (
            group.values.sum(address).numbers,
            base != ValueId::ZERO,
            group.values.sum(staffed).numbers,
            is_exact,
            state.waves,
        );
        let index = *self.footprints.entry(key).or_insert_with(|| {
            let tables = &group.values.tables;
            let [numbers, flags] = [key.0, key.2].map(|numbers| tables.expanded(numbers, tables.items()));
            let lane = |item: usize| {
                (flags[item] != 0 && key.4 >> (item / tables.wave_size) & 1 != 0).then_some(numbers[item])
            };
            let lanes = (0..tables.items()).map(lane).collect();
            let addresses = Addresses::new(lanes, tables.wave_size, key.1, is_exact);
            self.races.footprints.push(Footprint::new(addresses, hardware::lds_bytes_per_workgroup(&self.target)));
            self.races.footprints.len() - 1
        });
        let footprint = &self.races.footprints[index];
        if used.addresses.is_none() {
            (used.addresses, used.is_from_later_round) = (Some(footprint.addresses.clone()), !is_first_round);
            used.conflicts = self.conflicts.entry((index, used.rule)).or_default().clone();
        }
        let Some(queue) = action.summary.queues.first().filter(|_| may_all_be_on) else { return };
        let (bounds, waves) = (footprint.bounds(), footprint.waves);
        let offsets = || access.offsets.iter().map(|&offset| i64::from(offset));
        let is_data = |cell: &u16| !EXEC.contains(cell) && !M0.contains(cell);
        let address_cells = if let LdsBase::Register(role) = access.base { action.operand(role) } else { None };
        let follows_data = self.races.follows_data && access.direction == Direction::Store;
        let inputs = follows_data
            .then(|| action.inputs())
            .into_iter()
            .flatten()
            .filter(|cells| Some(cells) != address_cells.as_ref());
        let event = Rc::new(LdsEvent {
            position: action.position,
            direction: access.direction,
            is_copy: access.copy,
            counter: queue.counter,
            footprint: index,
            base,
            offsets: access.offsets.clone(),
            bytes: access.bytes,
            bounds: (
                bounds.start + offsets().min().unwrap_or(0),
                bounds.end + offsets().max().unwrap_or(0) + i64::from(access.bytes),
            ),
            rests_on_data: !is_exact || path.doubt.is_some_and(|(_, is_hidden)| is_hidden),
            data: inputs.flatten().filter(is_data).map(|cell| group.read_in(state, cell, lanes)).collect(),
            after: traffic.last_signal,
        });
        self.retire(group, traffic, state.waves, &Waits::NONE);
        traffic
            .unsettled
            .iter()
            .for_each(|entry| self.races.within_waves(entry, (&event, waves), path.trail, &group.values));
        let prefetches = self.prefetches.as_mut().filter(|_| access.direction == Direction::Load && !access.copy);
        self.issued += 1;
        traffic.issue(
            &event,
            waves,
            *queue,
            Moment { serial: self.issued, trail: path.trail },
            prefetches.is_some_and(|prefetches| prefetches.is_prefetch(action.position)),
        );
    }

    /// `witness` shows the path between the trails of a race's two accesses.
    pub(super) fn into_report(
        self,
        ran_out_of_budget: bool,
        mut witness: impl FnMut([TrailId; 2]) -> Option<Witness>,
    ) -> LdsReport {
        let mut uses = Vec::from_iter(self.uses.into_values());
        uses.sort_unstable_by_key(|used| used.position);
        let mut races = self.races.into_races();
        races.retain(|(race, _)| !self.polls || matches!(race.cause, RaceCause::InFlightInWave { .. }));
        for (race, trails) in &mut races {
            race.witness = witness(*trails);
            if let RaceCause::NoBarrier { is_convergent } = &mut race.cause {
                *is_convergent =
                    !self.divergent.contains(&race.second.position) && race.first.position != race.second.position;
            }
        }
        let races = races.into_iter().map(|(race, _)| race).collect();
        LdsReport { uses, races, barrier_faults: self.barrier_faults, ran_out_of_budget }
    }
}

fn address(
    group: &mut Workgroup,
    state: &mut WorkgroupState,
    (action, access): (&Action, &LdsAccess),
    lanes: ValueId,
) -> Option<ValueId> {
    match access.base {
        LdsBase::Register(role) => Some(group.read_in(state, action.operand(role)?.start, lanes)),
        LdsBase::M0 { mask, lane_stride } => {
            let m0 = group.read(state, M0.start);
            // An unknown base is taken to fit.
            let base = if group.values.numbers(m0).is_some() {
                group.values.with_constant(Primitive::And, m0, mask)
            } else {
                m0
            };
            let within_wave = group.values.with_constant(Primitive::Multiply, group.lane_numbers, lane_stride);
            Some(group.values.binary(Primitive::Add, base, within_wave))
        }
        LdsBase::Unknown => None,
    }
}
