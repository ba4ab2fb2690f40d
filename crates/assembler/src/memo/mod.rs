//! Remembers what each statement assembles to on one target, for each set of values of the symbols that it reads.

mod decoded;
mod entry;
mod failure;
mod parallel;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use amdgcn_isa::{Feature, Fixup, Instruction, Target, hardware};
use amdgcn_syntax::{LexState, Scope, Span, Token, Value, lex_line};
use rustc_hash::{FxHashMap, FxHasher};

pub(crate) use entry::{EntryFlags, MemoEntry, PlainName};
pub use failure::Failure;
pub(crate) use failure::assembles_with_unknown_names;

use crate::lines::InternedLine;
use crate::shared_vec::SharedVec;
use crate::statements::{Interner, StatementKind, Tables};
use crate::symbols::Symbols;
use crate::{InstructionId, NameId, StatementId, with_room_for_edits};
use decoded::DecodedWords;
use failure::SymbolRead;

/// The most words that one instruction has.
pub(crate) const LONGEST_INSTRUCTION: usize = 5;

/// Equal for programs in which equal [`InstructionId`]s mean the same instruction, so that results can be kept by id.
#[derive(Clone, Debug, Default)]
pub struct IdSpace(Arc<()>);

impl PartialEq for IdSpace {
    fn eq(&self, other: &IdSpace) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Debug)]
pub(crate) struct Memo {
    pub(crate) target: Target,
    pub(crate) id_space: IdSpace,
    pub(crate) instructions: SharedVec<Instruction>,
    failures: Vec<Arc<Failure>>,
    /// For each statement, the entry that was last used.
    latest: Vec<MemoEntry>,
    /// The entries that were used before the latest one, by statement and a hash of the symbol values that they read.
    earlier: FxHashMap<(StatementId, u64), MemoEntry>,
    reads: Vec<(NameId, Value)>,
    decoded: DecodedWords,
    /// The instructions that have a fixup, in order, and beside them their fixups.
    with_fixups: Vec<u32>,
    fixups: Vec<(Fixup, Option<PlainName>)>,
    tokens: Vec<Token>,
}

fn hash_of(values: impl Iterator<Item = Value>) -> u64 {
    let mut hasher = FxHasher::default();
    values.for_each(|value| value.hash(&mut hasher));
    hasher.finish()
}

impl Memo {
    pub(crate) fn new(target: Target) -> Memo {
        Memo {
            target,
            id_space: IdSpace::default(),
            instructions: SharedVec::default(),
            failures: Vec::new(),
            latest: Vec::new(),
            earlier: FxHashMap::default(),
            reads: Vec::new(),
            decoded: DecodedWords::default(),
            with_fixups: Vec::new(),
            fixups: Vec::new(),
            tokens: Vec::new(),
        }
    }

    /// A memo in which the ids of these instructions hold.
    pub(crate) fn resume(target: Target, instructions: SharedVec<Instruction>) -> Memo {
        Memo { instructions, ..Memo::new(target) }
    }

    /// Fills an empty memo with the statements of a large file that read no symbol.
    pub(crate) fn assemble_in_parallel(&mut self, lines: &[InternedLine], tables: &Tables) {
        if !self.latest.is_empty() || !self.instructions.is_empty() {
            return;
        }
        self.latest.reserve(with_room_for_edits(tables.statement_count()));
        let mut rest = Vec::new();
        for share in parallel::assemble(lines, tables, &self.target) {
            self.latest.resize(tables.statement_count(), MemoEntry::EMPTY);
            let first = self.instructions.len() as u32;
            let left = self.instructions.adopt_pages(share.instructions);
            let mut entries = share.entries.into_iter();
            for (index, (statement, entry)) in (first..self.instructions.len() as u32).zip(&mut entries) {
                self.latest[statement.0 as usize] = MemoEntry { index, ..entry };
            }
            rest.push(entries.zip(left));
        }
        for ((statement, entry), instruction) in rest.into_iter().flatten() {
            self.latest[statement.0 as usize] = MemoEntry { index: self.instructions.push(instruction), ..entry };
        }
    }

    /// Roughly the memory in use, in bytes.
    pub(crate) fn weight(&self) -> usize {
        self.instructions.len() * size_of::<Instruction>()
            + self.failures.len() * size_of::<Failure>()
            + self.reads.len() * 24
    }

    /// The most that `.amdgpu_lds` may ask for.
    pub(crate) fn local_memory_bytes(&self) -> i64 {
        hardware::compute_unit(&self.target, !self.target.has(Feature::Cumode)).lds_bytes.into()
    }

    pub(crate) fn failure(&self, entry: MemoEntry) -> &Arc<Failure> {
        &self.failures[entry.index as usize]
    }

    fn reads_of(&self, entry: MemoEntry) -> &[(NameId, Value)] {
        &self.reads[entry.first_read as usize..][..entry.read_count as usize]
    }

    pub(crate) fn fixup(&self, entry: MemoEntry) -> Option<(Fixup, Option<PlainName>)> {
        self.with_fixups.binary_search(&entry.index).ok().map(|index| self.fixups[index])
    }

    /// The statement's last entry, if it is an instruction and the symbols that it read are as they were.
    #[inline]
    pub(crate) fn recall(
        &self,
        statement: StatementId,
        symbols: &mut Symbols,
        interner: &mut Interner,
    ) -> Option<MemoEntry> {
        let entry = *self.latest.get(statement.0 as usize)?;
        (entry.has(EntryFlags::IS_FILLED) && self.holds(entry, symbols, interner)).then_some(entry)
    }

    pub(crate) fn assemble(
        &mut self,
        statement: StatementId,
        symbols: &mut Symbols,
        interner: &mut Interner,
    ) -> MemoEntry {
        self.recall(statement, symbols, interner).unwrap_or_else(|| self.replace_latest(statement, symbols, interner))
    }

    #[inline]
    fn holds(&self, entry: MemoEntry, symbols: &mut Symbols, interner: &mut Interner) -> bool {
        entry.read_count == 0
            || self.reads_of(entry).iter().all(|&(name, value)| symbols.operand_value(interner, name) == value)
    }

    fn replace_latest(&mut self, statement: StatementId, symbols: &mut Symbols, interner: &mut Interner) -> MemoEntry {
        let slot = statement.0 as usize;
        if self.latest.len() <= slot {
            self.latest.resize(slot + 1, MemoEntry::EMPTY);
        }
        let stale = self.latest[slot];
        let mut known = None;
        if stale.has(EntryFlags::IS_FILLED) {
            let reads = self.reads_of(stale);
            let then = hash_of(reads.iter().map(|read| read.1));
            let now = hash_of(reads.iter().map(|read| symbols.operand_value(interner, read.0)));
            self.earlier.insert((statement, then), stale);
            known = self.earlier.get(&(statement, now)).copied().filter(|&entry| self.holds(entry, symbols, interner));
        }
        self.latest[slot] = known.unwrap_or_else(|| self.assemble_anew(statement, symbols, interner));
        self.latest[slot]
    }

    fn assemble_anew(&mut self, statement: StatementId, symbols: &mut Symbols, interner: &mut Interner) -> MemoEntry {
        let text = interner.tables.text(statement).clone();
        self.tokens.clear();
        lex_line(&text, LexState::Code, &mut self.tokens);
        let mut scope = RecordingScope { symbols, interner, reads: Vec::new() };
        let result = amdgcn_isa::assemble(&text, &self.tokens, &self.target, &mut scope);
        let reads = scope.reads;
        let mut entry = MemoEntry {
            mnemonic: if let StatementKind::Word(name) = interner.tables.kind(statement) { name } else { NameId(0) },
            first_read: self.reads.len() as u32,
            read_count: reads.len() as u32,
            flags: EntryFlags::IS_FILLED,
            ..MemoEntry::EMPTY
        };
        entry.flags.set(EntryFlags::READS_UNKNOWN, reads.iter().any(|read| read.value == Value::Unknown));
        self.reads.extend(reads.iter().map(|read| (read.name, read.value)));
        match result {
            Ok(instruction) => {
                let fixup = if reads.is_empty() { None } else { instruction.fixup() };
                entry.flags.set(EntryFlags::HAS_FIXUP, fixup.is_some());
                entry.describe(&instruction);
                entry.index = self.instructions.push(instruction);
                if let Some(fixup) = fixup {
                    self.with_fixups.push(entry.index);
                    self.fixups.push((fixup, PlainName::of(fixup.expression, &text, &self.tokens, &reads)));
                }
            }
            Err(problem) => {
                entry.flags |= EntryFlags::FAILED;
                entry.index = self.failures.len() as u32;
                self.failures.push(Arc::new(Failure::new(problem, reads, self.target)));
            }
        }
        entry
    }

    /// The instruction that `words` start with.
    pub(crate) fn decode(&mut self, words: impl Iterator<Item = u32>) -> Option<InstructionId> {
        let mut window = [0; LONGEST_INSTRUCTION];
        let length = window.iter_mut().zip(words).map(|(slot, word)| *slot = word).count();
        self.decoded.decode(&window[..length], &self.target, &mut self.instructions)
    }
}

struct RecordingScope<'a> {
    symbols: &'a mut Symbols,
    interner: &'a mut Interner,
    reads: Vec<SymbolRead>,
}

impl Scope for RecordingScope<'_> {
    fn symbol(&mut self, name: &str, span: Span) -> Value {
        let name = self.interner.name(name);
        let value = self.symbols.operand_value(self.interner, name);
        if self.reads.iter().rev().take(8).all(|read| read.name != name) {
            self.reads.push(SymbolRead { name, span, value });
        }
        value
    }

    fn call(&mut self, function: &str, arguments: &[i64]) -> Value {
        self.symbols.functions.call(function, arguments)
    }
}
