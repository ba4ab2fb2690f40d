//! Runs the formulas of instructions on the partly known values of `value`. Everything that this crate says about
//! values, constants, the targets of jumps and calls, and impossible paths comes from here.
//!
//! A [`region::Region`] is the code that a run covers, and a [`slice::Slice`] is the part of it that the run's goals
//! depend on. A [`workgroup::Workgroup`] executes one instruction at a time, and [`all_paths`] leads it along every path.

pub(crate) mod action;
pub(crate) mod all_paths;
pub(crate) mod budget;
pub(crate) mod code_addresses;
mod evaluation;
mod execution;
mod launch_state;
pub(crate) mod marks;
mod memory;
pub(crate) mod region;
pub(crate) mod schedule;
pub(crate) mod slice;
pub(crate) mod trail;
pub(crate) mod widening;
pub(crate) mod workgroup;
