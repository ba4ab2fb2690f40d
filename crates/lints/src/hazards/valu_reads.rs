//! Which pairs of SGPRs a VALU instruction has read. gfx12 loses track of later writes to those.

use amdgcn_flow::{FlowState, Function, Registers, SGPRS, VCC};
use amdgcn_isa::semantics::Control;
use amdgcn_isa::semantics::class::{DS_NOP, OPAQUE, READS_SCALAR, VALU};

/// A set of aligned pairs of SGPRs, with one bit for each pair.
#[derive(Clone, Copy, Default)]
struct Pairs(u64);

impl Pairs {
    fn of(registers: Registers) -> Pairs {
        let tracked = registers.numbers().filter(|number| (SGPRS.start..VCC.end).contains(number));
        Pairs(tracked.fold(0, |bits, number| bits | 1 << ((number - SGPRS.start) / 2)))
    }
}

impl FlowState for Pairs {
    fn join(&mut self, other: &Pairs, _: bool) -> bool {
        let grew = other.0 & !self.0 != 0;
        self.0 |= other.0;
        grew
    }
}

pub(super) struct ValuReads(Vec<Pairs>);

impl ValuReads {
    pub(super) fn of(function: &Function) -> ValuReads {
        let mut at_step = vec![Pairs::default(); function.code.len()];
        // A subroutine does not know what its caller has read.
        let returns =
            |step: usize| function.code[step].control == Control::ComputedJump && function.target(step).is_none();
        let first = Pairs(if (0..function.code.len()).any(returns) { u64::MAX } else { 0 });
        function.solve(first, Pairs::default(), |block, pairs| {
            for step in function.blocks[block].steps.clone() {
                let summary = function.code[step];
                if summary.is(VALU) && summary.is(READS_SCALAR) {
                    summary.reads().for_each(|access| pairs.0 |= Pairs::of(access.registers).0);
                } else if summary.is(OPAQUE) || summary.is(DS_NOP) {
                    // A run of `ds_nop` makes the hardware forget them.
                    *pairs = Pairs::default();
                }
                at_step[step] = *pairs;
            }
        });
        ValuReads(at_step)
    }

    pub(super) fn include(&self, step: usize, registers: Registers) -> bool {
        self.0[step].0 & Pairs::of(registers).0 != 0
    }
}
