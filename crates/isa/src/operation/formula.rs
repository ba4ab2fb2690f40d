//! An instruction's effect as a list of primitive steps, and the notation in which such lists are built.

use std::cell::{Cell, RefCell};
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use smallvec::SmallVec;

use super::Primitive;
use crate::{Register, Role};

/// A step that looks beyond its own lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CrossLane {
    /// The first operand as the lane has it that the second names.
    Gather,
    /// The first operand from the last lane whose second operand names this one, or else 0.
    Scatter,
    /// The word of a lane mask that the second operand names. A lane's bit is the first operand, which is 0 or 1.
    Ballot,
    /// The lane's bit of the mask whose two words are the operands.
    MaskBit,
}

impl CrossLane {
    /// The result in `lane`, given the operands in all lanes of a wave.
    pub fn apply(self, first: &[u32], second: &[u32], lane: usize) -> u32 {
        match self {
            CrossLane::Gather => first[second[lane] as usize % first.len()],
            CrossLane::Scatter => second.iter().rposition(|&to| to as usize == lane).map_or(0, |from| first[from]),
            CrossLane::Ballot => {
                let lanes = first.chunks(32).nth(second[lane] as usize).unwrap_or_default();
                lanes.iter().rev().fold(0, |mask, &bit| mask << 1 | bit)
            }
            CrossLane::MaskBit => [first, second][lane / 32][lane] >> (lane % 32) & 1,
        }
    }
}

/// One word for each lane. Operands are indices of earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Constant(u32),
    /// The literal that a fixup supplies.
    Deferred,
    /// The lane's number in its wave.
    Lane,
    /// A single register, before the instruction, and the operand that names it.
    Read(Register, Option<Role>),
    Apply(Primitive, [u16; 3]),
    Cross(CrossLane, [u16; 2]),
}

/// A single register gets a node's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub register: Register,
    pub role: Option<Role>,
    pub node: u16,
    /// Lanes that are off in `exec` keep what they had.
    pub is_masked: bool,
}

/// All nodes are worked out before any assignment is made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Formula {
    pub nodes: Vec<Node>,
    pub assignments: SmallVec<[Assignment; 2]>,
    /// Lanes that are off in `exec` can affect the result.
    pub reads_inactive_lanes: bool,
}

impl Formula {
    /// Runs a scalar instruction: each register that it writes, with its value if that follows from what is known.
    pub fn run_scalar(
        &self,
        read: impl Fn(Register) -> Option<u32>,
        deferred: Option<u32>,
    ) -> impl Iterator<Item = (Register, Option<u32>)> {
        let mut values: Vec<Option<u32>> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            values.push(match *node {
                Node::Constant(value) => Some(value),
                Node::Deferred => deferred,
                Node::Read(register, _) => read(register),
                Node::Apply(primitive, operands) => match operands.map(|operand| values[usize::from(operand)]) {
                    [Some(first), Some(second), Some(third)] => Some(primitive.apply(first, second, third)),
                    _ => None,
                },
                Node::Lane | Node::Cross(..) => None,
            });
        }
        self.assignments.iter().map(move |assignment| (assignment.register, values[usize::from(assignment.node)]))
    }
}

/// A formula while it is built.
#[derive(Default)]
pub(super) struct Builder {
    nodes: RefCell<Vec<Node>>,
    assignments: RefCell<SmallVec<[Assignment; 2]>>,
    pub(super) reads_inactive_lanes: Cell<bool>,
}

impl Builder {
    pub(super) fn node(&self, node: Node) -> Word<'_> {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(node);
        Word { builder: self, index: nodes.len() as u16 - 1 }
    }

    pub(super) fn constant(&self, value: u32) -> Word<'_> {
        self.node(Node::Constant(value))
    }

    pub(super) fn assign(&self, register: Register, role: Option<Role>, value: Word, is_masked: bool) {
        self.assignments.borrow_mut().push(Assignment { register, role, node: value.index, is_masked });
    }

    pub(super) fn finish(self) -> Formula {
        Formula {
            nodes: self.nodes.into_inner(),
            assignments: self.assignments.into_inner(),
            reads_inactive_lanes: self.reads_inactive_lanes.get(),
        }
    }
}

/// A node. Rust's operators on it add nodes.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    builder: &'a Builder,
    index: u16,
}

/// A word, or a number in its place.
pub(super) trait Term<'a>: Copy {
    fn beside(self, other: Word<'a>) -> Word<'a>;
}

impl<'a> Term<'a> for Word<'a> {
    fn beside(self, _: Word<'a>) -> Word<'a> {
        self
    }
}

impl<'a> Term<'a> for u32 {
    fn beside(self, other: Word<'a>) -> Word<'a> {
        other.builder.constant(self)
    }
}

impl<'a> Word<'a> {
    pub(super) fn ternary(self, primitive: Primitive, second: impl Term<'a>, third: impl Term<'a>) -> Word<'a> {
        self.builder.node(Node::Apply(primitive, [self.index, second.beside(self).index, third.beside(self).index]))
    }

    pub(super) fn binary(self, primitive: Primitive, second: impl Term<'a>) -> Word<'a> {
        self.ternary(primitive, second, self)
    }

    pub(super) fn unary(self, primitive: Primitive) -> Word<'a> {
        self.binary(primitive, self)
    }

    pub(super) fn cross(self, step: CrossLane, second: impl Term<'a>) -> Word<'a> {
        self.builder.node(Node::Cross(step, [self.index, second.beside(self).index]))
    }

    pub(super) fn select(self, if_set: impl Term<'a>, otherwise: impl Term<'a>) -> Word<'a> {
        self.ternary(Primitive::Select, if_set, otherwise)
    }

    pub(super) fn equals(self, other: impl Term<'a>) -> Word<'a> {
        self.binary(Primitive::Equal, other)
    }

    pub(super) fn below(self, other: impl Term<'a>) -> Word<'a> {
        self.binary(Primitive::Less, other)
    }

    pub(super) fn less(self, other: impl Term<'a>, signed: bool) -> Word<'a> {
        self.binary(if signed { Primitive::LessSigned } else { Primitive::Less }, other)
    }

    pub(super) fn shift_right(self, amount: impl Term<'a>, signed: bool) -> Word<'a> {
        self.binary(if signed { Primitive::ShiftRightSigned } else { Primitive::ShiftRight }, amount)
    }

    /// The word that extends this one to 64 bits.
    pub(super) fn extension(self, signed: bool) -> Word<'a> {
        if signed { self.shift_right(31, true) } else { 0.beside(self) }
    }

    /// `width` bits from bit `low` on, extended to a word.
    pub(super) fn field(self, low: u32, width: u32, signed: bool) -> Word<'a> {
        match (low, width) {
            (_, 32) => self,
            _ if low + width == 32 => self.shift_right(low, signed),
            _ if signed => (self << (32 - low - width)).shift_right(32 - width, true),
            (0, _) => self & ((1 << width) - 1),
            _ => (self >> low) & ((1 << width) - 1),
        }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $primitive:ident),*) => {$(
        impl<'a, T: Term<'a>> $operator<T> for Word<'a> {
            type Output = Word<'a>;

            fn $method(self, other: T) -> Word<'a> {
                self.binary(Primitive::$primitive, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Shl shl ShiftLeft, Shr shr ShiftRight);
operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

impl<'a> Not for Word<'a> {
    type Output = Word<'a>;

    fn not(self) -> Word<'a> {
        self ^ u32::MAX
    }
}

/// A value of one word, or of two.
#[derive(Clone, Copy)]
pub(super) struct Number<'a> {
    pub(super) low: Word<'a>,
    pub(super) high: Option<Word<'a>>,
}

impl<'a> From<Word<'a>> for Number<'a> {
    fn from(low: Word<'a>) -> Number<'a> {
        Number { low, high: None }
    }
}

impl<'a> Number<'a> {
    pub(super) fn wide(low: Word<'a>, high: Word<'a>) -> Number<'a> {
        Number { low, high: Some(high) }
    }

    pub(super) fn words(self) -> impl Iterator<Item = Word<'a>> {
        [self.low].into_iter().chain(self.high)
    }

    pub(super) fn map(self, each: impl Fn(Word<'a>) -> Word<'a>) -> Number<'a> {
        Number { low: each(self.low), high: self.high.map(each) }
    }

    pub(super) fn zip(self, other: Number<'a>, each: impl Fn(Word<'a>, Word<'a>) -> Word<'a>) -> Number<'a> {
        Number { low: each(self.low, other.low), high: self.high.zip(other.high).map(|(own, other)| each(own, other)) }
    }

    pub(super) fn is_zero(self) -> Word<'a> {
        self.high.map_or(self.low, |high| self.low | high).equals(0)
    }

    /// The most significant word.
    pub(super) fn top(self) -> Word<'a> {
        self.high.unwrap_or(self.low)
    }
}
