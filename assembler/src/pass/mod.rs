//! The forward pass: it expands, matches and sizes each statement in turn, as llvm-mc does, and never gives up.
//!
//! Code that may or may not be assembled, such as the branches of an `.if` on an unknown value, is run *in doubt*: it
//! reports nothing and emits nothing, and whatever it defines is unknown.

mod arguments;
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
mod macros;
mod names;
mod residue;
mod sections;
mod setup;
mod state;
mod statement;
mod suggestions;

pub(crate) use setup::{Caches, Observations, Relaxation, Setup};
pub use statement::string_value;

use crate::output::PassOutput;
use crate::{Cancelled, Item};
use context::Pass;

/// `spare_items` is empty, and lends its room.
pub(crate) fn run<'a>(
    setup: Setup<'a>,
    caches: Caches<'a>,
    mut spare_items: Vec<Item>,
) -> Result<(PassOutput, Observations), Cancelled> {
    spare_items.reserve(setup.lines.len());
    let mut pass = Pass::new(setup, caches, PassOutput { items: spare_items, ..PassOutput::default() });
    pass.open_text_section();
    pass.predefine();
    pass.open_main_file();
    let mut steps = 0u32;
    while let Some(origin) = pass.next_statement() {
        pass.run_line(origin);
        pass.observations.work += 1 + pass.replay_instructions();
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
