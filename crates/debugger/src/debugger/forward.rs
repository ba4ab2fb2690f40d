//! Running and stepping forwards.

use amdgcn_emulator::{WaveId, WaveState};

use super::Debugger;
use crate::event::Reason;
use crate::goal::{Goal, Passed, Step};
use crate::scene::Scene;
use crate::state::Executed;

/// [`Debugger::proceed`] returns after this many instructions, so that the user's next request does not wait long.
const SLICE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    Over,
    Into,
    Out,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Granularity {
    /// A macro call or an include counts as one line.
    Line,
    Instruction,
}

impl Debugger {
    pub fn is_running(&self) -> bool {
        self.goal.is_some()
    }

    /// Lets the run begin, or stops it before its first instruction.
    pub fn start(&mut self, stops_on_entry: bool) {
        self.goal = Some(Goal::Continue);
        self.check_breakpoints();
        if stops_on_entry && self.is_running() {
            self.stop(Reason::Entry, self.focus, self.depth);
        }
    }

    pub fn resume(&mut self) {
        self.set_out(Goal::Continue);
    }

    pub fn pause(&mut self) {
        if self.is_running() {
            self.stop_where_it_is(Reason::Pause);
        }
    }

    /// Only that wave runs, unless it has to wait for others.
    pub fn step(&mut self, id: WaveId, kind: StepKind, granularity: Granularity) -> Result<(), String> {
        let wave = self.wave(id)?;
        let (levels, calls) = (self.code.levels(wave.pc()), wave.calls().len());
        let is_by_line = granularity == Granularity::Line;
        let depth =
            if is_by_line || kind == StepKind::Out { self.depth_of(id).min(levels.len()) } else { levels.len() };
        let passed = match kind {
            StepKind::Into if depth < levels.len() => {
                self.stop(Reason::Step, id, depth + 1);
                return Ok(());
            }
            StepKind::Into => Passed { calls: usize::MAX, expansion: None },
            StepKind::Over => Passed { calls: calls + 1, expansion: levels.get(depth).map(|level| level.expansion) },
            StepKind::Out if depth > 1 => Passed { calls: calls + 1, expansion: Some(levels[depth - 1].expansion) },
            StepKind::Out => Passed { calls, expansion: None },
        };
        let entered = is_by_line.then(|| self.code.entered_expansions(wave, depth));
        let is_at_barrier = wave.state() == WaveState::AtBarrier;
        self.set_out(Goal::Step(Step { wave: id, passed, entered, is_at_barrier }));
        if !is_at_barrier {
            self.timeline.switch_to(id);
        }
        Ok(())
    }

    fn set_out(&mut self, goal: Goal) {
        self.previous_stop = Some(self.machine().clone());
        self.timeline.forget_future();
        self.goal = Some(goal);
    }

    /// Runs on for a moment. Call it again for as long as [`Debugger::is_running`].
    pub fn proceed(&mut self) {
        for _ in 0..SLICE {
            if !self.is_running() {
                return;
            }
            let known_findings = self.machine().findings().len();
            let executed = self.timeline.step();
            if self.machine().findings().len() > known_findings {
                self.report_findings(known_findings, executed);
            }
            match executed {
                _ if !self.is_running() => {}
                Some(executed) => self.after(executed),
                None => self.finish(),
            }
        }
    }

    fn after(&mut self, executed: Executed) {
        self.check_stores(executed.wave);
        let step_end = self.step_end();
        if self.is_running() {
            self.check_breakpoints();
        }
        if let Some((wave, depth)) = step_end.filter(|_| self.is_running()) {
            self.stop(Reason::Step, wave, depth);
        }
    }

    /// The wave and the depth at which the step that is under way ends, if it does so now.
    fn step_end(&mut self) -> Option<(WaveId, usize)> {
        let Some(Goal::Step(step)) = &mut self.goal else { return None };
        let machine = self.timeline.machine();
        let Some(wave) = machine.wave(step.wave).filter(|wave| wave.state() != WaveState::Ended) else {
            // The step has ended its wave, so the user goes on in the next.
            let next = machine.current().filter(|_| !machine.has_ended())?;
            let depth = self.code.depth_within(next.pc(), &self.code.entry_expansions());
            return Some((next.id(), if next.steps() == 0 { depth } else { usize::MAX }));
        };
        let was_at_barrier = std::mem::replace(&mut step.is_at_barrier, wave.state() == WaveState::AtBarrier);
        if step.is_at_barrier {
            return None;
        }
        let depth = || step.entered.as_ref().map_or(usize::MAX, |entered| self.code.depth_within(wave.pc(), entered));
        let end = (!step.passed.contains(wave, &self.code)).then(|| (step.wave, depth()));
        if was_at_barrier || end.is_some() {
            self.timeline.switch_to(step.wave);
        }
        end
    }

    fn check_breakpoints(&mut self) {
        let state = self.timeline.state();
        let Some(wave) = state.machine.current().filter(|wave| self.breakpoints.is_at(wave.pc())) else { return };
        let scene = Scene { code: &self.code, state, wave, formats: &self.formats };
        let mut hits = self.breakpoints.hits_before(scene);
        hits.retain(|hit| {
            self.breakpoints.count(hit, state.machine.steps())
                && self.breakpoints.take_effect(hit, scene, &mut self.events)
        });
        // Waves that only catch up to a barrier would otherwise stop at the breakpoint that the user has just left.
        let is_catching_up = matches!(&self.goal, Some(Goal::Step(step)) if step.is_at_barrier);
        if let Some(depth) = hits.iter().map(|hit| hit.depth).min().filter(|_| !is_catching_up) {
            self.stop(self.breakpoints.reason(&hits), wave.id(), depth);
        }
    }

    fn check_stores(&mut self, id: WaveId) {
        let (state, stores) = (self.timeline.state(), &self.timeline.stepper.stores);
        let Some(wave) = stores.first().and_then(|_| state.machine.wave(id)) else { return };
        let scene = Scene { code: &self.code, state, wave, formats: &self.formats };
        let mut hits = self.breakpoints.hits_by(scene, stores);
        hits.retain(|(hit, _)| {
            self.breakpoints.count(hit, state.machine.steps())
                && self.breakpoints.take_effect(hit, scene, &mut self.events)
        });
        if let Some((hit, message)) = hits.into_iter().next() {
            self.stop(Reason::Data { breakpoint: self.breakpoints.id_of(&hit), message }, id, usize::MAX);
        }
    }
}
