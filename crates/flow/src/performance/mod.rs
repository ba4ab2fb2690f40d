//! What the code shows of its speed: how often loops go round, the way and the work of a round, how the waves of a
//! workgroup are staggered, and how many cache lines an access touches. Nothing here holds a line or an address of code.

mod example;
mod global_access;
mod loop_cost;
mod round;
mod stagger;
mod trip_count;

pub use global_access::{Footprint, GlobalAccess, UnknownAddress};
pub use loop_cost::{LoopCost, LoopFacts};
pub use round::{Round, RoundStep};
pub use trip_count::TripCount;
