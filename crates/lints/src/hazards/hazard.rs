//! Two instructions that are too close together.

use amdgcn_flow::RegisterAccess;

use super::rule::{Doubt, Overlap, Rule, Unit};

#[derive(Clone, Debug)]
pub(crate) struct Hazard {
    pub(super) rule: &'static Rule,
    pub(crate) producer: usize,
    pub(crate) consumer: usize,
    pub(super) overlap: Option<Overlap>,
    pub(super) needed: u8,
    pub(super) present: u8,
    /// No branch was taken between the two.
    pub(super) straight: bool,
    /// Why it is only a hint, if it is.
    pub(super) doubt: Option<Doubt>,
    /// The hazards further down in the function that are reported together with this one.
    pub(super) others: Vec<Hazard>,
}

impl Hazard {
    /// The operands of the producer and of the consumer that link them, if any do.
    pub(crate) fn operands(&self) -> Option<(RegisterAccess, RegisterAccess)> {
        self.overlap.map(|overlap| (overlap.producer, overlap.consumer))
    }

    pub(crate) fn needs_more_than_a_nop(&self) -> bool {
        self.rule.distance.unit() != Unit::WaitStates || self.lacking() > 1
    }

    pub(crate) fn lacking(&self) -> u8 {
        self.needed - self.present
    }
}
