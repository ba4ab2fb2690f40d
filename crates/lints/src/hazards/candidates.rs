//! A file that names no target is warned only about what is too close on every processor that it may be meant for. The
//! padding that mends it has to be enough on each of them.

use amdgcn_isa::Target;

use super::{Hazard, table};
use crate::Listing;

impl Hazard {
    /// What the strictest candidate lacks. `start` is the function that holds the producer.
    pub(super) fn lacking_on_any_candidate(&self, start: &Listing) -> u8 {
        let candidates = &start.graph.summaries.machine.candidates;
        let producer = start.item(self.producer).instruction().filter(|_| candidates.len() > 1);
        let Some(producer) = producer.map(|id| start.program.instruction(id)) else { return self.lacking() };
        // The line is taken as written, since the name that one processor prints may be unknown to another.
        let origin = start.item(self.producer).origin;
        let (text, tokens) = (start.program.text(origin), start.program.tokens(origin));
        let needed_on = |target: &Target| {
            let rule = table::rules().find(|rule| rule.name == self.rule.name && (rule.targets)(target))?;
            // One MFMA takes a different number of passes on each generation.
            let there = amdgcn_isa::assemble(text, &tokens, target, &mut start.program.scope(origin));
            Some(rule.distance.after(there.as_ref().unwrap_or(producer).matrix_passes().unwrap_or(0)))
        };
        candidates.iter().filter_map(needed_on).fold(self.needed, u8::max) - self.present
    }
}
