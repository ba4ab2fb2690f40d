//! Follows an undefined value forward to the first place where it shows: an address, a branch, a store or a matrix product.

use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::semantics::class::{BRANCH, EXPORT, MFMA, WMMA};
use amdgcn_isa::semantics::{Purpose, Space};
use amdgcn_isa::{Instruction, RegisterFile, Role};
use rustc_hash::FxHashMap;

use super::undef::{self, is_source};
use crate::launch::Launch;
use crate::register_set::RegisterSet;
use crate::{EXEC, Function, RegisterAccess, Registers, VECTORS};

/// All traces in a function together pass this many steps for each that it has, and some to spare.
const STEPS_PER_STEP: usize = 4;
const SPARE_STEPS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    Address,
    /// A branch, or the choice of the lanes that run.
    Branch,
    Store,
    Matrix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    pub step: usize,
    pub kind: EffectKind,
}

pub struct EffectTracer<'a> {
    function: &'a Function<'a>,
    launch: &'a Launch,
    steps_left: usize,
}

impl<'a> EffectTracer<'a> {
    pub fn new(function: &'a Function<'a>, launch: &'a Launch) -> EffectTracer<'a> {
        EffectTracer { function, launch, steps_left: STEPS_PER_STEP * function.code.len() + SPARE_STEPS }
    }

    /// Where what the step writes to these registers shows.
    pub fn effect_of_result(&mut self, step: usize, registers: Registers) -> Option<Effect> {
        let mut undefined = RegisterSet::default();
        undefined.insert(registers);
        self.trace(step, undefined)
    }

    /// Where it shows that the step reads these registers. Later reads of them do not count.
    pub(super) fn effect_of_read(&mut self, step: usize, read: &RegisterSet) -> Option<Effect> {
        let mut results = RegisterSet::default();
        for (registers, mask) in undef::undefined_results(self.function, step, read) {
            results.insert_some(registers, mask);
        }
        self.effect_at(step, read).or_else(|| self.trace(step, results))
    }

    fn trace(&mut self, after: usize, undefined: RegisterSet) -> Option<Effect> {
        let function = self.function;
        let mut seen: FxHashMap<usize, RegisterSet> = FxHashMap::default();
        let mut pending =
            Vec::from_iter((!undefined.is_empty()).then(|| (function.block_of(after), after + 1, undefined)));
        'paths: while let Some((block, first, mut undefined)) = pending.pop() {
            for step in first..function.blocks[block].steps.end {
                self.steps_left = self.steps_left.checked_sub(1)?;
                let summary = function.code[step];
                if !summary.may_access_any() && summary.all_accesses().all(|it| undefined.among(it.registers) == 0) {
                    continue;
                }
                if let Some(effect) = self.effect_at(step, &undefined) {
                    return Some(effect);
                }
                undef::pass(function, step, &mut undefined);
                if undefined.is_empty() {
                    continue 'paths;
                }
            }
            for next in function.blocks[block].successors() {
                let known = seen.entry(next).or_default();
                if known.unite(&undefined) {
                    pending.push((next, function.blocks[next].steps.start, known.clone()));
                }
            }
        }
        None
    }

    fn effect_at(&self, step: usize, undefined: &RegisterSet) -> Option<Effect> {
        let summary = self.function.code[step];
        let mut sources =
            summary.all_accesses().filter(|access| is_source(access) && undefined.among(access.registers) != 0);
        let direct = sources.find_map(|source| self.kind_of(step, self.function.instruction(step)?, source));
        let chooses_lanes = || {
            let tainted = undef::undefined_results(self.function, step, undefined);
            // A 64-bit instruction works in a wave of 32 lanes too, where `exec_hi` counts for nothing.
            let end = EXEC.start + u16::from(self.launch.wave_size / 32);
            let mut first_undefined = tainted.iter().map(|&(registers, mask)| registers.first_run_of(mask));
            first_undefined.any(|registers| registers.are_in(EXEC.start..end)).then_some(EffectKind::Branch)
        };
        direct.or_else(chooses_lanes).map(|kind| Effect { step, kind })
    }

    fn kind_of(&self, step: usize, instruction: &Instruction, source: &RegisterAccess) -> Option<EffectKind> {
        let summary = self.function.code[step];
        let space = instruction.memory().map(|memory| memory.space);
        let is_flat_scratch = source.registers.are_in(crate::FLAT_SCRATCH);
        match source.purpose {
            // A list of image coordinates is padded, and a flat address seldom leads to scratch memory.
            Purpose::Address if space == Some(Space::Image) && source.registers.are_in(VECTORS) => None,
            Purpose::Address if is_flat_scratch && space != Some(Space::Scratch) => None,
            Purpose::Address => Some(EffectKind::Address),
            Purpose::Data => (!self.may_be_spill(instruction)).then_some(EffectKind::Store),
            _ if summary.is(EXPORT) => Some(EffectKind::Store),
            _ if summary.is(MFMA) || summary.is(WMMA) => Some(EffectKind::Matrix),
            _ if summary.is(BRANCH) || summary.control.is_call() => Some(EffectKind::Branch),
            _ => None,
        }
    }

    /// A register is saved in scratch memory whether or not it holds anything.
    fn may_be_spill(&self, instruction: &Instruction) -> bool {
        let resource = instruction.register(Role::Srsrc).filter(|resource| resource.file == RegisterFile::Sgpr);
        let is_scratch_buffer = resource.is_some() && resource == self.launch.register_of(LaunchValue::ScratchResource);
        instruction.memory().is_some_and(|memory| memory.space == Space::Scratch)
            || self.launch.has_scratch
                && (is_scratch_buffer || resource.is_some() && instruction.register(Role::Vaddr).is_none())
    }
}
