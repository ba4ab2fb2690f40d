//! What a kernel does with LDS: each access's addresses, and the races and barrier faults that a run has witnessed.

mod banks;
mod cache;
mod footprint;
mod inspector;
mod paths;
mod races;
mod report;
mod same_data;
mod traffic;

pub use banks::{BankConflicts, Cure};
pub(crate) use cache::LdsCache;
pub use report::{Addresses, BarrierFault, LdsReport, LdsUse, Race, RaceCause, Racer};
