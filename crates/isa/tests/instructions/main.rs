//! Encoding and decoding, through the crate's public interface.

mod known;
mod labelled;
mod random;

use amdgcn_isa::{Instruction, Problem, Processor, Target, assemble};
use amdgcn_syntax::{LexState, Scope, Span, Token, Value, lex_line};

/// `later` is a label further down, and no other name has a known value.
struct Names;

impl Scope for Names {
    fn symbol(&mut self, name: &str, _span: Span) -> Value {
        if name == "later" { Value::Deferred } else { Value::Unknown }
    }
}

fn target(description: &str) -> Target {
    let (name, attributes) = description.split_once(' ').unwrap_or((description, ""));
    Target::new(Processor::from_name(name).unwrap()).with_attributes(attributes).unwrap()
}

fn tokens(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    lex_line(line, LexState::Code, &mut tokens);
    tokens
}

fn assembled(line: &str, target: &Target) -> Result<Instruction, Problem> {
    assemble(line, &tokens(line), target, &mut Names)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The target, the line, its bytes and their disassembly.
fn known_lines() -> impl Iterator<Item = (Target, &'static str, &'static str, &'static str)> {
    include_str!("encodings.tsv").lines().skip(1).map(|row| {
        let cells = Vec::from_iter(row.split('\t'));
        (target(cells[0]), cells[1], cells[2], *cells.get(3).unwrap_or(&cells[1]))
    })
}
