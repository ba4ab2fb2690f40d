//! Finds the reads of registers that neither the launch nor an instruction has set.

use std::borrow::Cow;
use std::cell::LazyCell;

use amdgcn_assembler::Cancellation;
use amdgcn_isa::semantics::{Condition, Control, Part};

use super::effects::{Effect, EffectTracer};
use super::reached::solve_kernel;
use super::undef::{self, is_source};
use super::unset_paths::StillUnset;
use crate::launch::{KernelEntry, Launch};
use crate::paths::{PathRun, Witness};
use crate::register_set::RegisterSet;
use crate::{ALL_REGISTERS, EXEC, FlowState, Function, RegisterAccess, Registers, Summary, TTMPS, VECTORS};

/// The search for a bypassed write may cross the whole function, so only this many reads get one.
const MOST_EXPLAINED: usize = 32;

#[derive(Clone, Debug)]
pub struct UnsetRead {
    pub step: usize,
    pub access: RegisterAccess,
    /// The part of the operand that is not set.
    pub registers: Registers,
    /// On every path they are unset, or hold what was made from unset registers, as an accumulator in a loop does.
    pub on_all_paths: bool,
    pub effect: Effect,
    /// Some instruction of the function writes them.
    pub is_written_later: bool,
    /// A write that reaches the read on other paths.
    pub bypassed_write: Option<usize>,
    /// How a wave gets here without passing a write, where other paths have one.
    pub witness: Option<Witness>,
}

#[derive(Clone)]
struct Unset {
    on_some_path: RegisterSet,
    on_all_paths: RegisterSet,
    /// At the end of a block, the way that its branch goes when no lane is active.
    without_lanes: Option<bool>,
}

impl FlowState for Unset {
    /// A path that skips a write because no lane is active leaves no lane without it.
    fn along(&self, taken: bool) -> Cow<'_, Unset> {
        let mut state = Cow::Borrowed(self);
        if self.without_lanes == Some(taken) {
            state.to_mut().on_some_path.subtract(&RegisterSet::of(VECTORS));
        }
        state
    }

    fn join(&mut self, other: &Unset, _: bool) -> bool {
        self.on_some_path.unite(&other.on_some_path) | self.on_all_paths.intersect(&other.on_all_paths)
    }
}

impl Unset {
    fn pass(&mut self, summary: &Summary) {
        if summary.may_access_any() {
            (self.on_some_path, self.on_all_paths) = Default::default();
        }
        for access in summary.all_accesses().filter(|access| access.writes) {
            self.on_some_path.remove(access.registers);
            self.on_all_paths.remove(access.registers);
        }
    }
}

/// The registers that are undefined on every path.
#[derive(Clone)]
struct Undef(RegisterSet);

impl FlowState for Undef {
    fn join(&mut self, other: &Undef, _: bool) -> bool {
        self.0.intersect(&other.0)
    }
}

/// The `ttmp` registers are the firmware's and the trap handler's, which set more of them than is documented.
fn unset_at_launch(launch: &Launch) -> RegisterSet {
    let mut unset = RegisterSet::of(ALL_REGISTERS);
    unset.subtract(&RegisterSet::of(TTMPS));
    unset.subtract(&RegisterSet::of(EXEC));
    launch.registers.iter().filter_map(|(register, _)| Registers::of(*register)).for_each(|set| unset.remove(set));
    unset
}

/// A read, and the masks of its registers that are unset on some path and on all.
type Candidate = (usize, RegisterAccess, u32, u32);

fn candidates(function: &Function, kernel: &KernelEntry, unset: &RegisterSet) -> Vec<Candidate> {
    let mut by_block: Vec<Vec<Candidate>> = vec![Vec::new(); function.blocks.len()];
    let launched = Unset { on_some_path: unset.clone(), on_all_paths: unset.clone(), without_lanes: None };
    let states = solve_kernel(function, kernel, launched, |block, state| {
        let steps = function.blocks[block].steps.clone();
        by_block[block].clear();
        for step in steps.clone() {
            let summary = function.code[step];
            for &access in summary.all_accesses().filter(|access| is_source(access)) {
                let all = state.on_all_paths.among(access.registers);
                let some = state.on_some_path.among(access.registers) | all;
                by_block[block].extend((some != 0).then_some((step, access, some, all)));
            }
            state.pass(summary);
        }
        state.without_lanes = match function.code[steps.end - 1].control {
            Control::Branch(Condition::ExecZero(is_zero)) => Some(is_zero),
            _ => None,
        };
    });
    by_block.into_iter().zip(states).filter(|(_, state)| state.is_some()).flat_map(|(reads, _)| reads).collect()
}

/// The first read of each register whose undefined value has an effect, in the order of the code.
pub fn unset_reads(function: &Function, kernel: &KernelEntry) -> Vec<UnsetRead> {
    let unset = unset_at_launch(&kernel.launch);
    let mut candidates = candidates(function, kernel, &unset);
    let reads = first_reads(function, kernel, &unset, &candidates);
    let mut suspects = RegisterSet::default();
    for read in reads.iter().filter(|read| !read.on_all_paths) {
        suspects.insert(read.access.registers);
    }
    if suspects.is_empty() {
        return reads;
    }
    suspects.intersect(&unset);
    let mut read_in_block = vec![RegisterSet::default(); function.blocks.len()];
    for &(step, access, some, _) in &candidates {
        read_in_block[function.block_of(step)].insert_some(access.registers, some);
    }
    let tracker = StillUnset::new(function, suspects.clone(), read_in_block);
    let run = PathRun::new(function, std::slice::from_ref(kernel), &tracker, &Cancellation::default());
    let Some(mut run) = run.ok().filter(|run| run.is_complete) else { return reads };

    let mut arriving = vec![RegisterSet::default(); function.blocks.len()];
    for arrival in &run.arrivals {
        arriving[arrival.block].unite(&arrival.mark);
    }
    for (step, access, some, all) in &mut candidates {
        let ruled_out = suspects.among(access.registers) & !arriving[function.block_of(*step)].among(access.registers);
        *some &= *all | !ruled_out;
    }
    let mut reads = first_reads(function, kernel, &unset, &candidates);
    for read in reads.iter_mut().filter(|read| !read.on_all_paths).take(MOST_EXPLAINED) {
        let block = function.block_of(read.step);
        let arrival = run.arrivals.iter().position(|it| it.block == block && it.mark.among(read.registers) != 0);
        read.witness = arrival.map(|arrival| run.witness(arrival));
    }
    reads
}

fn first_reads(
    function: &Function,
    kernel: &KernelEntry,
    unset: &RegisterSet,
    candidates: &[Candidate],
) -> Vec<UnsetRead> {
    let undef_by_block = LazyCell::new(|| {
        solve_kernel(function, kernel, Undef(unset.clone()), |block, undefined| {
            function.blocks[block].steps.clone().for_each(|step| undef::pass(function, step, &mut undefined.0));
        })
    });
    let is_undef = |step: usize, registers: Registers| {
        let block = function.block_of(step);
        undef_by_block[block].clone().is_some_and(|Undef(mut undefined)| {
            (function.blocks[block].steps.start..step).for_each(|step| undef::pass(function, step, &mut undefined));
            undefined.among(registers).count_ones() == registers.count.into()
        })
    };
    let written = LazyCell::new(|| {
        let mut written = RegisterSet::default();
        let accesses = function.code.iter().flat_map(|summary| summary.all_accesses());
        accesses.filter(|access| access.writes).for_each(|access| written.insert(access.registers));
        written
    });
    let mut tracer = EffectTracer::new(function, &kernel.launch);
    let (mut reads, mut reported) = (Vec::new(), RegisterSet::default());
    for &(step, access, some, all) in candidates {
        let is_new = !reported.among(access.registers);
        let mask = if all & is_new != 0 { all } else { some } & is_new;
        let mut read = RegisterSet::default();
        read.insert_some(access.registers, mask);
        let Some(effect) = (mask != 0).then(|| tracer.effect_of_read(step, &read)).flatten() else { continue };
        reported.insert_some(access.registers, mask);
        let registers = access.registers.first_run_of(mask);
        let on_all_paths = mask & all != 0 || is_undef(step, registers);
        let is_written_later = written.among(registers) != 0;
        let bypassed = (!on_all_paths && reads.len() < MOST_EXPLAINED)
            .then(|| function.writes_reaching(step, registers, Part::Whole));
        let bypassed_write = bypassed.and_then(|writes| Some(writes.links.first()?.step));
        reads.push(UnsetRead {
            step,
            access,
            registers,
            on_all_paths,
            effect,
            is_written_later,
            bypassed_write,
            witness: None,
        });
    }
    reads
}
