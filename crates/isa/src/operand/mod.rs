//! Operands with a syntax or an encoding of their own.

pub mod constant;
pub mod counters;
pub mod graphics;
pub mod system;
