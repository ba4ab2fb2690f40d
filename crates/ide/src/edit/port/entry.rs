//! Gives each kernel the instructions that put its first values where its code expects them.

use amdgcn_analysis::Edit;
use amdgcn_assembler::kernel::Kernel;
use amdgcn_assembler::{Location, Origin, Place, Program};
use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::port::entry_code;
use amdgcn_isa::semantics::Control;
use amdgcn_isa::{Instruction, Register, Target};
use amdgcn_syntax::Span;
use rustc_hash::FxHashMap;

use super::{Remark, Round};
use crate::edit::distance::Addresses;

pub(super) fn port(old: &Program, new: &Program, round: &mut Round) {
    let new_kernels: FxHashMap<&str, &Kernel> = new.kernels().iter().map(|kernel| (&*kernel.name, kernel)).collect();
    let labels = old.functions().iter().filter_map(|&name| old.label_of(name)).map(|label| label.place);
    let mut starts = Vec::from_iter(labels.chain(old.kernels().iter().filter_map(|kernel| kernel.start)));
    starts.sort();
    let addresses = Addresses::of(old);
    for before in old.kernels().iter().filter(|kernel| kernel.descriptor.is_some()) {
        let Some((after, start)) = new_kernels.get(&*before.name).zip(before.start) else { continue };
        let Some(label) = after.label else { continue };
        let registers = |kernel: &Kernel, program: &Program| {
            Some(kernel.declared.request.as_ref()?.initial_registers(program.target(), kernel.declared.wave_size))
        };
        let Some((mut expected, given)) = registers(before, old).zip(registers(after, new)) else {
            let words = "check where the new target puts this kernel's first values";
            round.remark(new, label, Remark::unfinished(words.into()));
            continue;
        };
        let end =
            starts.get(starts.partition_point(|other| *other <= start)).filter(|next| next.section == start.section);
        let items = addresses.starting_at(start).map(|item| &old.items()[item]);
        let items = items.take_while(|item| end.is_none_or(|end: &Place| item.place < *end));
        let code = Vec::from_iter(items.filter_map(|item| item.instruction()).map(|id| old.instruction(id)));
        let uses_scratch = before.declared.request.as_ref().is_some_and(|request| request.scratch);
        expected.retain(|&(register, value)| match value {
            LaunchValue::ScratchResource | LaunchValue::FlatScratchInit | LaunchValue::ScratchOffset => uses_scratch,
            LaunchValue::FlatScratch => uses_scratch,
            _ => may_read(&code, register),
        });
        let has_flat_scratch = |&(_, value): &(Register, LaunchValue)| value == LaunchValue::FlatScratchInit;
        if expected.iter().any(has_flat_scratch)
            && code.iter().any(|instruction| instruction.encoding().is_flat() || instruction.control().is_call())
            && flat_scratch_era(old.target()) != flat_scratch_era(new.target())
        {
            round.remark(new, label, scratch_remark(new.target()));
        }
        let preloads = before.declared.request.as_ref().is_some_and(|request| !request.preloaded.is_empty());
        add_entry_code(new, label, (&expected, &given), preloads, round);
    }
}

/// `flat_scratch` holds an offset and a size until gfx8 and an address on gfx9, and is a hardware register from gfx10.
fn flat_scratch_era(target: &Target) -> u8 {
    target.generation().clamp(8, 10)
}

fn scratch_remark(to: &Target) -> Remark {
    let processor = to.processor();
    Remark::unfinished(format!(
        "this kernel uses scratch memory, which {processor} sets up and addresses in another way"
    ))
}

/// Code elsewhere that it calls or jumps to may read anything.
fn may_read(code: &[&Instruction], register: Register) -> bool {
    code.iter().any(|instruction| {
        let control = instruction.control();
        control.is_call()
            || control == Control::ComputedJump
            || instruction.register_uses().any(|used| used.reads && (used.relative || used.register.overlaps(register)))
    })
}

type Registers<'a> = &'a [(Register, LaunchValue)];

fn add_entry_code(
    program: &Program,
    label: Origin,
    (expected, given): (Registers, Registers),
    preloads: bool,
    round: &mut Round,
) {
    let (code, processor) = (entry_code(expected, given), program.target().processor());
    let (scratch, others): (Vec<_>, Vec<_>) = code.lost.iter().partition(|(value, _)| {
        use LaunchValue::*;
        matches!(value, ScratchResource | FlatScratchInit | ScratchOffset | FlatScratch)
    });
    if !scratch.is_empty() {
        round.remark(program, label, scratch_remark(program.target()));
    }
    for (value, register) in others {
        let words = format!("the code expects {} in `{register}`, where {processor} does not put it", name(value));
        round.remark(program, label, Remark::unfinished(words));
    }
    if code.instructions.is_empty() {
        return;
    }
    let moved = code.moved.iter().map(|(value, old, new)| format!("{} arrives in `{new}`, not `{old}`", name(*value)));
    let moved = format!("on {processor}, {}", Vec::from_iter(moved).join("; "));
    // The firmware skips the first instructions of a kernel whose arguments it has preloaded.
    let edit = after_label(program, label, &code.instructions);
    if preloads || edit.location.file != amdgcn_assembler::FileId::MAIN {
        round.remark(program, label, Remark::unfinished(moved));
    } else {
        round.remark(program, label, Remark::note(format!("{moved}. The kernel now starts with the copies")));
        round.add(edit);
    }
}

/// Right after the kernel's own label, since a loop may start at the same address.
fn after_label(program: &Program, label: Origin, instructions: &[String]) -> Edit {
    let Location { file, line, span } = program.locate(label, None);
    let document = &program.file(file).document;
    let next = (line + 1..document.line_count()).take(8).map(|line| document.line(line));
    let indent = next.map(|text| &text[..text.len() - text.trim_start().len()]).find(|indent| !indent.is_empty());
    let text = String::from_iter(instructions.iter().map(|text| format!("\n{}{text}", indent.unwrap_or("    "))));
    let written = span.text(document.line(line));
    let (end, text) = match written.find(':').map(|colon| colon + 1).filter(|&end| end < written.len()) {
        Some(end) => (span.start as usize + end, text + "\n"),
        None => (document.line(line).len(), text),
    };
    Edit { location: Location { file, line, span: Span::new(end, end) }, text }
}

fn name(value: LaunchValue) -> String {
    match value {
        LaunchValue::KernargPointer => "the address of the arguments".into(),
        LaunchValue::WorkgroupId(axis) => format!("the workgroup's {} number", axis.name()),
        LaunchValue::WorkgroupIdsYZ { .. } => "the workgroup's y and z numbers".into(),
        LaunchValue::WorkItemId(axis) => format!("the work-item's {} number", axis.name()),
        LaunchValue::PackedWorkItemIds { .. } => "the work-item's packed numbers".into(),
        LaunchValue::DispatchPointer => "the address of the dispatch packet".into(),
        LaunchValue::QueuePointer => "the address of the queue".into(),
        LaunchValue::DispatchId => "the launch's number".into(),
        LaunchValue::Argument { offset } => format!("the argument at byte {offset}"),
        _ => "a value from the launch".into(),
    }
}
