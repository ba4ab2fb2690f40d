//! The expanded code as a program: what each instruction does to registers and counters, and where control goes.

mod addressing;
mod condition;
mod counters;
mod function;
mod layout;
mod liveness;
mod long_jump;
mod machine;
mod program;
mod summary;
#[cfg(test)]
mod tests;
mod touch;
mod traits;

pub(crate) use condition::{Facts, Test};
pub(crate) use counters::{Counter, Line, Queue, UNLIMITED, Waits};
pub(crate) use function::{Function, State, Step};
pub use liveness::Live;
pub(crate) use machine::Machine;
pub(crate) use program::{Extent, Program, Setting, Summaries};
pub(crate) use summary::{Kind, Summary};
pub(crate) use touch::{ALL_REGISTERS, Registers, SCALARS, SGPRS, Signature, Slot, Touch, VCC, VECTORS, VGPRS};
pub(crate) use traits::{Trait, Traits};
