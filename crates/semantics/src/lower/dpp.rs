//! Which lane a DPP instruction fetches its first source from.

use amdgcn_isa::{Property, Role};

use super::registers::Registers;
use crate::builder::{Term, Value};

#[derive(Clone, Copy)]
pub(super) struct Dpp<'a> {
    from: Value<'a>,
    /// Whether there is such a lane, and it may be read.
    is_valid: Value<'a>,
    /// Whether this lane gets a result.
    pub(super) writes: Value<'a>,
}

impl<'a> Dpp<'a> {
    pub(super) fn of(registers: Registers<'a>) -> Option<Dpp<'a>> {
        let (lane, fetches_inactive) = (registers.lane(), registers.modifier(Role::Fi) != 0);
        let always = registers.builder.truth(true);
        if registers.instruction.is(Property::Dpp8) {
            let from = lane & !7 | registers.modifier(Role::Dpp8).beside(lane) >> ((lane & 7) * 3) & 7;
            return Some(Dpp { from, is_valid: may_read(registers, from, fetches_inactive), writes: always });
        }
        let (from, exists) = source_lane(registers.modifier(Role::DppCtrl), lane)?;
        let is_valid = exists.unwrap_or(always) & may_read(registers, from, fetches_inactive);
        let is_in = |role: Role, index: Value<'a>| match registers.modifier(role) & 15 {
            15 => always,
            mask => mask.beside(lane).bit(index),
        };
        let is_enabled = is_in(Role::RowMask, lane >> 4) & is_in(Role::BankMask, lane >> 2 & 3);
        let writes = if registers.modifier(Role::BoundCtrl) != 0 { is_enabled } else { is_enabled & is_valid };
        Some(Dpp { from, is_valid, writes })
    }

    pub(super) fn fetch(&self, source: Value<'a>) -> Value<'a> {
        self.is_valid.select(source.gather(self.from), 0)
    }
}

pub(super) fn may_read<'a>(registers: Registers<'a>, from: Value<'a>, fetches_inactive: bool) -> Value<'a> {
    if fetches_inactive { registers.builder.truth(true) } else { registers.is_active().gather(from) }
}

pub(super) fn within_quad(selectors: u64, lane: Value) -> Value {
    lane & !3 | selectors.beside(lane) >> ((lane & 3) << 1) & 3
}

/// The lane that a DPP control reads and, unless every lane has one, whether there is such a lane.
fn source_lane(control: u64, lane: Value) -> Option<(Value, Option<Value>)> {
    let (row, column, amount) = (lane & !15, lane & 15, control & 15);
    Some(match control {
        0..=0xff => (within_quad(control, lane), None),
        0x101..=0x10f => (lane + amount, Some((column + amount).below(16))),
        0x111..=0x11f => (lane - amount, Some((column - amount).below(16))),
        0x121..=0x12f => (row | (column - amount) & 15, None),
        0x130 => (lane + 1, Some(lane.below(63))),
        0x134 => (lane + 1, None),
        0x138 => (lane - 1, Some(lane.is_nonzero())),
        0x13c => (lane - 1, None),
        0x140 => (lane ^ 15, None),
        0x141 => (lane ^ 7, None),
        0x142 => (row - 1, Some(!lane.below(16))),
        0x143 => (31.beside(lane), Some(!lane.below(32))),
        0x150..=0x15f => (row | amount, None),
        0x160..=0x16f => (lane ^ amount, None),
        _ => return None,
    })
}
