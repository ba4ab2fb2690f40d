//! `no-active-lane`: vector work that every path reaches with an `exec` of 0.

use std::borrow::Cow;
use std::collections::BTreeMap;

use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::{EXEC, FlowState, Summary};
use amdgcn_isa::Role;
use amdgcn_isa::semantics::class::*;
use amdgcn_isa::semantics::{Condition, Control};
use amdgcn_semantics::operation::{Binary, IntegerOperation, Operation};

use super::subject::{Slip, Subject};

pub(super) const NO_ACTIVE_LANE: FindingCode = FindingCode {
    name: "no-active-lane",
    severity: Severity::Warning,
    documentation: "Vector instructions run where `exec` is 0 on every path, so they do nothing. The usual cause is a loop \
        that turns lanes off until none is left, with no `s_mov_b64 exec, ...` after it to turn them on again. It is only \
        a hint where no store is lost, or where `exec` was set to 0 outright.",
};

#[derive(Clone, Default)]
struct Lanes {
    /// If no lane is active on any path, a step that shows it: a branch on `exec`, or a move of 0.
    none_since: Option<usize>,
    /// At the end of a block, its branch on `exec`, and whether that is taken when no lane is active.
    branch: Option<(usize, bool)>,
}

impl FlowState for Lanes {
    fn along(&self, taken: bool) -> Cow<'_, Lanes> {
        let shown = self.branch.filter(|&(_, when_none)| when_none == taken).map(|(step, _)| step);
        Cow::Owned(Lanes { none_since: self.none_since.or(shown), branch: None })
    }

    fn join(&mut self, other: &Lanes, _: bool) -> bool {
        other.none_since.is_none() && self.none_since.take().is_some()
    }
}

/// Whether the step writes `exec` and can only turn lanes off.
pub(super) fn narrows_exec(subject: &Subject, step: usize) -> bool {
    let (summary, Some(instruction)) = (subject.function.code[step], subject.function.instruction(step)) else {
        return false;
    };
    let is_exec = |role: Role| instruction.register(role).is_some_and(|it| it.file == amdgcn_isa::RegisterFile::Exec);
    summary.is(WRITES_EXEC)
        && match subject.operation(step) {
            Some(Operation::Binary(Binary::And)) => is_exec(Role::Src0) || is_exec(Role::Src1),
            Some(Operation::Binary(Binary::AndNot1)) => is_exec(Role::Src0),
            Some(Operation::Integer(IntegerOperation::SaveExec(Binary::And))) => true,
            _ => summary.is(COMPARE),
        }
}

fn clears_exec(subject: &Subject, step: usize) -> bool {
    let words = u16::from(subject.kernel.launch.wave_size / 32);
    let mut writes = subject.function.code[step].writes().map(|write| write.registers);
    writes.any(|written| written.first == EXEC.start && u16::from(written.count) >= words)
        && subject.operation(step) == Some(Operation::Move)
        && subject.function.instruction(step).is_some_and(|instruction| instruction.number(Role::Src0) == Some(0))
}

/// Matrix products and the instructions that name a lane take no notice of `exec`.
fn needs_lanes(summary: &Summary) -> bool {
    let ignores_exec = summary.classes.intersects(MFMA | WMMA | SELECTS_LANE | GDS);
    !ignores_exec && (summary.is(WRITES_VECTOR) || is_store(summary))
}

fn is_store(summary: &Summary) -> bool {
    summary.is(WRITES_MEMORY) && summary.classes.intersects(VMEM | DS)
}

pub(super) fn check(subject: &Subject) -> Vec<Slip> {
    let function = subject.function;
    if !function.code.iter().any(|summary| summary.is(WRITES_EXEC)) {
        return Vec::new();
    }
    // For each block, the steps that run with no active lane, each paired with the step that causes it.
    let mut idle: Vec<Vec<(usize, usize)>> = vec![Vec::new(); function.blocks.len()];
    let solution = function.solve(Lanes::default(), Lanes::default(), |block, lanes| {
        let steps = function.blocks[block].steps.clone();
        idle[block].clear();
        for step in steps.clone() {
            let summary = function.code[step];
            if let Some(cause) = lanes.none_since.filter(|_| needs_lanes(summary)) {
                idle[block].push((cause, step));
            }
            if summary.is(OPAQUE) || summary.is(WRITES_EXEC) && !narrows_exec(subject, step) {
                lanes.none_since = clears_exec(subject, step).then_some(step);
            }
        }
        lanes.branch = match function.code[steps.end - 1].control {
            Control::Branch(Condition::ExecZero(when_none)) => Some((steps.end - 1, when_none)),
            _ => None,
        };
    });
    let mut by_cause: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (steps, _) in idle.iter().zip(&subject.reachable).filter(|(_, is_reached)| **is_reached && solution.complete) {
        steps.iter().for_each(|&(cause, step)| by_cause.entry(cause).or_default().push(step));
    }
    by_cause.into_iter().map(|(cause, steps)| slip(subject, cause, &steps)).collect()
}

fn slip(subject: &Subject, cause: usize, steps: &[usize]) -> Slip {
    let is_branch = subject.function.code[cause].is(BRANCH);
    let more = match steps.len() - 1 {
        0 => String::new(),
        1 => ", and neither does one more vector instruction".into(),
        count => format!(", and neither do {count} more vector instructions"),
    };
    let advice = if is_branch { "; restore `exec` first" } else { "" };
    let message =
        format!("`exec` is 0 on every path to here, so `{}` does nothing{more}{advice}", subject.mnemonic(steps[0]));
    let note =
        if is_branch { "this branch leads there only when no lane is active" } else { "`exec` is set to 0 here" };
    let store = steps.iter().copied().find(|&step| is_store(subject.function.code[step]));
    let slip = Slip::new(NO_ACTIVE_LANE, steps[0], None, message).related(cause, note);
    match store.filter(|_| is_branch) {
        Some(store) if store != steps[0] => slip.related(store, "this store is lost"),
        Some(_) => slip,
        None => slip.hint_if(true).only_for_handwritten(),
    }
}
