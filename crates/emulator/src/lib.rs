//! Runs a kernel's bytes with real inputs, and watches its memory.
//!
//! [`run`] takes a launch to its end on all cores. A [`Machine`] goes one instruction at a time, and its clone is a
//! snapshot. Both give the same result, and the same on any number of cores. Nothing here knows a source line.

mod address_space;
mod checks;
mod code;
mod device;
mod execute;
mod finding;
mod lanes;
mod launch;
pub mod limits;
mod machine;
mod memory;
mod parallel;
mod progress;
mod registers;
mod run;
mod start;
mod wave;
mod workgroup;

pub use address_space::{
    ARGUMENTS_ADDRESS, IMAGE_ADDRESS, PRIVATE_APERTURE, QUEUE_ADDRESS, SHARED_APERTURE, buffer_address,
};
pub use execute::Observer;
pub use finding::{AccessKind, Actor, Awaited, Fault, Finding, Place, RaceCause, Region, WaveId};
pub use launch::{Buffer, Contents, Generator, Kernel, Launch, Options, Refusal};
pub use machine::Machine;
pub use progress::Progress;
pub use registers::UNSET;
pub use run::run;
pub use wave::{Wave, WaveState};
