//! Bytes to instructions.

use crate::{Instruction, Role, Target};

/// A run of bits in an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: &'static str,
    pub low: u8,
    pub width: u8,
    pub value: u64,
    pub role: Option<Role>,
    pub meaning: String,
}

/// The first instruction in `bytes`.
pub fn decode(_bytes: &[u8], _target: &Target) -> Option<Instruction> {
    None
}

impl Instruction {
    pub fn fields(&self) -> Vec<Field> {
        Vec::new()
    }

    /// As llvm-mc prints it.
    pub fn text(&self) -> String {
        format!("{}{}", self.mnemonic(), self.form.printed_suffix())
    }
}
