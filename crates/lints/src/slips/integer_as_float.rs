//! `integer-as-float`: float arithmetic on the bits of an integer: a constant, an index, or a count that was loaded.

use std::collections::BTreeMap;

use amdgcn_assembler::{Cancelled, FindingCode, Severity};
use amdgcn_flow::dry_run::Unknown;
use amdgcn_flow::{RegisterAccess, SGPRS};
use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::semantics::class::{DUAL, HAS_INTEGER_FOR_FLOAT, SALU, SMEM, VALU};
use amdgcn_isa::semantics::{Part, SMALLEST_NORMAL_FLOAT};
use amdgcn_semantics::operation::{Binary, IntegerOperation, LaneOperation, Operation};
use amdgcn_semantics::{Computation, Relation};

use super::lane_indices::suspects;
use super::subject::{Confirmed, Slip, Subject};

pub(super) const INTEGER_AS_FLOAT: FindingCode = FindingCode {
    name: "integer-as-float",
    severity: Severity::Warning,
    documentation: "A float instruction is given an integer. No conversion takes place: the bits of a small integer are \
        those of a denormal, which is all but 0. Write a constant with a point, as in `2.0`, and convert a register with \
        `v_cvt_f32_u32` or `v_cvt_f32_i32`. It is only a hint where the value depends on the workgroup's number, which \
        is not known.",
};

const ADVICE: &str = "convert it with `v_cvt_f32_u32` first";

pub(super) fn check(subject: &Subject) -> Result<Vec<Slip>, Cancelled> {
    let mut slips = constants(subject);
    slips.extend(indices(subject)?);
    slips.extend(loaded_counts(subject));
    Ok(slips.into_iter().map(Slip::only_for_handwritten).collect())
}

fn is_float_operand(subject: &Subject, step: usize, operand: &RegisterAccess) -> bool {
    let with_role = || subject.function.instruction(step).zip(subject.role(step, operand));
    subject.function.code[step].is(VALU)
        && with_role().is_some_and(|(instruction, role)| instruction.computes_with_float(role))
}

fn constants(subject: &Subject) -> Vec<Slip> {
    let slip = |step: usize| {
        let integer = subject.function.instruction(step)?.integer_for_float()?;
        let message = format!(
            "`{}` takes the bits of the integer {integer} as a float, which is {:.1e}; write `{integer}.0`",
            subject.mnemonic(step),
            f32::from_bits(integer as u32)
        );
        Some(Slip::new(INTEGER_AS_FLOAT, step, None, message))
    };
    subject.steps().filter(|&step| subject.function.code[step].is(HAS_INTEGER_FOR_FLOAT)).filter_map(slip).collect()
}

/// Values that are made from the numbers of lanes and workgroups.
fn indices(subject: &Subject) -> Result<Vec<Slip>, Cancelled> {
    let carries = |_: usize, computation: Computation, _: &RegisterAccess| {
        use Operation::*;
        computation.element.format().is_none()
            && matches!(
                computation.operation,
                Move | Binary(_)
                    | Chain(..)
                    | Integer(IntegerOperation::ExtractField)
                    | Lanes(LaneOperation::CountBelow { .. })
            )
    };
    let found = suspects(subject, carries, |step, operand| is_float_operand(subject, step, operand));
    let slip = |Confirmed { step, access, held }: Confirmed| {
        let is_small = |number: &u32| *number < SMALLEST_NORMAL_FLOAT;
        let is_workgroup = |(factor, unknown): &(u32, Unknown)| {
            is_small(factor) && matches!(unknown, Unknown::Launch(LaunchValue::WorkgroupId(_), _))
        };
        let value = &held.value;
        if !value.numbers.iter().all(is_small) || !value.terms.iter().all(is_workgroup) {
            return None;
        }
        let witness = match (value.numbers.iter().position(|&number| number != 0), value.terms.is_empty()) {
            (Some(item), true) => format!("the integer {} in work-item {item}", value.numbers[item]),
            (None, true) => return None,
            (_, false) => "an integer that is made from the workgroup's number".into(),
        };
        let (register, mnemonic) = (access.registers, subject.mnemonic(step));
        let message = format!("`{register}` holds {witness}, and `{mnemonic}` takes its bits as a float; {ADVICE}");
        Some(Slip::new(INTEGER_AS_FLOAT, step, Some(access), message).hint_if(!value.terms.is_empty()))
    };
    Ok(subject.values_of(&found)?.into_iter().filter_map(slip).collect())
}

/// Whether the step does with its sources what nobody does with the bits of a float. Bitwise operations, sums and
/// comparisons with a constant do not count, since rounding and tests for 0 are written with them.
fn shows_an_integer(subject: &Subject, step: usize) -> bool {
    let summary = subject.function.code[step];
    let computation = subject.function.instruction(step).and_then(Computation::of);
    computation.filter(|it| it.element.format().is_none() && !summary.is(DUAL)).is_some_and(|it| match it.operation {
        Operation::Binary(Binary::Multiply) | Operation::Integer(IntegerOperation::MultiplyHigh) => true,
        Operation::Compare(relation) => {
            relation.includes(Relation::LESS) != relation.includes(Relation::GREATER) && summary.reads().count() == 2
        }
        _ => false,
    })
}

/// The first uses of one word that a scalar load gives.
#[derive(Default)]
struct Uses {
    as_integer: Option<usize>,
    as_float: Option<(usize, RegisterAccess)>,
}

/// A word from a scalar load, such as an argument, that one instruction takes as an integer and another as a float.
fn loaded_counts(subject: &Subject) -> Vec<Slip> {
    let function = subject.function;
    // For each SGPR, the load that last wrote it, going through the code in the order of its addresses.
    let mut loads: Vec<Option<usize>> = vec![None; SGPRS.len()];
    let mut words: BTreeMap<(usize, u16), Uses> = BTreeMap::new();
    for step in subject.steps() {
        let summary = function.code[step];
        let is_word = |source: &&RegisterAccess| source.registers.are_in(SGPRS) && source.registers.count == 1;
        for source in summary.reads().filter(is_word).filter(|_| summary.classes.intersects(SALU | VALU)) {
            let Some(load) = loads[usize::from(source.registers.first - SGPRS.start)] else { continue };
            let uses = words.entry((load, source.registers.first)).or_default();
            if uses.as_float.is_none() && is_float_operand(subject, step, source) {
                uses.as_float = Some((step, *source));
            } else if uses.as_integer.is_none() && shows_an_integer(subject, step) {
                uses.as_integer = Some(step);
            }
        }
        for number in summary.writes().filter(|it| it.registers.are_in(SGPRS)).flat_map(|it| it.registers.numbers()) {
            loads[usize::from(number - SGPRS.start)] = summary.is(SMEM).then_some(step);
        }
    }
    let slip = |((load, _), uses): ((usize, u16), Uses)| {
        let (as_integer, (step, operand)) = uses.as_integer.zip(uses.as_float)?;
        let gets_only_that_load = |reader: usize| {
            let writes = function.writes_reaching(reader, operand.registers, Part::Whole);
            !writes.passes_unknown && matches!(writes.links[..], [write] if write.step == load)
        };
        // A word may have either type where a branch chooses the use, as for a tagged union.
        let (first, second) = (as_integer.min(step), as_integer.max(step));
        let is_on_one_path =
            function.reads_from(first, operand.registers, Part::Whole).links.iter().any(|it| it.step == second);
        let (register, mnemonic) = (operand.registers, subject.mnemonic(step));
        let message = format!("`{register}` holds an integer, and `{mnemonic}` takes its bits as a float; {ADVICE}");
        let note = format!("`{}` takes the same value as an integer", subject.mnemonic(as_integer));
        (is_on_one_path && gets_only_that_load(step) && gets_only_that_load(as_integer))
            .then(|| Slip::new(INTEGER_AS_FLOAT, step, Some(operand), message).related(as_integer, note))
    };
    words.into_iter().filter_map(slip).collect()
}
