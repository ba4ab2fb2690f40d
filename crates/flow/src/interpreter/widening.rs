//! Stands in for all remaining rounds of a loop with one state. It guesses how each register changes, and weakens the
//! guesses that a round from that state refutes, until none is left to refute.

use super::workgroup::{Workgroup, WorkgroupState};
use crate::Position;
use crate::value::{KnownBits, Primitive, Source, Uniformity, UnknownId, ValueId};

#[derive(Clone, Copy)]
enum Guess {
    Constant,
    /// Each round adds this.
    Stride(ValueId),
    /// Some bits change. It counts how often more of them did.
    Bits(u8),
}

pub(crate) struct Widening {
    /// At the start of any round.
    pub(crate) state: WorkgroupState,
    /// How many rounds have gone by since the first that it stands for.
    pub(crate) round: ValueId,
    first: WorkgroupState,
    guesses: Vec<Guess>,
    uniformity: Uniformity,
}

impl Widening {
    /// `previous` and `first` are the states at the start of two rounds in a row. Unknowns from `inner` on were made
    /// inside the loop. `uniformity` says which work-items are sure to be in the same round.
    pub(crate) fn new(
        group: &mut Workgroup,
        (previous, first): (&WorkgroupState, WorkgroupState),
        (start, inner): (Position, UnknownId),
        uniformity: Uniformity,
    ) -> Widening {
        let round = group.values.fresh(Source::Round(start), uniformity, KnownBits::NONE);
        let guesses = vec![Guess::Constant; first.slots.len()];
        let mut widening = Widening { state: first.clone(), round, first, guesses, uniformity };
        for slot in 0..widening.guesses.len() {
            let Some((old, new)) = previous.get(slot).zip(widening.first.get(slot)).filter(|(old, new)| old != new)
            else {
                continue;
            };
            let stride = group.values.binary(Primitive::Subtract, new, old);
            if group.values.sum(stride).terms.iter().all(|term| term.0 < inner) {
                let advance = group.values.binary(Primitive::Multiply, round, stride);
                widening.state.set(slot, Some(group.values.binary(Primitive::Add, new, advance)));
                widening.guesses[slot] = Guess::Stride(stride);
            } else {
                widening.weaken(group, slot, old);
            }
        }
        widening
    }

    /// Takes the state after a round. True if the guesses held.
    pub(crate) fn holds_after(&mut self, group: &mut Workgroup, next: &WorkgroupState) -> bool {
        let mut holds = next.waves & !self.state.waves == 0;
        self.state.waves |= next.waves;
        for slot in 0..self.guesses.len() {
            let Some(old) = self.state.get(slot) else { continue };
            let Some(new) = next.get(slot) else {
                self.state.set(slot, None);
                holds = false;
                continue;
            };
            let values = &mut group.values;
            let is_right = match self.guesses[slot] {
                Guess::Constant => new == old,
                Guess::Stride(stride) => values.binary(Primitive::Subtract, new, old) == stride,
                Guess::Bits(_) => {
                    let [old_bits, new_bits] = [old, new].map(|value| values.known_bits(value));
                    values.common_bits(old_bits, new_bits) == old_bits
                        && values.uniformity(new) <= values.uniformity(old)
                }
            };
            if !is_right {
                self.weaken(group, slot, new);
                holds = false;
            }
        }
        holds
    }

    fn weaken(&mut self, group: &mut Workgroup, slot: usize, seen: ValueId) {
        let (kept, times) = match self.guesses[slot] {
            Guess::Bits(times) => (self.state.get(slot), times + 1),
            _ => (self.first.get(slot), 0),
        };
        // First the bits that differ, as when two buffers take turns; then all that a carry can reach; then all.
        let either = kept.map(|kept| match times {
            0 | 1 => group.values.either([kept, seen], self.uniformity, times == 1),
            _ => group.values.fresh(Source::Other, group.uniformity_of(slot), KnownBits::NONE),
        });
        self.state.set(slot, either.filter(|_| times < 3));
        self.guesses[slot] = Guess::Bits(times);
    }
}
