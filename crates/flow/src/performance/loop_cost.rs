//! What one round of each loop asks of the units of a SIMD.

use std::collections::BTreeMap;

use amdgcn_isa::semantics::{Direction, Unit, class, simds_per_lds};
use amdgcn_isa::{Instruction, Target};

use super::TripCount;
use crate::{Function, Loop};

/// A wait is looked at together with at most this many instructions before it.
const LOOK_BACK: usize = 64;
/// So few VALU instructions, most often steps of addresses, hide no latency.
const STRAY_ARITHMETIC: u32 = 3;

/// The figures count one wave, and unless they say otherwise, the instructions that every round runs. A loop inside
/// counts as many times as it goes round, or once if that is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoopCost {
    /// The step at which a round starts.
    pub header: usize,
    /// The loop's first and last steps. Compilers often put the header between them.
    pub first: usize,
    pub last: usize,
    /// How many loops are around it.
    pub depth: u32,
    pub trip_count: Option<u32>,
    /// The loops inside it that count once, because it is not known how often they go round.
    pub unknown_inner_loops: u32,
    pub instructions: BTreeMap<Unit, u64>,
    /// The instructions that some rounds branch around.
    pub conditional_instructions: u64,
    pub waits: u64,
    /// Whether the loop calls a function, whose instructions no figure counts.
    pub has_calls: bool,
    pub matrix_cycles: u64,
    /// With the conflicts.
    pub lds_cycles: u64,
    pub lds_conflict_cycles: u64,
    /// Accesses whose conflicts are not known, and count as none.
    pub unknown_lds_accesses: u32,
    pub lds_bytes: u64,
    /// Without scratch memory.
    pub memory_bytes: u64,
    /// What the instructions that some rounds branch around add to those.
    pub conditional_memory_bytes: u64,
    /// The accesses to scratch memory, where spills go. Conditional ones count too.
    pub spill_instructions: u64,
    pub spill_bytes: u64,
    pub operations: u64,
    pub conditional_operations: u64,
    /// The busiest unit, and its cycles while a wave on each SIMD runs a round.
    pub bound: Option<(Unit, u64)>,
    /// The steps of each wait and its load, where no arithmetic between them hides the latency.
    pub exposed_waits: Vec<(usize, usize)>,
}

/// What the dry run has found out about a function.
pub struct LoopFacts<'a> {
    /// In the order of [`Function::loops`].
    pub trip_counts: &'a [Option<TripCount>],
    /// Gives the cycles that bank conflicts cost the LDS access at a step, if they are known.
    pub conflict_cycles: &'a dyn Fn(usize) -> Option<u32>,
    /// Whether the buffer of the access at a step is scratch memory.
    pub has_scratch_buffer: &'a dyn Fn(usize) -> bool,
}

/// Deep nests of long loops are cut off here, so that no sum overflows.
const MOST_RUNS: u64 = 1 << 32;

impl Function<'_> {
    /// In the order of [`Function::loops`].
    pub fn loop_costs(&self, target: &Target, facts: &LoopFacts) -> Vec<LoopCost> {
        let ranks = self.ranks();
        (0..self.loops().len()).map(|index| self.loop_cost(index, &ranks, target, facts)).collect()
    }

    fn loop_cost(&self, index: usize, ranks: &[usize], target: &Target, facts: &LoopFacts) -> LoopCost {
        let one = &self.loops()[index];
        let mut cost = LoopCost {
            header: self.blocks[one.header].steps.start,
            first: self.blocks[one.blocks[0]].steps.start,
            last: self.blocks[one.blocks[one.blocks.len() - 1]].steps.end - 1,
            depth: std::iter::successors(one.parent, |&outer| self.loops()[outer].parent).count() as u32,
            trip_count: facts.trip_counts[index].map(|count| count.rounds),
            ..LoopCost::default()
        };
        let mut cycles: BTreeMap<Unit, u64> = BTreeMap::new();
        for (block, runs, always_runs) in self.weighed_members(index, ranks, facts.trip_counts) {
            let inner =
                self.innermost_loop(block).filter(|&inner| inner != index && self.loops()[inner].header == block);
            cost.unknown_inner_loops += u32::from(inner.is_some_and(|inner| facts.trip_counts[inner].is_none()));
            let steps = self.blocks[block].steps.clone();
            for (step, instruction) in steps.filter_map(|step| Some((step, self.instruction(step)?))) {
                // A load before the loop holds up only its first round.
                let is_inside = |&load: &usize| one.blocks.binary_search(&self.block_of(load)).is_ok();
                let load = self.load_just_before(step, instruction).filter(is_inside);
                cost.exposed_waits.extend(load.map(|load| (step, load)));
                cost.has_calls |= instruction.control().is_call();
                let mut bytes = runs * instruction.memory_traffic();
                if self.code[step].is(class::SCRATCH) || (facts.has_scratch_buffer)(step) {
                    cost.spill_instructions += runs;
                    cost.spill_bytes += std::mem::take(&mut bytes);
                }
                let operations = runs * amdgcn_semantics::arithmetic_operations(instruction);
                if !always_runs {
                    cost.conditional_instructions += runs;
                    cost.conditional_memory_bytes += bytes;
                    cost.conditional_operations += operations;
                    continue;
                }
                *cost.instructions.entry(instruction.unit()).or_default() += runs;
                if let Some((unit, least)) = instruction.least_cycles() {
                    *cycles.entry(unit).or_default() += runs * u64::from(least);
                }
                cost.waits += runs * u64::from(self.code[step].is(class::WAIT));
                cost.matrix_cycles += runs * instruction.matrix_cycles().map_or(0, u64::from);
                cost.operations += operations;
                cost.memory_bytes += bytes;
                if let Some(access) = instruction.lds_access().filter(|access| !access.copy) {
                    let lane_bytes = u64::from(access.bytes) * access.offsets.len() as u64;
                    cost.lds_bytes += runs * lane_bytes * u64::from(target.wave_size());
                    match (facts.conflict_cycles)(step) {
                        Some(lost) => cost.lds_conflict_cycles += runs * u64::from(lost),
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

    /// The loop's blocks, each with how often a round runs it, and whether every round does.
    fn weighed_members(
        &self,
        index: usize,
        ranks: &[usize],
        trip_counts: &[Option<TripCount>],
    ) -> Vec<(usize, u64, bool)> {
        let loops = self.loops();
        let members = self.members(&loops[index], ranks);
        let mut certain: BTreeMap<usize, bool> = members.iter().copied().collect();
        let mut runs: BTreeMap<usize, u64> = members.iter().map(|&(block, _)| (block, 1)).collect();
        // The members are in the order of their ranks, so a loop's header comes before those of the loops inside it.
        for &(header, _) in &members[1..] {
            let inner = self.innermost_loop(header).filter(|&inner| loops[inner].header == header);
            let Some((inner, count)) = inner.and_then(|inner| Some((inner, trip_counts[inner]?))) else { continue };
            let is_entered = certain[&header];
            for (block, always_runs) in self.members(&loops[inner], ranks) {
                let rounds = count.rounds - u32::from(ranks[block] > ranks[count.exit]);
                runs.entry(block).and_modify(|runs| *runs = (*runs * u64::from(rounds)).min(MOST_RUNS));
                certain.insert(block, is_entered && always_runs);
            }
        }
        members.iter().map(|(block, _)| (*block, runs[block], certain[block])).collect()
    }

    /// The loop's blocks from its header on, and whether every round runs each: it does unless an edge passes over it.
    pub(crate) fn members(&self, one: &Loop, ranks: &[usize]) -> Vec<(usize, bool)> {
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

    /// Each block's place in [`Function::reverse_postorder`].
    pub(crate) fn ranks(&self) -> Vec<usize> {
        let mut ranks = vec![0; self.blocks.len()];
        self.reverse_postorder().iter().enumerate().for_each(|(rank, &block)| ranks[block as usize] = rank);
        ranks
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
