//! Puts example numbers in the place of a value's unknowns, to see how its lanes lie against each other.
//!
//! An unknown that the lanes share is taken to be a base or a stride: large, and a multiple of any cache line. Where two
//! examples give the same distances between the lanes, those distances do not rest on that guess.

use std::hash::{Hash, Hasher};

use amdgcn_isa::launch::LaunchValue;
use rustc_hash::FxHasher;

use crate::Position;
use crate::dry_run::{Primitive, Unknown, Value};

/// Half of this is still a whole number of cache lines, as a stride in 4-bit elements needs.
const ALIGNMENT: u32 = 1024;

pub(super) struct Example<'a> {
    /// Different seeds give different numbers to each unknown.
    pub(super) seed: u32,
    pub(super) work_items: usize,
    /// Whether the instruction there gives all lanes one result.
    pub(super) is_scalar: &'a dyn Fn(Position) -> bool,
}

impl Example<'_> {
    /// One number for each work-item. `None` if the value rests on data that differ from lane to lane.
    pub(super) fn of(&self, value: &Value) -> Option<Vec<u32>> {
        Some(widened(self.of_sum(value)?, self.work_items))
    }

    /// Most parts of an address are the same in all lanes. Here and below, those have one number for all.
    fn of_sum(&self, value: &Value) -> Option<Vec<u32>> {
        let mut sums = value.numbers.clone();
        for &(factor, ref unknown) in &value.terms {
            let numbers = self.of_unknown(unknown)?;
            let length = sums.len().max(numbers.len());
            sums = widened(sums, length);
            for (sum, number) in sums.iter_mut().zip(widened(numbers, length)) {
                *sum = sum.wrapping_add(number.wrapping_mul(factor));
            }
        }
        Some(sums)
    }

    fn of_unknown(&self, unknown: &Unknown) -> Option<Vec<u32>> {
        let shared = match *unknown {
            Unknown::Computed(primitive, ref operands) => return self.of_operation(primitive, operands),
            // The workgroup is taken to lie along x, unless its shape is stated.
            Unknown::Launch(LaunchValue::WorkItemId(_), _) => 0,
            Unknown::Launch(value, word) => self.large((value, word)),
            Unknown::Argument(offset) => self.large(offset),
            Unknown::Result(position, word) if (self.is_scalar)(position) => self.large((position.step, word)),
            Unknown::Uniform => self.large(()),
            _ => return None,
        };
        Some(vec![shared])
    }

    fn of_operation(&self, primitive: Primitive, operands: &[Value]) -> Option<Vec<u32>> {
        use Primitive::{Max, MaxSigned, Min, MinSigned, Select};
        // A select or a clamp keeps the lanes at the edge of a tensor in bounds. Most waves lie inside.
        let choices = match primitive {
            Select => &operands[1..],
            Min | Max | MinSigned | MaxSigned => operands,
            _ => &[],
        };
        let has_known_choice = primitive == Select && operands[0].terms.is_empty();
        if !choices.is_empty() && !has_known_choice {
            let choices: Vec<Vec<u32>> = choices.iter().map(|choice| self.of_sum(choice)).collect::<Option<_>>()?;
            let varies = |numbers: &&Vec<u32>| numbers.iter().any(|&number| number != numbers[0]);
            return match Vec::from_iter(choices.iter().filter(varies))[..] {
                [] if primitive != Select => Some(choices[0].clone()),
                [] => self.of_sum(&operands[0]).filter(|it| !varies(&it)).map(|_| choices[0].clone()),
                [only] => Some(only.clone()),
                _ => None,
            };
        }
        let operands: Vec<Vec<u32>> = operands.iter().map(|operand| self.of_sum(operand)).collect::<Option<_>>()?;
        let length = operands.iter().map(Vec::len).max()?;
        let operands = Vec::from_iter(operands.into_iter().map(|numbers| widened(numbers, length)));
        Some(primitive.apply_to_lanes([0, 1, 2].map(|index| &**operands.get(index).unwrap_or(&operands[0]))))
    }

    fn large(&self, name: impl Hash) -> u32 {
        let mut hasher = FxHasher::default();
        name.hash(&mut hasher);
        ALIGNMENT * (65 + 64 * self.seed + 2 * (hasher.finish() % 32) as u32)
    }
}

/// `numbers` has one for all work-items, or `length` already.
fn widened(mut numbers: Vec<u32>, length: usize) -> Vec<u32> {
    numbers.resize(length, numbers[0]);
    numbers
}

/// Whether two such values that are written alike are the same value.
pub(super) fn is_fully_named(value: &Value) -> bool {
    value.terms.iter().all(|(_, unknown)| match unknown {
        Unknown::Computed(_, operands) => operands.iter().all(is_fully_named),
        Unknown::Launch(..) | Unknown::Argument(_) => true,
        _ => false,
    })
}
