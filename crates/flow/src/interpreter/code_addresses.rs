//! Addresses of code as values, for the runs that find where jumps and calls lead.
//!
//! An address is its section's unknown start plus an offset. Only its low word is followed. The literal of the high
//! word resolves to the same label, so other runs, which show their values, must leave such literals unknown.

use amdgcn_assembler::{Place, Program, Resolved};
use amdgcn_isa::semantics::Control;

use super::action::{Action, Literal};

/// Gives the action the address that it takes, or that its literal holds. `item` is its index among the program's items.
pub(crate) fn supply(action: &mut Action, program: &Program, item: u32) {
    let Some(instruction) = action.instruction else { return };
    let (place, origin) = (program.items()[item as usize].place, program.items()[item as usize].origin);
    let after = |bytes: u32| Place { offset: place.offset.wrapping_add(bytes), ..place };
    if action.summary.control == Control::TakesAddress {
        action.literal = Some(Literal::Address(after(instruction.bytes().len() as u32)));
    } else if let Some(fixup) = instruction.fixup() {
        action.literal = match program.reference(item).map(|reference| reference.value) {
            Some(Resolved::Number(number)) => Some(Literal::Number(number as u32)),
            Some(Resolved::Place(label)) if fixup.expression.text(program.text(origin)).contains("@abs") => {
                Some(Literal::Address(label))
            }
            Some(Resolved::Place(label)) => Some(Literal::Distance { from: after(fixup.offset.into()), to: label }),
            _ => None,
        };
    }
}
