//! Where a kernel's time goes: by a model of its loops, by a trace of a real run, and against another build.

mod chart;
mod comparison;
mod dual_issue;
mod figures;
mod global_memory;
mod matching;
mod prediction;
mod profile;
mod stalls;

pub use amdgcn_timing::MemoryAssumptions;
pub use chart::{TimelinePicture, TimelineSpan};
pub use comparison::{Build, Figure, KernelComparison, LoopComparison, compare};
pub(crate) use figures::functions_in;
pub use figures::{LoopView, loops_in};
pub use global_memory::{GlobalAccessView, KernelAccesses, global_accesses};
pub use matching::{Change, Mismatch};
pub use prediction::{Assumptions, NoPrediction, Prediction};
pub use profile::{HotLoop, LineHeat, Profile};
pub use stalls::{InstructionTime, bottleneck_name, bottleneck_text, resource_name};
