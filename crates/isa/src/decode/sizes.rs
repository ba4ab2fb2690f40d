//! Ranges whose size the modifiers decide. The encoding holds only their first register.

use super::values::exists;
use crate::rules::matrix::{FORMAT_MODIFIERS, registers_for};
use crate::violation::{AddressSize, DataSize};
use crate::{Instruction, OperandValue, Property, Register, Role};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    Exact,
    /// The form has no size that agrees with the modifiers, and its ranges keep their smallest.
    Smallest,
}

pub(super) fn resize(instruction: &mut Instruction) -> Fit {
    let wanted = if instruction.is(Property::MixedFormats) {
        matrix_sizes(instruction)
    } else if instruction.encoding().is_image() && instruction.form.slot(Role::Dmask).is_some() {
        image_sizes(instruction)
    } else {
        return Fit::Exact;
    };
    let resized = |(role, count): (Role, u8)| {
        let register = Register { count, ..instruction.register(role)? };
        let class = instruction.form.slot(role)?.value()?.class;
        let is_valid = class.counts(&instruction.target).any(|taken| taken == count);
        (is_valid && exists(register, &instruction.target)).then_some((role, register))
    };
    let Some([Some(first), Some(second)]) = wanted.map(|wanted| wanted.map(resized)) else { return Fit::Smallest };
    for operand in &mut instruction.operands {
        if let Some(&(_, register)) = [first, second].iter().find(|(role, _)| *role == operand.role) {
            operand.value = OperandValue::Register(register);
        }
    }
    Fit::Exact
}

/// An image instruction may have more words of addresses than it needs.
pub(super) fn without_spare_addresses(instruction: Instruction) -> Instruction {
    let Some(needed @ 2..) = AddressSize::of(&instruction).map(|size| size.expected()) else { return instruction };
    let mut shortened = instruction.clone();
    let is_spare = |role: Role| role.is_vector_address() && role as u8 - Role::Vaddr as u8 >= needed;
    shortened.operands.retain(|operand| !is_spare(operand.role));
    if resize(&mut shortened) == Fit::Exact { shortened } else { instruction }
}

fn matrix_sizes(instruction: &Instruction) -> Option<[(Role, u8); 2]> {
    let [first, second] = FORMAT_MODIFIERS.map(|(matrix, modifiers)| {
        let format = modifiers.into_iter().find_map(|role| instruction.number(role))?;
        Some((matrix, registers_for(format, instruction.is(Property::Wmma))))
    });
    Some([first?, second?])
}

fn image_sizes(instruction: &Instruction) -> Option<[(Role, u8); 2]> {
    let data = DataSize::of(instruction)?;
    let last = instruction.operands.iter().rfind(|operand| operand.role.is_vector_address())?;
    // Before gfx10, nothing in the instruction says how many addresses it has.
    let count = match AddressSize::of(instruction) {
        None => last.register()?.count,
        Some(address) if address.entries == 1 && address.expected() > 12 => 16,
        Some(address) => address.expected().checked_sub(address.entries - 1)?,
    };
    Some([(Role::Vdata, data.expected()), (last.role, count)])
}
