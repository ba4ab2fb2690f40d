//! Offsets, cache policies and data registers of memory instructions.

use super::{Checked, Violation, require};
use crate::form::Form;
use crate::modifier::HintKind;
use crate::modifier::declarations::{HINTS, RETURN_BIT, SCOPE_SHIFT};
use crate::{Encoding, Feature, Instruction, OperandValue, Property, RegisterFile, Role, Target};
use std::ops::RangeInclusive;

/// The offsets that llvm-mc accepts. A buffer instruction before gfx12 encodes fewer.
pub(crate) fn offset_range(form: Form, target: &Target) -> RangeInclusive<i64> {
    let signed = |bits: u8| -(1 << (bits - 1))..=(1 << (bits - 1)) - 1;
    let unsigned = |bits: u8| 0..=(1 << bits) - 1;
    match (form.encoding(), target.generation()) {
        (Encoding::Smrd, _) => unsigned(32),
        (Encoding::Smem, 12..) if form.is(Property::ScalarBuffer) => unsigned(23),
        (Encoding::Smem, 9..=11) if !form.is(Property::ScalarBuffer) => signed(21),
        (Encoding::Smem, ..=11) => unsigned(20),
        (Encoding::Vbuffer, _) => unsigned(23),
        (Encoding::Smem | Encoding::Flat | Encoding::Global | Encoding::Scratch, 12..) => signed(24),
        (Encoding::Flat, ..=8) => unsigned(0),
        (Encoding::Flat, generation) => unsigned(if generation == 10 { 11 } else { 12 }),
        (Encoding::Global | Encoding::Scratch, generation) => signed(if generation == 10 { 12 } else { 13 }),
        _ => unsigned(16),
    }
}

pub(super) fn check(instruction: &Instruction) -> Checked {
    let target = &instruction.target;
    if let Some(span) = instruction.span_of(Role::Offset)
        && let Some(value) = instruction.number(Role::Offset)
    {
        let range = offset_range(instruction.form, target);
        require(range.contains(&value), Some(span), || Violation::OffsetRange {
            value,
            min: *range.start(),
            max: *range.end(),
        })?;
    }
    cache_policy(instruction)?;
    data_files(instruction)?;
    if instruction.is(Property::Gws) {
        let odd = instruction
            .known_register(Role::Data0)
            .filter(|data| data.first % 2 == 1 && target.has(Feature::Gfx90aInsts));
        return odd
            .map_or(Ok(()), |register| Err((Violation::OddRegister(register), instruction.span_of(Role::Data0))));
    }
    require(!instruction.is_set(Role::Gds) || target.has(Feature::Gds), instruction.span_of(Role::Gds), || {
        Violation::UnsupportedModifier
    })?;
    let status = instruction
        .span_of(Role::Tfe)
        .filter(|_| instruction.encoding().is_buffer() && instruction.is(Property::Store));
    require(status.is_none(), status, || Violation::StoreWithStatus)
}

fn cache_policy(instruction: &Instruction) -> Checked {
    let Some(policy) = instruction.number(Role::Cpol) else { return Ok(()) };
    let at = instruction.span_of(Role::Cpol);
    let encoding = instruction.encoding();
    require(policy == 0 || encoding != Encoding::Smrd, at, || Violation::UnsupportedModifier)?;
    let returns = policy & RETURN_BIT != 0;
    if instruction.is(Property::AtomicReturn) && !encoding.is_image() {
        require(returns, at, || Violation::AtomicReturn { has_destination: true })?;
    }
    if instruction.is(Property::AtomicNoReturn) && instruction.target.generation() < 12 {
        let asks_for_result = |word: &&crate::Operand| {
            word.role == Role::Cpol && matches!(word.value, OperandValue::Number(bits) if bits & RETURN_BIT != 0)
        };
        let at = instruction.operands.iter().find(asks_for_result).map(|word| word.span).or(at);
        require(!returns, at, || Violation::AtomicReturn { has_destination: false })?;
    }
    temporal_hint(instruction, policy)
}

fn temporal_hint(instruction: &Instruction, policy: i64) -> Checked {
    let is_hint = |operand: &&crate::Operand| operand.modifier().is_some_and(|modifier| modifier.name == "th");
    let Some(operand) = instruction.operands.iter().find(is_hint) else { return Ok(()) };
    let (hint, at) = (&HINTS[usize::from(operand.spelling())], Some(operand.span));
    if hint.value == 0 {
        return Ok(());
    }
    let expected = HintKind::of(instruction.form);
    require(hint.kind == Some(expected), at, || Violation::WrongHint { expected })?;
    require(!instruction.encoding().is_scalar_memory() || !(4..=6).contains(&hint.value), at, || {
        Violation::ScalarHint
    })?;
    let is_system_wide = policy >> SCOPE_SHIFT & 3 == 3;
    require(hint.value != 3 || hint.bypasses() == is_system_wide, at, || Violation::BypassScope {
        bypasses: hint.bypasses(),
    })
}

fn data_files(instruction: &Instruction) -> Checked {
    let is_data =
        |operand: &&crate::Operand| matches!(operand.role, Role::Vdst | Role::Vdata | Role::Data0 | Role::Data1);
    let mut data = instruction
        .operands
        .iter()
        .filter(is_data)
        .filter_map(|operand| Some((operand.register()?.file, operand.span)));
    let Some((file, other)) = data.next() else { return Ok(()) };
    data.find(|(later, _)| *later != file)
        .map_or(Ok(()), |(_, span)| Err((Violation::MixedDataFiles { other }, Some(span))))
}

/// On gfx11, the waits that take a register no longer read it.
pub fn takes_only_null(form: Form, target: &Target) -> bool {
    form.encoding() == Encoding::Sopk && target.generation() >= 11 && form.mnemonic().name.starts_with("s_waitcnt")
}

pub(super) fn wait_register(instruction: &Instruction) -> Checked {
    let is_wait = takes_only_null(instruction.form, &instruction.target);
    let is_null = || instruction.register(Role::Sdst).is_none_or(|register| register.file == RegisterFile::Null);
    require(!is_wait || is_null(), instruction.span_of(Role::Sdst), || Violation::NeedsNull)
}
