//! `misaligned-access`: neighbouring lanes access words that lie one byte apart, as when an index is not scaled.

use amdgcn_assembler::{Cancelled, FindingCode, Severity};
use amdgcn_flow::dry_run::{Unknown, Value};
use amdgcn_flow::{RegisterAccess, VGPRS};
use amdgcn_isa::Role;
use amdgcn_isa::semantics::class::{DS, SALU, SMEM, VMEM, WRITES_MEMORY};
use amdgcn_isa::semantics::{Direction, Purpose, Space};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::{Binary, IntegerOperation, LaneOperation, Operation};
use rustc_hash::FxHashSet;

use super::lane_indices::suspects;
use super::subject::{Confirmed, Slip, Subject};

pub const MISALIGNED_ACCESS: FindingCode = FindingCode {
    name: "misaligned-access",
    severity: Severity::Warning,
    documentation: "An address is not a multiple of what its instruction needs. `check` reports an access of several bytes \
        whose lanes lie one byte apart, which means that an index was not multiplied by the size of an element; for a load \
        that is a hint, since a sliding window reads so. `run` also reports a misaligned atomic, on which a GPU faults, and \
        a scalar load whose address loses its low bits.",
};

/// The bytes that each lane moves, if the operand is its address in bytes and they are several.
fn width_at(subject: &Subject, step: usize, operand: &RegisterAccess) -> Option<u32> {
    let is_address = operand.purpose == Purpose::Address && operand.registers.are_in(VGPRS);
    let instruction = subject.function.instruction(step).filter(|_| is_address)?;
    let memory = instruction.memory().filter(|it| it.direction != Direction::Prefetch)?;
    let counts_bytes = matches!(memory.space, Space::Lds | Space::Global | Space::Flat | Space::Buffer)
        && matches!(subject.role(step, operand), Some(Role::Vaddr | Role::Addr))
        && instruction.number(Role::Idxen).unwrap_or(0) == 0
        && !instruction.scales_offset();
    memory.bytes().filter(|&bytes| bytes > 1 && counts_bytes)
}

/// Whether the result grows by one where the operand does.
fn keeps_stride(subject: &Subject, step: usize, computation: Computation, operand: &RegisterAccess) -> bool {
    use Binary::*;
    let is_added = |operation: Binary| matches!(operation, Add | Subtract | And | Or | Xor);
    let is_shifted_by_0 = || {
        let amount = computation.sources[1].zip(subject.function.instruction(step));
        amount.is_some_and(|(role, instruction)| instruction.number(role) == Some(0))
    };
    match computation.operation {
        Operation::Move
        | Operation::Integer(IntegerOperation::AddWithCarry)
        | Operation::Lanes(LaneOperation::CountBelow { .. }) => true,
        Operation::Binary(operation) => is_added(operation),
        Operation::Chain(first, second) if is_added(second) => {
            is_added(first)
                || subject.role(step, operand) == computation.sources[2]
                || first == ShiftLeft && is_shifted_by_0()
        }
        _ => false,
    }
}

/// Whether the unknown part of a value is the same in all lanes of a wave.
fn has_uniform_terms(subject: &Subject, value: &Value) -> bool {
    value.terms.iter().all(|(_, unknown)| match unknown {
        Unknown::Launch(..) | Unknown::Argument(_) | Unknown::Uniform => true,
        Unknown::Result(position, _) => subject.graph.summary_at(*position).classes.intersects(SMEM | SALU),
        Unknown::Computed(_, operands) => {
            operands.iter().all(|it| it.numbers.len() == 1 && has_uniform_terms(subject, it))
        }
        _ => false,
    })
}

pub(super) fn check(subject: &Subject) -> Result<Vec<Slip>, Cancelled> {
    let is_wanted = |step: usize, operand: &RegisterAccess| {
        subject.function.code[step].classes.intersects(VMEM | DS) && width_at(subject, step, operand).is_some()
    };
    let carries = |step: usize, computation: Computation, operand: &RegisterAccess| {
        operand.registers.are_in(VGPRS) && keeps_stride(subject, step, computation, operand)
    };
    let confirmed = subject.values_of(&suspects(subject, carries, is_wanted))?;
    // One address that serves several loads, or several stores, has one cause.
    let mut seen = FxHashSet::default();
    let is_new = |it: &&Confirmed| {
        seen.insert((it.held.value.numbers.clone(), subject.function.code[it.step].is(WRITES_MEMORY)))
    };
    Ok(confirmed.iter().filter(is_new).filter_map(|address| slip(subject, address)).collect())
}

fn slip(subject: &Subject, &Confirmed { step, access, ref held }: &Confirmed) -> Option<Slip> {
    let (numbers, bytes) = (&held.value.numbers, width_at(subject, step, &access)?);
    let lanes = usize::from(subject.kernel.launch.wave_size).min(numbers.len());
    let lane = (1..lanes).find(|&lane| held.lanes[lane - 1] && held.lanes[lane])?;
    let is_one_apart = numbers[lane].wrapping_sub(numbers[lane - 1]) == 1;
    if !is_one_apart || !has_uniform_terms(subject, &held.value) {
        return None;
    }
    let is_store = subject.function.code[step].is(WRITES_MEMORY);
    let message = format!(
        "lanes {} and {lane} {} {bytes} bytes each at addresses that are 1 byte apart; multiply the index in `{}` by {bytes}",
        lane - 1,
        if is_store { "write" } else { "read" },
        access.registers,
    );
    Some(Slip::new(MISALIGNED_ACCESS, step, Some(access), message).hint_if(!is_store).only_for_handwritten())
}
