//! What a run knows from outside its registers: the launch state, the arguments, and what it has spilled.

use amdgcn_isa::launch::{Axis, DISPATCH_PACKET_SIZES, LaunchValue, WAVE_ID_BITS, WORK_ITEM_ID_BITS};
use amdgcn_isa::operation::Primitive;
use amdgcn_isa::semantics::{DataKind, Direction, Layout, PLACEMENT_BITS, Space, first_placement};
use amdgcn_isa::{Feature, RegisterFile, Role, hardware};
use smallvec::SmallVec;

use super::action::{Action, Detail, SCRATCH, cells_of};
use super::workgroup::{Workgroup, WorkgroupState};
use crate::launch::ArgumentKind;
use crate::register_set::RegisterSet;
use crate::value::{KnownBits, Numbers, Source, Uniformity, ValueId};

/// More distinct places in scratch memory are not followed.
const MOST_SPILL_SLOTS: usize = 1024;
/// A witness may come from any workgroup. In one of these, no index made from its number turns negative.
const EARLY_WORKGROUPS: u32 = 0xffff;
/// No address in a process has a bit set above these bytes.
const ADDRESS_BYTES: u32 = 6;
const LARGEST_ID: u32 = (1 << WORK_ITEM_ID_BITS) - 1;

impl Workgroup {
    pub(crate) fn initial_state(&mut self, needed: &RegisterSet) -> WorkgroupState {
        let mut state = WorkgroupState { waves: self.all_waves(), slots: Vec::new() };
        for &(register, value) in &self.launch.clone().registers {
            for (word, cell) in
                (0..).zip(cells_of(register).unwrap_or_default()).filter(|&(_, cell)| needed.contains(cell))
            {
                let initial = self.initial(value, word);
                self.write(&mut state, cell, initial);
            }
        }
        state
    }

    fn knows_shape(&self) -> bool {
        self.detail == Detail::Witness || !self.launch.size_source.is_guess()
    }

    fn initial(&mut self, value: LaunchValue, word: u16) -> ValueId {
        let (items, wave_size) = (self.launch.work_items() as usize, usize::from(self.launch.wave_size));
        let [width, height, depth] = self.launch.workgroup_size.map(|side| side.max(1) as usize);
        let source = Source::Launch(value, word);
        match value {
            LaunchValue::WorkItemId(_) | LaunchValue::PackedWorkItemIds { .. } if self.detail == Detail::Outline => {
                self.values.named(source, Uniformity::Lane, u32::MAX)
            }
            LaunchValue::WaveId | LaunchValue::Exec if self.detail == Detail::Outline => {
                self.values.named(source, Uniformity::Wave, u32::MAX)
            }
            LaunchValue::WorkItemId(axis) if axis == Axis::X || self.knows_shape() => self.values.of_items(|item| {
                [item % width, item / width % height, item / width / height % depth][axis as usize] as u32
            }),
            LaunchValue::WorkItemId(_) => self.values.named(source, Uniformity::Lane, LARGEST_ID),
            LaunchValue::PackedWorkItemIds { axes } => {
                let ids = Axis::ALL.map(|axis| (LaunchValue::WorkItemId(axis), axis as u32 * WORK_ITEM_ID_BITS));
                self.packed(&ids[..usize::from(axes)])
            }
            LaunchValue::WorkgroupIdsYZ { has_z } => {
                let mut half = |axis| {
                    self.values.named(Source::Launch(LaunchValue::WorkgroupId(axis), 0), Uniformity::Workgroup, 0xffff)
                };
                let (y, z) = (half(Axis::Y), if has_z { half(Axis::Z) } else { ValueId::ZERO });
                let z = self.values.with_constant(Primitive::ShiftLeft, z, 16);
                self.values.binary(Primitive::Add, y, z)
            }
            LaunchValue::WaveId => {
                let others = self.values.named(source, Uniformity::Wave, !WAVE_ID_BITS);
                let id = self.values.of_waves(|wave| (wave as u32) << WAVE_ID_BITS.trailing_zeros());
                self.values.binary(Primitive::Add, others, id)
            }
            LaunchValue::Exec => self.values.of_waves(|wave| {
                let lanes = items.saturating_sub(wave * wave_size + 32 * usize::from(word)).min(32);
                ((1_u64 << lanes) - 1) as u32
            }),
            LaunchValue::WorkgroupId(_) if self.detail == Detail::Witness => {
                self.values.named(source, Uniformity::Workgroup, EARLY_WORKGROUPS)
            }
            LaunchValue::Argument { offset } => self.argument(offset),
            LaunchValue::WorkgroupInfo | LaunchValue::ScratchOffset | LaunchValue::FlatScratch => {
                self.values.named(source, Uniformity::Wave, u32::MAX)
            }
            _ => self.values.named(source, Uniformity::Workgroup, u32::MAX),
        }
    }

    fn packed(&mut self, fields: &[(LaunchValue, u32)]) -> ValueId {
        fields.iter().fold(ValueId::ZERO, |packed, &(value, shift)| {
            let field = self.initial(value, 0);
            let field = self.values.with_constant(Primitive::ShiftLeft, field, shift);
            self.values.binary(Primitive::Add, packed, field)
        })
    }

    /// An unknown word, but for the bytes that `byte` gives.
    fn partly_known(&mut self, source: Source, byte: impl Fn(&Self, u32) -> Option<u8>) -> ValueId {
        let bytes = [0, 1, 2, 3].map(|index| byte(self, index));
        let open = u32::from_le_bytes(bytes.map(|byte| byte.map_or(0xff, |_| 0)));
        let unknown = self.values.named(source, Uniformity::Workgroup, open);
        self.values.with_constant(Primitive::Add, unknown, u32::from_le_bytes(bytes.map(|byte| byte.unwrap_or(0))))
    }

    fn argument(&mut self, offset: u32) -> ValueId {
        self.partly_known(Source::Argument(offset), |group, index| {
            let argument = group.launch.argument_at(offset.checked_add(index)?)?;
            let value = match argument.kind {
                ArgumentKind::GroupSize(axis) if group.knows_shape() => {
                    group.launch.workgroup_size[axis as usize].into()
                }
                ArgumentKind::Pointer if offset + index >= argument.offset + ADDRESS_BYTES => {
                    argument.value.unwrap_or(0)
                }
                _ => argument.value?,
            };
            value.to_le_bytes().get((offset + index - argument.offset) as usize).copied()
        })
    }

    fn dispatch_packet(&mut self, offset: u32) -> ValueId {
        // Words 0 and 1 name the pointer itself.
        let source = Source::Launch(LaunchValue::DispatchPointer, (offset / 4 + 2) as u16);
        self.partly_known(source, |group, index| {
            let byte = (offset + index).checked_sub(DISPATCH_PACKET_SIZES).filter(|_| group.knows_shape())?;
            Some(group.launch.workgroup_size.get(byte as usize / 2)?.to_le_bytes()[byte as usize % 2])
        })
    }

    /// What an `s_getreg` of the wave's place gives. Some kernels number their waves by it, and any possible place will
    /// do for a witness.
    pub(crate) fn placement(&mut self, action: &Action) -> Option<ValueId> {
        let field = action.instruction.filter(|_| self.detail == Detail::Witness)?.placement_read()?;
        let place = self.values.of_waves(|wave| first_placement(wave as u32));
        let rest = self.values.named(Source::ComputeUnit, Uniformity::Workgroup, !PLACEMENT_BITS);
        let whole = self.values.binary(Primitive::Add, rest, place);
        let shifted = self.values.with_constant(Primitive::ShiftRight, whole, field.offset.into());
        Some(self.values.with_constant(Primitive::And, shifted, u32::MAX >> (32 - field.size)))
    }

    /// The low word of a memory instruction's address.
    fn address(&mut self, state: &mut WorkgroupState, action: &Action, lanes: ValueId) -> Option<ValueId> {
        let instruction = action.instruction?;
        let mut address = self.values.constant(instruction.memory_offset()? as u32);
        for role in [Role::Sbase, Role::Saddr, Role::Soffset, Role::Vaddr] {
            let part = match instruction.register(role) {
                Some(register) if register.file == RegisterFile::Null => continue,
                Some(_) => self.read_in(state, action.operand(role)?.start, lanes),
                None => self.values.constant(instruction.number(role).unwrap_or(0) as u32),
            };
            // `scale_offset` would multiply it.
            let may_be_scaled = instruction.target().has(Feature::Gfx1250Insts)
                && instruction.number(Role::Cpol).is_some_and(|policy| policy != 0)
                && matches!(role, Role::Soffset | Role::Vaddr);
            if may_be_scaled && part != ValueId::ZERO {
                return None;
            }
            address = self.values.binary(Primitive::Add, address, part);
        }
        Some(address)
    }

    /// The byte of the arguments that a memory instruction addresses.
    pub(crate) fn argument_offset(&mut self, state: &mut WorkgroupState, action: &Action) -> Option<i32> {
        let address = self.address(state, action, ValueId::ONE)?;
        let (offset, base) = (self.values.sum(address).numbers.as_constant()?, self.values.unknown_part(address));
        (self.values.source(base)? == &Source::Launch(LaunchValue::KernargPointer, 0)).then_some(offset as i32)
    }

    /// What a load gives, if it reads the arguments, the dispatch packet or a spill.
    pub(crate) fn loaded(
        &mut self,
        state: &mut WorkgroupState,
        action: &Action,
        words: usize,
        lanes: ValueId,
    ) -> Option<SmallVec<[ValueId; 4]>> {
        let memory = action.instruction?.memory().filter(|memory| memory.direction == Direction::Load)?;
        let bytes = memory.bytes().filter(|_| memory.layout == Layout::Plain && memory.half.is_none())?;
        if let Some(slots) = self.spill_slots_of(state, action, lanes).filter(|slots| slots.len() == words) {
            let reload = |slot| state.get(slot).map(|value| self.values.narrowed(value, lanes));
            return slots.into_iter().map(reload).collect();
        }
        matches!(memory.space, Space::Global | Space::Flat).then_some(())?;
        let address = self.address(state, action, lanes)?;
        let (offset, base) = (self.values.sum(address).numbers.as_constant()?, self.values.unknown_part(address));
        let word_at = match self.values.source(base)? {
            Source::Launch(LaunchValue::KernargPointer, 0) => Self::argument,
            Source::Launch(LaunchValue::DispatchPointer, 0) if offset < 64 => Self::dispatch_packet,
            // `f@gotpcrel32` resolves to `f` itself, so this loads the address of `f` from the global offset table.
            Source::Section(_) if words == 2 => {
                let high = self.values.fresh(Source::Other, Uniformity::Workgroup, KnownBits::NONE);
                return Some(smallvec::smallvec![address, high]);
            }
            _ => return None,
        };
        if bytes >= 4 {
            let offsets = (0..words as u32).map(|word| offset.wrapping_add(4 * word));
            return (offset % 4 == 0).then(|| offsets.map(|offset| word_at(self, offset)).collect());
        }
        let (word, unused) = (word_at(self, offset & !3), 32 - 8 * bytes);
        let at_top = self.values.with_constant(Primitive::ShiftLeft, word, unused.checked_sub(8 * (offset % 4))?);
        let shift =
            if memory.datum?.kind == DataKind::Signed { Primitive::ShiftRightSigned } else { Primitive::ShiftRight };
        Some(smallvec::smallvec![self.values.with_constant(shift, at_top, unused)])
    }

    fn is_private(&mut self, state: &mut WorkgroupState, action: &Action) -> bool {
        // The resource's base may have been moved; its last word still shows what it is.
        let last_word = action.operand(Role::Srsrc).map(|resource| self.read(state, resource.end - 1));
        let source = last_word.and_then(|word| self.values.source(word));
        action
            .instruction
            .and_then(|instruction| instruction.memory())
            .is_some_and(|memory| memory.space == Space::Scratch)
            || source == Some(&Source::Launch(LaunchValue::ScratchResource, 3))
    }

    /// For whole words at a constant address in scratch memory.
    fn spill_slots_of(
        &mut self,
        state: &mut WorkgroupState,
        action: &Action,
        lanes: ValueId,
    ) -> Option<SmallVec<[usize; 4]>> {
        let instruction = action.instruction?;
        let memory = instruction.memory().filter(|memory| !memory.scalar && memory.layout == Layout::Plain)?;
        let bytes = memory.bytes().filter(|bytes| bytes % 4 == 0 && instruction.register(Role::Vaddr).is_none())?;
        self.is_private(state, action).then_some(())?;
        let mut address = self.address(state, action, lanes)?;
        if let Some(offset) = action.operand(Role::Soffset) {
            // A buffer's scalar offset counts the bytes of all lanes.
            let whole = self.read(state, offset.start);
            let own = self.values.with_constant(Primitive::ShiftRight, whole, self.launch.wave_size.ilog2());
            let excess = self.values.binary(Primitive::Subtract, whole, own);
            address = self.values.binary(Primitive::Subtract, address, excess);
        }
        let Some(Numbers::Same(first)) = self.values.numbers(address) else { return None };
        let slot = |address: u32| {
            if !self.spill_slots.contains_key(&address) && self.spill_slots.len() < MOST_SPILL_SLOTS {
                let slot = self.new_slot(SCRATCH);
                self.spill_slots.insert(address, slot);
            }
            self.spill_slots.get(&address).copied().filter(|_| address.is_multiple_of(4))
        };
        (0..bytes).step_by(4).map(|byte| first.wrapping_add(byte)).map(slot).collect()
    }

    /// Runs a store or an atomic that may change scratch memory.
    pub(crate) fn spill(&mut self, state: &mut WorkgroupState, action: &Action, lanes: ValueId) {
        let data = action.operand(Role::Vdata).filter(|_| action.scratch_access() == Some(Direction::Store));
        if let Some((slots, data)) = self.spill_slots_of(state, action, lanes).zip(data) {
            for (slot, cell) in slots.into_iter().zip(data) {
                let value = self.read_in(state, cell, lanes);
                self.write_slot_in(state, slot, value, lanes);
            }
            return;
        }
        // Where a global store would do, a flat address may well be a local variable's.
        let may_be_private = action.instruction.is_some_and(|instruction| {
            hardware::has_global_instructions(instruction.target())
                && instruction.memory().is_some_and(|memory| memory.space == Space::Flat)
        });
        if may_be_private || self.is_private(state, action) {
            self.forget(state, |cell| cell == SCRATCH);
        }
    }
}
