//! What the checks keep track of: operations in flight, who last touched each byte, and what orders two waves.

mod ordering;
mod recent;
mod scoreboard;
mod shadow;

pub(crate) use ordering::{Horizon, Knowledge, Releases};
pub(crate) use recent::{Recent, Span, UnstampedRead};
pub(crate) use scoreboard::{Issue, Operation, Scoreboard, Spaces, Usage};
pub(crate) use shadow::{Coherence, Shadow, Stamp};
