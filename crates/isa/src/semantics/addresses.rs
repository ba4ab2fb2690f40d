//! Joins a form's memory access to the operands that give its address.

use smallvec::{SmallVec, smallvec};

use super::class::ALWAYS_GDS;
use super::{Direction, Layout, MemoryAccess, Space};
use crate::{Encoding, Feature, Instruction, Property, Role};

/// The bytes of LDS that each active lane touches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LdsAccess {
    /// The direction as LDS sees it: a load from memory into LDS is a store.
    pub direction: Direction,
    pub base: LdsBase,
    /// Bytes that are added to the base. There are two for `ds_read2_b32` and its kin.
    pub offsets: SmallVec<[i32; 2]>,
    /// The number of bytes accessed at each offset. It is 0 where the base is unknown.
    pub bytes: u32,
    /// The data moves between LDS and memory, and not between LDS and a register.
    pub copy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LdsBase {
    /// Each lane's value of this operand.
    Register(Role),
    /// `(m0 & mask) + lane * lane_stride`
    M0 { mask: u32, lane_stride: u32 },
    /// The base comes from a descriptor or a stack, or an operand is not known.
    Unknown,
}

impl Instruction {
    pub fn memory(&self) -> Option<MemoryAccess> {
        let memory = self.form.semantics().memory?;
        Some(if self.is_gds() { MemoryAccess { space: Space::Gds, ..memory } } else { memory })
    }

    pub(super) fn is_gds(&self) -> bool {
        self.encoding() == Encoding::Ds
            && (self.form.semantics().classes.contains(ALWAYS_GDS) || self.number(Role::Gds) == Some(1))
    }

    /// The constant that the instruction adds to its address, in bytes. `None` if it is not known.
    pub fn memory_offset(&self) -> Option<i64> {
        if self.form.slot(Role::Offset).is_none() {
            return Some(0);
        }
        let offset = self.number(Role::Offset)?;
        Some(if self.encoding() == Encoding::Smrd { 4 * offset } else { offset })
    }

    /// `None` unless it is sure to address LDS, which a flat instruction is not.
    pub fn lds_access(&self) -> Option<LdsAccess> {
        let memory = self.memory().filter(|memory| memory.through_lds || memory.space == Space::Lds)?;
        let direction = match memory.direction {
            Direction::Load if memory.through_lds => Direction::Store,
            Direction::Store if memory.through_lds => Direction::Load,
            direction => direction,
        };
        let (base, offsets, bytes) = self.lds_place(&memory).unwrap_or((LdsBase::Unknown, smallvec![0], 0));
        Some(LdsAccess { direction, base, offsets, bytes, copy: memory.through_lds })
    }

    fn lds_place(&self, memory: &MemoryAccess) -> Option<(LdsBase, SmallVec<[i32; 2]>, u32)> {
        // `m0` has as many bits as the largest LDS needs.
        let mask = if self.target.has(Feature::Gfx950Insts) || self.target.has(Feature::Gfx1250Insts) {
            0x000f_ffff
        } else {
            0xffff
        };
        let offsets = match memory.layout {
            Layout::Pair { stride } => {
                let step = i64::from(stride) * i64::from(memory.bytes()?);
                smallvec![(self.number(Role::Offset0)? * step) as i32, (self.number(Role::Offset1)? * step) as i32]
            }
            _ => smallvec![self.memory_offset()? as i32],
        };
        if memory.through_lds && self.is(Property::VmCnt) {
            // Narrow data is widened to a dword, and three dwords take the room of four.
            let bytes = memory.bytes().unwrap_or(4).max(4);
            return Some((LdsBase::M0 { mask, lane_stride: bytes.next_power_of_two() }, offsets, bytes));
        }
        let base = match memory.direction {
            Direction::Load if memory.through_lds => LdsBase::Register(Role::Vdst),
            Direction::Store if memory.through_lds => LdsBase::Register(Role::Vdata),
            _ if memory.layout == Layout::ByLane => LdsBase::M0 { mask, lane_stride: 4 },
            _ => LdsBase::Register(Role::Addr),
        };
        Some((base, offsets, memory.bytes()?))
    }
}
