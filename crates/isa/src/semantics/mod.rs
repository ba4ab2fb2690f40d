//! What each form means: its unit and classes, its effect on control, its memory access and its counters.
//!
//! `declaration` reads those facts from a mnemonic, and the crate `semantics` reads what it computes. Hovers, lints and
//! the dry run all ask the methods that the other modules add to [`Instruction`](crate::Instruction), which join that
//! meaning to the operands.

mod addresses;
mod caches;
mod classify;
mod control;
mod counters;
mod data_type;
mod declaration;
mod floats;
mod instruction_class;
mod matrix;
pub mod matrix_layout;
mod memory;
mod queues;
mod registers;
mod system;
#[cfg(test)]
mod tests;
mod timing;
mod vocabulary;

pub use addresses::{LdsAccess, LdsBase};
pub use control::{Opcode, WORKGROUP_BARRIER, padding, takes_label};
pub use counters::{Counter, UNLIMITED, Waits};
pub use data_type::{DataKind, DataType};
pub use floats::SMALLEST_NORMAL_FLOAT;
pub use instruction_class::{InstructionClass, class};
pub use matrix::{CYCLES_PER_PASS, MatrixProduct};
pub use memory::{Direction, Layout, MemoryAccess, Space};
pub use queues::{Order, Queue, Queues};
pub use registers::{Purpose, RegisterUse};
pub use system::{HardwareRegister, PLACEMENT_BITS, VgprAddressing, first_placement};
pub use timing::simds_per_lds;
pub use vocabulary::{Barrier, Condition, Control, Part, Unit};
