//! The queries behind the editor's features. Each one reads a finished [`Analysis`](crate::Analysis) through a [`View`].
//!
//! ```
//! use amdgcn_analysis::ide::{Point, View};
//! use amdgcn_analysis::{FileId, MemoryFiles, Options, analyze};
//!
//! let analysis = analyze("base = 4\nv_mov_b32 v[base], 0", &Options::default(), &MemoryFiles::default());
//! let definition = View::new(&analysis, FileId::MAIN).definition(Point { line: 1, column: 12 });
//! assert_eq!(definition.unwrap().line, 0);
//! ```

pub use amdgcn_ide::{
    Candidate, CandidateKind, Colour, Completions, Fold, Highlight, Hint, HintKinds, Hover, Link, Occurrence,
    OutlineEntry, OutlineKind, Page, Point, Refusal, View, fits,
};
