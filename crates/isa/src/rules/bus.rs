//! Literals, and the constant bus that brings them and scalar registers to the vector ALU.

use super::{Checked, Violation, require};
use crate::operand::constant::{Forced, LITERAL_64_CODE};
use crate::{Feature, Instruction, Operand, OperandValue, Property, Register, RegisterFile, Role};
use smallvec::SmallVec;

fn is_literal(operand: &&Operand) -> bool {
    matches!(operand.value, OperandValue::Literal(_)) || operand.value == OperandValue::Deferred && operand.code != 0
}

pub(super) fn one_literal(instruction: &Instruction) -> Checked {
    let mut literals = instruction.operands.iter().filter(is_literal);
    let Some(first) = literals.next() else { return Ok(()) };
    let has_room = match instruction.form.row().size {
        4 => true,
        _ if instruction.operand(Role::Imm).is_some() => true,
        8 => {
            let is_extended = instruction.is(Property::Dpp) || instruction.is(Property::Sdwa);
            let is_too_wide = first.code == LITERAL_64_CODE && first.wrapping.forced == Forced::No;
            instruction.target.has(Feature::Vop3Literal) && !is_extended && !is_too_wide
        }
        _ => false,
    };
    require(has_room, Some(first.span), || Violation::NoLiteral)?;
    match literals.find(|other| other.value != first.value || other.value == OperandValue::Deferred) {
        Some(second) => Err((Violation::SecondLiteral { first: first.span }, Some(second.span))),
        None => Ok(()),
    }
}

/// What one slot of the bus carries.
#[derive(PartialEq)]
enum Load {
    Register(Register),
    /// Whether the operand has 64 bits; a literal is fetched once for each size.
    Literal(bool),
}

pub(super) fn constant_bus(instruction: &Instruction) -> Checked {
    let form = instruction.form;
    let limit = if instruction.target.generation() < 10 || instruction.is(Property::WideShift) { 1 } else { 2 };
    let selects_with_m0 = || instruction.register(Role::Src1).is_some_and(|lane| lane.file == RegisterFile::M0);
    if instruction.is(Property::LaneWrite) && instruction.target.generation() < 10 && selects_with_m0() {
        return Ok(());
    }
    let implicit = form.implicit().iter().filter(|implicit| !implicit.writes).map(|implicit| implicit.file);
    let implicit = implicit.into_iter().find(|file| matches!(file, RegisterFile::Vcc | RegisterFile::M0));
    let load_of = |operand: &Operand| match operand.value {
        _ if operand.role.source_index().is_none() && !matches!(operand.role, Role::Imm | Role::ImmX) => None,
        OperandValue::Register(register) => {
            let is_free =
                register.file.is_vector() || matches!(register.file, RegisterFile::Null | RegisterFile::LdsDirect);
            (register.known && !is_free).then_some(Load::Register(register))
        }
        OperandValue::Literal(_) | OperandValue::Deferred => {
            let slot = form.slot(operand.role).and_then(|slot| slot.value());
            Some(Load::Literal(slot.is_some_and(|slot| slot.number.bits() == 64)))
        }
        _ => None,
    };
    let mut loads: SmallVec<[Load; 8]> = SmallVec::new();
    loads.extend(
        implicit.map(|file| Load::Register(Register::new(file, 0, if file == RegisterFile::Vcc { 2 } else { 1 }))),
    );
    for operand in &instruction.operands {
        let Some(load) = load_of(operand).filter(|load| !loads.contains(load)) else { continue };
        loads.push(load);
        require(loads.len() <= usize::from(limit), Some(operand.span), || {
            let users =
                instruction.operands.iter().filter(|user| load_of(user).is_some() || user.role == Role::CarryIn);
            let implicit = implicit.filter(|_| instruction.operand(Role::CarryIn).is_none());
            Violation::ConstantBus { limit, users: users.map(|user| user.span).collect(), implicit }
        })?;
    }
    Ok(())
}
