//! Checks the fixes of diagnostics.

use std::cell::{LazyCell, OnceCell};

use amdgcn_analysis::{Analysis, Diagnostic, Edit, Fix};
use amdgcn_assembler::{FileId, FrameKind, Location, Program, Severity, tokens_of};
use amdgcn_syntax::NoSymbols;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Refusal;
use crate::edit::checker::{Checker, Depth, Trial, same_file};
use crate::edit::distance::{Effect, Survey};

/// How many expanded statements may be assembled again for one list of fixes.
const TRIAL_BUDGET: usize = 2_000_000;

/// How many fixes of this build can be checked without a wait that a person would mind.
pub fn affordable_trials(analysis: &Analysis) -> usize {
    (TRIAL_BUDGET / analysis.items().len().max(1)).clamp(4, 256)
}

/// Who reads the list of fixes that `check` prints.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Person,
    /// A program may apply the edits as they are, so its edits include the numbers that have to be adjusted.
    Program,
}

/// One file of a build before its fixes. Its survey and its diagnostics each cost as much as a trial, so all fixes of
/// the file share them.
pub(crate) struct Unfixed<'a> {
    pub(crate) survey: Survey<'a>,
    file: FileId,
    diagnostics: OnceCell<Vec<Diagnostic>>,
}

impl<'a> Unfixed<'a> {
    pub(crate) fn of(analysis: &'a Analysis, file: FileId) -> Unfixed<'a> {
        Unfixed { survey: Survey::of(analysis), file, diagnostics: OnceCell::new() }
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics.get_or_init(|| self.survey.analysis.report(self.file, usize::MAX).diagnostics)
    }
}

/// The fixes of some diagnostics of one file that may work, by diagnostic. Nothing is assembled for them, so each has to
/// pass [`Checker::fix`] before it is applied. A fix may be in a macro's body in another file.
pub fn proposed_fixes(analysis: &Analysis, diagnostics: &[&Diagnostic]) -> Vec<Vec<Fix>> {
    let fixes_of = |diagnostic: &&Diagnostic| match diagnostic.fixes.is_empty() {
        true => fixes_in_include(analysis, diagnostic),
        false => diagnostic.fixes.clone(),
    };
    let mut proposed = Vec::from_iter(diagnostics.iter().map(fixes_of));
    if proposed.iter().flatten().any(is_insertion) {
        let mut effects = effects(&Survey::of(analysis), proposed.iter().flatten()).into_iter();
        for fixes in &mut proposed {
            fixes.retain(|fix| effects.next() != Some(Effect::Breaks) || !is_insertion(fix));
        }
    }
    proposed
}

/// What each fix would do to the addresses if it changed the size of its lines.
pub(crate) fn effects<'f>(survey: &Survey, fixes: impl Iterator<Item = &'f Fix> + Clone) -> Vec<Effect> {
    if survey.is_empty() {
        return fixes.map(|_| Effect::Harmless).collect();
    }
    let lines = |fix: &'f Fix| fix.edits.iter().map(|edit| (edit.location.file, edit.location.line));
    let positions = survey.positions_of(fixes.clone().flat_map(lines));
    let effect = |fix: &'f Fix| {
        let mut grown = Vec::from_iter(lines(fix).flat_map(|line| &positions[&line]).copied());
        grown.sort_unstable();
        survey.effect(&grown)
    };
    fixes.map(effect).collect()
}

/// Whether all that a fix does is to add whole lines.
pub(crate) fn is_insertion(fix: &Fix) -> bool {
    fix.edits.iter().all(adds_lines)
}

fn adds_lines(edit: &Edit) -> bool {
    edit.location.span.is_empty() && edit.text.trim_end_matches([' ', '\t']).ends_with('\n')
}

/// Whether the edits only add waits and padding. Those name no register, so they give no lint anything new to find.
fn only_waits(program: &Program, edits: &[Edit]) -> bool {
    let is_idle = |line: &str| {
        let instruction = amdgcn_isa::assemble(line, &tokens_of(line), program.target(), &mut NoSymbols);
        instruction.is_ok_and(|it| it.control().falls_through() && it.accesses().all(|access| access.role.is_none()))
    };
    let mut lines = edits.iter().flat_map(|edit| edit.text.lines()).map(str::trim).filter(|line| !line.is_empty());
    edits.iter().all(adds_lines) && lines.all(is_idle)
}

impl Checker<'_> {
    /// Tries a proposed fix, and adds the edits to the numbers that it has to adjust. `file` is the one whose report
    /// holds the diagnostic.
    pub fn fix(
        &mut self,
        analysis: &Analysis,
        file: FileId,
        diagnostic: &Diagnostic,
        fix: &Fix,
    ) -> Result<Fix, Refusal> {
        let is_lint = analysis.lint_findings().iter().any(|finding| finding.code.name == diagnostic.code.name);
        let needs_lints = is_lint || diagnostic.severity != Severity::Error;
        let depth =
            if needs_lints && !only_waits(analysis.program(), &fix.edits) { Depth::Lints } else { Depth::Bytes };
        self.checked(&Unfixed::of(analysis, file), diagnostic, fix, depth)
    }

    fn checked(&mut self, before: &Unfixed, diagnostic: &Diagnostic, fix: &Fix, depth: Depth) -> Result<Fix, Refusal> {
        let mut edits = fix.edits.clone();
        let trial = self.try_keeping_distances(&before.survey, &mut edits)?;
        if diagnostic.severity == Severity::Error || !trial.only_adds_waits(&fix.edits) {
            self.judge(before, trial, &[diagnostic], fix.preferred, depth).map_err(Failure::into_refusal)?;
        }
        let title = match edits.len() - fix.edits.len() {
            0 => fix.title.clone(),
            1 => format!("{}, and adjust 1 offset", fix.title),
            count => format!("{}, and adjust {count} offsets", fix.title),
        };
        edits.sort_by_key(|Edit { location, .. }| (location.file, location.line, location.span.start));
        Ok(Fix { title, preferred: fix.preferred, edits })
    }

    /// Removes the fixes that do not work from a long list that is only printed. Each fix has been tried on its own line
    /// already, so only those are assembled that rewrite a macro's body or may move a target, and none is linted.
    pub fn check_far_reaching_fixes(&mut self, analysis: &Analysis, diagnostics: &mut [Diagnostic], reader: Reader) {
        if diagnostics.iter().all(|diagnostic| diagnostic.fixes.is_empty()) {
            return;
        }
        let mut worst_first = Vec::from_iter(diagnostics);
        worst_first.sort_by_key(|diagnostic| diagnostic.severity);
        let main = Unfixed::of(analysis, FileId::MAIN);
        let mut effects = effects(&main.survey, worst_first.iter().flat_map(|found| &found.fixes)).into_iter();
        let bodies = LazyCell::new(|| lines_in_bodies(analysis.program()));
        let is_in_body = |Edit { location, .. }: &Edit| bodies.contains(&(location.file, location.line));
        let (mut trials_left, mut includes) = (affordable_trials(analysis), FxHashMap::default());
        for diagnostic in worst_first {
            let fixes = std::mem::take(&mut diagnostic.fixes).into_iter().zip(effects.by_ref());
            let fixes = fixes.filter_map(|(fix, effect)| {
                match (effect, is_insertion(&fix)) {
                    (Effect::Harmless, true) => return Some(fix),
                    (Effect::Harmless, false) if !fix.edits.iter().any(is_in_body) => return Some(fix),
                    (Effect::Breaks, true) => return None,
                    (Effect::MovesTargets, true) if reader == Reader::Person => {
                        let title = format!("{}, and adjust the offsets that cross it, as `--fix` does", fix.title);
                        return Some(Fix { title, ..fix });
                    }
                    _ => trials_left = trials_left.checked_sub(1)?,
                }
                let before = match diagnostic.location.file {
                    FileId::MAIN => &main,
                    file => includes.entry(file).or_insert_with(|| Unfixed::of(analysis, file)),
                };
                self.checked(before, diagnostic, &fix, Depth::Bytes).ok()
            });
            diagnostic.fixes = fixes.collect();
        }
    }

    /// Refuses edits to a shared include that would give this build another error or warning, or move a target.
    pub fn check_harmless(&mut self, analysis: &Analysis, edits: &[Edit]) -> Result<(), Refusal> {
        let mut adjusted = edits.to_vec();
        let trial = self.try_keeping_distances(&Survey::of(analysis), &mut adjusted)?;
        if adjusted.len() > edits.len() {
            return Err("That would move the target of a number.".into());
        }
        let (old, new) = (analysis.target().processor(), trial.after.target().processor());
        if old != new {
            return Err(format!("It names no target, and its code would then suggest {new} in place of {old}."));
        }
        if trial.only_adds_waits(edits) { Ok(()) } else { self.check_adds_no_fault(&trial) }
    }

    /// Lints the build before and after a trial, and refuses a new error or warning.
    pub(crate) fn check_adds_no_fault(&mut self, trial: &Trial) -> Result<(), Refusal> {
        let before = self.try_edits(trial.before, &[])?.after;
        let before = self.deepened(before, Depth::Lints)?.diagnostics();
        let after = self.deepened(trial.after.clone(), Depth::Lints)?.diagnostics();
        trial.adds_no_fault(&before, &after, &[], Severity::Warning)
    }

    /// Judges the trial of edits that are meant to remove the `mended` diagnostics.
    pub(crate) fn judge<'b>(
        &mut self,
        before: &Unfixed<'b>,
        mut trial: Trial<'b>,
        mended: &[&Diagnostic],
        is_preferred: bool,
        depth: Depth,
    ) -> Result<Trial<'b>, Failure> {
        trial.after = self.deepened(trial.after, depth)?;
        let new_file = same_file(trial.before, before.file, &trial.after);
        let new_file = new_file.ok_or_else(|| Refusal::from("The file would no longer be included."))?;
        let (old, new) = (before.diagnostics(), trial.after.report(new_file, usize::MAX).diagnostics);
        let stay = trial.staying(old, &new, mended);
        if !stay.is_empty() {
            return Err(Failure::Stay(stay));
        }
        // The lints see nothing of a line with an error, so mending it may bring a warning to light.
        let mends_error = mended.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        let least_fault = if is_preferred && !mends_error { Severity::Warning } else { Severity::Error };
        trial.adds_no_fault(old, &new, mended, least_fault)?;
        if before.file != FileId::MAIN && !mends_error {
            trial.adds_no_fault(&trial.before.diagnostics(), &trial.after.diagnostics(), &[], least_fault)?;
        }
        Ok(trial)
    }
}

/// Why some fixes do not work together.
pub(crate) enum Failure {
    /// The diagnostics at these positions in the list of fixes are still there.
    Stay(Vec<usize>),
    Other(Refusal),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        Failure::Other(refusal)
    }
}

impl Failure {
    fn into_refusal(self) -> Refusal {
        match self {
            Failure::Stay(_) => "The diagnostic would stay.".into(),
            Failure::Other(refusal) => refusal,
        }
    }
}

impl Trial<'_> {
    /// Whether the tried edits are waits or padding that the assembler takes without a complaint, so that the lints,
    /// which cost many times as much, need not run.
    fn only_adds_waits(&self, edits: &[Edit]) -> bool {
        let complaints = |program: &Program| (program.findings().len(), program.failures().count());
        only_waits(self.before.program(), edits)
            && complaints(self.before.program()) == complaints(self.after.program())
    }

    /// The positions among `mended` of the diagnostics that the edit has not removed.
    fn staying(&self, old: &[Diagnostic], new: &[Diagnostic], mended: &[&Diagnostic]) -> Vec<usize> {
        // A line shows one error at a time and the next may have the same code, so errors are told apart by their message.
        // Warnings are not, since their messages count instructions, and an edit changes those counts.
        let key = |found: &Diagnostic, line: Option<(FileId, u32)>| {
            (line, found.code.name, (found.severity == Severity::Error).then(|| found.message.clone()))
        };
        let old_key = |found: &Diagnostic| key(found, Some((found.location.file, found.location.line)));
        let mut fewer: FxHashMap<_, isize> = Default::default();
        old.iter().for_each(|found| *fewer.entry(old_key(found)).or_default() += 1);
        for found in new {
            *fewer.entry(key(found, self.old_line(found.location.file, found.location.line))).or_default() -= 1;
        }
        (0..mended.len()).filter(|&index| fewer.get(&old_key(mended[index])).is_none_or(|fewer| *fewer <= 0)).collect()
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
