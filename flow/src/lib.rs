//! Internal to `amdgcn-ls`; `amdgcn-analysis` is the offered API.
//!
//! The expanded code as a graph: what each instruction does to registers and counters, and where control goes.

mod addressing;
mod block;
mod calls;
mod condition;
mod counters;
mod function;
mod graph;
#[cfg(test)]
mod graph_tests;
mod kernels;
mod key;
pub mod launch;
mod layout;
mod link;
mod liveness;
mod long_jump;
mod loops;
mod machine;
mod resources;
mod solver;
mod summaries;
mod summary;
mod touch;
mod traits;

pub use block::{Block, Step};
pub use condition::{Facts, Test};
pub use counters::{Counter, Line, Queue, UNLIMITED, Waits};
pub use function::{Call, Function, FunctionId, Position};
pub use graph::{Extent, Graph, GraphBuilder, Setting};
pub use key::FunctionKey;
pub use liveness::Live;
pub use loops::Loop;
pub use machine::Machine;
pub use resources::{Highest, KernelCode, KernelResources, Limit, Usage};
pub use solver::{Solution, State};
pub use summaries::Summaries;
pub use summary::{Kind, Summary};
pub use touch::{ALL_REGISTERS, Registers, SCALARS, SGPRS, Signature, Slot, Touch, VCC, VECTORS, VGPRS};
pub use traits::{Trait, Traits};
