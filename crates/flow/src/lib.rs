//! The expanded code as a graph: what each instruction does to registers and counters, and where control goes.

mod addressing;
mod block;
mod calls;
mod depth_first;
pub mod dry_run;
mod function;
mod graph;
#[cfg(test)]
mod graph_tests;
mod interpreter;
mod kernels;
mod key;
pub mod launch;
mod layout;
mod lds_report;
mod link;
mod liveness;
mod long_jump;
mod loops;
mod machine;
mod meaning;
pub mod paths;
mod pending;
pub mod performance;
mod position;
mod register_access;
mod register_set;
pub mod registers;
mod resources;
mod solver;
mod summaries;
mod summary;
mod value;

pub use block::{Block, Step};
pub use function::{Call, Function};
pub use graph::{Extent, Graph, GraphBuilder, Setting};
pub use key::FunctionKey;
pub use liveness::Live;
pub use loops::Loop;
pub use machine::Machine;
pub use pending::{Pending, counter_capacities};
pub use position::{FunctionId, Position};
pub use register_access::{
    AGPRS, ALL_REGISTERS, EXEC, FLAT_SCRATCH, M0, RegisterAccess, RegisterAccesses, RegisterFilter, Registers, SCALARS,
    SCC, SGPRS, TTMPS, VCC, VECTORS, VGPRS,
};
pub use resources::{Highest, KernelCode, KernelResources, Limit, Usage};
pub use solver::{FlowState, Solution};
pub use summaries::Summaries;
pub use summary::{Kind, Summary};
