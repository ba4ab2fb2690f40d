//! Steps a run forwards and backwards, and shows its state in the terms of the source. It knows no protocol.
//!
//! A run is deterministic, so its whole past follows from a few snapshots and from what the user did to it, which
//! `timeline` keeps. Everything that goes backwards is a search that replays a stretch of that past.

mod breakpoints;
mod code;
mod debugger;
mod event;
mod expression;
mod findings;
mod goal;
mod names;
mod operands;
mod samples;
mod scene;
mod shape;
mod sites;
mod stack;
mod state;
mod text;
mod timeline;

pub use breakpoints::{BreakpointGroup, BreakpointRequest, Trigger};
pub use debugger::{
    Debugger, Granularity, LaneTable, ListedInstruction, MatrixValues, Node, RegisterRow, Scope, StepKind, Thread,
    Variable,
};
pub use event::{Ending, Event, Reason, Stop};
pub use findings::{is_fault, summary};
pub use samples::Samples;
pub use stack::{StackFrame, Viewpoint};
pub use timeline::Interrupt;
