//! `missing-endpgm`: a path that runs off the end of its kernel.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::Function;
use amdgcn_isa::semantics::Control;
use amdgcn_isa::semantics::class::OPAQUE;

use crate::listing::Listing;

pub(crate) const MISSING_ENDPGM: FindingCode = FindingCode {
    name: "missing-endpgm",
    severity: Severity::Warning,
    documentation: "A path runs off the end of a kernel. The wave goes on into whatever follows in memory, which is the \
        next kernel or bytes that are no code, and then faults or hangs. End the path with `s_endpgm`. It is \
        only a hint after a branch, which may always be taken.",
};

/// The last instruction of each such path. A trap or a call need not return.
pub(super) fn open_ends(function: &Function, reachable: &[bool]) -> impl Iterator<Item = usize> {
    let blocks = function
        .blocks
        .iter()
        .zip(reachable)
        .filter(|(block, is_reached)| **is_reached && block.fall_through().is_none());
    blocks.filter_map(|(block, _)| {
        // Padding may lie between the last instruction and the end.
        let last = (0..block.steps.end)
            .rfind(|&step| function.instruction(step).is_some() || function.code[step].is(OPAQUE))?;
        let summary = function.code[last];
        (!summary.is(OPAQUE) && matches!(summary.control, Control::Next | Control::Branch(_))).then_some(last)
    })
}

/// A compiler ends a kernel with a branch where the source says that the other way is never taken.
pub(super) fn finding(step: usize, listing: &Listing) -> Finding {
    let (severity, message) = match listing.summary(step).control {
        Control::Next => {
            (Severity::Warning, "the kernel's code ends here without `s_endpgm`, so a wave runs on into what follows")
        }
        _ => (
            Severity::Hint,
            "the kernel's code ends here without `s_endpgm`, so a wave runs on if this branch is not taken",
        ),
    };
    Finding::new(FindingCode { severity, ..MISSING_ENDPGM }, listing.site(step, None), message)
}
