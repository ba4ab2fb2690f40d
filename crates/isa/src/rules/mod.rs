//! Rules that span several operands, each named for what it enforces.

mod bus;
pub(crate) mod dual;
pub(crate) mod image;
pub(crate) mod matrix;
pub(crate) mod memory;
pub(crate) mod vector;

use crate::problem::ProblemKind;
use crate::violation::Violation;
use crate::{Instruction, Problem, Property, Register, Role};
use amdgcn_syntax::Span;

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
    pub fn is_set(&self, role: Role) -> bool {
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
