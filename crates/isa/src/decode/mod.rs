//! Bytes to instructions.

mod fields;
mod fixed;
mod index;
mod modifiers;
mod sizes;
mod unused;
mod values;

use crate::encode::{DPP8_MARKER, EXPORT_SOURCES, Values};
use crate::form::{Form, Immediate, Slot, Syntax};
use crate::instruction::LONGEST;
use crate::rules::memory::offset_range;
use crate::{Encoding, Instruction, Operand, OperandValue, Property, Role, Target};
use amdgcn_syntax::Span;
pub use fields::Field;
pub(crate) use sizes::Fit;
pub use unused::longest_opcode;

/// The first instruction in `bytes`. `None` if they hold no opcode of the target, if they end too soon, or if a field
/// holds something that no assembly can express, such as a scalar register where only a vector one can stand.
pub fn decode(bytes: &[u8], target: &Target) -> Option<Instruction> {
    let bytes = &bytes[..bytes.len().min(LONGEST)];
    let mut contradictory = None;
    for form in index::forms_matching(bytes, target) {
        match read(form, bytes, target) {
            Some((instruction, Fit::Exact)) => return Some(instruction),
            Some((instruction, Fit::Smallest)) => _ = contradictory.get_or_insert(instruction),
            None => {}
        }
    }
    contradictory.map(sizes::without_spare_addresses)
}

/// The operands that `bytes` give a form, whether or not they hold its opcode.
pub(crate) fn read(form: Form, bytes: &[u8], target: &Target) -> Option<(Instruction, Fit)> {
    let mut instruction = Instruction::new(form, target);
    instruction.size = form.row().size;
    let mut reader = Reader { form, target, bytes, values: field_values(form, bytes)?, instruction };
    let is_buffer = form.encoding().is_buffer() || form.is(Property::ScalarBuffer);
    if is_buffer && target.generation() >= 12 && reader.number(Role::Offset) < 0 {
        return None;
    }
    for slot in form.slots() {
        reader.slot(slot)?;
    }
    let mut instruction = reader.instruction;
    let size = usize::from(instruction.size);
    instruction.bytes[..size].copy_from_slice(bytes.get(..size)?);
    let fit = sizes::resize(&mut instruction);
    Some((instruction, fit))
}

/// Up to 64 bits from bit `low` on. Bits past the end are zero.
fn bits_at(bytes: &[u8], low: u8, width: u8) -> u64 {
    let window = bytes.iter().skip(usize::from(low / 8)).take(usize::from(low % 8 + width).div_ceil(8));
    let joined = window.rev().fold(0_u128, |joined, &byte| joined << 8 | u128::from(byte));
    (joined >> (low % 8)) as u64 & u64::MAX >> (64 - width)
}

fn field_values(form: Form, bytes: &[u8]) -> Option<Values> {
    let mut changes = [0; LONGEST];
    let zeroed = form.row().words.iter().flat_map(|word| word.to_le_bytes());
    for ((change, byte), zero) in changes.iter_mut().zip(bytes).zip(zeroed) {
        *change = byte ^ zero;
    }
    let mut values = Values([0; Role::COUNT]);
    for field in form.fields() {
        values[field.role()] |= bits_at(&changes, field.low, field.width) << field.shift;
    }
    if form.is(Property::Dpp8) {
        values[Role::Fi] = values[Role::Fi].checked_sub(DPP8_MARKER).filter(|&fetches| fetches <= 1)?;
    }
    match form.encoding() {
        // The two destinations differ in parity, so the second one's last bit is not stored.
        Encoding::Vopd => values[Role::VdstY] |= !values[Role::VdstX] & 1,
        Encoding::Exp if values[Role::Compr] != 0 => {
            let [first, second] = [values[Role::Src0], values[Role::Src1]];
            for (role, value) in EXPORT_SOURCES.into_iter().zip([first, first, second, second]) {
                values[role] = value;
            }
        }
        _ => {}
    }
    Some(values)
}

struct Reader<'a> {
    form: Form,
    target: &'a Target,
    bytes: &'a [u8],
    values: Values,
    instruction: Instruction,
}

impl Reader<'_> {
    fn slot(&mut self, slot: &Slot) -> Option<()> {
        let role = slot.role;
        let plain = |value| Operand::new(role, value, Span::default());
        let operand = match &slot.syntax {
            Syntax::Modifier(presence) => return self.modifiers(role, *presence),
            Syntax::Value(value) => self.value(role, value)?,
            Syntax::Immediate(Immediate::EndCode) if self.values[role] == 0 => return Some(()),
            Syntax::Immediate(Immediate::Constant16 | Immediate::Constant32 | Immediate::Constant64) => {
                plain(OperandValue::Literal(self.values[role] as i64))
            }
            Syntax::Immediate(_) => plain(OperandValue::Number(self.number(role))),
            Syntax::Off | Syntax::ListStart | Syntax::ListEnd | Syntax::Second(_) => plain(OperandValue::Off),
        };
        self.instruction.operands.push(operand);
        Some(())
    }

    fn number(&self, role: Role) -> i64 {
        let value = self.values[role] as i64;
        let is_signed = role == Role::Offset
            && match self.form.encoding() {
                Encoding::Global | Encoding::Scratch | Encoding::Vbuffer => true,
                Encoding::Smem => self.target.generation() >= 9,
                Encoding::Flat => self.target.generation() >= 12,
                _ => false,
            };
        if role == Role::Offset && self.form.encoding() == Encoding::Smem && !is_signed {
            return value & offset_range(self.form, self.target).end();
        }
        let unused = if is_signed { self.form.encoded_bits(role).leading_zeros() % 64 } else { 0 };
        value << unused >> unused
    }
}
