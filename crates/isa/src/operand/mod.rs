//! Operands with a syntax or an encoding of their own.

pub(crate) mod constant;
pub(crate) mod counters;
pub(crate) mod graphics;
pub(crate) mod system;
