//! What ALU instructions compute.
//!
//! A mnemonic declares a [`Computation`]: an operation and its types. With an instruction's operands and modifiers,
//! that becomes a [`Formula`] over a few 32-bit [`Primitive`]s, so whoever runs code needs to know only those.
//! Declared are the integer, bit and lane operations, and the 32-bit float steps that integer division is made of.

mod arithmetic;
mod bits;
mod formula;
mod lanes;
mod lowering;
mod names;
mod operands;
mod primitive;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

pub use formula::{Assignment, CrossLane, Formula, Node};
pub use primitive::Primitive;

use crate::{Instruction, Role};

/// An operation on two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Binary {
    Add, Subtract, Multiply, ShiftLeft, ShiftRight, Min, Max,
    And, Or, Xor, Nand, Nor, Xnor,
    /// These negate the source whose number they carry.
    AndNot0, AndNot1, OrNot0, OrNot1,
}

/// The outcomes for which a comparison holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relation {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    /// One of two floats is a NaN.
    pub unordered: bool,
}

impl Relation {
    pub fn holds(self, order: Option<Ordering>) -> bool {
        match order {
            Some(Ordering::Less) => self.less,
            Some(Ordering::Equal) => self.equal,
            Some(Ordering::Greater) => self.greater,
            None => self.unordered,
        }
    }

    pub fn negated(self) -> Relation {
        Relation { less: !self.less, equal: !self.equal, greater: !self.greater, unordered: !self.unordered }
    }
}

/// An exchange of values between lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Permutation {
    /// `v_permlane16_b32` and its kin: within a row of 16 lanes, or from its neighbour.
    Row {
        crosses: bool,
        selects_by_lane: bool,
    },
    /// The halves of a 64-lane wave.
    Halves,
    /// The odd groups of so many lanes in one register, with the even groups of another.
    SwapGroups(u8),
    Swizzle,
    /// `ds_bpermute_b32`.
    Gather {
        fetches_inactive: bool,
    },
    /// `ds_permute_b32`.
    Scatter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Also a conversion between integers, which extends its source.
    Move,
    /// Only if `scc` is set.
    ConditionalMove,
    Swap,
    /// By `scc`, or by a lane mask.
    Select,
    /// A carry or an overflow goes wherever the form has a place for it.
    Binary(Binary),
    /// The second operation takes the result of the first, and the third source.
    Chain(Binary, Binary),
    AddWithCarry,
    SubtractWithBorrow,
    /// `s_lshl2_add_u32` and its kin.
    ShiftAndAdd(u8),
    MultiplyHigh,
    Median,
    Absolute,
    AbsoluteDifference,
    /// `v_sad_u32`.
    AddAbsoluteDifference,
    Compare(Relation),
    /// Sets `scc` if a bit has this value.
    TestBit(bool),
    /// Combines a source with `exec`, and keeps the old mask.
    SaveExec(Binary),
    /// Combines a source with `exec`, and copies the new mask.
    WriteExec(Binary),

    Not,
    /// Of three sources, by the table in `bitop3:`.
    TruthTable,
    SetBit(bool),
    ReverseBits,
    CountBits(bool),
    /// The position of the lowest bit with this value.
    FindLowest(bool),
    /// Counts the leading zeros, or for a signed type the leading copies of the sign.
    CountLeading,
    ExtractField,
    InsertField,
    FieldMask,
    /// Takes 32 bits of two joined registers, at a position that counts in units of so many bits.
    Align(u8),
    PermuteBytes,
    /// Joins a half of each source; true takes the high one.
    Pack(bool, bool),

    /// Counts the lanes below this one in the low or the high word of a mask.
    CountLanesBelow {
        high: bool,
    },
    ReadLane,
    ReadFirstLane,
    WriteLane,
    Permute(Permutation),

    /// One step on 32-bit floats, or a conversion to or from one.
    Float(Primitive),
    FloatSubtract,
    FloatMultiplyAdd {
        fused: bool,
    },
    /// Converts this byte of the source to a float.
    FloatOfByte(u8),
}

/// How an operation reads its sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NumberKind {
    pub bits: u8,
    pub signed: bool,
    pub float: bool,
}

/// What an instruction computes, or one half of a dual-issue pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Computation {
    pub operation: Operation,
    /// Of the first source. Where the operation is packed, of each element.
    pub kind: NumberKind,
    /// `None` if the result goes only to `scc`, `vcc` or `exec`.
    pub result: Option<Role>,
    /// In the operation's order: `v_lshlrev_b32` has its shift second, and `s_addk_i32` its destination first.
    pub sources: [Option<Role>; 3],
}

impl Instruction {
    /// None, one, or one for each declared half of a dual-issue pair.
    pub fn computations(&self) -> impl Iterator<Item = Computation> + use<> {
        names::computations(self).into_iter().flatten()
    }

    /// `None` if nothing is declared for the instruction or for one of its modifiers, or an operand is unknown. It
    /// leaves out what an undeclared half of a dual-issue pair writes.
    pub fn formula(&self) -> Option<Formula> {
        lowering::formula(self)
    }
}
