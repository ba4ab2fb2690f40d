//! The one model of the wait counters: when a memory operation that has been issued is sure to have finished.

use amdgcn_isa::Target;
use amdgcn_isa::semantics::{Counter, Order, Queue, Waits};

/// The highest value of each counter that holds on all of these targets. A wave stalls rather than raise a counter past
/// it, so every instruction waits for these values at least.
pub fn counter_capacities(targets: &[Target]) -> Waits {
    let mut capacities = Waits::NONE;
    for target in targets {
        Counter::ALL.into_iter().for_each(|counter| capacities.tighten(counter, counter.capacity(target)));
    }
    capacities
}

/// An operation that may still be in flight, with its place in one of its queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pending<Operation> {
    pub operation: Operation,
    pub queue: Queue,
    /// The operations behind it in its queue. While it is in flight so are they, so a wait for this count retires it.
    /// It stays 0 in a queue that keeps no order.
    pub younger: u8,
}

impl<Operation> Pending<Operation> {
    pub fn issued(operation: Operation, queue: Queue) -> Pending<Operation> {
        Pending { operation, queue, younger: 0 }
    }

    /// Notes that a later operation has joined a queue.
    pub fn count(&mut self, joined: Queue) {
        if joined == self.queue && joined.order != Order::Unordered {
            self.younger = self.younger.saturating_add(1);
        }
    }

    /// Whether it has finished once the counters have fallen to these values.
    pub fn is_retired_by(&self, waits: &Waits) -> bool {
        self.younger >= waits[self.queue.counter]
    }

    /// Whether the operation is counted for as long as it needs its sources, and not until its result arrives.
    pub fn holds_sources(&self) -> bool {
        self.queue.order == Order::Sending || self.queue.counter == Counter::Translation
    }
}

impl<Operation: Copy> Pending<Operation> {
    /// What tells it from other pending operations, whatever its place.
    pub fn key(&self) -> (Operation, Queue) {
        (self.operation, self.queue)
    }
}
