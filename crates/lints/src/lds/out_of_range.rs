//! An access beyond the LDS that the kernel is given.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::dry_run::lds::LdsUse;
use amdgcn_isa::hardware;
use amdgcn_isa::semantics::Direction;

use super::{Subject, as_hint, guessed_workgroup};

pub(crate) const LDS_OUT_OF_RANGE: FindingCode = FindingCode {
    name: "lds-out-of-range",
    severity: Severity::Warning,
    documentation: "An access lies beyond the LDS that the descriptor asks for. The hardware drops such a write, and \
        gives such a read zeros. A kernel that uses LDS and asks for none gets one hint, since its launch may add some. \
        Nothing is said where an argument shows that it does, or of an address beyond all the LDS of the GPU, which \
        kernels use on purpose.",
};

/// In bytes. An array is aligned to no more.
const WIDEST_ACCESS: u32 = 16;

/// One for each run of accesses that are out of range, since they mostly share their cause.
pub(super) fn findings(subject: &Subject, uses: &[LdsUse]) -> Vec<Finding> {
    let Some(size) = subject.launch.lds_bytes.filter(|_| !subject.launch.has_dynamic_lds) else {
        return Vec::new();
    };
    if size == 0 {
        return Vec::from_iter(uses.first().and_then(|first| none_declared(subject, first)));
    }
    // A compiler puts an `extern __shared__` array just after the fixed ones, and need not leave a sign of it.
    let lowest = |used: &LdsUse| used.byte_addresses()?.into_iter().flatten().min();
    let mut findings = Vec::from_iter(uses.iter().map(|used| finding(subject, used, size)));
    let mut beyond = uses.iter().zip(&findings).filter(|(_, finding)| finding.is_some());
    if beyond.any(|(used, _)| lowest(used).is_some_and(|start| (size..size + WIDEST_ACCESS).contains(&start))) {
        for finding in findings.iter_mut().flatten() {
            finding.code = as_hint(finding.code);
            finding.message += ", unless the launch adds more";
        }
    }
    let runs = findings.chunk_by(|one, next| one.is_some() && next.is_some());
    runs.filter_map(|run| run.iter().flatten().min_by_key(|finding| finding.code.severity == Severity::Hint).cloned())
        .collect()
}

/// A compiler declares all the fixed LDS that it uses, so in its output a size of 0 means that the launch adds LDS.
fn none_declared(subject: &Subject, first: &LdsUse) -> Option<Finding> {
    if subject.program.is_generated() && !subject.program.is_asked_for(LDS_OUT_OF_RANGE) {
        return None;
    }
    let message = "the kernel uses LDS but asks for none, so its writes are dropped and its reads give 0, unless the \
        launch adds LDS; set `.amdhsa_group_segment_fixed_size`";
    Some(Finding::new(as_hint(LDS_OUT_OF_RANGE), subject.site(first.position), message))
}

fn finding(subject: &Subject, used: &LdsUse, size: u32) -> Option<Finding> {
    let addresses = used
        .addresses
        .as_ref()
        .filter(|known| known.lanes_are_exact && !known.is_relative && !used.is_from_later_round)?;
    let largest = hardware::lds_bytes_per_workgroup(subject.program.target());
    // A smaller workgroup than the guess has at least the first wave.
    let items = if guessed_workgroup(subject.launch).is_some() { addresses.wave_size } else { addresses.lanes.len() };
    let is_beyond = |start: &u32| *start < largest && start + used.access.bytes > size;
    let beyond = |lane: &Option<u32>| {
        used.access.offsets.iter().filter_map(|&offset| Some((*lane)?.wrapping_add_signed(offset))).find(is_beyond)
    };
    let (item, start) =
        addresses.lanes[..items].iter().enumerate().find_map(|(item, lane)| Some((item, beyond(lane)?)))?;
    let verb = if used.access.direction == Direction::Load { "reads" } else { "writes" };
    let message = format!(
        "lane {} of wave {} {verb} bytes {start} to {} of LDS, but the kernel has {size}",
        item % addresses.wave_size,
        item / addresses.wave_size,
        start + used.access.bytes - 1
    );
    // Lanes at the edge of a tile often read what nothing then uses.
    let is_partial_read = used.access.direction == Direction::Load
        && addresses.lanes.iter().any(|lane| lane.is_some() && beyond(lane).is_none());
    Some(subject.finding(
        if is_partial_read { as_hint(LDS_OUT_OF_RANGE) } else { LDS_OUT_OF_RANGE },
        used.position,
        message,
    ))
}
