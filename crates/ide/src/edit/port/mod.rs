//! Rewrites a file for another processor. `isa` proposes a counterpart for each instruction, which is carried over only
//! if the two formulas agree. The lints then find the waits and the padding that the new target needs.

mod comparison;
mod counterpart;
mod descriptors;
mod entry;
#[cfg(test)]
mod equality_tests;
mod instructions;
mod quiet;
#[cfg(test)]
mod renaming_tests;
mod surroundings;
mod target_names;
mod unseen;

use std::collections::BTreeMap;

use amdgcn_analysis::{Analysis, Diagnostic, Edit};
use amdgcn_assembler::{Dialect, FileId, FrameKind, Location, Origin, Program, Severity, TargetSetting};
use amdgcn_isa::Target;
use rustc_hash::FxHashSet;

pub use target_names::names_target;

use crate::Refusal;
use crate::edit::checker::{Checker, Depth, line_name, same_file};
use crate::edit::distance::Survey;
use crate::edit::fix_all::Fixed;
use crate::edit::rewrite::{LineMap, Rewrite};

/// The warnings whose fixes belong to a port.
const MENDED_CODES: [&str; 3] = ["missing-wait", "hazard", "descriptor-mismatch"];

/// Where a file is ported to.
#[derive(Clone, Debug)]
pub struct Destination {
    /// A processor, or a target id with its features.
    pub id: String,
    /// Without one, the file keeps its own where the processor has that.
    pub wave_size: Option<u8>,
}

pub struct Ported {
    /// The changes to the main file. Its includes stay as they are.
    pub rewrite: Rewrite,
    /// The analysis of the result, on the new target.
    pub analysis: Analysis,
    /// In the order of their lines.
    pub leftovers: Vec<Leftover>,
}

impl Ported {
    /// Whether nothing is left that could change a result.
    pub fn is_finished(&self) -> bool {
        self.leftovers.iter().all(|left| left.weight == Weight::Note)
    }
}

/// Something that a person has to do, or should know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leftover {
    /// A file of [`Ported::analysis`], and a line of the ported text.
    pub file: FileId,
    pub line: u32,
    pub weight: Weight,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// The new code may not assemble, or may give another result.
    Unfinished,
    Note,
}

/// What a [`Leftover`] says, before the line that it concerns is known in the ported text.
#[derive(Clone, Debug)]
struct Remark {
    weight: Weight,
    words: String,
    /// Whether the remark is listed only on the first line that it concerns.
    is_said_once: bool,
}

impl Remark {
    fn unfinished(words: String) -> Remark {
        Remark { weight: Weight::Unfinished, words, is_said_once: false }
    }

    fn note(words: String) -> Remark {
        Remark { weight: Weight::Note, words, is_said_once: false }
    }

    fn once(self) -> Remark {
        Remark { is_said_once: true, ..self }
    }
}

/// One round of edits to the main file, and what they leave undone.
#[derive(Default)]
struct Round {
    /// By line and columns. The runs of a line in a body give the same edits.
    edits: BTreeMap<(u32, u32, u32), Edit>,
    remarks: Vec<(Location, Remark)>,
    said_once: FxHashSet<String>,
}

fn key(location: Location) -> (u32, u32, u32) {
    (location.line, location.span.start, location.span.end)
}

impl Round {
    fn add(&mut self, edit: Edit) {
        self.edits.insert(key(edit.location), edit);
    }

    /// What an earlier edit has put in this place.
    fn text_at(&self, location: Location) -> &str {
        self.edits.get(&key(location)).map_or("", |edit| &edit.text)
    }

    /// Keeps what an earlier edit has put in the same place, after the new text.
    fn add_before(&mut self, edit: Edit) {
        self.add(Edit { text: format!("{}{}", edit.text, self.text_at(edit.location)), ..edit });
    }

    /// Adds an edit, or lists `wish` for a person if the text is in an include or comes from a macro's argument.
    fn add_or_ask(&mut self, program: &Program, origin: Origin, edit: Option<Edit>, wish: impl FnOnce() -> String) {
        match edit.filter(|edit| edit.location.file == FileId::MAIN) {
            Some(edit) => self.add(edit),
            None => self.remark(program, origin, Remark::unfinished(wish())),
        }
    }

    fn remark(&mut self, program: &Program, origin: Origin, remark: Remark) {
        if !remark.is_said_once || self.said_once.insert(remark.words.clone()) {
            self.remarks.push((program.locate(origin, None), remark));
        }
    }
}

/// The port so far.
struct Draft<'a> {
    source: &'a Analysis,
    fixed: Fixed,
    /// Each has its file and line in `source`, since the lines of the new text move with each round.
    remarks: Vec<(FileId, u32, Remark)>,
}

impl Checker<'_> {
    /// Ports the main file. This changes the checker's options to those of the new target.
    pub fn port(&mut self, source: &Analysis, destination: &Destination) -> Result<Ported, Refusal> {
        let to = new_target(source, destination)?;
        let id = target_names::new_id(source.target_choice(), &destination.id, &to);
        let mut draft = Draft { source, fixed: Fixed::unchanged(source, FileId::MAIN), remarks: Vec::new() };
        // Labels keep branches right whatever sizes the new instructions have, and wherever some do not assemble.
        let mut round = Round::default();
        self.label_branches(source, FileId::MAIN, 0..u32::MAX).into_iter().flatten().for_each(|edit| round.add(edit));
        self.finish_round(&mut draft, round)?;

        let (program, mut round) = (draft.fixed.analysis.program(), Round::default());
        let has_default = self.options.configuration.target.is_some() || self.options.editor.target.is_some();
        instructions::port(&draft.fixed.analysis, &to, &mut round);
        descriptors::port(program, &to, &mut round);
        target_names::port(program, &id, &to, has_default, &mut round);
        unseen::list(program, &to, &mut round);
        let features = target_names::features_of(&to);
        let triple = self.options.command_line.triple.take();
        self.options.command_line = TargetSetting { target: Some(id), features, triple };
        for setting in [&mut self.options.configuration, &mut self.options.editor] {
            (setting.target, setting.features) = (None, None);
        }
        let old_analysis = draft.fixed.analysis.clone();
        self.finish_round(&mut draft, round)?;
        self.fix_further(&mut draft.fixed, FileId::MAIN, Depth::Bytes, is_error_outside_instructions);

        let mut round = Round::default();
        entry::port(old_analysis.program(), draft.fixed.analysis.program(), &mut round);
        unseen::list_tests_of_target(old_analysis.program(), draft.fixed.analysis.program(), &mut round);
        self.finish_round(&mut draft, round)?;
        draft.fixed.analysis = self.deepened(draft.fixed.analysis, Depth::Lints)?;
        self.fix_further(&mut draft.fixed, FileId::MAIN, Depth::Lints, |found| MENDED_CODES.contains(&found.code.name));
        let round = idle_waits(&draft.fixed);
        if !round.edits.is_empty() {
            self.finish_round(&mut draft, round)?;
            draft.fixed.analysis = self.deepened(draft.fixed.analysis, Depth::Lints)?;
        }
        Ok(draft.into_ported())
    }

    /// Applies a round's edits to the draft, with the numbers adjusted that they would leave pointing elsewhere.
    fn finish_round(&mut self, draft: &mut Draft, mut round: Round) -> Result<(), Refusal> {
        let analysis = draft.fixed.analysis.clone();
        let is_retargeted = self.options.command_line.to_target().is_some_and(|to| to != *analysis.target());
        let mut trial = None;
        if !round.edits.is_empty() || is_retargeted {
            let (edits, survey) =
                (Vec::from_iter(std::mem::take(&mut round.edits).into_values()), Survey::of(&analysis));
            let kept = self.try_keeping_distances(&survey, &mut edits.clone());
            trial = Some(match kept {
                Ok(trial) if trial.rewrites.keys().all(|&file| file == FileId::MAIN) => trial,
                _ => {
                    for item in survey.users() {
                        let words = "this number is a distance in the code, which the port changes; use a label";
                        let origin = analysis.items()[item].origin;
                        round.remark(analysis.program(), origin, Remark::unfinished(words.into()));
                    }
                    self.try_edits(&analysis, &edits)?
                }
            });
        }
        let lines = LineMap::of(&draft.fixed.rewrite);
        for (Location { file, line, .. }, remark) in round.remarks {
            let line = if file == FileId::MAIN { lines.old_line(line) } else { line };
            draft.remarks.extend(same_file(&analysis, file, draft.source).map(|file| (file, line, remark)));
        }
        if let Some(mut trial) = trial {
            draft.fixed.advance(&trial.rewrites.remove(&FileId::MAIN).unwrap_or_default(), trial.after);
        }
        Ok(())
    }
}

/// The fix of an instruction's error is not made, since nothing would compare its meaning with the old instruction's.
fn is_error_outside_instructions(found: &Diagnostic) -> bool {
    found.severity == Severity::Error && amdgcn_isa::codes().iter().all(|code| code.name != found.code.name)
}

fn new_target(source: &Analysis, destination: &Destination) -> Result<Target, Refusal> {
    if source.dialect() != Dialect::Llvm {
        return Err("Only assembly source in LLVM's AMDGPU syntax can be ported.".into());
    }
    let (from, setting) =
        (source.target(), TargetSetting { target: Some(destination.id.clone()), ..Default::default() });
    if let Some(error) = source.diagnostics().iter().find(|found| found.severity == Severity::Error) {
        let (place, processor) = (line_name(source, error.location.file, error.location.line), from.processor());
        return Err(format!("It has to assemble for {processor} first, and {place} does not: {}.", error.message));
    }
    setting.validate()?;
    let to = setting.to_target().ok_or("The new target names no processor.")?;
    let to = to.with_wave_size(destination.wave_size.unwrap_or(from.wave_size()));
    match destination.wave_size.filter(|&lanes| lanes != to.wave_size()) {
        Some(lanes) => Err(format!("{} has no waves of {lanes} lanes.", to.processor())),
        None => Ok(instructions::with_fitting_true16(source.program(), to)),
    }
}

/// One old wait may have become several. This round removes those of them that have nothing to wait for.
fn idle_waits(fixed: &Fixed) -> Round {
    let (program, lines, mut round) = (fixed.analysis.program(), LineMap::of(&fixed.rewrite), Round::default());
    let is_ours = |line: u32| fixed.rewrite.replacement(lines.old_line(line)).is_some_and(|new| new.len() > 1);
    let is_idle = |found: &Diagnostic| found.code.name == "redundant-wait" && is_ours(found.location.line);
    let idle = fixed.analysis.diagnostics().into_iter().filter(is_idle).map(|found| found.location.line);
    let idle = std::collections::BTreeSet::from_iter(idle);
    for origin in program.items().iter().map(|item| item.origin).filter(|origin| idle.contains(&origin.line)) {
        let frame = program.frame(origin.frame);
        if (frame.file, frame.kind) == (FileId::MAIN, FrameKind::File) {
            round.add(Edit { location: program.locate(origin, None), text: String::new() });
        }
    }
    round
}

impl Draft<'_> {
    fn into_ported(self) -> Ported {
        let Fixed { rewrite, analysis, .. } = self.fixed;
        let lines = LineMap::of(&rewrite);
        let mut leftovers = Vec::new();
        for (file, old_line, Remark { weight, words: reason, .. }) in self.remarks {
            let line = if file == FileId::MAIN { lines.new_line(old_line) } else { old_line };
            leftovers.extend(same_file(self.source, file, &analysis).map(|file| Leftover {
                file,
                line,
                weight,
                reason,
            }));
        }
        let unfinished = leftovers.iter().filter(|left| left.weight == Weight::Unfinished);
        let explained = FxHashSet::from_iter(unfinished.map(|left| (left.file, left.line)));
        for found in analysis.diagnostics_of_all_files().into_iter().filter(|found| found.severity <= Severity::Warning)
        {
            let Location { file, line, .. } = found.location;
            if found.severity != Severity::Error || !explained.contains(&(file, line)) {
                leftovers.push(Leftover { file, line, weight: Weight::Unfinished, reason: found.message });
            }
        }
        leftovers.sort();
        leftovers.dedup();
        Ported { rewrite, analysis, leftovers }
    }
}
