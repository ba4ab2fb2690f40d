//! Takes each lane of an access to the memory that its address lies in, and checks its bounds and alignment.

use amdgcn_semantics::memory::Action;

use super::Execution;
use super::visit::{Visit, visit};
use crate::address_space::{FLAT_SCRATCH_BASE, SCRATCH_ADDRESS, nearest_area, region_of};
use crate::code::{Access, Space};
use crate::device::{FAR_LDS_OFFSET, Halt};
use crate::lanes::{LANES, each_lane, first_lane, lanes_where, pairs, plus};
use crate::memory::{PAGE_BYTES, Piece, Touch};
use crate::registers::Value;
use crate::{AccessKind, Contents, Fault, PRIVATE_APERTURE, Place, Region, SHARED_APERTURE};

/// Each lane's address. Lanes with the same high word are in the same region.
pub(super) struct Addresses {
    pub(super) low: [u32; LANES],
    pub(super) high: [u32; LANES],
}

vectorised! {
    pub(super) fn at_addresses(execution: &mut Execution, access: &Access, lanes: u64, addresses: &Addresses, piece: Piece) {
        execution.route(access, lanes, addresses, piece)
    }
}

impl Access {
    pub(super) fn kind(&self) -> AccessKind {
        match self.action {
            Action::Load => AccessKind::Read,
            Action::Store => AccessKind::Write,
            Action::Atomic(..) => AccessKind::Atomic,
        }
    }
}

/// The lanes that end within so many bytes.
#[inline(always)]
fn lanes_within(lanes: u64, offsets: &[u32; LANES], piece: Piece, size: u64) -> u64 {
    let Some(last) = size.checked_sub(piece.bytes.into()) else { return 0 };
    let last = last.min(u32::MAX.into()) as u32;
    let is_any_past = pairs(lanes).fold(false, |any, [low, high]| any | (offsets[low].max(offsets[high]) > last));
    if is_any_past { lanes_where(lanes, offsets, |offset| offset <= last) } else { lanes }
}

impl Execution<'_, '_> {
    /// Serves the usual access in one pass over its lanes: each lane's address is `offset` plus `addend`, and all of them
    /// lie within one area. `false` if they do not, and then nothing has happened.
    #[inline(always)]
    pub(super) fn in_one_area(
        &mut self,
        access: &Access,
        lanes: u64,
        offset: Value,
        addend: u64,
        piece: Piece,
    ) -> bool {
        let (registers, [spread_low, spread_high, ..]) = (&self.wave.registers, &mut self.spare_rows.spreads);
        let (low, high) = (registers.words(offset[0], spread_low), registers.words(offset[1], spread_high));
        let (first_low, first_high) = (low[first_lane(lanes)], high[first_lane(lanes)]);
        let address = (u64::from(first_high) << 32 | u64::from(first_low)).wrapping_add(addend);
        let (number, start) = nearest_area(address >> 32 << 32);
        let size = self.device.areas.get(number).map_or(0, |area| area.size.saturating_sub(start as u64));
        let last = size.checked_sub(piece.bytes.into()).map(|last| last.min(u32::MAX.into()) as u32);
        let (Some(last), addend) = (last.filter(|&last| address as u32 <= last), addend as u32) else { return false };
        // A lane keeps the first lane's high word only if the sum of its low words carries as that lane's does.
        let (least, most) = if (address as u32) < addend { (0, last.min(addend - 1)) } else { (addend, last) };
        let (lowest, span) = (least.wrapping_sub(addend), most - least);
        let strays = |lane: usize| (low[lane].wrapping_sub(lowest) > span) | (high[lane] != first_high);
        // The lanes that are off seldom matter, so they are left out only in a second look.
        if pairs(lanes).fold(false, |any, [one, other]| any | strays(one) | strays(other))
            && each_lane(lanes).any(strays)
        {
            return false;
        }
        let offsets = plus(*low, addend);
        self.within_area(access, number, start as u64, Touch { lanes, offsets: &offsets, piece });
        true
    }

    #[inline(always)]
    fn route(&mut self, access: &Access, mut lanes: u64, addresses: &Addresses, piece: Piece) {
        while lanes != 0 {
            let high = addresses.high[first_lane(lanes)];
            let together = lanes_where(lanes, &addresses.high, |other| other == high);
            lanes &= !together;
            let (touch, start) = (Touch { lanes: together, offsets: &addresses.low, piece }, u64::from(high) << 32);
            match nearest_area(start) {
                (area, start) if area < self.device.areas.len() => self.in_area(access, area, start, touch),
                _ => self.outside_areas(access, start, touch),
            }
        }
    }

    #[inline(never)]
    fn outside_areas(&mut self, access: &Access, start: u64, Touch { lanes, offsets, piece }: Touch) {
        let is_flat = matches!(access.space, Space::Flat);
        if is_flat && start == SHARED_APERTURE {
            self.in_lds(access, lanes, offsets, piece, u32::MAX);
        } else if is_flat && (start == PRIVATE_APERTURE || start >> 58 == FLAT_SCRATCH_BASE >> 58) {
            self.in_own_scratch(access, lanes, offsets, piece);
        } else if start == SCRATCH_ADDRESS {
            let (size, wave_size) = (self.plan.launch.kernel.scratch_bytes, self.wave.registers.wave_size as u32);
            let inside = lanes_within(lanes, offsets, piece, (size.next_multiple_of(4) * wave_size).into());
            let unswizzled = |offset: u32| offset / (4 * wave_size) * 4 + offset % 4;
            let place = |lane: usize| Place { region: Region::Scratch, offset: unswizzled(offsets[lane]).into() };
            self.refuse(access, lanes & !inside, piece, size.into(), place);
            self.in_scratch(access, inside, offsets, piece);
        } else {
            let place =
                |lane: usize| Place { region: Region::Unmapped, offset: (start | u64::from(offsets[lane])) as i64 };
            self.refuse(access, lanes, piece, 0, place);
        }
    }

    /// The offsets count from `start`, which counts from the area's first byte.
    #[inline(always)]
    fn in_area(&mut self, access: &Access, number: usize, start: i64, touch: Touch) {
        let size = self.device.areas[number].size;
        let inside = lanes_within(touch.lanes, touch.offsets, touch.piece, size.saturating_sub(start as u64));
        let place = |lane: usize| Place { region: region_of(number), offset: start + i64::from(touch.offsets[lane]) };
        self.refuse(access, touch.lanes & !inside, touch.piece, size, place);
        self.within_area(access, number, start as u64, Touch { lanes: inside, ..touch });
    }

    #[inline(always)]
    fn within_area(&mut self, access: &Access, number: usize, start: u64, touch: Touch) {
        self.wave.spaces.memory = true;
        let area = &mut self.device.areas[number];
        match &area.contents {
            _ if touch.lanes == 0 => {}
            Contents::Bytes(bytes) if !area.is_paged && access.action == Action::Load && !access.is_coherent() => {
                area.has_unrecorded_reads = true;
                touch.load(&bytes[start as usize..], &mut self.wave.registers.rows[access.result.into()..]);
            }
            _ => in_pages(self, access, number, start, touch),
        }
    }

    #[inline(always)]
    fn in_pages(&mut self, access: &Access, number: usize, start: u64, mut touch: Touch) {
        let (region, Touch { offsets, piece, .. }) = (region_of(number), touch);
        if access.is_coherent() && access.action != Action::Store {
            let flag = (number as u64) << 40 | (start + u64::from(offsets[first_lane(touch.lanes)]));
            self.wave.turn.polls |= std::mem::replace(&mut self.wave.turn.last_flag, flag) == flag;
        }
        if matches!(access.action, Action::Atomic(..)) {
            let place = |lane: usize| Place { region, offset: (start + u64::from(offsets[lane])) as i64 };
            touch.lanes = self.aligned_lanes(access, touch, piece.bytes, place);
            // Nearly every kernel with atomics on global memory passes values between workgroups with them.
            if self.device.record.is_share {
                self.device.record.halt_for(Halt::NotIndependent);
            }
        }
        let (area, record) = (&mut self.device.areas[number], &mut self.device.record);
        if !area.is_paged && access.action == Action::Load {
            return self.load_unpaged(access, number, start, touch);
        } else if !area.is_paged && area.has_unrecorded_reads && (record.checks || record.is_share) {
            record.halt_for(Halt::UnrecordedReads(number));
        }
        area.is_paged = true;
        let straddling = lanes_where(touch.lanes, offsets, |offset| offset % PAGE_BYTES + piece.bytes > PAGE_BYTES);
        self.page_by_page(access, number, start, Touch { lanes: touch.lanes & !straddling, ..touch });
        for lane in each_lane(straddling) {
            for (at, piece) in piece.parts(if offsets[lane] % 4 == 0 { 4 } else { 1 }) {
                let offset = start + u64::from(offsets[lane]) + u64::from(at);
                let touch = Touch { lanes: 1 << lane, offsets: &[offset as u32; LANES], piece };
                self.page_by_page(access, number, offset & !u64::from(u32::MAX), touch);
            }
        }
    }

    /// No lane lies on two pages.
    #[inline(always)]
    fn page_by_page(&mut self, access: &Access, number: usize, start: u64, Touch { mut lanes, offsets, piece }: Touch) {
        let mut in_page = *offsets;
        in_page.iter_mut().for_each(|offset| *offset %= PAGE_BYTES);
        while lanes != 0 && self.device.record.halt.is_none() {
            let page = offsets[first_lane(lanes)] / PAGE_BYTES;
            let together = lanes_where(lanes, offsets, |offset| offset / PAGE_BYTES == page);
            lanes &= !together;
            let (area, start) = (&mut self.device.areas[number], start + u64::from(page * PAGE_BYTES));
            let starts_unwritten = matches!(area.contents, Contents::Unwritten);
            let (storage, footprint) = area.page_mut((start / u64::from(PAGE_BYTES)) as u32);
            let touch = Touch { lanes: together, offsets: &in_page, piece };
            let mut visitor = Visit::new(access, touch, region_of(number), self.wave, &mut self.device.record);
            (visitor.start, visitor.starts_unwritten) = (start, starts_unwritten);
            visit(&mut visitor, Some(storage), self.observer.as_deref_mut());
            self.device.record.spare_bytes -= (storage.footprint() - footprint) as i64;
            if self.device.record.spare_bytes < 0 {
                self.report(access.instruction, None, Fault::MemoryLimit);
            }
        }
    }

    #[inline(never)]
    fn load_unpaged(&mut self, access: &Access, number: usize, start: u64, touch: Touch) {
        let (area, rows) = (&mut self.device.areas[number], &mut self.wave.registers.rows[access.result.into()..]);
        area.has_unrecorded_reads = true;
        if let Contents::Bytes(bytes) = &area.contents {
            return touch.load(&bytes[start as usize..], rows);
        }
        let mut bytes = [0; 64];
        for lane in each_lane(touch.lanes) {
            area.contents.fill(start + u64::from(touch.offsets[lane]), &mut bytes[..touch.piece.bytes as usize]);
            Touch { lanes: 1 << lane, offsets: &[0; LANES], ..touch }.load(&bytes, rows);
        }
    }

    #[inline(always)]
    pub(super) fn in_lds(&mut self, access: &Access, lanes: u64, offsets: &[u32; LANES], piece: Piece, limit: u32) {
        let size = (self.lds.bytes.len() as u64).min(limit.into());
        let place = |lane: usize| Place { region: Region::Lds, offset: (offsets[lane] as i32).into() };
        let mut touch = Touch { lanes: lanes_within(lanes, offsets, piece, size), offsets, piece };
        if lanes != touch.lanes {
            let far = lanes_where(lanes & !touch.lanes, offsets, |offset| offset >= FAR_LDS_OFFSET);
            self.refuse(access, lanes & !touch.lanes & !far, piece, size, place);
            self.refuse(access, far, piece, size, place);
            self.in_lds_in_part(access, Touch { lanes: lanes & !touch.lanes, ..touch }, size);
        }
        // From gfx9 on, ROCm lets the LDS take plain accesses at any address.
        if matches!(access.action, Action::Atomic(..)) || self.plan.launch.target.generation() < 9 {
            touch.lanes = self.aligned_lanes(access, touch, piece.bytes.next_power_of_two(), place);
        }
        self.wave.spaces.lds = true;
        self.visit_lds(access, touch);
    }

    #[inline(always)]
    fn visit_lds(&mut self, access: &Access, touch: Touch) {
        if access.action == Action::Load && !self.device.record.looks_for_unwritten() {
            return touch.load(&self.lds.bytes, &mut self.wave.registers.rows[access.result.into()..]);
        }
        let mut visitor = Visit::new(access, touch, Region::Lds, self.wave, &mut self.device.record);
        visit(&mut visitor, Some(self.lds), self.observer.as_deref_mut());
    }

    /// The LDS checks the range of each word by itself.
    #[cold]
    fn in_lds_in_part(&mut self, access: &Access, touch: Touch, size: u64) {
        let starts_inside = lanes_within(touch.lanes, touch.offsets, Piece::whole(4), size);
        for (at, piece) in touch.piece.parts(4).filter(|_| !matches!(access.action, Action::Atomic(..))) {
            let offsets = &plus(*touch.offsets, at);
            self.visit_lds(access, Touch { lanes: lanes_within(starts_inside, offsets, piece, size), offsets, piece });
        }
    }

    /// The offsets are into the whole wave's scratch memory, and lie within it.
    pub(super) fn in_scratch(&mut self, access: &Access, lanes: u64, offsets: &[u32; LANES], piece: Piece) {
        let end = each_lane(lanes).map(|lane| offsets[lane] + piece.bytes).max();
        let before = self.wave.scratch.footprint();
        self.wave.scratch.grow_to(end.unwrap_or(0) as usize);
        self.wave.spaces.memory = true;
        self.device.record.spare_bytes -= (self.wave.scratch.footprint() - before) as i64;
        if self.device.record.spare_bytes < 0 {
            self.report(access.instruction, None, Fault::MemoryLimit);
        }
        let touch = Touch { lanes, offsets, piece };
        let mut visitor = Visit::new(access, touch, Region::Scratch, self.wave, &mut self.device.record);
        visit(&mut visitor, None, self.observer.as_deref_mut());
    }

    /// The other lanes are reported and dropped.
    fn aligned_lanes(&mut self, access: &Access, touch: Touch, alignment: u32, place: impl Fn(usize) -> Place) -> u64 {
        let misaligned = lanes_where(touch.lanes, touch.offsets, |offset| offset & (alignment - 1) != 0);
        if let Some(lane) = each_lane(misaligned).next() {
            let fault = Fault::Misaligned { place: place(lane), kind: access.kind(), alignment };
            self.report(access.instruction, access.lanes.map(|_| lane), fault);
            self.drop_lanes(access, misaligned, touch.piece);
        }
        touch.lanes & !misaligned
    }

    /// Reports and drops the lanes that reach outside a region of `size` bytes, if there are any.
    #[inline(always)]
    pub(super) fn refuse(
        &mut self,
        access: &Access,
        lanes: u64,
        piece: Piece,
        size: u64,
        place: impl Fn(usize) -> Place,
    ) {
        if lanes != 0 {
            let lane = first_lane(lanes);
            let fault = Fault::OutOfBounds { place: place(lane), kind: access.kind(), bytes: piece.bytes, size };
            self.report(access.instruction, access.lanes.map(|_| lane), fault);
            self.drop_lanes(access, lanes, piece);
        }
    }

    /// These lanes store nothing, and load zeros.
    #[inline(never)]
    pub(super) fn drop_lanes(&mut self, access: &Access, lanes: u64, piece: Piece) {
        if access.action != Action::Store {
            let rows = &mut self.wave.registers.rows[access.result.into()..];
            Touch { lanes, offsets: &[0; LANES], piece }.load(&[0; 64], rows);
        }
    }
}

vectorised! {
    fn in_pages(execution: &mut Execution, access: &Access, number: usize, start: u64, touch: Touch) {
        execution.in_pages(access, number, start, touch)
    }
}
