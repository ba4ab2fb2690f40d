//! The LDS accesses of one path that can still race, and how far each wave has come through its barriers.
//!
//! An access lies between the last barrier that its wave had waited for, and the first that its wave signals after the
//! access has finished. Two accesses are ordered only if one's span of barriers ends before the other's begins.

use std::rc::Rc;

use amdgcn_isa::semantics::{Counter, Direction, Queue, Waits};
use smallvec::SmallVec;

use super::prefetches::Fate;
use crate::interpreter::trail::TrailId;
use crate::value::ValueId;
use crate::{Pending, Position};

/// Beyond this, the oldest finished reads, or writes, are forgotten.
const MOST_ENTRIES: usize = 512;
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

/// When an access was issued.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    /// A later access has a greater serial number.
    pub(super) serial: u32,
    /// The branches that the path had taken by then.
    pub(super) trail: TrailId,
}

/// An event, for waves that have all passed the same barriers and waits.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) event: Rc<LdsEvent>,
    pub(super) waves: u32,
    /// How many barriers its waves had waited for, and had signalled, when it was issued.
    pub(super) waited: i32,
    pub(super) signalled: i32,
    /// Each signal while it was in flight, with the operations that were behind it on its counter then.
    pub(super) crossed: SmallVec<[(Position, u8); 1]>,
    pub(super) in_flight: Option<Pending<()>>,
    pub(super) issued: Moment,
    /// A read ahead, of which it is not yet known whether this path uses it. Until then it meets no other access.
    pub(super) is_prefetch: bool,
}

/// Paths that have made the same accesses lately are equal, however many they made before.
impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        let phase = |entry: &Entry| (entry.waves, entry.waited, entry.signalled, entry.in_flight, entry.is_prefetch);
        phase(self) == phase(other) && self.crossed == other.crossed && self.event == other.event
    }
}

impl Eq for Entry {}

impl Entry {
    fn is_settled(&self) -> bool {
        self.in_flight.is_none() && !self.is_prefetch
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
    /// A bit for each wave that has not signalled since.
    pub(super) absent: u32,
    /// An access that some of those have made since.
    pub(super) access: Option<(Position, u32)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Traffic {
    /// The accesses that are in flight, and the reads ahead that may go unused, in the order of issue.
    pub(super) unsettled: Vec<Entry>,
    /// The finished reads, and the other finished accesses. Paths that part share these lists until they add to them.
    settled: [Rc<Vec<Entry>>; 2],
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
    pub(super) fn of_waves(running: u32) -> Traffic {
        Traffic { running, ..Traffic::default() }
    }

    pub(super) fn issue(
        &mut self,
        event: &Rc<LdsEvent>,
        mut waves: u32,
        queue: Queue,
        issued: Moment,
        is_prefetch: bool,
    ) {
        if let Some(skip) = self.skip.as_mut().filter(|skip| skip.absent & waves != 0) {
            skip.access.get_or_insert((event.position, skip.absent & waves));
        }
        while let Some(first) = members(waves).next() {
            let phase = |wave: usize| (self.waits[wave], self.signals[wave]);
            let alike = members(waves).filter(|&wave| phase(wave) == phase(first)).map(|wave| 1 << wave).sum();
            let ((waited, signalled), crossed) = (phase(first), SmallVec::new());
            self.unsettled.push(Entry {
                event: event.clone(),
                waves: alike,
                waited,
                signalled,
                crossed,
                in_flight: Some(Pending::issued((), queue)),
                issued,
                is_prefetch,
            });
            waves &= !alike;
        }
    }

    pub(super) fn forget_settled(&mut self) {
        self.settled.iter_mut().filter(|list| !list.is_empty()).for_each(|list| *list = Rc::default());
    }

    /// Splits the unsettled accesses that these waves share with others.
    fn set_apart(&mut self, waves: u32) {
        let is_shared = |entry: &Entry| entry.waves & waves != 0 && entry.waves & !waves != 0;
        if waves != self.running && self.unsettled.iter().any(is_shared) {
            for entry in std::mem::take(&mut self.unsettled) {
                if is_shared(&entry) {
                    self.unsettled.push(Entry { waves: entry.waves & !waves, ..entry.clone() });
                    self.unsettled.push(Entry { waves: entry.waves & waves, ..entry });
                } else {
                    self.unsettled.push(entry);
                }
            }
        }
    }

    fn unsettled_of(&mut self, waves: u32) -> impl Iterator<Item = &mut Entry> {
        self.set_apart(waves);
        self.unsettled.iter_mut().filter(move |entry| entry.waves & waves != 0)
    }

    /// Notes that these waves have issued another operation.
    pub(super) fn count(&mut self, waves: u32, queue: Queue) {
        self.unsettled_of(waves).filter_map(|entry| entry.in_flight.as_mut()).for_each(|pending| pending.count(queue));
    }

    /// Finishes the accesses of these waves that a wait retires. `meet` is as in [`Traffic::settle`].
    pub(super) fn retire(&mut self, waves: u32, waits: &Waits, meet: impl FnMut(&Entry, &Entry)) {
        let mut any_finished = false;
        for entry in self.unsettled_of(waves) {
            any_finished |= entry.in_flight.take_if(|pending| pending.is_retired_by(waits)).is_some();
        }
        if any_finished {
            self.settle(meet);
        }
    }

    /// Drops the prefetches of these waves that go unused, and settles those that are used.
    pub(super) fn settle_prefetches(
        &mut self,
        waves: u32,
        mut fate: impl FnMut(Position) -> Fate,
        meet: impl FnMut(&Entry, &Entry),
    ) {
        self.set_apart(waves);
        self.unsettled.retain_mut(|entry| {
            let fate = (entry.is_prefetch && entry.waves & waves != 0).then(|| fate(entry.event.position));
            entry.is_prefetch &= fate != Some(Fate::Used);
            fate != Some(Fate::Unused)
        });
        self.settle(meet);
    }

    /// Moves the accesses that have become settled to their lists. `meet` gets each with every settled access that it
    /// might race with, itself included, and with the one that was issued first in front.
    fn settle(&mut self, mut meet: impl FnMut(&Entry, &Entry)) {
        for entry in self.unsettled.extract_if(.., |entry| entry.is_settled()) {
            let writes = entry.event.direction != Direction::Load;
            let own_list = Rc::make_mut(&mut self.settled[usize::from(writes)]);
            if own_list.len() >= MOST_ENTRIES {
                own_list.drain(..MOST_ENTRIES / 4);
            }
            own_list.push(entry);
            let entry = self.settled[usize::from(writes)].last().expect("the entry has just been added");
            let (bounds, rivals) = (entry.event.bounds, &self.settled[usize::from(!writes)..]);
            for other in rivals.iter().flat_map(|list| list.iter()) {
                if bounds.0 < other.event.bounds.1 && other.event.bounds.0 < bounds.1 {
                    if other.issued.serial <= entry.issued.serial { meet(other, entry) } else { meet(entry, other) }
                }
            }
        }
    }

    pub(super) fn signal(&mut self, waves: u32, barrier: Position) {
        for entry in self.unsettled_of(waves) {
            entry.crossed.extend(entry.in_flight.map(|pending| (barrier, pending.younger)));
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
        let oldest = self.unsettled.iter().map(|entry| entry.waited).fold(passed, i32::min);
        let renumber =
            |entry: &mut Entry| (entry.waited, entry.signalled) = (entry.waited - passed, entry.signalled - passed);
        self.unsettled.iter_mut().for_each(renumber);
        for list in self.settled.iter_mut().filter(|list| !list.is_empty()) {
            let kept = Rc::make_mut(list);
            kept.retain(|entry| entry.end() >= oldest);
            kept.iter_mut().for_each(renumber);
        }
        // The counts of waves that do not exist stay 0.
        let waves = self.running | self.skip.map_or(0, |skip| skip.present | skip.absent);
        for wave in members(waves) {
            (self.signals[wave], self.waits[wave]) = (self.signals[wave] - passed, self.waits[wave] - passed);
        }
    }
}
