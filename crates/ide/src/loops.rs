//! The cost of each loop, in words.

use amdgcn_assembler::wording::{count, list};
use amdgcn_flow::performance::LoopCost;

use crate::performance::{LoopView, bottleneck_text};

/// A sentence names the lines of this many waits.
const WAITS_NAMED: usize = 4;

/// The arithmetic intensity of a round that takes every branch with work in it. Spills do not count as bytes.
pub fn operations_per_byte(cost: &LoopCost) -> Option<f64> {
    let bytes = cost.memory_bytes + cost.conditional_memory_bytes;
    (bytes > 0).then(|| (cost.operations + cost.conditional_operations) as f64 / bytes as f64)
}

/// One line of plain text.
pub fn loop_summary(one: &LoopView) -> String {
    let cost = one.cost();
    let predicted = one.prediction().ok().map(|prediction| {
        let waves = count(prediction.timeline.waves_per_simd, "wave");
        format!(
            "about {} a round with {waves} a SIMD, {}",
            count(prediction.cycles, "cycle"),
            bottleneck_text(prediction)
        )
    });
    let intensity = operations_per_byte(cost).filter(|&ratio| ratio > 0.0);
    let parts = [
        predicted.or_else(|| bound_text(cost)),
        cost.trip_count.map(|rounds| count(rounds, "round")),
        Some(count(cost.instructions.values().sum::<u64>(), "instruction")),
        (cost.spill_instructions > 0).then(|| count(cost.spill_instructions, "spill instruction")),
        (cost.lds_conflict_cycles > 0).then(|| count(cost.lds_conflict_cycles, "LDS conflict cycle")),
        one.pairable_instructions().filter(|&amount| amount > 0).map(|amount| format!("{amount} could be paired")),
        intensity.map(|ratio| format!("{ratio:.1} operations a byte")),
        (!cost.exposed_waits.is_empty())
            .then(|| format!("{} right after a load", count(cost.exposed_waits.len(), "wait"))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

fn bound_text(cost: &LoopCost) -> Option<String> {
    cost.bound.map(|(unit, cycles)| format!("at least {} a round, bound by {}", count(cycles, "cycle"), unit.name()))
}

/// Sentences of plain text that follow [`loop_summary`].
pub fn loop_details(one: &LoopView) -> Vec<String> {
    let cost = one.cost();
    let units = cost.instructions.iter().map(|(unit, amount)| format!("{amount} {}", unit.name()));
    let conditional = match cost.conditional_instructions {
        0 => String::new(),
        more => format!(" Some rounds run up to {more} more."),
    };
    let mut sentences = vec![format!("Instructions: {}.{conditional}", list(units, "and"))];
    if one.prediction().is_ok() {
        sentences.extend(bound_text(cost).map(|bound| format!("With one wave a SIMD and no stall, it takes {bound}.")));
    }
    sentences.extend(uncounted_work(cost));
    if cost.matrix_cycles > 0 {
        sentences.push(format!("Matrix products take {}.", count(cost.matrix_cycles, "cycle")));
    }
    if let Some(amount @ 1..) = one.pairable_instructions() {
        sentences.push(format!("{amount} VALU instructions could issue in pairs, with the registers that they have."));
    }
    if cost.lds_bytes > 0 {
        let unknown = match cost.unknown_lds_accesses {
            0 => String::new(),
            unknown => format!(" The conflicts of {} are not known.", count(unknown, "instruction")),
        };
        let (cycles, lost) = (count(cost.lds_cycles, "cycle"), cost.lds_conflict_cycles);
        sentences.push(format!("LDS moves {} bytes in {cycles}, {lost} of them conflicts.{unknown}", cost.lds_bytes));
    }
    sentences.push(memory_text(cost));
    if cost.spill_instructions > 0 {
        let (bytes, instructions) = (count(cost.spill_bytes, "byte"), count(cost.spill_instructions, "instruction"));
        sentences.push(format!("Spills and other scratch memory move {bytes} more, in {instructions}."));
    }
    for &(wait, load) in cost.exposed_waits.iter().take(WAITS_NAMED) {
        let (wait, load) = (one.line(wait), one.line(load));
        sentences.push(format!("The wait on line {wait} directly follows its load on line {load}."));
    }
    if let more @ 1.. = cost.exposed_waits.len().saturating_sub(WAITS_NAMED) {
        sentences.push(format!("The same holds for {}.", count(more, "more wait")));
    }
    sentences
}

/// Sentences of plain text that say what the figures leave out.
pub fn uncounted_work(cost: &LoopCost) -> impl Iterator<Item = String> + use<> {
    let inner = (cost.unknown_inner_loops > 0).then(|| {
        format!(
            "It holds {} whose trip count is not known, counted as one round.",
            count(cost.unknown_inner_loops, "loop")
        )
    });
    inner.into_iter().chain(cost.has_calls.then(|| "The functions that it calls are not counted.".to_owned()))
}

fn memory_text(cost: &LoopCost) -> String {
    let range = |always: u64, conditional: u64, noun: &str| match (always, conditional) {
        (_, 0) => count(always, noun),
        (0, _) => format!("up to {}", count(conditional, noun)),
        _ => format!("{always} to {}", count(always + conditional, noun)),
    };
    let bytes = range(cost.memory_bytes, cost.conditional_memory_bytes, "byte");
    let operations = range(cost.operations, cost.conditional_operations, "operation");
    let intensity = operations_per_byte(cost).map_or(String::new(), |ratio| format!(": {ratio:.1} for each byte"));
    format!("Memory moves {bytes}, for {operations}{intensity}.")
}
