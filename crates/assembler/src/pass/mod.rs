//! The forward pass: it expands, matches and sizes each statement in turn, as llvm-mc does, and never gives up.
//!
//! Code that may or may not be assembled, such as the branches of an `.if` on an unknown value, is run *in doubt*: it
//! reports nothing and emits nothing, and whatever it defines is unknown.

mod annotations;
mod arguments;
mod attributes;
mod blocks;
mod conditions;
mod context;
mod data;
mod dispatch;
mod finish;
mod fixups;
mod includes;
mod input;
mod instructions;
mod listing;
mod literals;
mod macros;
mod names;
mod residue;
mod resume;
mod section_header;
mod sections;
mod setup;
mod state;
mod statement;
mod suggestions;
mod surroundings;

pub(crate) use setup::{Caches, Observations, Relaxation, Setup};
pub use statement::string_value;
pub(crate) use surroundings::Surroundings;

use crate::output::PassOutput;
use crate::{Cancelled, FrameId, Origin, with_room_for_edits};
use context::Pass;

pub(crate) fn run<'a>(setup: Setup<'a>, caches: Caches<'a>) -> Result<(PassOutput, Observations), Cancelled> {
    let items = Vec::with_capacity(with_room_for_edits(setup.lines.len()));
    let mut output = PassOutput { items, ..PassOutput::default() };
    output.symbols.reserve(with_room_for_edits(caches.interner.tables.name_count()));
    let mut pass = Pass::new(setup, caches, output);
    pass.open_text_section();
    pass.predefine();
    pass.open_main_file();
    pass.take_checkpoint();
    let mut steps = 0u32;
    while let Some(origin) = pass.next_statement() {
        pass.step(origin);
        steps = steps.wrapping_add(1);
        if steps.is_multiple_of(64) {
            setup.cancellation.check()?;
            if pass.observations.errors > setup.error_budget {
                return Ok((pass.output, pass.observations));
            }
        }
    }
    pass.finish();
    Ok((pass.output, pass.observations))
}

/// Runs the setup's lines in the place of those that `around` names. `None` if they expand to more than `most_lines`,
/// or do something that only a pass over the whole file can judge.
pub(crate) fn run_excerpt<'a>(
    setup: Setup<'a>,
    caches: Caches<'a>,
    around: Surroundings<'a>,
    most_lines: u64,
) -> Option<(PassOutput, Observations)> {
    let mut pass = Pass::new(setup, caches, PassOutput::default());
    pass.open_text_section();
    pass.predefine();
    pass.resume(around);
    pass.take_checkpoint();
    while let Some(origin) = pass.next_statement() {
        if pass.observations.work > most_lines || !pass.import_for(origin.statement) {
            return None;
        }
        pass.step(Origin { moment: pass.output.symbols.moment(), ..origin });
    }
    pass.import_the_rest();
    pass.finish();
    pass.excerpt.is_some_and(|excerpt| !excerpt.is_exceeded).then_some((pass.output, pass.observations))
}

impl Pass<'_> {
    /// Runs a statement, and the plain instructions that follow it.
    #[inline]
    fn step(&mut self, origin: Origin) {
        if origin.frame == FrameId(0) {
            self.output.symbols.line = origin.line;
        }
        self.run_line(origin);
        self.take_checkpoint();
        self.observations.work += 1 + self.replay_instructions();
    }
}
