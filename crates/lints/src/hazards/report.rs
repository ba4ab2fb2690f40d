//! Puts a hazard into words.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::Machine;
use amdgcn_isa::semantics::padding;
use amdgcn_isa::{Instruction, Role};

use super::Hazard;
use super::rule::{Doubt, Unit};
use crate::insertion::{insertion, quoted};
use crate::{HAZARD, Listing};

/// Of the other places that a hazard stands for, only the first are listed.
const MOST_LISTED: usize = 16;

impl Hazard {
    pub(crate) fn finding(&self, listing: &Listing) -> Finding {
        // A comment that silences a warning here does not silence its copies. It does silence a whole hint.
        let is_allowed = |hazard: &&Hazard| listing.program.is_allowed(listing.item(hazard.consumer).origin, HAZARD);
        if self.doubt.is_some() || self.others.is_empty() {
            return self.finding_across(listing, listing);
        }
        let mut places = [self].into_iter().chain(&self.others).filter(|hazard| !is_allowed(hazard));
        let first = places.next().unwrap_or(self);
        Hazard { others: places.cloned().collect(), ..*first }.finding_across(listing, listing)
    }

    /// `start` is the function that holds the producer, which a call or a return may lie after.
    pub(crate) fn finding_across(&self, start: &Listing, listing: &Listing) -> Finding {
        let (producer, consumer) = (start.mnemonic(self.producer), listing.mnemonic(self.consumer));
        let subject = match self.overlap {
            Some(overlap) => format!("`{}` is used too soon after `{producer}`", overlap.registers),
            None => format!("`{consumer}` comes too soon after `{producer}`"),
        };
        let (needed, present) = (self.needed, self.present);
        let demand = if self.doubt == Some(Doubt::ShippedWithout) { "LLVM keeps" } else { "It needs" };
        let counted = |noun: &str| {
            let (plural, verb) = (if needed == 1 { "" } else { "s" }, if present == 1 { "is" } else { "are" });
            let path = if self.straight { "" } else { " on one path" };
            format!(" {demand} {needed} {noun}{plural} between them, and there {verb} {present}{path}.")
        };
        let arithmetic = match self.rule.distance.unit() {
            Unit::WaitStates => counted("wait state"),
            Unit::Valus => counted("VALU instruction"),
            Unit::Clearing => String::new(),
        };
        let lacking = self.lacking_on_any_candidate(start);
        let lines = self.remedy(listing.instruction(self.consumer), lacking, &listing.graph.summaries.machine);
        let remedy = quoted(&lines);
        let mut message = format!("{subject}: {}.{arithmetic} Insert {remedy}", self.rule.name);
        if lacking > self.lacking() {
            message += " (enough for each processor that the file may be for)";
        }
        message += match self.doubt {
            None => "",
            Some(Doubt::ShippedWithout) => " to be as cautious as LLVM; kernels that AMD ships do without",
            Some(Doubt::CompiledWithout) => " to be safe; LLVM 22 does without",
            Some(Doubt::EarlyStepping) => " for the A0 stepping of gfx1250; from B0 on, the distance is enough",
            Some(Doubt::XnackUnstated) => ", or state `xnack-` in the target if the code never runs with xnack",
            Some(Doubt::MatrixStall) => {
                " to be as cautious as LLVM; an MFMA here stalls for long enough, and kernels that AMD ships rely on that"
            }
            Some(Doubt::Detour) => {
                " to be safe; a barrier or a jump on the way is slow, and kernels that AMD ships rely on that"
            }
        };
        if !self.others.is_empty() {
            message += &format!(". This function has {} more like it", self.others.len());
        }
        let site =
            listing.site(self.consumer, self.overlap.map(|overlap| overlap.consumer).filter(|_| self.marks_operand()));
        let start =
            start.site(self.producer, self.overlap.map(|overlap| overlap.producer).filter(|_| self.marks_operand()));
        let code = if self.doubt.is_some() { FindingCode { severity: Severity::Hint, ..HAZARD } } else { HAZARD };
        let mut finding = Finding::new(code, site, message)
            .related(start, format!("the hazard starts here; the rule is from {}", self.rule.source));
        for other in self.others.iter().take(MOST_LISTED) {
            finding = finding.related(listing.site(other.consumer, None), "the same hazard again");
        }
        // The places of a hint may lack different amounts, and nobody wants them all padded.
        let others = self.others.iter().map(|other| other.consumer).filter(|_| self.doubt.is_none());
        let places = [self.consumer].into_iter().chain(others);
        finding.remedies.extend(insertion(listing, places.map(|step| (step, lines.clone()))));
        finding
    }

    fn marks_operand(&self) -> bool {
        matches!(self.rule.link, super::rule::Link::Overlap(..))
    }

    /// The lines that end the hazard if they stand just before its consumer, where the distance is `lacking` too short.
    pub(crate) fn remedy(&self, consumer: Option<&Instruction>, lacking: u8, machine: &Machine) -> Vec<String> {
        if let Some(template) = self.rule.remedy {
            let source = consumer.and_then(|instruction| instruction.register(Role::Src0));
            let lines = template.replace("{source}", &source.map_or("v0".into(), |source| source.to_string()));
            return lines.split("; ").map(String::from).collect();
        }
        if self.rule.distance.unit() == Unit::Valus {
            return vec!["v_nop".into(); lacking.into()];
        }
        padding(lacking, &machine.candidates)
    }
}
