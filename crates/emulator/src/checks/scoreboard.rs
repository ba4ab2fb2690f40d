//! The memory operations that a wave has in flight. The emulator does each at once, and this says what a GPU may still owe.

use std::collections::VecDeque;
use std::ops::Range;

use amdgcn_isa::semantics::{Counter, Order, Part, Queue, UNLIMITED, Waits, class};
use amdgcn_isa::{Instruction, Register, hardware};
use amdgcn_semantics::memory::{Action, Space};
use amdgcn_semantics::{Expression, Formula, Location, Modes};
use smallvec::SmallVec;

use crate::registers::{SCALAR_TEMPORARIES, VECTOR_REGISTERS, Word};
use crate::{Awaited, Fault};

/// Scalar registers and rows are numbered in one series of slots.
const SLOTS: usize = SCALAR_TEMPORARIES.start as usize + VECTOR_REGISTERS.end as usize;

fn slot(location: Location, first_agpr: u16) -> Option<u16> {
    match Word::of(location, first_agpr)? {
        Word::Row(row) => Some(SCALAR_TEMPORARIES.start + row),
        Word::Scalar(scalar) => Some(scalar),
        Word::Constant(_) => None,
    }
}

/// One register of an instruction.
#[derive(Debug)]
struct Operand {
    slot: u16,
    register: Register,
    part: Part,
    reads: bool,
}

/// The registers that an instruction needs at hand.
#[derive(Debug)]
pub(crate) struct Usage {
    pub(crate) instruction: u32,
    /// The operands' slots, as bits of some words of [`Scoreboard::guarded`].
    slots: SmallVec<[(u8, u64); 3]>,
    operands: Vec<Operand>,
    /// The counters of the instruction itself. A load may overwrite the result of an earlier one on the same counter.
    counters: SmallVec<[Counter; 2]>,
}

impl Usage {
    pub(crate) fn of(
        instruction: &Instruction,
        formula: &Formula,
        modes: Modes,
        offset: u32,
        first_agpr: u16,
    ) -> Option<Usage> {
        let counters = instruction.queues().iter().map(|queue| queue.counter).collect();
        let mut usage = Usage { instruction: offset, slots: SmallVec::new(), operands: Vec::new(), counters };
        // `op_sel` may leave out one register of a pair, which the formula then does not read.
        let is_read = |location: Location| {
            formula.product.is_some()
                || formula.tensor_copy.is_some()
                || formula.nodes.iter().any(|node| node.expression == Expression::Read(location))
        };
        for used in instruction.register_uses().filter(|used| used.role.is_some() && !used.relative) {
            let register = modes.register_of(&used);
            for location in (register.first..register.end()).map(|number| Location::new(register.file, number)) {
                let reads = used.reads && !used.keeps && is_read(location);
                let Some(slot) = slot(location, first_agpr).filter(|_| reads || used.writes) else { continue };
                usage.operands.push(Operand { slot, register: location.register(), part: used.part, reads });
                match usage.slots.iter_mut().find(|(word, _)| u16::from(*word) == slot / 64) {
                    Some((_, bits)) => *bits |= 1 << (slot % 64),
                    None => usage.slots.push(((slot / 64) as u8, 1 << (slot % 64))),
                }
            }
        }
        (!usage.operands.is_empty() && modes.indexed_operands == 0).then_some(usage)
    }
}

/// What other waves may be waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Store,
    /// Only where a barrier does not order these by itself.
    LdsWrite,
    CopyToLds,
    Other,
}

/// What an instruction puts in flight.
#[derive(Debug)]
pub(crate) struct Issue {
    /// Each with the highest value of its counter.
    queues: SmallVec<[(Queue, u8); 2]>,
    is_flat: bool,
    pending: Pending,
}

#[derive(Clone, Debug)]
struct Pending {
    instruction: u32,
    operation: Operation,
    /// The registers that it will write, if any.
    register: Option<Register>,
    slots: Range<u16>,
    part: Part,
    lanes: u64,
    clock: u32,
}

impl Issue {
    pub(crate) fn of(
        instruction: &Instruction,
        formula: &Formula,
        modes: Modes,
        offset: u32,
        first_agpr: u16,
    ) -> Option<Issue> {
        let target = instruction.target();
        let queues = instruction.queues().into_iter().filter(|queue| queue.order != Order::Sending);
        let queues = SmallVec::from_iter(queues.map(|queue| (queue, queue.counter.capacity(target))));
        let written = formula.accesses.iter().find(|access| access.action != Action::Load);
        let operation = match written.map(|access| access.address.space) {
            None if formula.tensor_copy.as_ref().is_some_and(|copy| copy.is_load) => Operation::CopyToLds,
            None if formula.tensor_copy.is_some() => Operation::Store,
            Some(Space::Lds { .. }) if formula.accesses[0].action == Action::Load => Operation::CopyToLds,
            Some(Space::Lds { .. }) if !hardware::keeps_lds_in_order(target) => Operation::LdsWrite,
            Some(Space::Lds { .. } | Space::Scratch) | None => Operation::Other,
            Some(_) => Operation::Store,
        };
        let result = instruction.register_uses().find(|used| used.writes && used.role.is_some());
        let register = result.map(|used| modes.register_of(&used));
        let slots = register.and_then(|register| {
            let first = slot(Location::new(register.file, register.first), first_agpr)?;
            Some(first..(first + u16::from(register.count)).min(SLOTS as u16))
        });
        let (slots, part) = (slots.unwrap_or(0..0), result.map_or(Part::Whole, |used| used.part));
        let pending = Pending { instruction: offset, operation, register, slots, part, lanes: u64::MAX, clock: 0 };
        let is_flat = instruction.classes().contains(class::FLAT);
        (!queues.is_empty() || !formula.accesses.is_empty()).then_some(Issue { queues, is_flat, pending })
    }
}

/// Where the lanes of the latest instruction went.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spaces {
    pub(crate) lds: bool,
    pub(crate) memory: bool,
}

#[derive(Clone)]
pub(crate) struct Scoreboard {
    /// Each has its oldest operation first.
    queues: Vec<(Queue, VecDeque<Pending>)>,
    /// A bit for each slot that an operation in flight will write.
    guarded: [u64; SLOTS.div_ceil(64)],
}

impl Default for Scoreboard {
    fn default() -> Scoreboard {
        Scoreboard { queues: Vec::new(), guarded: [0; SLOTS.div_ceil(64)] }
    }
}

/// The value to which a counter must fall for the operation at this position of a queue to have finished.
fn count_for(queue: Queue, operations: &VecDeque<Pending>, position: usize) -> u8 {
    if queue.order == Order::Unordered { 0 } else { (operations.len() - 1 - position) as u8 }
}

impl Scoreboard {
    pub(crate) fn issue(&mut self, issue: &Issue, clock: u32, exec: u64, spaces: Spaces) {
        for &(mut queue, capacity) in &issue.queues {
            let is_vector = issue.pending.register.is_none_or(|register| register.file.is_vector());
            let mut pending =
                Pending { clock, lanes: if is_vector { exec } else { u64::MAX }, ..issue.pending.clone() };
            if issue.is_flat {
                // A flat instruction raises two counters, but owes something only on that of the space it went to.
                let is_lds = queue.counter == Counter::Ds;
                if !if is_lds { spaces.lds } else { spaces.memory } {
                    pending = Pending { operation: Operation::Other, register: None, slots: 0..0, ..pending };
                } else if !is_lds && !spaces.lds {
                    queue.order = Order::InOrder;
                }
            }
            let index = self.queues.iter().position(|(own, _)| *own == queue).unwrap_or_else(|| {
                self.queues.push((queue, VecDeque::new()));
                self.queues.len() - 1
            });
            // A wave stalls rather than raise a counter past its highest value.
            self.retire(index, usize::from(capacity).saturating_sub(1));
            for slot in pending.slots.clone() {
                self.guarded[usize::from(slot / 64)] |= 1 << (slot % 64);
            }
            self.queues[index].1.push_back(pending);
        }
    }

    /// Leaves only so many operations in a queue.
    #[inline]
    fn retire(&mut self, queue: usize, kept: usize) {
        let operations = &mut self.queues[queue].1;
        while operations.len() > kept {
            for slot in operations.pop_front().map_or(0..0, |finished| finished.slots) {
                self.guarded[usize::from(slot / 64)] &= !(1 << (slot % 64));
            }
        }
    }

    pub(crate) fn wait(&mut self, waits: &Waits) {
        for index in 0..self.queues.len() {
            let queue = self.queues[index].0;
            let limit = waits[queue.counter];
            if limit == 0 || limit != UNLIMITED && queue.order != Order::Unordered {
                self.retire(index, limit.into());
            }
        }
    }

    /// It acts as if the missing wait were there, so that one fault is not reported at every later use.
    fn missing_wait(&mut self, subject: Awaited, queue: usize, position: usize) -> Fault {
        let (Queue { counter, .. }, operations) = &self.queues[queue];
        let (counter, load) = (*counter, operations[position].instruction);
        let count = count_for(self.queues[queue].0, operations, position);
        self.retire(queue, count.into());
        Fault::MissingWait { subject, load, counter, count }
    }

    #[inline(always)]
    pub(crate) fn may_hold_up(&self, usage: &Usage) -> bool {
        usage.slots.iter().any(|&(word, bits)| self.guarded[usize::from(word)] & bits != 0)
    }

    /// The fault, and the lanes in which the instruction meets a register that has not arrived.
    pub(crate) fn check(&mut self, usage: &Usage, exec: u64) -> Option<(Fault, u64)> {
        for (index, (queue, operations)) in self.queues.iter().enumerate() {
            let lands_later =
                usage.counters.iter().any(|&own| own == queue.counter || is_vmem(own) && is_vmem(queue.counter));
            for (position, pending) in operations.iter().enumerate().rev() {
                let clashes = |operand: &&Operand| {
                    pending.slots.contains(&operand.slot)
                        && pending.part.surely_meets(operand.part)
                        && (operand.reads || !lands_later)
                        && (pending.lanes & exec != 0 || !operand.register.file.is_vector())
                };
                if let Some(operand) = usage.operands.iter().find(clashes) {
                    let lanes = if operand.register.file.is_vector() { pending.lanes & exec } else { 0 };
                    return Some((self.missing_wait(Awaited::Register(operand.register), index, position), lanes));
                }
            }
        }
        None
    }

    /// For a read of the LDS at `offset`, which the wave's own copy at this clock writes.
    pub(crate) fn check_copy(&mut self, clock: u32, offset: u32) -> Option<Fault> {
        let mut queues = self.queues.iter().enumerate();
        let (queue, position) = queues.find_map(|(queue, (_, operations))| {
            Some((queue, operations.iter().position(|pending| pending.clock == clock)?))
        })?;
        Some(self.missing_wait(Awaited::Lds(offset), queue, position))
    }

    /// The clock of the oldest such operation that is in flight.
    pub(crate) fn oldest(&self, operation: Operation) -> Option<u32> {
        let first = |(_, operations): &(Queue, VecDeque<Pending>)| {
            operations.iter().find(|pending| pending.operation == operation).map(|pending| pending.clock)
        };
        self.queues.iter().filter_map(first).min()
    }

    /// Each one's instruction, destination and counter, oldest first.
    pub(crate) fn loads(&self) -> Vec<(u32, Register, Counter)> {
        let all = self
            .queues
            .iter()
            .flat_map(|(queue, operations)| operations.iter().map(|pending| (pending, queue.counter)));
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|(pending, _)| pending.clock);
        all.into_iter()
            .filter_map(|(pending, counter)| Some((pending.instruction, pending.register?, counter)))
            .collect()
    }
}

fn is_vmem(counter: Counter) -> bool {
    matches!(counter, Counter::Load | Counter::Sample | Counter::Bvh)
}
