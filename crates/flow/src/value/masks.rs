//! Lane masks that are not known. Their algebra shows when `exec` is back to what it was, and that what was written
//! under one mask is there to be read under a part of it.

use smallvec::SmallVec;

use super::{Application, CrossLane, Numbers, Primitive, Source, Uniformity, ValueId, Values};

/// The truth tables of six variables.
const VARIABLES: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];
/// How far into a mask's history the rules look.
const DEPTH: u32 = 5;

/// The values that a piece of logic is made of, each with its truth table.
#[derive(Default)]
struct Logic {
    parts: SmallVec<[(ValueId, u64); 16]>,
    variables: usize,
}

fn combine(primitive: Primitive, left: u64, right: u64) -> u64 {
    match primitive {
        Primitive::And => left & right,
        Primitive::Or => left | right,
        _ => left ^ right,
    }
}

impl Values {
    fn logic(&self, value: ValueId) -> Option<(Primitive, ValueId, ValueId)> {
        match *self.source(value)? {
            Source::Apply(primitive @ (Primitive::And | Primitive::Or | Primitive::Xor), [left, right, _]) => {
                Some((primitive, left, right))
            }
            _ => None,
        }
    }

    fn truth_table(&self, value: ValueId, depth: u32, logic: &mut Logic) -> Option<u64> {
        if let Some(&(_, table)) = logic.parts.iter().find(|part| part.0 == value) {
            return Some(table);
        }
        let table = match self.logic(value).filter(|_| depth > 0) {
            Some((primitive, left, right)) => {
                let left = self.truth_table(left, depth - 1, logic)?;
                combine(primitive, left, self.truth_table(right, depth - 1, logic)?)
            }
            None => {
                logic.variables += 1;
                *VARIABLES.get(logic.variables - 1)?
            }
        };
        logic.parts.push((value, table));
        Some(table)
    }

    /// The result, if it is a constant or something that the operands were made from.
    pub(super) fn simpler_logic(&self, primitive: Primitive, left: ValueId, right: ValueId) -> Option<ValueId> {
        let attempt = |depth: u32| {
            let mut logic = Logic::default();
            logic.parts.extend([(ValueId::ZERO, 0), (ValueId::ALL_ONES, u64::MAX)]);
            let left = self.truth_table(left, depth, &mut logic)?;
            let table = combine(primitive, left, self.truth_table(right, depth, &mut logic)?);
            Some(logic.parts.iter().find(|part| part.1 == table).map(|part| part.0))
        };
        [DEPTH, 2, 0].into_iter().find_map(attempt)?
    }

    /// Whether the words of a mask have all lanes on or all off, as the mask of a uniform condition has.
    pub(super) fn is_all_or_nothing(&self, [low, high]: [ValueId; 2]) -> bool {
        low == high && self.is_uniform_mask(low, DEPTH)
    }

    fn is_uniform_mask(&self, word: ValueId, depth: u32) -> bool {
        let sum = self.sum(word);
        match (sum.numbers, &sum.terms[..], self.logic(word)) {
            (_, _, Some((_, left, right))) => {
                depth > 0 && [left, right].into_iter().all(|part| self.is_uniform_mask(part, depth - 1))
            }
            (Numbers::Same(0), &[(flag, u32::MAX)], _) | (Numbers::Same(u32::MAX), &[(flag, 1)], _) => {
                self.is_flag(flag)
            }
            _ => word == ValueId::ZERO || word == ValueId::ALL_ONES,
        }
    }

    /// For two values that are 0 or 1 in each lane: `Some(true)` if `flags` is set in all `lanes`, and `Some(false)`
    /// if in none.
    fn throughout(&mut self, flags: ValueId, lanes: ValueId) -> Option<bool> {
        let words = |value| match self.source(value) {
            Some(&Source::Cross(CrossLane::MaskBit, words)) => Some(words),
            _ => None,
        };
        let pairs = match (words(flags), words(lanes)) {
            (Some(own), Some(other)) => [(own[0], other[0]), (own[1], other[1])],
            (None, Some(_)) => [(flags, self.lanes_that_may_be_on(lanes).0); 2],
            _ => [(flags, lanes); 2],
        };
        let shared = pairs.map(|(flags, lanes)| self.binary(Primitive::And, flags, lanes));
        match shared {
            _ if shared == pairs.map(|pair| pair.1) => Some(true),
            [ValueId::ZERO, ValueId::ZERO] => Some(false),
            _ => None,
        }
    }

    /// A simpler value that agrees with this one in the given lanes.
    pub(crate) fn narrowed(&mut self, value: ValueId, lanes: ValueId) -> ValueId {
        if lanes == ValueId::ONE || !matches!(self.source(value), Some(Source::Apply(Primitive::Select, _))) {
            return value;
        }
        self.remembered(Application::Narrow([value, lanes]), |values| {
            let mut value = value;
            while let Some(&Source::Apply(Primitive::Select, [flags, if_set, otherwise])) = values.source(value)
                && values.bounds(flags).1 == 1
                && let Some(is_set) = values.throughout(flags, lanes)
            {
                value = if is_set { if_set } else { otherwise };
            }
            value
        })
    }

    /// A known value that is 1 wherever `lanes` may be, and whether all those lanes might be on at once. A test for
    /// equality picks few, and nothing is known of a mask that has no history.
    pub(crate) fn lanes_that_may_be_on(&mut self, lanes: ValueId) -> (ValueId, bool) {
        match self.source(lanes) {
            _ if self.numbers(lanes).is_some() => (lanes, true),
            Some(&Source::Cross(CrossLane::MaskBit, words)) => {
                let [low, high] = words.map(|word| self.widest_mask(word, DEPTH));
                (self.cross(CrossLane::MaskBit, [low.0, high.0]), low.1 && high.1)
            }
            _ => (ValueId::ONE, self.uniformity(lanes) == Uniformity::Workgroup),
        }
    }

    fn widest_mask(&mut self, word: ValueId, depth: u32) -> (ValueId, bool) {
        if let Some((primitive, left, right)) = self.logic(word).filter(|_| depth > 0) {
            let [left, right] = [left, right].map(|part| self.widest_mask(part, depth - 1));
            let primitive = if primitive == Primitive::And { primitive } else { Primitive::Or };
            return (self.binary(primitive, left.0, right.0), left.1 && right.1);
        }
        match self.source(word) {
            _ if self.numbers(word).is_some() => (word, true),
            Some(&Source::Cross(CrossLane::Ballot, [flags, _])) => {
                let mut unknowns = self.sum(flags).terms.iter().map(|term| &self.unknown(term.0).source);
                let is_order = |source| matches!(source, &Source::Apply(Primitive::Less | Primitive::LessSigned, _));
                (ValueId::ALL_ONES, unknowns.all(is_order))
            }
            _ => (ValueId::ALL_ONES, self.uniformity(word) == Uniformity::Workgroup),
        }
    }
}
