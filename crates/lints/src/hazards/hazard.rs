//! Two instructions that are too close together.

use super::rule::{Doubt, Overlap, Rule};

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
    /// Those further down in the function that this one stands for.
    pub(super) others: Vec<Hazard>,
}

impl Hazard {
    pub(super) fn lacking(&self) -> u8 {
        self.needed - self.present
    }
}
