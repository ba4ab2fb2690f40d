//! Stops the run at its findings. Some are made as an instruction runs, and others only once the run has ended.

use amdgcn_analysis::Diagnostic;
use amdgcn_assembler::FileId;
use amdgcn_assembler::finding::Finding;
use amdgcn_emulator::{Actor, Fault, WaveId};

use super::Debugger;
use crate::event::{Ending, Event, Reason, Stop};
use crate::findings::{is_fault, summary};
use crate::state::Executed;
use crate::timeline::{Interrupted, Timeline};

impl Debugger {
    /// `None` if a comment or the configuration silences it.
    fn placed(&self, finding: &Finding) -> Option<Diagnostic> {
        let program = self.code.program();
        let mut diagnostic = self.analysis().place(finding, FileId::MAIN)?;
        diagnostic.location = program.locate(finding.site.origin, finding.site.span);
        Some(diagnostic)
    }

    fn print(&mut self, diagnostic: &Diagnostic) {
        let Diagnostic { code, location, message, .. } = diagnostic;
        let place = format!("{}:{}", self.code.file_name(location.file), location.line + 1);
        self.events.push(Event::Output(format!("{place}: {}: {message}", code.name), Some(*location)));
    }

    fn stop_at_finding(&mut self, diagnostic: &Diagnostic, wave: WaveId) {
        let reason = Reason::Finding { code: diagnostic.code.name, message: diagnostic.message.clone() };
        self.stop(reason.clone(), wave, usize::MAX);
        self.findings.stops.insert(self.timeline.now(), Stop { reason, wave });
    }

    /// Tells of the machine's findings from the position `first` on, and stops before the instruction at fault.
    pub(super) fn report_findings(&mut self, first: usize, executed: Option<Executed>) {
        let word = |found: &amdgcn_emulator::Finding| {
            Some((found.actor, self.placed(&self.prepared().word(self.analysis(), found))?))
        };
        let new = Vec::from_iter(self.machine().findings()[first..].iter().filter_map(word));
        let has_run =
            |actor: &Actor| executed.is_some_and(|it| (it.wave, it.instruction) == (actor.wave, actor.instruction));
        let fault = new.iter().find(|(_, diagnostic)| is_fault(diagnostic));
        let moment = self.timeline.now() - u64::from(fault.is_some_and(|(actor, _)| has_run(actor)));
        if fault.is_some() && self.findings.acknowledged == Some(moment) {
            return;
        }
        new.iter().for_each(|(_, diagnostic)| self.print(diagnostic));
        if let Some((actor, diagnostic)) = fault {
            if moment < self.timeline.now() {
                self.timeline.seek(moment);
            }
            self.stop_at_finding(diagnostic, actor.wave);
        }
    }

    /// The run has ended. It goes back to each fault that only shows now, one at a time, before it ends for good.
    pub(super) fn finish(&mut self) {
        match self.visit_late_finding() {
            Ok(true) => {}
            Ok(false) => self.end(),
            Err(Interrupted) => {
                self.timeline.seek(self.timeline.now().saturating_sub(1));
                self.stop_where_it_is(Reason::Pause);
            }
        }
    }

    fn visit_late_finding(&mut self) -> Result<bool, Interrupted> {
        for found in self.unwritten_findings()? {
            let Some(diagnostic) = self.unvisited(&self.prepared().word(self.analysis(), &found)) else { continue };
            let Actor { wave, instruction, .. } = found.actor;
            if self.back_to_instruction(wave, |wave| wave.pc() == instruction)? {
                self.visit(&diagnostic, wave);
                return Ok(true);
            }
        }
        for wrong in self.prepared().wrong_results(self.machine()) {
            let Some(diagnostic) = self.unvisited(&self.prepared().word_wrong_result(self.analysis(), &wrong)) else {
                continue;
            };
            let writer =
                if wrong.writer.is_some() { self.back_to_store(wrong.buffer, wrong.first_offset)? } else { None };
            if writer.is_none() {
                // Nothing wrote the element, so the last instruction of the run is the nearest place to look from.
                self.timeline.seek(self.timeline.now() - 1);
            }
            self.visit(&diagnostic, self.machine().current().map_or(self.focus, |wave| wave.id()));
            return Ok(true);
        }
        Ok(false)
    }

    fn unvisited(&self, finding: &Finding) -> Option<Diagnostic> {
        self.placed(finding)
            .filter(|diagnostic| is_fault(diagnostic) && !self.findings.visited.contains(&diagnostic.message))
    }

    fn visit(&mut self, diagnostic: &Diagnostic, wave: WaveId) {
        self.findings.visited.insert(diagnostic.message.clone());
        self.print(diagnostic);
        self.stop_at_finding(diagnostic, wave);
    }

    fn unwritten_findings(&mut self) -> Result<Vec<amdgcn_emulator::Finding>, Interrupted> {
        if self.findings.unwritten.is_none() && self.machine().is_complete() && self.machine().has_read_unwritten() {
            let progress = self.interrupt.progress();
            let other = amdgcn_emulator::run(&self.prepared().launch, &self.options, &progress);
            if progress.is_cancelled() {
                return Err(Interrupted);
            }
            let all = other.iter().flat_map(|machine| machine.findings());
            self.findings.unwritten =
                Some(all.filter(|it| matches!(it.fault, Fault::UnwrittenMemory { .. })).cloned().collect());
        }
        Ok(self.findings.unwritten.clone().unwrap_or_default())
    }

    /// Runs the whole launch on all cores, prints its findings and ends.
    pub fn run_without_stopping(&mut self) {
        let machine = amdgcn_emulator::run(&self.prepared().launch, &self.options, &self.interrupt.progress());
        self.timeline = Timeline::new(self.code.clone(), machine.expect("`Machine::new` has accepted this launch"));
        self.all_diagnostics().iter().for_each(|diagnostic| self.print(diagnostic));
        self.end();
    }

    fn all_diagnostics(&self) -> Vec<Diagnostic> {
        let mut all = self.prepared().findings(self.analysis(), self.machine());
        all.extend(self.findings.unwritten.iter().flatten().map(|found| self.prepared().word(self.analysis(), found)));
        all.iter().filter_map(|finding| self.placed(finding)).collect()
    }

    fn end(&mut self) {
        let (prepared, machine) = (self.prepared(), self.machine());
        let faults = self.all_diagnostics().into_iter().filter(is_fault).count();
        let ending = match machine.is_complete() {
            false if self.interrupt.progress().is_cancelled() => Ending::Interrupted,
            true if faults == 0 && prepared.read_failure().is_none() => Ending::Clean,
            _ => Ending::Faulty,
        };
        let summary = summary(prepared, machine, faults).unwrap_or_else(|failure| failure);
        self.events.extend([Event::Output(summary, None), Event::Ended(ending)]);
        self.goal = None;
    }
}
