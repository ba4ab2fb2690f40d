//! Finds the instruction of a file that each row of a trace stands for.
//!
//! Instructions are compared by their encodings, so it does not matter how the source spells them. Code that is as it was
//! traced is found by its addresses. Where it has changed, the two sequences are lined up as `diff` lines up texts.

use std::ops::Range;
use std::time::{Duration, Instant};

use amdgcn_assembler::{FileId, Place};
use amdgcn_isa::{Instruction, hardware};
use amdgcn_object::trace::{Trace, TracedFunction, TracedInstruction};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::dual_issue::assembled;
use crate::View;

/// Code is taken for the traced one if this share of the rows that ran is still in it. With the traced name, less will do.
const LEAST_SHARE: f64 = 0.8;
const LEAST_SHARE_WITH_NAME: f64 = 0.5;
/// After this long, the rest of two sequences that have next to nothing in common counts as changed.
const PATIENCE: Duration = Duration::from_secs(5);

/// How the file differs from the traced code. A row is an index into the trace's instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The item has the row's mnemonic and place, with other operands. It gets the row's times.
    Edited {
        item: u32,
        row: usize,
    },
    Added {
        item: u32,
    },
    /// The row ran, and the file has nothing in its place. `near` is the item that follows, or else the last.
    Removed {
        row: usize,
        near: u32,
    },
}

/// The trace is not of this file.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub symbol: Option<String>,
    /// The file has a function of that name.
    pub has_name: bool,
    /// Of the rows that ran, the greatest share that one function has.
    pub share: f64,
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let percent = (self.share * 100.0).floor();
        let name = self.symbol.as_deref().map_or("its kernel".to_owned(), crate::page::code);
        match self.has_name {
            true => write!(
                formatter,
                "the trace is of another build of {name}: only {percent}% of its instructions are still here"
            ),
            false => write!(
                formatter,
                "the trace is of another kernel: no function here has more than {percent}% of the instructions of {name}"
            ),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Matching {
    /// By row.
    pub(super) items: Vec<Option<u32>>,
    pub(super) changes: Vec<Change>,
}

/// What makes two instructions the same. A branch has no bytes here, since its offset changes with the code around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key<'a> {
    mnemonic: &'a str,
    bytes: &'a [u8],
}

impl<'a> Key<'a> {
    fn of(instruction: &'a Instruction) -> Key<'a> {
        Key {
            mnemonic: instruction.mnemonic(),
            bytes: if instruction.control().has_label() { &[] } else { instruction.bytes() },
        }
    }

    /// The assembler fills alignments with this, and the source has no line for it.
    fn is_padding(self) -> bool {
        self.bytes == hardware::PADDING_WORD.to_le_bytes()
    }
}

struct Matcher<'a> {
    view: View<'a>,
    rows: &'a [TracedInstruction],
    /// By row.
    keys: Vec<Key<'a>>,
    /// By row. It is 0 for a row that does not assemble for the file's target.
    sizes: Vec<u64>,
}

impl Matching {
    pub(super) fn of(analysis: &amdgcn_analysis::Analysis, trace: &Trace) -> Result<Matching, Mismatch> {
        let mut distinct: FxHashMap<&str, Option<Instruction>> = FxHashMap::default();
        for row in &trace.instructions {
            distinct.entry(&row.text).or_insert_with(|| assembled(&row.text, analysis.target()));
        }
        let instructions = || trace.instructions.iter().map(|row| (row, distinct[&*row.text].as_ref()));
        let keys = instructions().map(|(row, instruction)| {
            instruction.map_or(Key { mnemonic: row.text.split(' ').next().unwrap_or_default(), bytes: &[] }, Key::of)
        });
        let matcher = Matcher {
            view: View::new(analysis, FileId::MAIN),
            rows: &trace.instructions,
            keys: keys.collect(),
            sizes: instructions().map(|(_, instruction)| instruction.map_or(0, |it| it.bytes().len() as u64)).collect(),
        };
        let latency = |function: &&TracedFunction| {
            matcher.rows[function.instructions.clone()]
                .iter()
                .map(|row| row.times)
                .sum::<amdgcn_object::trace::Times>()
                .latency
        };
        let hottest = trace.functions.iter().max_by_key(latency);
        let mut matching = Matching { items: vec![None; trace.instructions.len()], changes: Vec::new() };
        for function in trace.functions.iter().filter(|it| matcher.ran(it.instructions.clone()).next().is_some()) {
            // A function that the kernel calls may come from another file.
            match matcher.add(function, &mut matching) {
                Err(mismatch) if Some(function) == hottest => return Err(mismatch),
                _ => {}
            }
        }
        Ok(matching)
    }
}

impl<'a> Matcher<'a> {
    fn ran(&self, rows: Range<usize>) -> impl Iterator<Item = usize> {
        rows.filter(|&row| self.rows[row].times.hits > 0 && !self.keys[row].is_padding())
    }

    fn instruction(&self, item: u32) -> Option<&'a Instruction> {
        Some(self.view.program.instruction(self.view.item(item).instruction()?))
    }

    /// The trace has the number that the linker filled in, where the source has a symbol.
    fn is_same(&self, row: usize, item: u32) -> bool {
        self.instruction(item).is_some_and(|instruction| {
            let is_open = instruction.fixup().is_some() || instruction.has_unknown();
            Key::of(instruction) == self.keys[row] || is_open && instruction.mnemonic() == self.keys[row].mnemonic
        })
    }

    /// The instructions of each function of the file, with its name.
    fn candidates(&self) -> Vec<(Option<&'a str>, Vec<u32>)> {
        let program = self.view.program;
        let labels = self.view.function_labels().iter().map(|&label| &program.definitions()[label as usize]);
        let starts =
            [(None, 0)].into_iter().chain(labels.map(|label| (Some(program.name(label.name)), label.next_item)));
        let starts = Vec::from_iter(starts.chain([(None, program.items().len() as u32)]));
        let code = |items: Range<u32>| items.filter(|&item| self.instruction(item).is_some()).collect();
        starts.windows(2).map(|pair| (pair[0].0, code(pair[0].1..pair[1].1))).collect()
    }

    fn add(&self, function: &TracedFunction, matching: &mut Matching) -> Result<(), Mismatch> {
        let rows = function.instructions.clone();
        let mut candidates = self.candidates();
        let named = candidates.iter().position(|(name, _)| name.is_some() && *name == function.symbol.as_deref());
        if let Some(named) = named {
            candidates = vec![candidates.swap_remove(named)];
        }
        let mut starts = candidates.iter().flat_map(|(_, items)| items).filter(|&&item| self.is_same(rows.start, item));
        if let Some(items) = starts.find_map(|&start| self.by_addresses(rows.clone(), start)) {
            matching.items[rows].copy_from_slice(&items);
            return Ok(());
        }

        let best =
            candidates.iter().map(|(_, items)| items).max_by_key(|items| self.shared_instructions(rows.clone(), items));
        let lined_up = self.line_up(rows.clone(), best.map_or(&[], |items| items));
        let is_kept = |&row: &usize| lined_up.items[row - rows.start].is_some_and(|item| self.is_same(row, item));
        let share = self.ran(rows.clone()).filter(is_kept).count() as f64 / self.ran(rows.clone()).count() as f64;
        if share < if named.is_some() { LEAST_SHARE_WITH_NAME } else { LEAST_SHARE } {
            return Err(Mismatch { symbol: function.symbol.clone(), has_name: named.is_some(), share });
        }
        matching.items[rows].copy_from_slice(&lined_up.items);
        matching.changes.extend(lined_up.changes);
        Ok(())
    }

    /// `None` unless each row that ran finds its instruction as far from `start` as it lies from the first row.
    fn by_addresses(&self, rows: Range<usize>, start: u32) -> Option<Vec<Option<u32>>> {
        let (program, graph) = (self.view.program, self.view.analysis.graph());
        let (first, place) = (self.rows[rows.start].address?, self.view.item(start).place);
        let item_of = |row: usize| {
            let distance = u32::try_from(self.rows[row].address?.checked_sub(first)?).ok()?;
            let position =
                graph.position_at(program, Place { offset: place.offset.checked_add(distance)?, ..place })?;
            // An alignment that needs no padding has the address of the instruction after it.
            let mut items = (graph.item_at(position)..program.items().len() as u32).take(4);
            items
                .find(|&item| self.instruction(item).is_some())
                .filter(|&item| self.view.item(item).place.offset == place.offset + distance && self.is_same(row, item))
        };
        self.ran(rows.clone()).all(|row| item_of(row).is_some()).then(|| rows.map(item_of).collect())
    }

    /// How many rows have an equal among the items, in whatever order.
    fn shared_instructions(&self, rows: Range<usize>, items: &[u32]) -> usize {
        let mut unused: FxHashMap<Key, usize> = FxHashMap::default();
        items
            .iter()
            .filter_map(|&item| self.instruction(item))
            .for_each(|it| *unused.entry(Key::of(it)).or_default() += 1);
        let take =
            |row: &usize| unused.get_mut(&self.keys[*row]).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        self.ran(rows).filter(take).count()
    }

    /// First by whole instructions, and then, within each stretch that differs, by mnemonics. The items count from the
    /// first of these rows.
    fn line_up(&self, rows: Range<usize>, items: &[u32]) -> Matching {
        let deadline = Some(Instant::now() + PATIENCE);
        let new = Vec::from_iter(items.iter().filter_map(|&item| self.instruction(item)).map(Key::of));
        let old = &self.keys[rows.clone()];
        let mut matching = Matching { items: vec![None; rows.len()], changes: Vec::new() };
        for stretch in capture_diff_slices_deadline(Algorithm::Myers, old, &new, deadline) {
            let (_, outer_rows, outer_items) = stretch.as_tag_tuple();
            let mnemonics = |keys: &[Key<'a>]| Vec::from_iter(keys.iter().map(|key| key.mnemonic));
            let (old, new) = (mnemonics(&old[outer_rows.clone()]), mnemonics(&new[outer_items.clone()]));
            for part in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
                let (tag, part_rows, part_items) = part.as_tag_tuple();
                let first_row = rows.start + outer_rows.start;
                let part_rows = first_row + part_rows.start..first_row + part_rows.end;
                let part_items = outer_items.start + part_items.start..outer_items.start + part_items.end;
                if tag == DiffTag::Equal {
                    for (row, &item) in part_rows.zip(&items[part_items]) {
                        matching.items[row - rows.start] = Some(item);
                        matching.changes.extend((!self.is_same(row, item)).then_some(Change::Edited { item, row }));
                    }
                    continue;
                }
                if let Some(&near) = items.get(part_items.start).or(items.last()) {
                    matching.changes.extend(self.ran(part_rows.clone()).map(|row| Change::Removed { row, near }));
                }
                if !part_rows.is_empty() || self.follows_without_gap(part_rows.start, &rows) {
                    matching.changes.extend(items[part_items].iter().map(|&item| Change::Added { item }));
                }
            }
        }
        matching
    }

    /// Where a trace leaves out code that did not run, an instruction that it lacks need not be new.
    fn follows_without_gap(&self, row: usize, rows: &Range<usize>) -> bool {
        let is_adjacent = || match (self.rows[row - 1].address, self.rows[row].address) {
            (Some(before), Some(address)) => address.wrapping_sub(before) <= self.sizes[row - 1].max(8),
            _ => true,
        };
        row == rows.start || row < rows.end && is_adjacent()
    }
}
