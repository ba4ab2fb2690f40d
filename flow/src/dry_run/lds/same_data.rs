//! Whether two work-items write different data. Two waves that write the same to one place do no harm, and kernels
//! with more lanes than their tile has elements rely on that.

use rustc_hash::FxHashSet;

use crate::dry_run::value::{Source, Spread, ValueId, Values};

/// How many values one question may look at.
const EFFORT: usize = 2048;

/// True only if the data are made from different numbers, or in different ways.
pub(super) fn differ(values: &Values, data: [&[ValueId]; 2], items: [usize; 2]) -> bool {
    let mut pending = Vec::from_iter(data[0].iter().copied().zip(data[1].iter().copied()));
    let mut seen = FxHashSet::default();
    while let Some((left, right)) = pending.pop().filter(|_| seen.len() < EFFORT) {
        if !seen.insert((left, right)) || left == right && values.spread(left) == Spread::Workgroup {
            continue;
        }
        let (left, right) = (values.sum(left), values.sum(right));
        let factors = [left, right].map(|sum| sum.terms.iter().map(|term| term.1));
        let [own_factors, other_factors] = factors;
        if values.tables.at(left.numbers, items[0]) != values.tables.at(right.numbers, items[1])
            || !own_factors.eq(other_factors)
        {
            return true;
        }
        for (own, other) in left.terms.iter().zip(&right.terms) {
            let (own, other): (&[ValueId], &[ValueId]) =
                match (&values.unknown(own.0).source, &values.unknown(other.0).source) {
                    (Source::Apply(one, own), Source::Apply(another, other)) if one == another => (own, other),
                    (Source::Cross(one, own), Source::Cross(another, other)) if one == another => (own, other),
                    (Source::Result(one, word, own), Source::Result(another, same, other))
                        if (one, word) == (another, same) =>
                    {
                        (own, other)
                    }
                    (Source::Other, _) | (_, Source::Other) => continue,
                    _ if own.0 == other.0 => continue,
                    _ => return true,
                };
            pending.extend(own.iter().copied().zip(other.iter().copied()));
        }
    }
    false
}
