//! Holds an access against the earlier ones to the same bytes, and leaves its own stamps.

use amdgcn_semantics::memory::{Action, Scope};

use super::visit::Visit;
use crate::checks::{Coherence, Operation, Stamp};
use crate::memory::Storage;
use crate::registers::{LANES, each_lane};
use crate::{AccessKind, Fault, RaceCause, Region};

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
        let horizon = self.wave.knowledge.horizon_of(earlier);
        let limit = match earlier_writes && self.region == Region::Lds {
            true if earlier.is_copy() => horizon.copies,
            true => horizon.lds_writes,
            false => horizon.issued,
        };
        earlier.has_workgroup_of(own) && earlier.clock() < limit
    }

    #[inline(always)]
    pub(super) fn check_races(&mut self, storage: &mut Storage) {
        let (touch, writes, coherence) = (self.touch, self.access.action != Action::Load, self.coherence());
        let mut all_bits = touch.piece.bytes;
        for lane in 0..LANES {
            all_bits |= if touch.lanes & 1 << lane != 0 { touch.offsets[lane] } else { 0 };
        }
        storage.shadow.prepare(storage.bytes.len(), all_bits.trailing_zeros(), writes);
        let own = Stamp::new(self.actor(0), self.wave.knowledge.clock, coherence);
        let reads_lds = !writes && self.region == Region::Lds;
        let oldest_copy = if reads_lds { self.wave.scoreboard.oldest(Operation::CopyToLds) } else { None };
        let oldest_copy = oldest_copy.unwrap_or(u32::MAX);
        let cell_bits = storage.shadow.cell_bits;
        for lane in each_lane(touch.lanes) {
            let (first, later) = (touch.offsets[lane] as usize >> cell_bits, own.in_lane(lane));
            for cell in first..first + (touch.piece.bytes >> cell_bits) as usize {
                let write = storage.shadow.writes.get(cell).copied().unwrap_or_default();
                if !self.is_plainly_ordered(write, true, own, oldest_copy) {
                    self.judge(storage, Pair { earlier: write, earlier_writes: true, later, lane, cell });
                }
                if !writes {
                    let reads = &mut storage.shadow.reads[cell];
                    // A read by another workgroup is worth more than one that this workgroup's next barrier will order.
                    let keeps_other =
                        reads[0].has_workgroup_of(own) && !reads[1].is_none() && !reads[1].has_workgroup_of(own);
                    *reads = [later, if reads[0].has_wave_of(own) || keeps_other { reads[1] } else { reads[0] }];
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
            let oldest_store = self.wave.scoreboard.oldest(Operation::Store);
            self.record.releases.release(self.wave.id, &self.wave.knowledge, oldest_store);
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
        self.record.report(later.actor(), race);
    }

    /// Whether a lane's store gives a cell the value that an earlier store gave it.
    fn changes_nothing(&self, storage: &Storage, lane: usize, cell: usize) -> bool {
        let (bits, data) = (storage.shadow.cell_bits, &self.wave.registers.rows[self.access.data.0.into()..]);
        let stored = |offset: usize| self.touch.piece.byte(data, lane, offset - self.touch.offsets[lane] as usize);
        !storage.shadow.writes[cell].is_none()
            && (cell << bits..(cell + 1) << bits).all(|at| storage.bytes[at] == stored(at))
    }
}
