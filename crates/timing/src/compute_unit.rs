//! The waves of one compute unit, each running the same round again and again, and the rules by which they issue.

use std::collections::VecDeque;
use std::ops::Range;

use crate::pipelines::{LdsPipeline, MemoryPipeline, Server};
use crate::rates::{
    BARRIER_RELEASE, ISSUE_CYCLES, RUN_THAT_OUTPACES_FETCH, Rates, SALU_TO_BRANCH, SCALAR_LATENCY, SIMDS, TAKEN_BRANCH,
    VALU_TO_MEMORY, VALU_TO_SALU,
};
use crate::work::{Cause, Operation, Resource, Work};

/// The waves that a compute unit holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Residents {
    pub waves_per_simd: u32,
    /// For each wave of a workgroup, how many more barriers it has passed before the loop than the wave with the
    /// fewest. An extra barrier is how a kernel makes half of its waves compute while the others load.
    pub extra_barriers: Vec<u32>,
}

/// A stretch of one wave's time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub(crate) wave: usize,
    /// An index into the round.
    pub(crate) operation: usize,
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// `None` where the operation issues.
    pub(crate) stall: Option<Cause>,
}

/// What holds an instruction back, and until when.
#[derive(Clone, Copy, Debug)]
struct Hold {
    until: u32,
    cause: Cause,
}

impl Hold {
    const NONE: Hold = Hold { until: 0, cause: Cause::Fetch };

    fn new(until: u32, cause: Cause) -> Hold {
        Hold { until, cause }
    }

    fn or_later(self, other: Hold) -> Hold {
        if other.until > self.until { other } else { self }
    }
}

/// When each of a counter's latest operations finishes, oldest first.
#[derive(Clone, Debug, Default)]
struct Counter(VecDeque<Hold>);

impl Counter {
    fn falls_to(&self, count: usize) -> Hold {
        self.0.len().checked_sub(count + 1).map_or(Hold::NONE, |index| self.0[index])
    }

    /// An operation is not counted as finished before an earlier one is.
    fn raise(&mut self, finish: Hold, capacity: usize) {
        let finish = finish.or_later(self.falls_to(0));
        if self.0.len() == capacity {
            self.0.pop_front();
        }
        self.0.push_back(finish);
    }
}

#[derive(Clone, Debug)]
struct Wave {
    /// The waves of its workgroup.
    workgroup: Range<usize>,
    next: usize,
    /// `u32::MAX` while it waits at a barrier.
    tries_at: u32,
    /// How many instructions it has issued in consecutive turns.
    unbroken_run: u32,
    priority: u8,
    barriers_ahead: u32,
    at_barrier_since: Option<u32>,
    vmcnt: Counter,
    lgkmcnt: Counter,
    /// What the wave's own earlier instructions hold back.
    any_instruction: Hold,
    scalar: Hold,
    branch: Hold,
    memory: Hold,
    multipliers: Hold,
}

/// In each turn, a SIMD issues at most one instruction of each kind, and each from another wave.
#[derive(Clone, Debug, Default)]
struct Simd {
    valu: Server,
    matrix: Server,
    scalar: Server,
    memory_port: Server,
    /// The highest priority first, and among equals the oldest wave.
    waves: Vec<usize>,
}

pub(crate) struct ComputeUnit<'a> {
    round: &'a [Operation],
    rates: &'a Rates,
    waves: Vec<Wave>,
    simds: [Simd; SIMDS],
    /// The SIMD that has waited longest for LDS or memory comes first.
    simd_order: [usize; SIMDS],
    lds: LdsPipeline,
    memory: MemoryPipeline,
    pub(crate) now: u32,
    /// By all waves together.
    pub(crate) finished_rounds: usize,
}

/// Waves are dealt out to the SIMDs in turn.
pub(crate) fn simd_of(wave: usize) -> usize {
    wave % SIMDS
}

impl<'a> ComputeUnit<'a> {
    pub(crate) fn new(round: &'a [Operation], residents: &Residents, rates: &'a Rates) -> ComputeUnit<'a> {
        let group_size = residents.extra_barriers.len().max(1);
        let groups = (residents.waves_per_simd as usize * SIMDS / group_size).max(1);
        let has_barrier = round.iter().any(|operation| operation.work == Work::Barrier);
        let wave = |index: usize| Wave {
            workgroup: index - index % group_size..index - index % group_size + group_size,
            next: 0,
            tries_at: 0,
            unbroken_run: 0,
            priority: 0,
            barriers_ahead: residents
                .extra_barriers
                .get(index % group_size)
                .filter(|_| has_barrier)
                .map_or(0, |&it| it),
            at_barrier_since: None,
            vmcnt: Counter::default(),
            lgkmcnt: Counter::default(),
            any_instruction: Hold::NONE,
            scalar: Hold::NONE,
            branch: Hold::NONE,
            memory: Hold::NONE,
            multipliers: Hold::NONE,
        };
        let waves = Vec::from_iter((0..groups * group_size).map(wave));
        let simd =
            |simd| Simd { waves: (0..waves.len()).filter(|&it| simd_of(it) == simd).collect(), ..Simd::default() };
        ComputeUnit {
            round,
            rates,
            simds: std::array::from_fn(simd),
            simd_order: std::array::from_fn(|simd| simd),
            lds: LdsPipeline::default(),
            memory: MemoryPipeline::new(round, waves.len(), rates),
            waves,
            now: 0,
            finished_rounds: 0,
        }
    }

    pub(crate) fn wave_count(&self) -> usize {
        self.waves.len()
    }

    /// How long each has been busy so far. The units of the SIMDs count as their mean.
    pub(crate) fn busy_cycles(&self) -> [(Resource, u64); 5] {
        let mean =
            |unit: fn(&Simd) -> Server| self.simds.iter().map(|it| unit(it).busy_cycles).sum::<u64>() / SIMDS as u64;
        [
            (Resource::MatrixUnit, mean(|simd| simd.matrix)),
            (Resource::Valu, mean(|simd| simd.valu)),
            (Resource::Salu, mean(|simd| simd.scalar)),
            (Resource::Lds, self.lds.busy_cycles()),
            (Resource::Memory, self.memory.busy_cycles()),
        ]
    }

    /// Goes on to the next turn in which some wave can try to issue, and lets each such wave try.
    pub(crate) fn take_turn(&mut self, record: &mut impl FnMut(Event)) {
        self.now = self.waves.iter().map(|wave| wave.tries_at).min().unwrap_or(self.now);
        for simd in self.simd_order {
            let mut order = std::mem::take(&mut self.simds[simd].waves);
            order.sort_unstable_by_key(|&wave| (std::cmp::Reverse(self.waves[wave].priority), wave));
            for &wave in &order {
                if self.waves[wave].tries_at == self.now {
                    self.try_to_issue(wave, record);
                }
            }
            self.simds[simd].waves = order;
        }
    }

    fn try_to_issue(&mut self, index: usize, record: &mut impl FnMut(Event)) {
        let (now, operation) = (self.now, self.waves[index].next);
        if self.waves[index].barriers_ahead > 0 || self.round[operation].work == Work::Barrier {
            return self.arrive_at_barrier(index, record);
        }
        let hold = self.hold(index);
        let stall = (hold.until > now).then_some(hold.cause);
        let end = if stall.is_some() { hold.until } else { self.issue(index) }.next_multiple_of(ISSUE_CYCLES);
        let wave = &mut self.waves[index];
        wave.tries_at = end;
        wave.unbroken_run = if stall.is_none() && end == now + ISSUE_CYCLES { wave.unbroken_run + 1 } else { 0 };
        record(Event { wave: index, operation, start: now, end, stall });
        if stall.is_none() {
            self.advance(index);
        }
    }

    fn advance(&mut self, index: usize) {
        let wave = &mut self.waves[index];
        wave.next = (wave.next + 1) % self.round.len();
        self.finished_rounds += usize::from(wave.next == 0);
        if self.round[wave.next].is_fetched_late && wave.unbroken_run >= RUN_THAT_OUTPACES_FETCH {
            wave.any_instruction = wave.any_instruction.or_later(Hold::new(self.now + 2 * ISSUE_CYCLES, Cause::Fetch));
        }
    }

    fn arrive_at_barrier(&mut self, index: usize, record: &mut impl FnMut(Event)) {
        let wave = &mut self.waves[index];
        (wave.at_barrier_since, wave.tries_at, wave.unbroken_run) = (Some(self.now), u32::MAX, 0);
        let workgroup = wave.workgroup.clone();
        if self.waves[workgroup.clone()].iter().any(|wave| wave.at_barrier_since.is_none()) {
            return;
        }
        let (released, end) = (self.now + BARRIER_RELEASE - ISSUE_CYCLES, self.now + BARRIER_RELEASE);
        for index in workgroup {
            let wave = &mut self.waves[index];
            let (start, operation) = (wave.at_barrier_since.take().unwrap_or(self.now), wave.next);
            wave.tries_at = end;
            if wave.barriers_ahead > 0 {
                wave.barriers_ahead -= 1;
                continue;
            }
            record(Event { wave: index, operation, start, end: released, stall: Some(Cause::Barrier) });
            record(Event { wave: index, operation, start: released, end, stall: None });
            self.advance(index);
        }
    }

    /// What keeps a wave's next instruction back for longest.
    fn hold(&self, index: usize) -> Hold {
        let (wave, simd) = (&self.waves[index], &self.simds[simd_of(index)]);
        if wave.any_instruction.until > self.now {
            return wave.any_instruction;
        }
        let valu = Hold::new(simd.valu.free_at, Cause::Valu);
        let matrix = Hold::new(simd.matrix.free_at, Cause::MatrixUnit);
        let scalar = wave.scalar.or_later(Hold::new(simd.scalar.free_at, Cause::IssuePort));
        match self.round[wave.next].work {
            Work::Scalar => scalar,
            Work::ScalarLoad => scalar.or_later(wave.lgkmcnt.falls_to(self.rates.most_lgkmcnt - 1)),
            Work::Vector(work) if work.waits_for_matrix => matrix.or_later(wave.multipliers).or_later(valu),
            Work::Vector(_) => valu,
            Work::Matrix { is_scaled, .. } => {
                // The scales are loaded while the product before still runs.
                let early = if is_scaled { ISSUE_CYCLES } else { 0 };
                Hold { until: matrix.until.saturating_sub(early), ..matrix }.or_later(valu)
            }
            Work::Lds(_) => (wave.memory)
                .or_later(Hold::new(self.lds.accepts_at(simd_of(index)), Cause::LdsQueue))
                .or_later(Hold { cause: Cause::LdsQueue, ..wave.lgkmcnt.falls_to(self.rates.most_lgkmcnt - 1) }),
            Work::Memory(_) => (wave.memory)
                .or_later(Hold::new(simd.memory_port.free_at, Cause::IssuePort))
                .or_later(Hold::new(self.memory.accepts_at(), Cause::MemoryQueue))
                .or_later(Hold { cause: Cause::MemoryQueue, ..wave.vmcnt.falls_to(self.rates.most_vmcnt - 1) }),
            Work::Wait { vmcnt, lgkmcnt } => {
                wave.vmcnt.falls_to(vmcnt.into()).or_later(wave.lgkmcnt.falls_to(lgkmcnt.into()))
            }
            Work::Branch { is_conditional: true, .. } => wave.branch,
            Work::Branch { .. } | Work::Barrier | Work::SetPriority(_) | Work::Pause { .. } => Hold::NONE,
        }
    }

    /// Gives the cycle until which the instruction keeps its wave busy.
    fn issue(&mut self, index: usize) -> u32 {
        let (now, rates) = (self.now, self.rates);
        let (wave, simd) = (&mut self.waves[index], &mut self.simds[simd_of(index)]);
        let operation = wave.next;
        let result_after = |cycles: u32| Hold::new(now + cycles, Cause::Result(operation));
        let mut busy_until = now + ISSUE_CYCLES;
        match self.round[operation].work {
            Work::Scalar => {
                simd.scalar.serve(now, ISSUE_CYCLES);
                wave.branch = wave.branch.or_later(result_after(SALU_TO_BRANCH));
            }
            Work::ScalarLoad => {
                simd.scalar.serve(now, ISSUE_CYCLES);
                wave.lgkmcnt.raise(Hold::new(now + SCALAR_LATENCY, Cause::Memory(operation)), rates.most_lgkmcnt);
            }
            Work::Vector(work) => {
                simd.valu.serve(now, work.cycles);
                busy_until = now + work.cycles;
                wave.memory = result_after(VALU_TO_MEMORY);
                if work.writes_scalar {
                    wave.scalar = result_after(VALU_TO_SALU);
                    wave.branch = wave.scalar;
                }
            }
            Work::Matrix { cycles, is_scaled, occupies_valu } => {
                let start = now + if is_scaled { ISSUE_CYCLES } else { 0 };
                simd.matrix.serve(start, cycles);
                simd.valu.serve(now, start - now + if occupies_valu { cycles } else { rates.matrix_issue });
                busy_until = start + ISSUE_CYCLES;
                wave.memory = wave.memory.or_later(result_after(start - now + rates.matrix_issue));
                wave.multipliers = Hold::new(start + cycles + rates.matrix_issue + ISSUE_CYCLES, Cause::MatrixUnit);
            }
            Work::Lds(work) => {
                let times = self.lds.issue(now, simd_of(index), work, rates);
                busy_until = times.sent;
                wave.lgkmcnt.raise(Hold::new(times.finished, Cause::Lds(operation)), rates.most_lgkmcnt);
                self.send_to_back(simd_of(index));
            }
            Work::Memory(work) => {
                simd.memory_port.serve(now, ISSUE_CYCLES);
                let finished = self.memory.issue(now, work, rates);
                wave.vmcnt.raise(Hold::new(finished, Cause::Memory(operation)), rates.most_vmcnt);
                self.send_to_back(simd_of(index));
            }
            Work::SetPriority(priority) => wave.priority = priority,
            Work::Branch { is_taken: true, .. } => wave.any_instruction = Hold::new(now + TAKEN_BRANCH, Cause::Fetch),
            Work::Pause { cycles } => busy_until = now + cycles,
            Work::Branch { .. } | Work::Wait { .. } | Work::Barrier => {}
        }
        busy_until
    }

    fn send_to_back(&mut self, simd: usize) {
        self.simd_order.sort_by_key(|&other| other == simd);
    }
}
