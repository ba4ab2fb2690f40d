//! What one step computes: an operation, or two in a row.

use amdgcn_semantics::{Format, IntOp, Op, Type};

/// Instructions such as `v_lshl_add_u32` do two operations, and one loop over the lanes for both is faster than two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Chain {
    pub(crate) first: Op,
    /// It takes the first operation's result and the step's third operand. Both operations then have two operands.
    pub(crate) second: Option<Op>,
}

/// How many words an operation reads of one operand.
#[inline(always)]
fn words_read(op: Op, position: usize) -> usize {
    let is_wide = match (op, position) {
        _ if position >= op.arity() => return 0,
        (Op::Int(IntOp::ShiftLeft | IntOp::ShiftRight, _), 1) | (Op::Int(..), 2) | (Op::FloatOfInt(..), _) => false,
        (Op::Int(_, int) | Op::Compare(_, int), _) => int.bits() == 64,
        (Op::Float(_, arithmetic) | Op::FloatCompare(_, arithmetic), _) => matches!(arithmetic.format, Format::F64),
        (Op::Convert(from, _) | Op::ScaledConvert(from, _) | Op::IntOfFloat(_, from), _) => matches!(from, Format::F64),
        _ => true,
    };
    1 + usize::from(is_wide)
}

impl Chain {
    #[inline(always)]
    pub(crate) fn of(op: Op) -> Chain {
        Chain { first: op, second: None }
    }

    #[inline(always)]
    pub(crate) fn words_read(self, position: usize) -> usize {
        match self.second {
            Some(second) if position == 2 => words_read(second, 1),
            _ => words_read(self.first, position),
        }
    }

    #[inline(always)]
    pub(crate) fn result_type(self) -> Option<Type> {
        match self.second {
            Some(second) => second.result_type(),
            None => self.first.result_type(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn apply(self, first: u64, second: u64, third: u64) -> u64 {
        let result = self.first.apply(first, second, third);
        match self.second {
            Some(op) => op.apply(result, third, 0),
            None => result,
        }
    }
}
