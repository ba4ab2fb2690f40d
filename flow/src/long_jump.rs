//! Finds where `s_getpc_b64`, some arithmetic on a label, and `s_setpc_b64` lead, by running that arithmetic.

use amdgcn_assembler::{Item, Place, Program, Resolved};
use amdgcn_isa::{Instruction, OperandValue, RegisterFile, Role};
use smallvec::SmallVec;

use super::layout::Layout;
use super::summary::Exit;

/// The idiom's forms are shorter than this.
const LONGEST: usize = 24;

/// The SGPRs whose values are known. Addresses are offsets in the section, so only their low halves matter.
#[derive(Default)]
struct Known(SmallVec<[(u16, u32); 4]>);

impl Known {
    fn get(&self, sgpr: u16) -> Option<u32> {
        self.0.iter().find(|known| known.0 == sgpr).map(|known| known.1)
    }
}

/// `transfers` start with an `s_getpc_b64`. Returns the step of the jump that uses its address, and that of the target.
pub(super) fn follow(program: &Program, layout: &Layout, transfers: &[(usize, Exit)]) -> Option<(usize, usize)> {
    let &(mut step, Exit::TakesAddress(register)) = transfers.first()? else { return None };
    // Most take the address of data.
    let mut nearby = transfers.iter().take_while(|(later, _)| *later < step + LONGEST);
    nearby.find(|(_, exit)| *exit == Exit::ComputedJump(register))?;

    let mut known = Known::default();
    let mut scc: Option<bool> = None;
    for _ in 0..LONGEST {
        let index = layout.item(step);
        let item = program.items().get(index as usize)?;
        let instruction = program.instruction(item.instruction()?);
        let source = |role: Role| match instruction.operand(role)?.value {
            OperandValue::Register(register) if register.known && register.file == RegisterFile::Sgpr => {
                known.get(register.first)
            }
            OperandValue::Deferred => literal(program, index, item, instruction),
            _ => instruction.number(role).map(|number| number as u32),
        };
        let (first, second) = (source(Role::Src0), source(Role::Src1));
        let pair = first.zip(second);
        let name = instruction.mnemonic();
        let result = match Exit::of(instruction) {
            Exit::ComputedJump(_) if name.contains("set") => {
                return Some((step, layout.step_at(Place { offset: first?, ..item.place }, step, program.items())?));
            }
            Exit::Branch if name.starts_with("s_cbranch_scc") && scc == Some(name.ends_with('1')) => {
                let Resolved::Place(place) = program.reference(index)?.value else { return None };
                step = layout.step_at(place, step, program.items())?;
                continue;
            }
            Exit::TakesAddress(_) => Some(item.place.offset.wrapping_add(4)),
            Exit::Next | Exit::Branch => match name {
                "s_add_u32" | "s_add_i32" | "s_add_co_u32" | "s_add_co_i32" | "s_add_nc_u64" => {
                    pair.map(|(first, second)| first.wrapping_add(second))
                }
                "s_sub_u32" | "s_sub_i32" | "s_sub_co_u32" | "s_sub_co_i32" | "s_sub_nc_u64" => {
                    pair.map(|(first, second)| first.wrapping_sub(second))
                }
                "s_abs_i32" => first.map(|value| (value as i32).unsigned_abs()),
                "s_mov_b32" | "s_mov_b64" => first,
                _ => None,
            },
            _ => return None,
        };
        for register in instruction.accesses().filter(|access| access.writes).map(|access| access.register) {
            match register.file {
                RegisterFile::Sgpr if register.known => {
                    known.0.retain(|known| known.0.wrapping_sub(register.first) >= register.count.into());
                    known.0.extend(result.map(|value| (register.first, value)));
                }
                RegisterFile::Scc => {
                    scc = pair.filter(|_| name == "s_cmp_ge_i32").map(|(first, second)| first as i32 >= second as i32);
                }
                _ => {}
            }
        }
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
