//! What a session remembers of its run's findings, and the words for the run's end.

use std::collections::BTreeMap;

use amdgcn_analysis::Diagnostic;
use amdgcn_assembler::Severity;
use amdgcn_emulator::Machine;
use amdgcn_runner::Prepared;
use rustc_hash::FxHashSet;

use crate::event::{Reason, Stop};

#[derive(Default)]
pub(crate) struct Findings {
    /// The stops that findings have made, by their moments.
    pub(crate) stops: BTreeMap<u64, Stop>,
    /// The moment of the present stop, if a finding made it. Going on from there must not stop at that finding again.
    pub(crate) acknowledged: Option<u64>,
    /// The messages of the findings that the run has gone back to from its end.
    pub(crate) visited: FxHashSet<String>,
    /// The uses of unwritten memory, which take runs of their own to find.
    pub(crate) unwritten: Option<Vec<amdgcn_emulator::Finding>>,
}

impl Findings {
    pub(crate) fn note_stop(&mut self, reason: &Reason, moment: u64) {
        self.acknowledged = matches!(reason, Reason::Finding { .. }).then_some(moment);
        self.stops.split_off(&(moment + 1));
    }

    pub(crate) fn latest_before(&self, moment: u64) -> Option<(u64, Stop)> {
        self.stops.range(..moment).next_back().map(|(&moment, stop)| (moment, stop.clone()))
    }
}

/// A hint or a note is shown, but stops nothing and fails no run.
pub fn is_fault(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity <= Severity::Warning
}

/// What an editor shows after a run that has had this many warnings and errors, or why its results mean nothing.
pub fn summary(prepared: &Prepared, machine: &Machine, faults: usize) -> Result<String, String> {
    if let Some(failure) = prepared.read_failure() {
        return Err(failure.to_owned());
    }
    let note = prepared.approximation_note(machine).unwrap_or_default();
    Ok(format!("{}\n{}{note}", prepared.sentence(machine, faults), prepared.views(machine)).trim_end().to_owned())
}
