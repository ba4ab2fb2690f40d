//! Definitions and uses: on all paths, who wrote a register, who reads it, and what is sure about its value.

mod contents;
mod dependence;
mod effects;
mod links;
mod reached;
mod set;
mod transfer;
mod unset;
mod unused;

pub use contents::{Carry, Content, Contents, KnownBits, Pointer, Source};
pub use effects::{Effect, EffectKind, EffectTracer};
pub use links::{Link, Links};
pub use reached::reachable_blocks;
pub use set::RegisterSet;
pub use transfer::{ArgumentLoad, ContentAnalysis};
pub use unset::{UnsetRead, unset_reads};
pub use unused::UnusedWrites;
