//! The checks on memory counters, and the query behind the hover on a wait.

mod missing;
mod redundant;
mod report;
mod state;
#[cfg(test)]
mod tests;

pub(super) use missing::{Checker, MissingWait};
use redundant::RedundantWait;
pub(super) use redundant::RedundantWaits;
pub use report::{Operation, WaitEffect, wait_effect};
