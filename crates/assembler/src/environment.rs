//! What the caller hands to an analysis besides the text: options, other files, and a way to stop it.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Document, Severity};

/// What one source says about the target. An unknown name is reported as a diagnostic on the first line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TargetSetting {
    /// A processor (`gfx90a`, `tonga`) or a target id (`gfx90a:xnack-`, `amdgcn-amd-amdhsa--gfx942`).
    pub target: Option<String>,
    /// The features as llvm-mc's `-mattr` takes them, such as `+wavefrontsize64,-real-true16`.
    pub features: Option<String>,
    /// The triple as llvm-mc's `-triple` takes it, such as `amdgcn-amd-amdpal`.
    pub triple: Option<String>,
}

/// All that the build and the user's settings say about a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildOptions {
    /// Where the file is. Includes are looked for beside it, and its name helps to tell its kind and its target.
    pub path: Option<PathBuf>,
    pub command_line: TargetSetting,
    pub configuration: TargetSetting,
    pub editor: TargetSetting,
    pub include_folders: Vec<PathBuf>,
    /// Symbols from the build, as llvm-mc's `-defsym`. Of two with one name, the later counts.
    pub defines: Vec<(String, i64)>,
    /// Severities by code name; `None` turns the code off. Of two for one code, the later counts.
    pub severities: Vec<(String, Option<Severity>)>,
    /// Leaves out the lints, for callers that only want bytes or resources.
    pub skip_lints: bool,
    /// Macros for the C preprocessor whose values are not integers, as clang's `-D`.
    pub macros: Vec<(String, String)>,
    /// The file goes through the C preprocessor, whatever its name.
    pub preprocess: bool,
    /// An editor has opened the file as C, C++ or a relative, whatever its name.
    pub is_opened_as_c: bool,
    /// Registers and ranges that asm statements may change without declaring them.
    pub reserved_registers: Vec<String>,
    /// Symbols that have a value, though it is not known, as an asm statement's operands do.
    pub unknown_symbols: Vec<String>,
    pub launch: crate::LaunchSettings,
}

/// The only way in which an analysis reaches other files.
pub trait Files {
    /// The text for an `.include`. `ErrorKind::NotFound` moves on to the next folder; any other error is shown.
    ///
    /// Refuse what is not a regular file or is larger than [`crate::limits::FILE_BYTES`]. A clone of the document that
    /// was returned last time is not lexed again.
    fn read(&self, path: &Path) -> io::Result<Document>;

    /// The bytes for an `.incbin`, under the same rules.
    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>>;
}

/// Files held in memory. The default holds none.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(pub HashMap<PathBuf, String>);

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Document> {
        self.0.get(path).map(|text| Document::new(text)).ok_or(io::ErrorKind::NotFound.into())
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).map(|text| text.clone().into_bytes()).ok_or(io::ErrorKind::NotFound.into())
    }
}

/// Stops an analysis from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.0.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}
