//! Bytes that a kernel can write, with what is known of their past: a page of a buffer, an LDS, or a wave's scratch.

use std::ops::Range;

use super::Touch;
use crate::checks::{Recent, Shadow};

pub(crate) const WRITTEN: u8 = 1;
/// Only a run that shares out its workgroups sets this, to see afterwards whether the shares were independent.
pub(crate) const READ: u8 = 2;

#[derive(Clone, Default)]
pub(crate) struct Storage {
    pub(crate) bytes: Vec<u8>,
    /// [`WRITTEN`] and [`READ`] for each byte.
    pub(crate) marks: Vec<u8>,
    pub(crate) shadow: Shadow,
    /// Only an LDS uses this.
    pub(crate) recent: Recent,
}

impl Storage {
    pub(crate) fn zeroed(size: usize) -> Storage {
        Storage { bytes: vec![0; size], marks: vec![0; size], ..Storage::default() }
    }

    pub(crate) fn grow_to(&mut self, size: usize) {
        if self.bytes.len() < size {
            self.bytes.resize(size, 0);
            self.marks.resize(size, 0);
        }
    }

    pub(crate) fn footprint(&self) -> usize {
        self.bytes.len() + self.marks.len() + self.shadow.footprint()
    }

    #[inline(always)]
    pub(crate) fn mark(&mut self, touch: Touch, mark: u8) {
        touch.each_span(
            #[inline(always)]
            |_, offset, length| self.marks[offset..offset + length].iter_mut().for_each(|marks| *marks |= mark),
        );
    }

    /// The lanes that meet a byte which nothing has written. `range` is that of the touch.
    #[inline(always)]
    pub(crate) fn unwritten_lanes(&self, touch: Touch, range: Range<usize>) -> u64 {
        // A look at a short range as a whole is quicker than one at each lane's bytes.
        const SHORT_RANGE: usize = 2048;
        let is_written = |marks: &[u8]| marks.iter().fold(WRITTEN, |all, marks| all & marks) != 0;
        let mut lanes = 0;
        if range.len() <= SHORT_RANGE && is_written(&self.marks[range]) {
            return 0;
        }
        touch.each_span(
            #[inline(always)]
            |lane, offset, length| lanes |= u64::from(!is_written(&self.marks[offset..offset + length])) << lane,
        );
        lanes
    }

    /// Takes over what another share of the workgroups has written to its copy of this page. `false` if one of the two
    /// has touched a byte that the other wrote, so that their order matters.
    pub(crate) fn absorb(&mut self, other: &Storage) -> bool {
        let clashes = |(&own, &other): (&u8, &u8)| (own != 0) & (other != 0) & ((own | other) & WRITTEN != 0);
        if self.marks.iter().zip(&other.marks).fold(false, |any, pair| any | clashes(pair)) {
            return false;
        }
        for ((byte, marks), (&new, &new_marks)) in
            self.bytes.iter_mut().zip(&mut self.marks).zip(other.bytes.iter().zip(&other.marks))
        {
            *byte = if new_marks & WRITTEN != 0 { new } else { *byte };
            *marks |= new_marks;
        }
        self.shadow.absorb_writes(&other.shadow, self.bytes.len());
        true
    }
}
