//! `misaligned-kernel`: an entry or a descriptor at an address that the hardware cannot take.

use std::cell::LazyCell;

use amdgcn_assembler::finding::{Change, Finding};
use amdgcn_assembler::{FindingCode, Item, ItemKind, Place, Program, SectionId, Severity};
use amdgcn_isa::launch::{DESCRIPTOR_ALIGNMENT, ENTRY_ALIGNMENT};
use rustc_hash::FxHashMap;

pub(crate) const MISALIGNED_KERNEL: FindingCode = FindingCode {
    name: "misaligned-kernel",
    severity: Severity::Warning,
    documentation: "A kernel's first instruction is not at a multiple of 256 bytes, or its descriptor not at a multiple \
        of 64. The hardware drops the low bits of the entry's address, and so starts somewhere before it. Put \
        `.p2align 8` before the label, and `.p2align 6` before `.amdhsa_kernel`.",
};

pub(super) fn check(program: &Program) -> impl Iterator<Item = Finding> {
    let places = program.kernels().iter().filter(|kernel| kernel.is_valid).flat_map(|kernel| {
        let entry =
            kernel.entry.zip(kernel.label).map(|(place, label)| (place, label, "kernel's entry", ENTRY_ALIGNMENT));
        let descriptor = kernel.descriptor.as_ref().map(|it| (it.place, it.header, "descriptor", DESCRIPTOR_ALIGNMENT));
        entry.into_iter().chain(descriptor)
    });
    let estimates = LazyCell::new(|| first_estimates(program));
    let is_exact = move |place: &Place| estimates.get(&place.section).is_none_or(|&first| place.offset < first);
    let misplaced = places.filter(move |(place, .., alignment)| place.offset % alignment != 0 && is_exact(place));
    misplaced.map(|(place, origin, what, alignment)| {
        let message =
            format!("the {what} is at byte {} of its section, and must be at a multiple of {alignment}", place.offset);
        let directive = format!(".p2align {}", alignment.ilog2());
        let finding = Finding::new(MISALIGNED_KERNEL, origin.whole(), message);
        finding.remedy(format!("Insert `{directive}`"), false, Change::InsertBefore(origin, directive))
    })
}

/// After a line with an error, an address is an estimate. This is the first such offset in each section.
fn first_estimates(program: &Program) -> FxHashMap<SectionId, u32> {
    let is_unknown = |item: &&Item| {
        item.kind == ItemKind::Gap || item.instruction().is_some_and(|id| program.instruction(id).has_unknown())
    };
    program.items().iter().rev().filter(is_unknown).map(|item| (item.place.section, item.place.offset)).collect()
}
