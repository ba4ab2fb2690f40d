//! Applies the preferred fixes of one file's errors and warnings until none is left.

use amdgcn_analysis::{Analysis, Diagnostic, Fix};
use amdgcn_assembler::{Dialect, Document, FileId, Severity};
use rustc_hash::FxHashSet;

use crate::edit::checker::{Checker, Depth, same_file};
use crate::edit::distance::Effect;
use crate::edit::fix::{Failure, Unfixed, effects, is_insertion};
use crate::edit::rewrite::{LineMap, Rewrite};

/// Bounds the work where many fixes fail their check, each of which takes a few trials to single out.
const MOST_TRIALS: usize = 200;

/// A diagnostic with its one preferred fix.
type Candidate<'a> = (&'a Diagnostic, &'a Fix);

/// A file after some rounds of edits.
pub struct Fixed {
    /// Leads from the text before the first round to the result.
    pub rewrite: Rewrite,
    /// The analysis of the result.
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
    /// Fixes the errors and warnings of `file`, and changes no other file. Hints are left alone, since their fixes
    /// cost speed or are a matter of taste.
    pub fn fix_all(&mut self, analysis: &Analysis, file: FileId) -> Fixed {
        let mut fixed = Fixed::unchanged(analysis, file);
        // A listing is a record of code that was built elsewhere.
        if analysis.dialect() != Dialect::Listing {
            self.fix_further(&mut fixed, file, Depth::Lints, |_| true);
        }
        fixed
    }

    /// Adds rounds of fixes to `fixed`, for the diagnostics that are wanted.
    pub(crate) fn fix_further(
        &mut self,
        fixed: &mut Fixed,
        mut file: FileId,
        depth: Depth,
        is_wanted: fn(&Diagnostic) -> bool,
    ) {
        let mut refused: FxHashSet<(u32, String)> = FxHashSet::default();
        let mut trials = 0;
        while trials < MOST_TRIALS && self.cancellation.check().is_ok() {
            let lines = LineMap::of(&fixed.rewrite);
            let name = |(found, fix): &Candidate| (lines.old_line(found.location.line), fix.title.clone());
            let before = Unfixed::of(&fixed.analysis, file);
            let faults = before.diagnostics().iter().filter(|it| it.severity <= Severity::Warning && is_wanted(it));
            let mut candidates = Vec::from_iter(faults.filter_map(|found| Some((found, preferred_fix(found, file)?))));
            candidates.retain(|candidate| !refused.contains(&name(candidate)));
            let mut effects = effects(&before.survey, candidates.iter().map(|(_, fix)| *fix)).into_iter();
            candidates.retain(|(_, fix)| effects.next() != Some(Effect::Breaks) || !is_insertion(fix));
            let mut parts = if candidates.is_empty() { return } else { vec![batch_of(candidates)] };
            let mut success = None;
            // A batch that fails is halved until a part of it works, or the fix at fault stands alone.
            while success.is_none()
                && trials < MOST_TRIALS
                && self.cancellation.check().is_ok()
                && let Some(mut part) = parts.pop()
            {
                trials += 1;
                match self.try_together(&before, &part, file, depth) {
                    Ok((rewrite, after)) => success = Some((rewrite, after, part.len())),
                    Err(Failure::Stay(staying)) => {
                        refused.extend(staying.into_iter().rev().map(|index| name(&part.remove(index))));
                        parts.extend((!part.is_empty()).then_some(part));
                    }
                    Err(_) if part.len() == 1 => _ = refused.insert(name(&part[0])),
                    Err(_) => parts.extend([part.split_off(part.len() / 2), part]),
                }
            }
            if let Some((rewrite, after, count)) = success {
                file = same_file(&fixed.analysis, file, &after).expect("its report was compared");
                fixed.advance(&rewrite, after);
                fixed.count += count;
            }
        }
    }

    fn try_together(
        &mut self,
        before: &Unfixed,
        fixes: &[Candidate],
        file: FileId,
        depth: Depth,
    ) -> Result<(Rewrite, Analysis), Failure> {
        let mut edits = Vec::from_iter(fixes.iter().flat_map(|(_, fix)| fix.edits.clone()));
        let trial = self.try_keeping_distances(&before.survey, &mut edits)?;
        if !trial.rewrites.keys().eq([&file]) {
            return Err(Failure::Other("A number in another file would have to change.".into()));
        }
        let mut trial =
            self.judge(before, trial, &Vec::from_iter(fixes.iter().map(|(found, _)| *found)), true, depth)?;
        Ok((trial.rewrites.remove(&file).unwrap_or_default(), trial.after))
    }
}

/// `None` also where there are two preferred fixes, since a person has to choose between them.
fn preferred_fix(diagnostic: &Diagnostic, file: FileId) -> Option<&Fix> {
    let mut preferred = diagnostic.fixes.iter().filter(|fix| fix.preferred);
    let fix = preferred.next().filter(|_| preferred.next().is_none())?;
    fix.edits.iter().all(|edit| edit.location.file == file).then_some(fix)
}

/// Fixes that can go in together: one for each line. Errors go first and alone, since a line that does not assemble
/// has no size, and so hides where a numeric branch leads.
fn batch_of(mut fixes: Vec<Candidate>) -> Vec<Candidate> {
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
