//! The instructions that move values between lanes.

use amdgcn_isa::{RegisterFile, Role};

use super::dpp::{may_read, within_quad};
use super::operands::Operands;
use crate::IntOp;
use crate::builder::{Term, Value};
use crate::operation::LaneOperation;

/// The lane that a pattern of `ds_swizzle_b32` reads. gfx9 brought the patterns for rotations and for FFTs.
fn swizzle_source(pattern: u64, lane: Value, has_rotations: bool) -> Value {
    let (mask, second, third) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
    let within_half = match pattern {
        0xe000.. if has_rotations => lane.count(IntOp::ReverseBits) >> 27 >> u64::from(mask.count_ones()) | lane & mask,
        0xc000.. if has_rotations => lane & mask | if third & 1 == 0 { lane + second } else { lane - second } & !mask,
        0x8000.. => within_quad(pattern, lane),
        _ => (lane & mask | second) ^ third,
    };
    lane & 32 | within_half & 31
}

pub(super) fn lower<'a>(operands: &Operands<'a>, operation: LaneOperation) -> Option<()> {
    use LaneOperation::*;
    let (lane, generation, first) = (operands.lane(), operands.target().generation(), operands.word(0, 0)?);
    let (second, third) = (operands.word(1, 0), operands.word(2, 0));
    let (result, last_lane) = (operands.result?, operands.wave_size() - 1);
    let old = operands.read(result, 0)?;
    let fetch = |source: Value<'a>, from, inactive| may_read(**operands, from, inactive).select(source.gather(from), 0);
    // On gfx10 and gfx11, a permute through the LDS stays within 32 lanes.
    let reach = if (10..12).contains(&generation) { 31 } else { last_lane };
    let addressed = lane & (last_lane & !reach) | (first + operands.modifier(Role::Offset)) >> 2 & reach;
    // A shuffle whose source lies outside the lane's group gives the lane its own value.
    let in_group = |from: Value<'a>| Some(first.gather((from ^ lane).below(third?).select(from, lane)));
    let place_in_group = |place: Value<'a>, size: Value<'a>| lane & !(size - 1) | place & (size - 1);
    let value = match operation {
        CountBelow { is_high } => {
            let in_word = (1.beside(lane) << lane) - 1;
            let below = if is_high {
                lane.below(32).select(0.beside(lane), in_word)
            } else {
                lane.below(32).select(in_word, u64::MAX)
            };
            (first & below).count(IntOp::CountOnes) + second?
        }
        Read => first.gather(second?),
        ReadFirst => first.gather(operands.mask(RegisterFile::Exec).count(IntOp::TrailingZeros)),
        Write => return operands.write(result, [first], lane.equals(second? & last_lane)),
        Row { crosses, selects_by_lane } => {
            let selector = if selects_by_lane { second? } else { lane.bit(3).select(third?, second?) >> (lane << 2) };
            let from = (lane & !15) ^ if crosses { 16 } else { 0 } | selector & 15;
            // The two entries of `op_sel:` are `fi` and `bound_ctrl` here.
            let settings = operands.modifier(Role::OpSel);
            let otherwise = if settings & 2 != 0 { 0.beside(lane) } else { old };
            may_read(**operands, from, settings & 1 != 0).select(first.gather(from), otherwise)
        }
        Halves if last_lane < 32 => return Some(()),
        Halves => first.gather(lane ^ 32),
        SwapGroups(size) => {
            let (is_odd, partner) = ((lane & u64::from(size)).is_nonzero(), lane ^ u64::from(size));
            operands.set(Role::Src0, is_odd.select(first, old.gather(partner)), 32)?;
            is_odd.select(first.gather(partner), old)
        }
        Broadcast => first.gather(place_in_group(second?, third?)),
        AddressInGroup => place_in_group(first & 63, second?) << 2,
        Up => in_group(lane - second?)?,
        Down => in_group(lane + second?)?,
        // Unlike the other shuffles, a butterfly may also read an earlier group, as HIP's `__shfl_xor` does.
        Butterfly => {
            let (from, last_in_group) = (lane ^ second?, (lane | (third? - 1)) & last_lane);
            first.gather(last_in_group.below(from).select(lane, from))
        }
        Swizzle => fetch(first, swizzle_source(operands.modifier(Role::Offset) & 0xffff, lane, generation >= 9), false),
        Gather { fetches_inactive } => fetch(second?, addressed, fetches_inactive),
        Scatter => second?.scatter(operands.is_active().select(addressed, u64::MAX)),
    };
    operands.set(result, value, 32)
}
