//! Which counters an instruction raises, in what order they fall again, and what a wait asks of them.

use arrayvec::ArrayVec;

use super::class::{ALWAYS_GDS, FLAT, SMEM, VMEM, WRITES_MEMORY};
use super::counters::has_split_counters;
use super::vocabulary::{Completion, WaitOperand};
use super::{Counter, Waits};
use crate::form::Form;
use crate::operand::counters::extract;
use crate::{Encoding, Feature, Instruction, RegisterFile, Role, Target};

/// Operations that finish in the order of their issue, unless they are `Order::Unordered`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Queue {
    pub counter: Counter,
    pub order: Order,
}

/// Tells apart the operations on one counter that keep order only among themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Order {
    InOrder,
    Gds,
    /// Counted until it has read its source registers.
    Sending,
    Unordered,
}

/// A flat instruction and a GDS one are in two.
pub type Queues = ArrayVec<Queue, 2>;

/// What the operands add to a form's declaration.
#[derive(Clone, Copy)]
struct Variant {
    is_gds: bool,
    returns: bool,
}

/// Where the targets differ, the answer is the one that asks for the fewest waits.
fn queues(form: Form, variant: Variant, target: &Target, candidates: &[Target]) -> Queues {
    let semantics = form.semantics();
    let everywhere = |test: fn(&Target) -> bool| test(target) && candidates.iter().all(test);
    let is_split = has_split_counters(target);
    let mut queues = Queues::new();
    let mut join = |counter: Counter, order: Order| queues.push(Queue { counter, order });
    let writes_memory = semantics.classes.contains(WRITES_MEMORY);
    match semantics.completion {
        Completion::Uncounted => {}
        Completion::Tensor => join(Counter::Tensor, Order::InOrder),
        Completion::Async => join(Counter::Async, Order::InOrder),
        Completion::Scalar => join(if is_split { Counter::Scalar } else { Counter::Ds }, Order::Unordered),
        Completion::Export => join(Counter::Export, Order::Sending),
        Completion::LdsDirect => join(Counter::Export, Order::InOrder),
        Completion::Lds if variant.is_gds => {
            join(Counter::Ds, Order::Gds);
            join(Counter::Export, Order::Sending);
        }
        Completion::Lds => join(Counter::Ds, Order::InOrder),
        Completion::Invalidation if everywhere(|target| target.generation() >= 10) => {}
        Completion::Sample if is_split => join(Counter::Sample, Order::InOrder),
        Completion::Bvh if is_split => join(Counter::Bvh, Order::InOrder),
        completion => {
            let only_stores = completion == Completion::VectorStore || writes_memory && !variant.returns;
            let has_own_counter = only_stores && everywhere(|target| target.has(Feature::Vscnt));
            // The two halves of a flat instruction report separately, and before gfx10 the idle one does so at once.
            let is_flat = semantics.classes.contains(FLAT);
            let overtakes = is_flat && everywhere(|target| target.generation() < 10);
            let order = if overtakes { Order::Unordered } else { Order::InOrder };
            join(if has_own_counter { Counter::Store } else { Counter::Load }, order);
            if is_flat {
                join(Counter::Ds, order);
            } else if writes_memory && everywhere(|target| target.generation() == 6) {
                join(Counter::Export, Order::Sending);
            }
        }
    }
    queues
}

impl Form {
    /// The counters that tell when it has finished, if it has no `gds`.
    pub fn counters(self, target: &Target) -> Vec<Counter> {
        let is_gds = self.semantics().classes.contains(ALWAYS_GDS);
        let queues = queues(self, Variant { is_gds, returns: self.has_result_operand() }, target, &[]);
        let is_export = self.encoding() == Encoding::Exp;
        queues.iter().filter(|queue| is_export || queue.order != Order::Sending).map(|queue| queue.counter).collect()
    }
}

impl Instruction {
    /// The queues that it stays in until it has finished.
    pub fn queues(&self) -> Queues {
        self.queues_on_all(&[])
    }

    /// As `queues`, for code that may also be meant for these targets.
    pub fn queues_on_all(&self, candidates: &[Target]) -> Queues {
        if self.form.semantics().completion == Completion::Uncounted {
            return Queues::new();
        }
        let returns = self.accesses().any(|access| access.writes && access.role.is_some());
        queues(self.form, Variant { is_gds: self.is_gds(), returns }, &self.target, candidates)
    }

    /// The instruction's place on `xcnt`. Until that counter falls, a page fault would run the instruction again, so it
    /// still needs all its sources.
    pub fn translation_queue(&self) -> Option<Queue> {
        let semantics = self.form.semantics();
        let order = match semantics.completion {
            _ if !Counter::Translation.is_on(&self.target) || semantics.memory.is_none() => return None,
            Completion::Uncounted | Completion::Async | Completion::Tensor => return None,
            _ if semantics.classes.contains(VMEM) => Order::Sending,
            _ if semantics.classes.contains(SMEM) => Order::Unordered,
            _ => return None,
        };
        Some(Queue { counter: Counter::Translation, order })
    }

    /// The values to which it lets the counters fall. A count that is not known is taken as 0.
    pub fn waits(&self) -> Waits {
        let mut waits = Waits::NONE;
        let mut limit = |counter: Counter, value: u16| {
            if value < counter.capacity(&self.target).into() {
                waits[counter] = value as u8;
            }
        };
        if self.encoding() == Encoding::Vinterp {
            limit(Counter::Export, self.number(Role::WaitExp).unwrap_or(0) as u16);
        }
        let Some(operand) = self.form.semantics().wait else { return waits };
        let value = self.number(Role::Simm16).filter(|_| self.waits_are_exact()).unwrap_or(0) as u16;
        match operand {
            WaitOperand::Idle => return Waits::IDLE,
            // gfx12 keeps `s_waitcnt` only as another name for `s_wait_idle`.
            WaitOperand::Packed if has_split_counters(&self.target) => return Waits::IDLE,
            // The hardware ignores the bits above the counter's own.
            WaitOperand::Count(counter) => limit(counter, value & u16::from(counter.capacity(&self.target))),
            WaitOperand::CountAndDs(counter) => {
                limit(counter, value >> 8 & 63);
                limit(Counter::Ds, value & 63);
            }
            WaitOperand::Packed | WaitOperand::Dependencies => {
                let is_in_operand = |counter: &Counter| counter.is_dependency() == (operand != WaitOperand::Packed);
                for counter in Counter::ALL.into_iter().filter(is_in_operand) {
                    counter
                        .field(&self.target)
                        .into_iter()
                        .for_each(|mask| limit(counter, extract(value, mask).into()));
                }
            }
        }
        waits
    }

    /// False if a count is not known, as in `s_waitcnt_vmcnt s4, 1`, which adds a register.
    pub fn waits_are_exact(&self) -> bool {
        let adds_register = self.register(Role::Sdst).is_some_and(|register| register.file != RegisterFile::Null);
        !self.has_unknown() && !adds_register
    }

    /// The VALU instructions that an LDS-direct load lets run on: its `wait_vdst`.
    pub fn valus_left_running(&self) -> Option<u8> {
        (self.encoding() == Encoding::Ldsdir).then_some(())?;
        self.number(Role::WaitVdst).or(self.number(Role::WaitVaVdst)).map(|count| count as u8)
    }
}
