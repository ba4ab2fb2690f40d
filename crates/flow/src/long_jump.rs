//! Finds where `s_getpc_b64`, some arithmetic on a label, and `s_setpc_b64` lead, by running that arithmetic.

use amdgcn_assembler::{Item, Place, Program, Resolved};
use amdgcn_isa::semantics::{Condition, Control};
use amdgcn_isa::{Instruction, Property, Register, RegisterFile, Role};
use smallvec::{SmallVec, smallvec};

use super::layout::Layout;
use super::summary::Exit;

/// The idiom's forms are shorter than this.
const LONGEST: usize = 24;

/// The registers whose values are known. Addresses are offsets in the section, so only their low halves matter.
#[derive(Default)]
struct Known(SmallVec<[(Register, u32); 4]>);

impl Known {
    /// The value of the first register of a range.
    fn get(&self, register: Register) -> Option<u32> {
        self.0.iter().find(|known| known.0.overlaps(Register { count: 1, ..register })).map(|known| known.1)
    }
}

/// `transfers` start with an `s_getpc_b64`. Returns the step of the jump that uses its address, and that of the target.
pub(super) fn follow(program: &Program, layout: &Layout, transfers: &[(usize, Exit)]) -> Option<(usize, usize)> {
    let &(mut step, Exit::TakesAddress(register)) = transfers.first()? else { return None };
    // Most take the address of data.
    let mut nearby = transfers.iter().take_while(|(later, _)| *later < step + LONGEST);
    nearby.find(|(_, exit)| *exit == Exit::ComputedJump(register))?;

    let mut known = Known::default();
    for _ in 0..LONGEST {
        let index = layout.item(step);
        let item = program.items().get(index as usize)?;
        let instruction = program.instruction(item.instruction()?);
        let scc = known.get(Register::new(RegisterFile::Scc, 0, 1));
        let results: SmallVec<[(Register, Option<u32>); 3]> = match instruction.control() {
            Control::ComputedJump => {
                let offset = known.get(instruction.register(Role::Src0)?)?;
                return Some((step, layout.step_at(Place { offset, ..item.place }, step, program.items())?));
            }
            Control::Branch(Condition::Scc(wanted)) if scc == Some(wanted.into()) => {
                let Resolved::Place(place) = program.reference(index)?.value else { return None };
                step = layout.step_at(place, step, program.items())?;
                continue;
            }
            Control::TakesAddress => {
                let low = Register { count: 1, ..instruction.register(Role::Sdst)? };
                smallvec![(low, Some(item.place.offset.wrapping_add(4)))]
            }
            Control::Next | Control::Branch(_) | Control::Trap => {
                let (formula, literal) = (
                    instruction.is(Property::Salu).then(|| instruction.formula()).flatten(),
                    literal(program, index, item, instruction),
                );
                formula.iter().flat_map(|formula| formula.run_scalar(|register| known.get(register), literal)).collect()
            }
            _ => return None,
        };
        for written in instruction.register_uses().filter(|used| used.writes) {
            known.0.retain(|known| !known.0.overlaps(written.register));
        }
        known.0.extend(results.into_iter().filter_map(|(register, value)| Some((register, value?))));
        step += 1;
    }
    None
}

/// A literal that names a label holds the distance from itself to that label.
fn literal(program: &Program, index: u32, item: &Item, instruction: &Instruction) -> Option<u32> {
    match program.reference(index)?.value {
        Resolved::Number(number) => Some(number as u32),
        Resolved::Place(place) if place.section == item.place.section => {
            Some(place.offset.wrapping_sub(item.place.offset).wrapping_sub(instruction.fixup()?.offset.into()))
        }
        _ => None,
    }
}
