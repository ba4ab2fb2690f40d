//! For each few bytes of memory, the last write and two of the reads since.

use std::ops::Range;

use crate::{Actor, WaveId};

/// How an access takes part in the memory model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coherence {
    /// Of workgroup scope, as every plain access to the LDS is.
    Plain,
    /// A store that goes through to the device's cache without saying so, so it may be data or a flag.
    Unmarked,
    Device,
    Atomic,
    /// A write to the LDS that arrives from memory some time after its instruction.
    Copy,
}

impl Coherence {
    const ALL: [Coherence; 5] =
        [Coherence::Plain, Coherence::Unmarked, Coherence::Device, Coherence::Atomic, Coherence::Copy];

    #[inline(always)]
    pub(crate) fn is_marked(self) -> bool {
        matches!(self, Coherence::Device | Coherence::Atomic)
    }

    /// Whether another wave can take such a write as a signal.
    #[inline(always)]
    pub(crate) fn can_signal(self) -> bool {
        self.is_marked() || self == Coherence::Unmarked
    }
}

/// One lane's access, packed so that a page's stamps stay small. All zeros is no access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    /// One more than the workgroup's number, and then the wave's in five bits.
    wave: u32,
    /// The wave's clock, and then the coherence in three bits.
    moment: u32,
    /// The instruction's offset in words, and then the lane in seven bits.
    site: u32,
}

const WAVE_BITS: u32 = 5;
const COHERENCE_BITS: u32 = 3;
const LANE_BITS: u32 = 7;
const NO_LANE: u32 = 64;

impl Stamp {
    pub(crate) const LAST_CLOCK: u32 = u32::MAX >> COHERENCE_BITS;

    pub(crate) fn new(actor: Actor, clock: u32, coherence: Coherence) -> Stamp {
        Stamp {
            wave: (actor.wave.workgroup + 1) << WAVE_BITS | actor.wave.wave,
            moment: clock << COHERENCE_BITS | coherence as u32,
            site: (actor.instruction / 4) << LANE_BITS | actor.lane.map_or(NO_LANE, u32::from),
        }
    }

    /// For a stamp of lane 0, the same access in another lane.
    #[inline(always)]
    pub(crate) fn in_lane(self, lane: usize) -> Stamp {
        Stamp { site: self.site + lane as u32, ..self }
    }

    #[inline(always)]
    pub(crate) fn is_none(self) -> bool {
        self.wave == 0
    }

    #[inline(always)]
    pub(crate) fn has_wave_of(self, other: Stamp) -> bool {
        self.wave == other.wave
    }

    #[inline(always)]
    pub(crate) fn has_workgroup_of(self, other: Stamp) -> bool {
        self.wave >> WAVE_BITS == other.wave >> WAVE_BITS
    }

    #[inline(always)]
    pub(crate) fn wave(self) -> WaveId {
        WaveId { workgroup: (self.wave >> WAVE_BITS).wrapping_sub(1), wave: self.wave % (1 << WAVE_BITS) }
    }

    #[inline(always)]
    pub(crate) fn clock(self) -> u32 {
        self.moment >> COHERENCE_BITS
    }

    #[inline(always)]
    pub(crate) fn is_copy(self) -> bool {
        self.moment % (1 << COHERENCE_BITS) == Coherence::Copy as u32
    }

    pub(crate) fn coherence(self) -> Coherence {
        Coherence::ALL[(self.moment % (1 << COHERENCE_BITS)) as usize]
    }

    pub(crate) fn actor(self) -> Actor {
        let lane = self.site % (1 << LANE_BITS);
        Actor {
            instruction: 4 * (self.site >> LANE_BITS),
            wave: self.wave(),
            lane: (lane < NO_LANE).then_some(lane as u8),
        }
    }
}

/// A cell is as large as the alignment of every access so far allows, up to this power of two.
const LARGEST_CELL_BITS: u32 = 4;

#[derive(Clone)]
pub(crate) struct Shadow {
    pub(crate) cell_bits: u32,
    /// By cell. Each list stays empty until an access of its kind comes.
    pub(crate) writes: Vec<Stamp>,
    /// The latest read, and one of another wave.
    pub(crate) reads: Vec<[Stamp; 2]>,
}

impl Default for Shadow {
    fn default() -> Shadow {
        Shadow { cell_bits: LARGEST_CELL_BITS, writes: Vec::new(), reads: Vec::new() }
    }
}

fn split<T: Copy>(cells: &[T], parts: usize) -> Vec<T> {
    cells.iter().flat_map(|&cell| std::iter::repeat_n(cell, parts)).collect()
}

impl Shadow {
    /// Makes room for an access to a storage of `size` bytes, whose offsets and length are multiples of `1 << alignment`.
    #[inline]
    pub(crate) fn prepare(&mut self, size: usize, alignment: u32, is_write: bool) {
        if alignment < self.cell_bits {
            let parts = 1 << (self.cell_bits - alignment);
            *self =
                Shadow { cell_bits: alignment, writes: split(&self.writes, parts), reads: split(&self.reads, parts) };
        }
        let cells = size.next_multiple_of(1 << LARGEST_CELL_BITS) >> self.cell_bits;
        if is_write && self.writes.is_empty() {
            self.writes = vec![Stamp::default(); cells];
        } else if !is_write && self.reads.is_empty() {
            self.reads = vec![Default::default(); cells];
        }
    }

    #[inline(always)]
    pub(crate) fn cells(&self, offset: u32, bytes: u32) -> Range<usize> {
        (offset >> self.cell_bits) as usize..((offset + bytes) >> self.cell_bits) as usize
    }

    #[inline(always)]
    pub(crate) fn note_read(&mut self, cell: usize, read: Stamp) {
        let [latest, other] = self.reads[cell];
        // A read by another workgroup is worth more than one that this workgroup's next barrier will order.
        let keeps_other = latest.has_workgroup_of(read) && !other.is_none() && !other.has_workgroup_of(read);
        self.reads[cell] = [read, if latest.has_wave_of(read) || keeps_other { other } else { latest }];
    }

    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&self.writes[..]) + size_of_val(&self.reads[..])
    }

    pub(crate) fn writer(&self, offset: usize) -> Option<Actor> {
        self.writes.get(offset >> self.cell_bits).filter(|stamp| !stamp.is_none()).map(|stamp| stamp.actor())
    }

    /// Takes over the writes of a shadow of the same bytes, none of which this one has written.
    pub(crate) fn absorb_writes(&mut self, other: &Shadow, size: usize) {
        if other.writes.is_empty() {
            return;
        }
        self.prepare(size, other.cell_bits, true);
        let parts = self.writes.chunks_mut(1 << (other.cell_bits - self.cell_bits));
        for (own, &stamp) in parts.zip(&other.writes).filter(|(_, stamp)| !stamp.is_none()) {
            own.fill(stamp);
        }
    }
}
