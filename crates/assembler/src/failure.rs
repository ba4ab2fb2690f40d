//! Instructions that do not assemble, and the other things that `isa` has to say, as findings.

use amdgcn_isa::{Explanation, Problem};

use crate::finding::{Change, Finding, Remedy};
pub use crate::memo::Failure;
use crate::statements::tokens_of;
use crate::{FindingCode, Origin, Program, Severity};

/// The messages of this code end with the wave size in use.
const WAVE_SIZE_CODE: &str = "wave-size";
impl Failure {
    pub fn explain(&self, program: &Program, origin: Origin) -> Finding {
        finding_of(self.explanation(origin.statement, &program.tables).clone(), Severity::Error, program, origin)
    }
}

pub fn explain_warning(problem: &Problem, program: &Program, origin: Origin) -> Finding {
    let text = program.text(origin);
    let explanation =
        amdgcn_isa::explain(problem, text, &tokens_of(text), program.target(), &mut program.scope(origin));
    finding_of(explanation, Severity::Warning, program, origin)
}

fn finding_of(explanation: Explanation, severity: Severity, program: &Program, origin: Origin) -> Finding {
    let remedies = explanation.fixes.into_iter().map(|fix| Remedy {
        title: fix.title,
        preferred: fix.preferred,
        changes: fix.edits.into_iter().map(|(span, text)| Change::Replace(origin.at(span), text)).collect(),
    });
    let is_inferred = explanation.code.name == WAVE_SIZE_CODE && program.target_choice().wave_size.is_none();
    let message = explanation.message + if is_inferred { ", as the rest of the file suggests" } else { "" };
    let finding = Finding::new(FindingCode { severity, ..*explanation.code }, origin.at(explanation.span), message);
    Finding { remedies: remedies.collect(), ..finding }
}
