//! The operations on 32-bit words that values are made of. A formula's wide operations are split into these.

use amdgcn_semantics::{Arithmetic, Int, IntOp, Op, Relation};

/// The algebra of values has rules for the named operations. A comparison gives 0 or 1, and a shift takes the low 5
/// bits of its amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Primitive {
    Add, Subtract, Multiply, MultiplyHigh,
    ShiftLeft, ShiftRight, ShiftRightSigned,
    And, Or, Xor,
    Min, Max, MinSigned, MaxSigned,
    Equal, Less, LessSigned,
    /// The second operand if the first is not 0, and otherwise the third.
    Select,
    CountOnes, LeadingZeros, TrailingZeros,
    /// Any other operation on words, which is worked out only where its operands are known.
    Other(Op),
}

impl Primitive {
    /// The word operation that an integer operation is, or that works on each half of a wide one.
    pub(crate) fn of_integers(op: IntOp, is_signed: bool) -> Primitive {
        match (op, is_signed) {
            (IntOp::Add, _) => Primitive::Add,
            (IntOp::Subtract, _) => Primitive::Subtract,
            (IntOp::Multiply, _) => Primitive::Multiply,
            (IntOp::MultiplyHigh, false) => Primitive::MultiplyHigh,
            (IntOp::ShiftLeft, _) => Primitive::ShiftLeft,
            (IntOp::ShiftRight, false) => Primitive::ShiftRight,
            (IntOp::ShiftRight, true) => Primitive::ShiftRightSigned,
            (IntOp::And, _) => Primitive::And,
            (IntOp::Or, _) => Primitive::Or,
            (IntOp::Xor, _) => Primitive::Xor,
            (IntOp::Min, false) => Primitive::Min,
            (IntOp::Max, false) => Primitive::Max,
            (IntOp::Min, true) => Primitive::MinSigned,
            (IntOp::Max, true) => Primitive::MaxSigned,
            (IntOp::CountOnes, _) => Primitive::CountOnes,
            (IntOp::LeadingZeros, _) => Primitive::LeadingZeros,
            (IntOp::TrailingZeros, _) => Primitive::TrailingZeros,
            _ => Primitive::Other(Op::Int(op, Int::new(32, is_signed))),
        }
    }

    /// The operation of formulas that gives it its meaning.
    #[inline(always)]
    fn op(self) -> Op {
        match self {
            Primitive::Add => Op::Int(IntOp::Add, Int::U32),
            Primitive::Subtract => Op::Int(IntOp::Subtract, Int::U32),
            Primitive::Multiply => Op::Int(IntOp::Multiply, Int::U32),
            Primitive::MultiplyHigh => Op::Int(IntOp::MultiplyHigh, Int::U32),
            Primitive::ShiftLeft => Op::Int(IntOp::ShiftLeft, Int::U32),
            Primitive::ShiftRight => Op::Int(IntOp::ShiftRight, Int::U32),
            Primitive::ShiftRightSigned => Op::Int(IntOp::ShiftRight, Int::I32),
            Primitive::And => Op::Int(IntOp::And, Int::U32),
            Primitive::Or => Op::Int(IntOp::Or, Int::U32),
            Primitive::Xor => Op::Int(IntOp::Xor, Int::U32),
            Primitive::Min => Op::Int(IntOp::Min, Int::U32),
            Primitive::Max => Op::Int(IntOp::Max, Int::U32),
            Primitive::MinSigned => Op::Int(IntOp::Min, Int::I32),
            Primitive::MaxSigned => Op::Int(IntOp::Max, Int::I32),
            Primitive::Equal => Op::Compare(Relation::EQUAL, Int::U32),
            Primitive::Less => Op::Compare(Relation::LESS, Int::U32),
            Primitive::LessSigned => Op::Compare(Relation::LESS, Int::I32),
            Primitive::Select => Op::Select,
            Primitive::CountOnes => Op::Int(IntOp::CountOnes, Int::U32),
            Primitive::LeadingZeros => Op::Int(IntOp::LeadingZeros, Int::U32),
            Primitive::TrailingZeros => Op::Int(IntOp::TrailingZeros, Int::U32),
            Primitive::Other(op) => op,
        }
    }

    pub fn arity(self) -> usize {
        self.op().arity()
    }

    /// Operands beyond its arity are not looked at.
    #[inline(always)]
    pub fn apply(self, first: u32, second: u32, third: u32) -> u32 {
        self.op().apply(first.into(), second.into(), third.into()) as u32
    }

    /// [`apply`](Self::apply) on slices of one length.
    pub fn apply_to_lanes(self, [first, second, third]: [&[u32]; 3]) -> Vec<u32> {
        let lanes = first.iter().zip(second).zip(third);
        // A loop of its own lets the compiler use vector instructions for the primitives that addresses are made of.
        macro_rules! with_own_loops {
            ($($common:ident)*) => {
                match self {
                    $(Primitive::$common => {
                        lanes.map(|((&first, &second), &third)| Primitive::$common.apply(first, second, third)).collect()
                    })*
                    _ => lanes.map(|((&first, &second), &third)| self.apply(first, second, third)).collect(),
                }
            };
        }
        with_own_loops!(Add Subtract Multiply MultiplyHigh ShiftLeft ShiftRight And Or Xor Equal Less LessSigned Select)
    }

    /// For a float operation that keeps denormals, the same one in the mode that flushes them.
    pub(super) fn flushing(self) -> Option<Primitive> {
        let flushed = |arithmetic: Arithmetic| Some(arithmetic.flushing()).filter(|flushing| *flushing != arithmetic);
        Some(Primitive::Other(match self.op() {
            Op::Float(op, arithmetic) => Op::Float(op, flushed(arithmetic)?),
            Op::FloatCompare(relation, arithmetic) => Op::FloatCompare(relation, flushed(arithmetic)?),
            _ => return None,
        }))
    }
}

/// A step that looks beyond its own lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CrossLane {
    /// The first operand as the lane has it that the second names.
    Gather,
    /// The first operand from the last lane whose second operand names this one, or else 0.
    Scatter,
    /// The word of a lane mask that the second operand names. A lane's bit is the first operand, which is 0 or 1.
    Ballot,
    /// The lane's bit of the mask whose two words are the operands.
    MaskBit,
}

impl CrossLane {
    /// The result in `lane`, given the operands in all lanes of a wave.
    #[inline]
    pub(super) fn apply(self, first: &[u32], second: &[u32], lane: usize) -> u32 {
        match self {
            CrossLane::Gather => first[second[lane] as usize % first.len()],
            CrossLane::Scatter => second.iter().rposition(|&to| to as usize == lane).map_or(0, |from| first[from]),
            CrossLane::Ballot => {
                let lanes = first.chunks(32).nth(second[lane] as usize).unwrap_or_default();
                lanes.iter().rev().fold(0, |mask, &bit| mask << 1 | bit)
            }
            CrossLane::MaskBit => [first, second][lane / 32][lane] >> (lane % 32) & 1,
        }
    }
}
