//! Puts what the dry run found in LDS into words: one file for each check.

mod bank_conflict;
mod barrier_mismatch;
mod out_of_range;
mod race;
#[cfg(test)]
mod tests;

use amdgcn_assembler::finding::{Finding, Site};
use amdgcn_assembler::limits::LINT_FINDINGS;
use amdgcn_assembler::{Cancellation, Cancelled, FindingCode, Program, Severity};
use amdgcn_flow::launch::{KernelEntry, Launch, SizeSource};
use amdgcn_flow::{Graph, Position};
use amdgcn_isa::launch::{Axis, LaunchValue};
use rayon::prelude::*;

use crate::{Listing, reports_any, wording};
use bank_conflict::BANK_CONFLICT;
pub use bank_conflict::{conflict_summary, cure_text};
use barrier_mismatch::BARRIER_MISMATCH;
use out_of_range::LDS_OUT_OF_RANGE;
use race::LDS_RACE;

pub(crate) const CODES: [FindingCode; 4] = [LDS_RACE, BARRIER_MISMATCH, LDS_OUT_OF_RANGE, BANK_CONFLICT];

/// One kernel, as the checks speak of it.
struct Subject<'a> {
    program: &'a Program,
    graph: &'a Graph,
    launch: &'a Launch,
}

pub(crate) fn findings(
    program: &Program,
    graph: &Graph,
    cancellation: &Cancellation,
) -> Result<Vec<Finding>, Cancelled> {
    if !reports_any(program, &CODES) {
        return Ok(Vec::new());
    }
    let check = |kernel: &KernelEntry| {
        let report = graph.lds_report(program, kernel, cancellation)?;
        let subject = Subject { program, graph, launch: &kernel.launch };
        let mut findings = race::findings(&subject, &report.races);
        findings.extend(report.barrier_faults.iter().map(|fault| barrier_mismatch::finding(&subject, fault)));
        findings.extend(out_of_range::findings(&subject, &report.uses));
        findings.extend(bank_conflict::findings(&subject, &report.uses));
        Ok(findings)
    };
    let findings: Vec<Vec<Finding>> = graph.kernels(program).par_iter().map(check).collect::<Result<_, _>>()?;
    Ok(findings.into_iter().flatten().take(LINT_FINDINGS).collect())
}

/// What a run has assumed about the workgroup, unless its size and shape can be relied on. A stated maximum can be,
/// where it is not the largest of all and the kernel asks for no y or z.
pub fn guessed_workgroup(launch: &Launch) -> Option<String> {
    let has_y =
        |value: &LaunchValue| matches!(value, LaunchValue::WorkItemId(Axis::Y) | LaunchValue::PackedWorkItemIds { .. });
    let is_shape_open = launch.size_source.is_guess() && launch.registers.iter().any(|(_, value)| has_y(value));
    let shape = if is_shape_open { "x1x1" } else { "" };
    (is_shape_open || launch.size_source == SizeSource::Default)
        .then(|| format!("a workgroup of {}{shape}", launch.work_items()))
}

impl Subject<'_> {
    fn listing(&self, position: Position) -> Listing<'_> {
        Listing { program: self.program, graph: self.graph, function: position.function }
    }

    fn site(&self, position: Position) -> Site {
        self.listing(position).site(position.step, None)
    }

    fn line(&self, position: Position) -> String {
        wording::line_of(self.program, self.site(position).origin)
    }

    /// A hint that names the guess, where the finding rests on one.
    fn finding(&self, code: FindingCode, position: Position, message: String) -> Finding {
        match guessed_workgroup(self.launch) {
            None => Finding::new(code, self.site(position), message),
            Some(guess) => {
                let message =
                    format!("{message} (assuming {guess}; state the size with `; amdgcn-ls: workgroup-size=...`)");
                Finding::new(as_hint(code), self.site(position), message)
            }
        }
    }
}

fn as_hint(code: FindingCode) -> FindingCode {
    FindingCode { severity: Severity::Hint, ..code }
}
