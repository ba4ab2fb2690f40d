//! The dry run executes one workgroup with its lane and wave numbers known, and its arguments and memory unknown.
//!
//! `code` and `slice` cut a kernel down to what a question needs, `workgroup` runs instructions on the values of
//! `value`, and two drivers choose the paths: `all_paths` covers every one, and `lds` follows some one by one.

mod action;
mod all_paths;
mod code;
pub mod lds;
mod memory;
mod queries;
mod routines;
mod schedule;
mod slice;
#[cfg(test)]
mod tests;
mod value;
mod widening;
mod workgroup;

pub use queries::{Answers, Change, Held, Question, Unknown, Value};
