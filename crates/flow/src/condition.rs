//! What the branches taken so far say about scalar registers. Kernels often skip a load, and later its use, on the same
//! condition, so that no wave runs the path through only one of the two.

use std::cmp::Reverse;

use amdgcn_isa::semantics::class::{OPAQUE, WRITES_SCALAR, WRITES_SCC};
use amdgcn_isa::semantics::{Condition, Control};
use smallvec::SmallVec;

use super::{Summary, Test};

/// Beyond this, the register with the most facts loses its oldest. A countdown would otherwise crowd out all others.
const MOST_FACTS: usize = 8;

impl Test {
    /// What is true when the branch that ends `block` is taken.
    pub fn of_branch(block: &[&Summary]) -> Option<Test> {
        let (branch, before) = block.split_last()?;
        let Control::Branch(Condition::Scc(flag)) = branch.control else { return branch.test };
        let setter = before.iter().rposition(|summary| summary.is(WRITES_SCC) || summary.is(OPAQUE))?;
        let test = before[setter].test.filter(|test| !before[setter..].iter().any(|later| test.is_voided_by(later)))?;
        Some(if flag { test } else { test.negated() })
    }

    /// What follows for the result of `summary`, if that is this register plus a constant.
    fn copied_by(&self, summary: &Summary) -> Option<Test> {
        let (offset, [result, source]) = (summary.copy_offset?, &summary.accesses[..]) else { return None };
        // Only equality outlasts an addition that may wrap.
        let carries_over = source.registers == self.registers && (offset == 0 || self.holds[0] == self.holds[2]);
        let constant = self.constant.wrapping_add_signed(offset.into());
        carries_over.then_some(Test { registers: result.registers, constant, ..*self })
    }

    fn is_voided_by(&self, summary: &Summary) -> bool {
        summary.is(OPAQUE) || summary.writes().any(|access| access.registers.overlap(self.registers))
    }
}

/// Tests that all hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts(SmallVec<[Test; 2]>);

impl Facts {
    /// These facts and `test`, unless no value satisfies them all.
    pub fn and(&self, test: Test) -> Option<Facts> {
        let mut facts = self.clone();
        facts.learn(test);
        let related = || facts.0.iter().filter(|other| other.registers == test.registers);
        // If any value does, so does one at the edge of a range.
        let edges = related().map(|other| other.constant).chain([0, 1 << 31]);
        let mut values = edges.flat_map(|edge| [edge.wrapping_sub(1), edge, edge.wrapping_add(1)]);
        let possible = values.any(|value| related().all(|other| other.admits(value)));
        possible.then_some(facts)
    }

    fn learn(&mut self, test: Test) {
        self.0.retain(|other| *other != test);
        if self.0.len() == MOST_FACTS {
            let count = |fact: &Test| self.0.iter().filter(|other| other.registers == fact.registers).count();
            let oldest = (0..MOST_FACTS).min_by_key(|&index| Reverse(count(&self.0[index])));
            self.0.remove(oldest.unwrap_or(0));
        }
        self.0.push(test);
    }

    /// Brings them up to date with what `code` writes.
    pub fn survive(&mut self, code: &[&Summary]) {
        if !self.0.is_empty() {
            for summary in code.iter().filter(|summary| summary.is(WRITES_SCALAR) || summary.is(OPAQUE)) {
                let derived: SmallVec<[Test; 2]> = self.0.iter().filter_map(|test| test.copied_by(summary)).collect();
                self.0.retain(|test| !test.is_voided_by(summary));
                derived.into_iter().for_each(|test| self.learn(test));
            }
        }
    }

    /// Keeps those that `other` has too. True if any was lost.
    pub fn share(&mut self, other: &Facts) -> bool {
        let before = self.0.len();
        self.0.retain(|test| other.0.contains(test));
        self.0.len() < before
    }
}
