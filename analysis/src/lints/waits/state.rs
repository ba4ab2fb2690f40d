//! The memory operations that may be in flight at a point of the code.

use crate::flow::{Counter, Line, Queue, Signature, State, Summary, Trait, UNLIMITED, Waits};

/// More are forgotten, which raises no alarm. All counters together hold fewer.
const MOST_PENDING: usize = 512;

#[derive(Clone, Copy, Debug)]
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
}

#[derive(Clone)]
pub(super) struct InFlight {
    /// Sorted by step and queue.
    pub(super) pending: Vec<Pending>,
    /// Holds every register of a pending operation that is not yet safe to use.
    pub(super) guarded: Signature,
    /// No counter is higher than this.
    pub(super) ceiling: Waits,
}

impl InFlight {
    pub(super) fn new(ceiling: Waits) -> InFlight {
        InFlight { pending: Vec::new(), guarded: Signature::default(), ceiling }
    }

    pub(super) fn retire(&mut self, waits: &Waits, code: &[&Summary]) {
        let done = |pending: &Pending| pending.younger >= waits[pending.queue.counter];
        if !self.pending.iter().any(done) {
            return;
        }
        // An operation that has finished has also read its sources.
        let sent = |pending: &&Pending| {
            done(pending) && code[pending.step as usize].queues.last().is_some_and(|queue| queue.line == Line::Sending)
        };
        let finished: Vec<u32> = match self.pending.iter().any(|pending| pending.queue.line == Line::Sending) {
            true => self.pending.iter().filter(sent).map(|pending| pending.step).collect(),
            false => Vec::new(),
        };
        self.pending.retain(|pending| {
            !(done(pending) || pending.queue.line == Line::Sending && finished.contains(&pending.step))
        });
        self.guarded = self
            .pending
            .iter()
            .fold(Signature::default(), |all, pending| all | guarded(code[pending.step as usize], pending.queue));
    }

    /// Applies the wait that is part of an instruction, before it touches its registers.
    pub(super) fn wait(&mut self, summary: &Summary, code: &[&Summary]) {
        if summary.waits == Waits::NONE {
            return;
        }
        self.retire(&summary.waits, code);
        if summary.waits_are_exact {
            summary.waits.limits().for_each(|(counter, limit)| self.ceiling.tighten(counter, limit));
        }
    }

    pub(super) fn issue(&mut self, step: usize, summary: &Summary, capacity: &Waits) {
        if summary.is(Trait::Opaque) {
            *self = InFlight::new(Waits::NONE);
        }
        for &queue in &summary.queues {
            self.raise_ceiling(summary, queue);
            if queue.line != Line::Unordered {
                self.pending.retain_mut(|pending| {
                    pending.younger += u8::from(pending.queue == queue);
                    pending.younger < capacity[pending.queue.counter]
                });
            }
            self.add(Pending { step: step as u32, queue, younger: 0 });
            self.guarded = self.guarded | guarded(summary, queue);
        }
    }

    fn raise_ceiling(&mut self, summary: &Summary, queue: Queue) {
        // A scalar load may count more than once.
        let amount = if queue.line == Line::Unordered { UNLIMITED } else { 1 };
        self.ceiling[queue.counter] = self.ceiling[queue.counter].saturating_add(amount);
        if summary.is(Trait::Vmem) && (queue.counter == Counter::Store || !summary.is(Trait::WritesVector)) {
            // Which counters a store or a cache operation raises is not documented for every generation.
            self.ceiling[Counter::Export] = UNLIMITED;
        }
    }

    fn add(&mut self, new: Pending) -> bool {
        match self.pending.binary_search_by_key(&new.key(), Pending::key) {
            Ok(index) if new.younger < self.pending[index].younger => self.pending[index] = new,
            Err(index) if self.pending.len() < MOST_PENDING => self.pending.insert(index, new),
            _ => return false,
        }
        true
    }
}

fn guarded(summary: &Summary, queue: Queue) -> Signature {
    if queue.line == Line::Sending { summary.touched } else { summary.written }
}

impl State for InFlight {
    fn join(&mut self, other: &InFlight, looped: bool) -> bool {
        let mut changed = other.pending.iter().fold(false, |changed, pending| changed | self.add(*pending));
        self.guarded = self.guarded | other.guarded;
        for counter in Counter::ALL {
            if other.ceiling[counter] > self.ceiling[counter] {
                // What rises in one round of a loop may rise in each.
                self.ceiling[counter] = if looped { UNLIMITED } else { other.ceiling[counter] };
                changed = true;
            }
        }
        changed
    }
}
