//! Before the first pass over a large file, assembles its statements on several cores. A statement that reads no symbol
//! has the same entry wherever it stands, so the pass then only replays it.

use amdgcn_isa::{Instruction, Target};
use amdgcn_syntax::{LexState, Scope, Span, Value, lex_line};
use rayon::prelude::*;

use super::entry::{EntryFlags, MemoEntry};
use crate::StatementId;
use crate::lines::InternedLine;
use crate::shared_vec::SharedVec;
use crate::statements::{StatementKind, Tables};

/// The statements that a thread takes at one time.
const SHARE: usize = 4096;
/// Fewer lines are not worth another core.
const LEAST_LINES: usize = 16384;
/// A thread gives up when the statements that it has to leave to the pass outnumber the others by this many.
const PATIENCE: usize = 256;

#[derive(Default)]
pub(super) struct Share {
    pub(super) entries: Vec<(StatementId, MemoEntry)>,
    pub(super) instructions: SharedVec<Instruction>,
}

/// Notes that a value was asked for.
struct Tripwire(bool);

impl Scope for Tripwire {
    fn symbol(&mut self, _name: &str, _span: Span) -> Value {
        self.0 = true;
        Value::Unknown
    }

    fn call(&mut self, function: &str, _arguments: &[i64]) -> Value {
        self.symbol(function, Span::default())
    }
}

/// Nothing for a small file.
pub(super) fn assemble(lines: &[InternedLine], tables: &Tables, target: &Target) -> Vec<Share> {
    if lines.len() < LEAST_LINES {
        return Vec::new();
    }
    let mut is_listed = vec![false; tables.statement_count()];
    let statements = lines.iter().map(|line| line.statement);
    let distinct: Vec<StatementId> =
        statements.filter(|statement| !std::mem::replace(&mut is_listed[statement.0 as usize], true)).collect();
    distinct.par_chunks(SHARE).with_max_len(1).map(|part| assemble_all(part, tables, target)).collect()
}

fn assemble_all(statements: &[StatementId], tables: &Tables, target: &Target) -> Share {
    let mut share = Share::default();
    let mut tokens = Vec::new();
    let mut left_over = 0;
    for &statement in statements {
        let StatementKind::Word(mnemonic) = tables.kind(statement) else { continue };
        let text: &str = tables.text(statement);
        tokens.clear();
        lex_line(text, LexState::Code, &mut tokens);
        let mut tripwire = Tripwire(false);
        match amdgcn_isa::assemble(text, &tokens, target, &mut tripwire) {
            Ok(instruction) if !tripwire.0 => {
                let mut entry = MemoEntry { mnemonic, flags: EntryFlags::IS_FILLED, ..MemoEntry::EMPTY };
                entry.describe(&instruction);
                share.entries.push((statement, entry));
                share.instructions.push(instruction);
            }
            _ if left_over > share.entries.len() + PATIENCE => break,
            _ => left_over += 1,
        }
    }
    share
}
