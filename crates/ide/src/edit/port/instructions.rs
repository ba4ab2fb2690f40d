//! Puts each instruction's counterpart on its source line.

use std::collections::BTreeMap;

use amdgcn_analysis::Edit;
use amdgcn_assembler::{FileId, ItemKind, Origin, Program, tokens_of};
use amdgcn_isa::port::{Counterpart, Route, counterpart};
use amdgcn_isa::{Feature, Target};
use amdgcn_syntax::NoSymbols;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Round;

/// The edits that one run of a line wants. `None` where they cannot be made.
type Wish = Option<Vec<Edit>>;

/// The target with its own way of writing 16-bit operands, unless the other way takes more of the code.
pub(super) fn with_fitting_true16(program: &Program, to: Target) -> Target {
    let other = to.with(Feature::RealTrue16, !to.uses_true16());
    let failures = |to: Target| {
        let (route, mut seen) = (Route::new(to, std::iter::empty()), FxHashSet::default());
        let fails = |item: &&amdgcn_assembler::Item| {
            let (ItemKind::Instruction(id), origin) = (item.kind, item.origin) else { return false };
            let (old, text) = (program.instruction(id), program.text(origin));
            seen.insert(id)
                && counterpart(old, text, &tokens_of(text), &route, &mut program.scope(origin)).bytes.is_empty()
        };
        program.items().iter().filter(fails).count()
    };
    if to.has(Feature::True16) && failures(other) < failures(to) { other } else { to }
}

pub(super) fn port(program: &Program, to: &Target, round: &mut Round) {
    let code = program.items().iter().filter_map(|item| item.instruction()).map(|id| program.instruction(id));
    let route = Route::new(*to, code);
    let mut counterparts: FxHashMap<ItemKind, Counterpart> = FxHashMap::default();
    let mut said = FxHashSet::default();
    // By line: its first run, and what each run wants.
    let mut lines: BTreeMap<(FileId, u32), (Origin, Vec<Wish>)> = BTreeMap::new();
    for item in program.items() {
        let (Some(id), origin) = (item.instruction(), item.origin) else { continue };
        let (old, is_written) = (program.instruction(id), matches!(item.kind, ItemKind::Instruction(_)));
        let new = counterparts.entry(item.kind).or_insert_with(|| match is_written {
            true => counterpart(old, program.text(origin), &program.tokens(origin), &route, &mut program.scope(origin)),
            false => counterpart_of_words(old, &route),
        });
        if let Some(caveat) = new.general_caveat.clone().filter(|caveat| said.insert(caveat.clone())) {
            round.note(program, origin, caveat);
        }
        new.caveat.iter().for_each(|caveat| round.note(program, origin, caveat.clone()));
        if is_written {
            let edit = |(span, text): &(_, String)| Edit::replacing(program, origin, Some(*span), text);
            let file = program.frame(origin.frame).file;
            let edits = new.edits.iter().map(edit).collect::<Option<Vec<_>>>();
            let edits =
                edits.filter(|edits| file == FileId::MAIN || edits.is_empty()).or(new.is_optional.then(Vec::new));
            let (_, wishes) = lines.entry((file, origin.line)).or_insert((origin, Vec::new()));
            if wishes.len() < 8 && !wishes.contains(&edits) {
                wishes.push(edits);
            }
        }
    }
    for (origin, wishes) in lines.into_values() {
        match strictest(wishes) {
            Some(edits) => edits.into_iter().for_each(|edit| round.add(edit)),
            None if program.frame(origin.frame).file != FileId::MAIN => {
                round.note(program, origin, "this has to change too, and an include is not rewritten".into());
            }
            None => {
                round.note(program, origin, "this has to change, in a way that depends on the macro's arguments".into())
            }
        }
    }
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
    wishes.iter().all(is_covered).then(|| longest.clone())
}

/// An instruction that is written as data can only stay as it is.
fn counterpart_of_words(old: &amdgcn_isa::Instruction, route: &Route) -> Counterpart {
    let text = old.text();
    let same = amdgcn_isa::assemble(&text, &tokens_of(&text), old.target(), &mut NoSymbols);
    let mut new =
        same.map(|same| counterpart(&same, &text, &tokens_of(&text), route, &mut NoSymbols)).unwrap_or_default();
    if new.bytes != old.bytes() {
        new.caveat = Some(format!("these words are `{text}`, which the new target encodes otherwise or lacks"));
    }
    new
}
