//! What each atomic leaves in memory.

use crate::{Arithmetic, Element, FloatOp, Int, IntOp, NanRule, Op, Relation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Swap,
    /// Stores the operand if the old value equals the second operand.
    CompareSwap,
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// Clears the operand's bits, and sets those of the second operand.
    MaskedOr,
    /// `Increment` and `Decrement` count between 0 and the operand, and wrap around.
    Increment,
    Decrement,
    /// Subtracts, but leaves the old value where the difference would be negative.
    ConditionalSubtract,
    /// Subtracts, but stores 0 where the difference would be negative.
    SaturatingSubtract,
    /// Subtracts, but adds the second operand instead where the difference would be negative.
    Wrap,
    /// Stores each word of the operand whose top bit is set, without that bit.
    SwapMarkedWords,
}

impl AtomicOp {
    pub fn takes_second_operand(self) -> bool {
        matches!(self, AtomicOp::CompareSwap | AtomicOp::MaskedOr | AtomicOp::Wrap)
    }

    /// The new value of a word or a wide value. Bits above that size do not count.
    pub fn apply(self, element: Element, old: u64, operand: u64, second: u64) -> u64 {
        use AtomicOp::*;
        if let Element::Float(format) = element {
            let arithmetic = Arithmetic::exact(format);
            let op = match self {
                Min => FloatOp::Min(NanRule::Number),
                Max => FloatOp::Max(NanRule::Number),
                Add => FloatOp::Add,
                _ if Op::FloatCompare(Relation::EQUAL, arithmetic).apply(old, second, 0) != 0 => return operand,
                _ => return old,
            };
            let at = |shift: u32| Op::Float(op, arithmetic).apply(old >> shift, operand >> shift, 0) << shift;
            return if format.bits() == 16 { at(0) | at(16) } else { at(0) };
        }
        let int = |op: IntOp| Op::Int(op, Int::new(element.bits(), element.is_signed())).apply(old, operand, 0);
        match self {
            Swap => operand,
            CompareSwap if old == second => operand,
            Add => int(IntOp::Add),
            Subtract => int(IntOp::Subtract),
            ReverseSubtract => operand.wrapping_sub(old),
            Min => int(IntOp::Min),
            Max => int(IntOp::Max),
            And => old & operand,
            Or => old | operand,
            Xor => old ^ operand,
            MaskedOr => old & !operand | second,
            Increment if old >= operand => 0,
            Increment => old + 1,
            Decrement if old == 0 || old > operand => operand,
            Decrement => old - 1,
            ConditionalSubtract | SaturatingSubtract | Wrap if old >= operand => old - operand,
            CompareSwap | ConditionalSubtract => old,
            SaturatingSubtract => 0,
            Wrap => old.wrapping_add(second),
            SwapMarkedWords => {
                let marks = operand & 0x8000_0000_8000_0000;
                let marked = (marks >> 31) * 0xffff_ffff;
                old & !marked | (operand ^ marks) & marked
            }
        }
    }
}
