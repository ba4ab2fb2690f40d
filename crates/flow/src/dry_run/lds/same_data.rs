//! Whether two work-items write different data. Two waves that write the same to one place do no harm, and kernels
//! with more lanes than their tile has elements rely on that.

use amdgcn_semantics::{FloatOp, Op};
use rustc_hash::FxHashSet;

use crate::value::{Primitive, Source, Uniformity, ValueId, Values};

/// How many values one question may look at.
const EFFORT: usize = 2048;
/// A value takes as long as so many pairs of accesses.
const STEPS_PER_VALUE: usize = 16;

/// True only if the data are made from different numbers, or in different ways. Its cost is added to `steps`.
pub(super) fn differ(values: &Values, data: [&[ValueId]; 2], items: [usize; 2], steps: &mut usize) -> bool {
    // With each pair goes whether a difference between the two is sure to show in the data.
    let mut pending = Vec::from_iter(data[0].iter().zip(data[1]).map(|(&left, &right)| ([left, right], true)));
    let mut seen = FxHashSet::default();
    while let Some((pair, shows)) = pending.pop().filter(|_| seen.len() < EFFORT) {
        let pair = [0, 1].map(|side| chosen(values, pair[side], items[side], steps));
        *steps += STEPS_PER_VALUE;
        if !seen.insert((pair, shows)) || pair[0] == pair[1] && values.uniformity(pair[0]) == Uniformity::Workgroup {
            continue;
        }
        let [left, right] = pair.map(|value| values.sum(value));
        let mut is_alike = values.tables.at(left.numbers, items[0]) == values.tables.at(right.numbers, items[1])
            && left.terms.iter().map(|term| term.1).eq(right.terms.iter().map(|term| term.1));
        for (own, other) in left.terms.iter().zip(&right.terms) {
            let sources = (&values.unknown(own.0).source, &values.unknown(other.0).source);
            let (own, other, shows): (&[ValueId], &[ValueId], bool) = match sources {
                (Source::Apply(one, own), Source::Apply(another, other)) if one == another => {
                    (own, other, shows && !hides_differences(*one))
                }
                (Source::Cross(one, own), Source::Cross(another, other)) if one == another => (own, other, false),
                // Words from different addresses differ in any bits that are taken of them.
                (Source::Result(one, word, own), Source::Result(another, same, other))
                    if (one, word) == (another, same) =>
                {
                    (own, other, true)
                }
                (Source::Other | Source::Either(_), _) | (_, Source::Other | Source::Either(_)) => continue,
                _ => {
                    is_alike &= own.0 == other.0;
                    continue;
                }
            };
            pending.extend(own.iter().zip(other).map(|(&own, &other)| ([own, other], shows)));
        }
        if shows && !is_alike {
            return true;
        }
    }
    false
}

/// The side of a choice that a work-item is known to take.
fn chosen(values: &Values, mut value: ValueId, item: usize, steps: &mut usize) -> ValueId {
    while let Some(&Source::Apply(Primitive::Select, [flags, if_set, otherwise])) = values.source(value)
        && let Some(flags) = values.numbers(flags)
    {
        *steps += STEPS_PER_VALUE;
        value = if values.tables.at(flags, item) != 0 { if_set } else { otherwise };
    }
    value
}

/// Whether different operands often give the same result.
fn hides_differences(primitive: Primitive) -> bool {
    use Primitive::*;
    !matches!(
        primitive,
        Add | Subtract
            | Multiply
            | Xor
            | Other(Op::Float(FloatOp::Add | FloatOp::Subtract | FloatOp::Multiply | FloatOp::FusedMultiplyAdd, _))
    )
}
