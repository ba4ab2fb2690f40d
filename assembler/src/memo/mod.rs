//! Remembers what each statement assembles to on one target, for each set of values of the symbols that it reads.

mod head_start;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use amdgcn_isa::{Fixup, Instruction, Operand, RegisterFile, Target};
use amdgcn_syntax::{LexState, Scope, Span, Token, TokenKind, Value, lex_line, parse_integer};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use crate::failure::{Failure, Read};
use crate::shared_vec::SharedVec;
use crate::statements::{Interner, Kind};
use crate::symbols::Symbols;
use crate::{IdSpace, InstructionId, NameId, Program, StatementId, kernel};

/// The most words that one instruction has.
pub(crate) const LONGEST_INSTRUCTION: usize = 5;

/// What the pass needs of an assembled statement, small enough to stay in the processor's cache.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcome {
    /// An instruction id, or with `FAILED` an index into the failures.
    index: u32,
    /// The statement's first word, which a macro may take over.
    pub(crate) mnemonic: u32,
    first_read: u32,
    pub(crate) read_count: u32,
    /// One past the highest SGPR, VGPR and AGPR that it names.
    pub(crate) register_ends: [u16; 3],
    pub(crate) size: u8,
    flags: u8,
}

impl Outcome {
    const IS_FILLED: u8 = 1;
    pub(crate) const FAILED: u8 = 2;
    pub(crate) const HAS_FIXUP: u8 = 4;
    pub(crate) const HAS_WARNING: u8 = 8;
    /// An unknown value went into it, so its size is a guess.
    pub(crate) const READS_UNKNOWN: u8 = 16;

    #[inline]
    pub(crate) fn has(self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    fn describe(&mut self, instruction: &Instruction) {
        self.size = instruction.bytes().len() as u8;
        self.register_ends = register_ends(instruction);
        self.flags |= if instruction.warning().is_some() { Outcome::HAS_WARNING } else { 0 };
    }

    /// Small, and different for each outcome of a memo.
    pub(crate) fn key(self) -> usize {
        2 * self.index as usize + usize::from(self.has(Outcome::FAILED))
    }

    pub(crate) fn instruction(self) -> InstructionId {
        InstructionId(self.index)
    }
}

/// A fixup's expression in its usual form: `name`, or `name@specifier+4`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlainName {
    pub(crate) name: NameId,
    pub(crate) addend: i32,
    pub(crate) is_relocated: bool,
}

impl PlainName {
    fn of(expression: Span, text: &str, tokens: &[Token], reads: &[Read]) -> Option<PlainName> {
        use TokenKind::*;
        let tokens = tokens.iter().filter(|token| expression.range().contains(&(token.span.start as usize)));
        let kinds: SmallVec<[TokenKind; 8]> = tokens.clone().map(|token| token.kind).collect();
        let (addend, is_relocated) = match kinds[..] {
            [Identifier] => (0, false),
            [Identifier, At, Identifier, At, Identifier, Plus, Integer]
            | [Identifier, At, Identifier, Plus, Integer] => {
                (parse_integer(tokens.clone().next_back()?.span.text(text))?.try_into().ok()?, true)
            }
            _ => return None,
        };
        let read = reads.iter().find(|read| read.span.start == expression.start && read.span.text(text) != ".")?;
        if is_relocated && read.span.text(text).starts_with(".L") {
            // A local name must be defined, which takes a closer look.
            return None;
        }
        Some(PlainName { name: read.name, addend, is_relocated })
    }
}

#[derive(Debug)]
pub(crate) struct Memo {
    pub(crate) target: Target,
    pub(crate) id_space: IdSpace,
    pub(crate) instructions: SharedVec<Instruction>,
    failures: Vec<Arc<Failure>>,
    /// By statement, the outcome that was last used.
    latest: Vec<Outcome>,
    /// The others, by a hash of the values that they read.
    earlier: FxHashMap<(StatementId, u64), Outcome>,
    reads: Vec<(NameId, Value)>,
    decoded: FxHashMap<([u32; LONGEST_INSTRUCTION], usize), Option<InstructionId>>,
    /// The instructions that have a fixup, in order, and beside them their fixups.
    with_fixups: Vec<u32>,
    fixups: Vec<(Fixup, Option<PlainName>)>,
    tokens: Vec<Token>,
    pub(crate) kernel: kernel::Cache,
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
            decoded: FxHashMap::default(),
            with_fixups: Vec::new(),
            fixups: Vec::new(),
            tokens: Vec::new(),
            kernel: Default::default(),
        }
    }

    /// A memo in which the analysis's instruction ids hold.
    pub(crate) fn resume(program: &Program) -> Memo {
        let (instructions, id_space) = (program.instructions.clone(), program.id_space.clone());
        Memo { instructions, id_space, ..Memo::new(*program.target()) }
    }

    /// Roughly the memory in use, in bytes.
    pub(crate) fn weight(&self) -> usize {
        self.instructions.len() * size_of::<Instruction>()
            + self.failures.len() * size_of::<Failure>()
            + self.reads.len() * 24
    }

    /// The most that `.amdgpu_lds` may ask for.
    pub(crate) fn local_memory_bytes(&self) -> i64 {
        1024 * match self.target.processor().version() {
            (6, ..) => 32,
            (9, 5, _) => 160,
            (..=9, ..) => 64,
            (12, 5, _) => 640,
            _ => 128,
        }
    }

    pub(crate) fn failure(&self, outcome: Outcome) -> &Arc<Failure> {
        &self.failures[outcome.index as usize]
    }

    fn reads_of(&self, outcome: Outcome) -> &[(NameId, Value)] {
        &self.reads[outcome.first_read as usize..][..outcome.read_count as usize]
    }

    pub(crate) fn fixup(&self, outcome: Outcome) -> Option<(Fixup, Option<PlainName>)> {
        self.with_fixups.binary_search(&outcome.index).ok().map(|index| self.fixups[index])
    }

    /// The statement's last outcome, if it is an instruction and the symbols that it read are as they were.
    #[inline]
    pub(crate) fn recall(
        &self,
        statement: StatementId,
        symbols: &mut Symbols,
        interner: &mut Interner,
    ) -> Option<Outcome> {
        let outcome = *self.latest.get(statement.0 as usize)?;
        (outcome.has(Outcome::IS_FILLED) && self.holds(outcome, symbols, interner)).then_some(outcome)
    }

    pub(crate) fn assemble(
        &mut self,
        statement: StatementId,
        symbols: &mut Symbols,
        interner: &mut Interner,
    ) -> Outcome {
        self.recall(statement, symbols, interner).unwrap_or_else(|| self.replace_latest(statement, symbols, interner))
    }

    #[inline]
    fn holds(&self, outcome: Outcome, symbols: &mut Symbols, interner: &mut Interner) -> bool {
        outcome.read_count == 0
            || self.reads_of(outcome).iter().all(|&(name, value)| symbols.operand_value(interner, name) == value)
    }

    fn replace_latest(&mut self, statement: StatementId, symbols: &mut Symbols, interner: &mut Interner) -> Outcome {
        let slot = statement.0 as usize;
        if self.latest.len() <= slot {
            self.latest.resize(slot + 1, Outcome::default());
        }
        let stale = self.latest[slot];
        let mut known = None;
        if stale.has(Outcome::IS_FILLED) {
            let reads = self.reads_of(stale);
            let then = hash_of(reads.iter().map(|read| read.1));
            let now = hash_of(reads.iter().map(|read| symbols.operand_value(interner, read.0)));
            self.earlier.insert((statement, then), stale);
            known =
                self.earlier.get(&(statement, now)).copied().filter(|&outcome| self.holds(outcome, symbols, interner));
        }
        self.latest[slot] = known.unwrap_or_else(|| self.assemble_anew(statement, symbols, interner));
        self.latest[slot]
    }

    fn assemble_anew(&mut self, statement: StatementId, symbols: &mut Symbols, interner: &mut Interner) -> Outcome {
        let text = interner.tables.text(statement).clone();
        self.tokens.clear();
        lex_line(&text, LexState::Code, &mut self.tokens);
        let mut scope = RecordingScope { symbols, interner, reads: Vec::new() };
        let result = amdgcn_isa::assemble(&text, &self.tokens, &self.target, &mut scope);
        let reads = scope.reads;
        let flag = |flag: u8, is_set: bool| if is_set { flag } else { 0 };
        let mut outcome = Outcome {
            mnemonic: if let Kind::Word(name) = interner.tables.kind(statement) { name.0 } else { 0 },
            first_read: self.reads.len() as u32,
            read_count: reads.len() as u32,
            flags: Outcome::IS_FILLED
                | flag(Outcome::READS_UNKNOWN, reads.iter().any(|read| read.value == Value::Unknown)),
            ..Outcome::default()
        };
        self.reads.extend(reads.iter().map(|read| (read.name, read.value)));
        match result {
            Ok(instruction) => {
                let fixup = if reads.is_empty() { None } else { instruction.fixup() };
                outcome.flags |= flag(Outcome::HAS_FIXUP, fixup.is_some());
                outcome.describe(&instruction);
                outcome.index = self.instructions.push(instruction);
                if let Some(fixup) = fixup {
                    self.with_fixups.push(outcome.index);
                    self.fixups.push((fixup, PlainName::of(fixup.expression, &text, &self.tokens, &reads)));
                }
            }
            Err(problem) => {
                outcome.flags |= Outcome::FAILED;
                outcome.index = self.failures.len() as u32;
                self.failures.push(Arc::new(Failure::new(problem, reads, self.target)));
            }
        }
        outcome
    }

    /// The instruction that `words` start with.
    pub(crate) fn decode(&mut self, words: impl Iterator<Item = u32>) -> Option<InstructionId> {
        let mut window = [0; LONGEST_INSTRUCTION];
        let length = window.iter_mut().zip(words).map(|(slot, word)| *slot = word).count();
        *self.decoded.entry((window, length)).or_insert_with(|| {
            let bytes = window.map(u32::to_le_bytes);
            let instruction = amdgcn_isa::decode(bytes[..length].as_flattened(), &self.target)?;
            Some(InstructionId(self.instructions.push(instruction)))
        })
    }
}

fn register_ends(instruction: &Instruction) -> [u16; 3] {
    let mut ends = [0; 3];
    for register in instruction.operands().iter().filter_map(Operand::register) {
        let bank =
            [RegisterFile::Sgpr, RegisterFile::Vgpr, RegisterFile::Agpr].iter().position(|file| *file == register.file);
        bank.inspect(|&bank| ends[bank] = register.end().max(ends[bank]));
    }
    ends
}

struct RecordingScope<'a> {
    symbols: &'a mut Symbols,
    interner: &'a mut Interner,
    reads: Vec<Read>,
}

impl Scope for RecordingScope<'_> {
    fn symbol(&mut self, name: &str, span: Span) -> Value {
        let name = self.interner.name(name);
        let value = self.symbols.operand_value(self.interner, name);
        if self.reads.iter().rev().take(8).all(|read| read.name != name) {
            self.reads.push(Read { name, span, value });
        }
        value
    }

    fn call(&mut self, function: &str, arguments: &[i64]) -> Value {
        self.symbols.functions.call(function, arguments)
    }
}
