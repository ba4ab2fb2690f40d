//! All that one statement leaves for the next, besides the output. None of it outlasts the pass.

mod conditions;
mod debug;
mod fixups;
mod includes;
mod inputs;
mod layout;
mod macros;
mod names;
mod substitution;

pub(super) use conditions::Truth;
pub(super) use fixups::{Fixup, FixupKind};
pub(super) use inputs::{Input, Inputs};
pub(super) use layout::{SectionAttributes, SectionEntry, SectionFlags, SectionKey};
pub(super) use names::UNCOUNTED;
pub(super) use substitution::{ArgumentValues, Substitution};

use crate::statements::Interner;

#[derive(Default)]
pub(super) struct PassState {
    pub(super) inputs: Inputs,
    pub(super) conditions: conditions::Conditions,
    pub(super) macros: macros::Macros,
    pub(super) names: names::Names,
    pub(super) layout: layout::Layout,
    pub(super) includes: includes::Includes,
    pub(super) debug: debug::DebugInformation,
    pub(super) fixups: Vec<Fixup>,
    /// How many branches to labels, and how many sizes that wait for labels, there have been.
    pub(super) branches: u32,
    pub(super) waiting_sizes: usize,
    /// The current statement mentions a macro of the C preprocessor.
    pub(super) is_muted: bool,
    /// Macros that were never seen may exist, as after a missing include.
    pub(super) has_unseen_macros: bool,
    /// Labels that were never seen may exist.
    pub(super) has_unseen_labels: bool,
    /// A directive or an assignment has been run, so the file is more than a list of instructions.
    pub(super) is_program: bool,
}

impl PassState {
    pub(super) fn new(interner: &mut Interner, is_hsa: bool) -> PassState {
        PassState { names: names::Names::new(interner, is_hsa), ..PassState::default() }
    }

    /// Whether the current statement is surely assembled, as it is written.
    pub(super) fn is_certain(&self) -> bool {
        self.conditions.doubt == 0 && !self.is_muted
    }
}
