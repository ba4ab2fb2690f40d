//! The operations that get a loop of their own, in which the compiler knows the operation and uses vector instructions.
//!
//! This list only decides speed. What an operation does stands in [`Op::apply`], which also runs those not listed.

use amdgcn_semantics::{Arithmetic, FloatOp, Format, Int, IntOp, NanRule, Op, Relation, Rounding};

use super::chain::Chain;

/// Code that is compiled once for each common operation.
pub(crate) trait OpUser {
    /// `COMMON` is a position in [`CommonOp::ALL`].
    fn use_op<const COMMON: usize>(self);
}

const SINGLE: Arithmetic = Arithmetic::exact(Format::F32);
const DOUBLE: Arithmetic = Arithmetic::exact(Format::F64);

#[inline(always)]
fn relation_of(op: Op) -> Relation {
    if let Op::Compare(relation, _) | Op::FloatCompare(relation, _) = op { relation } else { Relation::EQUAL }
}

/// Rounding to nearest in a format, with denormals treated as `op` treats them.
#[inline(always)]
fn like(op: Op, format: Format) -> Arithmetic {
    let (Op::Float(_, own) | Op::FloatCompare(_, own) | Op::Convert(_, own) | Op::FloatOfInt(_, own)) = op else {
        return SINGLE;
    };
    Arithmetic { format, rounding: Rounding::NearestEven, saturates: false, ..own }
}

macro_rules! common_ops {
    (|$op:ident| $($name:ident = $first:expr $(=> $second:expr)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum CommonOp {
            $($name,)*
            Other,
        }

        impl CommonOp {
            pub(crate) const ALL: &[CommonOp] = &[$(CommonOp::$name,)* CommonOp::Other];

            pub(crate) fn of(chain: Chain) -> CommonOp {
                CommonOp::ALL.iter().copied().find(|common| common.spell_out(chain) == chain).unwrap_or(CommonOp::Other)
            }

            /// Gives a chain of this kind again, in a form that the compiler can see through.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub(crate) fn spell_out(self, chain: Chain) -> Chain {
                let $op = chain.first;
                match self {
                    $(CommonOp::$name => Chain { $(second: Some($second),)? ..Chain::of($first) },)*
                    CommonOp::Other => Chain::of($op),
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            pub(crate) fn pass_to(self, user: impl OpUser) {
                match self {
                    $(CommonOp::$name => user.use_op::<{ CommonOp::$name as usize }>(),)*
                    CommonOp::Other => user.use_op::<{ CommonOp::Other as usize }>(),
                }
            }
        }
    };
}

common_ops! { |op|
    Add = Op::Int(IntOp::Add, Int::U32),
    Subtract = Op::Int(IntOp::Subtract, Int::U32),
    Multiply = Op::Int(IntOp::Multiply, Int::U32),
    MultiplyHigh = Op::Int(IntOp::MultiplyHigh, Int::U32),
    MultiplyHighSigned = Op::Int(IntOp::MultiplyHigh, Int::I32),
    Carries = Op::Int(IntOp::Carries, Int::U32),
    Overflows = Op::Int(IntOp::Carries, Int::I32),
    Borrows = Op::Int(IntOp::Borrows, Int::U32),
    ShiftLeft = Op::Int(IntOp::ShiftLeft, Int::U32),
    ShiftRight = Op::Int(IntOp::ShiftRight, Int::U32),
    ShiftRightSigned = Op::Int(IntOp::ShiftRight, Int::I32),
    And = Op::Int(IntOp::And, Int::U32),
    Or = Op::Int(IntOp::Or, Int::U32),
    Xor = Op::Int(IntOp::Xor, Int::U32),
    Min = Op::Int(IntOp::Min, Int::U32),
    Max = Op::Int(IntOp::Max, Int::U32),
    MinSigned = Op::Int(IntOp::Min, Int::I32),
    MaxSigned = Op::Int(IntOp::Max, Int::I32),
    CountOnes = Op::Int(IntOp::CountOnes, Int::U32),
    PermuteBytes = Op::Int(IntOp::PermuteBytes, Int::U32),
    AddWide = Op::Int(IntOp::Add, Int::U64),
    MultiplyWide = Op::Int(IntOp::Multiply, Int::U64),
    ShiftLeftWide = Op::Int(IntOp::ShiftLeft, Int::U64),
    ShiftRightWide = Op::Int(IntOp::ShiftRight, Int::U64),
    ShiftRightWideSigned = Op::Int(IntOp::ShiftRight, Int::I64),
    CarriesWide = Op::Int(IntOp::Carries, Int::U64),
    AndWide = Op::Int(IntOp::And, Int::U64),
    OrWide = Op::Int(IntOp::Or, Int::U64),
    XorWide = Op::Int(IntOp::Xor, Int::U64),
    AddThree = Op::Int(IntOp::Add, Int::U32) => Op::Int(IntOp::Add, Int::U32),
    AddAndShift = Op::Int(IntOp::Add, Int::U32) => Op::Int(IntOp::ShiftLeft, Int::U32),
    MultiplyAndAdd = Op::Int(IntOp::Multiply, Int::U32) => Op::Int(IntOp::Add, Int::U32),
    ShiftAndAdd = Op::Int(IntOp::ShiftLeft, Int::U32) => Op::Int(IntOp::Add, Int::U32),
    ShiftAndOr = Op::Int(IntOp::ShiftLeft, Int::U32) => Op::Int(IntOp::Or, Int::U32),
    ShiftAndMask = Op::Int(IntOp::ShiftRight, Int::U32) => Op::Int(IntOp::And, Int::U32),
    MaskAndOr = Op::Int(IntOp::And, Int::U32) => Op::Int(IntOp::Or, Int::U32),
    ShiftAndAddWide = Op::Int(IntOp::ShiftLeft, Int::U64) => Op::Int(IntOp::Add, Int::U64),
    Compare = Op::Compare(relation_of(op), Int::U32),
    CompareSigned = Op::Compare(relation_of(op), Int::I32),
    CompareWide = Op::Compare(relation_of(op), Int::U64),
    CompareWideSigned = Op::Compare(relation_of(op), Int::I64),
    CompareSingles = Op::FloatCompare(relation_of(op), like(op, Format::F32)),
    AddSingles = Op::Float(FloatOp::Add, SINGLE),
    SubtractSingles = Op::Float(FloatOp::Subtract, SINGLE),
    MultiplySingles = Op::Float(FloatOp::Multiply, SINGLE),
    FuseSingles = Op::Float(FloatOp::FusedMultiplyAdd, SINGLE),
    AddFlushing = Op::Float(FloatOp::Add, SINGLE.flushing()),
    SubtractFlushing = Op::Float(FloatOp::Subtract, SINGLE.flushing()),
    MultiplyFlushing = Op::Float(FloatOp::Multiply, SINGLE.flushing()),
    FuseFlushing = Op::Float(FloatOp::FusedMultiplyAdd, SINGLE.flushing()),
    MinNumber = Op::Float(FloatOp::Min(NanRule::Number), like(op, Format::F32)),
    MaxNumber = Op::Float(FloatOp::Max(NanRule::Number), like(op, Format::F32)),
    MinIeee = Op::Float(FloatOp::Min(NanRule::NumberUnlessSignalling), like(op, Format::F32)),
    MaxIeee = Op::Float(FloatOp::Max(NanRule::NumberUnlessSignalling), like(op, Format::F32)),
    Reciprocal = Op::Float(FloatOp::Reciprocal, like(op, Format::F32)),
    SquareRoot = Op::Float(FloatOp::SquareRoot, like(op, Format::F32)),
    ReciprocalSquareRoot = Op::Float(FloatOp::ReciprocalSquareRoot, like(op, Format::F32)),
    Floor = Op::Float(FloatOp::Floor, like(op, Format::F32)),
    Truncate = Op::Float(FloatOp::Truncate, like(op, Format::F32)),
    RoundToEven = Op::Float(FloatOp::RoundToEven, like(op, Format::F32)),
    IsInClass = Op::Float(FloatOp::IsInClass, like(op, Format::F32)),
    Exp2 = Op::Float(FloatOp::Exp2, like(op, Format::F32)),
    Scale = Op::Float(FloatOp::Scale, like(op, Format::F32)),
    AddDoubles = Op::Float(FloatOp::Add, DOUBLE),
    MultiplyDoubles = Op::Float(FloatOp::Multiply, DOUBLE),
    FuseDoubles = Op::Float(FloatOp::FusedMultiplyAdd, DOUBLE),
    SingleOfHalf = Op::Convert(Format::F16, like(op, Format::F32)),
    HalfOfSingle = Op::Convert(Format::F32, like(op, Format::F16)),
    Bf16OfSingle = Op::Convert(Format::F32, like(op, Format::Bf16)),
    SignedOfSingle = Op::IntOfFloat(Int::I32, Format::F32),
    UnsignedOfSingle = Op::IntOfFloat(Int::U32, Format::F32),
    SingleOfSigned = Op::FloatOfInt(Int::I32, like(op, Format::F32)),
    SingleOfUnsigned = Op::FloatOfInt(Int::U32, like(op, Format::F32)),
}
