//! Dot products of the elements that are packed in two words.

use amdgcn_isa::{Half, Role};

use super::float::with_output_modifiers;
use super::operands::{Operands, with_sign};
use crate::builder::Value;
use crate::{Arithmetic, FloatOp, Format, Op};

pub(super) fn value<'a>(operands: &Operands<'a>, count: u32) -> Option<Value<'a>> {
    let (opcode, bits) = (operands.opcode, 32 / count);
    // In `v_dot4_i32_iu8`, `neg_lo:` says which sources are signed.
    let is_chosen = opcode.result.is_signed() && !opcode.sources[0].is_signed();
    let factor = |index: usize, position: u32| match count {
        2 => Operands { half: Some([Half::Low, Half::High][position as usize]), ..*operands }.source(index),
        _ => {
            let is_signed = opcode.sources[index].is_signed() || is_chosen && operands.is_listed(Role::NegLo, index);
            let low = if repeats_low_half(operands, index) { position * bits % 16 } else { position * bits };
            Some(operands.word(index, 0)?.field(low, bits, is_signed))
        }
    };
    let addend = operands.source_as(2, opcode.result)?;
    let Some(format) = opcode.result.format() else {
        let is_signed = opcode.result.is_signed();
        let extended = |value: Value<'a>| if operands.clamps() { value.widened(is_signed) } else { value };
        let mut total = extended(addend);
        for position in 0..count {
            total = total + extended(factor(0, position)? * factor(1, position)?);
        }
        return Some(if operands.clamps() { total.saturated(is_signed, 32, is_signed).low() } else { total });
    };
    operands.mark_approximate();
    // The products are summed in 64 bits and rounded once, which is as near to any hardware's order as one can be.
    let wide = Arithmetic::exact(Format::F64);
    let widen = |value: Value<'a>, from: Format| value.unary(Op::Convert(from, wide));
    let addend =
        with_sign(addend, format.bits(), operands.is_listed(Role::NegHi, 2), operands.is_listed(Role::NegLo, 2));
    let mut total = widen(addend, format);
    for position in 0..count {
        let [left, right] = [0, 1].map(|index| Some(widen(factor(index, position)?, opcode.sources[index].format()?)));
        total = left?.ternary(Op::Float(FloatOp::FusedMultiplyAdd, wide), right?, total);
    }
    let rounded = total.unary(Op::Convert(Format::F64, Arithmetic::exact(format)));
    // RDNA 4 ignores `clamp` here, as results recorded on gfx1200 show.
    Some(if operands.target().generation() >= 12 { rounded } else { with_output_modifiers(operands, rounded, format) })
}

/// RDNA 4 obeys `op_sel_hi` for bytes and nibbles too, as results recorded on gfx1200 show. LLVM 22 has no syntax for it
/// there, so only the machine code tells.
fn repeats_low_half(operands: &Operands, index: usize) -> bool {
    let is_obeyed = operands.target().generation() >= 12 && operands.opcode.result.format().is_none();
    is_obeyed && operands.instruction.op_sel_hi_bit(index) == Some(false)
}
