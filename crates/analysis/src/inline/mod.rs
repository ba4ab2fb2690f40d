//! Asm statements in C, C++, HIP and OpenCL. Each is written out as a small file of assembly, which the assembler and
//! the lints check as any other, and what they find is carried back into the statement's strings.

mod allocation;
mod checker;
mod compile_commands;
mod constraints;
mod edges;
mod judge;
mod line_breaks;
mod operands;
mod problem;
mod recognition;
mod registers;
mod rendering;
mod search;
mod targets;
mod template;

pub use checker::{InlineAsm, InlineChecker, Statement};
pub use constraints::ASM_CONSTRAINT;
pub use problem::{AsmFix, AsmProblem, Spot};
pub use registers::registers_named;
pub use rendering::Rendering;
pub use template::{OperandKind, STAND_IN_PREFIX};
