//! A number for each work-item, stored once for the workgroup or for each wave where that is enough.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{CrossLane, Primitive};

/// The largest group of work-items that are sure to share a value. The most uniform comes first in the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Uniformity {
    Workgroup,
    Wave,
    Lane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Numbers {
    Same(u32),
    /// An index into [`Tables`].
    Table(u32),
}

impl Numbers {
    pub(crate) fn as_constant(self) -> Option<u32> {
        if let Numbers::Same(number) = self { Some(number) } else { None }
    }
}

struct Table {
    /// One for each wave, or for each work-item.
    numbers: Rc<[u32]>,
    set_in_any: u32,
    set_in_all: u32,
}

pub(crate) struct Tables {
    pub(crate) waves: usize,
    pub(crate) wave_size: usize,
    tables: Vec<Table>,
    ids: FxHashMap<Rc<[u32]>, u32>,
    /// A loop repeats its operations on the same tables, though the unknowns beside them change.
    results: FxHashMap<(Primitive, [Numbers; 3]), Numbers>,
    /// How many numbers are stored.
    pub(crate) size: usize,
}

impl Tables {
    pub(super) fn new(waves: usize, wave_size: usize) -> Tables {
        Tables {
            waves,
            wave_size,
            tables: Vec::new(),
            ids: FxHashMap::default(),
            results: FxHashMap::default(),
            size: 0,
        }
    }

    /// The lanes of all waves, with or without a work-item.
    pub(crate) fn items(&self) -> usize {
        self.waves * self.wave_size
    }

    /// `numbers` has one for each wave, or for each work-item.
    pub(super) fn intern(&mut self, mut numbers: Vec<u32>) -> Numbers {
        let is_same = |numbers: &[u32]| numbers.iter().all(|&number| number == numbers[0]);
        if numbers.len() > self.waves && numbers.chunks(self.wave_size).all(is_same) {
            numbers = numbers.into_iter().step_by(self.wave_size).collect();
        }
        if is_same(&numbers) {
            return Numbers::Same(numbers[0]);
        }
        Numbers::Table(*self.ids.entry(numbers.into()).or_insert_with_key(|numbers| {
            let (set_in_any, set_in_all) = numbers.iter().fold((0, !0), |(any, all), bits| (any | bits, all & bits));
            self.size += numbers.len();
            self.tables.push(Table { numbers: numbers.clone(), set_in_any, set_in_all });
            self.tables.len() as u32 - 1
        }))
    }

    pub(crate) fn uniformity(&self, numbers: Numbers) -> Uniformity {
        match numbers {
            Numbers::Same(_) => Uniformity::Workgroup,
            Numbers::Table(index) if self.tables[index as usize].numbers.len() == self.waves => Uniformity::Wave,
            Numbers::Table(_) => Uniformity::Lane,
        }
    }

    /// The bits that some work-item has set, and those that all have.
    pub(super) fn set_bits(&self, numbers: Numbers) -> (u32, u32) {
        match numbers {
            Numbers::Same(number) => (number, number),
            Numbers::Table(index) => {
                let table = &self.tables[index as usize];
                (table.set_in_any, table.set_in_all)
            }
        }
    }

    pub(crate) fn at(&self, numbers: Numbers, item: usize) -> u32 {
        match numbers {
            Numbers::Same(number) => number,
            Numbers::Table(index) => {
                let stored = &self.tables[index as usize].numbers;
                stored[if stored.len() == self.waves { item / self.wave_size } else { item }]
            }
        }
    }

    /// A bit for each wave in whose first lane the number is not 0.
    pub(crate) fn waves_with(&self, numbers: Numbers) -> u32 {
        (0..self.waves).map(|wave| u32::from(self.at(numbers, wave * self.wave_size) != 0) << wave).sum()
    }

    /// `length` is the number of waves or of work-items, and at least what is stored.
    pub(crate) fn expanded(&self, numbers: Numbers, length: usize) -> Cow<'_, [u32]> {
        match numbers {
            Numbers::Same(number) => vec![number; length].into(),
            Numbers::Table(index) => match &self.tables[index as usize].numbers {
                stored if stored.len() == length => Cow::Borrowed(stored),
                stored => {
                    let mut lanes = vec![0; length];
                    lanes.chunks_mut(self.wave_size).zip(&**stored).for_each(|(wave, &number)| wave.fill(number));
                    lanes.into()
                }
            },
        }
    }

    #[inline]
    pub(super) fn apply(&mut self, primitive: Primitive, operands: [Numbers; 3]) -> Numbers {
        match operands {
            [Numbers::Same(first), Numbers::Same(second), Numbers::Same(third)] => {
                Numbers::Same(primitive.apply(first, second, third))
            }
            _ => self.apply_to_tables(primitive, operands),
        }
    }

    fn apply_to_tables(&mut self, primitive: Primitive, operands: [Numbers; 3]) -> Numbers {
        use {Numbers::Same, Primitive::*};
        let length = match (primitive, operands) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, [kept, Same(0), _])
            | (Add | Or | Xor, [Same(0), kept, _])
            | (And, [kept, Same(u32::MAX), _])
            | (Multiply, [kept, Same(1), _]) => return kept,
            (And | Multiply, [Same(0), ..] | [_, Same(0), _]) => return Same(0),
            _ if operands.iter().any(|&numbers| self.uniformity(numbers) == Uniformity::Lane) => self.items(),
            _ => self.waves,
        };
        if let Some(&result) = self.results.get(&(primitive, operands)) {
            return result;
        }
        let (first, second) = (self.expanded(operands[0], length), self.expanded(operands[1], length));
        let third = if primitive.arity() == 3 { self.expanded(operands[2], length) } else { Cow::Borrowed(&*first) };
        let results = primitive.apply_to_lanes([&first, &second, &third]);
        let result = self.intern(results);
        self.results.insert((primitive, operands), result);
        result
    }

    #[inline]
    pub(super) fn binary(&mut self, primitive: Primitive, left: Numbers, right: Numbers) -> Numbers {
        self.apply(primitive, [left, right, Numbers::Same(0)])
    }

    pub(super) fn cross(&mut self, step: CrossLane, operands: [Numbers; 2]) -> Numbers {
        use Numbers::Same;
        // Compilers keep a uniform condition in a mask, so most steps have all lanes alike.
        match (step, operands) {
            (CrossLane::MaskBit, [Same(low @ (0 | u32::MAX)), Same(high)]) if low == high => return Same(low & 1),
            (CrossLane::Ballot, [Same(bit @ (0 | 1)), Same(word)]) if (word as usize) < self.wave_size / 32 => {
                return Same(bit.wrapping_neg());
            }
            _ => {}
        }
        let [first, second] = operands.map(|numbers| self.expanded(numbers, self.items()));
        let lanes = if step == CrossLane::Ballot { 1 } else { self.wave_size };
        let waves = first.chunks(self.wave_size).zip(second.chunks(self.wave_size));
        let mut results = Vec::with_capacity(self.waves * lanes);
        waves.for_each(|(first, second)| results.extend((0..lanes).map(|lane| step.apply(first, second, lane))));
        self.intern(results)
    }
}
