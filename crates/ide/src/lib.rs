//! Internal to `amdgcn-ls`; `amdgcn-analysis` is the offered API.
//!
//! Diagnostics, and one query for each editor feature. It works in lines and byte columns, and knows nothing of LSP.

mod analysis;
mod code;
mod colours;
mod completion;
mod defines;
mod diagnostic;
mod directives;
mod fix;
mod highlight;
mod hints;
mod hover;
mod index;
mod inline_asm;
mod layout_page;
mod lds;
mod line;
mod loops;
mod macros;
mod mentions;
mod navigation;
mod outline;
mod page;
mod pasted;
mod pictures;
mod query_tables;
mod registers;
mod rename;
mod report;
mod run;
mod signature;
mod view;

pub use analysis::Analysis;
pub use code::Code;
pub use colours::Colour;
pub use completion::{Candidate, CandidateKind, Completions, fits};
pub use diagnostic::{Diagnostic, Edit, Fix, Related};
pub use highlight::Highlight;
pub use hints::{Hint, HintKinds};
pub use hover::Hover;
pub use layout_page::layout_page;
pub use lds::{BankGrid, KernelLds, LdsView};
pub use loops::{loop_summary, operations_per_byte};
pub use navigation::{Link, Occurrence};
pub use outline::{Fold, OutlineEntry, OutlineKind};
pub use page::Page;
pub use pictures::{BankPicture, LaneBanks, LayoutPicture, LivePicture, Pictures};
pub use registers::RegisterReport;
pub use rename::Refusal;
pub use report::Report;
pub use view::{Point, View};
