//! One file's diagnostics for `check`, merged over its targets and ready to print.

use std::collections::HashMap;
use std::path::Path;

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_assembler::wording::list;
use amdgcn_assembler::{FileId, Severity};
use amdgcn_syntax::Span;
use rayon::prelude::*;

use super::baseline::{Fingerprint, name_from};

pub(super) struct Reported {
    pub(super) severity: Severity,
    pub(super) fingerprint: Fingerprint,
    pub(super) line: u32,
    pub(super) span: Span,
    pub(super) message: String,
    /// The diagnostic as it is printed, in the format that was asked for.
    pub(super) rendered: String,
}

impl Reported {
    /// Equal where several files lead to the same fault, as those that share an include do.
    pub(super) fn identity(&self) -> (&Fingerprint, u32, Span, &str) {
        (&self.fingerprint, self.line, self.span, &self.message)
    }
}

/// One analysis of the file, with the target's name where several were asked for.
pub(super) struct Build {
    pub(super) target: Option<String>,
    pub(super) analysis: Analysis,
}

/// Merges the diagnostics of several builds. One that only some builds have gets the names of their targets added.
/// Fingerprints name files relative to `root`.
pub(super) fn reports(
    builds: &[Build],
    lowest: Severity,
    root: &Path,
    check_fixes: impl Fn(&Build, &mut [Diagnostic]),
    render: impl Fn(&Analysis, &Diagnostic) -> String + Sync,
) -> Vec<Reported> {
    let mut merged: Vec<(String, &Analysis, Diagnostic, Vec<String>)> = Vec::new();
    let mut positions = HashMap::new();
    for build @ Build { target, analysis } in builds {
        let mut names: HashMap<FileId, String> = HashMap::new();
        let mut diagnostics = analysis.diagnostics_of_all_files();
        diagnostics.retain(|found| found.severity <= lowest);
        check_fixes(build, &mut diagnostics);
        for diagnostic in diagnostics {
            let at = diagnostic.location;
            let file = names.entry(at.file).or_insert_with(|| name_from(root, analysis, at.file)).clone();
            let key = (file.clone(), at.line, at.span, diagnostic.code.name, diagnostic.message.clone());
            let position = *positions.entry(key).or_insert_with(|| {
                merged.push((file, analysis, diagnostic, Vec::new()));
                merged.len() - 1
            });
            merged[position].3.extend(target.clone());
        }
    }
    merged.sort_by_key(|(_, _, Diagnostic { location, .. }, _)| (location.file, location.line, location.span.start));
    let finish = |(file, analysis, mut diagnostic, targets): (String, &Analysis, Diagnostic, Vec<String>)| {
        if (1..builds.len()).contains(&targets.len()) {
            diagnostic.message += &format!(" [on {}]", list(targets, "and"));
        }
        Reported {
            severity: diagnostic.severity,
            fingerprint: Fingerprint::of(analysis, &diagnostic, file),
            line: diagnostic.location.line,
            span: diagnostic.location.span,
            rendered: render(analysis, &diagnostic),
            message: diagnostic.message,
        }
    };
    merged.into_par_iter().map(finish).collect()
}
