//! What goes into a pass, and what comes out of it besides the program.

use std::sync::Arc;

use crate::declaration::Declaration;
use crate::lines::{InternedLine, LineCache};
use crate::listing::Listing;
use crate::memo::Memo;
use crate::preprocess::Preprocessed;
use crate::statements::Interner;
use crate::{BuildOptions, Cancellation, Dialect, Files, Origin, SourceFile};

/// All that a pass depends on besides the target, which comes with the memo.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub(crate) main: &'a SourceFile,
    pub(crate) lines: &'a Arc<Vec<InternedLine>>,
    /// The C preprocessor's output, which is read in place of the main file's lines.
    pub(crate) preprocessed: Option<&'a Arc<Preprocessed>>,
    pub(crate) options: &'a BuildOptions,
    pub(crate) files: &'a dyn Files,
    pub(crate) cancellation: &'a Cancellation,
    pub(crate) dialect: Dialect,
    pub(crate) listing: Option<&'a Arc<Listing>>,
    /// The version of a processor that is too new to be known. The target's tables stand in for that processor's.
    pub(crate) version: Option<(u8, u8, u8)>,
    /// The triple's OS is amdhsa.
    pub(crate) is_hsa: bool,
    /// `.altmacro` substitutes parameters that have no backslash, as it does since LLVM 19.
    pub(crate) bare_parameters: bool,
    pub(crate) relaxation: &'a Relaxation,

    /// The pass stops once it has more errors than this.
    pub(crate) error_budget: usize,
}

/// Sizes that depend on labels further down, as the previous pass found them. Passes repeat until they stay the same.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Relaxation {
    /// gfx10.1 mistakes a branch offset of 0x3f, so llvm-mc puts an `s_nop` after such a branch. These are their
    /// numbers among the branches to labels, sorted.
    pub(super) padded_branches: Vec<u32>,
    /// The counts of the `.fill` and similar directives in code that an earlier pass could not evaluate at once, in
    /// order.
    pub(super) sizes: Vec<Option<i64>>,
    /// Where each subsection starts in its section, in the order in which they were first named.
    pub(super) subsection_starts: Vec<u32>,
}

/// What a pass learns that bears on the choice of target.
#[derive(Clone, Debug, Default)]
pub(crate) struct Observations {
    pub(crate) declarations: Vec<(Origin, Declaration)>,
    /// An `.error` counts many times: it often stops the file, which hides all others.
    pub(crate) errors: usize,
    /// How many of the errors are in kernels' descriptors and metadata.
    pub(crate) kernel_errors: usize,
    /// Lines read, in the main file and beyond.
    pub(crate) work: u64,
    /// An expression reads the processor's version, so other targets may assemble other code.
    pub(crate) reads_version: bool,
    /// An expression computes with an address.
    pub(crate) reads_address: bool,
    pub(crate) substituted_bare_parameter: bool,
    /// What the next pass should assume. The layout is final when this is what the pass itself assumed.
    pub(crate) relaxation: Relaxation,
}

/// What outlasts a pass, and never changes its result. The assembler owns it.
pub(crate) struct Caches<'a> {
    pub(crate) interner: &'a mut Interner,
    pub(crate) lines: &'a mut LineCache,
    pub(crate) memo: &'a mut Memo,
}
