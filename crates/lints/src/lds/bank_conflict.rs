//! An LDS access in a loop whose lanes get in each other's way.

use std::sync::Arc;

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity, wording};
use amdgcn_flow::dry_run::lds::{BankConflicts, Cure, LdsUse};
use amdgcn_isa::banks::Evidence;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;

pub(crate) const BANK_CONFLICT: FindingCode = FindingCode {
    name: "bank-conflict",
    severity: Severity::Hint,
    documentation: "An LDS access in a loop asks one bank for several words at once, and takes that many times as \
        long. Of the equal conflicts in one loop, the first gets the hint and lists the others. The hover names the lanes, \
        and a padding or a swizzle that removes the conflict. GPUs and instructions whose rule is not known get none.",
};

/// Of the other accesses with an equal conflict, only the first are listed.
const MOST_LISTED: usize = 8;

pub(super) fn findings(subject: &Subject, uses: &[LdsUse]) -> Vec<Finding> {
    let mut groups: Vec<(BankConflicts, Vec<&LdsUse>)> = Vec::new();
    let mut group_of = FxHashMap::default();
    for used in uses.iter().filter(|used| used.is_in_loop) {
        if let Some(conflicts) = used.conflicts().filter(|conflicts| conflicts.ways > 1) {
            let index = *group_of.entry((used.loop_start, conflicts.ways, conflicts.cycles)).or_insert(groups.len());
            groups.extend((index == groups.len()).then(|| (conflicts, Vec::new())));
            groups[index].1.push(used);
        }
    }
    // A loop that only repeats the addresses of earlier ones, as a tail loop does, needs no cure of its own.
    let mut seen = FxHashSet::default();
    groups.retain(|(_, group)| {
        let patterns = group.iter().map(|used| (used.addresses.as_ref().map(Arc::as_ptr), used.rule));
        patterns.filter(|&pattern| seen.insert(pattern)).count() > 0
    });
    let finding = |(conflicts, group): (BankConflicts, Vec<&LdsUse>)| {
        let mut message = conflict_summary(group[0], &conflicts);
        if group.len() > 1 {
            message += &format!(". This loop has {} more like it", group.len() - 1);
        }
        let mut finding = subject.finding(BANK_CONFLICT, group[0].position, message);
        for other in group[1..].iter().take(MOST_LISTED) {
            finding = finding.related(subject.site(other.position), "this has the same conflict");
        }
        finding
    };
    groups.into_iter().map(finding).collect()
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
