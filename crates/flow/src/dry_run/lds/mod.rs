//! What a kernel does with LDS: each access's addresses, and the races and barrier faults that a run has witnessed.

mod footprint;
mod inspector;
mod kernels;
mod paths;
mod prefetches;
mod races;
mod same_data;
mod traffic;

pub use crate::lds_report::{Addresses, BankConflicts, BarrierFault, Cure, LdsReport, LdsUse, Race, RaceCause, Racer};
