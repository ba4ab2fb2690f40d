//! Every code that the assembler reports.

use crate::{FindingCode, codes, kernel};

/// The codes of the assembler language, of descriptors and of instructions.
pub fn all_codes() -> impl Iterator<Item = FindingCode> {
    codes::LANGUAGE.iter().chain(kernel::CODES).chain(amdgcn_isa::codes().iter().copied()).copied()
}
