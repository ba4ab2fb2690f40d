//! Internal to `amdgcn-ls`; `amdgcn-analysis` is the offered API.
//!
//! The expanded code as a graph: what each instruction does to registers and counters, and where control goes.

mod addressing;
mod condition;
mod counters;
mod function;
mod graph;
mod layout;
mod liveness;
mod long_jump;
mod machine;
mod summary;
mod touch;
mod traits;

pub use condition::{Facts, Test};
pub use counters::{Counter, Line, Queue, UNLIMITED, Waits};
pub use function::{Function, State, Step};
pub use graph::{Extent, Graph, GraphBuilder, Setting, Summaries};
pub use liveness::Live;
pub use machine::Machine;
pub use summary::{Kind, Summary};
pub use touch::{ALL_REGISTERS, Registers, SCALARS, SGPRS, Signature, Slot, Touch, VCC, VECTORS, VGPRS};
pub use traits::{Trait, Traits};
