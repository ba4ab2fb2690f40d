//! The fix for a descriptor that lacks its register counts.

use amdgcn_assembler::finding::{Change, Remedy};
use amdgcn_assembler::kernel::{INVALID_DESCRIPTOR, Kernel, Key};
use amdgcn_assembler::{Origin, Program};
use amdgcn_flow::{Graph, GraphBuilder};
use amdgcn_isa::hardware;
use rustc_hash::FxHashMap;

/// Adds the fix to the assembler's errors, which cannot know what the code uses.
pub fn offer_register_counts(program: &mut Program) {
    let mut graph = None;
    let mut remedies: FxHashMap<Origin, Remedy> = FxHashMap::default();
    for kernel in program.kernels().iter().filter(|kernel| !kernel.is_valid) {
        remedies.extend(remedy(program, &mut graph, kernel).map(|remedy| (kernel.header, remedy)));
    }
    if !remedies.is_empty() {
        let errors = program.findings_mut().iter_mut().filter(|finding| finding.code == INVALID_DESCRIPTOR);
        errors.for_each(|error| error.remedies.extend(remedies.remove(&error.site.origin)));
    }
}

fn remedy(program: &Program, graph: &mut Option<Graph>, kernel: &Kernel) -> Option<Remedy> {
    let (descriptor, target) = (kernel.descriptor.as_ref()?, program.target());
    let missing = Some(descriptor.missing_fields(target)).filter(|missing| !missing.is_empty())?;
    let code = graph.get_or_insert_with(|| GraphBuilder::default().build(program)).code_of(program, kernel);
    let usage = code.usage();
    let accum_offset = descriptor.value(Key::AccumOffset, target).unwrap_or(usage.accum_offset());
    let value = |key: Key| match key {
        Key::NextFreeVgpr if hardware::has_unified_vgprs(target) => {
            usage.vector_allocation(accum_offset, target).max(accum_offset)
        }
        Key::NextFreeVgpr => usage.vector_allocation(0, target),
        Key::NextFreeSgpr => usage.sgprs.count.into(),
        _ => accum_offset,
    };
    let before = descriptor.first_line.or(descriptor.end)?;
    let lines =
        missing.iter().map(|field| Change::InsertBefore(before, format!("{} {}", field.name, value(field.key))));
    Some(Remedy { title: "Declare what the code uses".into(), preferred: code.is_complete(), changes: lines.collect() })
}
