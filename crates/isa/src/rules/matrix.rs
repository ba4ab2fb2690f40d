//! Matrix sizes and accumulators.

use super::{Checked, Violation, require};
use crate::{Feature, Instruction, OperandValue, Property, Role};

/// For each matrix, the modifiers that may give its format.
pub(crate) const FORMAT_MODIFIERS: [(Role, [Role; 2]); 2] =
    [(Role::Src0, [Role::Cbsz, Role::MatrixAFmt]), (Role::Src1, [Role::Blgp, Role::MatrixBFmt])];

/// Formats 2 and 3 have 6 bits, 4 has 4, and the rest 8. A WMMA has half the lanes of an MFMA, so twice the registers.
pub(crate) fn registers_for(format: i64, is_wmma: bool) -> u8 {
    let bits = match format {
        2 | 3 => 6,
        4 => 4,
        _ => 8,
    };
    bits << u8::from(is_wmma)
}

pub(super) fn check(instruction: &Instruction) -> Checked {
    if instruction.is(Property::MixedFormats) {
        return sizes(instruction);
    }
    let Some(accumulator) = instruction.operand(Role::Src2).filter(|_| instruction.is(Property::Matrix)) else {
        return Ok(());
    };
    let at = Some(accumulator.span);
    let is_inline = matches!(accumulator.value, OperandValue::Inline(_));
    require(!is_inline || !instruction.target.has(Feature::MfmaInlineLiteralBug), at, || {
        Violation::ConstantAccumulator
    })?;
    let Some((destination, source)) = instruction.register(Role::Vdst).zip(accumulator.register()) else {
        return Ok(());
    };
    let is_partial = destination.count > 4 && destination != source && destination.overlaps(source);
    require(!is_partial, at, || Violation::PartialOverlap { destination, source })
}

fn sizes(instruction: &Instruction) -> Checked {
    for (matrix, modifiers) in FORMAT_MODIFIERS {
        let format = modifiers.into_iter().find_map(|role| Some((role, instruction.number(role)?)));
        let (Some((format, value)), Some(found)) = (format, instruction.known_register(matrix)) else { continue };
        let expected = registers_for(value, instruction.is(Property::Wmma));
        require(found.count == expected, instruction.span_of(matrix), || Violation::MatrixSize {
            format,
            value,
            expected,
            found,
        })?;
    }
    Ok(())
}
