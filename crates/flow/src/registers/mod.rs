//! Definitions and uses: on all paths, who wrote a register, who reads it, and what its memory instructions address.

mod addresses;
mod effects;
mod full_exec;
mod links;
mod provenance;
mod reached;
mod undef;
mod unset;
mod unset_paths;
mod unused;

pub use crate::register_set::RegisterSet;
pub use addresses::{ArgumentLoad, ArgumentPointer, MemoryUse, memory_uses};
pub use effects::{Effect, EffectKind, EffectTracer};
pub use links::{Link, Links};
pub use reached::reachable_blocks;
pub use unset::{UnsetRead, unset_reads};
pub use unused::UnusedWrites;
