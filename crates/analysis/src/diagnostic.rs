//! Diagnostics as callers see them. Lines count from 0, and columns are byte offsets into the line.

use amdgcn_assembler::{FindingCode, Location, Severity};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: FindingCode,
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub related: Vec<Related>,
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    /// It has no related places and no fixes.
    pub fn new(code: FindingCode, severity: Severity, location: Location, message: String) -> Diagnostic {
        Diagnostic { code, severity, location, message, related: Vec::new(), fixes: Vec::new() }
    }

    /// Whether it marks code that has no effect, which an editor fades. The code's own severity decides, since a
    /// `lost-result` that is a warning marks an instruction that does harm.
    pub fn is_unnecessary_code(&self) -> bool {
        self.code.severity == Severity::Hint && matches!(self.code.name, "lost-result" | "redundant-wait")
    }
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
