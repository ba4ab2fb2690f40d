//! An LDS access in a loop whose lanes get in each other's way.

use std::sync::Arc;

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity, wording};
use amdgcn_flow::dry_run::lds::{BankConflicts, Cure, LdsUse};
use amdgcn_isa::banks::Evidence;
use rustc_hash::FxHashSet;

use super::Subject;

pub(crate) const BANK_CONFLICT: FindingCode = FindingCode {
    name: "bank-conflict",
    severity: Severity::Hint,
    documentation: "An LDS access in a loop asks one bank for several words at once, and takes that many times as \
        long. Of the accesses that differ only in their offsets, the first gets the hint. The hover names the lanes, \
        and a padding or a swizzle that removes the conflict. GPUs and instructions whose rule is not known get none.",
};

pub(super) fn findings(subject: &Subject, uses: &[LdsUse]) -> Vec<Finding> {
    let mut seen = FxHashSet::default();
    let first_uses = uses
        .iter()
        .filter(|used| used.is_in_loop && seen.insert((used.addresses.as_ref().map(Arc::as_ptr), used.rule)));
    let finding = |used: &LdsUse| {
        let conflicts = used.conflicts().filter(|conflicts| conflicts.ways > 1)?;
        Some(subject.finding(BANK_CONFLICT, used.position, conflict_summary(used, &conflicts)))
    };
    first_uses.filter_map(finding).collect()
}

pub fn conflict_summary(used: &LdsUse, conflicts: &BankConflicts) -> String {
    let rule = match used.rule.map(|rule| rule.evidence) {
        Some(Evidence::Inferred) => ", by a rule that is inferred and not measured",
        Some(Evidence::Disputed) => ", by both of two disputed rules",
        _ => "",
    };
    let lanes =
        if used.addresses.as_ref().is_some_and(|known| !known.lanes_are_exact) { " with all lanes on" } else { "" };
    format!(
        "{}-way bank conflict{lanes}: a wave loses {}{rule}",
        conflicts.ways,
        wording::count(conflicts.cycles, "cycle")
    )
}

/// An order, without its full stop.
pub fn cure_text(cure: Cure) -> String {
    match cure {
        Cure::Padding { pitch, padding } => format!("pad each row from {pitch} to {} bytes", pitch + padding),
        Cure::Swizzle { pitch, period, unit } => {
            format!("XOR each address with `row % {period} * {unit}`, in rows of {pitch} bytes")
        }
    }
}
