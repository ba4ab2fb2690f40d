//! The bytes that each wave touches in one access, and where two accesses meet.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::lds_report::Addresses;

/// Addresses are signed here, since code may add an offset to one that is below 0.
pub(super) struct Footprint {
    pub(super) addresses: Arc<Addresses>,
    /// Each address with a work-item that has it, in rising order, once for each wave.
    starts: Vec<(i64, u32)>,
    /// A bit for each wave that has a lane on.
    pub(super) waves: u32,
}

/// A footprint with an instruction's offset and width, for some of its waves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Extent {
    pub(super) offset: i32,
    pub(super) bytes: u32,
    pub(super) waves: u32,
}

impl Footprint {
    /// Addresses from `limit` on lie beyond any LDS. Kernels use them to drop a write, or to read zeros.
    pub(super) fn new(addresses: Addresses, limit: u32) -> Footprint {
        let lane_bits = addresses.wave_size.trailing_zeros();
        let starts = (0..).zip(&addresses.lanes).filter_map(|(item, lane)| Some((i64::from((*lane)? as i32), item)));
        let mut starts = Vec::from_iter(starts.filter(|start| start.0.abs() < limit.into()));
        starts.sort_unstable();
        starts.dedup_by_key(|start| (start.0, start.1 >> lane_bits));
        let waves = starts.iter().fold(0, |waves, start| waves | 1 << (start.1 >> lane_bits));
        Footprint { addresses: Arc::new(addresses), starts, waves }
    }

    pub(super) fn wave_of(&self, item: u32) -> u32 {
        item >> self.addresses.wave_size.trailing_zeros()
    }

    /// The lowest and the highest address.
    pub(super) fn bounds(&self) -> Range<i64> {
        self.starts.first().zip(self.starts.last()).map_or(0..0, |(first, last)| first.0..last.0)
    }

    fn starts_of(&self, extent: Extent) -> impl Iterator<Item = (i64, u32)> {
        let present = self.starts.iter().filter(move |start| extent.waves >> self.wave_of(start.1) & 1 != 0);
        present.map(move |&(address, item)| (address + i64::from(extent.offset), item))
    }

    /// Two work-items that touch one byte, from one wave or else from different ones.
    pub(super) fn meeting(
        &self,
        own: Extent,
        (other, extent): (&Footprint, Extent),
        in_one_wave: bool,
    ) -> Option<[u32; 2]> {
        let mut passed = 0;
        self.starts_of(own).find_map(|(start, item)| {
            let start = start - i64::from(extent.offset);
            passed +=
                other.starts[passed..].iter().take_while(|other| other.0 + i64::from(extent.bytes) <= start).count();
            let mut near = other.starts[passed..].iter().take_while(|other| other.0 < start + i64::from(own.bytes));
            let is_wanted = |wave: u32| extent.waves >> wave & 1 != 0 && (wave == self.wave_of(item)) == in_one_wave;
            near.find(|other| is_wanted(self.wave_of(other.1))).map(|other| [item, other.1])
        })
    }

    /// The first byte that a work-item touches.
    pub(super) fn start_of(&self, item: u32, extent: Extent) -> i64 {
        i64::from(self.addresses.lanes[item as usize].unwrap_or(0) as i32) + i64::from(extent.offset)
    }

    /// The unbroken run of bytes around `byte` that a work-item's wave touches.
    pub(super) fn run_around(&self, byte: i64, item: u32, extent: Extent) -> RangeInclusive<i64> {
        let mut run = i64::MIN..=i64::MIN;
        for (start, _) in self.starts_of(Extent { waves: 1 << self.wave_of(item), ..extent }) {
            let is_joined = start <= run.end() + 1;
            if !is_joined && start > byte {
                break;
            }
            run = if is_joined { *run.start() } else { start }..=start + i64::from(extent.bytes) - 1;
        }
        run
    }
}
