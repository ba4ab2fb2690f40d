//! Holds an instruction's registers against the operations that may be in flight.

use amdgcn_flow::paths::Witness;
use amdgcn_flow::{EXEC, RegisterAccess, Registers, Summary, VECTORS};
use amdgcn_isa::semantics::class::*;
use amdgcn_isa::semantics::{Counter, Direction, Order, Purpose, Waits};
use amdgcn_isa::{Instruction, Role};

use super::scoreboard::Scoreboard;
use super::state::{InFlight, Pending};

/// An operand, and those of its registers that are not yet safe to use.
type Clash = (RegisterAccess, Registers);

/// How a wave gets from an operation to the use that lacks a wait for it.
#[derive(Clone, Debug)]
pub(super) enum Path {
    /// No branch lies between the two.
    Straight,
    Witnessed(Box<Witness>),
    /// The dry run's budget ran out before it could tell whether any wave does.
    Undecided,
}

#[derive(Clone, Debug)]
pub(crate) struct MissingWait {
    pub(crate) step: usize,
    /// `None` where it is scratch memory that is at stake.
    pub(super) clash: Option<Clash>,
    /// The operation that needs the strongest wait.
    pub(super) cause: Pending,
    /// The wait to insert, which serves `others` too.
    pub(crate) remedy: Waits,
    /// The fewest instructions from the operation to here.
    pub(crate) distance: Option<usize>,
    pub(super) path: Path,
    /// Later uses that lack the same wait.
    pub(super) others: Vec<MissingWait>,
    /// Later uses with the same cause, which each need a wait of their own.
    pub(super) copies: Vec<MissingWait>,
}

impl MissingWait {
    pub(crate) fn operation(&self) -> usize {
        self.cause.operation as usize
    }

    /// The same finding, with the two steps numbered anew.
    pub(crate) fn renumbered(self, operation: usize, step: usize) -> MissingWait {
        MissingWait { step, cause: Pending { operation: operation as u32, ..self.cause }, ..self }
    }

    /// Joins two waits that the same step lacks.
    pub(super) fn merge(self, other: MissingWait) -> MissingWait {
        let mut remedy = self.remedy;
        remedy.tighten_all(&other.remedy);
        MissingWait { remedy, ..if other.cause.younger < self.cause.younger { other } else { self } }
    }
}

pub(super) struct Conflicts<'a> {
    pub(super) scoreboard: Scoreboard<'a>,
    instruction: &'a dyn Fn(usize) -> Option<&'a Instruction>,
}

impl<'a> Conflicts<'a> {
    pub(super) fn new(scoreboard: Scoreboard<'a>, instruction: &'a dyn Fn(usize) -> Option<&'a Instruction>) -> Self {
        Conflicts { scoreboard, instruction }
    }

    /// Carries `in_flight` up to the start of the step, and gives the wait that is lacking there. `clashes` is
    /// shown each operation that the step should have waited for.
    pub(super) fn before(
        &self,
        step: usize,
        in_flight: &mut InFlight,
        mut clashes: impl FnMut(&Pending),
    ) -> Option<MissingWait> {
        let code = self.scoreboard.code;
        let user = code[step];
        self.scoreboard.wait(step, in_flight);
        if !user.touched.meets(in_flight.guarded) && !user.classes.intersects(WRITES_EXEC | FREES_VGPRS) {
            return None;
        }
        let (mut missing, mut implied): (Option<MissingWait>, Waits) = (None, Waits::NONE);
        for &cause in &in_flight.pending {
            let counter = cause.queue.counter;
            let frees_scratch =
                user.is(FREES_VGPRS) && counter == Counter::Store && code[cause.operation as usize].is(SCRATCH);
            let clash = self.clash(&cause, step);
            if clash.is_some() && counter == Counter::Translation && user.is(VMEM) {
                // Addresses are translated in order, so its result comes after that.
                implied.tighten(counter, cause.younger);
            } else if clash.is_some() || frees_scratch {
                let mut remedy = Waits::NONE;
                // The units behind a dependency counter overtake each other, and so may stores.
                remedy[counter] = if counter.is_dependency() || frees_scratch { 0 } else { cause.younger };
                clashes(&cause);
                let (others, copies) = Default::default();
                let new =
                    MissingWait { step, clash, cause, remedy, distance: None, path: Path::Straight, others, copies };
                missing = missing.into_iter().chain([new]).reduce(MissingWait::merge);
            }
        }
        in_flight.retire(&implied, code);
        missing
    }

    fn clash(&self, pending: &Pending, step: usize) -> Option<Clash> {
        let (operation, user) = (self.scoreboard.code[pending.operation as usize], self.scoreboard.code[step]);
        let is_vector = |access: &RegisterAccess| access.registers.are_in(VECTORS);
        let overwrites = |is_held: &dyn Fn(&RegisterAccess) -> bool| {
            clash(operation, |access| access.reads && is_held(access), user, |access| access.writes)
        };
        match pending.queue.counter {
            // A prefetch from a wrong address does no harm.
            counter if counter.is_dependency() && (user.classes | operation.classes).contains(PREFETCH) => None,
            Counter::Translation => overwrites(&|_| true),
            Counter::ValuResults if user.is(VALU) => None,
            Counter::ValuResults => clash(operation, |access| access.writes && is_vector(access), user, |_| true),
            // One unit takes its instructions in order.
            Counter::MemorySources if (user.classes & operation.classes).intersects(VMEM | DS) => None,
            Counter::MemorySources => overwrites(&is_vector),
            _ if pending.holds_sources() && operation.is(VMEM) => overwrites(&|access| access.purpose == Purpose::Data),
            // An export or GDS looks at `exec` only when its turn comes.
            _ if pending.holds_sources() => overwrites(&|access| is_vector(access) || access.registers.are_in(EXEC)),
            Counter::Ds if operation.is(FLAT) && !self.scoreboard.flat_may_be_lds => None,
            _ if !operation.written.meets(user.touched) => None,
            _ => clash(operation, |access| access.writes, user, |it| it.reads || !self.lands_after(step, pending)),
        }
    }

    /// Whether the registers that two loads share are sure to end up with the value of the one at `step`.
    fn lands_after(&self, step: usize, pending: &Pending) -> bool {
        let (load, earlier) = (self.scoreboard.code[step], self.scoreboard.code[pending.operation as usize]);
        if load.is(SMEM) && earlier.is(SMEM) {
            return self.loads_the_same(pending.operation as usize, step);
        }
        if load.is(FLAT) && self.scoreboard.flat_may_be_lds {
            return false;
        }
        if load.is(VMEM) && earlier.is(VMEM) && pending.queue.counter != Counter::Ds {
            let same_path = [SAMPLER, BVH].into_iter().all(|path| load.is(path) == earlier.is(path));
            return self.scoreboard.loads_write_in_order && same_path;
        }
        pending.queue.order != Order::Unordered && self.scoreboard.queues(load).any(|queue| queue == pending.queue)
    }

    /// Whether two scalar loads fill each register that they share from one address.
    fn loads_the_same(&self, first: usize, second: usize) -> bool {
        let source = |step: usize| {
            let load = (self.instruction)(step)?;
            let memory = load.memory().filter(|memory| memory.direction == Direction::Load)?;
            let start = load.memory_offset()? - 4 * i64::from(load.register(Role::Sdst)?.first);
            let narrow = memory.datum.filter(|datum| datum.bits < 32);
            Some((memory.space, narrow, load.register(Role::Sbase), load.register(Role::Soffset), start))
        };
        let code = self.scoreboard.code;
        let moves_address = |summary: &&Summary| {
            summary.writes().any(|write| code[second].reads().any(|read| read.registers.overlap(write.registers)))
        };
        // Around a loop, any step may lie between the two.
        let between = if first < second { &code[first..second] } else { code };
        source(first).is_some() && source(first) == source(second) && !between.iter().any(moves_address)
    }
}

fn clash(
    operation: &Summary,
    holds: impl Fn(&RegisterAccess) -> bool,
    user: &Summary,
    uses: impl Fn(&RegisterAccess) -> bool,
) -> Option<Clash> {
    let exec = operation.implicit.iter().filter(|access| access.registers.are_in(EXEC));
    let held = operation.accesses.iter().chain(exec).filter(|held| holds(held));
    // Sources come last among the operands, and a read says more than a write.
    user.accesses.iter().rev().find_map(|access| {
        let mut held = held.clone().filter(|held| held.part.surely_meets(access.part));
        let registers = held.find_map(|held| held.registers.shared_with(access.registers))?;
        uses(access).then_some((*access, registers))
    })
}
