//! Issues a loop's instructions on a model of one compute unit of gfx942 or gfx950.
//!
//! `lowering` turns each instruction into the `work` that it asks for. `compute_unit` lets waves issue that work, with
//! the `pipelines` to LDS and memory between them, and `timeline` sums up the rounds. Every figure stands in `rates`,
//! with its source. Nothing here knows a source line, or words a message.

mod compute_unit;
mod lowering;
mod pipelines;
mod rates;
#[cfg(test)]
mod tests;
mod timeline;
mod work;

pub use compute_unit::Residents;
pub use lowering::{Circumstances, is_fetched_late};
pub use rates::{ISSUE_CYCLES, MemoryAssumptions, Rates, SIMDS};
pub use timeline::{Activity, Bottleneck, OperationTime, Span, Timeline};
pub use work::{Cause, Operation, Resource, Work};
