//! Judges pairs of accesses, and keeps one witness for each fault.

use amdgcn_isa::semantics::Direction;
use rustc_hash::FxHashMap;

use super::footprint::{Extent, Footprint};
use super::same_data;
use super::traffic::{Entry, LdsEvent};
use crate::Position;
use crate::interpreter::trail::TrailId;
use crate::lds_report::{Race, RaceCause, Racer};
use crate::value::Values;

/// One missing barrier or wait sets many accesses against each other. They share this.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fault {
    /// In the stretch after this barrier, and whether each of the two only reads.
    NoBarrier(Option<Position>, [bool; 2]),
    InFlightAtBarrier(Position, [bool; 3]),
    InFlightInWave(Option<Position>, [bool; 2]),
}

/// This many steps of comparing accesses take as long as one step of the run.
const STEPS_PER_OPERATION: usize = 128;

/// A race, with the trails of its path at the two accesses.
pub(super) type Found = (Race, [TrailId; 2]);

type Placed = (usize, Extent);

#[derive(Default)]
pub(super) struct Races {
    pub(super) footprints: Vec<Footprint>,
    /// The first's offset is taken off both.
    meetings: FxHashMap<(Placed, Placed, bool), Option<[u32; 2]>>,
    found: FxHashMap<Fault, Found>,
    pub(super) follows_data: bool,
    /// Two writes have met, and only their data can tell whether that matters.
    pub(super) wants_data: bool,
    /// A step is a pair of accesses, or an address that is looked at to judge one.
    steps: usize,
    most_steps: usize,
}

fn may_conflict(first: &LdsEvent, second: &LdsEvent) -> bool {
    let commute = first.direction == second.direction && first.direction != Direction::Store;
    !commute && first.base == second.base && first.bounds.0 < second.bounds.1 && second.bounds.0 < first.bounds.1
}

impl Races {
    /// Judging may take as long again as the run, whose budget is given.
    pub(super) fn new(follows_data: bool, budget: usize) -> Races {
        Races { follows_data, most_steps: budget * STEPS_PER_OPERATION, ..Races::default() }
    }

    pub(super) fn is_out_of_budget(&self) -> bool {
        self.steps > self.most_steps
    }

    /// For two accesses that have finished, in the order of their issue.
    pub(super) fn across_waves(&mut self, first: &Entry, second: &Entry, values: &Values) {
        self.steps += 1;
        let is_one_wave = (first.waves | second.waves).is_power_of_two();
        if is_one_wave || !may_conflict(&first.event, &second.event) || !first.is_unordered_with(second) {
            return;
        }
        let (first, second) = if second.signalled < first.waited { (second, first) } else { (first, second) };
        let reads = [first, second].map(|entry| entry.event.direction == Direction::Load);
        // The last barrier that the second has waited for is the latest at which the first can be made to finish.
        let crossing =
            usize::try_from(second.waited - first.signalled - 1).ok().and_then(|index| first.crossed.get(index));
        let (fault, cause) = match crossing {
            Some(&(barrier, count)) => {
                let copies = first.event.is_copy || second.event.is_copy;
                (
                    Fault::InFlightAtBarrier(barrier, [reads[0], reads[1], copies]),
                    RaceCause::InFlightAtBarrier { barrier, count },
                )
            }
            None => (Fault::NoBarrier(second.event.after, reads), RaceCause::NoBarrier { is_convergent: false }),
        };
        let trails = [first, second].map(|entry| entry.issued.trail);
        self.judge([(&first.event, first.waves), (&second.event, second.waves)], trails, fault, cause, values);
    }

    /// For an access that is issued while `first` is in flight. Those on one counter keep their order.
    pub(super) fn within_waves(
        &mut self,
        first: &Entry,
        (second, waves): (&LdsEvent, u32),
        trail: TrailId,
        values: &Values,
    ) {
        if let Some(count) =
            first.in_flight.map(|pending| pending.younger).filter(|_| first.event.counter != second.counter)
            && first.waves & waves != 0
            && may_conflict(&first.event, second)
        {
            let fault = Fault::InFlightInWave(
                second.after,
                [&first.event, second].map(|event| event.direction == Direction::Load),
            );
            self.judge(
                [(&first.event, first.waves), (second, waves)],
                [first.issued.trail, trail],
                fault,
                RaceCause::InFlightInWave { count },
                values,
            );
        }
    }

    fn judge(
        &mut self,
        pair: [(&LdsEvent, u32); 2],
        trails: [TrailId; 2],
        fault: Fault,
        cause: RaceCause,
        values: &Values,
    ) {
        let [first, second] = pair.map(|(event, _)| event);
        let rests_on_data = first.rests_on_data || second.rests_on_data;
        // A wait must be as strict as the youngest access that needs it there.
        let is_stricter = |known: &Race| match (cause, known.cause) {
            (RaceCause::InFlightAtBarrier { count, .. }, RaceCause::InFlightAtBarrier { count: least, .. }) => {
                count < least
            }
            (RaceCause::InFlightInWave { count }, RaceCause::InFlightInWave { count: least }) => {
                count < least && known.second.position == second.position
            }
            _ => false,
        };
        let improves = |(known, _): &Found| {
            if known.rests_on_data == rests_on_data { is_stricter(known) } else { known.rests_on_data }
        };
        let both_write = [first, second].iter().all(|event| event.direction == Direction::Store);
        if self.is_out_of_budget() || !self.found.get(&fault).is_none_or(improves) || both_write && rests_on_data {
            return;
        }
        let Some((items, extents)) = self.meeting(pair, matches!(cause, RaceCause::InFlightInWave { .. })) else {
            return;
        };
        self.wants_data |= both_write;
        if both_write
            && !(self.follows_data
                && same_data::differ(
                    values,
                    [&first.data, &second.data],
                    items.map(|item| item as usize),
                    &mut self.steps,
                ))
        {
            return;
        }
        let footprints = [first, second].map(|event| &self.footprints[event.footprint]);
        let byte = footprints[0].start_of(items[0], extents[0]).max(footprints[1].start_of(items[1], extents[1]));
        let runs = [0, 1].map(|side| footprints[side].run_around(byte, items[side], extents[side]));
        let [first, second] = [0, 1].map(|side| {
            let (&LdsEvent { position, direction, is_copy, counter, after, .. }, _) = pair[side];
            Racer { position, wave: footprints[side].wave_of(items[side]), direction, is_copy, counter, after }
        });
        let bytes = *runs[0].start().max(runs[1].start())..=*runs[0].end().min(runs[1].end());
        let is_relative = footprints[0].addresses.is_relative;
        self.found
            .insert(fault, (Race { first, second, bytes, is_relative, cause, rests_on_data, witness: None }, trails));
    }

    fn meeting(&mut self, pair: [(&LdsEvent, u32); 2], in_one_wave: bool) -> Option<([u32; 2], [Extent; 2])> {
        let [(first, _), (second, _)] = pair;
        let extents = |(event, waves): (&LdsEvent, u32)| {
            let bytes = event.bytes;
            event.offsets.clone().into_iter().map(move |offset| Extent { offset, bytes, waves })
        };
        extents(pair[0]).flat_map(|own| extents(pair[1]).map(move |other| [own, other])).find_map(|[own, other]| {
            let moved = [own, other].map(|extent| Extent { offset: extent.offset - own.offset, ..extent });
            let key = ((first.footprint, moved[0]), (second.footprint, moved[1]), in_one_wave);
            let footprints = [first, second].map(|event| &self.footprints[event.footprint]);
            let find = || {
                self.steps += footprints[0].addresses.lanes.len();
                footprints[0].meeting(moved[0], (footprints[1], moved[1]), in_one_wave)
            };
            Some(((*self.meetings.entry(key).or_insert_with(find))?, [own, other]))
        })
    }

    pub(super) fn involve_reads(&self) -> bool {
        let mut racers = self.found.values().flat_map(|(race, _)| [&race.first, &race.second]);
        racers.any(|racer| racer.direction == Direction::Load && !racer.is_copy)
    }

    /// In the order of their second accesses.
    pub(super) fn into_races(self) -> Vec<Found> {
        let mut races = Vec::from_iter(self.found.into_values());
        races.sort_by_key(|(race, _)| (race.second.position, race.rests_on_data, race.first.position, race.first.wave));
        races
    }
}
