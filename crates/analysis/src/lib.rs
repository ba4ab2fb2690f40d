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

mod analyzer;
pub mod ide;
mod options;
mod recheck;

/// The registers, LDS and wave slots that kernels take.
pub mod kernel {
    pub use amdgcn_flow::{KernelResources, Limit};
}

/// How far an analysis goes.
pub mod limits {
    pub use amdgcn_assembler::limits::FILE_BYTES;
}

pub use amdgcn_assembler::{
    Cancellation, Cancelled, Dialect, Document, FileId, Files, InstructionId, Item, ItemKind, Location, MemoryFiles,
    Origin, Place, Section, SectionId, Severity, SourceFile, TargetChoice, TargetSetting, TargetSource,
};
pub use amdgcn_flow::Live;
pub use amdgcn_ide::{Analysis, Code, Diagnostic, Edit, Fix, Related, Report};
#[doc(hidden)]
pub use amdgcn_inline::registers_named;
#[doc(hidden)]
pub use analyzer::Linter;
pub use analyzer::{Analyzer, analyze};
pub use options::Options;
#[doc(hidden)]
pub use recheck::Recheck;
