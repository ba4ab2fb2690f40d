//! What the crate's unit tests share.

use amdgcn_assembler::{TargetSetting, tokens_of};
use amdgcn_isa::{Instruction, Problem, Target, assemble};
use amdgcn_syntax::NoSymbols;

/// Such as "gfx1100 +wavefrontsize64".
pub(crate) fn target(description: &str) -> Target {
    let mut words = description.split(' ').map(String::from);
    TargetSetting { target: words.next(), features: words.next(), triple: None }.to_target().unwrap()
}

pub(crate) fn assembled(line: &str, target: &Target) -> Result<Instruction, Problem> {
    assemble(line, &tokens_of(line), target, &mut NoSymbols)
}
