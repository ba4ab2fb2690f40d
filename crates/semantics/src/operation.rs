//! The operations that mnemonics name.

use crate::memory::AtomicOp;
use crate::{FloatOp, Relation};

/// An operation on two integers or on two floats, as the mnemonic's type says.
#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Binary {
    Add, Subtract, Multiply, Min, Max,
    /// Unlike `Min` and `Max`, these two pass a NaN on.
    Minimum, Maximum,
    ShiftLeft, ShiftRight, And, Or, Xor, Nand, Nor, Xnor,
    /// The digit says which source is negated before the operation.
    AndNot0, AndNot1, OrNot0, OrNot1,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Move,
    ConditionalMove,
    Select,
    Swap,
    /// `m0` is added to the number of the source, of the destination or of both. With `is_split`, each has a field of it.
    MoveRelative {
        source: bool,
        destination: bool,
        is_split: bool,
    },
    SwapRelative,
    Binary(Binary),
    /// The second operation takes the result of the first, and the third source.
    Chain(Binary, Binary),
    Median,
    Compare(Relation),
    Integer(IntegerOperation),
    Float(FloatOperation),
    Convert(Conversion),
    /// A dot product of so many pairs of elements.
    Dot(u8),
    Lanes(LaneOperation),
    System(SystemOperation),
    Atomic(AtomicOp),
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum IntegerOperation {
    AddWithCarry, SubtractWithBorrow, MultiplyHigh, Absolute, AbsoluteDifference,
    /// `s_lshl2_add_u32` and its kin.
    ShiftAndAdd(u8),
    /// `v_sad_u8` and its kin. With `is_masked`, the sum skips the bytes whose reference is 0.
    SumOfDifferences { is_masked: bool, is_high: bool },
    /// Four sums of differences, over windows that slide by a byte.
    SlidingDifferences { is_masked: bool },
    AverageBytes, Random,
    Not, TruthTable, SetBit(bool), TestBit(bool), ReverseBits, CountBits(bool), FindLowest(bool), CountLeading,
    ExtractField, InsertField, FieldMask, PermuteBytes, DoubleBits, QuadMask, WholeQuads,
    /// Each of 16 indices of 4 bits chooses an element of a table, which the first two sources hold.
    LookUp,
    /// Takes 32 bits of two joined words, at a position that counts in units of so many bits.
    Align(u8),
    /// Joins a half of each source. Each flag says whether its source gives its high half.
    Pack(bool, bool),
    /// Narrows the elements of one source, or those of two sources after a shift.
    SaturatePacked, ShiftAndSaturate,
    /// Combines a source with `exec`. The destination gets the old mask, or the new one.
    SaveExec(Binary), WriteExec(Binary),
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum FloatOperation {
    Plain(FloatOp),
    /// Direct3D 9's variants: an infinite result stops at the largest number, or becomes zero.
    InfinityClamped(FloatOp), InfinityZeroed(FloatOp),
    /// With `is_legacy`, Direct3D 9's rule holds: zero times anything is zero, even times a NaN.
    MultiplyAdd { is_fused: bool, is_legacy: bool },
    LegacyMultiply, LightingMultiply, LegacyMin, LegacyMax,
    /// Each source is a single or a half. The result is a single, or goes to the low or the high half.
    MixedMultiplyAdd { is_fused: bool, to_high: bool },
    DivisionMultiplyAdd,
    CubeFace, CubeS, CubeT, CubeMajor,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conversion {
    /// Converts `count` elements at once. With `is_interleaved`, two sources take turns.
    Elements {
        count: u8,
        scale: Scale,
        is_stochastic: bool,
        is_toward_zero: bool,
        is_interleaved: bool,
    },
    /// Maps the range of -1 to 1, or of 0 to 1, onto all the integers of the result's type.
    Normalised {
        count: u8,
    },
    Floor,
    Nearest,
    HighHalf,
    OfByte(u8),
    IntoByte,
    Sixteenths,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    None,
    /// The scale is the exponent of a 32-bit float.
    Single,
    /// The scale is a byte, which lies where a scaled matrix product would look for it.
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum LaneOperation {
    CountBelow { is_high: bool },
    Read, ReadFirst, Write,
    /// `v_permlane16_b32` and its kin: within a row of 16 lanes, or from its neighbour.
    Row { crosses: bool, selects_by_lane: bool },
    Halves,
    /// The odd groups of so many lanes in one register, with the even groups of another.
    SwapGroups(u8),
    /// gfx1250's shuffles within groups whose size is the last source.
    Broadcast, Up, Down, Butterfly,
    /// The address with which `ds_bpermute_b32` reads a given lane of the own group.
    AddressInGroup,
    Swizzle, Gather { fetches_inactive: bool }, Scatter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum SystemOperation {
    /// The instruction changes only how fast the wave runs, or what a profiler sees.
    Nothing,
    Sleep, Trap, Message, MessageWithResult, Clock, WaveNumber, AllocateVgprs,
    GetRegister, SetRegister, SetRounding, SetDenormals, SetBanks,
    IndexingOn, IndexingOff, SetIndex, SetIndexedOperands, SetSkipping, Fork, Join,
    SignalFirst, WriteBack, Invalidate, WriteBackAndInvalidate,
}
