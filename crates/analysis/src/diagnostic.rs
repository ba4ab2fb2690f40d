//! Diagnostics as callers see them. Lines count from 0, and columns are byte offsets into the line.

use amdgcn_assembler::{FindingCode, Location, Severity};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: FindingCode,
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub related: Vec<Related>,
    /// The way that a wave takes to the fault, in the order of running: where it starts, then each branch with its
    /// condition. It is empty where the fault does not depend on a branch.
    pub path: Vec<Related>,
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    /// A diagnostic without related places, a path or fixes.
    pub fn new(code: FindingCode, severity: Severity, location: Location, message: String) -> Diagnostic {
        Diagnostic { code, severity, location, message, related: Vec::new(), path: Vec::new(), fixes: Vec::new() }
    }

    /// The related places that the path does not show already.
    pub fn related_beside_path(&self) -> impl Iterator<Item = &Related> {
        self.related.iter().filter(|related| self.path.first().is_none_or(|start| start.location != related.location))
    }

    /// The path and then the other related places, for a reader who gets only one list.
    pub fn notes(&self) -> impl Iterator<Item = &Related> {
        self.path.iter().chain(self.related_beside_path())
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
    /// The edits do not overlap, and all are in the diagnostic's own file.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub location: Location,
    /// Line breaks in it are `\n`.
    pub text: String,
}

/// The diagnostics of one file, up to a limit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// In the order of their lines.
    pub diagnostics: Vec<Diagnostic>,
    /// How many diagnostics the limit has left out. None of them is more severe than one that is shown.
    pub omitted: usize,
}
