//! The checks on memory counters, and the query behind the hover on a wait.

mod causes;
mod conflicts;
mod effect;
mod feasibility;
mod missing;
mod redundant;
mod report;
mod scoreboard;
mod state;
#[cfg(test)]
mod tests;

pub(super) use conflicts::MissingWait;
pub(crate) use effect::loads_in_flight_at_end;
pub use effect::{Operation, WaitEffect, wait_effect};
pub(super) use feasibility::Feasibility;
pub(super) use missing::{missing_waits, missing_waits_in_line};
pub(super) use redundant::RedundantWaits;
pub use report::distance_in;
