//! Runs a round until the waves have settled into their rhythm, and sums up the rounds that follow.

use std::collections::BTreeMap;

use crate::compute_unit::{ComputeUnit, Event, Residents, simd_of};
use crate::rates::{Rates, SIMDS};
use crate::work::{Cause, Operation, Resource, Work};

/// A run issues about this many operations, unless the limits on its rounds say otherwise.
const OPERATIONS_ISSUED: usize = 40_000;
const FEWEST_ROUNDS: usize = 6;
const MOST_ROUNDS: usize = 96;
/// A unit that is busy for this share of the time limits the loop, whatever its waves wait for.
const SATURATED: f64 = 0.85;
/// The chart shows this many rounds.
const ROUNDS_DRAWN: u32 = 2;

/// One wave's round, as the mean over all waves and several rounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    pub cycles: u32,
    /// More than were asked for, where one workgroup needs more.
    pub waves_per_simd: u32,
    /// By the index of the operation in the round.
    pub operations: Vec<OperationTime>,
    /// The share of the time for which each is busy, from 0 to 1.
    pub usage: Vec<(Resource, f64)>,
    pub bottleneck: Bottleneck,
    /// What the waves of the first SIMD do, from cycle 0 to `drawn_cycles`. Each wave's spans are in order.
    pub spans: Vec<Span>,
    pub drawn_cycles: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct OperationTime {
    /// From the start of the round.
    pub issues_at: f64,
    /// How long it stalls before that, for each cause, longest first.
    pub stalls: Vec<(Cause, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bottleneck {
    Saturated(Resource),
    /// No unit is saturated, and this takes the most of a wave's time.
    Mostly(Activity),
}

/// What a wave spends its time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// It issues instructions, with the short gaps that its own pipeline needs between them.
    Issuing,
    /// It issues matrix products, or waits for the unit that runs them.
    Multiplying,
    AwaitingValu,
    AwaitingLds,
    AwaitingMemory,
    AwaitingBarrier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// Counted among the waves of the compute unit.
    pub wave: usize,
    pub start: u32,
    pub end: u32,
    pub activity: Activity,
    /// The index of the first operation in it.
    pub operation: usize,
}

impl Activity {
    fn of(event: &Event, work: Work) -> Activity {
        match (event.stall, work) {
            (Some(Cause::Memory(_) | Cause::MemoryQueue), _) => Activity::AwaitingMemory,
            (Some(Cause::Lds(_) | Cause::LdsQueue), _) => Activity::AwaitingLds,
            (Some(Cause::Barrier), _) => Activity::AwaitingBarrier,
            (Some(Cause::MatrixUnit), _) | (_, Work::Matrix { .. }) => Activity::Multiplying,
            (Some(Cause::Valu), _) => Activity::AwaitingValu,
            (None | Some(Cause::IssuePort | Cause::Result(_) | Cause::Fetch), _) => Activity::Issuing,
        }
    }
}

/// The cycles that all waves together have spent.
struct Tally {
    /// By operation.
    issuing: Vec<u64>,
    stalls: Vec<BTreeMap<Cause, u64>>,
    activities: BTreeMap<Activity, u64>,
    /// By wave.
    spans: Vec<Vec<Span>>,
}

impl Tally {
    fn add(&mut self, event: Event, work: Work) {
        let Event { wave, operation, start, end, stall } = event;
        let (cycles, activity) = (u64::from(end - start), Activity::of(&event, work));
        match stall {
            Some(cause) => *self.stalls[operation].entry(cause).or_default() += cycles,
            None => self.issuing[operation] += cycles,
        }
        *self.activities.entry(activity).or_default() += cycles;
        if simd_of(wave) == 0 {
            match self.spans[wave].last_mut() {
                Some(last) if last.activity == activity => last.end = end,
                _ => self.spans[wave].push(Span { wave, start, end, activity, operation }),
            }
        }
    }

    /// `share` turns the cycles of all waves and rounds into those of one.
    fn operation_times(&self, share: f64) -> Vec<OperationTime> {
        let mut clock = 0.0;
        let mut times = Vec::new();
        for (stalls, &issuing) in self.stalls.iter().zip(&self.issuing) {
            let mut stalls = Vec::from_iter(stalls.iter().map(|(&cause, &cycles)| (cause, cycles as f64 * share)));
            stalls.sort_by(|left, right| right.1.total_cmp(&left.1));
            clock += stalls.iter().map(|(_, cycles)| cycles).sum::<f64>();
            times.push(OperationTime { issues_at: clock, stalls });
            clock += issuing as f64 * share;
        }
        times
    }

    fn spans_within(&self, start: u32, cycles: u32) -> Vec<Span> {
        let shifted = |time: u32| time.saturating_sub(start).min(cycles);
        let spans = self.spans.iter().flatten();
        let spans = spans.map(|span| Span { start: shifted(span.start), end: shifted(span.end), ..*span });
        spans.filter(|span| span.start < span.end).collect()
    }
}

impl Timeline {
    /// `round` is not empty.
    pub fn of(round: &[Operation], residents: &Residents, rates: &Rates) -> Timeline {
        let mut unit = ComputeUnit::new(round, residents, rates);
        let waves = unit.wave_count();
        let rounds = (OPERATIONS_ISSUED / (round.len() * waves)).clamp(FEWEST_ROUNDS, MOST_ROUNDS);
        while unit.finished_rounds < rounds / 3 * waves {
            unit.take_turn(&mut |_| {});
        }
        let (start, earlier_rounds, busy_before) = (unit.now, unit.finished_rounds, unit.busy_cycles());
        let mut tally = Tally {
            issuing: vec![0; round.len()],
            stalls: vec![BTreeMap::new(); round.len()],
            activities: BTreeMap::new(),
            spans: vec![Vec::new(); waves],
        };
        while unit.finished_rounds < rounds * waves {
            unit.take_turn(&mut |event| tally.add(event, round[event.operation].work));
        }

        // The oldest wave of a SIMD goes first, so the waves differ in speed. What counts is how many rounds they finish.
        let elapsed = f64::from(unit.now - start);
        let cycles = elapsed * waves as f64 / (unit.finished_rounds - earlier_rounds) as f64;
        let busy = unit.busy_cycles().into_iter().zip(busy_before);
        let usage =
            busy.map(|((resource, after), (_, before))| (resource, ((after - before) as f64 / elapsed).min(1.0)));
        let usage = Vec::from_iter(usage);
        let drawn_cycles = (ROUNDS_DRAWN * cycles as u32).min(unit.now - start);
        Timeline {
            cycles: cycles.round() as u32,
            waves_per_simd: waves.div_ceil(SIMDS) as u32,
            operations: tally.operation_times(cycles / tally.activities.values().sum::<u64>() as f64),
            bottleneck: bottleneck(&usage, &tally.activities),
            usage,
            spans: tally.spans_within(unit.now - drawn_cycles, drawn_cycles),
            drawn_cycles,
        }
    }
}

fn bottleneck(usage: &[(Resource, f64)], activities: &BTreeMap<Activity, u64>) -> Bottleneck {
    match usage.iter().max_by(|left, right| left.1.total_cmp(&right.1)) {
        Some(&(resource, share)) if share >= SATURATED => Bottleneck::Saturated(resource),
        _ => {
            // The matrix unit is not saturated, so what matters is why the waves leave it idle.
            let others = activities.iter().filter(|(activity, _)| **activity != Activity::Multiplying);
            Bottleneck::Mostly(others.max_by_key(|(_, cycles)| **cycles).map_or(Activity::Issuing, |(&it, _)| it))
        }
    }
}
