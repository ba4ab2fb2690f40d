//! An instruction that does not assemble, with the values that it read, so that it can be tried again.

use std::sync::OnceLock;

use amdgcn_isa::{Explanation, Problem, Target};
use amdgcn_syntax::{Scope, Span, Value};

use crate::statements::{Tables, tokens_of};
use crate::{NameId, StatementId};

/// A name that an instruction asked for, and the answer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SymbolRead {
    pub(crate) name: NameId,
    pub(crate) span: Span,
    pub(crate) value: Value,
}

/// A scope that gives symbols the values that were recorded for them. All other names are unknown.
struct RecordedScope<'a> {
    reads: &'a [SymbolRead],
    tables: &'a Tables,
    deferred: Value,
}

impl Scope for RecordedScope<'_> {
    fn symbol(&mut self, name: &str, _span: Span) -> Value {
        let name = self.tables.find_name(name);
        match self.reads.iter().take(64).find(|read| Some(read.name) == name) {
            Some(SymbolRead { value: Value::Deferred, .. }) => self.deferred,
            Some(read) => read.value,
            None => Value::Unknown,
        }
    }
}

#[derive(Debug)]
pub struct Failure {
    problem: Problem,
    target: Target,
    pub(crate) reads: Vec<SymbolRead>,
    only_lacks_values: OnceLock<bool>,
    holds_for_any_values: OnceLock<bool>,
    /// The explanation is kept, since it takes a trial on every other target and the error may outlast many keystrokes.
    explanation: OnceLock<Box<Explanation>>,
}

impl Failure {
    pub(crate) fn new(problem: Problem, reads: Vec<SymbolRead>, target: Target) -> Failure {
        let (only_lacks_values, holds_for_any_values, explanation) = Default::default();
        Failure { problem, target, reads, only_lacks_values, holds_for_any_values, explanation }
    }

    pub(crate) fn may_be_new(&self) -> bool {
        self.problem.may_be_new()
    }

    /// Whether the target lacks the mnemonic, which may then be a macro that was not seen.
    pub(crate) fn is_about_mnemonic(&self, text: &str) -> bool {
        let mnemonic = text.split([' ', '\t']).next().unwrap_or(text);
        self.problem.is_unknown_mnemonic() || !amdgcn_isa::processors_with(mnemonic).contains(self.target.processor())
    }

    /// Whether the fault lies in the index of a register, as in `v[name]`.
    pub(crate) fn is_in_register_index(&self, text: &str) -> bool {
        let before = text.get(..self.problem.span.start as usize).and_then(|before| before.rsplit_once('['));
        before.is_some_and(|(before, index)| {
            let name = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
            !index.contains(']') && name.is_some_and(amdgcn_isa::is_register_name)
        })
    }

    pub(crate) fn explanation(&self, statement: StatementId, tables: &Tables) -> &Explanation {
        self.explanation.get_or_init(|| {
            let text = tables.text(statement);
            let mut scope = RecordedScope { reads: &self.reads, tables, deferred: Value::Deferred };
            Box::new(amdgcn_isa::explain(&self.problem, text, &tokens_of(text), &self.target, &mut scope))
        })
    }

    fn retry(&self, target: &Target, statement: StatementId, tables: &Tables, deferred: Value) -> bool {
        let text = tables.text(statement);
        let mut scope = RecordedScope { reads: &self.reads, tables, deferred };
        amdgcn_isa::assemble(text, &tokens_of(text), target, &mut scope).is_ok()
    }

    pub(crate) fn assembles_on(&self, target: &Target, statement: StatementId, tables: &Tables) -> bool {
        self.retry(target, statement, tables, Value::Deferred)
    }

    pub(crate) fn holds_for_any_values(&self, statement: StatementId, tables: &Tables) -> bool {
        *self.holds_for_any_values.get_or_init(|| !assembles_with_unknown_names(&self.target, statement, tables))
    }

    /// Whether it would assemble if the names that had no value had fitting ones.
    pub(crate) fn only_lacks_values(&self, statement: StatementId, tables: &Tables) -> bool {
        !self.problem.is_unknown_keyword()
            && *self.only_lacks_values.get_or_init(|| self.retry(&self.target, statement, tables, Value::Unknown))
    }
}

pub(crate) fn assembles_with_unknown_names(target: &Target, statement: StatementId, tables: &Tables) -> bool {
    let text = tables.text(statement);
    let mut scope = RecordedScope { reads: &[], tables, deferred: Value::Unknown };
    amdgcn_isa::assemble(text, &tokens_of(text), target, &mut scope).is_ok()
}
