//! Finds the operation that makes a NaN from numbers, or an infinity from finite ones.

use amdgcn_semantics::{FloatOp, Format, Op, Type};

use super::Execution;
use crate::Fault;
use crate::code::NanSearch;
use crate::lanes::each_lane;

/// The format of an operation's result, and of those operands that are floats.
fn formats(op: Op) -> Option<(Format, [Option<Format>; 3])> {
    match op {
        _ if op.result_type() == Some(Type::Bool) => None,
        // The first step of a division gives a NaN for a zero on purpose, and the last step decides the result.
        Op::Float(FloatOp::DivisionScale | FloatOp::Exponent, _) => None,
        Op::Float(FloatOp::DivisionFixup, own) => Some((own.format, [None, Some(own.format), Some(own.format)])),
        Op::Float(FloatOp::Scale | FloatOp::TwoOverPiBits, own) => Some((own.format, [Some(own.format), None, None])),
        Op::Float(_, own) => Some((own.format, [Some(own.format); 3])),
        Op::Convert(from, to) | Op::ScaledConvert(from, to) => Some((to.format, [Some(from), None, None])),
        Op::FloatOfInt(_, to) => Some((to.format, [None; 3])),
        _ => None,
    }
}

/// Whether the result is a new infinity, or else a new NaN. `None` if it is neither.
pub(super) fn is_new_infinity(result: f64, mut operands: impl Iterator<Item = f64>) -> Option<bool> {
    if result.is_nan() {
        (!operands.any(f64::is_nan)).then_some(false)
    } else {
        (result.is_infinite() && operands.all(f64::is_finite)).then_some(true)
    }
}

impl Execution<'_, '_> {
    #[inline(never)]
    pub(super) fn find_nan(&mut self, search: &NanSearch) {
        let Some((result_format, operand_formats)) = formats(search.op) else { return };
        for lane in each_lane(if search.is_uniform { 1 } else { self.wave.exec() }) {
            let word = |word| u64::from(self.wave.registers.lane(word, lane));
            let bits = search.operands.map(|[low, high]| word(low) | word(high) << 32);
            let result = result_format.decode(search.op.apply(bits[0], bits[1], bits[2]));
            let operands = operand_formats.iter().zip(bits).filter_map(|(format, bits)| Some((*format)?.decode(bits)));
            if let Some(is_infinity) = is_new_infinity(result, operands) {
                let lane = (!search.is_uniform).then_some(lane);
                self.report(search.instruction, lane, Fault::FirstNan { register: search.register, is_infinity });
            }
        }
    }
}
