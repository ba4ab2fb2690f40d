//! Holds an access against the earlier ones to the same bytes, and leaves its own stamps.

use std::ops::Range;

use amdgcn_semantics::memory::{Action, AtomicOp, Scope};

use super::visit::Visit;
use crate::checks::{Coherence, Operation, Span, Stamp, UnstampedRead};
use crate::lanes::each_lane;
use crate::memory::Storage;
use crate::{AccessKind, Fault, Finding, Place, RaceCause, Region};

/// Two accesses to one cell.
#[derive(Clone, Copy)]
struct Pair {
    earlier: Stamp,
    earlier_writes: bool,
    later: Stamp,
    lane: usize,
    cell: usize,
}

impl Visit<'_> {
    fn coherence(&self) -> Coherence {
        match self.access.scope {
            _ if matches!(self.access.action, Action::Atomic(..)) => Coherence::Atomic,
            _ if self.access.is_copy_to_lds => Coherence::Copy,
            _ if self.region == Region::Lds => Coherence::Plain,
            Scope::Workgroup => Coherence::Plain,
            Scope::Unmarked => Coherence::Unmarked,
            Scope::Device => Coherence::Device,
        }
    }

    /// Whether the order of the code, or a barrier, puts an earlier access before this wave's. This decides nearly all pairs.
    #[inline(always)]
    fn is_plainly_ordered(&self, earlier: Stamp, earlier_writes: bool, own: Stamp, oldest_copy: u32) -> bool {
        if earlier.is_none() {
            return true;
        } else if earlier.has_wave_of(own) {
            return !earlier.is_copy() || earlier.clock() < oldest_copy;
        }
        let writes_lds = earlier_writes && self.region == Region::Lds;
        earlier.has_workgroup_of(own) && self.wave.knowledge.horizon_of(earlier).covers(earlier, writes_lds)
    }

    /// `bytes` is the range of the touch.
    #[inline(always)]
    pub(super) fn check_races(&mut self, storage: &mut Storage, bytes: Range<usize>) {
        let (touch, writes, coherence) = (self.touch, self.access.action != Action::Load, self.coherence());
        let (own, size) = (Stamp::new(self.actor(0), self.wave.knowledge.clock, coherence), storage.bytes.len());
        let reads_lds = !writes && self.region == Region::Lds;
        let oldest_copy = if reads_lds { self.wave.scoreboard.oldest(Operation::CopyToLds) } else { None };
        let oldest_copy = oldest_copy.unwrap_or(u32::MAX);
        let mut may_clash = true;
        if self.region == Region::Lds {
            let (span, Storage { recent, shadow, .. }) = (Span { stamp: own, bytes }, &mut *storage);
            may_clash = recent.may_clash(&span, |write| self.is_plainly_ordered(write, true, own, oldest_copy));
            if writes {
                recent.add_write(span, |read| self.is_plainly_ordered(read, false, own, oldest_copy), shadow, size);
                may_clash |= !shadow.reads.is_empty();
            } else if !may_clash {
                let (lanes, bytes_per_lane, offsets) = (touch.lanes, touch.piece.bytes, *touch.offsets);
                return recent.add_read(UnstampedRead { span, lanes, bytes_per_lane, offsets }, shadow, size);
            }
        }
        storage.shadow.prepare(size, touch.alignment_bits(), writes);
        for lane in each_lane(touch.lanes) {
            let (cells, later) = (storage.shadow.cells(touch.offsets[lane], touch.piece.bytes), own.in_lane(lane));
            if !may_clash {
                storage.shadow.writes[cells].fill(later);
                continue;
            }
            for cell in cells {
                let write = storage.shadow.writes.get(cell).copied().unwrap_or_default();
                if !self.is_plainly_ordered(write, true, own, oldest_copy) {
                    self.judge(storage, Pair { earlier: write, earlier_writes: true, later, lane, cell });
                }
                if !writes {
                    storage.shadow.note_read(cell, later);
                    continue;
                }
                for earlier in storage.shadow.reads.get_mut(cell).map(std::mem::take).unwrap_or_default() {
                    if !self.is_plainly_ordered(earlier, false, own, oldest_copy) {
                        self.judge(storage, Pair { earlier, earlier_writes: false, later, lane, cell });
                    }
                }
                storage.shadow.writes[cell] = later;
            }
        }
        if writes && coherence.can_signal() {
            self.signal();
        }
    }

    /// The access may be a flag for other waves, or the compare-and-swap that an earlier load guessed the value for.
    #[inline(never)]
    fn signal(&mut self) {
        let oldest_store = self.wave.scoreboard.oldest(Operation::Store);
        self.record.releases.release(self.wave.id, &self.wave.knowledge, oldest_store);
        if matches!(self.access.action, Action::Atomic(AtomicOp::CompareSwap, _)) {
            let mut guesses = std::mem::take(&mut self.wave.possible_guesses);
            let is_swapped = |place: Place| {
                let offset = |lane: usize| self.touch.offsets[lane] as usize;
                let mut bytes = each_lane(self.touch.lanes)
                    .flat_map(|lane| offset(lane)..offset(lane) + self.touch.piece.bytes as usize);
                bytes.any(|byte| self.place(byte) == place)
            };
            guesses.retain(|guess| !matches!(guess.fault, Fault::Race { place, .. } if is_swapped(place)));
            self.wave.possible_guesses = guesses;
        }
    }

    #[inline(never)]
    fn judge(&mut self, storage: &Storage, Pair { earlier, earlier_writes, later, lane, cell }: Pair) {
        let (offset, kind) = (cell << storage.shadow.cell_bits, self.access.kind());
        if earlier.has_wave_of(later) {
            if let Some(fault) = self.wave.scoreboard.check_copy(earlier.clock(), offset as u32) {
                self.record.report(later.actor(), fault);
            }
            return;
        }
        let (first, second) = (earlier.coherence(), later.coherence());
        if first.can_signal() && second.can_signal() && (first.is_marked() || second.is_marked()) {
            self.wave.knowledge.has_acquired |= earlier_writes && kind != AccessKind::Write;
            return;
        }
        let passes_data = earlier_writes && kind != AccessKind::Write;
        let Some(mut cause) = self.record.releases.obstacle(earlier, later, &self.wave.knowledge, passes_data) else {
            return;
        };
        if kind == AccessKind::Write && self.changes_nothing(storage, lane, cell) {
            // Compilers let several waves write one value to the LDS, where a layout has copies of an element.
            if self.region == Region::Lds {
                return;
            } else if earlier_writes {
                cause = RaceCause::SameValue;
            }
        }
        if self.region == Region::Lds
            && earlier_writes
            && earlier.clock() < self.wave.knowledge.horizon_of(earlier).issued
        {
            cause = RaceCause::StoreInFlight;
        }
        let other_kind = match first {
            Coherence::Atomic => AccessKind::Atomic,
            _ if earlier_writes => AccessKind::Write,
            _ => AccessKind::Read,
        };
        let race = Fault::Race { place: self.place(offset), kind, other: earlier.actor(), other_kind, cause };
        let (actor, guesses) = (later.actor(), &mut self.wave.possible_guesses);
        if (kind, other_kind) != (AccessKind::Read, AccessKind::Atomic) {
            self.record.report(actor, race);
        } else if guesses.iter().all(|guess| guess.actor.instruction != actor.instruction) {
            guesses.push(Finding { actor, fault: race });
        }
    }

    /// Whether a lane's store gives a cell the value that an earlier store gave it.
    fn changes_nothing(&self, storage: &Storage, lane: usize, cell: usize) -> bool {
        let (bits, data) = (storage.shadow.cell_bits, &self.wave.registers.rows[self.access.data.0.into()..]);
        let stored = |offset: usize| self.touch.piece.byte(data, lane, offset - self.touch.offsets[lane] as usize);
        !storage.shadow.writes[cell].is_none()
            && (cell << bits..(cell + 1) << bits).all(|at| storage.bytes[at] == stored(at))
    }
}
