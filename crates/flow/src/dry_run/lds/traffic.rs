//! The LDS accesses of one path that can still race, and how far each wave has come through its barriers.
//!
//! An access lies between the last barrier that its wave had waited for, and the first that its wave signals after the
//! access has finished. Two accesses are ordered only if one's span of barriers ends before the other's begins.

use std::rc::Rc;

use amdgcn_isa::semantics::{Counter, Direction};
use smallvec::SmallVec;

use super::prefetches::Fate;
use crate::Position;
use crate::value::ValueId;

/// Beyond this, the oldest finished accesses are forgotten.
const MOST_ENTRIES: usize = 768;
const MOST_WAVES: usize = 32;

/// One run of one LDS instruction.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct LdsEvent {
    pub(super) position: Position,
    pub(super) direction: Direction,
    pub(super) is_copy: bool,
    pub(super) counter: Counter,
    pub(super) footprint: usize,
    /// What all its addresses count from.
    pub(super) base: ValueId,
    pub(super) offsets: SmallVec<[i32; 2]>,
    pub(super) bytes: u32,
    /// The lowest byte, and the one after the highest.
    pub(super) bounds: (i64, i64),
    pub(super) rests_on_data: bool,
    /// What a store writes, or where a copy reads it. Empty unless the run follows data.
    pub(super) data: SmallVec<[ValueId; 4]>,
    /// The barrier that came before it.
    pub(super) after: Option<Position>,
}

/// An event, for waves that have all passed the same barriers and waits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) event: Rc<LdsEvent>,
    pub(super) waves: u32,
    /// How many barriers its waves had waited for, and had signalled, when it was issued.
    pub(super) waited: i32,
    pub(super) signalled: i32,
    /// Each signal while it was in flight, with the operations that were behind it on its counter then.
    pub(super) crossed: SmallVec<[(Position, u8); 1]>,
    /// While it is in flight: the operations behind it on its counter.
    pub(super) younger: Option<u8>,
    /// A read ahead, of which it is not yet known whether this path uses it. Until then it meets no other access.
    pub(super) is_prefetch: bool,
}

impl Entry {
    fn is_settled(&self) -> bool {
        self.younger.is_none() && !self.is_prefetch
    }

    /// How many barriers its waves had signalled when it finished.
    fn end(&self) -> i32 {
        self.signalled + self.crossed.len() as i32
    }

    pub(super) fn is_unordered_with(&self, other: &Entry) -> bool {
        self.waited <= other.end() && other.waited <= self.end()
    }
}

/// A barrier that some waves took while others were elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Skip {
    pub(super) barrier: Position,
    pub(super) present: u32,
    /// Those that have not signalled since.
    pub(super) absent: u32,
    /// An access that some of those have made since.
    pub(super) access: Option<(Position, u32)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Traffic {
    /// In the order of issue.
    pub(super) entries: Vec<Entry>,
    /// By wave. They count from the last barrier that all running waves have passed.
    pub(super) signals: [i32; MOST_WAVES],
    pub(super) waits: [i32; MOST_WAVES],
    /// The waves that can still come to an access or a barrier.
    pub(super) running: u32,
    pub(super) last_signal: Option<Position>,
    pub(super) skip: Option<Skip>,
    /// Waves are ordered by means that the run does not follow, such as named barriers.
    pub(super) is_blind: bool,
}

pub(super) fn members(waves: u32) -> impl Iterator<Item = usize> {
    (0..(u32::BITS - waves.leading_zeros()) as usize).filter(move |wave| waves >> wave & 1 != 0)
}

impl Traffic {
    pub(super) fn issue(&mut self, event: &Rc<LdsEvent>, mut waves: u32, is_prefetch: bool) {
        if let Some(skip) = self.skip.as_mut().filter(|skip| skip.absent & waves != 0) {
            skip.access.get_or_insert((event.position, skip.absent & waves));
        }
        while let Some(first) = members(waves).next() {
            let phase = |wave: usize| (self.waits[wave], self.signals[wave]);
            let alike = members(waves).filter(|&wave| phase(wave) == phase(first)).map(|wave| 1 << wave).sum();
            let ((waited, signalled), crossed) = (phase(first), SmallVec::new());
            self.entries.push(Entry {
                event: event.clone(),
                waves: alike,
                waited,
                signalled,
                crossed,
                younger: Some(0),
                is_prefetch,
            });
            waves &= !alike;
        }
        if self.entries.len() > MOST_ENTRIES {
            let mut ages = 0..;
            self.entries.retain(|entry| !entry.is_settled() || ages.next() > Some(MOST_ENTRIES / 4));
        }
    }

    /// Splits the unsettled accesses that these waves share with others.
    fn set_apart(&mut self, waves: u32) {
        if waves == self.running {
            return;
        }
        let is_shared = |entry: &Entry| !entry.is_settled() && entry.waves & waves != 0 && entry.waves & !waves != 0;
        while let Some(index) = self.entries.iter().position(is_shared) {
            let others = Entry { waves: self.entries[index].waves & !waves, ..self.entries[index].clone() };
            self.entries[index].waves &= waves;
            self.entries.insert(index, others);
        }
    }

    fn in_flight(&mut self, waves: u32) -> impl Iterator<Item = (usize, &mut Entry)> {
        self.set_apart(waves);
        self.entries
            .iter_mut()
            .enumerate()
            .filter(move |(_, entry)| entry.younger.is_some() && entry.waves & waves != 0)
    }

    /// Notes another operation on a counter.
    pub(super) fn count(&mut self, waves: u32, counter: Counter) {
        for (_, entry) in self.in_flight(waves).filter(|(_, entry)| entry.event.counter == counter) {
            entry.younger = entry.younger.map(|younger| younger.saturating_add(1));
        }
    }

    /// Finishes the accesses that have at least `limit` operations behind them. `meet` gets each of them with each
    /// finished access, itself included, in the order of issue.
    pub(super) fn retire(&mut self, waves: u32, limit: impl Fn(Counter) -> u8, mut meet: impl FnMut(&Entry, &Entry)) {
        let due = self.in_flight(waves).filter(|(_, entry)| entry.younger >= Some(limit(entry.event.counter)));
        for index in Vec::from_iter(due.map(|(index, _)| index)) {
            self.entries[index].younger = None;
            self.introduce(index, &mut meet);
        }
    }

    /// Drops the prefetches of these waves that go unused. Those that are used go to `meet`, as in [`Traffic::retire`].
    pub(super) fn settle_prefetches(
        &mut self,
        waves: u32,
        mut fate: impl FnMut(Position) -> Fate,
        mut meet: impl FnMut(&Entry, &Entry),
    ) {
        self.set_apart(waves);
        let is_due = |entry: &Entry| entry.is_prefetch && entry.waves & waves != 0;
        self.entries.retain(|entry| !is_due(entry) || fate(entry.event.position) != Fate::Unused);
        for index in 0..self.entries.len() {
            if is_due(&self.entries[index]) && fate(self.entries[index].event.position) == Fate::Used {
                self.entries[index].is_prefetch = false;
                self.introduce(index, &mut meet);
            }
        }
    }

    fn introduce(&self, index: usize, meet: &mut impl FnMut(&Entry, &Entry)) {
        let (entry, (earlier, later)) = (&self.entries[index], self.entries.split_at(index + 1));
        if entry.is_settled() {
            earlier.iter().filter(|other| other.is_settled()).for_each(|other| meet(other, entry));
            later.iter().filter(|other| other.is_settled()).for_each(|other| meet(entry, other));
        }
    }

    pub(super) fn signal(&mut self, waves: u32, barrier: Position) {
        for (_, entry) in self.in_flight(waves) {
            entry.crossed.extend(entry.younger.map(|younger| (barrier, younger)));
        }
        members(waves).for_each(|wave| self.signals[wave] += 1);
        self.last_signal = Some(barrier);
        let absent = self.running & !waves;
        self.skip = match self.skip {
            Some(skip) if skip.absent & !waves != 0 => Some(Skip { absent: skip.absent & !waves, ..skip }),
            _ => (absent != 0).then_some(Skip { barrier, present: waves, absent, access: None }),
        };
    }

    pub(super) fn wait(&mut self, waves: u32) {
        members(waves).for_each(|wave| self.waits[wave] = self.signals[wave]);
        self.forget_past();
    }

    /// Drops what every access to come is ordered after, so that paths that differ only in their past are equal.
    pub(super) fn forget_past(&mut self) {
        let Some(passed) = members(self.running).map(|wave| self.waits[wave]).min() else { return };
        let unsettled = self.entries.iter().filter(|entry| !entry.is_settled());
        let oldest = unsettled.map(|entry| entry.waited).fold(passed, i32::min);
        self.entries.retain(|entry| !entry.is_settled() || entry.end() >= oldest);
        for entry in &mut self.entries {
            (entry.waited, entry.signalled) = (entry.waited - passed, entry.signalled - passed);
        }
        // Unused places stay 0.
        let waves = self.running | self.skip.map_or(0, |skip| skip.present | skip.absent);
        for wave in members(waves) {
            (self.signals[wave], self.waits[wave]) = (self.signals[wave] - passed, self.waits[wave] - passed);
        }
    }
}
