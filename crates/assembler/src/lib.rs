//! Source to a [`Program`], as llvm-mc reads it: symbols, macros, includes, layout, descriptors and the choice of target.
//! It knows no lint, and reaches other files only through [`Files`].

mod assembler;
mod bytes;
mod c_family;
mod catalogue;
mod checkpoint;
mod choice;
pub mod codes;
mod declaration;
mod dialect;
pub mod directive;
mod document;
mod environment;
mod expansion;
pub mod failure;
pub mod finding;
mod functions;
pub mod kernel;
pub mod launch_setting;
pub mod limits;
mod lines;
mod listing;
mod locate;
mod memo;
mod model;
mod newer;
mod output;
mod pass;
mod paths;
pub mod preprocess;
mod program;
mod recheck;
pub mod shared_vec;
mod source_lines;
mod statements;
mod symbols;
mod target_choice;
mod template;
mod text;
pub mod wording;

pub use amdgcn_isa::{FindingCode, Severity};
pub use assembler::{Assembler, assemble};
pub use c_family::{C_EXTENSIONS, is_c_family};
pub use catalogue::all_codes;
pub use directive::directive_names;
pub use document::Document;
pub use environment::{BuildOptions, Cancellation, Cancelled, Files, MemoryFiles, TargetSetting};
pub use expansion::Expansion;
pub use launch_setting::{LaunchComment, LaunchSetting, LaunchSettings};
pub use lines::{COMMENT_PREFIX, allows};
pub use memo::IdSpace;
pub use model::*;
pub use pass::string_value;
pub use paths::normalize;
pub use program::Program;
pub use recheck::Reassembly;
pub use source_lines::{CompiledFrom, SourceMarks};
pub use statements::tokens_of;
pub use target_choice::{TargetChoice, TargetSource};

/// The capacity for a list that grows with the file. One that doubles at the first edit leaves a hole of its old size in
/// the heap, while room that is never used takes no memory.
fn with_room_for_edits(length: usize) -> usize {
    length + length / 8
}
