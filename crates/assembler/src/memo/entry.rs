//! What is remembered of one statement with one set of values.

use amdgcn_isa::{Instruction, Operand, RegisterFile};
use amdgcn_syntax::{Span, Token, TokenKind, parse_integer};
use bitflags::bitflags;
use smallvec::SmallVec;

use super::failure::SymbolRead;
use crate::{InstructionId, NameId};

bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct EntryFlags: u8 {
        const IS_FILLED = 1;
        const FAILED = 2;
        const HAS_FIXUP = 4;
        const HAS_WARNING = 8;
        /// An unknown value went into it, so its size is a guess.
        const READS_UNKNOWN = 16;
    }
}

/// What the pass needs of an assembled statement, small enough to stay in the processor's cache.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoEntry {
    /// An instruction id, or with `FAILED` an index into the failures.
    pub(super) index: u32,
    /// The statement's first word, which a macro may take over.
    pub(crate) mnemonic: NameId,
    pub(super) first_read: u32,
    pub(crate) read_count: u32,
    /// One past the highest SGPR, VGPR and AGPR that it names.
    pub(crate) register_ends: [u16; 3],
    pub(crate) size: u8,
    pub(super) flags: EntryFlags,
}

impl MemoEntry {
    pub(super) const EMPTY: MemoEntry = MemoEntry {
        index: 0,
        mnemonic: NameId(0),
        first_read: 0,
        read_count: 0,
        register_ends: [0; 3],
        size: 0,
        flags: EntryFlags::empty(),
    };

    /// Whether it has any of them.
    #[inline]
    pub(crate) fn has(self, flags: EntryFlags) -> bool {
        self.flags.intersects(flags)
    }

    pub(super) fn describe(&mut self, instruction: &Instruction) {
        self.size = instruction.bytes().len() as u8;
        self.register_ends = register_ends(instruction);
        self.flags.set(EntryFlags::HAS_WARNING, instruction.warning().is_some());
    }

    /// Small, and different for each entry of a memo.
    pub(crate) fn key(self) -> usize {
        2 * self.index as usize + usize::from(self.has(EntryFlags::FAILED))
    }

    pub(crate) fn instruction(self) -> InstructionId {
        InstructionId(self.index)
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

/// A fixup's expression in its usual form: `name`, or `name@specifier+4`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlainName {
    pub(crate) name: NameId,
    pub(crate) addend: i32,
    pub(crate) is_relocated: bool,
}

impl PlainName {
    pub(super) fn of(expression: Span, text: &str, tokens: &[Token], reads: &[SymbolRead]) -> Option<PlainName> {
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
