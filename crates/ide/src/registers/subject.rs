//! The registers that a place in the text is about.

use amdgcn_flow::{EXEC, Function, Position, RegisterAccess};
use amdgcn_isa::Instruction;
use amdgcn_syntax::Span;

use crate::View;
use crate::line::{SourceLine, touches};

/// A line of a macro's body or of a repeat is followed from this many of its runs.
const MOST_RUNS: usize = 16;

/// An access of one instruction.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    pub(super) position: Position,
    /// The register's position among the instruction's accesses.
    access: u8,
}

impl Subject {
    /// A sparse product has its destination twice, since it reads it too.
    pub(super) fn access_in(self, function: &Function) -> Option<RegisterAccess> {
        let mut accesses =
            function.code[self.position.step].all_accesses().filter(|access| access.access == self.access);
        let mut merged = *accesses.clone().next()?;
        merged.reads = accesses.any(|access| access.reads);
        Some(merged)
    }
}

/// `None` for an implicit register.
pub(super) fn operand_span(instruction: &Instruction, access: &RegisterAccess) -> Option<Span> {
    instruction.accesses().nth(access.access.into()).filter(|access| access.role.is_some()).map(|access| access.span)
}

impl<'a> View<'a> {
    fn subject(self, item: u32, access: usize) -> Option<Subject> {
        Some(Subject { position: self.analysis.graph().position_of(self.program, item)?, access: access as u8 })
    }

    /// The register at a column, in each run of the line: an operand, or a whole argument of a macro call.
    pub(super) fn operand_subjects(self, line: &SourceLine<'a>, column: u32) -> Vec<Subject> {
        let runs = self.own_items(line.number).take(MOST_RUNS).filter_map(|item| self.run_of_item(item));
        let in_runs = runs.filter_map(|run| {
            let role = run.operand_at(line, column)?.0.role;
            self.subject(run.item?, run.instruction.accesses().position(|access| access.role == Some(role))?)
        });
        let in_call = || {
            let argument = self.call_arguments(line).into_iter().find(|span| touches(*span, column))?;
            let (register, item) = self.argument_register(line, argument)?;
            self.subject(
                item,
                self.run_of_item(item)?.instruction.accesses().position(|access| access.register == register)?,
            )
        };
        if self.called_macro(line).is_some() { Vec::from_iter(in_call()) } else { in_runs.collect() }
    }

    /// The registers that the line's instruction uses without naming them, if the column is on its mnemonic.
    pub(super) fn implicit_subjects(self, line: &SourceLine<'a>, column: u32) -> Vec<Subject> {
        let is_on_mnemonic = line.token_at(column) == Some(line.head);
        let items = self.own_items(line.number).take(if is_on_mnemonic { MOST_RUNS } else { 0 });
        items.flat_map(|item| self.subjects_of(item, |is_named| !is_named)).collect()
    }

    /// Nearly every vector instruction reads `exec`, so that counts only where nothing else is wanted.
    pub(super) fn subjects_of(self, item: u32, is_wanted: impl Fn(bool) -> bool) -> Vec<Subject> {
        let graph = self.analysis.graph();
        let (Some(position), Some(id)) = (graph.position_of(self.program, item), self.item(item).instruction()) else {
            return Vec::new();
        };
        let is_named = |access: &RegisterAccess| operand_span(self.program.instruction(id), access).is_some();
        let accesses = graph.summary_at(position).all_accesses().filter(|access| is_wanted(is_named(access)));
        let (ambient, mut others): (Vec<&RegisterAccess>, Vec<_>) =
            accesses.partition(|access| access.registers.are_in(EXEC) && access.reads && !is_named(access));
        others.dedup_by_key(|access| access.access);
        let chosen = if others.is_empty() { ambient } else { others };
        chosen.into_iter().map(|access| Subject { position, access: access.access }).collect()
    }
}
