//! The limit on the work of one run. It depends only on the length of the code, and never on what the run finds.

use amdgcn_assembler::{Cancellation, Cancelled};

use crate::value::Values;

/// A run may take this many steps, and this many more for each instruction of its code. A step is an instruction or an
/// operation on values.
const BASE_STEPS: usize = 200_000;
const STEPS_PER_INSTRUCTION: usize = 24;
/// A run also ends when its values hold this many numbers, which take 32 MiB.
const MOST_NUMBERS: usize = 8 << 20;
/// The cost of merging states and deciding a branch, in steps.
const STEPS_PER_BLOCK: usize = 8;

/// How many instructions a region may have, with the copies that calls and marks make of code of this length.
pub(crate) fn longest_region(instructions: usize) -> usize {
    BASE_STEPS / 2 + 4 * instructions
}

pub(crate) struct Budget {
    pub(crate) steps: usize,
    spent: usize,
    cancellation: Cancellation,
}

impl Budget {
    pub(crate) fn new(instructions: usize, cancellation: &Cancellation) -> Budget {
        let steps = BASE_STEPS + STEPS_PER_INSTRUCTION * instructions;
        Budget { steps, spent: 0, cancellation: cancellation.clone() }
    }

    /// Charges for a block. Returns false once the budget has run out.
    pub(crate) fn charge(&mut self, instructions: usize, values: &Values) -> Result<bool, Cancelled> {
        self.cancellation.check()?;
        self.spent += instructions + STEPS_PER_BLOCK;
        Ok(self.spent + values.work <= self.steps && values.tables.size <= MOST_NUMBERS)
    }

    /// Whether enough is left to run a loop for more rounds than it takes to judge it.
    pub(crate) fn has_half_left(&self, values: &Values) -> bool {
        self.spent + values.work < self.steps / 2 && values.tables.size < MOST_NUMBERS / 2
    }
}
