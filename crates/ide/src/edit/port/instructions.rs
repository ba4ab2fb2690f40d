//! Puts each instruction's counterpart on its source line.

use std::collections::BTreeMap;

use amdgcn_analysis::{Analysis, Edit};
use amdgcn_assembler::{FileId, FrameKind, ItemKind, Origin, Program, tokens_of};
use amdgcn_isa::port::{Route, counterpart};
use amdgcn_isa::{Feature, Instruction, Property, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::counterpart::{Translation, unmet};
use super::surroundings::Surroundings;
use super::{Remark, Round};

/// A line whose runs want more different edits than this is left to a person.
const MOST_WISHES: usize = 8;

/// The edits that one run of a line wants. A line in a macro or a repeat has a run for each time that it is expanded.
/// `None` where the edits cannot be made.
type Wish = Option<Vec<Edit>>;

/// The target with its own way of writing 16-bit operands, unless the other way takes more of the code.
pub(super) fn with_fitting_true16(program: &Program, to: Target) -> Target {
    let other = to.with(Feature::RealTrue16, !to.uses_true16());
    let failures = |to: Target| {
        let (route, mut seen) = (Route::new(to, std::iter::empty()), FxHashSet::default());
        let fails = |item: &&amdgcn_assembler::Item| {
            let (ItemKind::Instruction(id), origin) = (item.kind, item.origin) else { return false };
            let (old, text) = (program.instruction(id), program.text(origin));
            old.is(Property::Valu)
                && old.mnemonic().contains("16")
                && seen.insert(id)
                && counterpart(old, text, &tokens_of(text), &route, &mut program.scope(origin)).instructions.is_none()
        };
        program.items().iter().filter(fails).count()
    };
    if to.has(Feature::True16) && failures(other) < failures(to) { other } else { to }
}

pub(super) fn port(analysis: &Analysis, to: &Target, round: &mut Round) {
    let (program, mut seen) = (analysis.program(), FxHashSet::default());
    let distinct = program.items().iter().filter_map(|item| item.instruction()).filter(|&id| seen.insert(id));
    let code = Vec::from_iter(distinct.map(|id| program.instruction(id)));
    let (route, mut surroundings) = (Route::new(*to, code.iter().copied()), Surroundings::new(analysis, &code, to));
    let mut translations: FxHashMap<ItemKind, Translation> = FxHashMap::default();
    // By line: its first run, and what each run wants.
    let mut lines: BTreeMap<(FileId, u32), (Origin, Vec<Wish>)> = BTreeMap::new();
    for (index, item) in (0..).zip(program.items()) {
        let (Some(id), origin) = (item.instruction(), item.origin) else { continue };
        let (old, is_written) = (program.instruction(id), matches!(item.kind, ItemKind::Instruction(_)));
        let new = translations.entry(item.kind).or_insert_with(|| match is_written {
            true => Translation::of(old, program.text(origin), &mut program.scope(origin), &route, &surroundings.modes),
            false => Translation::of_words(old, &route, &surroundings.modes),
        });
        for remark in &new.remarks {
            round.remark(program, origin, remark.clone());
        }
        if let Some(&proviso) = new.provisos.iter().find(|&&proviso| !surroundings.holds(proviso, index)) {
            round.remark(program, origin, unmet(proviso, old, to));
        }
        let frame = program.frame(origin.frame);
        if is_written && (frame.caller.is_some() || !new.edits.is_empty()) {
            let edit = |(span, text): &(_, String)| {
                Edit::replacing(program, origin, Some(*span), &with_parameters(program, origin, old, text))
            };
            let edits = new.edits.iter().map(edit).collect::<Option<Vec<_>>>();
            let edits = edits.filter(|edits| frame.file == FileId::MAIN || edits.is_empty());
            let wish = edits.or(new.is_optional.then(Vec::new));
            let (_, wishes) = lines.entry((frame.file, origin.line)).or_insert((origin, Vec::new()));
            if wishes.len() <= MOST_WISHES && !wishes.contains(&wish) {
                wishes.push(wish);
            }
        }
    }
    for (origin, wishes) in lines.into_values() {
        let words = match strictest(wishes) {
            Some(edits) => {
                edits.into_iter().for_each(|edit| round.add(edit));
                continue;
            }
            None if program.frame(origin.frame).file != FileId::MAIN => {
                "this has to change too, and an include is not rewritten"
            }
            None => "this has to change, in a way that depends on the macro's arguments",
        };
        round.remark(program, origin, Remark::unfinished(words.into()));
    }
}

/// New text that repeats an operand in a macro's body repeats it as it is written there, such as `v[\to]`.
fn with_parameters(program: &Program, origin: Origin, old: &Instruction, text: &str) -> String {
    const SEPARATORS: [char; 3] = [' ', ',', '\n'];
    let frame = program.frame(origin.frame);
    if frame.kind == FrameKind::File {
        return text.to_owned();
    }
    let (line, map) = (program.file(frame.file).document.line(origin.line), program.span_map(origin).1);
    let mut written = String::new();
    for piece in text.split_inclusive(SEPARATORS) {
        let word = piece.trim_end_matches(SEPARATORS);
        let mut registers = old.operands().iter().filter(|operand| operand.register().is_some());
        let operand = registers.find(|operand| !word.is_empty() && operand.span.text(program.text(origin)) == word);
        let source = operand.map(|operand| (operand.span, map.source_of(operand.span)));
        match source.filter(|&(span, source)| map.expansion_of(source) == Some(span)) {
            Some((_, source)) => written.extend([source.text(line), &piece[word.len()..]]),
            None => written += piece,
        }
    }
    written
}

/// The runs of a wait may differ in which further counters they need. Then one wish only adds lines to the others.
fn strictest(wishes: Vec<Wish>) -> Option<Vec<Edit>> {
    let wishes: Vec<Vec<Edit>> = wishes.into_iter().collect::<Option<_>>()?;
    let longest = wishes.iter().max_by_key(|edits| edits.iter().map(|edit| edit.text.len()).sum::<usize>())?;
    let is_within = |edit: &Edit| {
        let rest = |other: &Edit| {
            other.text.strip_prefix(&edit.text).is_some_and(|rest| rest.is_empty() || rest.starts_with('\n'))
        };
        longest.iter().any(|other| other.location == edit.location && rest(other))
    };
    let is_covered = |edits: &Vec<Edit>| edits.len() == longest.len() && edits.iter().all(is_within);
    (wishes.len() <= MOST_WISHES && wishes.iter().all(is_covered)).then(|| longest.clone())
}
