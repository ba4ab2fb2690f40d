//! Puts operand values into the fields of a form's layout.

use crate::form::{Form, Immediate, Syntax};
use crate::instruction::{Instruction, LONGEST, OperandValue};
use crate::modifier::default_value;
use crate::operand::constant::Wrapping;
use crate::operand::constant::{LITERAL_64_CODE, LITERAL_CODE, fits};
use crate::problem::ProblemKind;
use crate::register::SDWA_VCC_BIT;
use crate::{Encoding, Property, RegisterFile, Role};

/// In DPP8, the first source's field holds this, plus 1 for `fi:1`.
pub(crate) const DPP8_MARKER: u64 = 0xe9;
pub(crate) const EXPORT_SOURCES: [Role; 4] = [Role::Src0, Role::Src1, Role::Src2, Role::Src3];

pub(crate) struct Values(pub(crate) [u64; Role::COUNT]);

impl std::ops::Index<Role> for Values {
    type Output = u64;

    fn index(&self, role: Role) -> &u64 {
        &self.0[role as usize]
    }
}

impl std::ops::IndexMut<Role> for Values {
    fn index_mut(&mut self, role: Role) -> &mut u64 {
        &mut self.0[role as usize]
    }
}

pub(crate) fn encode(instruction: &mut Instruction) {
    instruction.bytes = pack(instruction.form, &values(instruction));
    instruction.size = instruction.form.row().size;
    append_literal(instruction);
}

pub(crate) fn pack(form: Form, values: &Values) -> [u8; LONGEST] {
    let mut changes = [0_u64; 4];
    for field in form.fields() {
        let (index, place) = (usize::from(field.low / 64), field.low % 64);
        let bits = values[field.role()] >> field.shift & field.mask();
        changes[index] |= bits << place;
        if place + field.width > 64 {
            changes[index + 1] |= bits >> (64 - place);
        }
    }
    // A row's words are those of all-zero values, and some fields are stored inverted.
    let zeroed = form.row().words;
    let word = |index: usize| zeroed[index] ^ (changes[index / 2] >> (index % 2 * 32)) as u32;
    let words: [[u8; 4]; 5] = std::array::from_fn(|index| word(index).to_le_bytes());
    bytemuck::cast(words)
}

fn values(instruction: &Instruction) -> Values {
    let form = instruction.form;
    let mut values = Values([0; Role::COUNT]);
    for operand in &instruction.operands {
        values[operand.role] |= match operand.value {
            OperandValue::Number(number) => number as u64,
            OperandValue::Literal(bits) if matches!(operand.role, Role::Imm | Role::ImmX) => bits as u64,
            _ => u64::from(operand.code),
        };
        if operand.wrapping != Wrapping::default()
            && let Some(source) = operand.role.source_index()
        {
            values[Role::NegLo] |= u64::from(operand.wrapping.neg) << source;
            values[Role::NegHi] |= u64::from(operand.wrapping.abs) << source;
            values[Role::Sext] |= u64::from(operand.wrapping.sext) << source;
        }
    }
    for slot in form.slots().filter(|slot| slot.is_modifier()) {
        let default = default_value(slot.role, form);
        if default != 0 && instruction.operand(slot.role).is_none() {
            values[slot.role] = default as u64;
        }
    }
    if form.is(Property::Dpp8) {
        values[Role::Fi] = DPP8_MARKER + u64::from(values[Role::Fi] != 0);
    }
    let is_vcc = |register: crate::Register| register.file == RegisterFile::Vcc && register.first == 0;
    if form.is(Property::Sdwa) && instruction.register(Role::Sdst).is_some_and(is_vcc) {
        values[Role::Sdst] = u64::from(SDWA_VCC_BIT);
    }
    if form.encoding() == Encoding::Exp {
        enable_exports(instruction, &mut values);
    }
    values
}

fn enable_exports(instruction: &Instruction, values: &mut Values) {
    let enabled = |role| u64::from(instruction.register(role).is_some());
    if instruction.operand(Role::Compr).is_none() {
        values[Role::ExportEnable] = (0..).zip(EXPORT_SOURCES).map(|(bit, role)| enabled(role) << bit).sum();
        return;
    }
    // Each register is written twice, for its two components, and encoded once.
    values[Role::ExportEnable] = enabled(Role::Src0) * 0b0011 + enabled(Role::Src2) * 0b1100;
    (values[Role::Src1], values[Role::Src2], values[Role::Src3]) = (values[Role::Src2], 0, 0);
}

fn append_literal(instruction: &mut Instruction) {
    let is_literal = |operand: &&crate::Operand| {
        matches!(operand.value, OperandValue::Literal(_) | OperandValue::Deferred)
            && matches!(operand.code, LITERAL_CODE | LITERAL_64_CODE)
    };
    let Some(operand) = instruction.operands.iter().find(is_literal) else { return };
    if instruction.operand(Role::Imm).is_some() {
        return;
    }
    let bits = if let OperandValue::Literal(bits) = operand.value { bits } else { 0 };
    let (start, length) = (usize::from(instruction.size), if operand.code == LITERAL_64_CODE { 8 } else { 4 });
    if let Some(bytes) = instruction.bytes.get_mut(start..start + length) {
        bytes.copy_from_slice(&bits.to_le_bytes()[..length]);
        instruction.size += length as u8;
    }
}

/// The first value that llvm-mc takes without a word although its field cannot hold it.
pub(crate) fn truncation(instruction: &Instruction) -> Option<crate::Problem> {
    let form = instruction.form;
    instruction.operands.iter().find_map(|operand| {
        let OperandValue::Number(value) = operand.value else { return None };
        let may_be_negative = match operand.role {
            Role::Offset if form.encoding().is_buffer() => false,
            Role::Bitop3 => false,
            Role::Dmask | Role::RowMask | Role::BankMask | Role::Fi if !form.is(Property::Dpp8) => false,
            Role::Simm16 | Role::Imm | Role::Sdata => matches!(
                form.slot(operand.role)?.syntax,
                Syntax::Immediate(Immediate::Any | Immediate::Counters | Immediate::AluDelay)
            )
            .then_some(true)?,
            _ => return None,
        };
        let held = form.encoded_bits(operand.role);
        // llvm-mc prints a negative 16-bit constant as 32 bits.
        let signed = u32::try_from(value).map_or(value, |bits| i64::from(bits as i32));
        let is_whole = value as u64 & !held == 0 || may_be_negative && held != 0 && fits(signed, held.count_ones());
        (!is_whole).then(|| ProblemKind::Truncated { role: operand.role, value, held }.at(operand.span))
    })
}
