//! Hands each loop's round to the model of a compute unit, with what the dry run knows about it.

use amdgcn_analysis::Analysis;
use amdgcn_flow::Function;
use amdgcn_flow::launch::{KernelEntry, SizeSource};
use amdgcn_flow::performance::{LoopFacts, Round, RoundStep};
use amdgcn_isa::hardware;
use amdgcn_isa::semantics::Unit;
use amdgcn_timing::{
    Circumstances, ISSUE_CYCLES, MemoryAssumptions, Operation, Rates, Residents, SIMDS, Timeline, Work, is_fetched_late,
};

/// A function is not timed if its loops have more instructions than this, each counted in every loop around it.
const MOST_STEPS: usize = 200_000;
const MOST_LOOPS: usize = 1024;

/// What the model of a loop takes for granted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Assumptions {
    /// In the place of the most that the kernel's descriptor allows.
    pub waves_per_simd: Option<u32>,
    pub memory: MemoryAssumptions,
}

#[derive(Debug)]
pub struct Prediction {
    /// The cycles of one wave's round.
    pub cycles: u64,
    /// The part of those that further rounds of inner loops take, which the timeline does not list.
    pub unlisted_cycles: u64,
    pub timeline: Timeline,
    /// The step of each of the timeline's operations.
    pub steps: Vec<usize>,
    pub workgroup_waves: usize,
    /// Some waves of the workgroup are a barrier behind the others.
    pub is_staggered: bool,
    pub memory: MemoryAssumptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoPrediction {
    UncheckedTarget,
    TooLarge,
    UnknownCode,
}

impl NoPrediction {
    /// A sentence of plain text.
    pub fn explanation(self) -> &'static str {
        match self {
            NoPrediction::UncheckedTarget => {
                "There is a timeline only for gfx942 and gfx950, the GPUs whose public traces can check one."
            }
            NoPrediction::TooLarge => "There is no timeline, because the function's loops are too long or too many.",
            NoPrediction::UnknownCode => "There is no timeline, because the loop holds data or a line with an error.",
        }
    }
}

pub(super) struct Subject<'a> {
    pub(super) analysis: &'a Analysis,
    pub(super) function: &'a Function<'a>,
    pub(super) kernel: Option<&'a KernelEntry>,
    pub(super) facts: &'a LoopFacts<'a>,
    /// The size of the cache lines that the access at a step touches.
    pub(super) touched_bytes: &'a dyn Fn(usize) -> Option<u32>,
}

/// In the order of [`Function::loops`].
pub(super) fn of_loops(subject: &Subject, assumptions: Assumptions) -> Vec<Result<Prediction, NoPrediction>> {
    let Subject { analysis, function, kernel, facts, .. } = *subject;
    let loops = function.loops();
    let none = |reason: NoPrediction| loops.iter().map(|_| Err(reason)).collect();
    let Some(rates) = Rates::of(analysis.target(), assumptions.memory) else {
        return none(NoPrediction::UncheckedTarget);
    };
    let steps = loops.iter().flat_map(|one| &one.blocks).map(|&block| function.blocks[block].steps.len());
    if loops.len() > MOST_LOOPS || steps.sum::<usize>() > MOST_STEPS {
        return none(NoPrediction::TooLarge);
    }
    let waves_per_simd =
        assumptions.waves_per_simd.unwrap_or(1).clamp(1, hardware::max_waves_per_simd(analysis.target()));
    let staggers = kernel.map(|kernel| analysis.graph().extra_barriers(analysis.program(), kernel, function));
    let mut predictions: Vec<Result<Prediction, NoPrediction>> = none(NoPrediction::UnknownCode);
    // A loop comes before those inside it, whose cycles it needs.
    for (index, round) in function.rounds(facts.trip_counts).into_iter().enumerate().rev() {
        if round.steps.iter().any(|it| function.code[it.step].is_unknown()) {
            continue;
        }
        let extra_barriers = workgroup(kernel, staggers.as_ref().map(|all| &all[index][..]), waves_per_simd);
        let residents = Residents { waves_per_simd, extra_barriers };
        let timeline = Timeline::of(&subject.operations(&round), &residents, &rates);
        let cycles_of = |inner: usize| predictions[inner].as_ref().map_or(0, |inner| inner.cycles);
        let unlisted = round.unlisted.iter().map(|&(inner, rounds)| rounds.saturating_mul(cycles_of(inner)));
        let unlisted_cycles = unlisted.fold(0, u64::saturating_add);
        predictions[index] = Ok(Prediction {
            cycles: unlisted_cycles.saturating_add(timeline.cycles.into()),
            unlisted_cycles,
            timeline,
            steps: round.steps.iter().map(|it| it.step).collect(),
            workgroup_waves: residents.extra_barriers.len(),
            is_staggered: residents.extra_barriers.iter().any(|&extra| extra > 0),
            memory: assumptions.memory,
        });
    }
    predictions
}

/// The extra barriers of each wave of a workgroup. Where nothing states its size, it has one wave on each SIMD, or two
/// if the code staggers the second against the first.
fn workgroup(kernel: Option<&KernelEntry>, extra_barriers: Option<&[u32]>, waves_per_simd: u32) -> Vec<u32> {
    let Some((kernel, extra_barriers)) = kernel.zip(extra_barriers) else { return vec![0; SIMDS] };
    if kernel.launch.size_source != SizeSource::Default {
        return extra_barriers.to_vec();
    }
    match extra_barriers.get(..2 * SIMDS) {
        Some(pairs) if waves_per_simd > 1 && pairs[0] != pairs[SIMDS] => pairs.to_vec(),
        _ => vec![0; SIMDS],
    }
}

impl Subject<'_> {
    fn operations(&self, round: &Round) -> Vec<Operation> {
        let mut long_instructions = 0;
        let operation = |&RoundStep { step, is_taken }: &RoundStep| {
            let Some(instruction) = self.function.instruction(step) else {
                // The padding of an alignment is a run of `s_nop`.
                let cycles = ISSUE_CYCLES * u32::from(self.function.code[step].states);
                return Operation { work: Work::Pause { cycles }, is_fetched_late: false };
            };
            let mut circumstances = Circumstances { is_taken, ..Circumstances::default() };
            match instruction.unit() {
                Unit::Lds if instruction.lds_access().is_some() => {
                    circumstances.conflict_cycles = (self.facts.conflict_cycles)(step).unwrap_or(0);
                }
                Unit::Vmem => circumstances.touched_bytes = (self.touched_bytes)(step),
                _ => {}
            }
            let is_long = instruction.bytes().len() == 8;
            let is_late = is_long && is_fetched_late(self.function.item(step).place.offset, long_instructions);
            long_instructions = if is_long { long_instructions + 1 } else { 0 };
            Operation { work: Work::of(instruction, circumstances), is_fetched_late: is_late }
        };
        round.steps.iter().map(operation).collect()
    }
}
