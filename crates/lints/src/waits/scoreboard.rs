//! What each instruction of some code puts in flight and retires, on the GPU and in the modes that it runs in.

use std::ops::Range;

use amdgcn_flow::{FlowState, Function, Machine, Summary, counter_capacities};
use amdgcn_isa::Feature;
use amdgcn_isa::semantics::class::*;
use amdgcn_isa::semantics::{Counter, Order, Queue, UNLIMITED, Waits};

use super::state::{InFlight, Pending};

pub(super) struct Scoreboard<'a> {
    pub(super) code: &'a [&'a Summary],
    capacity: Waits,
    pub(super) loads_write_in_order: bool,
    /// Otherwise a flat address is taken to be in memory, and `vmcnt` alone covers it.
    pub(super) flat_may_be_lds: bool,
    /// The code must keep the sources of a memory instruction until `xcnt` falls. In the mode that a kernel starts in,
    /// the hardware does that.
    keeps_sources_for_replay: bool,
    /// By step, or empty if no step is in expert scheduling mode.
    is_expert: Vec<bool>,
    /// An operation that no instruction ever has to wait for is counted, but is not put in flight.
    skips_harmless: bool,
}

/// Whether expert scheduling mode is on, on every path.
#[derive(Clone)]
struct ExpertMode(bool);

impl FlowState for ExpertMode {
    fn join(&mut self, other: &ExpertMode, _: bool) -> bool {
        let is_lost = self.0 && !other.0;
        self.0 &= other.0;
        is_lost
    }
}

impl<'a> Scoreboard<'a> {
    /// For a stretch of code, which does not show the modes that it runs in.
    pub(super) fn new(code: &'a [&'a Summary], machine: &Machine) -> Scoreboard<'a> {
        Scoreboard {
            code,
            capacity: counter_capacities(&machine.candidates),
            loads_write_in_order: !machine.all(|target| !target.has(Feature::VmemWriteVgprInOrder)),
            // Without `global_load`, a flat instruction is the usual way to address memory.
            flat_may_be_lds: machine.all_have(Feature::FlatGlobalInsts) && code.iter().any(|it| it.is(USES_LDS)),
            keeps_sources_for_replay: false,
            is_expert: Vec::new(),
            skips_harmless: false,
        }
    }

    pub(super) fn of_function(function: &'a Function<'a>, machine: &Machine) -> Scoreboard<'a> {
        let any = |test: fn(&Summary) -> bool| function.code.iter().any(|summary| test(summary));
        // A subroutine must be right in whatever mode its caller chose.
        let keeps_sources_for_replay = machine.xnack != Some(false)
            && machine.all(|target| Counter::Translation.is_on(target))
            && (any(|it| it.is(SETS_REPLAY_MODE) || it.is(WAIT) && it.waits[Counter::Translation] != UNLIMITED)
                || !any(|it| it.is(ENDS_PROGRAM)));
        let mut is_expert = Vec::new();
        if any(|summary| summary.sets_expert_scheduling == Some(true)) {
            is_expert.resize(function.code.len(), false);
            function.solve(ExpertMode(false), ExpertMode(false), |block, mode| {
                for step in function.blocks[block].steps.clone() {
                    let summary = function.code[step];
                    is_expert[step] = mode.0;
                    mode.0 = summary.sets_expert_scheduling.unwrap_or(mode.0 && !summary.is(OPAQUE));
                }
            });
        }
        Scoreboard { keeps_sources_for_replay, is_expert, ..Scoreboard::new(&function.code, machine) }
    }

    /// For finding missing waits. An epilogue may have hundreds of stores in flight, which would slow every step.
    pub(super) fn without_harmless_operations(self) -> Scoreboard<'a> {
        Scoreboard { skips_harmless: true, ..self }
    }

    /// Whether the step's operation leaves every register, and the wave's scratch memory, free for any use.
    fn is_harmless(&self, step: usize) -> bool {
        let summary = self.code[step];
        let holds_sources = summary.queues.iter().any(|&queue| Pending::issued(step as u32, queue).holds_sources())
            || self.keeps_sources_for_replay
            || self.is_expert.get(step) == Some(&true);
        !holds_sources && !summary.is(SCRATCH) && summary.writes().next().is_none()
    }

    /// Retires what the step waits for before it starts.
    pub(super) fn wait(&self, step: usize, in_flight: &mut InFlight) {
        let summary = self.code[step];
        in_flight.retire(&summary.waits, self.code);
        if self.keeps_sources_for_replay && (summary.is(DRAINS_TRANSLATIONS) || summary.translation_queue.is_some()) {
            // Scalar and vector memory are never on `xcnt` together.
            in_flight
                .drain(|it| it.queue.counter == Counter::Translation && Some(it.queue) != summary.translation_queue);
        }
        if summary.sets_expert_scheduling == Some(false) {
            in_flight.drain(|pending| pending.queue.counter.is_dependency());
        }
    }

    /// Puts the step's operation in flight.
    pub(super) fn issue(&self, step: usize, in_flight: &mut InFlight) {
        self.count(step, in_flight, |in_flight, queue| {
            if !(self.skips_harmless && self.is_harmless(step)) {
                in_flight.join_queue(step, queue, self.code);
            }
        });
    }

    /// Counts the step's operation behind those that are in flight, and calls `joined` for each queue that it joins.
    pub(super) fn count(&self, step: usize, in_flight: &mut InFlight, joined: impl Fn(&mut InFlight, Queue)) {
        let summary = self.code[step];
        if summary.is(OPAQUE) {
            *in_flight = InFlight::default();
        }
        let mut join = |queue: Queue| {
            in_flight.count(queue, &self.capacity);
            joined(in_flight, queue);
        };
        self.queues(summary).for_each(&mut join);
        summary.translation_queue.filter(|_| self.keeps_sources_for_replay).into_iter().for_each(&mut join);
        if self.is_expert.get(step) == Some(&true) {
            if summary.is(VALU) {
                // A scaled matrix product is two instructions to the hardware, of which the first loads the scales.
                for _ in 0..1 + usize::from(summary.is(SCALED_WMMA)) {
                    join(Queue { counter: Counter::ValuResults, order: Order::InOrder });
                }
            } else if summary.classes.intersects(VMEM | DS) {
                join(Queue { counter: Counter::MemorySources, order: Order::Sending });
            }
        }
    }

    pub(super) fn run(&self, steps: Range<usize>, in_flight: &mut InFlight) {
        for step in steps {
            self.wait(step, in_flight);
            self.issue(step, in_flight);
        }
    }

    /// What may be in flight at the start of each block, if no missing wait is mended.
    pub(super) fn at_block_starts(&self, function: &Function) -> Vec<InFlight> {
        let run = |block: usize, in_flight: &mut InFlight| self.run(function.blocks[block].steps.clone(), in_flight);
        function.solve(InFlight::default(), InFlight::default(), run).entries
    }

    pub(super) fn queues(&self, summary: &Summary) -> impl Iterator<Item = Queue> {
        let is_in_memory = summary.is(FLAT) && !self.flat_may_be_lds;
        summary.queues.iter().map(move |&queue| match is_in_memory && queue.counter != Counter::Ds {
            true => Queue { order: Order::InOrder, ..queue },
            false => queue,
        })
    }
}
