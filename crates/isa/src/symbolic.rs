//! The operand of a decoded instruction that source would write as a symbol.

use crate::form::{Immediate, Syntax};
use crate::{Instruction, OperandValue};

/// Which part of a 64-bit sum a scalar addition makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addition {
    Low,
    /// The high half of the address, whose addition takes the carry of the low half.
    High,
    Whole,
}

impl Instruction {
    /// The bytes from the end of a branch or a call to its target.
    pub fn branch_distance(&self) -> Option<i64> {
        match self.operands[self.branch_operand()?].value {
            OperandValue::Number(words) => Some(4 * i64::from(words as i16)),
            _ => None,
        }
    }

    /// The text with a `?` in place of the branch distance or the literal, if it has one.
    pub fn text_with_hole(&self) -> Option<String> {
        let literal = || self.operands.iter().position(|operand| matches!(operand.value, OperandValue::Literal(_)));
        let index = self.branch_operand().or_else(literal)?;
        let mut holed = self.clone();
        holed.operands[index].value = OperandValue::Deferred;
        Some(holed.text())
    }

    pub fn scalar_addition(&self) -> Option<Addition> {
        match self.mnemonic() {
            "s_add_u32" | "s_add_i32" | "s_add_co_u32" | "s_add_co_i32" => Some(Addition::Low),
            "s_addc_u32" | "s_add_co_ci_u32" => Some(Addition::High),
            "s_add_nc_u64" => Some(Addition::Whole),
            _ => None,
        }
    }

    fn branch_operand(&self) -> Option<usize> {
        let slot = self.form.slots().find(|slot| matches!(slot.syntax, Syntax::Immediate(Immediate::Branch)))?;
        self.operands.iter().position(|operand| operand.role == slot.role)
    }
}
