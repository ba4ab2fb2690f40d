//! What the checks for slips are given, and what they give back.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{Cancellation, Cancelled, FindingCode, Program, Severity};
use amdgcn_flow::dry_run::{Held, Question};
use amdgcn_flow::launch::KernelEntry;
use amdgcn_flow::{Function, Graph, RegisterAccess};
use amdgcn_isa::{Instruction, Role};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::Operation;

use crate::listing::Listing;

/// The dry run is asked about this many suspects of one check.
const MOST_SUSPECTS: usize = 32;

/// One kernel and the function that holds it.
pub(super) struct Subject<'a> {
    pub(super) program: &'a Program,
    pub(super) graph: &'a Graph,
    pub(super) function: &'a Function<'a>,
    pub(super) kernel: &'a KernelEntry,
    /// For each block, whether it can be reached from the kernel's entry.
    pub(super) reachable: Vec<bool>,
    pub(super) cancellation: &'a Cancellation,
}

impl Subject<'_> {
    /// The steps that the kernel's entry leads to, in the order of the code.
    pub(super) fn steps(&self) -> impl Iterator<Item = usize> {
        let blocks = self.function.blocks.iter().zip(&self.reachable);
        blocks.filter(|(_, is_reached)| **is_reached).flat_map(|(block, _)| block.steps.clone())
    }

    pub(super) fn mnemonic(&self, step: usize) -> &'static str {
        self.function.instruction(step).map_or("", Instruction::mnemonic)
    }

    pub(super) fn operation(&self, step: usize) -> Option<Operation> {
        Some(Computation::of(self.function.instruction(step)?)?.operation)
    }

    pub(super) fn role(&self, step: usize, access: &RegisterAccess) -> Option<Role> {
        self.function.instruction(step)?.accesses().nth(access.access.into())?.role
    }

    /// What the first register of each operand holds when its step starts. Operands without an answer are left out.
    pub(super) fn values_of(&self, operands: &[(usize, RegisterAccess)]) -> Result<Vec<Confirmed>, Cancelled> {
        // A slip is cached with its function, so it must not rest on what another function computes.
        if operands.is_empty() || self.function.code.iter().any(|summary| summary.control.is_call()) {
            return Ok(Vec::new());
        }
        let question = |&(step, access): &(usize, RegisterAccess)| {
            let question = Question {
                position: self.function.position(step),
                register: access.registers.register()?,
                is_after: false,
            };
            Some(((step, access), question))
        };
        let (asked, questions): (Vec<_>, Vec<_>) = operands.iter().take(MOST_SUSPECTS).filter_map(question).unzip();
        let answers = self.graph.first_values_at(self.program, self.kernel, &questions, self.cancellation)?;
        let pairs = asked.into_iter().zip(answers);
        Ok(pairs.filter_map(|((step, access), held)| Some(Confirmed { step, access, held: held? })).collect())
    }
}

/// An operand with the value that the dry run gives it.
pub(super) struct Confirmed {
    pub(super) step: usize,
    pub(super) access: RegisterAccess,
    pub(super) held: Held,
}

/// A finding that speaks of steps and not of lines, so that it can be cached with its function.
#[derive(Clone, Debug)]
pub(crate) struct Slip {
    pub(crate) code: FindingCode,
    pub(crate) step: usize,
    operand: Option<RegisterAccess>,
    message: String,
    related: Vec<(usize, String)>,
    /// A compiler or a generator that does this means it.
    pub(crate) is_only_for_handwritten: bool,
}

impl Slip {
    pub(super) fn new(code: FindingCode, step: usize, operand: Option<RegisterAccess>, message: String) -> Slip {
        Slip { code, step, operand, message, related: Vec::new(), is_only_for_handwritten: false }
    }

    pub(super) fn related(mut self, step: usize, note: impl Into<String>) -> Slip {
        self.related.push((step, note.into()));
        self
    }

    pub(super) fn hint_if(self, is_hint: bool) -> Slip {
        let severity = if is_hint { Severity::Hint } else { self.code.severity };
        Slip { code: FindingCode { severity, ..self.code }, ..self }
    }

    pub(super) fn only_for_handwritten(self) -> Slip {
        Slip { is_only_for_handwritten: true, ..self }
    }

    pub(crate) fn finding(&self, listing: &Listing) -> Finding {
        let mut finding = Finding::new(self.code, listing.site(self.step, self.operand), self.message.clone());
        finding.related.extend(self.related.iter().map(|(step, note)| (listing.site(*step, None), note.clone())));
        finding
    }
}
