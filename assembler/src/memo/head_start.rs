//! Before the first pass over a large file, assembles its statements on several cores. A statement that reads no symbol
//! has the same outcome wherever it stands, so the pass then only replays it.

use amdgcn_isa::{Instruction, Target};
use amdgcn_syntax::{LexState, Scope, Span, Value, lex_line};
use rayon::prelude::*;

use super::{Memo, Outcome};
use crate::StatementId;
use crate::lines::Line;
use crate::shared_vec::SharedVec;
use crate::statements::{Kind, Tables};

/// The statements that a thread takes at one time.
const SHARE: usize = 8192;
/// A thread gives up when the statements that it has to leave to the pass outnumber the others by this many.
const PATIENCE: usize = 256;

#[derive(Default)]
struct Share {
    outcomes: Vec<(StatementId, Outcome)>,
    instructions: SharedVec<Instruction>,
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

impl Memo {
    pub(crate) fn get_head_start(&mut self, lines: &[Line], tables: &Tables) {
        if !self.latest.is_empty() || lines.len() < 2 * SHARE {
            return;
        }
        let mut is_listed = vec![false; tables.statement_count()];
        let statements = lines.iter().map(|line| line.statement);
        let distinct: Vec<StatementId> =
            statements.filter(|statement| !std::mem::replace(&mut is_listed[statement.0 as usize], true)).collect();
        let shares: Vec<Share> =
            distinct.par_chunks(SHARE).map(|part| assemble_all(part, tables, &self.target)).collect();
        self.latest.resize(tables.statement_count(), Outcome::default());
        for share in shares {
            let first = self.instructions.len() as u32;
            let adopted = self.instructions.adopt_pages(share.instructions);
            for (index, &(statement, outcome)) in (first..).zip(&share.outcomes[..adopted]) {
                self.latest[statement.0 as usize] = Outcome { index, ..outcome };
            }
        }
    }
}

fn assemble_all(statements: &[StatementId], tables: &Tables, target: &Target) -> Share {
    let mut share = Share::default();
    let mut tokens = Vec::new();
    let mut left_over = 0;
    for &statement in statements {
        let Kind::Word(mnemonic) = tables.kind(statement) else { continue };
        let text: &str = tables.text(statement);
        tokens.clear();
        lex_line(text, LexState::Code, &mut tokens);
        let mut tripwire = Tripwire(false);
        match amdgcn_isa::assemble(text, &tokens, target, &mut tripwire) {
            Ok(instruction) if !tripwire.0 => {
                let mut outcome = Outcome { mnemonic: mnemonic.0, flags: Outcome::IS_FILLED, ..Outcome::default() };
                outcome.describe(&instruction);
                share.outcomes.push((statement, outcome));
                share.instructions.push(instruction);
            }
            _ if left_over > share.outcomes.len() + PATIENCE => break,
            _ => left_over += 1,
        }
    }
    share
}
