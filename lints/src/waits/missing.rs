//! `missing-wait`: holds each instruction's registers against the operations that may be in flight.

use std::ops::Range;

use amdgcn_flow::{Function, Machine, RegisterAccess, Registers, Summary, Test, VECTORS};
use amdgcn_isa::Feature;
use amdgcn_isa::semantics::class::{BVH, FLAT, SAMPLER, USES_LDS, VMEM};
use amdgcn_isa::semantics::{Counter, Order, Purpose, Waits};

use super::state::{Cases, InFlight, Pending};

#[derive(Clone, Copy, Debug)]
pub(crate) struct MissingWait {
    pub(crate) step: usize,
    pub(super) access: RegisterAccess,
    pub(super) registers: Registers,
    /// The operation that needs the strongest wait.
    pub(super) cause: Pending,
    pub(super) remedy: Waits,
}

impl MissingWait {
    fn merge(self, other: MissingWait) -> MissingWait {
        let mut remedy = self.remedy;
        other.remedy.limits().for_each(|(counter, limit)| remedy.tighten(counter, limit));
        MissingWait { remedy, ..if other.cause.younger < self.cause.younger { other } else { self } }
    }
}

pub(crate) struct Checker<'a> {
    function: &'a Function<'a>,
    capacity: Waits,
    loads_write_in_order: bool,
    /// Otherwise a flat address is taken to be in memory, and `vmcnt` alone covers it.
    flat_may_be_lds: bool,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(function: &'a Function<'a>, machine: &Machine) -> Checker<'a> {
        let mut capacity = Waits::NONE;
        for target in &machine.candidates {
            Counter::ALL.into_iter().for_each(|counter| capacity.tighten(counter, counter.capacity(target)));
        }
        Checker {
            function,
            capacity,
            loads_write_in_order: !machine.all(|target| !target.has(Feature::VmemWriteVgprInOrder)),
            flat_may_be_lds: machine.all_have(Feature::FlatGlobalInsts)
                && function.code.iter().any(|summary| summary.is(USES_LDS)),
        }
    }

    /// Returns the cases at the start of each block.
    fn solve(&self, mut run: impl FnMut(usize, &mut Cases)) -> Vec<Cases> {
        let solution = self.function.solve(Cases::idle(), Cases::idle(), |block, state| {
            run(block, state);
            let code = &self.function.code[self.function.blocks[block].steps.clone()];
            state.cases.iter_mut().for_each(|case| case.facts.survive(code));
            state.branch = Test::of_branch(code);
        });
        solution.entries
    }

    pub(crate) fn missing_waits(&self) -> Vec<MissingWait> {
        let code = &self.function.code;
        let mut by_block: Vec<Vec<MissingWait>> = vec![Vec::new(); self.function.blocks.len()];
        self.solve(|block, state| {
            by_block[block].clear();
            for step in self.function.blocks[block].steps.clone() {
                let mut missing: Option<MissingWait> = None;
                for in_flight in state.cases.iter_mut().map(|case| &mut case.in_flight) {
                    in_flight.retire(&code[step].waits, code);
                    if code[step].touched.meets(in_flight.guarded) {
                        missing = missing.into_iter().chain(self.conflicts(step, in_flight)).reduce(MissingWait::merge);
                    }
                }
                for in_flight in state.cases.iter_mut().map(|case| &mut case.in_flight) {
                    // Going on as if it were mended keeps later uses of the same load quiet.
                    if let Some(missing) = &missing {
                        in_flight.retire(&missing.remedy, code);
                    }
                    in_flight.issue(step, code, &self.capacity, self.flat_may_be_lds);
                }
                by_block[block].extend(missing);
            }
        });
        by_block.concat()
    }

    fn conflicts(&self, step: usize, in_flight: &InFlight) -> impl Iterator<Item = MissingWait> {
        in_flight.pending.iter().filter_map(move |&cause| {
            let (access, registers) = self.conflict(&cause, self.function.code[step])?;
            let mut remedy = Waits::NONE;
            remedy[cause.queue.counter] = cause.younger;
            Some(MissingWait { step, access, registers, cause, remedy })
        })
    }

    /// An operand of `user` that is not safe while `pending` is in flight, and the registers concerned.
    fn conflict(&self, pending: &Pending, user: &Summary) -> Option<(RegisterAccess, Registers)> {
        let operation = self.function.code[pending.step as usize];
        if pending.queue.order == Order::Sending {
            let is_sent = |access: &RegisterAccess| {
                access.reads
                    && access.registers.are_in(VECTORS)
                    && (!operation.is(VMEM) || access.purpose == Purpose::Data)
            };
            return clash(operation, is_sent, user, |access| access.writes);
        }
        let only_in_memory = operation.is(FLAT) && pending.queue.counter == Counter::Ds && !self.flat_may_be_lds;
        if !operation.written.meets(user.touched) || only_in_memory {
            return None;
        }
        clash(
            operation,
            |access| access.writes,
            user,
            |access| access.reads || !self.lands_after(user, operation, pending),
        )
    }

    /// Whether a load's result is sure to be written after that of an earlier one.
    fn lands_after(&self, load: &Summary, earlier: &Summary, pending: &Pending) -> bool {
        if load.is(VMEM) && earlier.is(VMEM) && pending.queue.counter != Counter::Ds {
            let same_path = [SAMPLER, BVH].into_iter().all(|path| load.is(path) == earlier.is(path));
            return self.loads_write_in_order && same_path;
        }
        pending.queue.order != Order::Unordered && load.queues.contains(&pending.queue)
    }

    /// What may be in flight just before and just after the wait at `step`.
    pub(super) fn around(&self, step: usize) -> [Vec<(usize, Counter)>; 2] {
        let (code, blocks) = (&self.function.code, &self.function.blocks);
        let run = |steps: Range<usize>, in_flight: &mut InFlight| {
            for step in steps {
                in_flight.retire(&code[step].waits, code);
                in_flight.issue(step, code, &self.capacity, self.flat_may_be_lds);
            }
        };
        let entries = self.solve(|block, state| {
            state.cases.iter_mut().for_each(|case| run(blocks[block].steps.clone(), &mut case.in_flight));
        });
        let block = self.function.block_of(step);
        let mut in_flight = InFlight::default();
        for case in &entries[block].cases {
            in_flight.absorb(&case.in_flight);
        }
        run(blocks[block].steps.start..step, &mut in_flight);
        let list =
            |in_flight: &InFlight| in_flight.pending.iter().map(|one| (one.step as usize, one.queue.counter)).collect();
        let before = list(&in_flight);
        in_flight.retire(&code[step].waits, code);
        [before, list(&in_flight)]
    }
}

fn clash(
    operation: &Summary,
    holds: impl Fn(&RegisterAccess) -> bool,
    user: &Summary,
    uses: impl Fn(&RegisterAccess) -> bool,
) -> Option<(RegisterAccess, Registers)> {
    // Sources come last among the operands, and a read says more than a write.
    user.accesses.iter().rev().find_map(|access| {
        let mut held = operation.accesses.iter().filter(|held| holds(held) && held.part.surely_meets(access.part));
        let registers = held.find_map(|held| held.registers.shared_with(access.registers))?;
        uses(access).then_some((*access, registers))
    })
}
