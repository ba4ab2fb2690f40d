//! `missing-wait` and `redundant-wait`.

mod report;
mod state;
#[cfg(test)]
mod tests;

use amdgcn_isa::Feature;

use crate::flow::{Counter, Function, Line, Machine, Registers, Setting, Summary, Touch, Trait, VECTORS, Waits};
pub use report::{Operation, WaitEffect};
use state::{InFlight, Pending};

#[derive(Clone, Copy, Debug)]
pub(super) struct MissingWait {
    pub(super) step: usize,
    touch: Touch,
    registers: Registers,
    /// The operation that needs the strongest wait.
    cause: Pending,
    remedy: Waits,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RedundantWait {
    pub(super) step: usize,
    /// Of the counters that it names.
    ceiling: Waits,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Faults {
    pub(super) missing: Vec<MissingWait>,
    pub(super) redundant: Vec<RedundantWait>,
}

pub(super) struct Checker<'a> {
    function: &'a Function<'a>,
    setting: Setting,
    capacity: Waits,
    loads_write_in_order: bool,
    /// Otherwise a flat address is taken to be in memory, and `vmcnt` alone covers it.
    flat_may_be_lds: bool,
    judges_redundancy: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn new(function: &'a Function<'a>, setting: Setting, machine: &Machine) -> Checker<'a> {
        let mut capacity = Waits::NONE;
        for target in &machine.candidates {
            Counter::ALL
                .into_iter()
                .for_each(|counter| capacity.tighten(counter, counter.capacity(target.generation())));
        }
        let any = |member: Trait| function.code.iter().any(|summary| summary.is(member));
        Checker {
            function,
            setting,
            capacity,
            loads_write_in_order: !machine.all(|target| !target.has(Feature::VmemWriteVgprInOrder)),
            flat_may_be_lds: machine.all(|target| target.generation() >= 9) && any(Trait::Flat) && any(Trait::UsesLds),
            // On gfx10.1 a wait that does not block can still resolve a hazard.
            judges_redundancy: machine.all(|target| {
                target.generation() == machine.generation() && !target.has(Feature::VmemToScalarWriteHazard)
            }),
        }
    }

    fn first_state(&self) -> InFlight {
        InFlight::new(if self.setting.starts_kernel { Waits::IDLE } else { Waits::NONE })
    }

    pub(super) fn check(&self) -> Faults {
        let mut by_block = vec![Faults::default(); self.function.blocks.len()];
        let solution = self.function.solve(self.first_state(), InFlight::new(Waits::NONE), |block, state| {
            by_block[block] = self.check_block(block, state);
        });
        let mut faults = Faults::default();
        for block in by_block {
            faults.missing.extend(block.missing);
            faults.redundant.extend(block.redundant.into_iter().filter(|_| solution.complete));
        }
        faults
    }

    fn check_block(&self, block: usize, state: &mut InFlight) -> Faults {
        let code = &self.function.code;
        let mut faults = Faults::default();
        if self.setting.has_unknown_jumps && block > 0 {
            state.ceiling = Waits::NONE;
        }
        for step in self.function.blocks[block].steps.clone() {
            let summary = code[step];
            if summary.is(Trait::Wait) && self.judges_redundancy && never_blocks(summary, &state.ceiling) {
                let mut ceiling = Waits::NONE;
                summary.waits.limits().for_each(|(counter, _)| ceiling[counter] = state.ceiling[counter]);
                faults.redundant.push(RedundantWait { step, ceiling });
            }
            state.wait(summary, code);
            if summary.touched.meets(state.guarded)
                && let Some(missing) = self.missing_wait(step, state)
            {
                // Going on as if it were mended keeps later uses of the same load quiet.
                state.retire(&missing.remedy, code);
                faults.missing.push(missing);
            }
            state.issue(step, summary, &self.capacity);
        }
        faults
    }

    fn missing_wait(&self, step: usize, state: &InFlight) -> Option<MissingWait> {
        let user = self.function.code[step];
        let mut remedy = Waits::NONE;
        let mut worst: Option<(Pending, Touch, Registers)> = None;
        for pending in &state.pending {
            let Some((touch, registers)) = self.conflict(pending, user) else { continue };
            let flat_in_lds =
                self.function.code[pending.step as usize].is(Trait::Flat) && pending.queue.counter == Counter::Ds;
            if flat_in_lds && !self.flat_may_be_lds {
                continue;
            }
            remedy.tighten(pending.queue.counter, pending.younger);
            if worst.is_none_or(|(other, ..)| pending.younger < other.younger) {
                worst = Some((*pending, touch, registers));
            }
        }
        worst.map(|(cause, touch, registers)| MissingWait { step, touch, registers, cause, remedy })
    }

    /// An operand of `user` that is not safe while `pending` is in flight, and the registers concerned.
    fn conflict(&self, pending: &Pending, user: &Summary) -> Option<(Touch, Registers)> {
        let operation = self.function.code[pending.step as usize];
        let sending = pending.queue.line == Line::Sending;
        if !(if sending { operation.touched.meets(user.written) } else { operation.written.meets(user.touched) }) {
            return None;
        }
        let held = |touch: &&Touch| {
            if sending {
                touch.reads && touch.registers.are_in(VECTORS) && self.is_sent(operation, touch)
            } else {
                touch.writes
            }
        };
        let unsafe_use = |touch: &&Touch| {
            if sending { touch.writes } else { touch.reads || !self.lands_after(user, operation, pending) }
        };
        // Sources come last among the operands, and a read says more than a write.
        user.touches.iter().rev().filter(unsafe_use).find_map(|touch| {
            let mut same_part = operation.touches.iter().filter(held).filter(|held| held.part.surely_meets(touch.part));
            Some((*touch, same_part.find_map(|held| held.registers.shared_with(touch.registers))?))
        })
    }

    fn is_sent(&self, operation: &Summary, touch: &Touch) -> bool {
        !operation.is(Trait::Vmem) || touch.slot == crate::flow::Slot::Data
    }

    /// Whether a load's result is sure to be written after that of an earlier one.
    fn lands_after(&self, load: &Summary, earlier: &Summary, pending: &Pending) -> bool {
        let same_path = [Trait::Sampler, Trait::Bvh].into_iter().all(|path| load.is(path) == earlier.is(path));
        let in_order = !load.is(Trait::Vmem) || (self.loads_write_in_order && same_path);
        in_order && pending.queue.line != Line::Unordered && load.queues.contains(&pending.queue)
    }

    /// What may be in flight just before and just after the wait at `step`.
    pub(super) fn around(&self, step: usize) -> [Vec<(usize, Counter)>; 2] {
        let code = &self.function.code;
        let run = |steps: std::ops::Range<usize>, state: &mut InFlight| {
            for step in steps {
                state.wait(code[step], code);
                state.issue(step, code[step], &self.capacity);
            }
        };
        let blocks = &self.function.blocks;
        let mut solution = self.function.solve(self.first_state(), InFlight::new(Waits::NONE), |block, state| {
            run(blocks[block].steps.clone(), state)
        });
        let block = self.function.block_of(step);
        let state = &mut solution.entries[block];
        run(blocks[block].steps.start..step, state);
        let list = |state: &InFlight| {
            state.pending.iter().map(|pending| (pending.step as usize, pending.queue.counter)).collect()
        };
        let before = list(state);
        state.wait(code[step], code);
        [before, list(state)]
    }
}

fn never_blocks(wait: &Summary, ceiling: &Waits) -> bool {
    // `s_wait_idle` waits for more than the counters, and `s_wait_xcnt` for one that is not followed here.
    let only_counters = wait.waits != Waits::IDLE && wait.mnemonic != "s_wait_xcnt";
    only_counters && wait.waits_are_exact && wait.waits.limits().all(|(counter, limit)| ceiling[counter] <= limit)
}
