//! From a read to the writes that reach it, and from a write to the reads of its value.

use amdgcn_isa::Role;
use amdgcn_isa::semantics::Part;
use amdgcn_isa::semantics::class::{COMPARE, WRITES_EXEC};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::IntegerOperation::SaveExec;
use amdgcn_semantics::operation::{Binary, Operation};

use crate::{Function, RegisterAccess, Registers, VECTORS};

/// Regions with fewer active lanes are followed to this depth.
const DEEPEST: usize = 4;
const LOW_HALVES: u64 = 0x5555_5555_5555_5555;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub step: usize,
    pub access: RegisterAccess,
}

#[derive(Clone, Debug, Default)]
pub struct Links {
    /// In the order of the code.
    pub links: Vec<Link>,
    /// On some path, the value comes from before the function's first instruction.
    pub from_entry: bool,
    /// Some path passes a call, or a line that is not known.
    pub passes_unknown: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Forward,
    Backward,
}

/// A value that is being followed.
#[derive(Clone, Copy)]
struct Trail {
    /// Two bits for each register, one for each half.
    halves: u64,
    /// How many times lanes have been turned off since the start. A write then leaves the value in those lanes.
    depth: usize,
}

fn halves(subject: Registers, registers: Registers, part: Part) -> u64 {
    let Some(shared) = subject.shared_with(registers) else { return 0 };
    let pattern = match part {
        Part::Low => LOW_HALVES,
        Part::High => LOW_HALVES << 1,
        Part::Whole | Part::Selected => u64::MAX,
    };
    pattern >> (64 - 2 * shared.count) << (2 * (shared.first - subject.first))
}

impl Function<'_> {
    /// The writes whose values these registers may hold just before the step.
    pub fn writes_reaching(&self, step: usize, registers: Registers, part: Part) -> Links {
        self.follow(Way::Backward, step, registers, part)
    }

    /// The reads that may see what these registers hold just before the step, those of the step itself included.
    pub fn reads_from(&self, step: usize, registers: Registers, part: Part) -> Links {
        self.follow(Way::Forward, step, registers, part)
    }

    fn follow(&self, way: Way, start: usize, subject: Registers, part: Part) -> Links {
        let mut found = Links::default();
        let mut seen = vec![[0; DEEPEST]; self.blocks.len()];
        let first = self.block_of(start);
        let own = self.blocks[first].steps.clone();
        let steps = if way == Way::Forward { start..own.end } else { own.start..start };
        let mut pending = vec![(first, steps, Trail { halves: halves(subject, subject, part), depth: 0 })];
        while let Some((block, mut steps, mut trail)) = pending.pop() {
            while trail.halves != 0
                && let Some(step) = if way == Way::Forward { steps.next() } else { steps.next_back() }
            {
                self.pass(way, step, subject, &mut trail, &mut found);
            }
            let mut go_on = |next: usize| {
                let halves = trail.halves & !seen[next][trail.depth];
                seen[next][trail.depth] |= halves;
                pending
                    .extend((halves != 0).then(|| (next, self.blocks[next].steps.clone(), Trail { halves, ..trail })));
            };
            if way == Way::Forward {
                self.blocks[block].successors().for_each(go_on);
            } else {
                self.predecessors(block).iter().for_each(|&previous| go_on(previous as usize));
                found.from_entry |= trail.halves != 0 && block == 0;
            }
        }
        found.links.sort_by_key(|link| (link.step, link.access.access));
        found.links.dedup();
        found
    }

    fn pass(&self, way: Way, step: usize, subject: Registers, trail: &mut Trail, found: &mut Links) {
        let summary = self.code[step];
        found.passes_unknown |= summary.may_access_any();
        let mut replaced = 0;
        // The depth is a guess from the look of each write of `exec`, and the dry run knows better.
        if trail.depth > 0 && self.has_all_lanes(step) {
            trail.depth = 0;
        }
        for &access in summary.all_accesses() {
            let met = trail.halves & halves(subject, access.registers, access.part);
            if met != 0 && if way == Way::Forward { access.reads } else { access.writes } {
                found.links.push(Link { step, access });
            }
            if access.writes
                && trail.depth == 0
                && !(access.keeps && matches!(access.part, Part::Whole | Part::Selected))
            {
                replaced |= met;
            }
        }
        trail.halves &= !replaced;
        if summary.is(WRITES_EXEC)
            && subject.are_in(VECTORS)
            && let Some(narrows) = self.narrows_exec(step)
        {
            let descends = narrows == (way == Way::Forward);
            trail.depth = if descends { (trail.depth + 1).min(DEEPEST - 1) } else { trail.depth.saturating_sub(1) };
        }
    }

    /// Whether a write of `exec` looks like the start of a region with fewer lanes, or like its end. An `else` is neither.
    fn narrows_exec(&self, step: usize) -> Option<bool> {
        let instruction = self.instruction(step)?;
        if self.code[step].is(COMPARE) {
            return Some(true);
        }
        match Computation::of(instruction)?.operation {
            Operation::Binary(Binary::Or) | Operation::Integer(SaveExec(Binary::Or)) => Some(false),
            Operation::Move => Some(instruction.number(Role::Src0).is_some_and(|mask| mask as i32 != -1)),
            Operation::Integer(SaveExec(Binary::AndNot1)) => None,
            _ => Some(true),
        }
    }
}
