//! What instructions do. [`Formula::of`] gives the one meaning of an instruction, which everything else interprets.
//!
//! A formula is built in three steps:
//!
//! 1. `opcode` and `stems` take the mnemonic apart into an [`operation::Operation`] and the types of its data.
//! 2. [`Computation`] says which operand plays which part in that operation.
//! 3. `lower` writes the operation, with its modifiers and under the wave's [`Modes`], as nodes. Most nodes apply an
//!    [`Op`] to earlier nodes, and [`Op::apply`] does the arithmetic for every interpreter.
//!
//! Loads and stores become a [`memory::Access`], and a matrix instruction becomes a [`Product`].
//!
//! Nothing here words a message, or knows where an instruction stands in a file.

mod builder;
mod computation;
mod format;
mod formula;
mod lower;
pub mod matrix;
pub mod memory;
mod modes;
mod names;
mod op;
mod opcode;
pub mod operation;
mod stems;
#[cfg(test)]
mod tests;

pub use computation::{Computation, arithmetic_operations};
pub use format::{Element, Format, Rounding};
pub use formula::{Control, Expression, Formula, Node, Write};
pub use matrix::Product;
pub use modes::Modes;
pub use names::{Location, NodeId, Type};
pub use op::{Arithmetic, FloatOp, Int, IntOp, Logic, NanRule, Op, Relation};
