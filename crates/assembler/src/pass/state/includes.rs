//! The files that have been read, and what is known of the C preprocessor's names.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lines::Body;
use crate::{FileId, FrameId};

#[derive(Default)]
pub(crate) struct Includes {
    /// For each file, its lines and the frame that read it first.
    pub(crate) read: Vec<(Body, FrameId)>,
    /// By including file and written name, so that a repeated include does not reach the disk again.
    pub(crate) found: FxHashMap<(FileId, String), Result<FileId, String>>,
    pub(crate) bytes: FxHashMap<String, Result<Arc<Vec<u8>>, String>>,
    /// The macros that a branch of an undecided `#if` may have defined.
    pub(crate) preprocessor_names: FxHashSet<String>,
    /// The depths of the conditions that the preprocessor opened.
    pub(crate) preprocessor_conditions: Vec<usize>,
    /// A header was not found, so any name may be one of its macros.
    pub(crate) has_unseen_header: bool,
    /// All that is missing is like `<stdint.h>`. Such a header writes its macros in capitals, so a name that looks like an
    /// instruction or a register is none of them.
    pub(crate) lacks_only_system_headers: bool,
}

impl Includes {
    /// Lines are dimmed as on the first reading: an include guard skips them all on the second.
    pub(crate) fn is_first_reading(&self, file: FileId, frame: FrameId) -> bool {
        self.read[file.0 as usize].1 == frame
    }

    #[inline]
    pub(crate) fn has_preprocessor_names(&self) -> bool {
        !self.preprocessor_names.is_empty()
    }
}
