//! The asm statements of a C or C++ file, for any architecture.

mod declaration;
mod edits;
mod finder;
mod literal;
mod parser;
mod template;
#[cfg(test)]
mod tests;

pub use declaration::{Declared, TypeSize};
pub use edits::{Repair, SourceEdit};
pub use finder::{FoundAsm, find_statements};
pub use template::{Piece, PieceKind};

use crate::{Span, SpanMap};

/// Stands in a template for text that is not known, such as an unknown macro's.
pub const HOLE: char = '\u{1a}';

/// What a statement says, apart from where it stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Asm {
    /// The joined strings, with their escapes resolved.
    pub template: String,
    /// The offsets in the template at which one string literal ends and the next begins.
    pub seams: Vec<u32>,
    /// The statement has a colon after its template, which makes `%` special in it.
    pub is_extended: bool,
    /// The outputs and then the inputs, as far as their numbers are sure.
    pub operands: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    /// The statement is an `asm goto` with labels.
    pub has_labels: bool,
    /// An unknown macro or an undecided `#if` may give further operands and clobbers.
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AsmOperand {
    pub name: Option<String>,
    pub constraint: String,
    /// The C expression, on one line.
    pub expression: String,
    /// If the expression is made of integer literals.
    pub value: Option<i64>,
    pub is_output: bool,
    /// If the expression is a variable whose declaration was found.
    pub declared: Option<Declared>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AsmStatement {
    pub asm: Asm,
    /// The span of the `asm` keyword, or of the name of the macro that expands to it.
    pub head: Span,
    /// The statement comes out of the macro at `head`.
    pub is_expanded: bool,
    /// No undecided `#if`, `if constexpr` or `#define` stands around it.
    pub is_surely_compiled: bool,
    /// Maps spans of the template to spans of the file.
    pub map: SpanMap,
    /// Where each operand is written.
    pub places: Vec<OperandPlace>,
    literals: Vec<literal::Literal>,
    /// The template, and what follows each colon. `None` if a macro gives any of the punctuation.
    sections: Option<Vec<Section>>,
    is_in_define: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandPlace {
    pub whole: Span,
    /// The span of the constraint, with its quotes.
    pub constraint: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Section {
    /// The offset after the section's last token, or after its colon if it is empty.
    end: u32,
    is_empty: bool,
}
