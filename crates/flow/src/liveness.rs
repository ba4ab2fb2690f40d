//! How many vector registers hold a value that is still needed.

use super::register_access::{AGPRS, RegisterAccess, VECTORS, VGPRS};
use super::register_set::RegisterSet;
use super::{FlowState, Function};
use amdgcn_isa::semantics::Part;

/// The registers that an instruction writes, and those that it or a later one reads before they are written again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Live {
    pub vgprs: u16,
    pub agprs: u16,
}

/// The two halves of a register can be written apart, and it is live while either is.
#[derive(Clone, Default)]
struct Halves {
    low: RegisterSet,
    high: RegisterSet,
    live: Live,
}

impl Halves {
    fn mark(&mut self, &RegisterAccess { registers, part, .. }: &RegisterAccess, is_live: bool) {
        if !registers.are_in(VECTORS) {
            return;
        }
        let count = |halves: &Halves| (halves.low.among(registers) | halves.high.among(registers)).count_ones() as u16;
        let before = count(self);
        for (half, other_part) in [(&mut self.low, Part::High), (&mut self.high, Part::Low)] {
            match is_live {
                _ if part == other_part => {}
                true => half.insert(registers),
                false => half.remove(registers),
            }
        }
        let after = count(self);
        let total = if registers.are_in(VGPRS) { &mut self.live.vgprs } else { &mut self.live.agprs };
        *total = *total + after - before;
    }
}

impl FlowState for Halves {
    fn join(&mut self, other: &Halves, _: bool) -> bool {
        let has_grown = self.low.unite(&other.low) | self.high.unite(&other.high);
        let mut either = self.low.clone();
        either.unite(&self.high);
        self.live = Live { vgprs: either.count_in(VGPRS), agprs: either.count_in(AGPRS) };
        has_grown
    }
}

pub(crate) fn liveness(function: &Function) -> Vec<Live> {
    let mut at_step = vec![Live::default(); function.code.len()];
    function.solve_backward(Halves::default(), |block, halves| {
        for step in function.blocks[block].steps.clone().rev() {
            let summary = function.code[step];
            summary.accesses.iter().for_each(|access| halves.mark(access, true));
            at_step[step] = halves.live;
            summary.writes().for_each(|access| halves.mark(access, false));
            summary.reads().for_each(|access| halves.mark(access, true));
        }
    });
    at_step
}
