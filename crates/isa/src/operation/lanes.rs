//! Which lane reads which: DPP, swizzles and permutes.

use super::formula::{Number, Term, Word};
use super::operands::Operands;
use super::{CrossLane, Permutation, Primitive};
use crate::modifier::declarations::ROW_BROADCAST;
use crate::modifier::swizzle::{FFT, QUAD_PERM, ROTATE};
use crate::{Property, Role};

/// The lanes that a first source is fetched from.
#[derive(Clone, Copy)]
pub(super) struct Dpp<'a> {
    from: Word<'a>,
    /// Whether there is such a lane, and it may be read.
    is_valid: Word<'a>,
    /// Whether this lane gets a result.
    pub(super) writes: Word<'a>,
}

impl<'a> Dpp<'a> {
    pub(super) fn of(operands: &Operands<'a>) -> Option<Dpp<'a>> {
        let lane = operands.lane();
        let fetches_inactive = operands.modifier(Role::Fi) != 0;
        if operands.instruction.is(Property::Dpp8) {
            let from = (lane & !7) | ((operands.modifier(Role::Dpp8).beside(lane) >> ((lane & 7) * 3)) & 7);
            return Some(Dpp { from, is_valid: may_read(operands, from, fetches_inactive), writes: 1.beside(lane) });
        }
        let (from, exists) = dpp_source(operands.modifier(Role::DppCtrl), lane)?;
        let is_valid = exists & may_read(operands, from, fetches_inactive);
        let bit_of = |role: Role, index: Word<'a>| (operands.modifier(role).beside(lane) >> index) & 1;
        let is_enabled = bit_of(Role::RowMask, lane >> 4) & bit_of(Role::BankMask, (lane >> 2) & 3);
        let writes = if operands.modifier(Role::BoundCtrl) != 0 { is_enabled } else { is_enabled & is_valid };
        Some(Dpp { from, is_valid, writes })
    }

    pub(super) fn fetch(&self, source: Word<'a>) -> Word<'a> {
        self.is_valid.select(source.cross(CrossLane::Gather, self.from), 0)
    }
}

fn may_read<'a>(operands: &Operands<'a>, from: Word<'a>, fetches_inactive: bool) -> Word<'a> {
    if fetches_inactive {
        operands.builder.reads_inactive_lanes.set(true);
        return 1.beside(from);
    }
    operands.is_active().cross(CrossLane::Gather, from)
}

fn within_quad(selectors: u32, lane: Word) -> Word {
    (lane & !3) | ((selectors.beside(lane) >> ((lane & 3) << 1)) & 3)
}

/// The lane that a DPP control reads, and whether there is one.
fn dpp_source(control: u32, lane: Word) -> Option<(Word, Word)> {
    let (row, column, amount) = (lane & !15, lane & 15, control & 15);
    let always = |from| (from, 1.beside(lane));
    Some(match control {
        0..=0xff => always(within_quad(control, lane)),
        0x101..=0x10f => (lane + amount, (column + amount).below(16)),
        0x111..=0x11f => (lane - amount, (column - amount).below(16)),
        0x121..=0x12f => always(row | ((column - amount) & 15)),
        0x130 => (lane + 1, lane.below(63)),
        0x134 => always((lane + 1) & 63),
        0x138 => (lane - 1, (lane - 1).below(63)),
        0x13c => always((lane - 1) & 63),
        0x140 => always(lane ^ 15),
        0x141 => always(lane ^ 7),
        0x142 => (row - 1, lane.below(16) ^ 1),
        0x143 => (31.beside(lane), lane.below(32) ^ 1),
        _ if control - amount == ROW_BROADCAST as u32 => always(row | amount),
        0x160..=0x16f => always(lane ^ amount),
        _ => return None,
    })
}

/// The lane that a pattern of `ds_swizzle_b32` reads. `has_rotations` from gfx9 on.
fn swizzle_source(pattern: u32, lane: Word, has_rotations: bool) -> Word {
    let (mask, second, third) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
    let within_half = match i64::from(pattern) {
        FFT.. if has_rotations => (lane.unary(Primitive::ReverseBits) >> 27 >> mask.count_ones()) | (lane & mask),
        ROTATE.. if has_rotations => {
            let rotated = if third & 1 == 0 { lane + second } else { lane - second };
            (lane & mask) | (rotated & !mask)
        }
        QUAD_PERM.. => within_quad(pattern, lane),
        _ => ((lane & mask) | second) ^ third,
    };
    (lane & 32) | (within_half & 31)
}

pub(super) fn permute(operands: &Operands, permutation: Permutation) -> Option<()> {
    let (lane, target, first) = (operands.lane(), operands.instruction.target(), operands.word(0)?);
    let old = || operands.raw(Role::Vdst, 0);
    let fetch = |source, from, inactive| {
        Word::select(may_read(operands, from, inactive), Word::cross(source, CrossLane::Gather, from), 0)
    };
    // On gfx10 and gfx11, a permute through the LDS stays within 32 lanes.
    let reach = if (10..12).contains(&target.generation()) { 31 } else { operands.wave_size() - 1 };
    let addressed = || (lane & !reach) | (((first + operands.modifier(Role::Offset)) >> 2) & reach);
    let result = match permutation {
        Permutation::Row { crosses, selects_by_lane } => {
            let selector = match selects_by_lane {
                true => operands.word(1)?,
                false => (lane & 8).select(operands.word(2)?, operands.word(1)?) >> (lane << 2),
            };
            let from = ((lane & !15) ^ if crosses { 16 } else { 0 }) | (selector & 15);
            let settings = operands.modifier(Role::OpSel);
            let otherwise = if settings & 2 != 0 { 0.beside(lane) } else { old()? };
            may_read(operands, from, settings & 1 != 0).select(first.cross(CrossLane::Gather, from), otherwise)
        }
        Permutation::Halves if operands.wave_size() == 32 => old()?,
        Permutation::Halves => fetch(first, lane ^ 32, true),
        Permutation::SwapGroups(size) => {
            let (is_odd, partner, own) = (lane & u32::from(size), lane ^ u32::from(size), old()?);
            operands.set(Role::Src0, is_odd.select(first, fetch(own, partner, true)).into())?;
            is_odd.select(fetch(first, partner, true), own)
        }
        Permutation::Swizzle => {
            fetch(first, swizzle_source(operands.modifier(Role::Offset), lane, target.generation() >= 9), false)
        }
        Permutation::Gather { fetches_inactive } => fetch(operands.word(1)?, addressed(), fetches_inactive),
        Permutation::Scatter => {
            operands.word(1)?.cross(CrossLane::Scatter, operands.is_active().select(addressed(), u32::MAX))
        }
    };
    operands.set_result(Number::from(result))
}
