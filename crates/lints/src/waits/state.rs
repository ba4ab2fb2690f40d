//! The memory operations that may be in flight at a point of the code.

use std::borrow::Cow;

use amdgcn_flow::{FlowState, RegisterFilter, Summary};
use amdgcn_isa::semantics::{Counter, Queue, Waits};

/// More are forgotten, which raises no alarm. All counters together hold fewer.
const MOST_PENDING: usize = 512;

/// The operation is named by its step. Where paths meet, the fewest operations behind it count.
pub(super) type Pending = amdgcn_flow::Pending<u32>;

/// The registers that are not safe to use while an operation is pending.
fn guarded_by(pending: &Pending, code: &[&Summary]) -> RegisterFilter {
    let operation = code[pending.operation as usize];
    if pending.holds_sources() { operation.touched } else { operation.written }
}

#[derive(Clone, Default)]
pub(super) struct InFlight {
    /// Sorted by step and queue.
    pub(super) pending: Vec<Pending>,
    /// Holds every register of a pending operation that is not yet safe to use.
    pub(super) guarded: RegisterFilter,
}

impl InFlight {
    /// `pending` is sorted.
    pub(super) fn of(pending: Vec<Pending>, code: &[&Summary]) -> InFlight {
        let guarded = pending.iter().fold(RegisterFilter::default(), |all, pending| all | guarded_by(pending, code));
        InFlight { pending, guarded }
    }

    pub(super) fn retire(&mut self, waits: &Waits, code: &[&Summary]) {
        if *waits == Waits::NONE || !self.pending.iter().any(|pending| pending.is_retired_by(waits)) {
            return;
        }
        // An operation that has finished has let go of its sources, and so have those before it.
        let mut implied = *waits;
        for operation in self.pending.chunk_by(|one, other| one.operation == other.operation) {
            if operation.iter().any(|pending| !pending.holds_sources() && pending.is_retired_by(waits)) {
                let holds = operation.iter().filter(|pending| pending.holds_sources());
                holds.for_each(|hold| implied.tighten(hold.queue.counter, hold.younger));
            }
        }
        self.pending.retain(|pending| !pending.is_retired_by(&implied));
        *self = InFlight::of(std::mem::take(&mut self.pending), code);
    }

    /// Forgets operations that the hardware waits for by itself. `guarded` may then hold too much.
    pub(super) fn drain(&mut self, is_drained: impl Fn(&Pending) -> bool) {
        self.pending.retain(|pending| !is_drained(pending));
    }

    /// Counts one more operation behind those in a queue.
    pub(super) fn count(&mut self, queue: Queue, capacity: &Waits) {
        self.pending.retain_mut(|pending| {
            pending.count(queue);
            !pending.is_retired_by(capacity)
        });
    }

    pub(super) fn join_queue(&mut self, step: usize, queue: Queue, code: &[&Summary]) {
        let new = Pending::issued(step as u32, queue);
        self.add(new, self.pending.partition_point(|pending| pending.key() < new.key()));
        self.guarded = self.guarded | guarded_by(&new, code);
    }

    /// `index` is the place of `new` in the order.
    fn add(&mut self, new: Pending, index: usize) -> bool {
        match self.pending.get(index).filter(|old| old.key() == new.key()) {
            Some(old) if new.younger < old.younger => self.pending[index] = new,
            None if self.pending.len() < MOST_PENDING => self.pending.insert(index, new),
            _ => return false,
        }
        true
    }
}

/// A branch that is taken waits for `xcnt`.
pub(super) fn is_drained_by_branch(pending: &Pending) -> bool {
    pending.queue.counter == Counter::Translation
}

impl FlowState for InFlight {
    fn along(&self, taken: bool) -> Cow<'_, InFlight> {
        let mut state = Cow::Borrowed(self);
        if taken && self.pending.iter().any(is_drained_by_branch) {
            state.to_mut().drain(is_drained_by_branch);
        }
        state
    }

    fn join(&mut self, other: &InFlight, _: bool) -> bool {
        self.guarded = self.guarded | other.guarded;
        let (mut index, mut has_changed) = (0, false);
        for &new in &other.pending {
            index += self.pending[index..].iter().take_while(|old| old.key() < new.key()).count();
            has_changed |= self.add(new, index);
        }
        has_changed
    }
}
