//! The driver: it assembles a file, lints it, and keeps the caches that make the next analysis of that file cheap.
//!
//! An [`Analyzer`] turns a document into an [`Analysis`], which gives the file's diagnostics. Nothing here knows an editor.

mod analysis;
mod analyzer;
mod code;
mod diagnostic;
mod fix;
pub mod inline;
mod inline_report;
mod line_index;
pub mod lit;
mod loops;
mod pasted;
mod recheck;
mod report;
pub mod run_codes;

pub use analysis::Analysis;
pub use analyzer::{Analyzer, Linter, analyze};
pub use code::{all_codes, code_named};
pub use diagnostic::{Diagnostic, Edit, Fix, Related, Report};
pub use inline_report::InlineReport;
pub use line_index::LineIndex;
pub use recheck::Recheck;
