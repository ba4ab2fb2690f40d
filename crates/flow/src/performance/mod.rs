//! What the dry run can tell about speed: how often loops go round, which way a round takes, how the waves of a
//! workgroup are staggered, and how many cache lines an access touches. Nothing here holds a line or an address of code.

mod example;
mod global_access;
mod round;
mod stagger;
mod trip_count;

pub use crate::loop_cost::LoopFacts;
pub use global_access::{Footprint, GlobalAccess, UnknownAddress};
pub use round::{Round, RoundStep};
pub use trip_count::TripCount;
