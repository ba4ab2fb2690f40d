//! Compares one answer of the dry run with what a register holds in the emulator.

use amdgcn_flow::dry_run::{Change, Held, Unknown, Value};
use amdgcn_isa::launch::{Axis, LaunchValue};

/// What the dry run left unknown, for one wave.
pub(crate) struct Inputs<'a> {
    pub(crate) arguments: &'a [u32],
    pub(crate) workgroup: u32,
    /// The work-item in the wave's first lane.
    pub(crate) first_item: usize,
    pub(crate) lanes: usize,
}

/// A register just after a wave has run an instruction.
pub(crate) struct Visit {
    /// By lane.
    pub(crate) words: Vec<u32>,
    pub(crate) exec: u64,
    pub(crate) is_vector: bool,
    /// The round of each loop around the instruction, from the outermost.
    pub(crate) rounds: Vec<u32>,
}

/// How many claims of each kind have been compared.
#[derive(Debug, Default)]
pub(crate) struct Counts {
    pub(crate) values: usize,
    pub(crate) values_with_unknowns: usize,
    pub(crate) strides: usize,
}

impl Visit {
    /// The lanes in which a claim must hold.
    fn lanes(&self) -> impl Iterator<Item = usize> {
        (0..self.words.len()).filter(|&lane| if self.is_vector { self.exec >> lane & 1 != 0 } else { lane == 0 })
    }

    fn is_round_after(&self, previous: &Visit) -> bool {
        let pair = self.rounds.split_last().zip(previous.rounds.split_last());
        pair.is_some_and(|((round, outer), (earlier, other))| outer == other && *round == earlier + 1)
    }
}

impl Inputs<'_> {
    /// `None` if it depends on an unknown that has no name.
    fn evaluate(&self, value: &Value, lane: usize) -> Option<u32> {
        self.sum(value, value.terms.iter(), lane)
    }

    fn sum<'v>(&self, value: &Value, mut terms: impl Iterator<Item = &'v (u32, Unknown)>, lane: usize) -> Option<u32> {
        let number = value.numbers[(self.first_item + lane) % value.numbers.len()];
        terms.try_fold(number, |sum, (factor, unknown)| {
            Some(sum.wrapping_add(factor.wrapping_mul(self.unknown(unknown, lane)?)))
        })
    }

    fn unknown(&self, unknown: &Unknown, lane: usize) -> Option<u32> {
        match unknown {
            Unknown::Argument(offset) => Some(self.arguments[*offset as usize / 4]),
            Unknown::Launch(LaunchValue::WorkgroupId(Axis::X), 0) => Some(self.workgroup),
            Unknown::Computed(primitive, operands) => {
                let operand = |index: usize| operands.get(index).map_or(Some(0), |value| self.evaluate(value, lane));
                Some(primitive.apply(operand(0)?, operand(1)?, operand(2)?))
            }
            Unknown::Ballot(flags, word) => {
                let mut lanes = (0..self.lanes).skip(32 * usize::from(*word)).take(32);
                lanes.try_fold(0, |mask, lane| Some(mask | self.evaluate(flags, lane)? << (lane % 32)))
            }
            _ => None,
        }
    }
}

pub(crate) fn check(
    held: &Held,
    visit: &Visit,
    previous: Option<&Visit>,
    inputs: &Inputs,
    counts: &mut Counts,
) -> Result<(), String> {
    let is_first_round = visit.rounds.iter().all(|&round| round == 0);
    if is_first_round {
        check_lanes(held, visit, inputs)?;
    }
    if is_first_round || held.change == Change::Never {
        check_value(held, visit, inputs, counts)?;
    }
    previous.map_or(Ok(()), |previous| check_change(&held.change, visit, previous, inputs, counts))
}

fn check_lanes(held: &Held, visit: &Visit, inputs: &Inputs) -> Result<(), String> {
    let lanes = &held.lanes[inputs.first_item..][..inputs.lanes];
    let claimed = lanes.iter().rev().fold(0, |mask, &may_be_on| mask << 1 | u64::from(may_be_on));
    if visit.exec & !claimed != 0 || held.lanes_are_exact && visit.exec != claimed {
        return Err(format!("exec is {:#x}, and not {claimed:#x}", visit.exec));
    }
    Ok(())
}

fn check_value(held: &Held, visit: &Visit, inputs: &Inputs, counts: &mut Counts) -> Result<(), String> {
    let (value, (known_bits, their_values)) = (&held.value, held.sure_bits);
    let named_terms = value.terms.iter().filter(|term| term.1 != Unknown::Uniform);
    // An unknown that all lanes share can make up for any difference, as long as that is the same in all of them.
    let mut difference = (named_terms.clone().count() == value.terms.len()).then_some(0);
    let mut is_compared = false;
    for lane in visit.lanes() {
        let found = visit.words[lane];
        if found & known_bits != their_values {
            return Err(format!("lane {lane} has {found:#x}, without the bits {their_values:#x} of {known_bits:#x}"));
        }
        let Some(claimed) = inputs.sum(value, named_terms.clone(), lane) else { continue };
        if found.wrapping_sub(claimed) != *difference.get_or_insert(found.wrapping_sub(claimed)) {
            return Err(format!("lane {lane} has {found:#x}, and not {claimed:#x} from {value:x?}"));
        }
        is_compared = true;
    }
    counts.values += usize::from(is_compared);
    counts.values_with_unknowns += usize::from(is_compared && !value.terms.is_empty());
    Ok(())
}

fn check_change(
    change: &Change,
    visit: &Visit,
    previous: &Visit,
    inputs: &Inputs,
    counts: &mut Counts,
) -> Result<(), String> {
    let mut is_stride_compared = false;
    for lane in visit.lanes().filter(|&lane| !visit.is_vector || previous.exec >> lane & 1 != 0) {
        let claimed = match change {
            Change::Never => Some(0),
            Change::Stride(stride) if visit.is_round_after(previous) => inputs.evaluate(stride, lane),
            _ => None,
        };
        let found = visit.words[lane].wrapping_sub(previous.words[lane]);
        if claimed.is_some_and(|claimed| claimed != found) {
            return Err(format!("lane {lane} has grown by {found:#x}, and its change was to be {change:x?}"));
        }
        is_stride_compared |= claimed.is_some() && *change != Change::Never;
    }
    counts.strides += usize::from(is_stride_compared);
    Ok(())
}
