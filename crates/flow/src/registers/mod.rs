//! Definitions and uses: on all paths, who wrote a register, who reads it, and what is sure about its value.

mod addresses;
mod contents;
mod dependence;
mod effects;
mod links;
mod provenance;
mod reached;
mod transfer;
mod unset;
mod unset_paths;
mod unused;

pub use crate::register_set::RegisterSet;
pub use addresses::{ArgumentLoad, ArgumentPointer, MemoryUse, memory_uses};
pub use contents::{Carry, Content, Contents, KnownBits, Pointer, Source};
pub use effects::{Effect, EffectKind, EffectTracer};
pub use links::{Link, Links};
pub use reached::reachable_blocks;
pub use transfer::ContentAnalysis;
pub use unset::{UnsetRead, unset_reads};
pub use unused::UnusedWrites;
