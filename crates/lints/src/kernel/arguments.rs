//! `kernarg-mismatch` in the metadata: arguments that overlap, or lie outside their segment.

use amdgcn_assembler::Program;
use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::kernel::{ArgumentMetadata, Entry};

use crate::registers::KERNARG_MISMATCH;

/// One wrong size or offset often shifts all that follow, so only the first of each kind is reported.
pub(super) fn check(program: &Program, entry: &Entry) -> impl Iterator<Item = Finding> {
    let kernel = entry.kernel();
    let end = |argument: &ArgumentMetadata| u64::from(argument.offset) + u64::from(argument.size);
    let describe = |argument: &ArgumentMetadata| {
        let name = argument.name.as_ref().map_or("an argument".into(), |name| format!("`{name}`"));
        format!("{name} takes bytes {} to {}", argument.offset, end(argument) - 1)
    };
    let mut arguments = Vec::from_iter(kernel.arguments.iter().filter(|argument| argument.size > 0));
    arguments.sort_by_key(|argument| argument.offset);
    let overlap = arguments.windows(2).find(|pair| end(pair[0]) > pair[1].offset.into()).map(|pair| {
        let message = format!("two arguments overlap: {}, and {}", describe(pair[0]), describe(pair[1]));
        let finding = Finding::new(KERNARG_MISMATCH, entry.site(program, pair[1].position), message);
        finding.related(entry.site(program, pair[0].position), "the other argument")
    });
    let outside = kernel.kernarg_size.filter(|(size, _)| *size > 0).and_then(|(size, position)| {
        let argument = arguments.iter().find(|argument| end(argument) > size)?;
        let message = format!("{}, and `.kernarg_segment_size` is {size}", describe(argument));
        let finding = Finding::new(KERNARG_MISMATCH, entry.site(program, argument.position), message);
        Some(finding.related(entry.site(program, position), "the segment's size"))
    });
    overlap.into_iter().chain(outside)
}
