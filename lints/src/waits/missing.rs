//! `missing-wait`: carries what is in flight along every path.

use amdgcn_flow::{Function, Machine, Summary, Test};
use amdgcn_isa::Instruction;

use super::causes;
use super::conflicts::{Conflicts, MissingWait};
use super::scoreboard::Scoreboard;
use super::state::{Case, Cases};

/// Returns the cases at the start of each block.
pub(super) fn solve(function: &Function, mut run: impl FnMut(usize, &mut Cases)) -> Vec<Cases> {
    let solution = function.solve(Cases::idle(), Cases::idle(), |block, state| {
        run(block, state);
        let code = &function.code[function.blocks[block].steps.clone()];
        state.cases.iter_mut().for_each(|case| case.facts.survive(code));
        state.branch = Test::of_branch(code);
    });
    solution.entries
}

pub(crate) fn missing_waits(function: &Function, machine: &Machine) -> Vec<MissingWait> {
    let instruction = |step: usize| function.instruction(step);
    let conflicts = Conflicts { scoreboard: Scoreboard::of_function(function, machine), instruction: &instruction };
    let mut by_block: Vec<Vec<MissingWait>> = vec![Vec::new(); function.blocks.len()];
    solve(function, |block, state| {
        let steps = function.blocks[block].steps.clone();
        by_block[block] = steps.filter_map(|step| pass(&conflicts, step, &mut state.cases)).collect();
    });
    causes::one_for_each(by_block.concat(), function, &conflicts.scoreboard)
}

/// For steps that run one after the other, whatever their addresses.
pub(crate) fn missing_waits_in_line<'a>(
    code: &'a [&'a Summary],
    instruction: &'a dyn Fn(usize) -> Option<&'a Instruction>,
    machine: &Machine,
) -> Vec<MissingWait> {
    let conflicts = Conflicts { scoreboard: Scoreboard::new(code, machine), instruction };
    let mut cases = [Case::default()];
    let with_distance = |wait: MissingWait| MissingWait { distance: Some(wait.step - wait.operation()), ..wait };
    (0..code.len()).filter_map(|step| pass(&conflicts, step, &mut cases)).map(with_distance).collect()
}

fn pass(conflicts: &Conflicts, step: usize, cases: &mut [Case]) -> Option<MissingWait> {
    let missing = cases.iter_mut().filter_map(|case| conflicts.before(step, &mut case.in_flight));
    let missing = missing.reduce(MissingWait::merge);
    for case in cases {
        // Going on as if it were mended keeps later uses of the same load quiet.
        if let Some(missing) = &missing {
            case.in_flight.retire(&missing.remedy, conflicts.scoreboard.code);
        }
        conflicts.scoreboard.issue(step, &mut case.in_flight);
    }
    missing
}
