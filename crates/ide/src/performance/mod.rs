//! Where a kernel's time goes: by a model of its loops, by a trace of a real run, and against another build.

mod global_memory;

pub use global_memory::{GlobalAccessView, KernelAccesses, global_accesses};
