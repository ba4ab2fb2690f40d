//! Turns numeric branches, such as `s_cbranch_scc1 2`, into branches to labels.

use std::collections::BTreeMap;
use std::ops::Range;

use amdgcn_analysis::{Analysis, Edit};
use amdgcn_assembler::{DefinitionKind, FileId, FrameKind, ItemKind, Location, Origin, Place, Program};
use amdgcn_syntax::Span;
use rustc_hash::FxHashMap;

use crate::Refusal;
use crate::edit::checker::Checker;
use crate::edit::distance::{Addresses, Aim, Distance, Survey, branch_distance};

/// Whether [`Checker::label_branches`] has anything to work on. It is quick, and assembles nothing.
pub fn has_numeric_branch(analysis: &Analysis, file: FileId, lines: Range<u32>) -> bool {
    numeric_branches(analysis.program(), file, lines).next().is_some()
}

/// Each comes with its target.
fn numeric_branches(program: &Program, file: FileId, lines: Range<u32>) -> impl Iterator<Item = (Distance, Place)> {
    let is_there = move |origin: Origin| lines.contains(&origin.line) && stands_in(program, origin, file);
    let items = program.items().iter().enumerate();
    let items = items.filter(move |(_, item)| matches!(item.kind, ItemKind::Instruction(_)) && is_there(item.origin));
    items.filter_map(|(index, _)| match branch_distance(program, index)? {
        distance @ Distance { aim: Aim::Counted { target, .. }, .. } => Some((distance, target)),
        _ => None,
    })
}

/// A label in a body would be defined once for each run.
fn stands_in(program: &Program, origin: Origin, file: FileId) -> bool {
    let frame = program.frame(origin.frame);
    frame.file == file && frame.kind == FrameKind::File
}

impl Checker<'_> {
    /// The edits for the numeric branches on some lines, but for those whose target starts no line of the file.
    pub fn label_branches(
        &mut self,
        analysis: &Analysis,
        file: FileId,
        lines: Range<u32>,
    ) -> Result<Vec<Edit>, Refusal> {
        let program = analysis.program();
        if program.items().iter().any(|item| item.kind == ItemKind::Gap) {
            return Err("The size of some line is not known, so neither are the targets.".into());
        }
        let addresses = Addresses::of(program);
        let mut labels = labels_by_place(program, file);
        let mut new_labels: BTreeMap<u32, Place> = BTreeMap::new();
        let mut branches = Vec::new();
        let survey = Survey::of(analysis);
        // A label would stand for the target in this build, where the number may lead elsewhere in another.
        for (distance, target) in numeric_branches(program, file, lines).filter(|(it, _)| !survey.is_in_doubt(it)) {
            let origin = program.items()[distance.item].origin;
            let Some(location) = distance.span.and_then(|span| program.written_at(origin, span)) else {
                continue;
            };
            if !labels.contains_key(&target) {
                let Some(line) = line_at(program, &addresses, target, file) else { continue };
                new_labels.insert(line, target);
            }
            branches.push((location, target));
        }
        let names = (1..).map(|number| format!(".Ltarget{number}"));
        let mut edits = Vec::new();
        for ((line, place), name) in new_labels.into_iter().zip(names.filter(|name| program.find_name(name).is_none()))
        {
            edits.push(Edit { location: Location { file, line, span: Span::default() }, text: format!("{name}:\n") });
            labels.insert(place, name);
        }
        edits.extend(branches.into_iter().map(|(location, target)| Edit { location, text: labels[&target].clone() }));
        if edits.is_empty() {
            return Err("No numeric branch here leads to the start of a line of this file.".into());
        }
        self.check_same_bytes(analysis, &edits)?;
        Ok(edits)
    }
}

/// A branch to a function's label may take a relocation, and `1:` cannot be named from everywhere.
fn labels_by_place(program: &Program, file: FileId) -> FxHashMap<Place, String> {
    let labels = program.definitions().iter().filter(|definition| {
        let name = program.name(definition.name);
        definition.kind == DefinitionKind::Label
            && definition.origin.is_some_and(|origin| stands_in(program, origin, file))
            && definition.place.offset > 0
            && !program.functions().contains(&definition.name)
            && name.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '.' | '_'))
    });
    labels.map(|label| (label.place, program.name(label.name).to_owned())).collect()
}

/// The line of the file whose first instruction is at a place.
fn line_at(program: &Program, addresses: &Addresses, place: Place, file: FileId) -> Option<u32> {
    let index = addresses.starting_at(place).next().filter(|&index| program.items()[index].place == place)?;
    let line_of = |index: usize| {
        let mut links = program.chain(program.items()[index].origin);
        links.find(|link| stands_in(program, *link, file)).map(|link| link.line)
    };
    line_of(index).filter(|&line| index == 0 || line_of(index - 1) != Some(line))
}
