//! One whole file of AMD GPU assembly: symbols, macros, includes, layout, target, kernels, lints and editor queries.
//!
//! An [`Analyzer`] turns a [`Document`] into an [`Analysis`]. It knows nothing of LSP, and reaches other files only
//! through [`Files`].
//!
//! ```
//! use amdgcn_analysis::{Analyzer, Cancellation, Document, MemoryFiles, Options};
//!
//! let mut analyzer = Analyzer::default();
//! let mut document = Document::new(".if 1\n.error \"stop\"\n.endif\n");
//! let mut count = |document: &Document| {
//!     let analysis = analyzer.analyze(document, &Options::default(), &MemoryFiles::default(), &Cancellation::default());
//!     analysis.unwrap().diagnostics().len()
//! };
//! assert_eq!(count(&document), 1);
//! document.replace_lines(0..1, [".if 0"]);
//! assert_eq!(count(&document), 0);
//! ```

mod analysis;
mod analyzer;
mod bytes;
mod choice;
mod codes;
mod diagnostic;
mod dialect;
mod directive;
mod document;
mod environment;
mod failure;
mod finding;
mod flow;
mod functions;
pub mod ide;
pub mod kernel;
pub mod limits;
mod lines;
mod lints;
mod locate;
mod memo;
mod model;
mod pass;
mod report;
mod shared_vec;
mod statements;
mod symbols;
mod text;
mod wording;

pub use analysis::Analysis;
pub use analyzer::{Analyzer, analyze};
pub use choice::{TargetChoice, TargetSource};
pub use codes::Code;
pub use diagnostic::{Diagnostic, Edit, FileId, Fix, Location, Related, Severity};
use directive::directive_names;
pub use document::Document;
pub use environment::{Cancellation, Cancelled, Files, MemoryFiles, Options, TargetSetting};
pub use flow::Live;
use lints::Operation;
use model::*;
pub use model::{Dialect, InstructionId, Item, ItemKind, Origin, Place, Section, SectionId, SourceFile};
pub use report::Report;
