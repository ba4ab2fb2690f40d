//! `redundant-wait`: follows how high each counter can be.

use amdgcn_flow::{FlowState, Function, Machine, Setting, Summary};
use amdgcn_isa::Feature;
use amdgcn_isa::semantics::class::{OPAQUE, VMEM, WAIT, WRITES_VECTOR};
use amdgcn_isa::semantics::{Counter, Order, UNLIMITED, Waits};

#[derive(Clone, Copy, Debug)]
pub(crate) struct RedundantWait {
    pub(crate) step: usize,
    /// The highest level of each counter that the wait names.
    pub(super) ceiling: Waits,
}

/// No counter is higher than this.
#[derive(Clone)]
struct Ceiling(Waits);

impl FlowState for Ceiling {
    fn join(&mut self, other: &Ceiling, looped: bool) -> bool {
        let before = self.0;
        for counter in Counter::ALL.into_iter().filter(|&counter| other.0[counter] > before[counter]) {
            // What rises in one round of a loop may rise in each.
            self.0[counter] = if looped { UNLIMITED } else { other.0[counter] };
        }
        self.0 != before
    }
}

impl Ceiling {
    fn pass(&mut self, summary: &Summary) {
        if summary.is(OPAQUE) {
            self.0 = Waits::NONE;
        } else if summary.is(WAIT) && summary.waits_are_exact {
            summary.waits.limits().for_each(|(counter, limit)| self.0.tighten(counter, limit));
        }
        for queue in &summary.queues {
            // A scalar load may count more than once.
            let amount = if queue.order == Order::Unordered { UNLIMITED } else { 1 };
            self.0[queue.counter] = self.0[queue.counter].saturating_add(amount);
            if summary.is(VMEM) && !summary.is(WRITES_VECTOR) {
                // Whether a store holds `expcnt` is not documented for every generation.
                self.0[Counter::Export] = UNLIMITED;
            }
        }
    }

    /// The levels of a wait's counters, if it can never block.
    fn below(&self, wait: &Summary) -> Option<Waits> {
        // `s_wait_idle` waits for more than the counters, and `s_wait_xcnt` for one that is not followed here.
        if wait.waits == Waits::IDLE || wait.waits[Counter::Translation] != UNLIMITED || !wait.waits_are_exact {
            return None;
        }
        wait.waits.limits().try_fold(Waits::NONE, |mut levels, (counter, limit)| {
            levels[counter] = self.0[counter];
            (levels[counter] <= limit).then_some(levels)
        })
    }
}

/// Both answers are kept, since any half-typed line may be a jump and so changes the setting of every function.
#[derive(Debug)]
pub(crate) struct RedundantWaits {
    with_known_jumps: Vec<RedundantWait>,
    with_any_jumps: Vec<RedundantWait>,
}

impl RedundantWaits {
    pub(crate) fn of(function: &Function, starts_kernel: bool, machine: &Machine) -> RedundantWaits {
        let find = |has_unknown_jumps| find(function, Setting { starts_kernel, has_unknown_jumps }, machine);
        let with_known_jumps = find(false);
        // More paths only make fewer waits redundant.
        let with_any_jumps = if with_known_jumps.is_empty() { Vec::new() } else { find(true) };
        RedundantWaits { with_known_jumps, with_any_jumps }
    }

    pub(crate) fn under(&self, setting: Setting) -> impl Iterator<Item = &RedundantWait> {
        if setting.has_unknown_jumps { self.with_any_jumps.iter() } else { self.with_known_jumps.iter() }
    }
}

fn find(function: &Function, setting: Setting, machine: &Machine) -> Vec<RedundantWait> {
    // On gfx10.1 a wait that does not block can still resolve a hazard.
    if !machine.all(|target| {
        target.generation() == machine.target.generation() && !target.has(Feature::VmemToScalarWriteHazard)
    }) {
        return Vec::new();
    }
    let mut by_block: Vec<Vec<RedundantWait>> = vec![Vec::new(); function.blocks.len()];
    let first = Ceiling(if setting.starts_kernel { Waits::IDLE } else { Waits::NONE });
    let solution = function.solve(first, Ceiling(Waits::NONE), |block, ceiling| {
        by_block[block].clear();
        if setting.has_unknown_jumps && block > 0 {
            ceiling.0 = Waits::NONE;
        }
        for step in function.blocks[block].steps.clone() {
            let summary = function.code[step];
            if summary.is(WAIT) {
                by_block[block].extend(ceiling.below(summary).map(|ceiling| RedundantWait { step, ceiling }));
            }
            ceiling.pass(summary);
        }
    });
    if solution.complete { by_block.concat() } else { Vec::new() }
}
