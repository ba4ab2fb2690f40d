//! Finds where `s_getpc_b64`, some arithmetic on a label, and `s_setpc_b64` lead, by running those instructions.

use amdgcn_assembler::{Cancellation, Program};
use amdgcn_isa::Role;
use amdgcn_isa::semantics::class::SALU;
use amdgcn_isa::semantics::{Condition, Control, VgprAddressing};

use crate::block::Step;
use crate::interpreter::action::{Action, Detail};
use crate::interpreter::code_addresses;
use crate::interpreter::workgroup::{Decision, Workgroup, WorkgroupState};
use crate::layout::Layout;
use crate::summary::Exit;
use crate::value::Facts;
use crate::{FunctionId, Position, Summaries};

/// Every known form of the idiom has fewer instructions than this.
const LONGEST: usize = 24;

pub(crate) struct LongJumps<'a> {
    program: &'a Program,
    layout: &'a Layout,
    summaries: &'a Summaries,
    /// The interpreter is made for the first jump, since most programs have none.
    group: Option<Workgroup>,
}

impl<'a> LongJumps<'a> {
    pub(crate) fn new(program: &'a Program, layout: &'a Layout, summaries: &'a Summaries) -> LongJumps<'a> {
        LongJumps { program, layout, summaries, group: None }
    }

    /// `transfers` start with an `s_getpc_b64`. Returns the step of the jump that uses its address, and the target's.
    pub(crate) fn follow(&mut self, steps: &[Step], transfers: &[(usize, Exit)]) -> Option<(usize, usize)> {
        let LongJumps { program, layout, summaries, .. } = *self;
        let &(mut step, Exit::TakesAddress(register)) = transfers.first()? else { return None };
        // Most such instructions take the address of data, and no jump follows them.
        let mut nearby = transfers.iter().take_while(|(later, _)| *later < step + LONGEST);
        nearby.find(|(_, exit)| *exit == Exit::ComputedJump(register))?;

        let unlaunched = || Workgroup::without_launch(program.target(), Detail::Outline, 0, &Cancellation::default());
        let group = self.group.get_or_insert_with(unlaunched);
        let mut state = WorkgroupState { waves: 1, slots: Vec::new() };
        for _ in 0..LONGEST {
            let (item, summary) = (layout.item(step), summaries.of(steps.get(step)?));
            let instruction = program.instruction(program.items()[item as usize].instruction()?);
            // Functions are cut only once the jumps are known, so the position counts from the program's start.
            let position = Position { function: FunctionId(0), step };
            let mut action = Action::new(position, Some(instruction), summary, VgprAddressing::PLAIN);
            match summary.control {
                Control::ComputedJump => {
                    let address = group.read(&mut state, action.operand(Role::Src0)?.start);
                    let place = group.place_of(address)?;
                    let is_near = place.section == program.items()[item as usize].place.section;
                    return Some((step, layout.step_at(place, step, program.items()).filter(|_| is_near)?));
                }
                Control::Branch(condition @ Condition::Scc(_)) => {
                    if let Decision::Known { taking: 1 } = group.decide(&mut state, &Facts::default(), condition) {
                        step = layout.branch_target(program, step)?;
                        continue;
                    }
                }
                Control::Next | Control::TakesAddress | Control::Branch(_) | Control::Trap => {
                    code_addresses::supply(&mut action, program, item);
                    action.is_followed = summary.is(SALU);
                    action.writes.iter_mut().for_each(|write| write.is_needed = true);
                    group.execute(&mut state, &action);
                }
                _ => return None,
            }
            step += 1;
        }
        None
    }
}
