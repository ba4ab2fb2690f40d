//! Distances in the code that are written as numbers, such as that of `s_cbranch_scc1 2`. The assembler does not keep
//! them true when code is inserted, so an edit has to.

use std::hash::{Hash, Hasher};

use amdgcn_analysis::{Analysis, Edit};
use amdgcn_assembler::{FileId, Item, ItemKind, Place, Program, Resolved};
use amdgcn_isa::operation::{Binary, Computation, Operation};
use amdgcn_isa::semantics::Control;
use amdgcn_isa::{Instruction, Operand, OperandValue, Register, Role};
use amdgcn_syntax::{Span, parse_integer};
use rustc_hash::{FxHashMap, FxHasher};

use crate::Refusal;
use crate::edit::checker::{Checker, Trial, line_name};

const WORD_BYTES: i64 = 4;
/// How many instructions after `s_getpc_b64` the addition to its result is looked for.
const ADDITION_REACH: usize = 4;
/// A new number may take a literal where the old one was inline, which moves the code again.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Distance {
    /// The item whose operand it is.
    pub(crate) item: usize,
    /// In the item's statement.
    pub(crate) span: Span,
    pub(crate) target: Place,
    /// How far the target moves when the operand grows by one.
    step_bytes: i64,
    /// It is a branch's count of words, with no label in it.
    pub(crate) is_numeric_branch: bool,
}

/// In the order of the code.
pub(crate) fn distances(program: &Program) -> Vec<Distance> {
    (0..program.items().len()).filter_map(|item| distance_from(program, item)).collect()
}

pub(crate) fn distance_from(program: &Program, index: usize) -> Option<Distance> {
    let item = &program.items()[index];
    let instruction = program.instruction(item.instruction()?);
    let from_next = |bytes: i64| {
        let offset = i64::from(item.place.offset) + instruction.bytes().len() as i64 + bytes;
        Some(Place { offset: offset.try_into().ok()?, ..item.place })
    };
    match instruction.control() {
        Control::Branch(_) | Control::Jump | Control::Call => {
            let operand = instruction.operand(Role::Simm16)?;
            let target = from_next(WORD_BYTES * i64::from(number(program, index, operand)? as i16))?;
            let is_numeric_branch = program.reference(index as u32).is_none_or(|reference| reference.label.is_none());
            Some(Distance { item: index, span: operand.span, target, step_bytes: WORD_BYTES, is_numeric_branch })
        }
        Control::TakesAddress => {
            let address = instruction.register(Role::Sdst)?;
            let (item, (operand, sign)) = (index + 1..program.items().len()).take(ADDITION_REACH).find_map(|item| {
                Some((item, addend_to(address, program.instruction(program.items()[item].instruction()?))?))
            })?;
            let target = from_next(sign * i64::from(number(program, item, operand)? as i32))?;
            Some(Distance { item, span: operand.span, target, step_bytes: sign, is_numeric_branch: false })
        }
        _ => None,
    }
}

/// If the instruction adds a constant to the low word of `address`, or subtracts one: that operand, and 1 or -1.
fn addend_to(address: Register, instruction: &Instruction) -> Option<(&Operand, i64)> {
    let Computation { operation, sources: [first, second, _], .. } = instruction.computations().next()?;
    let (first, second) = (instruction.operand(first?)?, instruction.operand(second?)?);
    let is_address = |operand: &Operand| {
        operand.register().is_some_and(|register| (register.file, register.first) == (address.file, address.first))
    };
    let addend = match operation {
        Operation::Binary(Binary::Add) if is_address(second) => (first, 1),
        Operation::Binary(Binary::Add) if is_address(first) => (second, 1),
        Operation::Binary(Binary::Subtract) if is_address(first) => (second, -1),
        _ => return None,
    };
    addend.0.register().is_none().then_some(addend)
}

fn number(program: &Program, item: usize, operand: &Operand) -> Option<i64> {
    match operand.value {
        OperandValue::Number(number) | OperandValue::Inline(number) | OperandValue::Literal(number) => Some(number),
        OperandValue::Deferred => match program.reference(item as u32)?.value {
            Resolved::Number(number) => Some(number),
            _ => None,
        },
        _ => None,
    }
}

/// The items by address. Alignment comes and goes with an edit, so it is left out.
pub(crate) struct Addresses<'a> {
    program: &'a Program,
    order: Vec<usize>,
}

impl<'a> Addresses<'a> {
    pub(crate) fn of(program: &'a Program) -> Addresses<'a> {
        let items = program.items();
        let mut order = Vec::from_iter((0..items.len()).filter(|&item| !is_padding(&items[item])));
        order.sort_by_key(|&item| items[item].place);
        Addresses { program, order }
    }

    /// The items of the section from a place on.
    pub(crate) fn starting_at(&self, place: Place) -> impl Iterator<Item = usize> {
        let items = self.program.items();
        let first = self.order.partition_point(|&item| items[item].place < place);
        self.order[first..].iter().copied().take_while(move |&item| items[item].place.section == place.section)
    }

    /// Where running from `place` meets the next item.
    fn landing(&self, place: Place) -> u32 {
        let next = self.starting_at(place).next().map(|item| self.program.items()[item].place.offset);
        next.unwrap_or(self.end(place).max(place.offset))
    }

    fn end(&self, place: Place) -> u32 {
        self.program.sections()[place.section as usize].size
    }
}

fn is_padding(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Padding(_))
}

/// A name for each item that an edit leaves as it is: the old lines that lead to it, and which run of its line it is.
/// An inserted line shares the name of the line below it.
fn identities(program: &Program, old_line: impl Fn(FileId, u32) -> Option<(FileId, u32)>) -> Vec<(u64, u32)> {
    let mut runs: FxHashMap<(u64, u32), u32> = FxHashMap::default();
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

/// The numeric distances of a build, ready to be compared with those after an edit.
struct Survey<'a> {
    program: &'a Program,
    distances: &'a [Distance],
    addresses: Addresses<'a>,
    identities: Vec<(u64, u32)>,
}

impl Survey<'_> {
    /// For each distance, how many bytes its target after the edit falls short of the instruction that it had.
    fn misses(&self, trial: &Trial) -> Vec<i64> {
        let after = trial.after.program();
        let new_identities = identities(after, |file, line| trial.old_line(file, line));
        // A branch to a line also runs what was inserted above it, as it would after a label: the first one counts.
        let new_items: FxHashMap<_, usize> = new_identities.iter().zip(0..after.items().len()).rev().collect();
        let new_distances: FxHashMap<_, Distance> =
            distances(after).into_iter().map(|distance| (new_identities[distance.item], distance)).collect();
        let addresses = Addresses::of(after);
        let miss = |old: &Distance| {
            let new = new_distances.get(&self.identities[old.item])?;
            let kept = self.addresses.starting_at(old.target).find_map(|item| new_items.get(&self.identities[item]));
            let wanted = match kept {
                Some(&item) => after.items()[item].place.offset,
                None => addresses.end(new.target) + old.target.offset.saturating_sub(self.addresses.end(old.target)),
            };
            // How far it leads into an instruction or a table of data, counted back from the next item.
            let lead = |addresses: &Addresses, target: Place| i64::from(addresses.landing(target) - target.offset);
            let inside = if self.is_in_padding(old.target) { 0 } else { lead(&self.addresses, old.target) };
            let miss = i64::from(wanted) - inside - i64::from(new.target.offset);
            let slides_there = self.is_in_padding(old.target) && miss == lead(&addresses, new.target);
            Some(if slides_there { 0 } else { miss })
        };
        self.distances.iter().map(|distance| miss(distance).unwrap_or(0)).collect()
    }

    fn is_in_padding(&self, place: Place) -> bool {
        let holds = |item: &Item| match item.kind {
            ItemKind::Padding(nops) if item.place.section == place.section => {
                (item.place.offset..item.place.offset + nops * WORD_BYTES as u32).contains(&place.offset)
            }
            _ => false,
        };
        self.addresses.landing(place) != place.offset && self.program.items().iter().any(holds)
    }

    /// The sizes of lines with errors are not known, so neither is the target of a distance across one.
    fn crosses_gap(&self, distance: &Distance) -> bool {
        let own = self.program.items()[distance.item].place;
        let between = self.addresses.starting_at(own.min(distance.target)).map(|item| &self.program.items()[item]);
        between.take_while(|item| item.place <= own.max(distance.target)).any(|item| item.kind == ItemKind::Gap)
    }
}

impl Checker<'_> {
    /// Tries the edits, and adds to them what keeps every numeric distance on its instruction.
    pub(crate) fn try_keeping_distances<'b>(
        &mut self,
        before: &'b Analysis,
        edits: &mut Vec<Edit>,
    ) -> Result<Trial<'b>, Refusal> {
        let program = before.program();
        let mut trial = self.try_edits(before, edits)?;
        let distances = distances(program);
        if distances.is_empty() {
            return Ok(trial);
        }
        let identities = identities(program, |file, line| Some((file, line)));
        let survey = Survey { program, distances: &distances, addresses: Addresses::of(program), identities };
        let gaps = |analysis: &Analysis| analysis.items().iter().filter(|item| item.kind == ItemKind::Gap).count();
        // The author counted such a line at the size that it has once it is mended.
        let mends_a_line = gaps(&trial.after) < gaps(before);
        let (given, mut growths) = (edits.len(), vec![0; distances.len()]);
        for round in 1.. {
            let mut is_settled = true;
            for ((distance, growth), miss) in distances.iter().zip(&mut growths).zip(survey.misses(&trial)) {
                let is_unknown = miss != 0 && survey.crosses_gap(distance);
                if miss == 0 || is_unknown && mends_a_line {
                    continue;
                } else if is_unknown || round == ROUNDS || miss % distance.step_bytes != 0 {
                    return Err(moved(before, distance));
                }
                (*growth, is_settled) = (*growth + miss / distance.step_bytes, false);
            }
            if is_settled {
                break;
            }
            // The runs of a line in a body share its number. If they need different ones, the next round finds it.
            let mut adjustments = std::collections::BTreeMap::new();
            for (distance, &growth) in distances.iter().zip(&growths).filter(|(_, growth)| **growth != 0) {
                let edit = adjustment(before, distance, growth).ok_or_else(|| moved(before, distance))?;
                adjustments.insert((edit.location.file, edit.location.line), edit);
            }
            edits.truncate(given);
            edits.extend(adjustments.into_values());
            trial = self.try_edits(before, edits)?;
        }
        Ok(trial)
    }
}

fn moved(analysis: &Analysis, distance: &Distance) -> Refusal {
    let place = analysis.locate(analysis.items()[distance.item].origin, None);
    format!("That would move the target of the number on {}.", line_name(analysis, place.file, place.line))
}

/// `None` where the operand is not written in its line: it is a macro's argument, or bits of a data word.
fn adjustment(analysis: &Analysis, distance: &Distance, growth: i64) -> Option<Edit> {
    let item = analysis.items().get(distance.item).filter(|item| matches!(item.kind, ItemKind::Instruction(_)))?;
    let location = analysis.program().written_at(item.origin, distance.span)?;
    let written = distance.span.text(analysis.text(item.origin));
    Some(Edit { location, text: grown(written, growth, if distance.step_bytes == WORD_BYTES { 16 } else { 32 }) })
}

/// In the style of the old number: decimal or hexadecimal, and signed or as the bits of its field.
fn grown(written: &str, growth: i64, bits: u32) -> String {
    let (sign, digits) = written.strip_prefix('-').map_or((1, written), |digits| (-1, digits));
    let is_number = digits.starts_with(|c: char| c.is_ascii_digit()) && digits.chars().all(char::is_alphanumeric);
    let Some(old) = parse_integer(digits).filter(|_| is_number).map(|number| sign * number) else {
        return format!("({written}){growth:+}");
    };
    let new = if old >> (bits - 1) == 1 { (old + growth).rem_euclid(1 << bits) } else { old + growth };
    match digits.contains(['x', 'X']) {
        true => format!("{}{:#x}", if new < 0 { "-" } else { "" }, new.unsigned_abs()),
        false => new.to_string(),
    }
}
