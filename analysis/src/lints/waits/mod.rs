//! The checks on memory counters, and the query behind the hover on a wait.

mod missing;
mod redundant;
mod report;
mod state;
#[cfg(test)]
mod tests;

pub(super) use missing::{Checker, MissingWait};
pub(super) use redundant::{RedundantWait, redundant_waits};
pub use report::{Operation, WaitEffect};
