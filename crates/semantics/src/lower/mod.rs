//! Builds an instruction's formula from its opcode, its operands and its modifiers.

mod alu;
mod convert;
mod dot;
mod dpp;
mod float;
mod forks;
mod integer;
mod lanes;
mod lds;
mod memory;
mod operands;
mod registers;
mod system;

use amdgcn_isa::{Instruction, Property};

use crate::builder::Builder;
use crate::opcode::Opcode;
use crate::operation::Operation;
use crate::{Computation, Formula, Modes, Product};
use operands::Operands;
use registers::Registers;

impl Formula {
    /// `None` if the instruction has no formula, or an operand is unknown or has a value whose meaning is not published.
    pub fn of(instruction: &Instruction, modes: Modes) -> Option<Formula> {
        if instruction.has_unknown() {
            return None;
        }
        let is_scalar = instruction.is(Property::Salu) || instruction.memory().is_some_and(|memory| memory.scalar);
        if modes.skips_vector_instructions(instruction.target()) && !is_scalar {
            return Some(Formula::default());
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
    let instruction = registers.instruction;
    let dpp = if instruction.is(Property::Dpp) { Some(dpp::Dpp::of(registers)?) } else { None };
    if !opcode.is_untyped {
        let formula = &mut registers.builder.formula.borrow_mut();
        (formula.result_type, formula.source_type) = (Some(opcode.result), Some(opcode.sources[0]));
    }
    let mut halves = 0;
    for Computation { opcode, result, sources, .. } in Computation::all(instruction) {
        alu::lower(&Operands { registers, opcode, result, sources, dpp, half: None })?;
        halves += 1;
    }
    (halves == 1 + usize::from(instruction.encoding().is_dual())).then_some(())
}
