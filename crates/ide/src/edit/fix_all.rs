//! Applies the preferred fixes of one file's errors and warnings until none is left.

use amdgcn_analysis::{Analysis, Diagnostic, Fix};
use amdgcn_assembler::{Dialect, Document, FileId, Severity};
use rustc_hash::FxHashSet;

use crate::edit::checker::{Checker, Depth, same_file};
use crate::edit::fix::FileReport;
use crate::edit::rewrite::{LineMap, Rewrite};

/// Bounds the work where many fixes fail their check, each of which takes a few trials to single out.
const MOST_TRIALS: usize = 200;

/// A file after some rounds of edits.
pub struct Fixed {
    /// From the text before the first round.
    pub rewrite: Rewrite,
    /// Of the result.
    pub analysis: Analysis,
    /// How many diagnostics were mended.
    pub count: usize,
    pub(crate) original: Document,
}

impl Fixed {
    pub(crate) fn unchanged(analysis: &Analysis, file: FileId) -> Fixed {
        let original = analysis.file(file).document.clone();
        Fixed { rewrite: Rewrite::default(), analysis: analysis.clone(), count: 0, original }
    }

    pub(crate) fn advance(&mut self, rewrite: &Rewrite, analysis: Analysis) {
        self.rewrite.extend(&self.original, rewrite);
        self.analysis = analysis;
    }
}

impl Checker<'_> {
    /// It changes no other file than `file`. Hints are left alone, since their fixes cost speed or are a matter of taste.
    pub fn fix_all(&mut self, analysis: &Analysis, file: FileId) -> Fixed {
        let mut fixed = Fixed::unchanged(analysis, file);
        // A listing is a record of code that was built elsewhere.
        if analysis.dialect() != Dialect::Listing {
            self.fix_further(&mut fixed, file, Depth::Lints, |_| true);
        }
        fixed
    }

    pub(crate) fn fix_further(
        &mut self,
        fixed: &mut Fixed,
        mut file: FileId,
        depth: Depth,
        is_wanted: fn(&Diagnostic) -> bool,
    ) {
        let mut refused: FxHashSet<(u32, String)> = FxHashSet::default();
        let mut trials = 0;
        while trials < MOST_TRIALS {
            let lines = LineMap::of(&fixed.rewrite);
            let name = |found: &Diagnostic, fix: &Fix| (lines.old_line(found.location.line), fix.title.clone());
            let report = FileReport::of(&fixed.analysis, file);
            let fixable =
                report.diagnostics.iter().filter(|found| found.severity <= Severity::Warning && is_wanted(found));
            let fixable = fixable.filter_map(|found| Some((found, preferred_fix(found, file)?)));
            let batch = batch_of(fixable.filter(|(found, fix)| !refused.contains(&name(found, fix))).collect());
            let mut parts = if batch.is_empty() { return } else { vec![&batch[..]] };
            let mut success = None;
            while let Some(part) = parts.pop().filter(|_| success.is_none() && trials < MOST_TRIALS) {
                trials += 1;
                let mended = Vec::from_iter(part.iter().map(|(found, _)| *found));
                let mut edits = Vec::from_iter(part.iter().flat_map(|(_, fix)| fix.edits.clone()));
                let trial = self.try_fixes(&report, &mended, &mut edits, true, depth).ok();
                match (trial.filter(|trial| trial.rewrites.keys().eq([&file])), part) {
                    (Some(mut trial), _) => {
                        success = trial.rewrites.remove(&file).map(|rewrite| (rewrite, trial.after, part.len()));
                    }
                    (None, [(found, fix)]) => _ = refused.insert(name(found, fix)),
                    (None, _) => parts.extend([&part[part.len() / 2..], &part[..part.len() / 2]]),
                }
            }
            if let Some((rewrite, after, count)) = success {
                file = same_file(&fixed.analysis, file, &after).expect("its report was compared");
                fixed.advance(&rewrite, after);
                fixed.count += count;
            }
        }
    }
}

/// Between two preferred fixes, a person has to choose.
fn preferred_fix(diagnostic: &Diagnostic, file: FileId) -> Option<&Fix> {
    let mut preferred = diagnostic.fixes.iter().filter(|fix| fix.preferred);
    let fix = preferred.next().filter(|_| preferred.next().is_none())?;
    fix.edits.iter().all(|edit| edit.location.file == file).then_some(fix)
}

/// Fixes that can go in together: one for each line. Errors go first and alone, since a line that does not assemble
/// has no size, and so hides where a numeric branch leads.
fn batch_of<'a>(mut fixes: Vec<(&'a Diagnostic, &'a Fix)>) -> Vec<(&'a Diagnostic, &'a Fix)> {
    let worst = fixes.iter().map(|(diagnostic, _)| diagnostic.severity).min();
    let mut taken = FxHashSet::default();
    fixes.retain(|(diagnostic, fix)| {
        let lines = fix.edits.iter().map(|edit| edit.location.line);
        let fits = Some(diagnostic.severity) == worst && !lines.clone().any(|line| taken.contains(&line));
        taken.extend(lines.filter(|_| fits));
        fits
    });
    fixes
}
