//! Limits on the sources and modifiers of vector ALU instructions.

use super::{Checked, Violation, require};
use crate::modifier::declarations::ROW_BROADCAST;
use crate::modifier::list_length;
use crate::operand::constant::NumberType;
use crate::violation::LdsDirectFault;
use crate::{Encoding, Feature, Half, Instruction, Operand, OperandValue, Property, RegisterFile, Role};

pub(super) fn check(instruction: &Instruction) -> Checked {
    let target = &instruction.target;
    for operand in &instruction.operands {
        let at = Some(operand.span);
        if operand.register().is_some_and(|register| register.file == RegisterFile::LdsDirect) {
            lds_direct(instruction, operand)?;
        }
        if target.has(Feature::Gfx1250Insts) {
            packed_scalar(instruction, operand)?;
        }
        if operand.wrapping.abs {
            let is_refused =
                instruction.is(Property::DivisionScale) && target.generation() <= 10 && operand.role != Role::Src1;
            require(!is_refused && instruction.encoding() != Encoding::Vopd3, at, || Violation::NoAbsoluteValue)?;
        }
        match (operand.role, operand.value) {
            (Role::Src0 | Role::Src1, _) => vector_register(instruction, operand)?,
            (Role::Clamp, OperandValue::Number(1)) => {
                require(!instruction.is(Property::IntegerClamp) || target.has(Feature::IntClampInsts), at, || {
                    Violation::IntegerClamp
                })?;
            }
            (Role::OpSel | Role::OpSelHi | Role::NegLo | Role::NegHi, OperandValue::Number(bits)) => {
                selection(instruction, operand, bits)?
            }
            (Role::DstSel, OperandValue::Number(part)) => {
                let accumulates =
                    instruction.form.slot(Role::Vdst).and_then(|slot| slot.value()).is_some_and(|slot| slot.reads);
                require(part == 6 || !accumulates || target.generation() != 8, at, || Violation::PartialAccumulator)?;
            }
            (Role::DppCtrl, OperandValue::Number(control)) => {
                require(control & !0xf == ROW_BROADCAST || !instruction.is(Property::DoublePrecisionAlu), at, || {
                    Violation::WideDppControl
                })?;
            }
            (Role::IndexKey | Role::Blgp, OperandValue::Number(value)) => {
                let max = instruction.form.encoded_bits(operand.role) as i64;
                require((0..=max).contains(&value), at, || Violation::OffsetRange { value, min: 0, max })?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn lds_direct(instruction: &Instruction, operand: &Operand) -> Checked {
    let target = &instruction.target;
    let fault = if target.has(Feature::Gfx90aInsts) || target.generation() >= 11 {
        LdsDirectFault::Target
    } else if instruction.is(Property::Reversed) || instruction.is(Property::Sdwa) {
        LdsDirectFault::Instruction
    } else if operand.role != Role::Src0 {
        LdsDirectFault::NotFirstSource
    } else {
        return Ok(());
    };
    Err((Violation::LdsDirect(fault), Some(operand.span)))
}

fn vector_register(instruction: &Instruction, operand: &Operand) -> Checked {
    let target = &instruction.target;
    let is_scalar = operand.register().is_some_and(|register| !register.file.is_vector());
    let is_constant = matches!(operand.value, OperandValue::Inline(_) | OperandValue::Literal(_));
    if !is_scalar && !is_constant {
        return Ok(());
    }
    let is_refused = match operand.role {
        Role::Src1 => instruction.is(Property::Dpp) && !target.has(Feature::DppSrc1Sgpr),
        _ if instruction.is(Property::Matrix) => is_scalar && !target.has(Feature::Gfx90aInsts),
        _ => instruction.is(Property::RelativeSource) && instruction.is(Property::Sdwa),
    };
    require(!is_refused, Some(operand.span), || Violation::NeedsVectorRegister)
}

fn selection(instruction: &Instruction, operand: &Operand, bits: i64) -> Checked {
    let (role, at) = (operand.role, Some(operand.span));
    let is_product =
        [Property::Dot, Property::Wmma, Property::Swmmac].into_iter().any(|property| instruction.is(property));
    if instruction.is(Property::Dot) && instruction.target.has(Feature::Gfx940Insts) {
        let is_allowed = matches!(role, Role::NegLo | Role::NegHi) || role == Role::OpSel && bits == 0;
        require(is_allowed, at, || Violation::FixedSelection { role, entry: None })?;
    }
    let fixed = match role {
        Role::OpSel if instruction.is(Property::LanePermute) => 0b1100,
        Role::OpSel
            if instruction.is(Property::Dot)
                && instruction.target.generation() >= 11
                && instruction.encoding() == Encoding::Vop3 =>
        {
            0b0011
        }
        Role::NegLo | Role::NegHi if is_product => {
            0b111 & !(instruction.form.encoded_bits(Role::NegLo) | instruction.form.encoded_bits(Role::NegHi)) as i64
        }
        _ => 0,
    };
    require(bits & fixed == 0, at, || Violation::FixedSelection {
        role,
        entry: Some((bits & fixed).trailing_zeros() as u8),
    })?;
    if role != Role::OpSel || bits == 0 {
        return Ok(());
    }
    let destination_entry = list_length(Role::OpSel, instruction.form).max(1) - 1;
    let sources = [Role::Src0, Role::Src1, Role::Src2].map(|source| instruction.operand(source));
    let written = sources.iter().flatten().count() as u32;
    // An instruction that adds to its destination reads it as a last source.
    let destinations = (written..=destination_entry.max(written)).map(|entry| (entry, instruction.operand(Role::Vdst)));
    for (entry, selected) in (0..).zip(sources).chain(destinations) {
        if let Some(selected) = selected
            && let Some(half) = selected.register().and_then(|register| register.half)
        {
            require((half == Half::High) == (bits >> entry & 1 != 0), at, || Violation::SelectionContradictsHalf {
                register: selected.span,
            })?;
        }
    }
    Ok(())
}

/// From gfx12, a packed 32-bit float operation reads only the first register of a scalar pair.
fn packed_scalar(instruction: &Instruction, operand: &Operand) -> Checked {
    let is_packed = || {
        let slot = instruction.form.slot(operand.role).and_then(|slot| slot.value());
        slot.is_some_and(|slot| slot.number == NumberType::PackedF32) && instruction.encoding() == Encoding::Vop3p
    };
    let is_checked = |file: RegisterFile| !file.is_vector() && !matches!(file, RegisterFile::Ttmp | RegisterFile::Null);
    let Some(source) = operand.role.source_index() else { return Ok(()) };
    if !operand.register().is_some_and(|register| is_checked(register.file)) || !is_packed() {
        return Ok(());
    }
    let selects = |role| instruction.number(role).is_some_and(|bits| bits >> source & 1 != 0);
    require(!selects(Role::OpSel) && !selects(Role::OpSelHi), Some(operand.span), || Violation::ScalarHighHalf {
        entry: source,
    })
}
