//! A stretch of code that no known branch enters or leaves, and its control-flow graph.

use std::borrow::Cow;
use std::ops::Range;

use amdgcn_assembler::InstructionId;

use super::Summary;

/// One item of a function, packed, since every keystroke hashes and compares them all. It holds no address, so a
/// function that only moved compares equal.
///
/// Bits 0 to 31 are the content, bit 32 says that control does not fall through, bit 33 that it has a branch target,
/// and the rest is the signed distance to that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step(u64);

impl Step {
    const UNKNOWN: u32 = u32::MAX;
    const NO_PADDING: u32 = Step::UNKNOWN - 256;
    const STOPS: u64 = 1 << 32;
    const JUMPS: u64 = 1 << 33;
    const DISTANCE: u32 = 34;

    pub(super) fn new(content: Content) -> Step {
        Step(u64::from(match content {
            Content::Instruction(id) => id.0,
            Content::Padding(nops) => Step::NO_PADDING + u32::from(nops),
            Content::Unknown => Step::UNKNOWN,
        }))
    }

    pub(super) fn content(self) -> Content {
        match self.0 as u32 {
            Step::UNKNOWN => Content::Unknown,
            padding @ Step::NO_PADDING.. => Content::Padding((padding - Step::NO_PADDING) as u8),
            id => Content::Instruction(InstructionId(id)),
        }
    }

    pub(super) fn stop(&mut self) {
        self.0 |= Step::STOPS;
    }

    fn falls_through(self) -> bool {
        self.0 & Step::STOPS == 0
    }

    /// A step keeps its first target.
    pub(super) fn jump_by(&mut self, steps: i32) {
        if self.jump().is_none() {
            self.0 |= Step::JUMPS | (steps as u64) << Step::DISTANCE;
        }
    }

    pub(super) fn jump(self) -> Option<isize> {
        (self.0 & Step::JUMPS != 0).then_some((self.0 as i64 >> Step::DISTANCE) as isize)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Instruction(InstructionId),
    Padding(u8),
    Unknown,
}

/// Long blocks are split, so that a second round through a loop stops soon after its state has settled.
const LONGEST_BLOCK: usize = 256;

/// Each round carries a state over one more backward branch. Real code needs a handful.
const MOST_ROUNDS: usize = 32;
/// In a thicket of branches every round revisits every block, so the visits are bounded too: this many for each block,
/// and some to spare.
const VISITS_PER_BLOCK: usize = 3;
const SPARE_VISITS: usize = 10_000;

pub struct Function<'a> {
    steps: &'a [Step],
    pub code: Vec<&'a Summary>,
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub steps: Range<usize>,
    successors: [Option<u32>; 2],
}

impl Block {
    fn successors(&self) -> impl Iterator<Item = usize> {
        self.successors.into_iter().flatten().map(|block| block as usize)
    }
}

/// What is known at a point of the code, whichever path led there.
pub trait State: Clone {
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

impl<'a> Function<'a> {
    pub(super) fn new(steps: &'a [Step], code: Vec<&'a Summary>) -> Function<'a> {
        let mut function = Function { steps, code, blocks: Vec::new() };
        let mut starts: Vec<usize> = (0..steps.len()).step_by(LONGEST_BLOCK).chain([steps.len()]).collect();
        for (index, step) in steps.iter().enumerate() {
            if step.jump().is_some() || !step.falls_through() {
                starts.extend(function.target(index).into_iter().chain([index + 1]));
            }
        }
        starts.sort_unstable();
        starts.dedup();
        let block_at = |step: usize| starts.partition_point(|&start| start < step) as u32;
        let block = |bounds: &[usize]| Block {
            steps: bounds[0]..bounds[1],
            successors: [function.next(bounds[1] - 1).map(block_at), function.target(bounds[1] - 1).map(block_at)],
        };
        function.blocks = starts.windows(2).map(block).collect();
        function
    }

    pub fn next(&self, step: usize) -> Option<usize> {
        (self.steps[step].falls_through() && step + 1 < self.steps.len()).then_some(step + 1)
    }

    pub fn target(&self, step: usize) -> Option<usize> {
        step.checked_add_signed(self.steps[step].jump()?)
    }

    pub fn block_of(&self, step: usize) -> usize {
        self.blocks.partition_point(|block| block.steps.end <= step)
    }

    /// Runs `transfer` over the blocks until their states settle; its last run on a block sees the final state. The
    /// first block starts from `first`, and any that no earlier block reaches from `unreached`.
    pub fn solve<S: State>(&self, first: S, unreached: S, mut transfer: impl FnMut(usize, &mut S)) -> Solution<S> {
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

    /// The counterpart of `solve` for facts that flow against control.
    pub fn solve_backward<S: State>(&self, last: S, mut transfer: impl FnMut(usize, &mut S)) {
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
                break;
            }
        }
    }
}
