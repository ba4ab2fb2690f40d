//! The memory operations that may be in flight at a point of the code.

use std::borrow::Cow;

use amdgcn_flow::{Facts, FlowState, RegisterFilter, Summary, Test};
use amdgcn_isa::semantics::{Counter, Order, Queue, Waits};

/// More are forgotten, which raises no alarm. All counters together hold fewer.
const MOST_PENDING: usize = 512;
/// More are merged, and their facts lost.
const MOST_CASES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pending {
    pub(super) step: u32,
    pub(super) queue: Queue,
    /// The fewest operations behind it in its queue, on any path. While it is in flight so are they, so waiting for
    /// this count retires it. Always 0 where there is no order.
    pub(super) younger: u8,
}

impl Pending {
    fn key(&self) -> (u32, Queue) {
        (self.step, self.queue)
    }

    /// It is counted for as long as it needs its sources, and not until its result arrives.
    pub(super) fn holds_sources(&self) -> bool {
        self.queue.order == Order::Sending || self.queue.counter == Counter::Translation
    }

    fn guarded(&self, code: &[&Summary]) -> RegisterFilter {
        let operation = code[self.step as usize];
        if self.holds_sources() { operation.touched } else { operation.written }
    }
}

#[derive(Clone, Default)]
pub(super) struct InFlight {
    /// Sorted by step and queue.
    pub(super) pending: Vec<Pending>,
    /// Holds every register of a pending operation that is not yet safe to use.
    pub(super) guarded: RegisterFilter,
}

impl InFlight {
    pub(super) fn retire(&mut self, waits: &Waits, code: &[&Summary]) {
        let is_done = |pending: &Pending, waits: &Waits| pending.younger >= waits[pending.queue.counter];
        if *waits == Waits::NONE || !self.pending.iter().any(|pending| is_done(pending, waits)) {
            return;
        }
        // An operation that has finished has let go of its sources, and so have those before it.
        let mut implied = *waits;
        for operation in self.pending.chunk_by(|one, other| one.step == other.step) {
            if operation.iter().any(|pending| !pending.holds_sources() && is_done(pending, waits)) {
                let holds = operation.iter().filter(|pending| pending.holds_sources());
                holds.for_each(|hold| implied.tighten(hold.queue.counter, hold.younger));
            }
        }
        self.pending.retain(|pending| !is_done(pending, &implied));
        self.guarded = self.pending.iter().fold(RegisterFilter::default(), |all, pending| all | pending.guarded(code));
    }

    pub(super) fn holds(&self, operation: &Pending) -> bool {
        self.pending.binary_search_by_key(&operation.key(), Pending::key).is_ok()
    }

    /// Forgets operations that the hardware waits for by itself. `guarded` may then hold too much.
    pub(super) fn drain(&mut self, is_drained: impl Fn(&Pending) -> bool) {
        self.pending.retain(|pending| !is_drained(pending));
    }

    pub(super) fn join_queue(&mut self, step: usize, queue: Queue, code: &[&Summary], capacity: &Waits) {
        if queue.order != Order::Unordered {
            self.pending.retain_mut(|pending| {
                pending.younger += u8::from(pending.queue == queue);
                pending.younger < capacity[pending.queue.counter]
            });
        }
        let new = Pending { step: step as u32, queue, younger: 0 };
        self.add(new);
        self.guarded = self.guarded | new.guarded(code);
    }

    fn add(&mut self, new: Pending) -> bool {
        match self.pending.binary_search_by_key(&new.key(), Pending::key) {
            Ok(index) if new.younger < self.pending[index].younger => self.pending[index] = new,
            Err(index) if self.pending.len() < MOST_PENDING => self.pending.insert(index, new),
            _ => return false,
        }
        true
    }

    pub(super) fn absorb(&mut self, other: &InFlight) -> bool {
        self.guarded = self.guarded | other.guarded;
        other.pending.iter().fold(false, |changed, pending| changed | self.add(*pending))
    }
}

/// What is in flight on the paths where some facts hold.
#[derive(Clone, Default)]
pub(super) struct Case {
    pub(super) facts: Facts,
    pub(super) in_flight: InFlight,
}

/// Paths stay apart only while they differ both in their facts and in what is in flight.
#[derive(Clone)]
pub(super) struct Cases {
    pub(super) cases: Vec<Case>,
    /// At the end of a block, the condition of its branch.
    pub(super) branch: Option<Test>,
}

impl Cases {
    pub(super) fn idle() -> Cases {
        Cases { cases: vec![Case::default()], branch: None }
    }

    fn add(&mut self, new: &Case) -> bool {
        let alike = |case: &Case| case.facts == new.facts || case.in_flight.pending == new.in_flight.pending;
        let Some(index) = self.cases.iter().position(alike).or((self.cases.len() == MOST_CASES).then_some(0)) else {
            self.cases.push(new.clone());
            return true;
        };
        self.cases[index].facts.share(&new.facts) | self.cases[index].in_flight.absorb(&new.in_flight)
    }
}

impl FlowState for Cases {
    fn along(&self, taken: bool) -> Cow<'_, Cases> {
        // A branch that is taken waits for `xcnt`.
        let is_drained = |pending: &Pending| taken && pending.queue.counter == Counter::Translation;
        if self.branch.is_none() && matches!(&self.cases[..], [case] if !case.in_flight.pending.iter().any(is_drained))
        {
            return Cow::Borrowed(self);
        }
        let test = self.branch.map(|test| if taken { test } else { test.negated() });
        let mut narrowed = Cases { cases: Vec::new(), branch: None };
        for case in &self.cases {
            if let Some(facts) = test.map_or_else(|| Some(case.facts.clone()), |test| case.facts.and(test)) {
                let mut in_flight = case.in_flight.clone();
                in_flight.drain(is_drained);
                narrowed.add(&Case { facts, in_flight });
            }
        }
        Cow::Owned(narrowed)
    }

    fn join(&mut self, other: &Cases, _: bool) -> bool {
        other.cases.iter().fold(false, |changed, case| changed | self.add(case))
    }
}
