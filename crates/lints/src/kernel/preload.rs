//! `kernarg-mismatch` in the prologue of a kernel with preloaded arguments. Firmware that preloads them skips the
//! prologue, and older firmware runs it, so both ways must come to the same.

use amdgcn_assembler::Program;
use amdgcn_assembler::finding::Finding;
use amdgcn_flow::launch::KernelEntry;
use amdgcn_flow::registers::{UnusedWrites, memory_uses};
use amdgcn_flow::{Function, Graph, Registers};
use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::semantics::Control;
use amdgcn_isa::semantics::class::{NOP, OPAQUE, SMEM, WAIT};

use crate::registers::KERNARG_MISMATCH;

pub(super) fn check(program: &Program, graph: &Graph, kernel: &KernelEntry) -> Option<Finding> {
    let request = program.kernels()[kernel.kernel].declared.request.as_ref()?;
    let length = request.preload_prologue_bytes(program.target())?;
    let function = &graph.function(program, kernel.entry.function);
    let start = function.item(kernel.entry.step).place.offset;
    let offset = |step: usize| function.item(step).place.offset - start;
    let prologue = kernel.entry.step
        ..(kernel.entry.step..function.code.len()).find(|&step| offset(step) >= length).unwrap_or(function.code.len());
    let is_unknown =
        |step: usize| function.code[step].is(OPAQUE) || function.instruction(step).is_some_and(|it| it.has_unknown());
    if prologue.clone().any(is_unknown) {
        return None;
    }
    let site = |step: usize| function.item(step).origin.whole();
    if let Some(step) = first_skipped(function, prologue.clone()) {
        let message = format!(
            "this is at byte {} of the kernel, and firmware that preloads the arguments enters at byte {length}, past it; \
             the code before that byte may only load them",
            offset(step)
        );
        return Some(Finding::new(KERNARG_MISMATCH, site(step), message));
    }
    let (step, register, loaded, preloaded) = wrong_load(function, kernel, prologue)?;
    let message = format!(
        "this loads byte {loaded} of the arguments into `{register}`, where the descriptor preloads byte {preloaded}"
    );
    Some(Finding::new(KERNARG_MISMATCH, site(step), message))
}

/// The first instruction of the kernel proper that lies inside the prologue. A prologue that branches past its own
/// end may do more than load, since the code at its end can make up for that.
fn first_skipped(function: &Function, prologue: std::ops::Range<usize>) -> Option<usize> {
    let (mut step, mut first) = (prologue.start, None);
    while prologue.contains(&step) {
        let summary = function.code[step];
        match (summary.control, function.target(step)) {
            (Control::Jump, Some(target)) if target >= prologue.end => return None,
            (Control::Jump, Some(target)) if target > step => {
                (step, first) = (target, None);
                continue;
            }
            (Control::Jump | Control::ComputedJump | Control::RelativeJump, _) => return None,
            // A prologue may do no more than stop a launch without preloading.
            (Control::Trap | Control::End, _) if first.is_none() => return None,
            (Control::End, _) => break,
            _ if !summary.is(SMEM) && !summary.is(WAIT) && !summary.is(NOP) => first = first.or(Some(step)),
            _ => {}
        }
        step += 1;
    }
    first
}

/// A step, a preloaded register that it loads, the byte that it loads there, and the byte that is preloaded.
fn wrong_load(
    function: &Function,
    kernel: &KernelEntry,
    prologue: std::ops::Range<usize>,
) -> Option<(usize, Registers, i64, u32)> {
    // Only where both ways in run the same code must the registers agree.
    let preloaded = kernel.preloaded_entry.filter(|entry| entry.function == function.id)?.step;
    let joins = prologue.clone().filter_map(|step| function.target(step)).all(|target| target <= preloaded);
    joins.then_some(())?;
    let uses = memory_uses(function, kernel, &UnusedWrites::default(), |step| prologue.contains(&step));
    for (step, load) in uses.into_iter().filter_map(|used| Some((used.step, used.argument_load?))) {
        for (first, loaded) in load.destination.numbers().zip(load.bytes.step_by(4)) {
            let register = Registers { first, count: 1 };
            if let Some((LaunchValue::Argument { offset }, _)) =
                register.register().and_then(|it| kernel.launch.value_of(it))
                && i64::from(offset) != loaded
            {
                return Some((step, register, loaded, offset));
            }
        }
    }
    None
}
