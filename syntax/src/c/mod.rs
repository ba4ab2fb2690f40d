//! As much of C and C++ as assembly needs: preprocessing tokens, the preprocessor, and asm statements.
//!
//! Spans here are offsets into a whole file, whose lines end in `\n`.

pub mod asm;
mod condition;
mod expander;
mod header_test;
mod lexer;
mod line_index;
mod macros;
mod preprocessor;
#[cfg(test)]
mod tests;
mod texts;

pub use expander::{Limits, Overflow};
pub use header_test::HeaderTest;
pub use lexer::{CToken, CTokenKind, Language, Lexer, SourceId};
pub use line_index::LineIndex;
pub use macros::Define;
pub use preprocessor::{Complaint, ComplaintKind, LogicalLine, Preprocessor, Step, Undecided};
