//! Whether a path uses what an LDS read has loaded. A pipelined loop reads ahead for a round that may never come, and a
//! write that overtakes such a read harms nothing.

use amdgcn_isa::semantics::Control;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dry_run::inlining::KernelFunctions;
use crate::{Function, Position, RegisterFilter, Registers, Summary};

/// A value that is still unread after this many steps on all paths together is taken to be used.
const LONGEST_SEARCH: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// Before the next branch.
    Used,
    /// On some path.
    Open,
    Unused,
}

pub(super) struct Prefetches<'a> {
    functions: &'a KernelFunctions<'a>,
    fates: FxHashMap<(Position, Position), Fate>,
    /// The steps that have been searched since this was last taken.
    pub(super) work: usize,
}

impl<'a> Prefetches<'a> {
    pub(super) fn new(functions: &'a KernelFunctions<'a>) -> Prefetches<'a> {
        Prefetches { functions, fates: FxHashMap::default(), work: 0 }
    }

    /// Whether a branch decides if the read is used. One that no path uses is taken to be meant for something.
    pub(super) fn is_prefetch(&mut self, read: Position) -> bool {
        self.fate(read, Position { step: read.step + 1, ..read }) == Fate::Open
    }

    /// For a wave that comes to `from` with the read's value still unused.
    pub(super) fn fate(&mut self, read: Position, from: Position) -> Fate {
        if read.function != from.function {
            return Fate::Used;
        }
        let function = self.functions.get(read.function);
        *self.fates.entry((read, from)).or_insert_with(|| match function.code[read.step].writes().next() {
            Some(loaded) if from.step < function.code.len() => {
                search(function, loaded.registers, from.step, &mut self.work)
            }
            _ => Fate::Used,
        })
    }
}

fn search(function: &Function, loaded: Registers, from: usize, work: &mut usize) -> Fate {
    let filter = RegisterFilter::of(loaded);
    let bits = |registers: Registers| {
        let shared = registers.shared_with(loaded).into_iter().flat_map(Registers::numbers);
        shared.fold(0_u32, |bits, number| bits | 1 << (number - loaded.first))
    };
    let uses = |summary: &Summary, held: u32| {
        summary.may_access_any()
            || matches!(summary.control, Control::ComputedJump | Control::RelativeJump)
            || summary.touched.meets(filter) && summary.reads().any(|read| bits(read.registers) & held != 0)
    };
    let (mut pending, mut seen) = (vec![(from, bits(loaded))], FxHashSet::default());
    let (mut fate_of_use, limit) = (Fate::Used, *work + LONGEST_SEARCH);
    while let Some((step, mut held)) = pending.pop() {
        let summary = function.code[step];
        *work += 1;
        if uses(summary, held) || *work > limit {
            return fate_of_use;
        }
        if summary.written.meets(filter) {
            held =
                summary.writes().filter(|write| !write.keeps).fold(held, |held, write| held & !bits(write.registers));
        }
        if held != 0 {
            let (next, target) = (function.next(step), function.target(step));
            fate_of_use = if next.and(target).is_some() { Fate::Open } else { fate_of_use };
            pending.extend(target.map(|target| (target, held)).filter(|&place| seen.insert(place)));
            pending.extend(next.map(|next| (next, held)));
        }
    }
    Fate::Unused
}
