//! Finds the waves that pass more barriers than the others before a loop. A kernel does that to run half of its waves
//! one phase behind, so that one wave of each SIMD multiplies while the other loads.

use amdgcn_assembler::{Cancellation, Program};
use amdgcn_isa::semantics::class;
use amdgcn_isa::{Register, RegisterFile};

use crate::dry_run::Question;
use crate::launch::KernelEntry;
use crate::{Function, Graph, Loop};

impl Graph {
    /// For each of [`Function::loops`], and each wave of the workgroup: how many more barriers the wave has passed on
    /// its way there than the wave with the fewest. A wave that never comes there most often runs a copy of the loop,
    /// and is taken to keep step.
    pub fn extra_barriers(&self, program: &Program, kernel: &KernelEntry, function: &Function) -> Vec<Vec<u32>> {
        let wave_size = usize::from(kernel.launch.wave_size);
        let waves = (kernel.launch.work_items() as usize).div_ceil(wave_size);
        let barriers =
            Vec::from_iter((0..function.code.len()).filter(|&step| function.code[step].is(class::AWAITS_BARRIER)));
        let leading = Vec::from_iter(function.loops().iter().map(|one| barriers_before(function, one, &barriers)));
        let header = |one: &Loop| function.blocks[one.header].steps.start;
        let mut asked = leading.concat();
        asked
            .extend(function.loops().iter().zip(&leading).filter(|(_, it)| !it.is_empty()).map(|(one, _)| header(one)));
        asked.sort_unstable();
        asked.dedup();

        // Any register will do, since each answer says which lanes come to its instruction.
        let register = Register::new(RegisterFile::Exec, 0, 1);
        let question = |&step: &usize| Question { position: function.position(step), register, is_after: false };
        let questions = Vec::from_iter(asked.iter().map(question));
        let answers =
            (!asked.is_empty()).then(|| self.values_at(program, kernel, &questions, &Cancellation::default()));
        let held = answers.and_then(Result::ok).map(|answers| answers.held).unwrap_or_default();
        let passes = |step: &usize, wave: usize| {
            let held = asked.binary_search(step).ok().and_then(|index| held.get(index)?.as_ref());
            held.is_some_and(|held| held.lanes.iter().skip(wave * wave_size).take(wave_size).any(|&is_on| is_on))
        };
        let extra = |(one, barriers): (&Loop, &Vec<usize>)| {
            let passed = |wave: usize| barriers.iter().filter(|step| passes(step, wave)).count();
            let counts = Vec::from_iter((0..waves).map(|wave| passes(&header(one), wave).then(|| passed(wave))));
            let fewest = counts.iter().flatten().min().copied().unwrap_or(0);
            counts.iter().map(|count| count.map_or(0, |count| count - fewest) as u32).collect()
        };
        function.loops().iter().zip(&leading).map(extra).collect()
    }
}

/// The barriers on the ways from the entry to the loop's first round. There are none to look for if the loop has no
/// barrier.
fn barriers_before(function: &Function, one: &Loop, barriers: &[usize]) -> Vec<usize> {
    let is_inside = |block: usize| one.blocks.binary_search(&block).is_ok();
    if !barriers.iter().any(|&step| is_inside(function.block_of(step))) {
        return Vec::new();
    }
    let ranks = function.ranks();
    let (mut leads_there, mut pending) = (vec![false; function.blocks.len()], vec![one.header]);
    while let Some(block) = pending.pop() {
        for earlier in function.predecessors(block).iter().map(|&earlier| earlier as usize) {
            if ranks[earlier] < ranks[block] && !std::mem::replace(&mut leads_there[earlier], true) {
                pending.push(earlier);
            }
        }
    }
    barriers.iter().copied().filter(|&step| leads_there[function.block_of(step)]).collect()
}
