//! What one wait retires, and what it leaves in flight.

use std::ops::Range;

use amdgcn_assembler::Program;
use amdgcn_flow::Graph;
use amdgcn_isa::semantics::Counter;

use super::missing::solve;
use super::scoreboard::Scoreboard;
use super::state::{InFlight, Pending};

/// A memory operation, and a counter that it has raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    /// An index into [`Program::items`].
    pub item: u32,
    pub counter: &'static str,
}

/// The operations that may be in flight at a wait, in the order of the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WaitEffect {
    /// Those that are sure to have finished after it.
    pub retired: Vec<Operation>,
    pub in_flight: Vec<Operation>,
}

/// `None` unless the item waits on a memory counter.
pub fn wait_effect(program: &Program, graph: &Graph, item: u32) -> Option<WaitEffect> {
    let position = graph.position_of(program, item)?;
    let waits = graph.summary_at(position).waits;
    if waits.limits().all(|(counter, _)| counter.is_dependency()) {
        return None;
    }
    let machine = &graph.summaries.machine;
    let function = graph.function(program, position.function);
    let scoreboard = Scoreboard::of_function(&function, machine);
    let run = |steps: Range<usize>, in_flight: &mut InFlight| {
        for step in steps {
            scoreboard.wait(step, in_flight);
            scoreboard.issue(step, in_flight);
        }
    };
    let entries = solve(&function, |block, state| {
        state.cases.iter_mut().for_each(|case| run(function.blocks[block].steps.clone(), &mut case.in_flight));
    });
    let block = function.block_of(position.step);
    let mut in_flight = InFlight::default();
    for case in &entries[block].cases {
        in_flight.absorb(&case.in_flight);
    }
    run(function.blocks[block].steps.start..position.step, &mut in_flight);
    // Every operation is on `xcnt` too, which would only clutter the lists of other waits.
    let is_shown = |pending: &&Pending| match pending.queue.counter {
        Counter::Translation => waits.limits().any(|(counter, _)| counter == Counter::Translation),
        counter => !counter.is_dependency(),
    };
    let describe = |pending: &Pending| Operation {
        item: function.item_index(pending.step as usize),
        counter: pending.queue.counter.name(&machine.target),
    };
    let mut retired = Vec::from_iter(in_flight.pending.iter().filter(is_shown).map(describe));
    scoreboard.wait(position.step, &mut in_flight);
    let in_flight = Vec::from_iter(in_flight.pending.iter().filter(is_shown).map(describe));
    retired.retain(|operation| !in_flight.contains(operation));
    Some(WaitEffect { retired, in_flight })
}
