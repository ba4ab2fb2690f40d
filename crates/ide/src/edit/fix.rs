//! Checks the fixes of diagnostics.

use std::cell::LazyCell;

use amdgcn_analysis::{Analysis, Diagnostic, Edit, Fix};
use amdgcn_assembler::{FileId, FrameKind, Location, Program, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Refusal;
use crate::edit::checker::{Checker, Depth, Trial, same_file};
use crate::edit::distance::distances;

/// How many expanded statements may be assembled again for one list of fixes.
const TRIAL_BUDGET: usize = 2_000_000;

/// How many fixes of this build can be checked without a wait that a person would mind.
pub fn affordable_trials(analysis: &Analysis) -> usize {
    (TRIAL_BUDGET / analysis.items().len().max(1)).clamp(4, 256)
}

/// All diagnostics of one file. Putting them into words costs as much as a trial, so the trials share them.
pub(crate) struct FileReport<'a> {
    analysis: &'a Analysis,
    file: FileId,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl FileReport<'_> {
    pub(crate) fn of(analysis: &Analysis, file: FileId) -> FileReport<'_> {
        FileReport { analysis, file, diagnostics: analysis.report(file, usize::MAX).diagnostics }
    }
}

impl Checker<'_> {
    /// Those of a diagnostic's fixes that work, each with the numeric branches that it has to adjust. `file` is the
    /// one whose report holds the diagnostic. A fix may be in a macro's body in another file.
    pub fn fixes(&mut self, analysis: &Analysis, file: FileId, diagnostic: &Diagnostic) -> Vec<Fix> {
        let elsewhere = if diagnostic.fixes.is_empty() { fixes_in_include(analysis, diagnostic) } else { Vec::new() };
        let fixes = diagnostic.fixes.iter().chain(&elsewhere);
        let is_lint = analysis.lint_findings().iter().any(|finding| finding.code.name == diagnostic.code.name);
        let depth = if is_lint || diagnostic.severity != Severity::Error { Depth::Lints } else { Depth::Bytes };
        let before = LazyCell::new(|| FileReport::of(analysis, file));
        fixes.filter_map(|fix| self.checked(&before, diagnostic, fix, depth)).collect()
    }

    fn checked(&mut self, before: &FileReport, diagnostic: &Diagnostic, fix: &Fix, depth: Depth) -> Option<Fix> {
        let mut edits = fix.edits.clone();
        self.try_fixes(before, &[diagnostic], &mut edits, fix.preferred, depth).ok()?;
        let title = match edits.len() - fix.edits.len() {
            0 => fix.title.clone(),
            1 => format!("{}, and adjust 1 numeric branch", fix.title),
            count => format!("{}, and adjust {count} numeric branches", fix.title),
        };
        edits.sort_by_key(|Edit { location, .. }| (location.file, location.line, location.span.start));
        Some(Fix { title, preferred: fix.preferred, edits })
    }

    /// For a long list that is only printed. A fix has been tried on its own line already, so only those that reach
    /// further are assembled, without the lints: the ones in a body, and the ones in code with numeric branches.
    pub fn check_far_reaching_fixes(&mut self, analysis: &Analysis, diagnostics: &mut [Diagnostic]) {
        if diagnostics.iter().all(|diagnostic| diagnostic.fixes.is_empty()) {
            return;
        }
        let program = analysis.program();
        let has_distances = !distances(program).is_empty();
        let bodies = lines_in_bodies(program);
        let reaches_far = |Edit { location, .. }: &Edit| {
            has_distances || !location.span.is_empty() && bodies.contains(&(location.file, location.line))
        };
        let mut trials_left = affordable_trials(analysis);
        let mut reports = FxHashMap::default();
        let mut worst_first = Vec::from_iter(diagnostics);
        worst_first.sort_by_key(|diagnostic| diagnostic.severity);
        for diagnostic in worst_first {
            let fixes = std::mem::take(&mut diagnostic.fixes).into_iter().filter_map(|fix| {
                if !fix.edits.iter().any(reaches_far) {
                    return Some(fix);
                }
                trials_left = trials_left.checked_sub(1)?;
                let file = diagnostic.location.file;
                let before = reports.entry(file).or_insert_with(|| FileReport::of(analysis, file));
                self.checked(before, diagnostic, &fix, Depth::Bytes)
            });
            diagnostic.fixes = fixes.collect();
        }
    }

    /// Refuses edits to a shared include that would give this build another error or warning, or move a branch.
    pub fn check_harmless(&mut self, analysis: &Analysis, edits: &[Edit]) -> Result<(), Refusal> {
        let mut adjusted = edits.to_vec();
        let trial = self.try_keeping_distances(analysis, &mut adjusted)?;
        if adjusted.len() > edits.len() {
            return Err("That would move the target of a numeric branch.".into());
        }
        let before = self.try_edits(analysis, &[])?.after;
        [&before, &trial.after].into_iter().for_each(|analysis| self.deepen(analysis, Depth::Lints));
        trial.adds_no_fault(&before.diagnostics(), &trial.after.diagnostics(), &[], Severity::Warning)
    }

    /// Tries edits that are meant to remove the `mended` diagnostics of the `report`.
    pub(crate) fn try_fixes<'b>(
        &mut self,
        report: &FileReport<'b>,
        mended: &[&Diagnostic],
        edits: &mut Vec<Edit>,
        is_preferred: bool,
        depth: Depth,
    ) -> Result<Trial<'b>, Refusal> {
        let &FileReport { analysis: before, file, diagnostics: ref old } = report;
        let trial = self.try_keeping_distances(before, edits)?;
        self.deepen(&trial.after, depth);
        let new_file = same_file(before, file, &trial.after).ok_or("The file would no longer be included.")?;
        let new = FileReport::of(&trial.after, new_file).diagnostics;
        trial.removes(old, &new, mended)?;
        // The lints see nothing of a line with an error, so mending it may bring a warning to light.
        let mends_error = mended.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        let least_fault = if is_preferred && !mends_error { Severity::Warning } else { Severity::Error };
        trial.adds_no_fault(old, &new, mended, least_fault)?;
        if file != FileId::MAIN && !mends_error {
            trial.adds_no_fault(&before.diagnostics(), &trial.after.diagnostics(), &[], least_fault)?;
        }
        Ok(trial)
    }
}

impl Trial<'_> {
    fn removes(&self, old: &[Diagnostic], new: &[Diagnostic], mended: &[&Diagnostic]) -> Result<(), Refusal> {
        // A line has one error at a time, and the next may have the same code. A lint's words change with distances.
        let key = |found: &Diagnostic, line: Option<(FileId, u32)>| {
            (line, found.code.name, (found.severity == Severity::Error).then(|| found.message.clone()))
        };
        let old_key = |found: &Diagnostic| key(found, Some((found.location.file, found.location.line)));
        let mut fewer: FxHashMap<_, isize> = Default::default();
        old.iter().for_each(|found| *fewer.entry(old_key(found)).or_default() += 1);
        for found in new {
            *fewer.entry(key(found, self.old_line(found.location.file, found.location.line))).or_default() -= 1;
        }
        match mended.iter().find(|found| fewer.get(&old_key(found)).is_none_or(|fewer| *fewer <= 0)) {
            Some(left) => Err(format!("The diagnostic would stay: {}.", left.message)),
            None => Ok(()),
        }
    }

    fn adds_no_fault(
        &self,
        old: &[Diagnostic],
        new: &[Diagnostic],
        mended: &[&Diagnostic],
        least_fault: Severity,
    ) -> Result<(), Refusal> {
        let was_hidden = |found: &Diagnostic| {
            let Some((file, line)) = self.old_line(found.location.file, found.location.line) else { return false };
            let is_here = |place: Location| (place.file, place.line) == (file, line);
            mended.iter().any(|mended| match mended.severity {
                Severity::Error => {
                    is_here(mended.location) || share_a_block(self.before.program(), mended.location, file, line)
                }
                // One diagnostic may stand for several places, and then moves on to the next of them.
                _ => mended.code == found.code && mended.related.iter().any(|note| is_here(note.location)),
            })
        };
        match self.added(old, new).find(|found| found.severity <= least_fault && !was_hidden(found)) {
            Some(found) => Err(format!("That would break {}: {}.", self.old_line_name(found.location), found.message)),
            None => Ok(()),
        }
    }
}

/// The rules between the fields of a descriptor or of metadata are checked only once each field is right.
fn share_a_block(program: &Program, place: Location, file: FileId, line: u32) -> bool {
    program.blocks().iter().any(|block| {
        let lines = block.header.line..=block.end.unwrap_or(block.header).line;
        [(place.file, place.line), (file, line)]
            .iter()
            .all(|(file, line)| *file == program.frame(block.header.frame).file && lines.contains(line))
    })
}

/// The lines of macros and repeats that emit something.
fn lines_in_bodies(program: &Program) -> FxHashSet<(FileId, u32)> {
    let runs = program.items().iter().map(|item| (program.frame(item.origin.frame), item.origin.line));
    runs.filter(|(frame, _)| frame.kind != FrameKind::File).map(|(frame, line)| (frame.file, line)).collect()
}

/// A report has fixes only in its own file. The first note of a diagnostic leads to the statement at fault.
fn fixes_in_include(analysis: &Analysis, diagnostic: &Diagnostic) -> Vec<Fix> {
    let elsewhere = diagnostic.related.first().map(|note| note.location);
    let Some(place) = elsewhere.filter(|place| place.file != diagnostic.location.file) else { return Vec::new() };
    let name = analysis.file(place.file).path.as_deref().and_then(|path| path.file_name()).unwrap_or_default();
    let is_there = |fix: &Fix| fix.edits.iter().any(|edit| edit.location.line == place.line);
    let twins = analysis.report(place.file, usize::MAX).diagnostics.into_iter();
    let twin = twins.filter(|twin| twin.code == diagnostic.code).find(|twin| twin.fixes.iter().any(is_there));
    let fixes = twin.into_iter().flat_map(|twin| twin.fixes);
    fixes.map(|fix| Fix { title: format!("{} in `{}`", fix.title, name.display()), ..fix }).collect()
}
