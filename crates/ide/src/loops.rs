//! The cost of each loop, in words.

use amdgcn_analysis::Analysis;
use amdgcn_assembler::wording::{count, list};
use amdgcn_flow::LoopCost;

/// A sentence names the lines of this many waits.
const WAITS_NAMED: usize = 4;

pub fn operations_per_byte(cost: &LoopCost) -> Option<f64> {
    (cost.memory_bytes > 0).then(|| cost.operations as f64 / cost.memory_bytes as f64)
}

/// One line of plain text.
pub fn loop_summary(cost: &LoopCost) -> String {
    let parts = [
        cost.bound
            .map(|(unit, cycles)| format!("at least {} a round, bound by {}", count(cycles, "cycle"), unit.name())),
        Some(count(cost.instructions.values().sum::<u32>(), "instruction")),
        (cost.lds_conflict_cycles > 0).then(|| count(cost.lds_conflict_cycles, "LDS conflict cycle")),
        operations_per_byte(cost).filter(|_| cost.operations > 0).map(|ratio| format!("{ratio:.1} operations a byte")),
        (!cost.exposed_waits.is_empty())
            .then(|| format!("{} right after a load", count(cost.exposed_waits.len(), "wait"))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

/// Sentences of plain text that follow [`loop_summary`].
pub fn loop_details(analysis: &Analysis, cost: &LoopCost) -> Vec<String> {
    let units = cost.instructions.iter().map(|(unit, amount)| format!("{amount} {}", unit.name()));
    let conditional = match cost.conditional_instructions {
        0 => String::new(),
        more => format!(" Some rounds run up to {more} more, which no figure counts."),
    };
    let mut sentences = vec![format!("Instructions: {}.{conditional}", list(units, "and"))];
    if cost.matrix_cycles > 0 {
        sentences.push(format!("Matrix products take {}.", count(cost.matrix_cycles, "cycle")));
    }
    if cost.lds_bytes > 0 {
        let unknown = match cost.unknown_lds_accesses {
            0 => String::new(),
            unknown => format!(" The conflicts of {} are not known.", count(unknown, "instruction")),
        };
        let (cycles, lost) = (count(cost.lds_cycles, "cycle"), cost.lds_conflict_cycles);
        sentences.push(format!("LDS moves {} bytes in {cycles}, {lost} of them conflicts.{unknown}", cost.lds_bytes));
    }
    let intensity = operations_per_byte(cost).map_or(String::new(), |ratio| format!(": {ratio:.1} for each byte"));
    let (bytes, operations) = (count(cost.memory_bytes, "byte"), count(cost.operations, "operation"));
    sentences.push(format!("Memory moves {bytes}, for {operations}{intensity}."));
    for &(wait, load) in cost.exposed_waits.iter().take(WAITS_NAMED) {
        let (wait, load) = (analysis.line_number_of(wait), analysis.line_number_of(load));
        sentences.push(format!("The wait on line {wait} directly follows its load on line {load}."));
    }
    if let more @ 1.. = cost.exposed_waits.len().saturating_sub(WAITS_NAMED) {
        sentences.push(format!("So it is with {} more.", count(more, "wait")));
    }
    sentences
}
