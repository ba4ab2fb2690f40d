//! `endless-loop` and `cached-poll`: loops whose exits test the same values in every round.
//!
//! A value is *invariant* in a loop if it is set before the loop, or computed in the loop from invariant values alone. If
//! all exits test invariant values, a wave that goes round once never leaves. If they also test what a load gives from an
//! invariant address, the loop polls memory, and that load must not be served from a cache.

use amdgcn_assembler::wording::list;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::{EXEC, Loop, RegisterAccess, Registers};
use amdgcn_isa::semantics::class::*;
use amdgcn_isa::semantics::{Condition, Control, Direction, Part, Space};
use amdgcn_isa::{OperandValue, RegisterFile};
use amdgcn_semantics::operation::{Binary, Operation};

use super::no_active_lane::narrows_exec;
use super::subject::{Slip, Subject};

pub const ENDLESS_LOOP: FindingCode = FindingCode {
    name: "endless-loop",
    severity: Severity::Warning,
    documentation: "A loop never ends. `check` reports one in which nothing changes what its exits test, as when the \
        counter's step is missing. `run` reports it when every wave has come back to a state that it was in before, or when \
        the limit of instructions has passed in which some workgroup must finish. `--max-steps` raises that limit.",
};

pub(super) const CACHED_POLL: FindingCode = FindingCode {
    name: "cached-poll",
    severity: Severity::Warning,
    documentation: "A loop waits for a value in memory to change, and its load can be served from the compute unit's own \
        cache for ever. Give the load the bits that make it coherent with the device: `glc`, `sc1` on gfx942 and gfx950, \
        `glc dlc` on gfx10, or `scope:SCOPE_DEV` from gfx12. It is only a hint for a vector load where the workgroup has \
        other waves, since a store of theirs does reach that cache.",
};

/// An exit that depends on a longer chain of instructions than this is taken to change.
const LONGEST_CHAIN: usize = 16;
const MOST_STEPS: usize = 256;
/// A message names this many of the registers that an exit tests.
const MOST_NAMED: usize = 4;

/// Follows the tests of a loop's exits back to what they are computed from.
struct Slice<'a> {
    subject: &'a Subject<'a>,
    of_loop: &'a Loop,
    /// The loop turns lanes off, so what crosses lanes may differ from round to round.
    narrows_exec: bool,
    steps_left: usize,
    /// The registers that are set before the loop, and the loads in it, that the exits depend on.
    inputs: Vec<Registers>,
    loads: Vec<usize>,
}

impl Slice<'_> {
    fn is_in_loop(&self, step: usize) -> bool {
        self.of_loop.blocks.binary_search(&self.subject.function.block_of(step)).is_ok()
    }

    /// Whether the step does the same in each round, as long as the loads in `self.loads` give the same.
    fn is_invariant(&mut self, step: usize, depth: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        if self.steps_left == 0 || depth > LONGEST_CHAIN || !self.depends_only_on_sources(step) {
            return false;
        }
        let sources = self.subject.function.code[step].all_accesses().filter(|access| access.reads);
        // The writes of `exec` are judged once for the whole loop.
        sources.filter(|source| !source.registers.are_in(EXEC)).all(|source| self.reads_invariant(step, source, depth))
    }

    fn depends_only_on_sources(&mut self, step: usize) -> bool {
        let (summary, Some(instruction)) = (self.subject.function.code[step], self.subject.function.instruction(step))
        else {
            return false;
        };
        if let Some(memory) = instruction.memory() {
            self.loads.push(step);
            return memory.direction == Direction::Load
                && matches!(memory.space, Space::Global | Space::Flat | Space::Buffer);
        }
        let is_special = |value: &OperandValue| {
            use RegisterFile::*;
            matches!(value, OperandValue::Register(it) if !matches!(it.file, Vgpr | Agpr | Sgpr | Vcc | Exec | M0 | Ttmp | Null))
        };
        let is_bitwise = || {
            use Binary::*;
            matches!(self.subject.operation(step), Some(Operation::Binary(And | AndNot1 | Or) | Operation::Move))
        };
        let may_cross_lanes = summary.classes.intersects(READS_LANE | DPP | PERMLANE | MFMA | WMMA)
            || summary.is(SALU) && !summary.is(BRANCH) && !is_bitwise();
        summary.classes.intersects(SALU | VALU)
            && !summary.classes.intersects(GET_REG | MESSAGE)
            && (summary.is(VALU) || summary.is(BRANCH) || self.subject.operation(step).is_some())
            && !instruction.operands().iter().any(|operand| is_special(&operand.value))
            && !(self.narrows_exec && may_cross_lanes)
    }

    fn reads_invariant(&mut self, step: usize, source: &RegisterAccess, depth: usize) -> bool {
        let writes = self.subject.function.writes_reaching(step, source.registers, Part::Whole);
        let inside = Vec::from_iter(writes.links.iter().filter(|write| self.is_in_loop(write.step)));
        match inside[..] {
            [] => {
                if !self.inputs.contains(&source.registers) {
                    self.inputs.push(source.registers);
                }
                true
            }
            // A second `x |= y` changes nothing. Compilers collect the lanes that have left a loop in this way.
            [write] if write.step == step => {
                matches!(self.subject.operation(step), Some(Operation::Binary(Binary::And | Binary::Or)))
            }
            [write] => writes.links.len() == 1 && !writes.from_entry && self.is_invariant(write.step, depth + 1),
            _ => false,
        }
    }
}

/// Whether every round passes the block.
fn is_on_every_round(subject: &Subject, of_loop: &Loop, block: usize) -> bool {
    let mut seen = vec![false; of_loop.blocks.len()];
    let mut pending = vec![of_loop.header];
    while let Some(current) = pending.pop() {
        let Ok(index) = of_loop.blocks.binary_search(&current) else { continue };
        if current != block && !std::mem::replace(&mut seen[index], true) {
            if of_loop.latches.contains(&current) {
                return false;
            }
            pending.extend(subject.function.blocks[current].successors());
        }
    }
    true
}

pub(super) fn check(subject: &Subject) -> Vec<Slip> {
    let loops = subject.function.loops().iter().filter(|of_loop| subject.reachable[of_loop.header]);
    loops.filter_map(|of_loop| check_loop(subject, of_loop)).collect()
}

fn check_loop(subject: &Subject, of_loop: &Loop) -> Option<Slip> {
    let function = subject.function;
    let steps = || of_loop.blocks.iter().flat_map(|&block| function.blocks[block].steps.clone());
    let leaves =
        |&&block: &&usize| function.blocks[block].successors().any(|next| of_loop.blocks.binary_search(&next).is_err());
    let exits = Vec::from_iter(of_loop.blocks.iter().filter(leaves).map(|&block| function.blocks[block].steps.end - 1));
    let &first_exit = exits.first()?;
    let exec_writes = Vec::from_iter(steps().filter(|&step| function.code[step].is(WRITES_EXEC)));
    let narrows = !exec_writes.is_empty();
    let is_judged = |&exit: &usize| match function.code[exit].control {
        Control::Branch(Condition::ExecZero(_)) => narrows,
        Control::Branch(_) => !narrows && function.code[exit].all_accesses().next().is_some(),
        _ => false,
    };
    if !exits.iter().all(is_judged) || !exec_writes.iter().all(|&step| narrows_exec(subject, step)) {
        return None;
    }
    let mut slice = Slice {
        subject,
        of_loop,
        narrows_exec: narrows,
        steps_left: MOST_STEPS,
        inputs: Vec::new(),
        loads: Vec::new(),
    };
    let mut deciding = exits.iter().chain(&exec_writes);
    if !deciding
        .all(|&step| slice.is_invariant(step, 0) && is_on_every_round(subject, of_loop, function.block_of(step)))
        || steps().any(|step| function.code[step].may_access_any())
    {
        return None;
    }
    if slice.loads.is_empty() {
        return endless(first_exit, &slice.inputs);
    }
    // A store or a barrier may bring the new value, and an invalidation makes the next load fetch it.
    let is_load = |step: usize| {
        function.instruction(step).and_then(|it| it.memory()).is_some_and(|it| it.direction == Direction::Load)
    };
    let may_refresh = |step: usize| {
        let summary = function.code[step];
        summary.is(AWAITS_BARRIER) || summary.classes.intersects(SMEM | VMEM) && !is_load(step)
    };
    if steps().any(may_refresh) { None } else { cached_poll(subject, first_exit, &slice.loads) }
}

/// `None` for a test of constants alone, which is how compilers write a loop that is meant to have no end.
fn endless(exit: usize, inputs: &[Registers]) -> Option<Slip> {
    let names = Vec::from_iter(inputs.iter().take(MOST_NAMED).map(|input| format!("`{input}`")));
    let message = format!(
        "this exit depends only on {}, which the loop never changes, so a wave that goes round once never leaves",
        list(names.into_iter(), "and")
    );
    (!inputs.is_empty()).then(|| Slip::new(ENDLESS_LOOP, exit, None, message))
}

fn cached_poll(subject: &Subject, exit: usize, loads: &[usize]) -> Option<Slip> {
    let lacking = |&load: &usize| subject.function.instruction(load)?.lacking_for_coherence();
    let modifiers = loads.iter().map(lacking).collect::<Option<Vec<_>>>()?[0];
    let (load, launch) = (loads[0], &subject.kernel.launch);
    let may_wait_for_own_waves = subject.function.code[load].is(VMEM) && launch.work_items() > launch.wave_size.into();
    let unless = if may_wait_for_own_waves { ", unless a wave of the same workgroup stores it" } else { "" };
    let message = format!(
        "the loop waits for this value to change, but the cache may give the old one for ever{unless}; use {modifiers}"
    );
    let slip = Slip::new(CACHED_POLL, load, None, message).related(exit, "the loop ends only on that value");
    Some(if may_wait_for_own_waves { slip.hint_if(true).only_for_handwritten() } else { slip })
}
