//! A barrier whose halves, or whose waves, do not pair up.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::dry_run::lds::BarrierFault;

use super::Subject;

pub(crate) const BARRIER_MISMATCH: FindingCode = FindingCode {
    name: "barrier-mismatch",
    severity: Severity::Warning,
    documentation: "A barrier does not hold the waves together. On some path its signal has no wait, or its wait no \
        signal; or only some waves come to it, while the others go on using LDS. Waves that have ended are not waited \
        for, and draw no warning.",
};

pub(super) fn finding(subject: &Subject, fault: &BarrierFault) -> Finding {
    // A signal or a wait that stands alone does so in a workgroup of any size.
    let plain = |message: String| Finding::new(BARRIER_MISMATCH, subject.site(fault.position()), message);
    match *fault {
        BarrierFault::NoWait { until: Some(next), .. } => {
            let message =
                format!("a path leads from this signal to the next, on {}, with no wait between", subject.line(next));
            plain(message).related(subject.site(next), "the next signal")
        }
        BarrierFault::NoWait { until: None, .. } => {
            plain("a path leads from this signal to the kernel's end with no wait".into())
        }
        BarrierFault::NoSignal { .. } => plain("a path leads to this wait with no signal before it".into()),
        BarrierFault::Skipped { barrier, present, absent, access } => {
            let message = format!(
                "wave {present} comes to this barrier, but wave {absent} does not, and goes on to use LDS on {}",
                subject.line(access)
            );
            subject
                .finding(BARRIER_MISMATCH, barrier, message)
                .related(subject.site(access), format!("wave {absent} uses LDS"))
        }
    }
}
