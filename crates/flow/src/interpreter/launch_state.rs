//! What a run knows from the launch: the registers that a wave starts with, the arguments, and the dispatch packet.

use amdgcn_isa::launch::{Axis, DISPATCH_PACKET_SIZES, LaunchValue, WAVE_ID_BITS, WORK_ITEM_ID_BITS};

use super::action::{Detail, cells_of};
use super::workgroup::{Workgroup, WorkgroupState};
use crate::launch::ArgumentKind;
use crate::register_set::RegisterSet;
use crate::value::{Primitive, Source, Uniformity, ValueId};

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

    pub(super) fn argument(&mut self, offset: u32) -> ValueId {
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

    pub(super) fn dispatch_packet(&mut self, offset: u32) -> ValueId {
        // Words 0 and 1 name the pointer itself.
        let source = Source::Launch(LaunchValue::DispatchPointer, (offset / 4 + 2) as u16);
        self.partly_known(source, |group, index| {
            let byte = (offset + index).checked_sub(DISPATCH_PACKET_SIZES).filter(|_| group.knows_shape())?;
            Some(group.launch.workgroup_size.get(byte as usize / 2)?.to_le_bytes()[byte as usize % 2])
        })
    }
}
