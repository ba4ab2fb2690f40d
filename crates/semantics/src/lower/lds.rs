//! The LDS instructions that have addresses of their own kind.

use amdgcn_isa::{RegisterFile, Role, hardware};

use super::registers::Registers;
use crate::builder::Value;
use crate::memory::{Access, Action, Address, AtomicOp, Scope, Space};
use crate::{Element, IntOp};

/// An access by the whole wave that stores nothing.
fn access_at(registers: Registers, action: Action, offset: Value, bytes: u32) -> Access {
    let (base, space) = (registers.builder.word(0).id, Space::Lds { limit: None });
    Access {
        action,
        address: Address { space, base, offset: offset.id, constant: 0 },
        bytes,
        data: Vec::new(),
        lanes: None,
        scope: Scope::Workgroup,
        components: None,
        transpose: None,
    }
}

/// `ds_append` and `ds_consume` change a counter by the number of active lanes, and give them all its old value.
pub(super) fn count_lanes(registers: Registers, op: AtomicOp) -> Option<()> {
    let (exec, zero) = (registers.mask(RegisterFile::Exec), registers.builder.word(0));
    let base = if registers.target().generation() < 12 { registers.special(RegisterFile::M0) & 0xffff } else { zero };
    let mut access = access_at(registers, Action::Atomic(op, Element::Unsigned(32)), base, 4);
    access.address.constant = registers.instruction.memory_offset()?;
    access.data.push(exec.count(IntOp::CountOnes).id);
    registers.write(Role::Vdst, [registers.builder.access(access).loaded(0)], registers.is_active())
}

/// `ds_add_src2_u32` and its kin take their operand from the LDS too, a signed number of words from their address.
/// That distance has 15 bits. They are in `offset:`, or in the top of the address register if the offset's top bit is set.
pub(super) fn atomic_from_lds(registers: Registers, op: AtomicOp) -> Option<()> {
    let element = Element::of(registers.instruction.memory()?.datum?)?;
    let (own, offset, bytes) = (registers.read(Role::Addr, 0)?, registers.modifier(Role::Offset), element.bits() / 8);
    let (address, distance) = match offset >> 15 {
        0 => (own, registers.builder.word(offset as u32).field(0, 15, true)),
        _ => (own.field(0, 17, false), own.field(17, 15, true)),
    };
    let limit = hardware::bounds_lds_by_m0(registers.target()).then(|| registers.special(RegisterFile::M0).id);
    let by_lanes = |action: Action, address: Value| {
        let mut access = access_at(registers, action, address & !u64::from(bytes - 1), bytes);
        (access.lanes, access.address.space) = (Some(registers.is_active().id), Space::Lds { limit });
        access
    };
    let operand = registers.builder.access(by_lanes(Action::Load, address + (distance << 2)));
    let data = (0..bytes / 4).map(|word| operand.loaded(word).id).collect();
    registers.builder.access(Access { data, ..by_lanes(Action::Atomic(op, element), address) });
    Some(())
}
