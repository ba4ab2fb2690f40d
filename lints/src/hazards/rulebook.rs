//! The rows of the table that apply to a file, indexed by the kinds of its instructions.

use amdgcn_flow::{Kind, Machine};

use super::rule::{Link, Rule, Unit};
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
    /// The distance that each rule needs after it.
    pub(super) needs: [u8; RuleSet::BITS as usize],
}

#[derive(Clone, Debug)]
pub(crate) struct Rulebook {
    /// Each rule as the assembled target has it, then as the other candidates do.
    rules: Vec<Vec<&'static Rule>>,
    pub(super) parts: Vec<Parts>,
    /// Those that can fire although neither writes a register of the other.
    pub(super) unlinked: RuleSet,
}

impl Rulebook {
    pub(crate) fn new(machine: &Machine) -> Rulebook {
        let on_all_candidates = |rule: &'static Rule| {
            let version = |target| table::rules().find(|other| other.name == rule.name && (other.targets)(target));
            std::iter::once(&machine.target).chain(&machine.candidates).map(version).collect::<Option<Vec<_>>>()
        };
        let applies = |rule: &&Rule| (rule.targets)(&machine.target) && (machine.xnack || !rule.only_with_xnack);
        let rules = table::rules().filter(applies).filter_map(on_all_candidates).collect();
        let mut rulebook = Rulebook { rules, parts: Vec::new(), unlinked: 0 };
        rulebook.unlinked =
            rulebook.those(|rule| !matches!(&rule.link, Link::Overlap(first, second) if first.writes || second.writes));
        rulebook
    }

    pub(super) fn rule(&self, index: usize) -> &'static Rule {
        self.rules[index][0]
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
                needs,
            });
        }
    }
}
