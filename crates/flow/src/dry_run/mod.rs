//! The dry run executes one workgroup with its lane and wave numbers known, and its arguments and memory unknown.
//!
//! This module runs whole kernels, with the functions that they call, on the `interpreter`: `queries` covers every
//! path to find what a register holds, and `lds` follows some paths one by one.

mod inlining;
pub mod lds;
mod queries;
mod routines;
#[cfg(test)]
mod tests;

pub use crate::value::{Primitive, Unknown, Value};
pub use queries::{Answers, Change, Held, Question};
