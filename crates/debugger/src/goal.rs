//! How far a run that is moving should go.

use amdgcn_assembler::FrameId;
use amdgcn_emulator::{Wave, WaveId};

use crate::code::Code;

pub(crate) enum Goal {
    /// Until something stops the run.
    Continue,
    Step(Step),
}

/// A step is over once its wave is outside everything that it passes over.
pub(crate) struct Step {
    pub(crate) wave: WaveId,
    pub(crate) passed: Passed,
    /// The expansions that were open when it began. `None` opens all.
    pub(crate) entered: Option<Vec<FrameId>>,
    pub(crate) is_at_barrier: bool,
}

/// The code that a step does not stop in.
#[derive(Clone, Copy)]
pub(crate) struct Passed {
    /// All code with this many calls on the stack, or more.
    pub(crate) calls: usize,
    /// This expansion, with one call fewer.
    pub(crate) expansion: Option<FrameId>,
}

impl Passed {
    pub(crate) fn contains(self, wave: &Wave, code: &Code) -> bool {
        let is_inside = || self.expansion.is_some_and(|expansion| code.is_inside(wave.pc(), expansion));
        wave.calls().len() >= self.calls || wave.calls().len() + 1 == self.calls && is_inside()
    }
}
