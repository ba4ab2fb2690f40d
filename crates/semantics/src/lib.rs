//! What instructions do. [`Formula::of`] gives the one meaning of an instruction, which everything else interprets.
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
