//! `legacy-wait`: `s_waitcnt` on a processor that has a wait instruction for each counter.

use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::{Function, Machine};
use amdgcn_isa::semantics::{Counter, class};

use super::subject::Slip;

pub(super) const LEGACY_WAIT: FindingCode = FindingCode {
    name: "legacy-wait",
    severity: Severity::Hint,
    documentation: "From gfx12, `s_waitcnt` ignores its counts and waits until every counter is 0. That is safe, but no \
        load overlaps with the code after it. Use `s_wait_loadcnt`, `s_wait_storecnt`, `s_wait_dscnt` and `s_wait_kmcnt`.",
};

pub(super) fn check(function: &Function, machine: &Machine) -> Vec<Slip> {
    if !machine.all(|target| Counter::Scalar.is_on(target)) {
        return Vec::new();
    }
    let message = format!(
        "{} ignores the counts of `s_waitcnt`, and waits for everything; use `s_wait_loadcnt` for `vmcnt`, and \
         `s_wait_dscnt` or `s_wait_kmcnt` for `lgkmcnt`",
        machine.target.processor()
    );
    let steps = (0..function.code.len()).filter(|&step| function.code[step].is(class::LEGACY_WAIT));
    steps.map(|step| Slip::new(LEGACY_WAIT, step, None, message.clone())).collect()
}
