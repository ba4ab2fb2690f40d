//! Bit fields, bit counts and byte permutes.

use super::Primitive;
use super::arithmetic::{shift_left, shift_right};
use super::formula::{Number, Term, Word};

/// What a search gives when it finds nothing.
const NOT_FOUND: u32 = u32::MAX;

/// 1 in as many words as `like` has.
pub(super) fn one(like: Number) -> Number {
    Number { low: 1.beside(like.low), high: like.high.map(|high| 0.beside(high)) }
}

/// `width % 32` low bits set, or for two words `width % 64`.
pub(super) fn low_mask<'a>(like: Number<'a>, width: Word<'a>) -> Number<'a> {
    shift_left(like.map(|word| u32::MAX.beside(word)), width).map(|word| !word)
}

/// A width that is as great as the value's takes all the bits from `offset` on.
pub(super) fn extract<'a>(value: Number<'a>, offset: Word<'a>, width: Word<'a>, signed: bool) -> Number<'a> {
    let shifted = shift_right(value, offset, signed);
    let field = if signed {
        let unused = 0.beside(width) - width;
        shift_right(shift_left(shifted, unused), unused, true).map(|word| width.select(word, 0))
    } else {
        shifted.zip(low_mask(value, width), |word, mask| word & mask)
    };
    let is_narrower = width.below(if value.high.is_some() { 64 } else { 32 });
    field.zip(shifted, |field, all| is_narrower.select(field, all))
}

pub(super) fn count_ones(value: Number) -> Word {
    let counts = value.map(|word| word.unary(Primitive::CountOnes));
    counts.high.map_or(counts.low, |high| counts.low + high)
}

pub(super) fn lowest_one(value: Number) -> Word {
    search(value.low, value.high, Primitive::TrailingZeros)
}

pub(super) fn count_leading(value: Number, signed: bool) -> Word {
    let value = if signed { value.map(|word| word ^ value.top().extension(true)) } else { value };
    search(value.top(), value.high.map(|_| value.low), Primitive::LeadingZeros)
}

fn search<'a>(first: Word<'a>, second: Option<Word<'a>>, count: Primitive) -> Word<'a> {
    let further = second.map_or(NOT_FOUND.beside(first), |word| word.select(word.unary(count) + 32, NOT_FOUND));
    first.select(first.unary(count), further)
}

pub(super) fn reverse(value: Number) -> Number {
    let reversed = value.map(|word| word.unary(Primitive::ReverseBits));
    Number { low: reversed.top(), high: reversed.high.map(|_| reversed.low) }
}

/// Bit `4 * a + 2 * b + c` of `table` is the result for those bits of the sources.
pub(super) fn truth_table<'a>(table: u32, sources: &[Word<'a>]) -> Word<'a> {
    // Splits on the first source: `f = f0 ^ (a & (f0 ^ f1))`. Sources that do not matter then drop out.
    fn split<'a>(table: u32, sources: &[Word<'a>], like: Word<'a>) -> Word<'a> {
        let Some((&first, rest)) = sources.split_first() else { return (table & 1).wrapping_neg().beside(like) };
        let half = 1 << rest.len();
        let (without, with) = (table & ((1 << half) - 1), table >> half & ((1 << half) - 1));
        match without ^ with {
            0 => split(without, rest, like),
            difference => split(without, rest, like) ^ (first & split(difference, rest, like)),
        }
    }
    split(table, sources, sources[0])
}

/// Each byte of `selectors` picks a byte of `high:low` (0 to 7), a half's sign (8 to 11), zeros (12) or ones.
pub(super) fn permute_bytes<'a>(high: Word<'a>, low: Word<'a>, selectors: Word<'a>) -> Word<'a> {
    let byte = |index: u32| {
        let selector = selectors.field(8 * index, 8, false);
        let picked = ((selector & 4).select(high, low) >> (selector << 3)) & 0xff;
        let sign = (((selector & 2).select(high, low) >> ((selector << 4) + 15)) & 1) * 0xff;
        let special = selector.below(12).select(sign, selector.equals(12).select(0, 0xff));
        selector.below(8).select(picked, special) << (8 * index)
    };
    byte(0) | byte(1) | byte(2) | byte(3)
}
