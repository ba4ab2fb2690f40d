//! The operations that formulas are made of, each as a function of the bits of up to three operands.
//!
//! In an optimised build these functions are always inlined. A loop over lanes that names one operation then holds only
//! that operation's code, and the compiler can turn the loop into vector instructions.

mod arithmetic;
mod conversion;
mod division;
mod float;
mod integer;

pub use arithmetic::Arithmetic;
pub(crate) use arithmetic::exact_sum;
pub(crate) use conversion::single_of_half;
pub use float::{FloatOp, NanRule};
pub use integer::{Int, IntOp};

use crate::{Format, Type};

/// The outcomes for which a comparison holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relation(pub u8);

impl Relation {
    pub const LESS: Relation = Relation(1);
    pub const EQUAL: Relation = Relation(2);
    pub const AT_MOST: Relation = Relation(3);
    pub const GREATER: Relation = Relation(4);
    /// Between floats, this does not hold for a NaN.
    pub const DIFFERENT: Relation = Relation(5);
    pub const AT_LEAST: Relation = Relation(6);
    pub const ORDERED: Relation = Relation(7);
    /// One of two floats is a NaN.
    pub const UNORDERED: Relation = Relation(8);

    pub const fn negated(self) -> Relation {
        Relation(self.0 ^ 15)
    }

    #[inline(always)]
    pub const fn includes(self, other: Relation) -> bool {
        self.0 & other.0 == other.0
    }

    #[inline(always)]
    fn holds<Number: PartialOrd>(self, left: Number, right: Number) -> bool {
        let (is_less, is_equal, is_greater) = (left < right, left == right, left > right);
        self.includes(Relation::LESS) & is_less
            | self.includes(Relation::EQUAL) & is_equal
            | self.includes(Relation::GREATER) & is_greater
            | self.includes(Relation::UNORDERED) & !(is_less | is_equal | is_greater)
    }
}

/// An operation on two truth values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Int(IntOp, Int),
    Float(FloatOp, Arithmetic),
    Compare(Relation, Int),
    FloatCompare(Relation, Arithmetic),
    Logic(Logic),
    /// The second operand if the first is true, and otherwise the third.
    Select,
    /// A word that is 1 for true and 0 for false.
    WordOfBool,
    /// A wide value from its low word and its high word.
    Join,
    Low,
    High,
    /// Converts from this format to that of the arithmetic, whose `flushes_inputs` applies to the source.
    Convert(Format, Arithmetic),
    /// As `Convert`, with a biased 8-bit exponent as the second operand, and random bits for the rounding as the third.
    /// A conversion to a narrower format divides by that power of two, and one to a wider format multiplies by it.
    ScaledConvert(Format, Arithmetic),
    FloatOfInt(Int, Arithmetic),
    /// Rounds toward zero and saturates. A NaN gives 0.
    IntOfFloat(Int, Format),
}

impl Op {
    #[inline(always)]
    pub const fn arity(self) -> usize {
        match self {
            Op::Int(op, _) => op.arity(),
            Op::Float(op, _) => op.arity(),
            Op::Select | Op::ScaledConvert(..) => 3,
            Op::Compare(..) | Op::FloatCompare(..) | Op::Logic(_) | Op::Join => 2,
            Op::WordOfBool | Op::Low | Op::High | Op::Convert(..) | Op::FloatOfInt(..) | Op::IntOfFloat(..) => 1,
        }
    }

    /// `None` for `Select`, whose result has the type of its choices.
    #[inline(always)]
    pub const fn result_type(self) -> Option<Type> {
        Some(match self {
            Op::Select => return None,
            Op::Compare(..) | Op::FloatCompare(..) | Op::Logic(_) => Type::Bool,
            Op::Int(IntOp::Carries | IntOp::Borrows, _) => Type::Bool,
            Op::Float(FloatOp::IsInClass | FloatOp::DivisionIsScaled, _) => Type::Bool,
            Op::Int(IntOp::CountOnes | IntOp::LeadingZeros | IntOp::TrailingZeros, _) => Type::Word,
            Op::Float(FloatOp::Exponent, _) | Op::WordOfBool | Op::Low | Op::High | Op::IntOfFloat(..) => Type::Word,
            Op::Join => Type::Wide,
            Op::Int(_, int) => Type::of_bits(int.bits()),
            Op::Float(_, to) | Op::Convert(_, to) | Op::ScaledConvert(_, to) | Op::FloatOfInt(_, to) => {
                Type::of_bits(to.format.bits())
            }
        })
    }

    /// A word is extended with zeros, and a truth value is 0 or 1. Operands beyond the arity are not looked at.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apply(self, first: u64, second: u64, third: u64) -> u64 {
        match self {
            Op::Int(op, int) => op.apply(int, first, second, third),
            Op::Float(op, arithmetic) => op.apply(arithmetic, first, second, third),
            Op::Compare(relation, Int::U32) => relation.holds(first as u32, second as u32).into(),
            Op::Compare(relation, Int::I32) => relation.holds(first as i32, second as i32).into(),
            Op::Compare(relation, Int::U64) => relation.holds(first, second).into(),
            Op::Compare(relation, Int::I64) => relation.holds(first as i64, second as i64).into(),
            Op::FloatCompare(relation, arithmetic) => {
                let (left, right) = (arithmetic.input(first), arithmetic.input(second));
                match arithmetic.format {
                    Format::F32 => relation.holds(arithmetic::single(left), arithmetic::single(right)).into(),
                    format => relation.holds(format.decode(left), format.decode(right)).into(),
                }
            }
            Op::Logic(Logic::And) => first & second,
            Op::Logic(Logic::Or) => first | second,
            Op::Logic(Logic::Xor) => first ^ second,
            Op::Select if first != 0 => second,
            Op::Select => third,
            Op::WordOfBool => first,
            Op::Join => first | second << 32,
            Op::Low => first & 0xffff_ffff,
            Op::High => first >> 32,
            Op::Convert(from, to) => conversion::convert(from, to, first),
            Op::ScaledConvert(from, to) => conversion::convert_scaled(from, to, first, second as u8, third as u32),
            Op::FloatOfInt(int, to) => conversion::float_of_int(int, to, first as u32),
            Op::IntOfFloat(int, from) => conversion::int_of_float(int, from, first).into(),
        }
    }
}
