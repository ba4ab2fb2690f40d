//! The register banks of a dual-issue pair.

use super::{Checked, Violation, require};
use crate::{Encoding, Feature, Instruction, Operand, Register, Role};
use smallvec::SmallVec;

/// A half's destination and sources by place. One that adds to its destination reads it as a last source.
fn places<'a>(instruction: &Instruction, half: &'a [Operand]) -> SmallVec<[&'a Operand; 5]> {
    let mut places: SmallVec<[&Operand; 5]> = half.iter().filter(|operand| !operand.is_modifier()).collect();
    let accumulates = |destination: &&Operand| {
        instruction.form.slot(destination.role).and_then(|slot| slot.value()).is_some_and(|slot| slot.reads)
    };
    places.extend(half.first().filter(accumulates));
    places
}

pub(super) fn check(instruction: &Instruction) -> Checked {
    let encoding = instruction.encoding();
    if !encoding.is_dual() {
        return Ok(());
    }
    let mut halves = instruction.operands.split(|operand| operand.role == Role::Punctuation);
    let [first, second] = [(); 2].map(|()| places(instruction, halves.next().unwrap_or_default()));
    let is_long = encoding == Encoding::Vopd3;
    // From gfx12, the second of two moves reads through another port.
    let moves_only = instruction.target.generation() >= 12 && first.len() == 2 && second.len() == 2;
    // From gfx12, both halves may read the very same register. LLVM 22 knows that only of gfx1250 (llvm-project #198034).
    let may_share = instruction.target.has(Feature::Gfx1250Insts)
        || instruction.target.generation() >= 12 && instruction.target.has_newer_assembler();
    for (place, (first_operand, second_operand)) in (0..).zip(first.iter().zip(&second)) {
        let vector =
            |operand: &Operand| operand.register().filter(|register| register.known && register.file.is_vector());
        let (Some(first), Some(second)) = (vector(first_operand), vector(second_operand)) else { continue };
        let banks: u8 = match place {
            0 if is_long => 0,
            0 | 3 if !is_long => 2,
            _ => 4,
        };
        let clashes = match place {
            0 if is_long => first.overlaps(second),
            1.. if moves_only || may_share && first == second => false,
            _ => share_bank(first, second, u16::from(banks)),
        };
        require(!clashes, Some(second_operand.span), || Violation::DualBank {
            place,
            first,
            second,
            banks,
            first_span: first_operand.span,
        })?;
    }
    Ok(())
}

fn share_bank(first: Register, second: Register, banks: u16) -> bool {
    (first.first..first.end()).any(|left| (second.first..second.end()).any(|right| left % banks == right % banks))
}
