//! What one wait retires, and what it leaves in flight.

use std::collections::BTreeMap;

use amdgcn_assembler::Program;
use amdgcn_flow::{Function, Graph, Machine};
use amdgcn_isa::semantics::{Counter, Waits};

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
    /// The operations that are sure to have finished after the wait.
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
    let mut in_flight = in_flight_before(position.step, &function, &scoreboard);
    // Every operation is on `xcnt` too, which would only clutter the lists of other waits.
    let is_shown = |pending: &&Pending| match pending.queue.counter {
        Counter::Translation => waits.limits().any(|(counter, _)| counter == Counter::Translation),
        counter => !counter.is_dependency(),
    };
    let describe = |pending: &Pending| Operation {
        item: function.item_index(pending.operation as usize),
        counter: pending.queue.counter.name(&machine.target),
    };
    let mut retired = Vec::from_iter(in_flight.pending.iter().filter(is_shown).map(describe));
    scoreboard.wait(position.step, &mut in_flight);
    let in_flight = Vec::from_iter(in_flight.pending.iter().filter(is_shown).map(describe));
    retired.retain(|operation| !in_flight.contains(operation));
    Some(WaitEffect { retired, in_flight })
}

/// What may still be writing registers when control falls off the function's last step: the youngest such operation of
/// each counter, with the wait that retires it.
pub(crate) fn loads_in_flight_at_end(function: &Function, machine: &Machine) -> Vec<(usize, Waits)> {
    let Some(last) = function.code.len().checked_sub(1) else { return Vec::new() };
    let scoreboard = Scoreboard::of_function(function, machine);
    let mut in_flight = in_flight_before(last, function, &scoreboard);
    scoreboard.run(last..last + 1, &mut in_flight);
    let mut loads = BTreeMap::new();
    for counter in Counter::ALL.into_iter().filter(|counter| !counter.is_dependency()) {
        let on_counter = in_flight.pending.iter().filter(|it| it.queue.counter == counter && !it.holds_sources());
        let writing = on_counter.filter(|it| function.code[it.operation as usize].writes().next().is_some());
        if let Some(youngest) = writing.rev().min_by_key(|pending| pending.younger) {
            loads.entry(youngest.operation as usize).or_insert(Waits::NONE).tighten(counter, youngest.younger);
        }
    }
    loads.into_iter().collect()
}

fn in_flight_before(step: usize, function: &Function, scoreboard: &Scoreboard) -> InFlight {
    let block = function.block_of(step);
    let mut in_flight = scoreboard.at_block_starts(function).swap_remove(block);
    scoreboard.run(function.blocks[block].steps.start..step, &mut in_flight);
    in_flight
}
