//! What the debugger tells its caller.

use amdgcn_assembler::Location;
use amdgcn_emulator::WaveId;

#[derive(Clone, Debug)]
pub enum Event {
    Output(String, Option<Location>),
    Stopped(Stop),
    /// Values that have been shown may now look different.
    ValuesChanged,
    Ended(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Clean,
    /// The run has had a warning or an error.
    Faulty,
    /// The user has cut the run short, so its buffers hold no result.
    Interrupted,
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub reason: Reason,
    pub wave: WaveId,
}

#[derive(Clone, Debug)]
pub enum Reason {
    /// Going backwards, this is as far as the run or the wave goes.
    Entry,
    Step,
    Pause,
    /// With the ids of the breakpoints.
    Breakpoint(Vec<u32>),
    Data {
        breakpoint: Option<u32>,
        message: String,
    },
    Finding {
        code: &'static str,
        message: String,
    },
    /// The instruction that writes a value for which the user has asked.
    Writer(String),
}
