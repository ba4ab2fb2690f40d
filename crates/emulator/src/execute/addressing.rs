//! Works out where each lane of an access goes.

use amdgcn_semantics::memory::{Action, Resource, scratch_offset};

use super::Execution;
use super::routing::{Addresses, at_addresses};
use crate::address_space::nearest_area;
use crate::code::{Access, Space};
use crate::lanes::{LANES, each_lane, lanes_where, plus};
use crate::memory::Piece;
use crate::registers::{Registers, Value, Word};
use crate::{Contents, Fault, Place, Region};

vectorised! {
    pub(super) fn perform(execution: &mut Execution, access: &Access) {
        execution.perform(access)
    }
}

impl Addresses {
    #[inline(never)]
    fn of(registers: &Registers, [low, high]: Value, addend: u64) -> Addresses {
        let (low, mut high) = (plus(registers.row(low), addend as u32), registers.row(high));
        for lane in 0..LANES {
            high[lane] =
                high[lane].wrapping_add((addend >> 32) as u32).wrapping_add((low[lane] < addend as u32).into());
        }
        Addresses { low, high }
    }
}

impl Execution<'_, '_> {
    #[inline(always)]
    fn perform(&mut self, access: &Access) {
        let registers = &self.wave.registers;
        let Some(lanes) = access.lanes else { return self.perform_scalar(access) };
        let lanes = registers.wide(lanes) & registers.all_lanes();
        if access.components.is_some() {
            return self.perform_formatted(access, lanes);
        }
        self.in_space(access, lanes, Piece::whole(access.bytes));
        if let Some(transpose) = access.transpose {
            self.transpose(access, transpose);
        }
    }

    #[inline(always)]
    fn in_space(&mut self, access: &Access, lanes: u64, piece: Piece) {
        let registers = &self.wave.registers;
        let base = registers.wide(access.base).wrapping_add_signed(access.constant);
        match access.space {
            Space::Global | Space::Flat => self.at_sums(access, lanes, access.offset, base, piece),
            Space::Lds { limit } => {
                let limit = limit.map_or(u32::MAX, |limit| registers.scalar(limit));
                self.in_lds(access, lanes, &plus(registers.row(access.offset[0]), base as u32), piece, limit);
            }
            Space::Scratch => {
                self.in_own_scratch(access, lanes, &plus(registers.row(access.offset[0]), base as u32), piece)
            }
            Space::Buffer { .. } => in_buffer(self, access, lanes, piece),
        }
    }

    /// Each lane's address is its `offset` plus `addend`.
    #[inline(always)]
    fn at_sums(&mut self, access: &Access, lanes: u64, offset: Value, addend: u64, piece: Piece) {
        if !self.in_one_area(access, lanes, offset, addend, piece) {
            at_addresses(self, access, lanes, &Addresses::of(&self.wave.registers, offset, addend), piece);
        }
    }

    /// The hardware ignores the two lowest bits of a scalar load's address, unless it loads less than a word.
    #[inline(never)]
    fn perform_scalar(&mut self, access: &Access) {
        let (registers, words) = (&mut self.wave.registers, access.bytes.div_ceil(4) as u16);
        if matches!((&access.space, access.action), (Space::Global, Action::Load)) {
            let address = registers.wide(access.base).wrapping_add(registers.wide(access.offset));
            let address = address.wrapping_add_signed(access.constant);
            let aligned = address & !u64::from(access.bytes.min(4) - 1);
            if aligned != address {
                let (place, alignment) = (self.place_of(address), access.bytes.min(4));
                self.report(access.instruction, None, Fault::Misaligned { place, kind: access.kind(), alignment });
            }
            if self.load_scalars_quickly(access, aligned) {
                return;
            }
            self.load_scalars(access, aligned);
        } else {
            self.in_space(access, 1, Piece::whole(access.bytes));
        }
        let registers = &mut self.wave.registers;
        for word in 0..words {
            registers.set_scalar(access.scalar_result + word, registers.lane(Word::Row(access.result + word), 0));
        }
    }

    /// Serves a load of whole words from an input. `false` if the load is anything else.
    fn load_scalars_quickly(&mut self, access: &Access, address: u64) -> bool {
        let (area, offset) = nearest_area(address);
        let Some(area) = self.device.areas.get_mut(area).filter(|area| !area.is_paged) else { return false };
        let Contents::Bytes(bytes) = &area.contents else { return false };
        let bytes = bytes.get(offset as usize..).and_then(|rest| rest.get(..access.bytes as usize));
        let Some(bytes) = bytes.filter(|bytes| bytes.len() >= 4) else { return false };
        for (scalar, &word) in (access.scalar_result..).zip(bytes.as_chunks().0) {
            self.wave.registers.set_scalar(scalar, u32::from_le_bytes(word));
        }
        area.has_unrecorded_reads = true;
        true
    }

    /// Compilers widen a scalar load up to a size that its address is aligned to, since that cannot cross into another
    /// page. So a load that starts within a region may end in the rest of an aligned block, and gets zeros there.
    fn load_scalars(&mut self, access: &Access, address: u64) {
        let (area, offset) = nearest_area(address);
        let size = self.device.areas.get(area).map_or(0, |area| area.size);
        let block = if area == crate::address_space::area_of(Region::Arguments).unwrap_or(0) { 64 } else { 16 };
        let (end, mut piece) = ((offset as u64).saturating_add(access.bytes.into()), Piece::whole(access.bytes));
        if (offset as u64) < size && end > size && end <= size.next_multiple_of(block) {
            self.drop_lanes(access, 1, piece);
            piece.bytes = (size - offset as u64) as u32;
        }
        let addresses = Addresses { low: [address as u32; LANES], high: [(address >> 32) as u32; LANES] };
        at_addresses(self, access, 1, &addresses, piece);
    }

    fn place_of(&self, address: u64) -> Place {
        match nearest_area(address) {
            (area, offset) if area < self.device.areas.len() => {
                Place { region: crate::address_space::region_of(area), offset }
            }
            _ => Place { region: Region::Unmapped, offset: address as i64 },
        }
    }

    /// A lane's words lie apart from each other, among those of the other lanes.
    #[inline(never)]
    pub(super) fn in_own_scratch(&mut self, access: &Access, lanes: u64, offsets: &[u32; LANES], piece: Piece) {
        let last = self.plan.launch.kernel.scratch_bytes.next_multiple_of(4).checked_sub(piece.bytes);
        let inside = lanes_where(lanes, offsets, |offset| Some(offset) <= last);
        let size = self.plan.launch.kernel.scratch_bytes.into();
        let place = |lane: usize| Place { region: Region::Scratch, offset: (offsets[lane] as i32).into() };
        self.refuse(access, lanes & !inside, piece, size, place);
        let wave_size = self.wave.registers.wave_size;
        let is_aligned = lanes_where(inside, offsets, |offset| offset % 4 + piece.bytes.min(4) > 4) == 0;
        for (at, part) in piece.parts(if is_aligned { 4 } else { 1 }) {
            let swizzled =
                std::array::from_fn(|lane| scratch_offset(offsets[lane].wrapping_add(at), lane, wave_size) as u32);
            self.in_scratch(access, inside, &swizzled, part);
        }
    }

    pub(super) fn resource(&self, access: &Access) -> Option<Resource> {
        let Space::Buffer { resource, index, .. } = access.space else { return None };
        let words = resource.map(|word| self.wave.registers.scalar(word));
        let needs_format = access.components.is_none_or(|components| components.format.is_none());
        Some(self.plan.resource_layout.read(words, access.lanes.is_none(), index.is_some(), needs_format))
    }

    #[inline(always)]
    fn in_buffer(&mut self, access: &Access, mut lanes: u64, piece: Piece) {
        let (Some(resource), &Space::Buffer { index, address, .. }) = (self.resource(access), &access.space) else {
            return;
        };
        let registers = &self.wave.registers;
        let scalar_offset = registers.scalar(access.base[0]);
        let base = resource.base + u64::from(scalar_offset);
        if let Some(address) = address {
            let addresses = Addresses::of(registers, address, base.wrapping_add_signed(access.constant));
            return at_addresses(self, access, lanes, &addresses, piece);
        }
        let (offsets, indices) = (registers.row(access.offset[0]), registers.row(index.unwrap_or(Word::ZERO)));
        // The lanes that end well within a plain run of bytes need no closer look.
        if let Some(size) = resource.plain_size().filter(|_| index.is_none() && access.constant >= 0) {
            let reach = u64::from(scalar_offset) + access.constant as u64 + u64::from(piece.bytes);
            if let Some(last) = size.min(u32::MAX.into()).checked_sub(reach) {
                let inside = lanes_where(lanes, &offsets, |offset| offset <= last as u32);
                self.at_sums(access, inside, [access.offset[0], Word::ZERO], base + access.constant as u64, piece);
                lanes &= !inside;
            }
        }
        let is_indivisible = matches!(access.action, Action::Atomic(..)) || access.components.is_some();
        for (at, part) in piece.parts(if is_indivisible { piece.bytes.max(1) } else { 4 }).filter(|_| lanes != 0) {
            let (mut addresses, mut inside) = (Addresses { low: [0; LANES], high: [0; LANES] }, 0);
            for lane in each_lane(lanes) {
                let offset = resource.offset(offsets[lane], access.constant + i64::from(at));
                if let Some(address) = resource.locate(lane, indices[lane], offset, scalar_offset, part.bytes) {
                    (addresses.low[lane], addresses.high[lane]) = (address as u32, (address >> 32) as u32);
                    inside |= 1 << lane;
                }
            }
            self.drop_lanes(access, lanes & !inside, part);
            at_addresses(self, access, inside, &addresses, part);
        }
    }
}

vectorised! {
    pub(super) fn in_buffer(execution: &mut Execution, access: &Access, lanes: u64, piece: Piece) {
        execution.in_buffer(access, lanes, piece)
    }
}
