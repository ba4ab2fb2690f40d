//! What `.file` and `.cfi_startproc` leave for later lines.

use std::collections::BTreeMap;

use crate::Origin;

#[derive(Default)]
pub(crate) struct DebugInformation {
    /// The `.file` that gave each number.
    pub(crate) files: BTreeMap<u32, Origin>,
    /// The `.cfi_startproc` that is not ended yet.
    pub(crate) open_frame: Option<Origin>,
    /// One of these directives was run in doubt, so neither list can be relied on.
    pub(crate) is_doubtful: bool,
}
