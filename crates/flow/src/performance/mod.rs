//! What the dry run can tell about speed: how often loops go round, which way a round takes, how the waves of a
//! workgroup are staggered, and how many cache lines an access touches. Nothing here holds a line or an address of code.

mod example;
mod global_access;

pub use global_access::{Footprint, GlobalAccess, UnknownAddress};
