//! Puts a hazard into words.

use amdgcn_assembler::finding::{Change, Finding, Remedy};
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_isa::Role;
use amdgcn_isa::semantics::padding;

use super::Hazard;
use super::rule::Unit;
use crate::{HAZARD, Listing};

impl Hazard {
    pub(crate) fn finding(&self, listing: &Listing) -> Finding {
        let (producer, consumer) = (listing.mnemonic(self.producer), listing.mnemonic(self.consumer));
        let subject = match self.overlap {
            Some(overlap) => format!("`{}` is used too soon after `{producer}`", overlap.registers),
            None => format!("`{consumer}` comes too soon after `{producer}`"),
        };
        let (needed, present) = (self.needed, self.present);
        let demand = if self.rule.cautious { "LLVM keeps" } else { "It needs" };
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
        let lines = self.remedy(listing);
        let remedy = match &lines[..] {
            [first, _, ..] if lines.iter().all(|line| line == first) => format!("`{first}` {} times", lines.len()),
            _ => format!("`{}`", lines.join("` and `")),
        };
        let mut message = format!("{subject}: {}.{arithmetic} Insert {remedy}", self.rule.name);
        if self.rule.cautious {
            message += " to be as cautious as LLVM; kernels that AMD ships do without";
        }
        if self.repeats > 0 {
            message += &format!(". This function has {} more like it", self.repeats);
        }
        let site =
            listing.site(self.consumer, self.overlap.map(|overlap| overlap.consumer).filter(|_| self.marks_operand()));
        let start =
            listing.site(self.producer, self.overlap.map(|overlap| overlap.producer).filter(|_| self.marks_operand()));
        let code = if self.rule.cautious { FindingCode { severity: Severity::Hint, ..HAZARD } } else { HAZARD };
        let mut finding = Finding::new(code, site, message).related(start, "the hazard starts here");
        if listing.starts_statement(self.consumer) {
            let changes = lines.into_iter().map(|line| Change::InsertBefore(site.origin, line)).collect();
            finding.remedies.push(Remedy { title: format!("Insert {remedy}"), preferred: true, changes });
        }
        finding
    }

    fn marks_operand(&self) -> bool {
        matches!(self.rule.link, super::rule::Link::Overlap(..))
    }

    fn remedy(&self, listing: &Listing) -> Vec<String> {
        if let Some(template) = self.rule.remedy {
            let instruction = listing.item(self.consumer).instruction().map(|id| listing.program.instruction(id));
            let source = instruction.and_then(|instruction| instruction.register(Role::Src0));
            return vec![template.replace("{source}", &source.map_or("v0".into(), |source| source.to_string()))];
        }
        if self.rule.distance.unit() == Unit::Valus {
            return vec!["v_nop".into(); self.lacking().into()];
        }
        padding(self.lacking(), &listing.graph.summaries.machine.candidates)
    }
}
