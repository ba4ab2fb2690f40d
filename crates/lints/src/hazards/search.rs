//! Follows every path from each producer for as long as one of its rules can still fire.

use std::cell::OnceCell;

use amdgcn_flow::{Function, Registers, Summary};
use amdgcn_isa::semantics::class::{AWAITS_BARRIER, MFMA, OPAQUE, VALU};

use super::hazard::Hazard;
use super::rule::{Doubt, Encounter, Link, Overlap, Unit};
use super::rulebook::{Parts, RuleSet, Rulebook, members};
use super::valu_reads::ValuReads;

/// A hazard that only a certain instruction ends is not followed further than this.
pub(crate) const LONGEST_PATH: usize = 48;
/// Bounds the work after one producer in a thicket of branches.
const MOST_STEPS: usize = 256;
/// A branch that is taken has to fetch anew, which takes at least this many wait states more than its own one.
const REFETCH_STATES: u8 = 3;

/// Where the steps of the code lead.
#[derive(Clone, Copy)]
pub(super) enum Paths<'a> {
    Of(&'a Function<'a>),
    /// Each to the next. The step before this one is a call or a return, and only hazards across it are wanted.
    Across(usize),
    /// Each to the next. Inline asm and the compiler's code meet before this step, and only hazards across that edge
    /// are wanted.
    OverEdge(usize),
}

impl Paths<'_> {
    /// The step that a hazard must lead to or past, from a producer before it.
    fn junction(self) -> Option<usize> {
        match self {
            Paths::Of(_) => None,
            Paths::Across(junction) | Paths::OverEdge(junction) => Some(junction),
        }
    }
}

/// How far one path has come from the producer.
#[derive(Clone, Copy, Debug)]
struct Walk {
    step: usize,
    length: usize,
    states: u8,
    /// `states`, and the time for which MFMAs have stalled.
    elapsed: u8,
    /// The value of `elapsed` from which the matrix unit takes another MFMA.
    matrix_free: u8,
    /// What barriers and taken branches are likely to add.
    detours: u8,
    valus: u8,
    live: RuleSet,
}

struct Search<'a> {
    code: &'a [&'a Summary],
    paths: Paths<'a>,
    rulebook: &'a Rulebook,
    by_states: RuleSet,
    by_valus: RuleSet,
    valu_reads: OnceCell<ValuReads>,
    between: Vec<&'a Summary>,
    forks: Vec<Walk>,
    found: Vec<Hazard>,
}

pub(super) fn search<'a>(code: &'a [&'a Summary], paths: Paths<'a>, rulebook: &'a Rulebook) -> Vec<Hazard> {
    let mut search = Search {
        code,
        paths,
        rulebook,
        by_states: rulebook.counted_in(Unit::WaitStates),
        by_valus: rulebook.counted_in(Unit::Valus),
        valu_reads: OnceCell::new(),
        between: Vec::new(),
        forks: Vec::new(),
        found: Vec::new(),
    };
    let consumed = code.iter().fold(0, |set, summary| set | search.parts(summary).consumes);
    for (step, summary) in code.iter().enumerate() {
        let live = search.parts(summary).produces & consumed;
        if live != 0 && !summary.is(OPAQUE) && paths.junction().is_none_or(|junction| step < junction) {
            search.follow(step, live);
        }
    }
    search.found
}

impl<'a> Search<'a> {
    fn parts(&self, summary: &Summary) -> &'a Parts {
        &self.rulebook.parts[summary.kind as usize]
    }

    fn follow(&mut self, start: usize, live: RuleSet) {
        let producer = self.code[start];
        let needs = &self.parts(producer).needs;
        let reach = |rules: RuleSet| members(live & rules).map(|rule| needs[rule]).max().unwrap_or(0);
        let (state_reach, valu_reach) = (reach(self.by_states), reach(self.by_valus));
        self.forks.clear();
        let matrix_free = self.parts(producer).matrix_passes.saturating_sub(1);
        let first = Walk { step: start, length: 0, states: 0, elapsed: 0, matrix_free, detours: 0, valus: 0, live };
        let mut next = self.advance(first);
        for _ in 0..MOST_STEPS {
            let Some(mut walk) = next.or_else(|| self.forks.pop()) else { break };
            self.between.truncate(walk.length);
            let consumer = self.code[walk.step];
            let parts = self.parts(consumer);
            if parts.matrix_passes > 0 {
                walk.elapsed = walk.elapsed.max(walk.matrix_free);
                walk.matrix_free = walk.elapsed.saturating_add(parts.matrix_passes);
            }
            let mut candidates = walk.live & parts.consumes;
            if candidates != 0 && !producer.written.meets(consumer.touched) && !producer.touched.meets(consumer.written)
            {
                candidates &= self.rulebook.unlinked;
            }
            for rule in members(candidates) {
                self.judge(rule, start, &walk, needs[rule]);
            }

            self.between.push(consumer);
            walk.length += 1;
            walk.states = walk.states.saturating_add(consumer.states);
            walk.elapsed = walk.elapsed.saturating_add(consumer.states);
            walk.detours = if consumer.is(AWAITS_BARRIER) { u8::MAX } else { walk.detours };
            walk.valus += u8::from(consumer.is(VALU));
            walk.live &= !parts.clears;
            walk.live &= if walk.states < state_reach { RuleSet::MAX } else { !self.by_states };
            walk.live &= if walk.valus < valu_reach { RuleSet::MAX } else { !self.by_valus };
            let ends = walk.live == 0 || walk.length == LONGEST_PATH || consumer.is(OPAQUE);
            next = if ends { None } else { self.advance(walk) };
        }
    }

    fn advance(&mut self, walk: Walk) -> Option<Walk> {
        let jumped = |step: usize| Walk { step, detours: walk.detours.saturating_add(REFETCH_STATES), ..walk };
        match self.paths {
            Paths::Of(function) => {
                self.forks.extend(function.target(walk.step).map(jumped));
                function.next(walk.step).map(|step| Walk { step, ..walk })
            }
            Paths::Across(junction) if walk.step + 1 == junction => Some(jumped(junction)),
            Paths::Across(_) | Paths::OverEdge(_) => {
                (walk.step + 1 < self.code.len()).then_some(Walk { step: walk.step + 1, ..walk })
            }
        }
    }

    fn judge(&mut self, index: usize, start: usize, walk: &Walk, needed: u8) {
        let rule = self.rulebook.rule(index);
        let present = match rule.distance.unit() {
            Unit::WaitStates => walk.states,
            Unit::Valus => walk.valus,
            Unit::Clearing => 0,
        };
        // Compilers leave RDNA's hazards open at a call or a return, which takes long enough to end them.
        let is_ended_by_call = matches!(self.paths, Paths::Across(_)) && rule.distance.unit() != Unit::WaitStates;
        if present >= needed || is_ended_by_call || self.paths.junction().is_some_and(|junction| walk.step < junction) {
            return;
        }
        let (producer, consumer) = (self.code[start], self.code[walk.step]);
        let read_by_valu_earlier = |registers: Registers| {
            let Paths::Of(function) = self.paths else { return false };
            self.valu_reads.get_or_init(|| ValuReads::of(function)).include(start, registers)
        };
        let encounter = |overlap: Option<Overlap>| Encounter {
            producer,
            between: &self.between,
            consumer,
            overlap,
            needed,
            present,
            read_by_valu_earlier: &read_by_valu_earlier,
        };
        let holds = |overlap: Option<Overlap>| (rule.condition)(&encounter(overlap));
        let overlap = match &rule.link {
            Link::Always => holds(None).then_some(None),
            Link::OwnSource => overlaps(consumer, consumer)
                .chain(overlaps(producer, producer))
                .find(|own| own.producer.reads && own.consumer.writes && own.producer.access != own.consumer.access)
                .filter(|&own| holds(Some(own)))
                .map(Some),
            Link::Overlap(first, second) => overlaps(producer, consumer)
                .filter(|overlap| first.contains(&overlap.producer) && second.contains(&overlap.consumer))
                .find(|&overlap| holds(Some(overlap)) && (first.reads || !self.is_replaced(overlap.registers)))
                .map(Some),
        };
        if let Some(overlap) = overlap {
            let stall = match rule.distance.unit() {
                Unit::WaitStates if walk.elapsed >= needed => Some(Doubt::MatrixStall),
                Unit::WaitStates | Unit::Valus if walk.detours == u8::MAX => Some(Doubt::Detour),
                Unit::WaitStates if matches!(self.paths, Paths::Across(_)) || producer.is(MFMA) => {
                    (walk.elapsed.saturating_add(walk.detours) >= needed).then_some(Doubt::Detour)
                }
                _ => None,
            };
            let doubt = self.rulebook.doubt(rule).or(stall).or((rule.excuse)(&encounter(overlap)));
            let straight = walk.step == start + walk.length + 1;
            self.found.push(Hazard {
                rule,
                producer: start,
                consumer: walk.step,
                overlap,
                needed,
                present,
                straight,
                doubt,
                others: Vec::new(),
            });
        }
    }

    /// Whether the producer's result has since been overwritten, so that the consumer does not see it.
    fn is_replaced(&self, registers: Registers) -> bool {
        let writes = || self.between.iter().flat_map(|summary| summary.writes());
        registers.numbers().all(|number| writes().any(|access| access.registers.numbers().contains(&number)))
    }
}

fn overlaps<'a>(first: &'a Summary, second: &'a Summary) -> impl Iterator<Item = Overlap> + 'a {
    first.accesses.iter().flat_map(move |&producer| {
        // Sources come last among the operands, and a read says more than a write.
        second.accesses.iter().rev().filter_map(move |&consumer| {
            let registers = producer.registers.shared_with(consumer.registers)?;
            producer.part.surely_meets(consumer.part).then_some(Overlap { producer, consumer, registers })
        })
    })
}
