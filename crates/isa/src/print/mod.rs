//! Instructions as llvm-mc prints them.

mod immediate;
mod modifier;

use crate::form::{Immediate, Syntax};
use crate::operand::constant::{Forced, INLINE_FLOATS, LITERAL_CODE, NumberType, Precision};
use crate::{Instruction, Operand, OperandValue, Role, decode};
use std::borrow::Cow;

impl Instruction {
    /// As llvm-mc's disassembler prints it. A `?` stands for a value that is not known.
    pub fn text(&self) -> String {
        let canonical = self.canonical();
        format!("{}{}{}", canonical.mnemonic(), canonical.form.printed_suffix(), canonical.operands_text())
    }

    /// The instruction with every operand spelled out that a written line may leave implicit.
    pub(crate) fn canonical(&self) -> Cow<'_, Instruction> {
        let is_written = self.operands.first().is_some_and(|operand| operand.span != Default::default());
        let is_complete = !self.has_unknown() && self.fixup().is_none();
        let decoded = (is_written && is_complete).then(|| decode(self.bytes(), &self.target)).flatten();
        // The bytes do not always say how long an image's address is.
        let keeps_sizes = |decoded: &Instruction| {
            decoded.size == self.size
                && (!self.encoding().is_image() || decoded.register(Role::Vaddr) == self.register(Role::Vaddr))
        };
        decoded.filter(keeps_sizes).map_or(Cow::Borrowed(self), Cow::Owned)
    }

    /// What follows the mnemonic, from the space on.
    pub(crate) fn operands_text(&self) -> String {
        let mut text = String::new();
        let mut separator = " ";
        let mut format = None;
        let mut punctuation = self.form.slots().filter(|slot| slot.role == Role::Punctuation);
        for operand in &self.operands {
            let mark = (operand.role == Role::Punctuation && !operand.is_unknown()).then(|| punctuation.next());
            let (before, word, after) = match mark.flatten().map(|slot| &slot.syntax) {
                Some(Syntax::ListStart) => (separator, "[".into(), ""),
                Some(Syntax::ListEnd) => ("", "]".into(), ", "),
                Some(Syntax::Second(name)) => (" :: ", (*name).into(), " "),
                // A form lists the format before the scalar offset, and it is printed after.
                _ if operand.role == Role::Format => {
                    format = Some(self.operand_text(operand));
                    continue;
                }
                _ if operand.is_modifier() => (" ", self.operand_text(operand), " "),
                _ if operand.role == Role::ExportTarget => (separator, self.operand_text(operand), " "),
                _ => (separator, self.operand_text(operand), ", "),
            };
            text.extend([before, &word]);
            if let Some(format) = format.take() {
                text.extend([" ", &format]);
            }
            separator = after;
        }
        text
    }

    pub(crate) fn operand_text(&self, operand: &Operand) -> String {
        let syntax = self.form.slot(operand.role).map(|slot| &slot.syntax);
        let bare = match (operand.value, operand.modifier(), syntax) {
            (OperandValue::Number(value), Some(modifier), _) => self.modifier_text(modifier, value, operand.spelling()),
            (_, Some(modifier), _) => format!("{}:?", modifier.name),
            (OperandValue::Register(register), ..) => register.to_string(),
            (OperandValue::Off, ..) => "off".to_owned(),
            (OperandValue::Number(value), _, Some(Syntax::Immediate(immediate))) => {
                self.immediate_text(*immediate, value)
            }
            (OperandValue::Literal(bits), _, Some(Syntax::Immediate(Immediate::Constant64))) => match bits {
                _ if bits >> 32 == 0 => format!("lit64({bits:#x})"),
                _ => double_literal(bits),
            },
            (OperandValue::Literal(bits), _, Some(Syntax::Immediate(_))) => format!("{bits:#x}"),
            (OperandValue::Literal(bits), _, Some(Syntax::Value(slot))) => {
                self.literal_text(operand, bits, slot.number)
            }
            (OperandValue::Inline(bits), _, Some(Syntax::Value(slot))) => inline_text(operand.code, bits, slot.number),
            _ => "?".to_owned(),
        };
        let is_number = operand.register().is_none() && operand.wrapping.forced == Forced::No;
        match (operand.wrapping.neg, operand.wrapping.abs) {
            _ if operand.wrapping.sext => format!("sext({bare})"),
            (true, true) => format!("-|{bare}|"),
            (false, true) => format!("|{bare}|"),
            // `-1` is another constant than `neg(1)`.
            (true, false) if is_number => format!("neg({bare})"),
            (true, false) => format!("-{bare}"),
            (false, false) => bare,
        }
    }

    fn literal_text(&self, operand: &Operand, bits: i64, number: NumberType) -> String {
        let is_shared = self.form.encoded_bits(Role::Imm) == u64::MAX;
        match (operand.wrapping.forced, number) {
            (Forced::Literal, _) => format!("lit({bits:#x})"),
            (Forced::Literal64, _) => format!("lit64({bits:#x})"),
            (_, NumberType::F64) => {
                let whole = if operand.code == LITERAL_CODE && !is_shared { bits << 32 } else { bits };
                let code = number.inline_code(whole, &self.target);
                code.map_or_else(|| double_literal(whole), |code| inline_text(code, whole, number))
            }
            _ if number.bits() == 16 => format!("{:#x}", bits as u16),
            _ => format!("{bits:#x}"),
        }
    }
}

/// A double whose low half is zero is written as its high half.
fn double_literal(bits: i64) -> String {
    format!("{:#x}", if bits as u32 == 0 { bits as u64 >> 32 } else { bits as u64 })
}

fn inline_text(code: u16, bits: i64, number: NumberType) -> String {
    match code {
        128..=192 => (code - 128).to_string(),
        193..=208 => format!("-{}", code - 192),
        // llvm-mc reads the float constants of a 16-bit integer as halves, and has no name for those.
        240..=248 if number == NumberType::I16 => {
            format!("{:#x}", Precision::Half.inline_bits()[usize::from(code - 240)])
        }
        240..=247 => format!("{:.1}", INLINE_FLOATS[usize::from(code - 240)]),
        248 if number.precision() == Precision::Double => INLINE_FLOATS[8].to_string(),
        248 => "0.15915494".to_owned(),
        _ => format!("{bits:#x}"),
    }
}
