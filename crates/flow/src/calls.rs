//! Where calls lead. A compiler works out a callee's address once, perhaps long before the call, and may copy it or
//! spill it, so the address is found by a run over the whole function.

use amdgcn_assembler::{Cancellation, Place, Program};
use amdgcn_isa::Role;
use amdgcn_isa::semantics::Control;
use amdgcn_isa::semantics::class::{SALU, SMEM};
use rustc_hash::FxHashMap;

use crate::Function;
use crate::interpreter::action::{Action, Detail};
use crate::interpreter::all_paths::{self, Observer, Visit};
use crate::interpreter::code_addresses;
use crate::interpreter::marks::Entries;
use crate::interpreter::region::Region;
use crate::interpreter::slice::{Goals, Needs, Slice};
use crate::interpreter::workgroup::Workgroup;

/// The address that each call through a register leads to, by the call's step. It is `None` where paths disagree.
#[derive(Default)]
struct Callees(FxHashMap<usize, Option<Place>>);

struct CallSites<'a> {
    program: &'a Program,
    function: &'a Function<'a>,
}

impl Goals for CallSites<'_> {
    fn watches(&self, function: &Function, step: usize) -> bool {
        function.code[step].control == Control::ComputedCall
    }

    fn add_needs(&self, action: &Action, is_after: bool, needs: &mut Needs) {
        if let Some(address) = action.operand(Role::Src0).filter(|_| !is_after) {
            needs.add(address.start..address.start + 1);
        }
    }

    fn prepare(&self, action: &mut Action) {
        code_addresses::supply(action, self.program, self.function.item_index(action.position.step));
        // A callee is taken to keep the registers that its caller goes on using.
        action.is_opaque = false;
        action.is_followed = action.summary.is(SALU) || action.summary.is(SMEM) || action.moves_between_lanes();
    }
}

impl Observer for Callees {
    fn visit(&mut self, group: &mut Workgroup, Visit { action, is_after, state, .. }: Visit) {
        if action.summary.control == Control::ComputedCall && !is_after {
            let address = action.operand(Role::Src0).map(|cells| group.read(state, cells.start));
            let place = address.and_then(|address| group.place_of(address));
            let known = self.0.entry(action.position.step).or_insert(place);
            *known = known.filter(|_| *known == place);
        }
    }
}

/// For each call through a register that leads to one place on every path: its step, and that place.
pub(crate) fn computed_callees(program: &Program, function: &Function) -> FxHashMap<usize, Place> {
    let sites = CallSites { program, function };
    let blocks = function.root_blocks().iter().map(|&block| block as usize).collect();
    let entries = Entries { blocks, are_launched: false };
    let region = Region::of_function(function, &entries, |step| sites.watches(function, step));
    let slice = Slice::new(&region, Detail::Outline, &sites);
    let mut group =
        Workgroup::without_launch(program.target(), Detail::Outline, function.code.len(), &Cancellation::default());
    let mut callees = Callees::default();
    match all_paths::run(&slice, &mut group, &mut callees) {
        Ok(true) => callees.0.into_iter().filter_map(|(step, place)| Some((step, place?))).collect(),
        _ => FxHashMap::default(),
    }
}
