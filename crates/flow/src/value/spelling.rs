//! A value written out in full, so that it can be used after its run has ended.

use amdgcn_isa::launch::LaunchValue;

use super::{CrossLane, Primitive, Source, Uniformity, UnknownId, ValueId, Values};
use crate::Position;

/// `numbers[work-item] + factor * unknown + ...`, modulo 2^32.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// One for all, or one for each lane of each wave.
    pub numbers: Vec<u32>,
    pub terms: Vec<(u32, Unknown)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unknown {
    /// A word of what a wave starts with.
    Launch(LaunchValue, u16),
    /// The word at this byte of the arguments.
    Argument(u32),
    /// A word of what an instruction loads, or computes in a way that is not followed.
    Result(Position, u16),
    Computed(Primitive, Vec<Value>),
    /// A word of a lane mask, whose bits are this value of their lanes.
    Ballot(Box<Value>, u16),
    /// A value that is not spelt out, but that all lanes of a wave share.
    Uniform,
    /// A value that depends on the path, on a loop's round or on other lanes, or was never set. Lanes may differ.
    Other,
}

impl Value {
    pub fn as_constant(&self) -> Option<u32> {
        (self.terms.is_empty() && self.numbers.len() == 1).then(|| self.numbers[0])
    }
}

impl Values {
    /// `depth` is how many operations deep it is spelt out.
    pub(crate) fn spelt_out(&self, value: ValueId, depth: u32) -> Value {
        let (sum, tables) = (self.sum(value), &self.tables);
        let length = if tables.uniformity(sum.numbers) == Uniformity::Workgroup { 1 } else { tables.items() };
        Value {
            numbers: tables.expanded(sum.numbers, length).into_owned(),
            terms: sum.terms.iter().map(|&(id, factor)| (factor, self.spelt_unknown(id, depth))).collect(),
        }
    }

    fn spelt_unknown(&self, id: UnknownId, depth: u32) -> Unknown {
        match self.unknown(id).source {
            // The words after the pointer's own two stand for the packet's contents.
            Source::Launch(LaunchValue::DispatchPointer, 2..) => Unknown::Uniform,
            Source::Launch(value, word) => Unknown::Launch(value, word),
            Source::Argument(offset) => Unknown::Argument(offset),
            Source::Result(position, word, _) => Unknown::Result(position, word),
            ref source @ Source::Apply(primitive, _) if depth > 0 => {
                let operands = source.operands().iter().map(|&operand| self.spelt_out(operand, depth - 1));
                Unknown::Computed(primitive, operands.collect())
            }
            Source::Cross(CrossLane::Ballot, [flags, word]) if depth > 0 => {
                Unknown::Ballot(Box::new(self.spelt_out(flags, depth - 1)), u16::from(word != ValueId::ZERO))
            }
            _ if self.unknown(id).uniformity < Uniformity::Lane => Unknown::Uniform,
            _ => Unknown::Other,
        }
    }
}
