//! What one round of each loop asks of the units of a SIMD.

use std::collections::BTreeMap;

use amdgcn_isa::semantics::{Direction, Unit, simds_per_lds};
use amdgcn_isa::{Instruction, Target};

use crate::{Function, Loop};

/// A wait is looked at together with at most this many instructions before it.
const LOOK_BACK: usize = 64;
/// So few VALU instructions, most often steps of addresses, hide no latency.
const STRAY_ARITHMETIC: u32 = 3;

/// The figures count one wave, and the instructions that every round runs. A loop inside counts as one round.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoopCost {
    /// The item at which a round starts.
    pub header: u32,
    /// Its first and last items. Compilers often put the header between them.
    pub first: u32,
    pub last: u32,
    /// How many loops are around it.
    pub depth: u32,
    pub instructions: BTreeMap<Unit, u32>,
    /// Those that some rounds branch around.
    pub conditional_instructions: u32,
    pub matrix_cycles: u64,
    /// With the conflicts.
    pub lds_cycles: u64,
    pub lds_conflict_cycles: u64,
    /// Accesses whose conflicts are not known, and count as none.
    pub unknown_lds_accesses: u32,
    pub lds_bytes: u64,
    pub memory_bytes: u64,
    pub operations: u64,
    /// The busiest unit, and its cycles while a wave on each SIMD runs a round.
    pub bound: Option<(Unit, u64)>,
    /// The items of each wait and its load, where no arithmetic between them hides the latency.
    pub exposed_waits: Vec<(u32, u32)>,
}

impl Function<'_> {
    /// In the order of [`Function::loops`]. `conflict_cycles` gives those of the LDS access at a step, if they are known.
    pub fn loop_costs(&self, target: &Target, conflict_cycles: impl Fn(usize) -> Option<u32>) -> Vec<LoopCost> {
        let mut ranks = vec![0; self.blocks.len()];
        self.reverse_postorder().iter().enumerate().for_each(|(rank, &block)| ranks[block as usize] = rank);
        self.loops().iter().map(|one| self.loop_cost(one, &ranks, target, &conflict_cycles)).collect()
    }

    fn loop_cost(
        &self,
        one: &Loop,
        ranks: &[usize],
        target: &Target,
        conflict_cycles: &impl Fn(usize) -> Option<u32>,
    ) -> LoopCost {
        let mut cost = LoopCost {
            header: self.item_index(self.blocks[one.header].steps.start),
            first: self.item_index(self.blocks[one.blocks[0]].steps.start),
            last: self.item_index(self.blocks[one.blocks[one.blocks.len() - 1]].steps.end - 1),
            depth: std::iter::successors(one.parent, |&outer| self.loops()[outer].parent).count() as u32,
            ..LoopCost::default()
        };
        let mut cycles: BTreeMap<Unit, u64> = BTreeMap::new();
        for (block, always_runs) in self.members(one, ranks) {
            let steps = self.blocks[block].steps.clone();
            for (step, instruction) in steps.filter_map(|step| Some((step, self.instruction(step)?))) {
                let load = self.load_just_before(step, instruction);
                cost.exposed_waits.extend(load.map(|load| (self.item_index(step), self.item_index(load))));
                if !always_runs {
                    cost.conditional_instructions += 1;
                    continue;
                }
                *cost.instructions.entry(instruction.unit()).or_default() += 1;
                if let Some((unit, least)) = instruction.least_cycles() {
                    *cycles.entry(unit).or_default() += u64::from(least);
                }
                cost.matrix_cycles += instruction.matrix_cycles().map_or(0, u64::from);
                cost.operations += instruction.arithmetic_operations();
                cost.memory_bytes += instruction.memory_traffic();
                if let Some(access) = instruction.lds_access().filter(|access| !access.copy) {
                    let lane_bytes = u64::from(access.bytes) * access.offsets.len() as u64;
                    cost.lds_bytes += lane_bytes * u64::from(target.wave_size());
                    match conflict_cycles(step) {
                        Some(lost) => cost.lds_conflict_cycles += u64::from(lost),
                        None => cost.unknown_lds_accesses += 1,
                    }
                }
            }
        }
        if let Some(lds) = cycles.get_mut(&Unit::Lds) {
            cost.lds_cycles = *lds + cost.lds_conflict_cycles;
            *lds = cost.lds_cycles * u64::from(simds_per_lds(target));
        }
        cost.bound = cycles.into_iter().max_by_key(|&(_, cycles)| cycles);
        cost
    }

    /// The loop's blocks from its header on, and whether every round runs each: it does unless an edge passes over it.
    fn members(&self, one: &Loop, ranks: &[usize]) -> Vec<(usize, bool)> {
        let mut order = one.blocks.clone();
        order.sort_by_key(|&block| ranks[block]);
        let mut reach = 0;
        let with_certainty = order.into_iter().map(|block| {
            let always_runs = reach <= ranks[block];
            let inside = self.blocks[block].successors().filter(|next| one.blocks.binary_search(next).is_ok());
            reach =
                inside.map(|next| if next == one.header { usize::MAX } else { ranks[next] }).fold(reach, usize::max);
            (block, always_runs)
        });
        with_certainty.collect()
    }

    /// The load that `wait` blocks on, if next to no arithmetic stands between the two.
    fn load_just_before(&self, step: usize, wait: &Instruction) -> Option<usize> {
        let is_straight = |&earlier: &usize| self.next(earlier).is_some() && self.target(earlier).is_none();
        let before = (step.saturating_sub(LOOK_BACK)..step).rev().take_while(is_straight);
        let before = before.map_while(|earlier| Some((earlier, self.instruction(earlier)?)));
        let idle = before.scan(0, |arithmetic, (at, earlier)| {
            *arithmetic += u32::from(matches!(earlier.unit(), Unit::Valu | Unit::Trans));
            (*arithmetic <= STRAY_ARITHMETIC && earlier.unit() != Unit::Matrix).then_some((at, earlier))
        });
        wait.waits().limits().filter(|(counter, _)| !counter.is_dependency()).find_map(|(counter, limit)| {
            let unanswered = idle.clone().take_while(|(_, earlier)| earlier.waits()[counter] > limit);
            let counted = unanswered.filter(|(_, earlier)| earlier.queues().iter().any(|it| it.counter == counter));
            let is_load = |earlier: &Instruction| earlier.memory().is_some_and(|it| it.direction == Direction::Load);
            counted.skip(limit.into()).find(|(_, earlier)| is_load(earlier)).map(|(load, _)| load)
        })
    }
}
