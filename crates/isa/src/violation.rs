//! The ways in which operands that fit one by one do not fit together. `rules` finds them.

use crate::modifier::HintKind;
use crate::{Register, Role};
use amdgcn_syntax::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Violation {
    /// `users` are the operands that need the bus; `implicit` is a register that needs it without being written.
    ConstantBus {
        limit: u8,
        users: Vec<Span>,
        implicit: Option<crate::RegisterFile>,
    },
    /// The encoding has no room for a literal.
    NoLiteral,
    /// The instruction's one literal is already taken by the operand at `first`.
    SecondLiteral {
        first: Span,
    },
    LdsDirect(LdsDirectFault),
    /// The operand must be a vector register here, although its slot takes more.
    NeedsVectorRegister,
    IntegerClamp,
    /// The encoding has no `abs` bit.
    NoAbsoluteValue,
    /// The entry of `op_sel:`, `op_sel_hi:`, `neg_lo:` or `neg_hi:` with this index cannot be set; with none, the
    /// modifier cannot be used.
    FixedSelection {
        role: Role,
        entry: Option<u8>,
    },
    /// `op_sel:` says one half and the register at `register` the other.
    SelectionContradictsHalf {
        register: Span,
    },
    /// The entry with this index of `op_sel:` and of `op_sel_hi:` must be 0, because its source is a scalar pair.
    ScalarHighHalf {
        entry: u8,
    },
    /// An SDWA instruction that adds to its destination needs `dst_sel:DWORD`.
    PartialAccumulator,
    /// A 64-bit DPP instruction takes only the row broadcast.
    WideDppControl,

    /// Both halves of a pair use one register bank for the operand at this place: 0 is the destination.
    DualBank {
        place: u8,
        first: Register,
        second: Register,
        banks: u8,
        first_span: Span,
    },

    ImageData(DataSize),
    ImageAddress(AddressSize),
    MissingDimension,
    NeedsMultisampledDimension,
    /// Must be 0x1, 0x3 or 0xf.
    AtomicMask,
    /// Must have one bit.
    GatherMask,
    /// `a16` must be present exactly for the ray with 16-bit components.
    RayPrecision {
        needs_a16: bool,
    },

    OffsetRange {
        value: i64,
        min: i64,
        max: i64,
    },
    /// The instruction has the modifier, but this target's version of it does not.
    UnsupportedModifier,
    /// An atomic with a destination must ask for the old value, and one without must not.
    AtomicReturn {
        has_destination: bool,
    },
    WrongHint {
        expected: HintKind,
    },
    /// Scalar loads have no hint that treats the near and far caches differently.
    ScalarHint,
    /// The `BYPASS` hints go with `scope:SCOPE_SYS`, and the other hints of their value with any other scope.
    BypassScope {
        bypasses: bool,
    },
    /// The data and the destination must be all VGPRs or all AGPRs; `other` is the first of them.
    MixedDataFiles {
        other: Span,
    },
    OddRegister(Register),
    /// `tfe` means nothing to a store.
    StoreWithStatus,
    NeedsNull,

    /// The matrix's format, set by the modifier with this role, needs `expected` registers.
    MatrixSize {
        format: Role,
        value: i64,
        expected: u8,
        found: Register,
    },
    /// The accumulator input overlaps the destination without being it.
    PartialOverlap {
        destination: Register,
        source: Register,
    },
    /// gfx908 cannot read an inline constant as the accumulator input.
    ConstantAccumulator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LdsDirectFault {
    Target,
    /// SDWA, and instructions that reverse their sources.
    Instruction,
    NotFirstSource,
}

/// The terms that make up the number of data registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DataSize {
    pub mask: u8,
    /// 4 for a gather; otherwise the bits of the mask, and at least 1.
    pub components: u8,
    pub d16: bool,
    /// Whether `d16` puts two components in a register on this target.
    pub packs: bool,
    pub tfe: bool,
    pub found: Option<Register>,
}

/// The terms that make up the number of address registers, from gfx10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AddressSize {
    /// An index into `DIMENSIONS`.
    pub dimension: u8,
    /// Offset, bias and comparison value: a register each.
    pub extra: u8,
    pub coordinates: u8,
    /// A level of detail, a mip level or a clamp, which packs with the coordinates.
    pub level: bool,
    pub gradients: u8,
    pub a16: bool,
    pub half_gradients: bool,
    pub found: u8,
    /// How many entries the `[...]` list has; 1 for a range.
    pub entries: u8,
    /// The address, if it is one range.
    pub range: Option<Register>,
}
