//! A lane mask, shown as the lanes that it has and not as a number.

use amdgcn_flow::dry_run::Value;
use amdgcn_flow::{EXEC, Function, RegisterAccess, SGPRS, VCC};
use amdgcn_isa::semantics::Purpose;
use amdgcn_isa::semantics::class::{SALU, TRANS, VALU};
use amdgcn_lints::wording::{Wording, ranges};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::{IntegerOperation, Operation};

/// Waves with more different masks than this are left to the table of numbers.
const MOST_KINDS: usize = 4;

/// The lane that the lowest bit of an operand stands for, if the instruction uses that operand as a mask.
pub(super) fn first_lane(function: &Function, step: usize, access: &RegisterAccess, wave_size: u8) -> Option<u32> {
    let (summary, registers) = (function.code[step], access.registers);
    if registers.are_in(EXEC) {
        return Some(32 * u32::from(registers.first - EXEC.start)).filter(|&lane| lane < wave_size.into());
    }
    let is_scalar = registers.are_in(SGPRS) || registers.are_in(VCC);
    let mut operations = Computation::all(function.instruction(step)?).map(|computation| computation.operation);
    let is_mask = if summary.is(VALU) && access.writes {
        // The others are lane reads, and the transcendentals that give a scalar.
        !summary.is(TRANS) && !operations.any(|operation| matches!(operation, Operation::Lanes(_)))
    } else if summary.is(VALU) {
        let takes_mask = |operation| {
            matches!(
                operation,
                Operation::Select
                    | Operation::Integer(IntegerOperation::AddWithCarry | IntegerOperation::SubtractWithBorrow)
            )
        };
        access.purpose == Purpose::Source2 && operations.any(takes_mask)
    } else {
        let with_exec = summary.all_accesses().any(|other| other.registers.are_in(EXEC));
        summary.is(SALU) && (with_exec || registers.are_in(VCC) && (wave_size == 64 || summary.control.has_label()))
    };
    (is_mask && is_scalar && 32 * registers.count == wave_size).then_some(0)
}

/// Such as "lanes 0 to 63 in waves 0 to 2, and lanes 0 to 7 in wave 3".
pub(super) fn describe(words: &[&Value], first_lane: u32, wording: &Wording) -> Option<String> {
    if words.is_empty() || words.iter().any(|word| !word.terms.is_empty()) {
        return wording.lane_condition(words).map(|condition| format!("the active lanes in which {condition}"));
    }
    let wave_size = usize::from(wording.launch.wave_size);
    // Each mask, with a bit for each wave that has it.
    let mut kinds: Vec<(u64, u64)> = Vec::new();
    for wave in 0..(wording.launch.work_items() as usize).div_ceil(wave_size) {
        let word_of = |word: &&Value| u64::from(word.numbers[wave * wave_size % word.numbers.len()]);
        let mask = words.iter().rev().map(word_of).fold(0, |mask, word| mask << 32 | word) << first_lane;
        match kinds.iter_mut().find(|kind| kind.0 == mask) {
            Some((_, waves)) => *waves |= 1 << wave,
            None => kinds.push((mask, 1 << wave)),
        }
    }
    match kinds[..] {
        [(mask, _)] => Some(members("lane", mask)),
        _ if kinds.len() > MOST_KINDS => None,
        _ => {
            let parts =
                kinds.iter().map(|&(mask, waves)| format!("{} in {}", members("lane", mask), members("wave", waves)));
            Some(Vec::from_iter(parts).join(", and "))
        }
    }
}

fn members(noun: &str, mask: u64) -> String {
    match mask.count_ones() {
        0 => format!("no {noun}"),
        1 => format!("{noun} {}", ranges(mask)),
        // Every other lane, for one, is shorter as a number.
        _ if (mask & !(mask << 1)).count_ones() > 8 => format!("the {noun}s of {mask:#x}"),
        _ => format!("{noun}s {}", ranges(mask)),
    }
}
