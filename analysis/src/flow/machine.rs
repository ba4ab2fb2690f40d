//! What the checks may assume about the GPU.

use amdgcn_isa::{Feature, Target};

use crate::Analysis;

/// The target that the instructions were assembled for, and all that the file may be meant for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Machine {
    pub(crate) target: Target,
    /// Includes `target`.
    pub(crate) candidates: Vec<Target>,
    /// The user said `xnack+`. Many targets allow it by default, but few systems turn it on.
    pub(crate) xnack: bool,
}

impl Machine {
    pub(crate) fn of(analysis: &Analysis) -> Machine {
        let choice = analysis.target_choice();
        let candidates = choice.alternatives.iter().copied().chain([choice.target]).collect();
        Machine { target: choice.target, candidates, xnack: choice.xnack == Some(true) }
    }

    pub(crate) fn all(&self, test: impl Fn(&Target) -> bool) -> bool {
        self.candidates.iter().all(test)
    }

    pub(crate) fn all_have(&self, feature: Feature) -> bool {
        self.all(|target| target.has(feature))
    }

    pub(crate) fn generation(&self) -> u8 {
        self.target.generation()
    }
}
