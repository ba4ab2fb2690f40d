//! Operations on integers of 32 and 64 bits. Narrower integers are extended to 32 bits first.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    U32,
    I32,
    U64,
    I64,
}

impl Int {
    pub const fn new(bits: u32, is_signed: bool) -> Int {
        match (bits > 32, is_signed) {
            (false, false) => Int::U32,
            (false, true) => Int::I32,
            (true, false) => Int::U64,
            (true, true) => Int::I64,
        }
    }

    pub const fn bits(self) -> u32 {
        if matches!(self, Int::U32 | Int::I32) { 32 } else { 64 }
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Int::I32 | Int::I64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Subtract,
    Multiply,
    /// The upper half of the whole product.
    MultiplyHigh,
    SaturatingAdd,
    SaturatingSubtract,
    /// Whether the sum of two operands and a third, which is 0 or 1, leaves the type's range.
    Carries,
    /// Whether the first operand less the other two leaves the type's range.
    Borrows,
    /// A shift's amount is a word, of which only the low 5 or 6 bits count.
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Min,
    Max,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    ReverseBits,
    /// Each byte of the third word selects a byte of the first two, a copy of a sign, or a constant, as in `v_perm_b32`.
    PermuteBytes,
}

/// Evaluates an operation in one of Rust's integer types.
macro_rules! apply_in {
    ($type:ty, $unsigned:ty, $double:ty, $op:expr, $first:expr, $second:expr, $third:expr) => {{
        let (left, right, carry) = ($first as $type, $second as $type, $third as $type);
        let result: $type = match $op {
            IntOp::Add => left.wrapping_add(right),
            IntOp::Subtract => left.wrapping_sub(right),
            IntOp::Multiply => left.wrapping_mul(right),
            IntOp::MultiplyHigh => ((left as $double * right as $double) >> <$type>::BITS) as $type,
            IntOp::SaturatingAdd => left.saturating_add(right),
            IntOp::SaturatingSubtract => left.saturating_sub(right),
            // The top bits tell a carry. Comparisons would too, but the compiler does those one lane at a time.
            IntOp::Carries | IntOp::Borrows => {
                let left = if $op == IntOp::Borrows { !left } else { left };
                let sum = left.wrapping_add(right).wrapping_add(carry);
                let is_signed = <$type>::MIN != 0;
                let outside =
                    if is_signed { (left ^ sum) & (right ^ sum) } else { left & right | (left | right) & !sum };
                (outside as $unsigned >> (<$type>::BITS - 1)) as $type
            }
            IntOp::ShiftLeft => left.wrapping_shl(right as u32),
            IntOp::ShiftRight => left.wrapping_shr(right as u32),
            IntOp::And => left & right,
            IntOp::Or => left | right,
            IntOp::Xor => left ^ right,
            IntOp::Min => left.min(right),
            IntOp::Max => left.max(right),
            IntOp::CountOnes => left.count_ones() as $type,
            IntOp::LeadingZeros => left.leading_zeros() as $type,
            IntOp::TrailingZeros => left.trailing_zeros() as $type,
            IntOp::ReverseBits => left.reverse_bits(),
            IntOp::PermuteBytes => permute_bytes(left as u32, right as u32, carry as u32) as $type,
        };
        u64::from(result as $unsigned)
    }};
}

impl IntOp {
    #[inline(always)]
    pub const fn arity(self) -> usize {
        match self {
            IntOp::Carries | IntOp::Borrows | IntOp::PermuteBytes => 3,
            IntOp::CountOnes | IntOp::LeadingZeros | IntOp::TrailingZeros | IntOp::ReverseBits => 1,
            _ => 2,
        }
    }

    /// Whether the result is the same for signed and unsigned operands.
    pub(crate) const fn ignores_sign(self) -> bool {
        use IntOp::*;
        !matches!(self, MultiplyHigh | SaturatingAdd | SaturatingSubtract | Carries | Borrows | ShiftRight | Min | Max)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn apply(self, int: Int, first: u64, second: u64, third: u64) -> u64 {
        match int {
            Int::U32 => apply_in!(u32, u32, u64, self, first, second, third),
            Int::I32 => apply_in!(i32, u32, i64, self, first, second, third),
            // Registers hold the two words of a wide value apart, so vector instructions work on them fastest apart.
            Int::U64 if self == IntOp::Add => {
                let low = (first as u32).wrapping_add(second as u32);
                let high = ((first >> 32) as u32).wrapping_add((second >> 32) as u32);
                u64::from(low) | u64::from(high.wrapping_add((low < first as u32).into())) << 32
            }
            Int::U64 if self == IntOp::ShiftLeft => {
                let (low, high, amount) = (first as u32, (first >> 32) as u32, second as u32 % 32);
                let (low, high) = (low << amount, high << amount | low >> 1 >> (31 - amount));
                let (low, high) = if second as u32 & 32 == 0 { (low, high) } else { (0, low) };
                u64::from(low) | u64::from(high) << 32
            }
            Int::U64 if self == IntOp::Carries => {
                let carries = |left: u32, right: u32, carry: u32| {
                    let sum = left.wrapping_add(right).wrapping_add(carry);
                    (left & right | (left | right) & !sum) >> 31
                };
                carries((first >> 32) as u32, (second >> 32) as u32, carries(first as u32, second as u32, third as u32))
                    .into()
            }
            Int::U64 => apply_in!(u64, u64, u128, self, first, second, third),
            Int::I64 => apply_in!(i64, u64, i128, self, first, second, third),
        }
    }
}

#[inline(always)]
fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    let mut result = 0;
    for place in [0, 8, 16, 24] {
        let selector = selectors >> place & 0xff;
        let byte = if selector & 4 == 0 { low } else { high } >> (8 * (selector & 3));
        let sign = ((if selector & 2 == 0 { low } else { high } << (16 * (!selector & 1))) as i32 >> 31) as u32;
        let constant = if selector == 12 { 0 } else { 0xff };
        let beyond = if selector < 12 { sign } else { constant };
        result |= (if selector < 8 { byte } else { beyond } & 0xff) << place;
    }
    result
}
