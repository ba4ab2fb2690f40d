//! Rules that span several operands, each named for what it enforces.

mod bus;
pub(crate) mod dual;
pub(crate) mod image;
pub(crate) mod matrix;
pub(crate) mod memory;
pub(crate) mod vector;

use crate::modifier::HintKind;
use crate::problem::ProblemKind;
use crate::{Instruction, Problem, Property, Register, Role};
use amdgcn_syntax::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Violation {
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
    LdsDirect(vector::LdsDirectFault),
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

    ImageData(image::DataSize),
    ImageAddress(image::AddressSize),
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

/// A violation and where it is. `None` stands for the mnemonic.
pub(crate) type Checked = Result<(), (Violation, Option<Span>)>;

pub(crate) fn require(holds: bool, span: Option<Span>, violation: impl FnOnce() -> Violation) -> Checked {
    if holds { Ok(()) } else { Err((violation(), span)) }
}

impl Instruction {
    pub(crate) fn span_of(&self, role: Role) -> Option<Span> {
        self.operand(role).map(|operand| operand.span)
    }

    /// Whether a modifier is written with a value that is known and not zero.
    pub(crate) fn is_set(&self, role: Role) -> bool {
        self.operand(role).is_some() && self.number(role).is_some_and(|value| value != 0)
    }

    pub(crate) fn known_register(&self, role: Role) -> Option<Register> {
        self.register(role).filter(|register| register.known)
    }
}

pub(crate) fn check(instruction: &Instruction, mnemonic: Span) -> Result<(), Problem> {
    // An unknown word among the modifiers could change what any rule expects.
    if instruction.operands.iter().any(|operand| operand.role == Role::Punctuation && operand.is_unknown()) {
        return Ok(());
    }
    located(check_all(instruction), instruction, mnemonic)
}

pub(crate) fn check_image_sizes(instruction: &Instruction, mnemonic: Span) -> Result<(), Problem> {
    located(image::check(instruction), instruction, mnemonic)
}

fn located(checked: Checked, instruction: &Instruction, mnemonic: Span) -> Result<(), Problem> {
    checked.map_err(|(violation, span)| {
        ProblemKind::Rule { form: instruction.form, violation }.at(span.unwrap_or(mnemonic))
    })
}

fn check_all(instruction: &Instruction) -> Checked {
    if instruction.is(Property::Salu) {
        bus::one_literal(instruction)?;
        return memory::wait_register(instruction);
    }
    if !instruction.encoding().is_vector_alu() {
        image::check(instruction)?;
        return memory::check(instruction);
    }
    vector::check(instruction)?;
    bus::one_literal(instruction)?;
    bus::constant_bus(instruction)?;
    dual::check(instruction)?;
    matrix::check(instruction)
}
