//! The accesses to an LDS that no barrier has yet ordered for all waves, each as one range of bytes.
//!
//! Nearly every access lies apart from all of these that are not ordered before it, which a few comparisons show. Only
//! the rest need a look at each lane's cells. A read is not even stamped on its cells until a write comes near it.

use std::ops::Range;

use super::{Horizon, Shadow, Stamp};
use crate::lanes::{LANES, each_lane};

/// Past this many, writes of one wave are kept as one range.
const MOST_WRITES: usize = 32;
/// Past this many, reads are stamped on their cells.
const MOST_READS: usize = 512;

/// An access, and the bytes from its first to its last.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) stamp: Stamp,
    pub(crate) bytes: Range<usize>,
}

impl Span {
    #[inline(always)]
    fn overlaps(&self, other: &Span) -> bool {
        (self.bytes.start < other.bytes.end) & (other.bytes.start < self.bytes.end)
    }
}

#[derive(Clone)]
pub(crate) struct UnstampedRead {
    pub(crate) span: Span,
    pub(crate) lanes: u64,
    pub(crate) bytes_per_lane: u32,
    pub(crate) offsets: [u32; LANES],
}

impl UnstampedRead {
    fn stamp_on(&self, shadow: &mut Shadow, size: usize) {
        let all_bits = each_lane(self.lanes).fold(self.bytes_per_lane, |all, lane| all | self.offsets[lane]);
        shadow.prepare(size, all_bits.trailing_zeros(), false);
        for lane in each_lane(self.lanes) {
            for cell in shadow.cells(self.offsets[lane], self.bytes_per_lane) {
                shadow.note_read(cell, self.span.stamp.in_lane(lane));
            }
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Recent {
    /// These are stamped on their cells too.
    writes: Vec<Span>,
    reads: Vec<UnstampedRead>,
}

impl Recent {
    /// Whether a write that is not ordered before an access may have touched the same bytes.
    #[inline(always)]
    pub(crate) fn may_clash(&self, access: &Span, is_ordered: impl Fn(Stamp) -> bool) -> bool {
        self.writes.iter().any(|write| write.overlaps(access) && !is_ordered(write.stamp))
    }

    /// `size` is that of the LDS.
    #[inline(always)]
    pub(crate) fn add_read(&mut self, read: UnstampedRead, shadow: &mut Shadow, size: usize) {
        if self.reads.len() == MOST_READS {
            self.reads.drain(..).for_each(|read| read.stamp_on(shadow, size));
        }
        self.reads.push(read);
    }

    /// Stamps the reads that the write may race with, so that a look at its cells finds them.
    #[inline(always)]
    pub(crate) fn add_write(
        &mut self,
        write: Span,
        is_ordered: impl Fn(Stamp) -> bool,
        shadow: &mut Shadow,
        size: usize,
    ) {
        let may_race = |read: &mut UnstampedRead| read.span.overlaps(&write) && !is_ordered(read.span.stamp);
        self.reads.extract_if(.., may_race).for_each(|read| read.stamp_on(shadow, size));
        let is_full = self.writes.len() >= MOST_WRITES;
        let is_alike = |other: &&mut Span| {
            is_full && other.stamp.has_wave_of(write.stamp) && other.stamp.is_copy() == write.stamp.is_copy()
        };
        match self.writes.iter_mut().rfind(is_alike) {
            Some(other) => {
                let bytes = other.bytes.start.min(write.bytes.start)..other.bytes.end.max(write.bytes.end);
                *other = Span { bytes, ..write };
            }
            None => self.writes.push(write),
        }
    }

    /// All waves have passed a barrier with these horizons.
    pub(crate) fn forget_before(&mut self, horizons: &[Horizon]) {
        let is_past = |stamp: Stamp, writes: bool| horizons[stamp.wave().wave as usize].covers(stamp, writes);
        self.writes.retain(|write| !is_past(write.stamp, true));
        self.reads.retain(|read| !is_past(read.span.stamp, false));
    }
}
