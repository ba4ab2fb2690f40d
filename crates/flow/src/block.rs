//! Steps, and the blocks that they form.

use std::ops::Range;

use amdgcn_assembler::InstructionId;

/// Long blocks are split, so that a second round through a loop stops soon after its state has settled.
const LONGEST_BLOCK: usize = 256;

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

    pub(crate) fn new(content: Content) -> Step {
        Step(u64::from(match content {
            Content::Instruction(id) => id.0,
            Content::Padding(nops) => Step::NO_PADDING + u32::from(nops),
            Content::Unknown => Step::UNKNOWN,
        }))
    }

    pub(crate) fn content(self) -> Content {
        match self.0 as u32 {
            Step::UNKNOWN => Content::Unknown,
            padding @ Step::NO_PADDING.. => Content::Padding((padding - Step::NO_PADDING) as u8),
            id => Content::Instruction(InstructionId(id)),
        }
    }

    pub(crate) fn stop(&mut self) {
        self.0 |= Step::STOPS;
    }

    pub(crate) fn falls_through(self) -> bool {
        self.0 & Step::STOPS == 0
    }

    /// A step keeps its first target.
    pub(crate) fn jump_by(&mut self, steps: i32) {
        if self.jump().is_none() {
            self.0 |= Step::JUMPS | (steps as u64) << Step::DISTANCE;
        }
    }

    pub(crate) fn jump(self) -> Option<isize> {
        (self.0 & Step::JUMPS != 0).then_some((self.0 as i64 >> Step::DISTANCE) as isize)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Content {
    Instruction(InstructionId),
    Padding(u8),
    Unknown,
}

pub struct Block {
    pub steps: Range<usize>,
    /// Where control falls through to, and where the branch leads.
    pub(crate) successors: [Option<u32>; 2],
}

impl Block {
    pub fn successors(&self) -> impl Iterator<Item = usize> + use<> {
        self.successors.into_iter().flatten().map(|block| block as usize)
    }

    pub fn fall_through(&self) -> Option<usize> {
        self.successors[0].map(|block| block as usize)
    }

    pub fn branch_target(&self) -> Option<usize> {
        self.successors[1].map(|block| block as usize)
    }
}

pub(crate) fn next(steps: &[Step], step: usize) -> Option<usize> {
    (steps[step].falls_through() && step + 1 < steps.len()).then_some(step + 1)
}

pub(crate) fn target(steps: &[Step], step: usize) -> Option<usize> {
    step.checked_add_signed(steps[step].jump()?)
}

pub(crate) fn blocks(steps: &[Step]) -> Vec<Block> {
    let mut starts: Vec<usize> = (0..steps.len()).step_by(LONGEST_BLOCK).chain([steps.len()]).collect();
    for (index, step) in steps.iter().enumerate() {
        if step.jump().is_some() || !step.falls_through() {
            starts.extend(target(steps, index).into_iter().chain([index + 1]));
        }
    }
    starts.sort_unstable();
    starts.dedup();
    let block_at = |step: usize| starts.partition_point(|&start| start < step) as u32;
    let block = |bounds: &[usize]| Block {
        steps: bounds[0]..bounds[1],
        successors: [next(steps, bounds[1] - 1).map(block_at), target(steps, bounds[1] - 1).map(block_at)],
    };
    starts.windows(2).map(block).collect()
}
