//! `missing-wait`: carries what is in flight along every path.

use amdgcn_flow::{Function, Machine, Summary, Test};
use amdgcn_isa::Instruction;

use super::causes;
use super::conflicts::{Conflicts, MissingWait};
use super::feasibility::Feasibility;
use super::scoreboard::Scoreboard;
use super::state::{Case, Cases};

const MOST_ROUNDS: usize = 3;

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

pub(crate) fn missing_waits(function: &Function, machine: &Machine, mut feasibility: Feasibility) -> Vec<MissingWait> {
    let instruction = |step: usize| function.instruction(step);
    let mut conflicts = Conflicts::new(Scoreboard::of_function(function, machine), &instruction);
    let mut found = Vec::new();
    // A clash that is ruled out is no longer taken as mended, which may uncover another.
    for _ in 0..MOST_ROUNDS {
        let mut by_block: Vec<Vec<MissingWait>> = vec![Vec::new(); function.blocks.len()];
        let entries = solve(function, |block, state| {
            let steps = function.blocks[block].steps.clone();
            by_block[block] = steps.filter_map(|step| pass(&conflicts, step, &mut state.cases)).collect();
        });
        found = by_block.concat();
        let is_ruled_out = |wait: &mut MissingWait| {
            feasibility.rules_out(wait.operation(), wait.step, || last_steps(wait, function, &conflicts, &entries))
        };
        let ruled_out = Vec::from_iter(found.extract_if(.., is_ruled_out));
        if ruled_out.is_empty() {
            break;
        }
        for wait in ruled_out {
            // The older operations of its block and queue are over by the time that it is, so no wave has those in
            // flight at the use either.
            let block = function.blocks[function.block_of(wait.operation())].steps.start..=wait.operation();
            conflicts.ruled_out.push((block, wait.cause.queue, wait.step));
        }
    }
    causes::one_for_each(found, function, &conflicts.scoreboard)
}

/// The steps at which the operation of a missing wait stops being in flight, other than its use.
fn last_steps(wait: &MissingWait, function: &Function, conflicts: &Conflicts, entries: &[Cases]) -> Vec<usize> {
    let is_in_flight = |cases: &[Case]| cases.iter().any(|case| case.in_flight.holds(&wait.cause));
    let mut steps = Vec::new();
    for (block, entry) in function.blocks.iter().zip(entries) {
        if is_in_flight(&entry.cases) || block.steps.contains(&wait.operation()) {
            let mut cases = entry.cases.clone();
            for step in block.steps.clone() {
                let was_in_flight = is_in_flight(&cases);
                pass(conflicts, step, &mut cases);
                steps.extend((was_in_flight && !is_in_flight(&cases) && step != wait.step).then_some(step));
            }
        }
    }
    steps
}

/// For steps that run one after the other, whatever their addresses.
pub(crate) fn missing_waits_in_line<'a>(
    code: &'a [&'a Summary],
    instruction: &'a dyn Fn(usize) -> Option<&'a Instruction>,
    machine: &Machine,
) -> Vec<MissingWait> {
    let conflicts = Conflicts::new(Scoreboard::new(code, machine), instruction);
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
