//! Diagnostics as callers see them. Lines count from 0, and columns are byte offsets into the line.

use amdgcn_assembler::{Location, Severity};

use crate::Code;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub related: Vec<Related>,
    pub fixes: Vec<Fix>,
}

/// Another place that bears on a diagnostic. It may be in any file of the analysis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// The fix keeps the meaning of the code.
    pub preferred: bool,
    /// They do not overlap, and all are in the diagnostic's own file.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub location: Location,
    /// Line breaks in it are `\n`.
    pub text: String,
}
