//! Limits on the sources and modifiers of vector ALU instructions.

use super::{Checked, Violation, require};
use crate::modifier::declarations::ROW_BROADCAST;
use crate::{Encoding, Feature, Half, Instruction, Operand, OperandValue, Property, RegisterFile, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LdsDirectFault {
    Target,
    /// SDWA, and instructions that reverse their sources.
    Instruction,
    NotFirstSource,
}

pub(super) fn check(instruction: &Instruction) -> Checked {
    let target = &instruction.target;
    for operand in &instruction.operands {
        let at = Some(operand.span);
        if operand.register().is_some_and(|register| register.file == RegisterFile::LdsDirect) {
            lds_direct(instruction, operand)?;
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
    let selected =
        [Role::Src0, Role::Src1, Role::Src2, Role::Vdst].into_iter().filter_map(|role| instruction.operand(role));
    for (index, register) in selected.enumerate() {
        // The destination's entry comes after a hidden third source, if there is one.
        let last_entry = || instruction.form.encoded_bits(Role::OpSel).checked_ilog2().unwrap_or(0) as usize;
        let entry = if register.role == Role::Vdst { last_entry().max(index) } else { index };
        if let Some(half) = register.register().and_then(|register| register.half) {
            require((half == Half::High) == (bits >> entry & 1 != 0), at, || Violation::SelectionContradictsHalf {
                register: register.span,
            })?;
        }
    }
    Ok(())
}
