//! Turns code objects, and the bundles and host files that hold them, into
//! source that llvm-mc assembles to the same contents.
//!
//! Every input is untrusted: no size in a header is believed before the bytes are there, and no name or string from
//! the file can become a statement or a comment's command in the source.

mod addresses;
mod bundle;
mod code;
mod container;
mod data;
mod descriptor;
mod elf;
mod error;
mod image;
mod labels;
pub mod limits;
mod metadata;
mod names;
mod pieces;
mod reference;
mod source;
mod target_id;
pub mod trace;
mod writer;

pub use container::{CodeObject, MAGIC_BYTES, code_objects, is_binary};
pub use error::Error;
pub use source::{Location, Source};
pub use target_id::TargetId;
