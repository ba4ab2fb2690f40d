//! `missing-wait`: carries what is in flight along every path.

use amdgcn_flow::{Function, Machine, Summary};
use amdgcn_isa::Instruction;

use super::causes;
use super::conflicts::{Conflicts, MissingWait};
use super::feasibility::{Feasibility, is_straight};
use super::scoreboard::Scoreboard;
use super::state::InFlight;

pub(crate) fn missing_waits(function: &Function, machine: &Machine, feasibility: Feasibility) -> Vec<MissingWait> {
    let instruction = |step: usize| function.instruction(step);
    let conflicts =
        Conflicts::new(Scoreboard::of_function(function, machine).without_harmless_operations(), &instruction);
    let found = on_all_paths(function, &conflicts, |_, _| {});
    if found.iter().all(|wait| is_straight(function, wait.operation(), wait.step)) {
        return causes::one_for_each(found, function, &conflicts.scoreboard);
    }
    // The answer of a cancelled run is thrown away.
    let Ok(mut arrivals) = feasibility.arrivals(&conflicts) else { return Vec::new() };
    let found = on_all_paths(function, &conflicts, |block, in_flight| arrivals.narrow(block, in_flight));
    let mut found = causes::one_for_each(found, function, &conflicts.scoreboard);
    for wait in &mut found {
        wait.path = arrivals.path_to(wait);
    }
    found
}

/// `narrow` may take operations out of flight at the start of a block.
fn on_all_paths(function: &Function, conflicts: &Conflicts, narrow: impl Fn(usize, &mut InFlight)) -> Vec<MissingWait> {
    let mut by_block: Vec<Vec<MissingWait>> = vec![Vec::new(); function.blocks.len()];
    function.solve(InFlight::default(), InFlight::default(), |block, in_flight| {
        narrow(block, in_flight);
        let steps = function.blocks[block].steps.clone();
        by_block[block] = steps.filter_map(|step| pass(conflicts, step, in_flight)).collect();
    });
    by_block.concat()
}

/// For steps that run one after the other, whatever their addresses.
pub(crate) fn missing_waits_in_line<'a>(
    code: &'a [&'a Summary],
    instruction: &'a dyn Fn(usize) -> Option<&'a Instruction>,
    machine: &Machine,
) -> Vec<MissingWait> {
    let conflicts = Conflicts::new(Scoreboard::new(code, machine), instruction);
    let mut in_flight = InFlight::default();
    let with_distance = |wait: MissingWait| MissingWait { distance: Some(wait.step - wait.operation()), ..wait };
    (0..code.len()).filter_map(|step| pass(&conflicts, step, &mut in_flight)).map(with_distance).collect()
}

fn pass(conflicts: &Conflicts, step: usize, in_flight: &mut InFlight) -> Option<MissingWait> {
    let missing = conflicts.before(step, in_flight, |_| {});
    // Going on as if the wait were there keeps later uses of the same load quiet.
    if let Some(missing) = &missing {
        in_flight.retire(&missing.remedy, conflicts.scoreboard.code);
    }
    conflicts.scoreboard.issue(step, in_flight);
    missing
}
