//! Keeps addresses true when an edit changes the size of some code.
//!
//! The assembler does that for labels. It does not for the number in `s_cbranch_scc1 2`, for the addend in
//! `table@rel32@lo+4`, or for the stride of a table of jumps. An edit adjusts the first two, and is refused where it
//! would change a table, or where the right number is not the same in every build.

mod builds;
mod measure;
mod number;
mod order;
mod trail;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use amdgcn_analysis::{Analysis, Edit};
use amdgcn_assembler::{FileId, FrameKind, Item, ItemKind, Place, Program};
use rustc_hash::{FxHashMap, FxHasher};

use builds::OtherBuilds;
use measure::WORD_BYTES;
pub(crate) use measure::{Aim, Distance, branch_distance};
pub(crate) use order::Addresses;
use order::is_padding;
use trail::Dependencies;

use crate::Refusal;
use crate::edit::checker::{Checker, Trial, line_name};

/// A new number may take a literal where the old one was inline, which moves the code again. And where one address is
/// added to twice, the second number is only right once the first is.
const ROUNDS: usize = 6;

/// A name for an item that an edit leaves as it is: a hash of the old lines that lead to it, and which run of its line
/// it is. An inserted line shares the name of the line below it.
type Identity = (u64, u32);

fn identities(program: &Program, old_line: impl Fn(FileId, u32) -> Option<(FileId, u32)>) -> Vec<Identity> {
    let mut runs: FxHashMap<(u64, u32), u32> = FxHashMap::default();
    runs.reserve(program.items().len());
    let identity = |item: &Item| {
        let mut hasher = FxHasher::default();
        is_padding(item).hash(&mut hasher);
        for link in program.chain(item.origin) {
            old_line(program.frame(link.frame).file, link.line).hash(&mut hasher);
        }
        let run = runs.entry((hasher.finish(), item.origin.line)).or_default();
        *run += 1;
        (hasher.finish(), *run)
    };
    program.items().iter().map(identity).collect()
}

/// What depends on the layout of one build, ready to be compared with the build after an edit.
pub(crate) struct Survey<'a> {
    pub(crate) analysis: &'a Analysis,
    addresses: Addresses<'a>,
    dependencies: Dependencies,
    builds: OtherBuilds,
    identities: OnceCell<Vec<Identity>>,
}

/// What inserting code at some places would do, as far as that shows without assembling it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    Harmless,
    /// Some number may have to be adjusted.
    MovesTargets,
    Breaks,
}

impl<'a> Survey<'a> {
    pub(crate) fn of(analysis: &'a Analysis) -> Survey<'a> {
        let addresses = Addresses::of(analysis.program());
        let dependencies = Dependencies::of(&addresses);
        let builds = builds::other_builds(&addresses, &dependencies.distances);
        Survey { analysis, addresses, dependencies, builds, identities: OnceCell::new() }
    }

    /// Whether any edit may change any size.
    pub(crate) fn is_empty(&self) -> bool {
        self.dependencies.is_empty() && self.builds.doubts.is_empty()
    }

    fn program(&self) -> &'a Program {
        self.analysis.program()
    }

    /// The items that would need a person's attention if all sizes changed.
    pub(crate) fn users(&self) -> impl Iterator<Item = usize> {
        let distances = self.dependencies.distances.iter();
        let tables = self.dependencies.tables.iter().map(|table| table.user);
        distances.map(|distance| distance.item).chain(tables).chain(self.builds.doubts.iter().map(|doubt| doubt.item))
    }

    /// Whether a distance may lead to another line in another build.
    pub(crate) fn is_in_doubt(&self, distance: &Distance) -> bool {
        self.builds.doubts.iter().any(|doubt| doubt.item == distance.item)
    }

    /// `grown` are the sorted positions of the items that would get code above them, or another size.
    pub(crate) fn effect(&self, grown: &[usize]) -> Effect {
        if self.check_rigid_code(grown).is_err() {
            return Effect::Breaks;
        }
        let Some(&first) = grown.first() else { return Effect::Harmless };
        let items = self.program().items();
        let mut effect = Effect::Harmless;
        for distance in &self.dependencies.distances {
            let positions = self.addresses.positions(&distance.stretch(self.program()));
            if meets(grown, &positions) {
                let is_written = matches!(items[distance.item].kind, ItemKind::Instruction(_));
                effect = effect.max(if is_written { Effect::MovesTargets } else { Effect::Breaks });
            } else if first < positions.start && meets(&self.builds.alignments, &(positions.start..positions.end + 1)) {
                // Code that moves changes the padding of the alignments after it.
                effect = effect.max(Effect::MovesTargets);
            }
        }
        effect
    }

    /// By line of an edit: the sorted positions of the items that come from that line, directly or through a call.
    pub(crate) fn positions_of(
        &self,
        lines: impl Iterator<Item = (FileId, u32)>,
    ) -> FxHashMap<(FileId, u32), Vec<usize>> {
        let program = self.program();
        let mut positions = FxHashMap::from_iter(lines.map(|line| (line, Vec::new())));
        for position in 0..self.addresses.order.len() {
            for link in program.chain(self.addresses.item(position).origin) {
                if let Some(known) = positions.get_mut(&(program.frame(link.frame).file, link.line)) {
                    known.push(position);
                }
            }
        }
        positions
    }

    /// Refuses new sizes in a table, and where another build would need other numbers.
    fn check_rigid_code(&self, grown: &[usize]) -> Result<(), Refusal> {
        let program = self.program();
        for table in &self.dependencies.tables {
            if meets(grown, &self.addresses.positions(&table.places)) {
                let user = self.line_of(table.user);
                return Err(format!("That would move code whose address is worked out by counting bytes, on {user}."));
            }
        }
        let is_in_body = |&position: &usize| {
            let mut links = program.chain(self.addresses.item(position).origin);
            links.any(|link| program.frame(link.frame).kind != FrameKind::File)
        };
        let changes_body = !self.builds.doubts.is_empty() && grown.iter().any(is_in_body);
        for doubt in &self.builds.doubts {
            if meets(grown, &doubt.positions) || changes_body && doubt.has_fork {
                let place = self.line_of(doubt.item);
                return Err(format!(
                    "That may move the target of a number near {place} in another build, which has other code there."
                ));
            }
        }
        Ok(())
    }

    fn line_of(&self, item: usize) -> String {
        let place = self.analysis.locate(self.analysis.items()[item].origin, None);
        line_name(self.analysis, place.file, place.line)
    }

    fn moved(&self, distance: &Distance) -> Refusal {
        format!("That would move the target of the number on {}.", self.line_of(distance.item))
    }

    fn is_in_padding(&self, place: Place) -> bool {
        let holds = |item: &Item| match item.kind {
            ItemKind::Padding(nops) if item.place.section == place.section => {
                (item.place.offset..item.place.offset + nops * WORD_BYTES as u32).contains(&place.offset)
            }
            _ => false,
        };
        self.addresses.landing(place) != place.offset && self.program().items().iter().any(holds)
    }

    /// The sizes of lines with errors are not known, so neither is the target of a distance across one.
    fn crosses_gap(&self, distance: &Distance) -> bool {
        let mut between = self.addresses.positions(&distance.stretch(self.program()));
        between.any(|position| self.addresses.item(position).kind == ItemKind::Gap)
    }

    /// `None` where the operand is not written in its line: it is a macro's argument, or bits of a data word.
    fn adjustment(&self, distance: &Distance, growth: i64) -> Option<Edit> {
        let item =
            Some(&self.analysis.items()[distance.item]).filter(|it| matches!(it.kind, ItemKind::Instruction(_)))?;
        let (span, bits) = (distance.span?, if distance.step_bytes == WORD_BYTES { 16 } else { 32 });
        let text = number::grown(span.text(self.analysis.text(item.origin)), growth, bits);
        Edit::replacing(self.program(), item.origin, Some(span), &text)
    }
}

/// Whether one of some sorted positions lies in a range.
fn meets(positions: &[usize], range: &Range<usize>) -> bool {
    positions.get(positions.partition_point(|&position| position < range.start)).is_some_and(|it| range.contains(it))
}

/// A surveyed build beside the same build after an edit.
struct Comparison<'a> {
    survey: &'a Survey<'a>,
    old_identities: &'a [Identity],
    addresses: Addresses<'a>,
    /// A branch to a line also runs what was inserted above it, as it would after a label, so this is the first item.
    items: FxHashMap<Identity, usize>,
    /// By the identities of their source and of their own item.
    distances: FxHashMap<[Identity; 2], Distance>,
}

impl<'a> Comparison<'a> {
    fn new(survey: &'a Survey<'a>, trial: &'a Trial) -> Comparison<'a> {
        let old_identities =
            survey.identities.get_or_init(|| identities(survey.program(), |file, line| Some((file, line))));
        let after = trial.after.program();
        let identities = identities(after, |file, line| trial.old_line(file, line));
        let addresses = Addresses::of(after);
        let distances = Dependencies::of(&addresses).distances.into_iter();
        Comparison {
            survey,
            old_identities,
            items: identities.iter().copied().zip(0..after.items().len()).rev().collect(),
            distances: distances.map(|it| ([it.source, it.item].map(|item| identities[item]), it)).collect(),
            addresses,
        }
    }

    /// Where an old item's line now starts. `None` if it has been removed.
    fn new_offset(&self, item: usize) -> Option<u32> {
        Some(self.addresses.program.items()[*self.items.get(&self.old_identities[item])?].place.offset)
    }

    /// The old positions of the items that now take more or fewer bytes, with what has been inserted above them.
    fn grown(&self) -> Vec<usize> {
        let old = &self.survey.addresses;
        let has_grown = |&position: &usize| {
            let place = old.item(position).place;
            let next = old.order.get(position + 1).filter(|_| old.item(position + 1).place.section == place.section);
            let end = match next {
                Some(&next) => self.new_offset(next),
                None => self.addresses.program.sections().get(place.section as usize).map(|section| section.size),
            };
            let extent = end.zip(self.new_offset(old.order[position])).map(|(end, start)| end.wrapping_sub(start));
            // The author has counted a line with an error at the size that it has once it is mended.
            extent != Some(old.extent(position)) && old.item(position).kind != ItemKind::Gap
        };
        (0..old.order.len()).filter(has_grown).collect()
    }

    /// By how many bytes a distance now falls short of what it reached before. `None` if it is gone.
    fn miss(&self, old: &Distance) -> Option<i64> {
        let new = self.distances.get(&[old.source, old.item].map(|item| self.old_identities[item]))?;
        let (old_target, new_target) = match (old.aim, new.aim) {
            (Aim::Relocated { offset: old }, Aim::Relocated { offset: new }) => return Some(old - new),
            _ => (old.target()?, new.target()?),
        };
        let before = &self.survey.addresses;
        let kept = before.starting_at(old_target).find_map(|item| self.new_offset(item));
        let beyond_end = old_target.offset.saturating_sub(before.section_end(old_target));
        let wanted = kept.unwrap_or(self.addresses.section_end(new_target) + beyond_end);
        // How far it leads into an instruction or a table of data, counted back from the next item.
        let lead = |addresses: &Addresses, target: Place| i64::from(addresses.landing(target) - target.offset);
        let is_in_padding = self.survey.is_in_padding(old_target);
        let inside = if is_in_padding { 0 } else { lead(before, old_target) };
        let miss = i64::from(wanted) - inside - i64::from(new_target.offset);
        Some(if is_in_padding && miss == lead(&self.addresses, new_target) { 0 } else { miss })
    }
}

impl Checker<'_> {
    /// Tries the edits, and adds to them what keeps every address on its instruction.
    pub(crate) fn try_keeping_distances<'b>(
        &mut self,
        survey: &Survey<'b>,
        edits: &mut Vec<Edit>,
    ) -> Result<Trial<'b>, Refusal> {
        let (before, distances) = (survey.analysis, &survey.dependencies.distances);
        let mut trial = self.try_edits(before, edits)?;
        if survey.is_empty() {
            return Ok(trial);
        }
        let gaps = |analysis: &Analysis| analysis.items().iter().filter(|item| item.kind == ItemKind::Gap).count();
        let mends_a_line = gaps(&trial.after) < gaps(before);
        let (given, mut growths) = (edits.len(), vec![0; distances.len()]);
        for round in 1.. {
            let comparison = Comparison::new(survey, &trial);
            survey.check_rigid_code(&comparison.grown())?;
            let mut is_settled = true;
            for (distance, growth) in distances.iter().zip(&mut growths) {
                let miss = comparison.miss(distance).unwrap_or(0);
                let is_unknown = miss != 0 && survey.crosses_gap(distance);
                if miss == 0 || is_unknown && mends_a_line {
                    continue;
                } else if is_unknown || round == ROUNDS || miss % distance.step_bytes != 0 {
                    return Err(survey.moved(distance));
                }
                (*growth, is_settled) = (*growth + miss / distance.step_bytes, false);
            }
            if is_settled {
                break;
            }
            // The runs of a line in a body share its number. If they need different ones, the rounds never settle.
            let mut adjustments = BTreeMap::new();
            for (distance, &growth) in distances.iter().zip(&growths).filter(|(_, growth)| **growth != 0) {
                let edit = survey.adjustment(distance, growth).ok_or_else(|| survey.moved(distance))?;
                adjustments.insert((edit.location.file, edit.location.line), edit);
            }
            edits.truncate(given);
            edits.extend(adjustments.into_values());
            drop(comparison);
            trial = self.try_edits(before, edits)?;
        }
        Ok(trial)
    }
}
