//! `misaligned-kernel`: an entry or a descriptor at an address that the hardware cannot take.

use amdgcn_assembler::finding::{Change, Finding};
use amdgcn_assembler::kernel::Kernel;
use amdgcn_assembler::{FindingCode, ItemKind, Place, Program, Severity};
use amdgcn_isa::launch::{DESCRIPTOR_ALIGNMENT, ENTRY_ALIGNMENT};

pub(crate) const MISALIGNED_KERNEL: FindingCode = FindingCode {
    name: "misaligned-kernel",
    severity: Severity::Warning,
    documentation: "A kernel's first instruction is not at a multiple of 256 bytes, or its descriptor not at a multiple \
        of 64. The hardware drops the low bits of the entry's address, and so starts somewhere before it. Put \
        `.p2align 8` before the label, and `.p2align 6` before `.amdhsa_kernel`.",
};

pub(super) fn check(program: &Program, kernel: &Kernel) -> impl Iterator<Item = Finding> {
    let entry = kernel.entry.zip(kernel.label).map(|(place, label)| (place, label, "kernel's entry", ENTRY_ALIGNMENT));
    let descriptor = kernel.descriptor.as_ref().map(|it| (it.place, it.header, "descriptor", DESCRIPTOR_ALIGNMENT));
    let misplaced = entry.into_iter().chain(descriptor).filter(|(place, .., alignment)| place.offset % alignment != 0);
    misplaced.filter(|(place, ..)| is_exact(program, *place)).map(|(place, origin, what, alignment)| {
        let message =
            format!("the {what} is at byte {} of its section, and must be at a multiple of {alignment}", place.offset);
        let directive = format!(".p2align {}", alignment.ilog2());
        let finding = Finding::new(MISALIGNED_KERNEL, origin.whole(), message);
        finding.remedy(format!("Insert `{directive}`"), false, Change::InsertBefore(origin, directive))
    })
}

/// After a line with an error, an address is an estimate.
fn is_exact(program: &Program, place: Place) -> bool {
    let mut before = program.items().iter().filter(|item| item.place.section == place.section && item.place <= place);
    before.all(|item| {
        item.kind != ItemKind::Gap && !item.instruction().is_some_and(|id| program.instruction(id).has_unknown())
    })
}
