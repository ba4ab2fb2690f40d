//! All the operands that belong to one value: its writes, the reads that they reach, the other writes that reach those
//! reads, and so on.
//!
//! Navigation guesses where `exec` hides a write. An edit must not, so a write here ends a value only where it surely
//! replaces every lane that a later read sees. At worst that joins two values, which can then only move together.

use std::collections::BTreeSet;

use amdgcn_flow::{Function, RegisterAccess, Registers, VECTORS};
use amdgcn_isa::semantics::class::{DPP, MFMA, PERMLANE, READS_LANE, WMMA, WRITES_EXEC};
use amdgcn_isa::semantics::{Control, Part};

/// Which lanes of a register some later instruction reads.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Need {
    #[default]
    None,
    /// Only those that are active here.
    ActiveLanes,
    AnyLane,
}

/// The moment just before a step, or just after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    Before(usize),
    After(usize),
}

/// Where in a function one register holds something that is still needed.
struct Liveness<'a> {
    function: &'a Function<'a>,
    register: Registers,
    /// By step, before it runs.
    needs: Vec<Need>,
}

impl<'a> Liveness<'a> {
    fn of(function: &'a Function<'a>, number: u16) -> Liveness<'a> {
        let register = Registers { first: number, count: 1 };
        let mut liveness = Liveness { function, register, needs: vec![Need::None; function.code.len()] };
        let mut pending = Vec::from_iter(0..function.code.len());
        while let Some(step) = pending.pop() {
            let (own, later) = (liveness.own_need(step), liveness.need_through(step));
            let need = if own > later { own } else { later };
            if need > liveness.needs[step] {
                liveness.needs[step] = need;
                pending.extend(predecessors(function, step));
            }
        }
        liveness
    }

    fn accesses(&self, step: usize) -> impl Iterator<Item = &'a RegisterAccess> + use<'a> {
        let register = self.register;
        self.function.code[step].accesses.iter().filter(move |access| access.registers.overlap(register))
    }

    fn is_written(&self, step: usize) -> bool {
        self.accesses(step).any(|access| access.writes)
    }

    fn own_need(&self, step: usize) -> Need {
        if reaches_unknown_code(self.function, step) {
            Need::AnyLane
        } else if !self.accesses(step).any(|access| access.reads) {
            Need::None
        } else if self.function.code[step].classes.intersects(DPP | PERMLANE | READS_LANE | MFMA | WMMA) {
            Need::AnyLane
        } else {
            Need::ActiveLanes
        }
    }

    fn need_after(&self, step: usize) -> Need {
        let needs = successors(self.function, step).map(|next| self.needs[next]);
        needs.fold(Need::None, |most, need| if need > most { need } else { most })
    }

    /// What the instructions after a step need of what the register held before it.
    fn need_through(&self, step: usize) -> Need {
        let (need, is_vector) = (self.need_after(step), self.register.are_in(VECTORS));
        let changes_lanes = self.function.code[step].is(WRITES_EXEC);
        let need = if need != Need::None && changes_lanes { Need::AnyLane } else { need };
        let is_replaced =
            self.accesses(step).any(|access| access.writes && !access.keeps && access.part == Part::Whole);
        match need {
            Need::AnyLane if is_vector && is_replaced && !self.function.has_all_lanes(step) => need,
            _ if is_replaced => Need::None,
            _ => need,
        }
    }

    /// The moments at which the register holds the same value as at these.
    fn joined_with(&self, starts: Vec<Moment>, moments: &mut BTreeSet<Moment>) -> Vec<Moment> {
        let (mut pending, mut found) = (starts, Vec::new());
        while let Some(moment) = pending.pop() {
            if !moments.insert(moment) {
                continue;
            }
            found.push(moment);
            let (Moment::Before(step) | Moment::After(step)) = moment;
            let is_tied = self.accesses(step).any(|access| access.reads && access.writes);
            if is_tied || self.need_through(step) != Need::None {
                pending.extend([Moment::Before(step), Moment::After(step)]);
            }
            if moment == Moment::Before(step) {
                pending.extend(predecessors(self.function, step).map(Moment::After));
            } else {
                let needing = successors(self.function, step).filter(|&next| self.needs[next] != Need::None);
                pending.extend(needing.map(Moment::Before));
            }
        }
        found
    }
}

fn successors(function: &Function, step: usize) -> impl Iterator<Item = usize> + use<> {
    function.next(step).into_iter().chain(function.target(step))
}

fn predecessors<'a>(function: &'a Function, step: usize) -> impl Iterator<Item = usize> + 'a {
    let block = function.block_of(step);
    let starts_block = function.blocks[block].steps.start == step;
    let earlier_blocks = if starts_block { function.predecessors(block) } else { &[] };
    let ends = earlier_blocks.iter().map(|&earlier| function.blocks[earlier as usize].steps.end - 1);
    ends.chain(step.checked_sub(1).filter(|_| !starts_block))
}

/// A call, a return, an indexed register, or a line that is not known. Any register may be read there.
fn reaches_unknown_code(function: &Function, step: usize) -> bool {
    let summary = function.code[step];
    let leaves = match summary.control {
        Control::End => false,
        Control::Branch(_) | Control::Jump => function.target(step).is_none(),
        _ => successors(function, step).next().is_none(),
    };
    leaves || summary.may_access_any()
}

/// An operand, by its step and its position among the instruction's accesses.
pub(super) type OperandId = (usize, u8);

/// One value, in one register or in a range.
pub(super) struct Value<'a> {
    function: &'a Function<'a>,
    /// Each register, with the moments at which it holds a part of the value.
    parts: Vec<(Liveness<'a>, BTreeSet<Moment>)>,
    pub(super) operands: BTreeSet<OperandId>,
}

impl<'a> Value<'a> {
    /// The value of some operands, which name `registers`. If it `widens`, it takes in all registers of a range that
    /// holds one of its own, since a range can only move as a whole.
    pub(super) fn of(function: &'a Function<'a>, seeds: &[OperandId], registers: Registers, widens: bool) -> Value<'a> {
        let mut value = Value { function, parts: Vec::new(), operands: BTreeSet::new() };
        let mut pending = seeds.to_vec();
        while let Some((step, position)) = pending.pop() {
            if !value.operands.insert((step, position)) {
                continue;
            }
            for access in function.code[step].accesses.iter().filter(|access| access.access == position) {
                let mut starts = Vec::new();
                starts.extend(access.reads.then_some(Moment::Before(step)));
                starts.extend(access.writes.then_some(Moment::After(step)));
                for number in access.registers.numbers().filter(|number| widens || registers.numbers().contains(number))
                {
                    let (liveness, moments) = value.part(number);
                    for moment in liveness.joined_with(starts.clone(), moments) {
                        let (Moment::Before(step) | Moment::After(step)) = moment;
                        let is_read = moment == Moment::Before(step);
                        let met = liveness.accesses(step).filter(|it| if is_read { it.reads } else { it.writes });
                        pending.extend(met.map(|access| (step, access.access)));
                    }
                }
            }
        }
        value
    }

    fn part(&mut self, number: u16) -> &mut (Liveness<'a>, BTreeSet<Moment>) {
        let known = self.parts.iter().position(|(liveness, _)| liveness.register.first == number);
        let index = known.unwrap_or_else(|| {
            self.parts.push((Liveness::of(self.function, number), BTreeSet::new()));
            self.parts.len() - 1
        });
        &mut self.parts[index]
    }

    /// Each register with the steps before which it holds the value.
    fn holdings(&self) -> impl Iterator<Item = (Registers, usize)> {
        self.parts.iter().flat_map(|(liveness, moments)| {
            moments.iter().filter_map(|moment| match *moment {
                Moment::Before(step) => Some((liveness.register, step)),
                Moment::After(_) => None,
            })
        })
    }

    /// A step at which code that cannot be seen may read the value.
    pub(super) fn escape(&self) -> Option<usize> {
        self.holdings().map(|(_, step)| step).find(|&step| reaches_unknown_code(self.function, step))
    }

    /// Where the value comes from outside: at one of the `entries`, or at a step that no other leads to.
    pub(super) fn arrivals(&self, entries: &[usize]) -> Vec<(Registers, usize)> {
        let is_entry =
            |step: usize| step == 0 || entries.contains(&step) || predecessors(self.function, step).next().is_none();
        self.holdings().filter(|&(_, step)| is_entry(step)).collect()
    }

    /// A register that is not free for the value to move to, `distance` registers on, and a step that shows it.
    pub(super) fn conflict(&self, distance: i16) -> Option<(Registers, usize)> {
        for (own, moments) in &self.parts {
            let other = Liveness::of(self.function, own.register.first.wrapping_add_signed(distance));
            let is_taken = |moment: &&Moment| match **moment {
                // Some instructions write their result before they have read all sources, so no step may name both.
                Moment::Before(step) => other.needs[step] != Need::None || other.is_written(step),
                Moment::After(step) => other.need_after(step) != Need::None || other.accesses(step).next().is_some(),
            };
            let taken = moments.iter().filter(is_taken).map(|&(Moment::Before(step) | Moment::After(step))| step);
            if let Some(first) = taken.min() {
                // The next use of the register tells more than the first step at which both are needed.
                let next_use = (first..self.function.code.len())
                    .find(|&step| other.accesses(step).next().is_some() || reaches_unknown_code(self.function, step));
                return Some((other.register, next_use.unwrap_or(first)));
            }
        }
        None
    }
}
