//! What an instruction's formula needs to know of its operands beyond their values.

use crate::modifier::format::{self, DATA_FORMATS};
use crate::operand::constant::{FIRST_FLOAT_CODE, INLINE_FLOATS, LITERAL_64_CODE, NumberType};
use crate::{Encoding, Instruction, Operand, OperandValue, RegisterFile, Role, Target};

impl Operand {
    /// Whether it is written as `-x`.
    pub fn is_negated(&self) -> bool {
        self.wrapping.neg
    }

    /// Whether it is written as `|x|`.
    pub fn is_absolute(&self) -> bool {
        self.wrapping.abs
    }

    /// Whether it is written as `sext(x)`.
    pub fn is_sign_extended(&self) -> bool {
        self.wrapping.sext
    }

    /// Whether it is a literal of 32 bits, which a 64-bit operation has to widen.
    pub fn is_short_literal(&self) -> bool {
        // The constant of `v_fmamk_f64` has no code that says how long it is. It is always as wide as the operation.
        matches!(self.value, OperandValue::Literal(_)) && self.code != LITERAL_64_CODE && self.role != Role::Imm
    }

    /// The number that an inline constant such as `0.5` stands for, whatever the operand's type.
    pub fn inline_float(&self) -> Option<f64> {
        let index =
            self.code.checked_sub(FIRST_FLOAT_CODE).filter(|_| matches!(self.value, OperandValue::Inline(_)))?;
        INLINE_FLOATS.get(usize::from(index)).copied()
    }
}

impl Instruction {
    /// Whether the form has this operand or modifier, written or not.
    pub fn takes(&self, role: Role) -> bool {
        self.form.slot(role).is_some()
    }

    pub fn writes_implicitly(&self, file: RegisterFile) -> bool {
        self.form.uses_implicitly(file, true, &self.target)
    }

    /// Whether a load or store through a format has 16 bits for each component in its registers.
    pub fn has_16_bit_components(&self) -> bool {
        self.mnemonic().contains("_d16_")
    }

    /// Whether a scaled matrix product has a scale for every 16 elements along its depth, and not for every 32.
    pub fn has_scales_for_16(&self) -> bool {
        self.mnemonic().contains("_scale16_")
    }

    /// Whether an inline constant in this place fills both halves of its word.
    pub fn repeats_inline_constant(&self, role: Role) -> bool {
        let slot = self.form.slot(role).and_then(|slot| slot.value());
        slot.is_some_and(|slot| slot.number == NumberType::SplatF16) && self.target.generation() >= 11
    }

    /// The four bits of `op_sel:` as the hardware sees them, with the destination's last. In the text, the
    /// destination's entry moves with the number of sources.
    pub fn op_sel_field(&self) -> u32 {
        match self.encoding() {
            Encoding::Vop3 if self.takes(Role::OpSel) => u32::from(self.bytes[1]) >> 3 & 15,
            _ => self.number(Role::OpSel).unwrap_or(0) as u32,
        }
    }

    /// The bit of `op_sel_hi` for source 0 or 1 in a VOP3P instruction's machine code, also where the text has no syntax
    /// for it. `None` in another encoding.
    pub fn op_sel_hi_bit(&self, source: usize) -> Option<bool> {
        (self.encoding() == Encoding::Vop3p).then(|| self.has_bit(59 + source))
    }

    /// The bits of `abs` and `neg` for a source in a VOP3 instruction's machine code, also where the text has no syntax
    /// for them. `None` in another encoding, and where a truth table or a second destination lies in their place.
    pub fn abs_and_neg_bits(&self, role: Role) -> Option<(bool, bool)> {
        let source = [Role::Src0, Role::Src1, Role::Src2].iter().position(|&source| source == role)?;
        let is_overlaid = self.takes(Role::Bitop3) || self.takes(Role::Vdst) && self.takes(Role::Sdst);
        (self.encoding() == Encoding::Vop3 && !is_overlaid)
            .then(|| (self.has_bit(8 + source), self.has_bit(61 + source)))
    }

    fn has_bit(&self, bit: usize) -> bool {
        self.bytes[bit / 8] >> (bit % 8) & 1 != 0
    }
}

/// The data format and the number format that a buffer's format stands for, numbered as before gfx10.
pub fn split_buffer_format(format: u32, target: &Target) -> Option<(u32, u32)> {
    if target.generation() < 10 {
        return Some((format & 15, format >> format::NUMBER_FORMAT_SHIFT));
    }
    let mut pairs = (0..DATA_FORMATS.len() as u32).flat_map(|data| (0..8).map(move |number| (data, number)));
    pairs.find(|&(data, number)| format::unified(data.into(), number.into(), target) == Some(format.into()))
}
