//! What a register holds: a number for each work-item, plus multiples of named unknowns.
//!
//! Values are interned, so equal ids mean equal values, and an operation is worked out once however many rounds and
//! paths repeat it. What is not linear in its operands becomes an unknown of its own, named by the operation.

mod algebra;
mod facts;
mod known_bits;
mod masks;
mod numbers;
mod primitive;
mod ranges;
mod spelling;
mod substitution;
#[cfg(test)]
mod tests;
mod words;

use amdgcn_assembler::SectionId;
use amdgcn_isa::launch::LaunchValue;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Position;
pub(crate) use facts::Facts;
pub(crate) use known_bits::KnownBits;
pub(crate) use numbers::{Numbers, Tables, Uniformity};
pub(crate) use primitive::CrossLane;
pub use primitive::Primitive;
pub use spelling::{Unknown, Value};
pub(crate) use substitution::Substitution;
pub(crate) use words::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ValueId(u32);

impl ValueId {
    pub(crate) const ZERO: ValueId = ValueId(0);
    pub(crate) const ONE: ValueId = ValueId(1);
    pub(crate) const ALL_ONES: ValueId = ValueId(2);
}

/// A later unknown has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct UnknownId(u32);

impl UnknownId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }
}

/// Unknowns in rising order, each with its factor.
pub(crate) type Terms = SmallVec<[(UnknownId, u32); 2]>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sum {
    pub(crate) numbers: Numbers,
    pub(crate) terms: Terms,
}

/// Most operations copy a sum, and the derived clone goes term by term.
impl Clone for Sum {
    fn clone(&self) -> Sum {
        Sum { numbers: self.numbers, terms: Terms::from_slice(&self.terms) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// A word of what a wave starts with.
    Launch(LaunchValue, u16),
    /// The word at this byte of the arguments.
    Argument(u32),
    /// The bits of `HW_REG_HW_ID` that say where the whole workgroup runs.
    ComputeUnit,
    /// A word of what an instruction loads, or computes in a way that is not followed, from these inputs.
    Result(Position, u16, Box<[ValueId]>),
    /// How often the loop that starts here has gone round.
    Round(Position),
    Apply(Primitive, [ValueId; 3]),
    Cross(CrossLane, [ValueId; 2]),
    /// The low word of the address at which a section is loaded.
    Section(SectionId),
    /// The first value on some paths, and the second on others. After a loop, it may be that of any later round too.
    Either([ValueId; 2]),
    /// Marks a sum, at this step, of the argument word at this byte, whose carry nothing took.
    LostCarry {
        step: usize,
        argument: u32,
    },
    /// The register was never set, or nothing is known of where it came from.
    Other,
}

impl Source {
    /// The values that it was made from.
    pub(crate) fn operands(&self) -> &[ValueId] {
        match self {
            Source::Apply(primitive, operands) => &operands[..primitive.arity()],
            Source::Cross(_, operands) | Source::Either(operands) => operands,
            Source::Result(_, _, inputs) => inputs,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct UnknownData {
    pub(crate) source: Source,
    pub(crate) uniformity: Uniformity,
    bits: KnownBits,
    /// The value that is this unknown and no more.
    value: ValueId,
    /// Has the bit `id % 64` of this unknown and of each that it was computed from.
    ancestry: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Application {
    Apply(Primitive, [ValueId; 3]),
    Cross(CrossLane, [ValueId; 2]),
    Narrow([ValueId; 2]),
    /// The first value, where the second is this number.
    Substitute([ValueId; 2], u32),
}

pub(crate) struct Values {
    pub(crate) tables: Tables,
    /// How many operations have been asked for, and how many unknowns made.
    pub(crate) work: usize,
    sums: Vec<Sum>,
    /// The values that have unknowns.
    ids: FxHashMap<Sum, ValueId>,
    /// The values that have none. They are looked up far more often, and a table of their own stays in the cache.
    known_ids: FxHashMap<Numbers, ValueId>,
    /// By value: its known bits, once they have been asked for.
    bits: Vec<Option<KnownBits>>,
    unknowns: Vec<UnknownData>,
    named: FxHashMap<Source, ValueId>,
    results: FxHashMap<Application, ValueId>,
}

impl Values {
    pub(crate) fn new(waves: usize, wave_size: usize) -> Values {
        let (sums, ids, known_ids, bits, unknowns, named, results) = Default::default();
        let tables = Tables::new(waves, wave_size);
        let mut values = Values { tables, work: 0, sums, ids, known_ids, bits, unknowns, named, results };
        let constants = [0, 1, u32::MAX].map(|number| values.constant(number));
        debug_assert_eq!(constants, [ValueId::ZERO, ValueId::ONE, ValueId::ALL_ONES]);
        values
    }

    pub(crate) fn sum(&self, value: ValueId) -> &Sum {
        &self.sums[value.0 as usize]
    }

    pub(crate) fn unknown(&self, unknown: UnknownId) -> &UnknownData {
        &self.unknowns[unknown.0 as usize]
    }

    /// All unknowns, each after those that it was made from.
    pub(crate) fn unknowns(&self) -> &[UnknownData] {
        &self.unknowns
    }

    /// Every unknown so far is less than this.
    pub(crate) fn next_unknown(&self) -> UnknownId {
        UnknownId(self.unknowns.len() as u32)
    }

    fn ancestry(&self, value: ValueId) -> u64 {
        self.sum(value).terms.iter().fold(0, |ancestry, term| ancestry | self.unknown(term.0).ancestry)
    }

    fn intern(&mut self, sum: Sum) -> ValueId {
        match (sum.numbers, &sum.terms[..]) {
            (numbers, []) => self.known(numbers),
            (Numbers::Same(0), &[(unknown, 1)]) => self.pure(unknown),
            _ => *self.ids.entry(sum).or_insert_with_key(|sum| {
                self.sums.push(sum.clone());
                ValueId(self.sums.len() as u32 - 1)
            }),
        }
    }

    pub(crate) fn known(&mut self, numbers: Numbers) -> ValueId {
        if let Some(&value) = self.known_ids.get(&numbers) {
            return value;
        }
        let value = ValueId(self.sums.len() as u32);
        self.sums.push(Sum { numbers, terms: Terms::new() });
        self.known_ids.insert(numbers, value);
        value
    }

    pub(crate) fn constant(&mut self, number: u32) -> ValueId {
        self.known(Numbers::Same(number))
    }

    /// `number` gets each work-item's index, x fastest.
    pub(crate) fn of_items(&mut self, number: impl Fn(usize) -> u32) -> ValueId {
        let numbers = self.tables.intern((0..self.tables.items()).map(number).collect());
        self.known(numbers)
    }

    pub(crate) fn of_waves(&mut self, number: impl Fn(usize) -> u32) -> ValueId {
        let numbers = self.tables.intern((0..self.tables.waves).map(number).collect());
        self.known(numbers)
    }

    /// An unknown that has nothing to do with any other.
    pub(crate) fn fresh(&mut self, source: Source, uniformity: Uniformity, bits: KnownBits) -> ValueId {
        if bits.open == 0 {
            return self.known(bits.fixed);
        }
        let id = self.next_unknown();
        self.work += 1;
        let operands: &[ValueId] = match &source {
            Source::Apply(_, operands) => operands,
            Source::Cross(_, operands) => operands,
            _ => &[],
        };
        let ancestry = operands.iter().fold(id.bit(), |ancestry, &operand| ancestry | self.ancestry(operand));
        // Being new, it needs no search.
        let value = ValueId(self.sums.len() as u32);
        self.sums.push(Sum { numbers: Numbers::Same(0), terms: Terms::from_slice(&[(id, 1)]) });
        self.unknowns.push(UnknownData { source, uniformity, bits, value, ancestry });
        value
    }

    /// The same unknown whenever the source is the same.
    pub(crate) fn named(&mut self, source: Source, uniformity: Uniformity, open: u32) -> ValueId {
        if let Some(&value) = self.named.get(&source) {
            return value;
        }
        let value = self.fresh(source.clone(), uniformity, KnownBits::within(open));
        self.named.insert(source, value);
        value
    }

    pub(crate) fn pure(&self, unknown: UnknownId) -> ValueId {
        self.unknown(unknown).value
    }

    /// The value without its numbers.
    pub(crate) fn unknown_part(&mut self, value: ValueId) -> ValueId {
        match self.sum(value) {
            Sum { numbers: Numbers::Same(0), .. } => value,
            Sum { terms, .. } => self.intern(Sum { numbers: Numbers::Same(0), terms: Terms::from_slice(terms) }),
        }
    }

    /// `None` if the value has an unknown.
    pub(crate) fn numbers(&self, value: ValueId) -> Option<Numbers> {
        let sum = self.sum(value);
        sum.terms.is_empty().then_some(sum.numbers)
    }

    pub(crate) fn as_constant(&self, value: ValueId) -> Option<u32> {
        self.numbers(value)?.as_constant()
    }

    /// Where the value comes from, if it is one unknown and no more.
    pub(crate) fn source(&self, value: ValueId) -> Option<&Source> {
        match self.sum(value) {
            Sum { numbers: Numbers::Same(0), terms } if terms.len() == 1 && terms[0].1 == 1 => {
                Some(&self.unknown(terms[0].0).source)
            }
            _ => None,
        }
    }

    pub(crate) fn uniformity(&self, value: ValueId) -> Uniformity {
        self.unknown_uniformity(value).max(self.tables.uniformity(self.sum(value).numbers))
    }

    pub(crate) fn unknown_uniformity(&self, value: ValueId) -> Uniformity {
        let uniformities = self.sum(value).terms.iter().map(|&(unknown, _)| self.unknown(unknown).uniformity);
        uniformities.max().unwrap_or(Uniformity::Workgroup)
    }

    fn remembered(&mut self, application: Application, work_out: impl FnOnce(&mut Values) -> ValueId) -> ValueId {
        self.work += 1;
        if let Some(&result) = self.results.get(&application) {
            return result;
        }
        let result = work_out(self);
        self.results.insert(application, result);
        result
    }

    /// Operands beyond the primitive's arity are not looked at.
    pub(crate) fn apply(&mut self, primitive: Primitive, mut operands: [ValueId; 3]) -> ValueId {
        operands[primitive.arity()..].fill(ValueId::ZERO);
        if let Some(result) = self.obvious(primitive, operands) {
            self.work += 1;
            return result;
        }
        // What is known comes second.
        let rank = |operand: ValueId| (self.numbers(operand).is_some(), self.as_constant(operand), operand);
        if matches!(primitive, Primitive::And | Primitive::Or | Primitive::Xor | Primitive::Multiply)
            && rank(operands[0]) > rank(operands[1])
        {
            operands.swap(0, 1);
        }
        self.remembered(Application::Apply(primitive, operands), |values| values.work_out(primitive, operands))
    }

    /// The result, where it takes less time to work out than to look up.
    fn obvious(&mut self, primitive: Primitive, [first, second, third]: [ValueId; 3]) -> Option<ValueId> {
        match (primitive, second) {
            (Primitive::Add | Primitive::Subtract, ValueId::ZERO) | (Primitive::Multiply, ValueId::ONE) => Some(first),
            (Primitive::Add, _) if first == ValueId::ZERO => Some(second),
            (Primitive::Select, _) if second == third => Some(second),
            (Primitive::Select, _) => Some(if self.as_constant(first)? != 0 { second } else { third }),
            // A float's result may depend on the mode for denormals.
            (Primitive::Other(_), _) => None,
            _ => {
                let number = primitive.apply(self.as_constant(first)?, self.as_constant(second)?, 0);
                Some(self.constant(number))
            }
        }
    }

    pub(crate) fn binary(&mut self, primitive: Primitive, left: ValueId, right: ValueId) -> ValueId {
        self.apply(primitive, [left, right, ValueId::ZERO])
    }

    pub(crate) fn with_constant(&mut self, primitive: Primitive, left: ValueId, right: u32) -> ValueId {
        let right = self.constant(right);
        self.binary(primitive, left, right)
    }

    pub(crate) fn cross(&mut self, step: CrossLane, operands: [ValueId; 2]) -> ValueId {
        self.remembered(Application::Cross(step, operands), |values| values.work_out_across(step, operands))
    }
}
