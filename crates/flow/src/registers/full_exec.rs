//! Where all the lanes that entered a function are on, so that a write leaves nothing of a register's old value.

use std::sync::Arc;

use amdgcn_assembler::Cancellation;
use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::semantics::class::{SALU, WRITES_EXEC};
use amdgcn_isa::{Register, RegisterFile};
use rustc_hash::FxHashSet;

use crate::interpreter::action::{Action, Detail};
use crate::interpreter::all_paths::{self, Observer, Visit};
use crate::interpreter::marks::Entries;
use crate::interpreter::region::Region;
use crate::interpreter::slice::{Goals, Needs, Slice};
use crate::interpreter::workgroup::Workgroup;
use crate::launch::Launch;
use crate::value::ValueId;
use crate::{EXEC, FlowState, Function};

struct ExecWrites;

impl Goals for ExecWrites {
    fn watches(&self, function: &Function, step: usize) -> bool {
        function.code[step].is(WRITES_EXEC)
    }

    fn add_needs(&self, _: &Action, is_after: bool, needs: &mut Needs) {
        if is_after {
            needs.add(EXEC);
        }
    }

    /// Masks are saved and restored by scalar instructions, and what a compare gives does not matter.
    fn prepare(&self, action: &mut Action) {
        action.is_followed = action.summary.is(SALU) || action.moves_between_lanes();
    }
}

/// The writes of `exec` after which some lane may be off.
#[derive(Default)]
struct Narrowing(FxHashSet<usize>);

impl Observer for Narrowing {
    fn visit(&mut self, group: &mut Workgroup, Visit { action, is_after, state, .. }: Visit) {
        if is_after && action.summary.is(WRITES_EXEC) && group.active_lanes(state) != ValueId::ONE {
            self.0.insert(action.position.step);
        }
    }
}

#[derive(Clone)]
struct IsFull(bool);

impl FlowState for IsFull {
    fn join(&mut self, other: &IsFull, _: bool) -> bool {
        let is_lost = self.0 && !other.0;
        self.0 &= other.0;
        is_lost
    }
}

impl Function<'_> {
    /// Whether all the lanes that entered the function are on before the step, on every path.
    pub fn has_all_lanes(&self, step: usize) -> bool {
        self.steps_with_all_lanes.get_or_init(|| steps_with_all_lanes(self))[step]
    }
}

fn steps_with_all_lanes(function: &Function) -> Vec<bool> {
    let wave_size = function.target_gpu().wave_size();
    let exec = (Register::new(RegisterFile::Exec, 0, wave_size / 32), LaunchValue::Exec);
    let launch = Arc::new(Launch { registers: vec![exec], ..Launch::unknown(wave_size) });
    let entries =
        Entries { blocks: function.root_blocks().iter().map(|&block| block as usize).collect(), are_launched: true };
    let region = Region::of_function(function, &entries, |step| ExecWrites.watches(function, step));
    let slice = Slice::new(&region, Detail::Full, &ExecWrites);
    let mut group = Workgroup::new(&launch, Detail::Full, function.code.len(), &Cancellation::default());
    let mut narrowing = Narrowing::default();
    let is_complete = all_paths::run(&slice, &mut group, &mut narrowing) == Ok(true);

    let mut is_full = vec![false; function.code.len()];
    function.solve(IsFull(true), IsFull(true), |block, state| {
        for step in function.blocks[block].steps.clone() {
            is_full[step] = state.0;
            if function.code[step].is(WRITES_EXEC) {
                state.0 = is_complete && !narrowing.0.contains(&step);
            }
        }
    });
    is_full
}
