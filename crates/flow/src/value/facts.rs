//! What the branches that a path has taken say about its unknowns.

use smallvec::{SmallVec, smallvec};

use super::ranges::Ranges;
use super::{Application, Numbers, Primitive, Source, Sum, UnknownId, ValueId, Values};

/// The oldest facts give way beyond this.
const MOST_FACTS: usize = 48;
/// How many unknowns one question may look into.
const EFFORT: u32 = 32;
/// Up to this many possible values are tried one by one.
const FEW: u64 = 8;

struct Search {
    /// An unknown whose ancestry has none of these bits has nothing to do with the facts.
    subjects: u64,
    effort: u32,
}

/// The bits that a value's own unknowns have in an ancestry.
fn own_bits(value: ValueId, values: &Values) -> u64 {
    values.sum(value).terms.iter().fold(0, |bits, term| bits | term.0.bit())
}

/// Each says where a *subject* lies: a sum of unknowns, without numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Facts(Vec<(ValueId, Ranges)>);

impl Facts {
    fn about(&self, subject: ValueId) -> Option<&Ranges> {
        self.0.iter().find(|fact| fact.0 == subject).map(|fact| &fact.1)
    }

    /// These facts, and that `value` is not 0, or that it is. `None` if that cannot be.
    pub(crate) fn assuming(&self, value: ValueId, is_set: bool, values: &mut Values) -> Option<Facts> {
        let mut facts = self.clone();
        let zero = Ranges::only(0);
        let mut effort = EFFORT;
        facts.learn(value, if is_set { zero.complement() } else { zero }, values, &mut effort)?;
        // Each step has put at most one fact at the end.
        let latest = facts.0.iter().rev().take((EFFORT - effort) as usize);
        let changed = latest.filter(|fact| self.about(fact.0) != Some(&fact.1));
        for new in changed {
            let agrees = |old| Facts::agree(new, old, values) && Facts::agree(old, new, values);
            facts.0.iter().filter(|old| old.0 != new.0).all(agrees).then_some(())?;
        }
        Some(facts)
    }

    /// False if `base` allows few values, and with none of them does `derived` hold.
    fn agree(base: &(ValueId, Ranges), derived: &(ValueId, Ranges), values: &mut Values) -> bool {
        if base.1.len() > FEW || values.ancestry(derived.0) & own_bits(base.0, values) == 0 {
            return true;
        }
        base.1.iter().flat_map(|(first, last)| first..=last).any(|word| {
            let substitute = |values: &mut Values| Facts(vec![(base.0, Ranges::only(word))]).resolve(derived.0, values);
            let outcome = values.remembered(Application::Substitute([derived.0, base.0], word), substitute);
            values.as_constant(outcome).is_none_or(|outcome| derived.1.contains(outcome))
        })
    }

    fn learn(&mut self, value: ValueId, ranges: Ranges, values: &mut Values, effort: &mut u32) -> Option<()> {
        let Sum { numbers: Numbers::Same(offset), terms } = values.sum(value).clone() else { return Some(()) };
        if terms.is_empty() || *effort == 0 {
            return (!terms.is_empty() || ranges.contains(offset)).then_some(());
        }
        *effort -= 1;
        let (subject, ranges) = match terms[..] {
            [(flag, factor)] if values.is_flag(flag) => {
                let fitting = (0..2).filter(|bit| ranges.contains(offset.wrapping_add(bit * factor)));
                (values.pure(flag), Ranges::of(fitting.map(|bit| (bit, bit))))
            }
            _ => (values.unknown_part(value), ranges.plus(offset.wrapping_neg())),
        };
        let ranges = self.range_of(subject, values).shared_with(&ranges);
        if ranges.len() == 0 {
            return None;
        }
        if let Some((compared, holds)) = comparison(subject, values) {
            let Some(outcome) = ranges.single() else { return Some(()) };
            return self.learn(compared, if outcome == 1 { holds } else { holds.complement() }, values, effort);
        }
        self.0.retain(|fact| fact.0 != subject);
        self.0.drain(..self.0.len().saturating_sub(MOST_FACTS));
        self.0.push((subject, ranges.clone()));
        let mut consequences = consequences(subject, &ranges, values).into_iter();
        consequences.try_for_each(|(value, ranges)| self.learn(value, ranges, values, effort))
    }

    fn range_of(&self, value: ValueId, values: &mut Values) -> Ranges {
        let bounds = Ranges::between(values.bounds(value));
        let (offset, subject) = (values.sum(value).numbers.as_constant(), values.unknown_part(value));
        let stated = offset.zip(self.about(subject)).map(|(offset, ranges)| ranges.plus(offset));
        stated.map(|stated| stated.shared_with(&bounds)).unwrap_or(bounds)
    }

    /// The value, with the unknowns that these facts settle put in.
    pub(crate) fn resolve(&self, value: ValueId, values: &mut Values) -> ValueId {
        if values.numbers(value).is_some() {
            return value;
        }
        let subjects = self.0.iter().fold(0, |bits, fact| bits | own_bits(fact.0, values));
        self.resolve_sum(value, values, &mut Search { subjects, effort: EFFORT })
    }

    fn resolve_sum(&self, value: ValueId, values: &mut Values, search: &mut Search) -> ValueId {
        if values.ancestry(value) & search.subjects == 0 {
            return value;
        }
        let Sum { numbers, terms } = values.sum(value).clone();
        if let Some(word) = self.about(values.unknown_part(value)).and_then(Ranges::single) {
            let base = values.known(numbers);
            return values.with_constant(Primitive::Add, base, word);
        }
        let mut total = value;
        for (unknown, factor) in terms {
            let (old, new) = (values.pure(unknown), self.resolve_unknown(unknown, values, search));
            if new != old {
                let change = values.binary(Primitive::Subtract, new, old);
                let change = values.with_constant(Primitive::Multiply, change, factor);
                total = values.binary(Primitive::Add, total, change);
            }
        }
        total
    }

    fn resolve_unknown(&self, unknown: UnknownId, values: &mut Values, search: &mut Search) -> ValueId {
        let value = values.pure(unknown);
        if let Some(word) = self.about(value).and_then(Ranges::single) {
            return values.constant(word);
        }
        if let Some((compared, holds)) = comparison(value, values) {
            let possible = self.range_of(compared, values);
            match possible.shared_with(&holds) {
                shared if shared == possible => return ValueId::ONE,
                shared if shared.len() == 0 => return ValueId::ZERO,
                _ => {}
            }
        }
        search.effort = search.effort.saturating_sub(1);
        match values.unknown(unknown).source {
            _ if search.effort == 0 => value,
            Source::Apply(primitive, operands) => {
                let operands = operands.map(|operand| self.resolve_sum(operand, values, search));
                values.apply(primitive, operands)
            }
            Source::Cross(step, operands) => {
                let operands = operands.map(|operand| self.resolve_sum(operand, values, search));
                values.cross(step, operands)
            }
            _ => value,
        }
    }

    /// What holds on both of two paths. `merged` has new values, each with what it stands for on the two.
    pub(crate) fn or(&self, other: &Facts, merged: &[(ValueId, [ValueId; 2])], values: &mut Values) -> Facts {
        let either = |own: &Ranges, other: &Ranges| Ranges::of(own.iter().chain(other.iter()));
        // Paths that have just parted differ only in their latest facts.
        let common = self.0.iter().zip(&other.0).take_while(|(own, others)| own == others).count();
        let mut facts = Facts::default();
        let only_others = other.0[common..].iter().filter(|fact| self.about(fact.0).is_none());
        for (subject, _) in self.0[common..].iter().chain(only_others) {
            let [own, others] = [self, other].map(|side| {
                side.about(*subject).cloned().or_else(|| {
                    let settled = side.resolve(*subject, values);
                    values.as_constant(settled).map(Ranges::only)
                })
            });
            facts.0.extend(own.zip(others).map(|(own, others)| (*subject, either(&own, &others))));
        }
        for &(value, [own, others]) in merged {
            let ranges = either(&self.range_of(own, values), &other.range_of(others, values));
            let offset = values.sum(value).numbers.as_constant();
            facts.0.extend(offset.map(|offset| (values.unknown_part(value), ranges.plus(offset.wrapping_neg()))));
        }
        facts.0.retain(|(subject, ranges)| {
            let bounds = Ranges::between(values.bounds(*subject));
            ranges.shared_with(&bounds) != bounds
        });
        facts.0.splice(..0, self.0[..common].iter().cloned());
        facts.0.truncate(MOST_FACTS);
        facts
    }

    /// Whether each of the other facts is among these, or a stricter one is.
    pub(crate) fn imply(&self, other: &Facts) -> bool {
        other.0.iter().all(|(subject, ranges)| self.about(*subject).is_some_and(|own| own.shared_with(ranges) == *own))
    }

    /// The one fact that this unknown is 0.
    pub(crate) fn of_zero(unknown: ValueId) -> Facts {
        Facts(vec![(unknown, Ranges::only(0))])
    }
}

/// For the outcome of a comparison with a constant: what is compared, and where that lies if the outcome is 1.
fn comparison(outcome: ValueId, values: &Values) -> Option<(ValueId, Ranges)> {
    let &Source::Apply(primitive, [left, right, _]) = values.source(outcome)? else { return None };
    let bias = if primitive == Primitive::LessSigned { 1 << 31 } else { 0 };
    let (compared, holds) = match (primitive, values.as_constant(left), values.as_constant(right)) {
        (Primitive::Equal, _, Some(word)) => (left, Ranges::only(word)),
        (Primitive::Less | Primitive::LessSigned, _, Some(word)) => {
            (left, Ranges::between((word ^ bias, !0)).complement())
        }
        (Primitive::Less | Primitive::LessSigned, Some(word), _) => {
            (right, Ranges::between((0, word ^ bias)).complement())
        }
        _ => return None,
    };
    values.sum(compared).numbers.as_constant().map(|_| (compared, holds.plus(bias)))
}

/// What a fact says about the values that its subject was made from.
fn consequences(subject: ValueId, ranges: &Ranges, values: &mut Values) -> SmallVec<[(ValueId, Ranges); 2]> {
    let zero = Ranges::only(0);
    match values.source(subject) {
        Some(&Source::Apply(Primitive::Or, [left, right, _])) if *ranges == zero => {
            smallvec![(left, zero.clone()), (right, zero)]
        }
        Some(&Source::Apply(Primitive::And, [left, right, _])) if !ranges.contains(0) => {
            smallvec![(left, zero.complement()), (right, zero.complement())]
        }
        Some(&Source::Apply(Primitive::ShiftRight, [whole, amount, _])) => {
            let scaled = |amount: u32| {
                let whole = |(first, last): (u32, u32)| (first.wrapping_shl(amount), !(!last).wrapping_shl(amount));
                Ranges::of(ranges.iter().map(whole))
            };
            values.as_constant(amount).map(|amount| (whole, scaled(amount))).into_iter().collect()
        }
        Some(_) => SmallVec::new(),
        None => ranges.single().and_then(|end| parity(subject, end, values)).into_iter().collect(),
    }
}

/// A count that reached `end` in even steps tells its parity: that of the one term in `sum` whose low bit is unknown.
fn parity(sum: ValueId, end: u32, values: &mut Values) -> Option<(ValueId, Ranges)> {
    let (mut count, mut low_bit) = (None, end);
    for &(unknown, _) in values.sum(sum).terms.iter().filter(|term| term.1 % 2 == 1) {
        match values.unknown(unknown).bits {
            bits if bits.open % 2 == 0 => low_bit ^= bits.fixed.as_constant()?,
            _ if count.is_none() => count = Some(values.pure(unknown)),
            _ => return None,
        }
    }
    Some((values.with_constant(Primitive::And, count?, 1), Ranges::only(low_bit % 2)))
}
