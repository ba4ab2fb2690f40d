//! The operations on 32-bit words that every formula is made of.

use super::Relation;

/// A comparison gives 0 or 1, and a shift takes the low 5 bits of its amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Primitive {
    Add, Subtract, Multiply, MultiplyHigh, MultiplyHighSigned,
    ShiftLeft, ShiftRight, ShiftRightSigned,
    And, Or, Xor,
    Min, Max, MinSigned, MaxSigned,
    Equal, Less, LessSigned,
    /// The second operand if the first is not 0, and otherwise the third.
    Select,
    CountOnes, LeadingZeros, TrailingZeros, ReverseBits,
    FloatAdd, FloatMultiply, FusedMultiplyAdd, FloatMin, FloatMax, FloatCompare(Relation),
    /// Correctly rounded. The hardware may be off in the last bit, which integer division allows for.
    Reciprocal,
    Truncate, Floor, Ceiling, RoundToEven,
    /// Times 2 to the power of the second operand, which is a signed integer.
    Scale,
    FloatOfUnsigned, FloatOfSigned, UnsignedOfFloat, SignedOfFloat,
}

impl Primitive {
    pub fn arity(self) -> usize {
        use Primitive::*;
        match self {
            Select | FusedMultiplyAdd => 3,
            CountOnes | LeadingZeros | TrailingZeros | ReverseBits | Reciprocal | Truncate | Floor | Ceiling
            | RoundToEven | FloatOfUnsigned | FloatOfSigned | UnsignedOfFloat | SignedOfFloat => 1,
            _ => 2,
        }
    }

    /// Operands beyond its arity are not looked at.
    #[inline(always)]
    pub fn apply(self, first: u32, second: u32, third: u32) -> u32 {
        use Primitive::*;
        let (left, right) = (f32::from_bits(first), f32::from_bits(second));
        match self {
            Add => first.wrapping_add(second),
            Subtract => first.wrapping_sub(second),
            Multiply => first.wrapping_mul(second),
            MultiplyHigh => ((u64::from(first) * u64::from(second)) >> 32) as u32,
            MultiplyHighSigned => ((i64::from(first as i32) * i64::from(second as i32)) >> 32) as u32,
            ShiftLeft => first.wrapping_shl(second),
            ShiftRight => first.wrapping_shr(second),
            ShiftRightSigned => (first as i32).wrapping_shr(second) as u32,
            And => first & second,
            Or => first | second,
            Xor => first ^ second,
            Min => first.min(second),
            Max => first.max(second),
            MinSigned => (first as i32).min(second as i32) as u32,
            MaxSigned => (first as i32).max(second as i32) as u32,
            Equal => u32::from(first == second),
            Less => u32::from(first < second),
            LessSigned => u32::from((first as i32) < second as i32),
            Select if first != 0 => second,
            Select => third,
            CountOnes => first.count_ones(),
            LeadingZeros => first.leading_zeros(),
            TrailingZeros => first.trailing_zeros(),
            ReverseBits => first.reverse_bits(),
            FloatAdd => (left + right).to_bits(),
            FloatMultiply => (left * right).to_bits(),
            FusedMultiplyAdd => left.mul_add(right, f32::from_bits(third)).to_bits(),
            // Of two zeros, the negative one is the lesser.
            FloatMin if left == right => first | second,
            FloatMax if left == right => first & second,
            FloatMin => left.min(right).to_bits(),
            FloatMax => left.max(right).to_bits(),
            FloatCompare(relation) => u32::from(relation.holds(left.partial_cmp(&right))),
            Reciprocal => left.recip().to_bits(),
            Truncate => left.trunc().to_bits(),
            Floor => left.floor().to_bits(),
            Ceiling => left.ceil().to_bits(),
            RoundToEven => left.round_ties_even().to_bits(),
            Scale => ((f64::from(left) * 2_f64.powi((second as i32).clamp(-512, 512))) as f32).to_bits(),
            FloatOfUnsigned => (first as f32).to_bits(),
            FloatOfSigned => (first as i32 as f32).to_bits(),
            UnsignedOfFloat => left as u32,
            SignedOfFloat => left as i32 as u32,
        }
    }

    /// [`apply`](Self::apply) on slices of one length.
    pub fn apply_to_lanes(self, [first, second, third]: [&[u32]; 3]) -> Vec<u32> {
        // A loop of its own lets the compiler use vector instructions for the primitives that addresses are made of.
        macro_rules! with_own_loops {
            ($($common:ident)*) => {
                match self {
                    $(Primitive::$common => {
                        first.iter().zip(second).map(|(&left, &right)| Primitive::$common.apply(left, right, 0)).collect()
                    })*
                    _ => (0..first.len()).map(|lane| self.apply(first[lane], second[lane], third[lane])).collect(),
                }
            };
        }
        with_own_loops!(Add Subtract Multiply ShiftLeft ShiftRight And Or Xor Equal Less)
    }
}
