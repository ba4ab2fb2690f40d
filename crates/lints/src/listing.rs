//! Leads from the steps of a function back to the source.

use std::hash::{Hash, Hasher};

use amdgcn_assembler::finding::Site;
use amdgcn_assembler::{Item, ItemKind, Program};
use amdgcn_flow::{FunctionId, Graph, Position, RegisterAccess, Summary};
use amdgcn_isa::Instruction;
use rustc_hash::FxHasher;

pub(crate) struct Listing<'a> {
    pub(crate) program: &'a Program,
    pub(crate) graph: &'a Graph,
    pub(crate) function: FunctionId,
}

impl Listing<'_> {
    pub(crate) fn item(&self, step: usize) -> &Item {
        &self.program.items()[self.graph.item_at(Position { function: self.function, step }) as usize]
    }

    pub(crate) fn summary(&self, step: usize) -> &Summary {
        self.graph.summary_at(Position { function: self.function, step })
    }

    /// A key that is equal for steps that come from the same line by way of the same macro calls.
    pub(crate) fn source_key(&self, step: usize) -> u64 {
        let mut hasher = FxHasher::default();
        for link in self.program.chain(self.item(step).origin) {
            (self.program.frame(link.frame).file, link.line).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// `None` for padding, data and lines with errors.
    pub(crate) fn instruction(&self, step: usize) -> Option<&Instruction> {
        Some(self.program.instruction(self.item(step).instruction()?))
    }

    pub(crate) fn mnemonic(&self, step: usize) -> &'static str {
        self.instruction(step).map_or("s_nop", Instruction::mnemonic)
    }

    /// The operand if it is written out, else the whole statement.
    pub(crate) fn site(&self, step: usize, access: Option<RegisterAccess>) -> Site {
        let item = self.item(step);
        let (ItemKind::Instruction(id), Some(access)) = (item.kind, access) else { return item.origin.whole() };
        let access = self.program.instruction(id).accesses().nth(access.access.into());
        let span = access.filter(|access| access.role.is_some()).map(|access| access.span);
        Site { origin: item.origin, span }
    }

    /// Whether a line can be put just before the step: one `.long` line may hold several instructions.
    pub(crate) fn starts_statement(&self, step: usize) -> bool {
        step == 0
            || self.item(step - 1).origin != self.item(step).origin
            || matches!(self.item(step).kind, ItemKind::Instruction(_))
    }
}
