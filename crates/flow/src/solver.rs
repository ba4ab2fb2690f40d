//! Carries a state over a function's blocks, forward or backward, until it settles.

use std::borrow::Cow;

use crate::Function;

/// Each round carries a state over one more backward branch. Real code needs a handful.
const MOST_ROUNDS: usize = 32;
/// In a thicket of branches every round revisits every block, so the visits are bounded too: this many for each block,
/// and some to spare.
const VISITS_PER_BLOCK: usize = 3;
const SPARE_VISITS: usize = 10_000;

/// What is known at a point of the code, whichever path led there.
pub trait FlowState: Clone {
    /// The state after a block's branch is taken, or is not.
    fn along(&self, _taken: bool) -> Cow<'_, Self> {
        Cow::Borrowed(self)
    }

    /// Adds the paths of `other`, which came over a backward branch if `looped`. True if that changed anything.
    fn join(&mut self, other: &Self, looped: bool) -> bool;
}

pub struct Solution<S> {
    /// The state at the start of each block.
    pub entries: Vec<S>,
    /// False if the rounds ran out, so that some paths are missing.
    pub complete: bool,
}

impl Function<'_> {
    /// Runs `transfer` over the blocks until their states settle; its last run on a block sees the final state. The
    /// first block starts from `first`, and any that no earlier block reaches from `unreached`.
    pub fn solve<S: FlowState>(&self, first: S, unreached: S, mut transfer: impl FnMut(usize, &mut S)) -> Solution<S> {
        let mut entries: Vec<Option<S>> = vec![None; self.blocks.len()];
        let mut stale = vec![true; self.blocks.len()];
        entries[0] = Some(first);
        let mut visits = 0;
        for _ in 0..MOST_ROUNDS {
            for (index, block) in self.blocks.iter().enumerate() {
                if !std::mem::take(&mut stale[index]) {
                    continue;
                }
                visits += 1;
                let mut state = entries[index].get_or_insert_with(|| unreached.clone()).clone();
                transfer(index, &mut state);
                for (successor, taken) in block.successors.into_iter().zip([false, true]) {
                    let Some(successor) = successor.map(|block| block as usize) else { continue };
                    let state = state.along(taken);
                    match &mut entries[successor] {
                        Some(entry) => stale[successor] |= entry.join(&state, successor <= index),
                        entry => *entry = Some(state.into_owned()),
                    }
                }
            }
            if !stale.contains(&true) || visits > VISITS_PER_BLOCK * self.blocks.len() + SPARE_VISITS {
                break;
            }
        }
        Solution { entries: entries.into_iter().flatten().collect(), complete: !stale.contains(&true) }
    }

    /// The counterpart of `solve` for facts that flow against control. Its entries are the states at the blocks' ends.
    pub fn solve_backward<S: FlowState>(&self, last: S, mut transfer: impl FnMut(usize, &mut S)) -> Solution<S> {
        let mut exits = vec![last.clone(); self.blocks.len()];
        let mut entries = vec![last; self.blocks.len()];
        for round in 0..MOST_ROUNDS {
            let mut changed = false;
            for (index, block) in self.blocks.iter().enumerate().rev() {
                let grew = block.successors().fold(false, |grew, next| grew | exits[index].join(&entries[next], false));
                if grew || round == 0 {
                    entries[index] = exits[index].clone();
                    transfer(index, &mut entries[index]);
                    changed = true;
                }
            }
            if !changed {
                return Solution { entries: exits, complete: true };
            }
        }
        Solution { entries: exits, complete: false }
    }
}
