//! Builds an instruction's formula from its opcode, its operands and its modifiers.

mod alu;
mod convert;
mod dot;
mod dpp;
mod float;
mod integer;
mod lanes;
mod memory;
mod operands;
mod registers;
mod system;

use amdgcn_isa::semantics::Unit;
use amdgcn_isa::{Encoding, Instruction, Property, Role};

use crate::builder::Builder;
use crate::opcode::{Opcode, Order};
use crate::operation::Operation;
use crate::{Formula, Modes, Product};
use operands::Operands;
use registers::Registers;

impl Formula {
    /// `None` if the instruction has no formula, or an operand is unknown or has a value whose meaning is not published.
    pub fn of(instruction: &Instruction, modes: Modes) -> Option<Formula> {
        if instruction.has_unknown() {
            return None;
        }
        let builder = Builder::default();
        let registers = Registers { builder: &builder, instruction, modes };
        let opcode = Opcode::of(instruction.mnemonic(), instruction.target());
        if instruction.matrix_product().is_some() {
            let product = Product::of(instruction, &|role| registers.first_location(role), modes)?;
            let (result_type, source_type) = (Some(product.result.element), Some(product.factors[0].element));
            let is_approximate = product.summation.is_approximate();
            return Some(Formula {
                product: Some(Box::new(product)),
                result_type,
                source_type,
                is_approximate,
                ..Formula::default()
            });
        }
        match opcode.map(|opcode| (opcode, opcode.operation)) {
            Some((_, Operation::System(operation))) => system::lower(registers, operation)?,
            Some((_, Operation::Atomic(op))) => memory::lower(registers, Some(op))?,
            _ if instruction.memory().is_some() => memory::lower(registers, None)?,
            Some((opcode, _)) => lower_alu(registers, opcode)?,
            None => system::lower_control(registers)?,
        }
        Some(builder.finish())
    }
}

fn lower_alu(registers: Registers, opcode: Opcode) -> Option<()> {
    use Role::*;
    let instruction = registers.instruction;
    let first_of = |roles: &[Role]| roles.iter().copied().find(|&role| instruction.operand(role).is_some());
    let dpp = if instruction.is(Property::Dpp) { Some(dpp::Dpp::of(registers)?) } else { None };
    let lower = |opcode: Opcode, results: &[Role], roles: [Role; 3], constants: &[Role]| {
        let (result, [first, second, third]) = (first_of(results), roles.map(|role| first_of(&[role])));
        let sources = match opcode.order {
            Order::Plain => [first, second, third],
            Order::Reversed => [second, first, third],
            Order::Accumulating => [first, second, result],
            Order::ConstantFactor => [first, first_of(constants), second],
            Order::ConstantAddend => [first, second, first_of(constants)],
        };
        alu::lower(&Operands { registers, opcode, result, sources, dpp, half: None })
    };
    if !opcode.is_untyped {
        let formula = &mut registers.builder.formula.borrow_mut();
        (formula.result_type, formula.source_type) = (Some(opcode.result), Some(opcode.sources[0]));
    }
    match (instruction.encoding(), opcode.operation) {
        (Encoding::Vopd | Encoding::Vopd3, _) => {
            lower(opcode, &[VdstX], [Src0X, Src1X, Src2X], &[ImmX, Imm])?;
            let second = Opcode::of(instruction.second_mnemonic()?, instruction.target())?;
            lower(second, &[VdstY], [Src0Y, Src1Y, Src2Y], &[Imm, ImmX])
        }
        (Encoding::Sopk, Operation::Move | Operation::ConditionalMove) => {
            lower(opcode, &[Sdst], [Simm16, Src1, Src2], &[])
        }
        (Encoding::Sopk, Operation::Compare(_)) => lower(opcode, &[], [Sdst, Simm16, Src2], &[]),
        (Encoding::Sopk, _) => lower(opcode, &[Sdst], [Sdst, Simm16, Src2], &[]),
        // The tables list the destination of `s_movreld_b32` as its first source.
        (Encoding::Sop1, Operation::MoveRelative { source: false, .. }) => {
            lower(opcode, &[Src0], [Src1, Src2, Src2], &[])
        }
        _ if instruction.unit() == Unit::Lds => lower(opcode, &[Vdst], [Addr, Data0, Data1], &[]),
        _ => lower(opcode, &[Vdst, Sdst], [Src0, Src1, Src2], &[Imm]),
    }
}
