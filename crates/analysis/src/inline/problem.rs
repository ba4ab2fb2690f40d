//! What is wrong with a statement, in terms of the statement alone, so that equal statements share it.

use amdgcn_assembler::FindingCode;
use amdgcn_syntax::Span;
use amdgcn_syntax::c::asm::Repair;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Template(Span),
    /// The constraint of the operand with this number.
    Operand(usize),
}

#[derive(Clone, Debug)]
pub struct AsmProblem {
    pub code: FindingCode,
    pub spot: Spot,
    pub message: String,
    pub related: Vec<(Spot, String)>,
    pub fixes: Vec<AsmFix>,
}

#[derive(Clone, Debug)]
pub struct AsmFix {
    pub title: String,
    pub preferred: bool,
    pub repairs: Vec<Repair>,
}

impl AsmProblem {
    pub(crate) fn new(code: FindingCode, spot: Spot, message: impl Into<String>) -> AsmProblem {
        AsmProblem { code, spot, message: message.into(), related: Vec::new(), fixes: Vec::new() }
    }

    pub(crate) fn related(mut self, spot: Spot, message: impl Into<String>) -> AsmProblem {
        self.related.push((spot, message.into()));
        self
    }

    pub(crate) fn fix(mut self, title: impl Into<String>, preferred: bool, repairs: Vec<Repair>) -> AsmProblem {
        self.fixes.push(AsmFix { title: title.into(), preferred, repairs });
        self
    }

    /// Two targets may word one problem differently.
    pub(crate) fn is_like(&self, other: &AsmProblem) -> bool {
        (self.code.name, self.code.severity, self.spot) == (other.code.name, other.code.severity, other.spot)
    }
}
