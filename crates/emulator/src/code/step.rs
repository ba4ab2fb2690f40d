//! The steps that instructions are compiled into. Each works on whole rows of lanes, or on one scalar.

use amdgcn_isa::Register;
use amdgcn_isa::semantics::Waits;
use amdgcn_semantics::memory::{Action, Components, Scope, TENSOR_DESCRIPTOR_WORDS, Transpose};
use amdgcn_semantics::{Op, Product};
use smallvec::{SmallVec, smallvec};

use super::chain::Chain;
use super::common_ops::CommonOp;
use crate::checks::{Issue, Usage};
use crate::lanes::Row;
use crate::registers::{EXEC, Value, Word};

/// Where a step puts 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Destination {
    pub(crate) index: u16,
    pub(crate) is_row: bool,
    /// The lanes that are off keep what they had.
    pub(crate) is_under_exec: bool,
}

impl Destination {
    pub(crate) fn of(word: Word) -> Destination {
        match word {
            Word::Row(index) => Destination { index, is_row: true, is_under_exec: false },
            Word::Scalar(index) => Destination { index, is_row: false, is_under_exec: false },
            Word::Constant(_) => unreachable!("nothing writes a constant"),
        }
    }

    pub(crate) fn word(self) -> Word {
        if self.is_row { Word::Row(self.index) } else { Word::Scalar(self.index) }
    }
}

#[derive(Debug)]
pub(crate) struct Apply {
    pub(crate) chain: Chain,
    pub(crate) common: CommonOp,
    pub(crate) operands: [Value; 3],
    /// The second is for the high word of a wide value, or for the truth values of lanes 32 to 63.
    pub(crate) results: [Destination; 2],
}

impl Apply {
    pub(super) fn new(chain: Chain, operands: [Value; 3], results: [Destination; 2]) -> Apply {
        Apply { chain, common: CommonOp::of(chain), operands, results }
    }
}

/// As [`amdgcn_semantics::memory::Space`], with the places of its operands.
#[derive(Clone, Debug)]
pub(crate) enum Space {
    Global,
    Flat,
    Lds { limit: Option<Word> },
    Scratch,
    Buffer { resource: [Word; 4], index: Option<Word>, address: Option<Value> },
}

#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub(crate) instruction: u32,
    pub(crate) action: Action,
    pub(crate) space: Space,
    pub(crate) base: Value,
    pub(crate) offset: Value,
    pub(crate) constant: i64,
    pub(crate) bytes: u32,
    /// `None` for a scalar access, which goes through lane 0 of its rows.
    pub(crate) lanes: Option<Value>,
    /// It is a load that does nothing but fill its result's rows in the lanes that are on in `exec`.
    pub(crate) is_plain_load: bool,
    /// The first of the rows that are stored, and their number.
    pub(crate) data: (u16, u16),
    /// The first of the rows that get what is read.
    pub(crate) result: u16,
    /// The first of the scalars that get what a scalar access reads.
    pub(crate) scalar_result: u16,
    pub(crate) scope: Scope,
    pub(crate) components: Option<Components>,
    pub(crate) transpose: Option<Transpose>,
    /// It is the half of a copy from memory that writes the LDS.
    pub(crate) is_copy_to_lds: bool,
}

/// As [`amdgcn_semantics::memory::TensorCopy`]. The two accesses have no addresses of their own, and share their rows.
#[derive(Debug)]
pub(crate) struct TensorCopy {
    pub(crate) is_load: bool,
    pub(crate) descriptor: [Word; TENSOR_DESCRIPTOR_WORDS],
    pub(crate) global: Access,
    pub(crate) lds: Access,
}

/// Looks for a NaN or an infinity among the results of an operation.
#[derive(Debug)]
pub(crate) struct NanSearch {
    pub(crate) instruction: u32,
    pub(crate) register: Register,
    pub(crate) op: Op,
    pub(crate) operands: [Value; 3],
    pub(crate) is_uniform: bool,
}

/// A word that comes from the wave's surroundings.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reading {
    /// For the instruction at this position in its block, the clock's bits from `shift` on.
    Clock {
        position: u32,
        shift: u32,
    },
    HardwareRegister(u8),
    IsFirstAtBarrier,
    WaveNumber,
}

#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Step {
    Scalar(Apply),
    Lanes(Apply),
    Copy {
        to: Destination,
        from: Word,
    },
    /// Each lane takes the first choice if its bit in the mask is set.
    Select {
        to: Destination,
        mask: Value,
        choices: [Word; 2],
    },
    Table {
        to: Destination,
        row: Row,
    },
    /// Each lane reads the lane that `lane` names. A scalar destination reads one lane.
    Gather {
        to: Destination,
        from: Word,
        lane: Word,
    },
    Scatter {
        to: Destination,
        from: Word,
        lane: Word,
    },
    ReadIndexed {
        to: Destination,
        first: Word,
        index: Word,
    },
    WriteIndexed {
        first: Word,
        index: Word,
        from: Word,
        lanes: Value,
    },
    Read {
        to: Destination,
        reading: Reading,
    },
    Access(Box<Access>),
    TensorCopy(Box<TensorCopy>),
    Product {
        instruction: u32,
        product: Box<Product>,
    },
    FindNan(Box<NanSearch>),
    /// The last three keep track of the operations in flight, and are there only when the checks are on.
    Wait(Waits),
    Use(Box<Usage>),
    Issue(Box<Issue>),
}

impl Step {
    /// Whether it reads or writes registers that [`Step::reads`] and [`Step::destinations`] cannot name.
    pub(super) fn is_opaque(&self) -> bool {
        matches!(self, Step::ReadIndexed { .. } | Step::WriteIndexed { .. } | Step::Product { .. })
    }

    /// It is empty for a step that has another effect than a result.
    pub(super) fn destinations(&mut self) -> &mut [Destination] {
        match self {
            Step::Scalar(apply) | Step::Lanes(apply) => &mut apply.results,
            Step::Copy { to, .. }
            | Step::Select { to, .. }
            | Step::Table { to, .. }
            | Step::Gather { to, .. }
            | Step::Scatter { to, .. }
            | Step::ReadIndexed { to, .. }
            | Step::Read { to, .. } => std::slice::from_mut(to),
            _ => &mut [],
        }
    }

    pub(super) fn reads(&self) -> SmallVec<[Word; 8]> {
        let exec = [Word::Scalar(EXEC), Word::Scalar(EXEC + 1)];
        match self {
            Step::Scalar(apply) | Step::Lanes(apply) => apply.operands.as_flattened().into(),
            Step::Copy { to, from } if to.is_under_exec => smallvec![*from, exec[0], exec[1]],
            Step::Copy { from, .. } => smallvec![*from],
            Step::Select { mask, choices, .. } => [*mask, *choices].as_flattened().into(),
            Step::Gather { from, lane, .. } | Step::Scatter { from, lane, .. } => smallvec![*from, *lane],
            Step::ReadIndexed { first, index, .. } => smallvec![*first, *index],
            Step::WriteIndexed { first, index, from, lanes } => smallvec![*first, *index, *from, lanes[0], lanes[1]],
            Step::Access(access) => access.reads(),
            Step::TensorCopy(copy) => copy.descriptor[..].into(),
            Step::FindNan(search) => search.operands.into_iter().flatten().chain(exec).collect(),
            Step::Use(_) | Step::Issue(_) => exec[..].into(),
            Step::Table { .. } | Step::Read { .. } | Step::Product { .. } | Step::Wait(_) => SmallVec::new(),
        }
    }
}

impl Access {
    fn reads(&self) -> SmallVec<[Word; 8]> {
        let mut words: SmallVec<_> = [self.base, self.offset].into_iter().chain(self.lanes).flatten().collect();
        words.extend((self.data.0..self.data.0 + self.data.1).map(Word::Row));
        match self.space {
            Space::Lds { limit } => words.extend(limit),
            Space::Buffer { resource, index, address } => {
                words.extend(resource.into_iter().chain(index).chain(address.into_iter().flatten()));
            }
            Space::Global | Space::Flat | Space::Scratch => {}
        }
        words
    }
}
