//! Puts what the dry run has found into the user's terms: values, conditions and paths. Findings and hovers share it.

mod condition;
mod formula;
mod launch;
mod path;
mod pattern;

pub use formula::Wording;
pub use launch::{describe_argument_bytes, describe_launch_value};
pub(crate) use path::{branches_of, line_of, remarks_on};
pub use pattern::{Pattern, lane_formula, number, ranges};
