//! Edits to a user's file. None leaves this crate before a [`Checker`] has assembled its result: a rename or a reformat
//! gives the same bytes, and a fix removes its diagnostic, adds none, and leaves every address on its instruction.

mod checker;
mod distance;
mod equivalence;
mod fix;
mod fix_all;
mod format;
mod labels;
mod port;
mod register;
mod rename;
mod rewrite;

pub use checker::{Checker, Depth};
pub use fix::{Reader, affordable_trials, proposed_fixes};
pub use fix_all::Fixed;
pub use format::{Indentation, can_be_formatted};
pub use labels::has_numeric_branch;
pub use port::{Destination, Leftover, Ported, Weight, names_target};
pub use register::register_at;
pub use rewrite::Rewrite;
