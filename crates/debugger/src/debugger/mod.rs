//! One debugging session: where the run stands, and what the user has asked to see. Each module inside this one
//! adds one kind of request.

mod assignment;
mod backward;
mod breakpoints;
mod console;
mod findings;
mod forward;
mod lanes;
mod listing;
mod variables;

use std::sync::Arc;

use amdgcn_analysis::Analysis;
use amdgcn_emulator::{Machine, Options, Wave, WaveId, WaveState};
use amdgcn_runner::Prepared;

use crate::breakpoints::Breakpoints;
use crate::code::Code;
use crate::event::{Event, Reason, Stop};
use crate::findings::Findings;
use crate::goal::Goal;
use crate::scene::{Formats, Scene};
use crate::stack::{StackFrame, Viewpoint};
use crate::timeline::{Interrupt, Timeline};
pub use forward::{Granularity, StepKind};
pub use lanes::{LaneTable, MatrixValues, RegisterRow};
pub use listing::ListedInstruction;
pub use variables::{Node, Scope, Variable};

pub struct Debugger {
    code: Arc<Code>,
    options: Options,
    timeline: Timeline,
    breakpoints: Breakpoints,
    findings: Findings,
    formats: Formats,
    interrupt: Interrupt,
    /// `None` while the run stands still.
    goal: Option<Goal>,
    /// The wave of the latest stop.
    focus: WaveId,
    /// How many levels of that wave's instruction are open. On a macro call, the levels of the macro's body are not.
    depth: usize,
    /// The machine at the stop before this one, against which changed values are marked.
    previous_stop: Option<Machine>,
    events: Vec<Event>,
}

#[derive(Clone, Debug)]
pub struct Thread {
    pub wave: WaveId,
    pub name: String,
}

impl Debugger {
    pub fn new(
        analysis: Arc<Analysis>,
        prepared: Arc<Prepared>,
        options: Options,
        interrupt: Interrupt,
    ) -> Result<Debugger, amdgcn_runner::Error> {
        let machine = Machine::new(&prepared.launch, &options).map_err(amdgcn_runner::refusal)?;
        let code = Arc::new(Code::new(analysis, prepared));
        Ok(Debugger {
            focus: WaveId::default(),
            depth: machine.current().map_or(1, |wave| code.depth_within(wave.pc(), &code.entry_expansions())),
            timeline: Timeline::new(code.clone(), machine),
            code,
            options,
            breakpoints: Breakpoints::default(),
            findings: Findings::default(),
            formats: Formats::default(),
            interrupt,
            goal: None,
            previous_stop: None,
            events: Vec::new(),
        })
    }

    pub fn analysis(&self) -> &Analysis {
        &self.code.analysis
    }

    pub fn prepared(&self) -> &Prepared {
        &self.code.prepared
    }

    pub fn machine(&self) -> &Machine {
        self.timeline.machine()
    }

    /// What has happened since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// The waves that have not ended, of the workgroups that are running.
    pub fn threads(&self) -> Vec<Thread> {
        let thread = |wave: &Wave| {
            let waiting = if wave.state() == WaveState::AtBarrier { " (at a barrier)" } else { "" };
            Thread { wave: wave.id(), name: self.prepared().wave_name(wave.id()) + waiting }
        };
        self.machine().waves().filter(|wave| wave.state() != WaveState::Ended).map(thread).collect()
    }

    pub fn stack(&self, wave: WaveId) -> Result<Vec<StackFrame>, String> {
        Ok(self.code.stack(self.wave(wave)?, self.depth_of(wave)))
    }

    /// That of a wave's innermost frame. Without a wave, it is that of the latest stop.
    pub fn viewpoint(&self, wave: Option<WaveId>) -> Result<Viewpoint, String> {
        let wave = wave.unwrap_or(self.focus);
        Ok(self.code.viewpoint(self.wave(wave)?, self.depth_of(wave)))
    }

    fn depth_of(&self, wave: WaveId) -> usize {
        if wave == self.focus { self.depth } else { usize::MAX }
    }

    fn wave(&self, wave: WaveId) -> Result<&Wave, String> {
        self.machine().wave(wave).ok_or_else(|| format!("{} is not running now", self.prepared().wave_name(wave)))
    }

    fn scene(&self, wave: WaveId) -> Result<Scene<'_>, String> {
        Ok(Scene { code: &self.code, state: self.timeline.state(), wave: self.wave(wave)?, formats: &self.formats })
    }

    fn stop(&mut self, reason: Reason, wave: WaveId, depth: usize) {
        (self.goal, self.focus, self.depth) = (None, wave, depth);
        self.breakpoints.forget_hits_after(self.timeline.now());
        self.findings.note_stop(&reason, self.timeline.now());
        self.events.push(Event::Stopped(Stop { reason, wave }));
    }

    /// Stops with all levels open, in the wave that runs next.
    fn stop_where_it_is(&mut self, reason: Reason) {
        self.stop(reason, self.machine().current().map_or(self.focus, Wave::id), usize::MAX);
    }
}
