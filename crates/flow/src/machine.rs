//! What the checks may assume about the GPU.

use amdgcn_assembler::Program;
use amdgcn_isa::{Feature, Target};

/// The target that the instructions were assembled for, and all that the file may be meant for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    pub target: Target,
    /// Includes `target`.
    pub candidates: Vec<Target>,
    /// Whether the user said `xnack+` or `xnack-`. Many targets allow it by default, but few systems turn it on.
    pub xnack: Option<bool>,
}

impl Machine {
    pub fn of(program: &Program) -> Machine {
        let choice = program.target_choice();
        let candidates = choice.alternatives.iter().copied().chain([choice.target]).collect();
        Machine { target: choice.target, candidates, xnack: choice.xnack }
    }

    pub fn all(&self, test: impl Fn(&Target) -> bool) -> bool {
        self.candidates.iter().all(test)
    }

    pub fn all_have(&self, feature: Feature) -> bool {
        self.all(|target| target.has(feature))
    }
}
