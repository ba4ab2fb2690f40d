//! What happens where some lanes meet one storage: the checks, the transfer, and the notes that it leaves.

use amdgcn_semantics::Element;
use amdgcn_semantics::memory::{Action, AtomicOp, Scope};

use crate::code::Access;
use crate::device::Record;
use crate::lanes::each_lane;
use crate::memory::{READ, Storage, Touch, WRITTEN};
use crate::{Actor, Fault, Observer, Place, Region, Wave};

pub(super) struct Visit<'a> {
    pub(super) access: &'a Access,
    pub(super) touch: Touch<'a>,
    pub(super) region: Region,
    /// Where the storage starts in its region.
    pub(super) start: u64,
    /// The launch has put nothing in the region.
    pub(super) starts_unwritten: bool,
    pub(super) wave: &'a mut Wave,
    pub(super) record: &'a mut Record,
}

vectorised! {
    /// With no storage, the visit is to the wave's scratch memory.
    pub(super) fn visit<'o>(visitor: &mut Visit, storage: Option<&mut Storage>, observer: Option<&mut (dyn Observer + 'o)>) {
        let mut scratch = None;
        let storage = storage.unwrap_or_else(|| scratch.insert(std::mem::take(&mut visitor.wave.scratch)));
        visitor.run(storage, observer);
        if let Some(scratch) = scratch {
            visitor.wave.scratch = scratch;
        }
    }
}

impl Access {
    /// Whether it sees what other workgroups have written, and lets them see what it writes.
    #[inline(always)]
    pub(super) fn is_coherent(&self) -> bool {
        self.scope == Scope::Device
    }
}

impl<'a> Visit<'a> {
    #[inline(always)]
    pub(super) fn new(
        access: &'a Access,
        touch: Touch<'a>,
        region: Region,
        wave: &'a mut Wave,
        record: &'a mut Record,
    ) -> Self {
        Visit { access, touch, region, start: 0, starts_unwritten: true, wave, record }
    }

    pub(super) fn actor(&self, lane: usize) -> Actor {
        self.wave.actor(self.access.instruction, self.access.lanes.map(|_| lane))
    }

    /// For an offset in the storage.
    pub(super) fn place(&self, offset: usize) -> Place {
        let wave_size = self.wave.registers.wave_size;
        let offset = if self.region == Region::Scratch { offset / (4 * wave_size) * 4 + offset % 4 } else { offset };
        Place { region: self.region, offset: (self.start + offset as u64) as i64 }
    }

    #[inline(always)]
    fn run(&mut self, storage: &mut Storage, observer: Option<&mut (dyn Observer + '_)>) {
        let (access, touch) = (self.access, self.touch);
        let is_shared = !matches!(self.region, Region::Lds | Region::Scratch);
        if touch.lanes == 0 {
            return;
        }
        let range = touch.range();
        if self.record.checks && self.region != Region::Scratch {
            self.check_races(storage, range.clone());
        }
        let may_be_unwritten = self.starts_unwritten && self.record.looks_for_unwritten();
        let unwritten =
            if may_be_unwritten && access.action != Action::Store { storage.unwritten_lanes(touch, range) } else { 0 };
        let rows = &mut self.wave.registers.rows;
        match access.action {
            _ if unwritten != 0 => self.meet_unwritten(storage, unwritten),
            Action::Load => touch.load(&storage.bytes, &mut rows[access.result.into()..]),
            Action::Store => touch.store(&mut storage.bytes, &rows[access.data.0.into()..]),
            Action::Atomic(op, element) => self.update(storage, op, element),
        }
        if access.action == Action::Load {
            if is_shared && self.record.is_share {
                storage.mark(touch, READ);
            }
            return;
        }
        self.record.changes += u64::from(access.action == Action::Store);
        if is_shared || may_be_unwritten {
            storage.mark(touch, WRITTEN);
        }
        if let Some(observer) = observer {
            for lane in each_lane(touch.lanes) {
                observer.stored(self.actor(lane), self.place(touch.offsets[lane] as usize), touch.piece.bytes);
            }
        }
    }

    /// Does a load or an atomic of which some lanes meet bytes that nothing wrote. Those read as zeros, or as the poison.
    #[inline(never)]
    fn meet_unwritten(&mut self, storage: &mut Storage, lanes: u64) {
        let touch = self.touch;
        let bytes_of = |lane: usize| (touch.offsets[lane] as usize..).take(touch.piece.bytes as usize);
        let unwritten =
            |marks: &[u8], lane: usize| Vec::from_iter(bytes_of(lane).filter(|&at| marks[at] & WRITTEN == 0));
        let lane = lanes.trailing_zeros() as usize;
        let place = self.place(unwritten(&storage.marks, lane)[0]);
        self.record.unwritten_reads.add(self.actor(lane), Fault::UnwrittenMemory { place });
        let poison = self.record.poison.filter(|it| it.instruction.is_none_or(|only| only == self.access.instruction));
        let fill = |storage: &mut Storage, byte: u8| {
            for at in each_lane(if poison.is_some() { lanes } else { 0 }).flat_map(bytes_of) {
                if storage.marks[at] & WRITTEN == 0 {
                    storage.bytes[at] = byte;
                }
            }
        };
        fill(storage, poison.map_or(0, |poison| poison.byte));
        if let Action::Atomic(op, element) = self.access.action {
            self.update(storage, op, element);
        } else {
            touch.load(&storage.bytes, &mut self.wave.registers.rows[self.access.result.into()..]);
            fill(storage, 0);
        }
    }

    /// The lanes of an atomic take effect one after another, from the lowest.
    #[inline(never)]
    fn update(&mut self, storage: &mut Storage, op: AtomicOp, element: Element) {
        let (access, length) = (self.access, (self.touch.piece.bytes as usize).min(8));
        let (rows, words) = (&mut self.wave.registers.rows, length.div_ceil(4));
        for lane in each_lane(self.touch.lanes) {
            let operand = |position: usize| {
                let own =
                    rows[access.data.0.into()..][..access.data.1.into()].iter().skip(position * words).take(words);
                own.rev().fold(0, |bits, row| bits << 32 | u64::from(row[lane]))
            };
            let bytes = &mut storage.bytes[self.touch.offsets[lane] as usize..][..length];
            let old = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let new = op.apply(element, old, operand(0), operand(1)).to_le_bytes();
            self.record.changes += u64::from(*bytes != new[..length]);
            bytes.copy_from_slice(&new[..length]);
            for (row, shift) in rows[access.result.into()..][..words].iter_mut().zip([0, 32]) {
                row[lane] = (old >> shift) as u32;
            }
        }
    }
}
