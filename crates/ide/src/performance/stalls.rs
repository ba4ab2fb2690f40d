//! A loop's timeline in words: when each instruction issues, why it stalls, and what limits the loop.

use std::collections::BTreeMap;
use std::ops::Range;

use amdgcn_assembler::wording::count;
use amdgcn_isa::semantics::Direction::{Atomic, Load, Store};
use amdgcn_timing::{Activity, Bottleneck, Cause, Resource};

use super::figures::{functions_in, loops_of};
use super::{Assumptions, LoopView, Prediction};
use crate::{Hint, Point, View};

/// A line gets a hint if it stalls for this many cycles, and for this share of its loop's round.
const NOTABLE_CYCLES: f64 = 32.0;
const NOTABLE_SHARE: f64 = 0.01;

/// One instruction in one round, as the mean over the waves.
#[derive(Clone, Debug)]
pub struct InstructionTime {
    pub step: usize,
    /// Counted from the start of the round. For an instruction of an inner loop, the first time.
    pub issues_at: f64,
    pub stall: f64,
    /// What takes the most of that stall. The numbers in it are steps.
    pub cause: Option<Cause>,
}

impl Prediction {
    /// In the order in which they first issue.
    pub fn instructions(&self) -> Vec<InstructionTime> {
        let mut order = Vec::new();
        let mut stalls: BTreeMap<usize, BTreeMap<Cause, f64>> = BTreeMap::new();
        for (&step, time) in self.steps.iter().zip(&self.timeline.operations) {
            order.extend((!stalls.contains_key(&step)).then_some((step, time.issues_at)));
            let own = stalls.entry(step).or_default();
            for &(cause, cycles) in &time.stalls {
                let in_steps = match cause {
                    Cause::Memory(operation) => Cause::Memory(self.steps[operation]),
                    Cause::Lds(operation) => Cause::Lds(self.steps[operation]),
                    Cause::Result(operation) => Cause::Result(self.steps[operation]),
                    other => other,
                };
                *own.entry(in_steps).or_default() += cycles;
            }
        }
        let time = |(step, issues_at): (usize, f64)| {
            let stall = stalls[&step].values().fold(0.0, |sum, cycles| sum + cycles);
            let longest = stalls[&step].iter().max_by(|left, right| left.1.total_cmp(right.1));
            InstructionTime { step, issues_at, stall, cause: longest.map(|(&cause, _)| cause).filter(|_| stall >= 0.5) }
        };
        order.into_iter().map(time).collect()
    }

    /// A sentence of plain text that says what the model took for granted.
    pub fn assumptions_text(&self) -> String {
        format!(
            "It assumes {} on each SIMD, in workgroups of {}{}, and memory that answers in {} and gives the compute unit {} a cycle.",
            count(self.timeline.waves_per_simd, "wave"),
            count(self.workgroup_waves, "wave"),
            if self.is_staggered { " of which some are a barrier behind" } else { "" },
            count(self.memory.latency, "cycle"),
            count(self.memory.bytes_per_cycle, "byte"),
        )
    }
}

impl LoopView<'_> {
    /// Such as "waits 212 cycles for the load on line 53". `None` for an instruction that does not stall.
    pub fn stall_text(&self, time: &InstructionTime) -> Option<String> {
        let access = |step: usize| {
            let instruction = self.analysis.items()[self.item(step) as usize].instruction();
            let access = instruction.and_then(|id| self.analysis.instruction(id).memory());
            access.map(|access| access.direction)
        };
        let reason = match time.cause? {
            Cause::Memory(step) | Cause::Lds(step) => {
                let name = match (matches!(time.cause?, Cause::Lds(_)), access(step)) {
                    (true, Some(Load)) => "LDS read",
                    (true, Some(Store)) => "LDS write",
                    (true, None) => "lane exchange",
                    (_, Some(Atomic)) => "atomic",
                    (_, Some(Store)) => "store",
                    _ => "load",
                };
                format!("for the {name} on line {}", self.line(step))
            }
            Cause::Barrier => "for the other waves".into(),
            Cause::MatrixUnit => "for the matrix unit".into(),
            Cause::Valu => "for the VALU".into(),
            Cause::IssuePort => "while another wave issues".into(),
            Cause::LdsQueue => "for room in the queue to LDS".into(),
            Cause::MemoryQueue => "for room in the queue to memory".into(),
            Cause::Result(step) => format!("for line {} to leave its pipeline", self.line(step)),
            Cause::Fetch => "to be fetched".into(),
        };
        Some(format!("waits {} {reason}", count(time.stall.round(), "cycle")))
    }
}

impl InstructionTime {
    /// For JSON.
    pub fn cause_name(&self) -> Option<&'static str> {
        Some(match self.cause? {
            Cause::Memory(_) => "memory",
            Cause::Lds(_) => "lds",
            Cause::Barrier => "barrier",
            Cause::MatrixUnit => "matrix_unit",
            Cause::Valu => "valu",
            Cause::IssuePort => "issue_port",
            Cause::LdsQueue => "lds_queue",
            Cause::MemoryQueue => "memory_queue",
            Cause::Result(_) => "pipeline",
            Cause::Fetch => "fetch",
        })
    }

    /// The step of the instruction that it waits for.
    pub fn awaited_step(&self) -> Option<usize> {
        match self.cause? {
            Cause::Memory(step) | Cause::Lds(step) | Cause::Result(step) => Some(step),
            _ => None,
        }
    }
}

/// A resource's key in JSON, and its name in a sentence.
pub fn resource_name(resource: Resource) -> (&'static str, &'static str) {
    match resource {
        Resource::MatrixUnit => ("matrix_unit", "the matrix unit"),
        Resource::Valu => ("valu", "the VALU"),
        Resource::Salu => ("salu", "the SALU"),
        Resource::Lds => ("lds", "LDS bandwidth"),
        Resource::Memory => ("memory", "memory bandwidth"),
    }
}

/// An activity's key in JSON, and its name in a sentence.
pub(super) fn activity_name(activity: Activity) -> (&'static str, &'static str) {
    match activity {
        Activity::Issuing => ("issue", "issuing instructions"),
        Activity::Multiplying => ("matrix_products", "matrix products"),
        Activity::AwaitingValu => ("valu_waits", "waits for the VALU"),
        Activity::AwaitingLds => ("lds_waits", "waits for LDS"),
        Activity::AwaitingMemory => ("memory_waits", "waits for memory"),
        Activity::AwaitingBarrier => ("barrier_waits", "waits at barriers"),
    }
}

/// The bottleneck's key in JSON, and its name in a sentence.
pub fn bottleneck_name(prediction: &Prediction) -> (&'static str, &'static str) {
    match prediction.timeline.bottleneck {
        Bottleneck::Saturated(resource) => resource_name(resource),
        Bottleneck::Mostly(activity) => activity_name(activity),
    }
}

/// Such as "limited by the matrix unit".
pub fn bottleneck_text(prediction: &Prediction) -> String {
    format!("limited by {}", bottleneck_name(prediction).1)
}

impl View<'_> {
    /// An inlay hint after each line that stalls notably in a round of the innermost loop around it. A line that stands
    /// for several instructions shows the one that stalls longest.
    pub fn stall_hints(self, lines: Range<u32>, assumptions: Assumptions) -> Vec<Hint> {
        let lines = lines.start..lines.end.min(self.document().line_count());
        let reaches = Vec::from_iter(lines.clone().map(|line| self.reach(line)).filter(|reach| !reach.is_empty()));
        let items =
            reaches.iter().map(|it| it.start).min().unwrap_or(0)..reaches.iter().map(|it| it.end).max().unwrap_or(0);
        let mut longest: BTreeMap<u32, (f64, String)> = BTreeMap::new();
        for id in functions_in(self.analysis, items) {
            let function = self.analysis.graph().function(self.program, id);
            for (index, one) in loops_of(self.analysis, id, assumptions).iter().enumerate() {
                let Ok(prediction) = one.prediction() else { continue };
                let least = NOTABLE_CYCLES.max(NOTABLE_SHARE * f64::from(prediction.timeline.cycles));
                let is_own = |step: usize| function.innermost_loop(function.block_of(step)) == Some(index);
                for time in prediction.instructions().iter().filter(|time| time.stall >= least && is_own(time.step)) {
                    for line in self.lines_leading_to(one.item(time.step)).filter(|line| lines.contains(line)) {
                        if longest.get(&line).is_none_or(|(stall, _)| *stall < time.stall) {
                            longest.extend(one.stall_text(time).map(|text| (line, (time.stall, text))));
                        }
                    }
                }
            }
        }
        longest.into_iter().filter_map(|(line, (_, label))| self.trailing_hint(line, label)).collect()
    }

    /// An item's instruction, with its registers and numbers resolved.
    pub fn instruction_text(self, item: u32) -> String {
        self.item_text(item)
    }

    /// The lines of this file that an item comes from: its own, and those of the macro calls and includes on the way.
    pub(super) fn lines_leading_to(self, item: u32) -> impl Iterator<Item = u32> {
        let links = self.program.chain(self.item(item).origin);
        links.filter(move |link| self.program.frame(link.frame).file == self.file).map(|link| link.line)
    }

    pub(super) fn trailing_hint(self, line: u32, label: String) -> Option<Hint> {
        let hint = || Hint { point: Point { line, column: self.line(line).statement().end }, label, leads: false };
        (!self.is_overlong(line)).then(hint)
    }
}
