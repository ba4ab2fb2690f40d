//! Which operands an instruction takes as floats.

use super::InstructionClass;
use super::class::{HAS_INTEGER_FOR_FLOAT, PACKED_F32};
use crate::operand::constant::NumberType;
use crate::slot::Constants;
use crate::{Instruction, OperandValue, Role};

/// Taken as 32-bit floats, the integers below this are denormals, whose values are all but zero.
pub const SMALLEST_NORMAL_FLOAT: u32 = 1 << 23;
/// A constant up to this is more likely a count or a factor than the bits of a denormal.
const LARGEST_LIKELY_INTEGER: i64 = 1 << 16;

impl Instruction {
    fn number_type(&self, role: Role) -> Option<NumberType> {
        let slot = self.form.slot(role)?.value().filter(|slot| slot.reads)?;
        // The tables give no type to a source that must be a VGPR. It has the first source's, but for an exponent or a mask.
        let takes_integer = || ["ldexp", "class", "cvt"].iter().any(|word| self.mnemonic().contains(word));
        if role == Role::Src1 && slot.constants == Constants::None && !takes_integer() {
            return self.number_type(Role::Src0);
        }
        Some(slot.number)
    }

    /// Whether it computes with this operand as a 32-bit float. A select only passes the bits on, though its operands
    /// have that type so that they can be negated.
    pub fn computes_with_float(&self, role: Role) -> bool {
        let names_floats =
            self.mnemonic().contains("_f32") && self.second_mnemonic().is_none_or(|it| it.contains("_f32"));
        self.number_type(role) == Some(NumberType::F32) && names_floats && self.matrix_product().is_none()
    }

    /// A constant such as the `2` in `v_mul_f32 v0, 2, v1`, where `2.0` was probably meant.
    pub fn integer_for_float(&self) -> Option<i64> {
        self.operands.iter().find_map(|operand| match operand.value {
            OperandValue::Inline(bits) | OperandValue::Literal(bits)
                if (1..=LARGEST_LIKELY_INTEGER).contains(&bits) && self.computes_with_float(operand.role) =>
            {
                Some(bits)
            }
            _ => None,
        })
    }

    pub(super) fn float_classes(&self) -> InstructionClass {
        let mut classes = InstructionClass::empty();
        classes.set(PACKED_F32, self.number_type(Role::Src0) == Some(NumberType::PackedF32));
        classes.set(HAS_INTEGER_FOR_FLOAT, self.integer_for_float().is_some());
        classes
    }
}
