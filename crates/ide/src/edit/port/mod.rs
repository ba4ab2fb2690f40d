//! Rewrites a file for another processor. `isa` says what maps to what; the lints then find the waits and the padding
//! that the new target needs.

mod descriptors;
mod entry;
mod instructions;
mod target_names;

use std::collections::BTreeMap;

use amdgcn_analysis::{Analysis, Diagnostic, Edit};
use amdgcn_assembler::{Dialect, FileId, FrameKind, ItemKind, Location, Origin, Program, Severity, TargetSetting};
use amdgcn_isa::Target;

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
    /// Of the main file. Its includes stay as they are.
    pub rewrite: Rewrite,
    /// Of the result, on the new target.
    pub analysis: Analysis,
    /// In the order of their lines.
    pub leftovers: Vec<Leftover>,
}

/// Something that a person has to do or to check.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leftover {
    /// A file of [`Ported::analysis`], and a line of the ported text.
    pub file: FileId,
    pub line: u32,
    pub reason: String,
}

/// One round of edits to the main file, and what they leave undone.
#[derive(Default)]
struct Round {
    /// By line and column. The runs of a line in a body give the same edits.
    edits: BTreeMap<(u32, u32, u32), Edit>,
    caveats: Vec<(Location, String)>,
}

impl Round {
    fn add(&mut self, edit: Edit) {
        self.edits.insert((edit.location.line, edit.location.span.start, edit.location.span.end), edit);
    }

    /// For an edit that may not be possible: the text may be in an include, or come from a macro's argument.
    fn add_or_ask(&mut self, program: &Program, origin: Origin, edit: Option<Edit>, wish: impl FnOnce() -> String) {
        match edit.filter(|edit| edit.location.file == FileId::MAIN) {
            Some(edit) => self.add(edit),
            None => self.note(program, origin, wish()),
        }
    }

    fn note(&mut self, program: &Program, origin: Origin, caveat: String) {
        self.caveats.push((program.locate(origin, None), caveat));
    }
}

/// The port so far.
struct Draft<'a> {
    source: &'a Analysis,
    fixed: Fixed,
    /// On the lines of `source`.
    caveats: Vec<(FileId, u32, String)>,
}

impl Checker<'_> {
    /// From here on the checker is for the new target.
    pub fn port(&mut self, source: &Analysis, destination: &Destination) -> Result<Ported, Refusal> {
        let to = new_target(source, destination)?;
        let id = target_names::new_id(source.target_choice(), &destination.id, &to);
        let mut draft = Draft { source, fixed: Fixed::unchanged(source, FileId::MAIN), caveats: Vec::new() };
        // Labels keep branches right whatever sizes the new instructions have, and wherever some do not assemble.
        let mut round = Round::default();
        self.label_branches(source, FileId::MAIN, 0..u32::MAX).into_iter().flatten().for_each(|edit| round.add(edit));
        self.finish_round(&mut draft, round)?;

        let (program, mut round) = (draft.fixed.analysis.program(), Round::default());
        instructions::port(program, &to, &mut round);
        descriptors::port(program, &to, &mut round);
        target_names::port(program, &id, &to, &mut round);
        note_what_is_not_seen(&draft.fixed.analysis, &mut round);
        let [wave64, true16] = [to.wave_size() == 64, to.uses_true16()].map(|is_on| if is_on { '+' } else { '-' });
        let features =
            amdgcn_isa::hardware::has_wave32(&to).then(|| format!("{wave64}wavefrontsize64,{true16}real-true16"));
        let triple = self.options.command_line.triple.take();
        self.options.command_line = TargetSetting { target: Some(id), features, triple };
        for setting in [&mut self.options.configuration, &mut self.options.editor] {
            (setting.target, setting.features) = (None, None);
        }
        let old_analysis = draft.fixed.analysis.clone();
        self.finish_round(&mut draft, round)?;
        self.fix_further(&mut draft.fixed, FileId::MAIN, Depth::Bytes, |found| found.severity == Severity::Error);

        let mut round = Round::default();
        entry::port(old_analysis.program(), draft.fixed.analysis.program(), &mut round);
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

    fn finish_round(&mut self, draft: &mut Draft, round: Round) -> Result<(), Refusal> {
        let (analysis, lines) = (&draft.fixed.analysis, LineMap::of(&draft.fixed.rewrite));
        for (Location { file, line, .. }, caveat) in round.caveats {
            let line = if file == FileId::MAIN { lines.old_line(line) } else { line };
            draft.caveats.extend(same_file(analysis, file, draft.source).map(|file| (file, line, caveat)));
        }
        let is_retargeted = self.options.command_line.to_target().is_some_and(|to| to != *analysis.target());
        if !round.edits.is_empty() || is_retargeted {
            let mut trial = self.try_edits(analysis, &Vec::from_iter(round.edits.into_values()))?;
            let (rewrite, after) = (trial.rewrites.remove(&FileId::MAIN).unwrap_or_default(), trial.after);
            draft.fixed.advance(&rewrite, after);
        }
        Ok(())
    }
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

/// Code that this build does not assemble, and numbers that measure the code.
fn note_what_is_not_seen(analysis: &Analysis, round: &mut Round) {
    let program = analysis.program();
    for item in program.items().iter().filter(|item| item.kind == ItemKind::Gap) {
        round.note(program, item.origin, "this is not ported, since it depends on a value that is not known".into());
    }
    for lines in program.inactive_lines(FileId::MAIN) {
        let location = Location { file: FileId::MAIN, line: lines.start, span: Default::default() };
        round.caveats.push((location, "this branch of the condition is not assembled, and so is not ported".into()));
    }
    for item in Survey::of(analysis).users() {
        let caveat = "this number is a distance in the code, which the port changes; use a label";
        round.note(program, program.items()[item].origin, caveat.into());
    }
}

/// One old wait may have become several, not all of which have anything to wait for.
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
        for (file, old_line, reason) in self.caveats {
            let line = if file == FileId::MAIN { lines.new_line(old_line) } else { old_line };
            leftovers.extend(same_file(self.source, file, &analysis).map(|file| Leftover { file, line, reason }));
        }
        let explained = rustc_hash::FxHashSet::from_iter(leftovers.iter().map(|left| (left.file, left.line)));
        for found in analysis.diagnostics_of_all_files().into_iter().filter(|found| found.severity <= Severity::Warning)
        {
            let Location { file, line, .. } = found.location;
            if found.severity != Severity::Error || !explained.contains(&(file, line)) {
                leftovers.push(Leftover { file, line, reason: found.message });
            }
        }
        leftovers.sort();
        leftovers.dedup();
        Ported { rewrite, analysis, leftovers }
    }
}
