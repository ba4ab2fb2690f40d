//! What the crate's tests share.

use crate::{Instruction, Problem, Processor, Target, assemble};
use amdgcn_syntax::{LexState, NoSymbols, Token, lex_line};

/// Such as "gfx1100 +wavefrontsize64".
pub(crate) fn target(description: &str) -> Target {
    let (name, attributes) = description.split_once(' ').unwrap_or((description, ""));
    Target::new(Processor::from_name(name).unwrap()).with_attributes(attributes).unwrap()
}

pub(crate) fn tokens(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    lex_line(line, LexState::Code, &mut tokens);
    tokens
}

pub(crate) fn assembled(line: &str, target: &Target) -> Result<Instruction, Problem> {
    assemble(line, &tokens(line), target, &mut NoSymbols)
}
