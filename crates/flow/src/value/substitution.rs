//! What a value is on one path, and with numbers put in for some of its unknowns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Primitive, Source, UnknownId, ValueId, Values};

/// Unknowns that lie behind more operations than this stay as they are, so that the recursion is bounded.
const DEEPEST: u32 = 200;

/// Where paths have met, it takes the first of them, as the trail of a path does. It takes the first round of those
/// that a widened loop stands for.
pub(crate) struct Substitution<F> {
    number_of: F,
    results: FxHashMap<UnknownId, ValueId>,
}

impl<F: Fn(&Source) -> Option<u32>> Substitution<F> {
    /// `number_of` gives the numbers to put in.
    pub(crate) fn new(number_of: F) -> Substitution<F> {
        Substitution { number_of, results: FxHashMap::default() }
    }

    pub(crate) fn of(&mut self, value: ValueId, values: &mut Values) -> ValueId {
        self.of_sum(value, values, DEEPEST)
    }

    fn of_sum(&mut self, value: ValueId, values: &mut Values, depth: u32) -> ValueId {
        let sum = values.sum(value).clone();
        let mut total = values.known(sum.numbers);
        for (unknown, factor) in sum.terms {
            let term = self.of_unknown(unknown, values, depth);
            let term = values.with_constant(Primitive::Multiply, term, factor);
            total = values.binary(Primitive::Add, total, term);
        }
        total
    }

    fn of_unknown(&mut self, unknown: UnknownId, values: &mut Values, depth: u32) -> ValueId {
        if let Some(&result) = self.results.get(&unknown) {
            return result;
        }
        let result = match values.unknown(unknown).source {
            _ if depth == 0 => values.pure(unknown),
            Source::Round(_) => ValueId::ZERO,
            Source::Either([first, _]) => self.of_sum(first, values, depth - 1),
            Source::Apply(primitive, operands) => {
                let operands = operands.map(|operand| self.of_sum(operand, values, depth - 1));
                values.apply(primitive, operands)
            }
            Source::Cross(step, operands) => {
                let operands = operands.map(|operand| self.of_sum(operand, values, depth - 1));
                values.cross(step, operands)
            }
            ref source => match (self.number_of)(source) {
                Some(number) => values.constant(number),
                None => values.pure(unknown),
            },
        };
        self.results.insert(unknown, result);
        result
    }
}

impl Values {
    /// These values, and every value that they were made from, each once.
    pub(crate) fn ingredients(&self, roots: impl IntoIterator<Item = ValueId>) -> Vec<ValueId> {
        let (mut seen, mut visited) = (FxHashSet::default(), 0);
        let mut found = Vec::from_iter(roots.into_iter().filter(|&root| seen.insert(root)));
        while let Some(&value) = found.get(visited) {
            for source in self.sources(value) {
                found.extend(source.operands().iter().filter(|&&operand| seen.insert(operand)));
            }
            visited += 1;
        }
        found
    }

    /// Where each of a value's own unknowns comes from.
    pub(crate) fn sources(&self, value: ValueId) -> impl Iterator<Item = &Source> {
        self.sum(value).terms.iter().map(|term| &self.unknown(term.0).source)
    }
}
