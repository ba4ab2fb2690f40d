//! Solves only the code that a kernel's entries lead to.

use std::borrow::Cow;

use amdgcn_isa::semantics::class::SOPP;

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

/// The preloaded entry counts where nothing but padding precedes it in its block.
fn entry_blocks(function: &Function, kernel: &KernelEntry) -> [Option<usize>; 2] {
    [Some(kernel.entry), kernel.preloaded_entry].map(|entry| {
        let step = entry.filter(|entry| entry.function == function.id)?.step;
        let block = function.block_of(step);
        function.code[function.blocks[block].steps.start..step].iter().all(|summary| summary.is(SOPP)).then_some(block)
    })
}

/// By block.
pub fn reachable_blocks(function: &Function, kernel: &KernelEntry) -> Vec<bool> {
    let mut reachable = vec![false; function.blocks.len()];
    let mut pending = Vec::from_iter(entry_blocks(function, kernel).into_iter().flatten());
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut reachable[block], true) {
            pending.extend(function.blocks[block].successors());
        }
    }
    reachable
}

/// The state at the start of each block that is reached. None is, if the states did not settle.
pub(super) fn solve_kernel<S: FlowState>(
    function: &Function,
    kernel: &KernelEntry,
    launched: S,
    mut transfer: impl FnMut(usize, &mut S),
) -> Vec<Option<S>> {
    let (entries, launched) = (entry_blocks(function, kernel), Reached(Some(launched)));
    let mut solution = function.solve(Reached(None), Reached(None), |block, state| {
        if entries.contains(&Some(block)) {
            state.join(&launched, false);
        }
        if let Some(state) = &mut state.0 {
            transfer(block, state);
        }
    });
    for block in entries.into_iter().flatten() {
        solution.entries[block].join(&launched, false);
    }
    solution.entries.into_iter().map(|state| state.0.filter(|_| solution.complete)).collect()
}
