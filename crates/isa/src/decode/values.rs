//! Registers and constants, from their codes.

use super::{Reader, bits_at};
use crate::encode::EXPORT_SOURCES;
use crate::form::{Constants, SourceModifiers, ValueSlot};
use crate::operand::constant::Wrapping;
use crate::operand::constant::{FIRST_FLOAT_CODE, Forced, LITERAL_64_CODE, LITERAL_CODE, NumberType};
use crate::register::{ACCUMULATOR_BIT, HIGH_HALF_BIT, RegisterClass, SDWA_VCC_BIT, SPECIAL_REGISTERS, VECTOR_BIT};
use crate::{Feature, Half, Operand, OperandValue, Register, RegisterFile, Role, Target};
use amdgcn_syntax::Span;

impl Reader<'_> {
    pub(super) fn value(&mut self, role: Role, slot: &ValueSlot) -> Option<Operand> {
        let mut operand = Operand::new(role, OperandValue::Off, Span::default());
        let export = EXPORT_SOURCES.iter().position(|&source| source == role);
        if slot.constants == Constants::OrOff && self.values[Role::ExportEnable] >> export? & 1 == 0 {
            return Some(operand);
        }
        operand.wrapping = self.wrapping(role, slot);
        operand.code = self.code(role, &slot.class);
        operand.value = match operand.code {
            _ if slot.constants < Constants::Inline => OperandValue::Register(self.register(operand.code, slot)?),
            code @ 128..=192 => OperandValue::Inline(i64::from(code) - 128),
            code @ 193..=208 => OperandValue::Inline(192 - i64::from(code)),
            248 if !self.target.has(Feature::Inv2piInlineImm) => return None,
            code @ FIRST_FLOAT_CODE..=248 => {
                OperandValue::Inline(slot.number.precision().inline_bits()[usize::from(code - FIRST_FLOAT_CODE)] as i64)
            }
            LITERAL_CODE => self.literal(4, slot, &mut operand.wrapping)?,
            LITERAL_64_CODE if self.target.has(Feature::Has64BitLiterals) => {
                self.literal(8, slot, &mut operand.wrapping)?
            }
            code => OperandValue::Register(self.register(code, slot)?),
        };
        if let Some(register) = operand.register() {
            operand.code = register.code(self.target);
        }
        Some(operand)
    }

    fn wrapping(&self, role: Role, slot: &ValueSlot) -> Wrapping {
        let is_set = |list: Role, modifiers| {
            slot.modifiers == modifiers
                && role.source_index().is_some_and(|source| self.values[list] >> source & 1 != 0)
        };
        let is_listed = || self.form.slot(Role::NegLo).is_some();
        Wrapping {
            neg: is_set(Role::NegLo, SourceModifiers::NegAbs) && !is_listed(),
            abs: is_set(Role::NegHi, SourceModifiers::NegAbs) && !is_listed(),
            sext: is_set(Role::Sext, SourceModifiers::Sext),
            forced: Forced::No,
        }
    }

    /// Adds the bits that the encoding leaves out because the class implies them.
    fn code(&self, role: Role, class: &RegisterClass) -> u16 {
        let encoded = self.form.encoded_bits(role) as u16;
        let mut code = self.values[role] as u16;
        if encoded == 0 || code & SDWA_VCC_BIT != 0 {
            let file = if class.has_file(RegisterFile::Vcc) { RegisterFile::Vcc } else { RegisterFile::M0 };
            return file.first_code(self.target);
        }
        let (takes_vgprs, takes_agprs) = (class.has_file(RegisterFile::Vgpr), class.has_file(RegisterFile::Agpr));
        if encoded & VECTOR_BIT == 0 && (takes_vgprs || takes_agprs) {
            code |= VECTOR_BIT;
        }
        if code & VECTOR_BIT == 0 {
            return code & 0xff;
        }
        if takes_agprs && !takes_vgprs {
            code |= ACCUMULATOR_BIT;
        }
        // In a 32-bit encoding, the index's top bit selects the half.
        if class.halves && class.below_128 { code & !0x80 } else { code }
    }

    fn register(&self, code: u16, slot: &ValueSlot) -> Option<Register> {
        let count = slot.class.counts(self.target).next()?;
        let register = if code & VECTOR_BIT == 0 {
            scalar_register(code, count, self.target)?
        } else {
            let file = if code & ACCUMULATOR_BIT == 0 { RegisterFile::Vgpr } else { RegisterFile::Agpr };
            let half = if code & HIGH_HALF_BIT == 0 { Half::Low } else { Half::High };
            Register { half: slot.class.halves.then_some(half), ..Register::new(file, code & 0xff, count) }
        };
        let is_admitted = slot.constants >= Constants::Inline && register.file.is_inline_value()
            || slot.class.admits(register, self.target).is_ok();
        (is_admitted && exists(register, self.target)).then_some(register)
    }

    fn literal(&mut self, size: u8, slot: &ValueSlot, wrapping: &mut Wrapping) -> Option<OperandValue> {
        let row_size = self.form.row().size;
        // The constant of `v_fmaak_f32` is also its literal.
        let bits = if self.form.encoded_bits(Role::Imm) != 0 {
            self.values[Role::Imm] | self.values[Role::ImmX]
        } else {
            let end = row_size + size;
            let is_second_size = self.instruction.size != row_size && self.instruction.size != end;
            if slot.constants < Constants::Literal || is_second_size || self.bytes.len() < usize::from(end) {
                return None;
            }
            self.instruction.size = end;
            bits_at(self.bytes, 8 * row_size, 8 * size)
        } as i64;
        let bits = if slot.number.bits() < 64 { i64::from(bits as u32) } else { bits };
        // Says `lit(...)` where the bare number would assemble to something shorter.
        wrapping.forced = match size {
            8 if bits_at(self.bytes, 8 * self.instruction.size - 32, 32) == 0 => Forced::Literal64,
            4 if slot.number != NumberType::F64 && slot.number.inline_code(bits, self.target).is_some() => {
                Forced::Literal
            }
            _ => Forced::No,
        };
        Some(OperandValue::Literal(bits))
    }
}

pub(super) fn exists(register: Register, target: &Target) -> bool {
    let runs_on = register.file == RegisterFile::Vgpr && target.has(Feature::Gfx1250Insts);
    runs_on || register.end() <= register.file.size(target)
}

fn scalar_register(code: u16, count: u8, target: &Target) -> Option<Register> {
    let index_in =
        |file: RegisterFile| code.checked_sub(file.first_code(target)).filter(|&index| index < file.size(target));
    for file in [RegisterFile::Sgpr, RegisterFile::Ttmp] {
        if let Some(index) = index_in(file) {
            // The hardware ignores the low bits of a range's index.
            return Some(Register::new(file, index - index % u16::from(count).next_power_of_two().min(4), count));
        }
    }
    let mut named = SPECIAL_REGISTERS.iter().map(|&(_, register)| register);
    named.find(|register| {
        let is_sized = register.count == count || register.file.is_inline_value();
        is_sized && register.code(target) == code && index_in(register.file).is_some()
    })
}
