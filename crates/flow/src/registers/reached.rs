//! Solves only the code that a kernel's entries lead to.

use std::borrow::Cow;

use crate::launch::KernelEntry;
use crate::{FlowState, Function};

/// `None` where no path has arrived.
#[derive(Clone)]
struct Reached<S>(Option<S>);

impl<S: FlowState> FlowState for Reached<S> {
    fn along(&self, taken: bool) -> Cow<'_, Self> {
        match self.0.as_ref().map(|state| state.along(taken)) {
            Some(Cow::Owned(state)) => Cow::Owned(Reached(Some(state))),
            _ => Cow::Borrowed(self),
        }
    }

    fn join(&mut self, other: &Self, looped: bool) -> bool {
        match (&mut self.0, &other.0) {
            (Some(own), Some(other)) => own.join(other, looped),
            (own, Some(other)) => own.replace(other.clone()).is_none(),
            (_, None) => false,
        }
    }
}

/// For each block, whether a path leads there from the kernel's entries.
pub fn reachable_blocks(function: &Function, kernel: &KernelEntry) -> Vec<bool> {
    function.blocks_reached_from(kernel.entry_blocks(function).into_iter())
}

/// The state at the start of each block that is reached. None is, if the states did not settle.
pub(super) fn solve_kernel<S: FlowState>(
    function: &Function,
    kernel: &KernelEntry,
    launched: S,
    mut transfer: impl FnMut(usize, &mut S),
) -> Vec<Option<S>> {
    let (entries, launched) = (kernel.entry_blocks(function), Reached(Some(launched)));
    let mut solution = function.solve(Reached(None), Reached(None), |block, state| {
        if entries.contains(&block) {
            state.join(&launched, false);
        }
        if let Some(state) = &mut state.0 {
            transfer(block, state);
        }
    });
    for block in entries {
        solution.entries[block].join(&launched, false);
    }
    solution.entries.into_iter().map(|state| state.0.filter(|_| solution.complete)).collect()
}
