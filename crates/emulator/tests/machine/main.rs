//! How waves and workgroups run together, and what the checks make of that.

mod barriers;
mod determinism;
mod flags;
mod kernel;
mod unwritten;
mod waits;
