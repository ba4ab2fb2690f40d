//! The rows of the table that apply to a file, indexed by the kinds of its instructions.

use amdgcn_flow::{Kind, Machine};
use amdgcn_isa::Feature;
use amdgcn_isa::semantics::class::XDL;

use super::rule::{Doubt, Link, Rule, Unit};
use super::table;

/// A set of rules, by their index in the rulebook.
pub(super) type RuleSet = u64;

pub(super) fn members(mut set: RuleSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}

/// The parts that one kind of instruction plays.
#[derive(Clone, Debug)]
pub(super) struct Parts {
    pub(super) produces: RuleSet,
    pub(super) consumes: RuleSet,
    pub(super) clears: RuleSet,
    /// How long it keeps the matrix unit from taking another MFMA.
    pub(super) matrix_passes: u8,
    /// The distance that each rule needs after it.
    pub(super) needs: [u8; RuleSet::BITS as usize],
}

#[derive(Clone, Debug)]
pub(crate) struct Rulebook {
    /// Each rule as the assembled target has it, then as the other candidates do.
    rules: Vec<Vec<&'static Rule>>,
    pub(super) parts: Vec<Parts>,
    /// The rules that can fire although neither instruction writes a register of the other.
    pub(super) unlinked: RuleSet,
    xnack_is_stated: bool,
}

impl Rulebook {
    pub(crate) fn new(machine: &Machine) -> Rulebook {
        let on_all_candidates = |rule: &'static Rule| {
            let version = |target| table::rules().find(|other| other.name == rule.name && (other.targets)(target));
            std::iter::once(&machine.target).chain(&machine.candidates).map(version).collect::<Option<Vec<_>>>()
        };
        // Two doubts are too many even for a hint.
        let may_replay =
            |rule: &Rule| machine.xnack.unwrap_or(machine.all_have(Feature::XnackSupport) && rule.doubt.is_none());
        let applies = |rule: &&Rule| (rule.targets)(&machine.target) && (may_replay(rule) || !rule.only_with_xnack);
        let rules = table::rules().filter(applies).filter_map(on_all_candidates).collect();
        let mut rulebook = Rulebook { rules, parts: Vec::new(), unlinked: 0, xnack_is_stated: machine.xnack.is_some() };
        rulebook.unlinked =
            rulebook.those(|rule| !matches!(&rule.link, Link::Overlap(first, second) if first.writes || second.writes));
        rulebook
    }

    pub(super) fn rule(&self, index: usize) -> &'static Rule {
        self.rules[index][0]
    }

    pub(super) fn doubt(&self, rule: &Rule) -> Option<Doubt> {
        rule.doubt.or((rule.only_with_xnack && !self.xnack_is_stated).then_some(Doubt::XnackUnstated))
    }

    fn those(&self, test: impl Fn(&Rule) -> bool) -> RuleSet {
        let holds = |versions: &[&Rule]| versions.iter().all(|rule| test(rule));
        self.rules.iter().enumerate().fold(0, |set, (index, versions)| set | RuleSet::from(holds(versions)) << index)
    }

    pub(super) fn counted_in(&self, unit: Unit) -> RuleSet {
        self.those(|rule| rule.distance.unit() == unit)
    }

    /// Takes in the kinds that are new since the last call.
    pub(crate) fn learn(&mut self, kinds: &[Kind]) {
        for kind in &kinds[self.parts.len()..] {
            let mut needs = [0; RuleSet::BITS as usize];
            for (need, versions) in needs.iter_mut().zip(&self.rules) {
                *need = versions.iter().map(|rule| rule.distance.after(kind.passes)).min().unwrap_or(0);
            }
            self.parts.push(Parts {
                produces: self
                    .those(|rule| rule.producer.contains(kind.classes) && rule.distance.after(kind.passes) > 0),
                consumes: self.those(|rule| rule.consumer.contains(kind.classes)),
                clears: self.those(|rule| rule.cleared_by.iter().any(|class| class.contains(kind.classes))),
                matrix_passes: if kind.classes.contains(XDL) { kind.passes } else { 0 },
                needs,
            });
        }
    }
}
