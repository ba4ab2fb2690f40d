//! Asks which of the registers that some path leaves unset are still unset when a wave comes to read them.

use amdgcn_isa::semantics::{Condition, Control};

use crate::paths::Tracker;
use crate::register_set::RegisterSet;
use crate::{ALL_REGISTERS, Function, VECTORS};

/// A tracker whose marks are the suspected registers that a wave has not yet written.
pub(super) struct StillUnset<'a> {
    function: &'a Function<'a>,
    suspects: RegisterSet,
    /// By block: the registers that it reads before it writes them.
    reads: Vec<RegisterSet>,
    /// By block.
    writes: Vec<RegisterSet>,
}

impl<'a> StillUnset<'a> {
    pub(super) fn new(function: &'a Function<'a>, suspects: RegisterSet, reads: Vec<RegisterSet>) -> StillUnset<'a> {
        let mut writes = vec![RegisterSet::default(); function.blocks.len()];
        for (block, written) in function.blocks.iter().zip(&mut writes) {
            for summary in &function.code[block.steps.clone()] {
                summary
                    .all_accesses()
                    .filter(|access| access.writes)
                    .for_each(|access| written.insert(access.registers));
                if summary.may_access_any() {
                    written.insert_range(ALL_REGISTERS);
                }
            }
        }
        StillUnset { function, suspects, reads, writes }
    }
}

impl Tracker for StillUnset<'_> {
    type Mark = RegisterSet;

    fn at_entry(&self) -> Option<RegisterSet> {
        Some(self.suspects.clone())
    }

    fn pass(&self, block: usize, unset: &RegisterSet) -> (bool, Option<RegisterSet>) {
        let mut rest = unset.clone();
        rest.subtract(&self.writes[block]);
        (unset.meets(&self.reads[block]), (!rest.is_empty()).then_some(rest))
    }

    /// A path that skips a write because no lane is on leaves no lane without it.
    fn along(&self, block: usize, mut unset: RegisterSet, is_taken: bool) -> Option<RegisterSet> {
        let last = self.function.blocks[block].steps.end - 1;
        if self.function.code[last].control == Control::Branch(Condition::ExecZero(is_taken)) {
            unset.remove_range(VECTORS);
        }
        (!unset.is_empty()).then_some(unset)
    }
}
