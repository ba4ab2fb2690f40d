//! `hazard`: follows every path from each producer for as long as one of its rules can still fire.

mod report;
mod rule;
mod rulebook;
mod table;
#[cfg(test)]
mod tests;
mod valu_reads;

use std::cell::OnceCell;

use amdgcn_flow::{Function, Registers, Summary};
use amdgcn_isa::semantics::class::{OPAQUE, VALU};

use rule::{Encounter, Link, Overlap, Rule, Unit};
pub(super) use rulebook::Rulebook;
use rulebook::{Parts, RuleSet, members};
use valu_reads::ValuReads;

/// A hazard that only a certain instruction ends is not followed further than this.
const LONGEST_PATH: usize = 48;
/// Bounds the work after one producer in a thicket of branches.
const MOST_STEPS: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) struct Hazard {
    rule: &'static Rule,
    producer: usize,
    pub(super) consumer: usize,
    overlap: Option<Overlap>,
    needed: u8,
    present: u8,
    /// No branch was taken between the two.
    straight: bool,
    /// How many later places in the function this one stands for.
    repeats: u32,
}

impl Hazard {
    fn lacking(&self) -> u8 {
        self.needed - self.present
    }
}

/// How far one path has come from the producer.
#[derive(Clone, Copy, Debug)]
struct Walk {
    step: usize,
    length: usize,
    states: u8,
    valus: u8,
    live: RuleSet,
}

struct Search<'a> {
    function: &'a Function<'a>,
    rulebook: &'a Rulebook,
    by_states: RuleSet,
    by_valus: RuleSet,
    valu_reads: OnceCell<ValuReads>,
    between: Vec<&'a Summary>,
    forks: Vec<Walk>,
    found: Vec<Hazard>,
}

pub(super) fn check<'a>(function: &'a Function<'a>, rulebook: &'a Rulebook) -> Vec<Hazard> {
    let mut search = Search {
        function,
        rulebook,
        by_states: rulebook.counted_in(Unit::WaitStates),
        by_valus: rulebook.counted_in(Unit::Valus),
        valu_reads: OnceCell::new(),
        between: Vec::new(),
        forks: Vec::new(),
        found: Vec::new(),
    };
    let consumed = function.code.iter().fold(0, |set, summary| set | search.parts(summary).consumes);
    for (step, summary) in function.code.iter().enumerate() {
        let live = search.parts(summary).produces & consumed;
        if live != 0 && !summary.is(OPAQUE) {
            search.follow(step, live);
        }
    }
    one_hint_for_each_rule(one_for_each_cause(search.found))
}

impl<'a> Search<'a> {
    fn parts(&self, summary: &Summary) -> &'a Parts {
        &self.rulebook.parts[summary.kind as usize]
    }

    fn follow(&mut self, start: usize, live: RuleSet) {
        let producer = self.function.code[start];
        let needs = &self.parts(producer).needs;
        let reach = |rules: RuleSet| members(live & rules).map(|rule| needs[rule]).max().unwrap_or(0);
        let (state_reach, valu_reach) = (reach(self.by_states), reach(self.by_valus));
        self.forks.clear();
        let mut next = self.advance(Walk { step: start, length: 0, states: 0, valus: 0, live });
        for _ in 0..MOST_STEPS {
            let Some(mut walk) = next.or_else(|| self.forks.pop()) else { break };
            self.between.truncate(walk.length);
            let consumer = self.function.code[walk.step];
            let parts = self.parts(consumer);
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
            walk.valus += u8::from(consumer.is(VALU));
            walk.live &= !parts.clears;
            walk.live &= if walk.states < state_reach { RuleSet::MAX } else { !self.by_states };
            walk.live &= if walk.valus < valu_reach { RuleSet::MAX } else { !self.by_valus };
            let ends = walk.live == 0 || walk.length == LONGEST_PATH || consumer.is(OPAQUE);
            next = if ends { None } else { self.advance(walk) };
        }
    }

    fn advance(&mut self, walk: Walk) -> Option<Walk> {
        self.forks.extend(self.function.target(walk.step).map(|step| Walk { step, ..walk }));
        self.function.next(walk.step).map(|step| Walk { step, ..walk })
    }

    fn judge(&mut self, index: usize, start: usize, walk: &Walk, needed: u8) {
        let rule = self.rulebook.rule(index);
        let present = match rule.distance.unit() {
            Unit::WaitStates => walk.states,
            Unit::Valus => walk.valus,
            Unit::Clearing => 0,
        };
        if present >= needed {
            return;
        }
        let (producer, consumer) = (self.function.code[start], self.function.code[walk.step]);
        let read_by_valu_earlier = |registers: Registers| {
            self.valu_reads.get_or_init(|| ValuReads::of(self.function)).include(start, registers)
        };
        let holds = |overlap: Option<Overlap>| {
            let between = &self.between;
            (rule.condition)(&Encounter {
                producer,
                between,
                consumer,
                overlap,
                read_by_valu_earlier: &read_by_valu_earlier,
            })
        };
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
            let straight = walk.step == start + walk.length + 1;
            self.found.push(Hazard {
                rule,
                producer: start,
                consumer: walk.step,
                overlap,
                needed,
                present,
                straight,
                repeats: 0,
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

/// Keeps the worst hazard of each remedy on a line, and drops those that the remedies further up would mend too.
fn one_for_each_cause(mut found: Vec<Hazard>) -> Vec<Hazard> {
    let remedy = |hazard: &Hazard| (hazard.rule.remedy, hazard.rule.distance.unit() == Unit::WaitStates);
    found.sort_by_key(|hazard| {
        (hazard.consumer, hazard.rule.cautious, std::cmp::Reverse((hazard.lacking(), hazard.producer)))
    });
    let mut kept: Vec<Hazard> = Vec::new();
    for hazard in found {
        let on_the_way = |earlier: &&Hazard| {
            earlier.consumer == hazard.consumer || (hazard.straight && earlier.consumer > hazard.producer)
        };
        let same_remedy = kept
            .iter()
            .rev()
            .take_while(on_the_way)
            .filter(|earlier| remedy(earlier) == remedy(&hazard) && earlier.rule.cautious <= hazard.rule.cautious);
        // A named remedy ends the hazard whatever the distance.
        let gained = |earlier: &Hazard| if earlier.rule.remedy.is_some() { u8::MAX } else { earlier.lacking() };
        if same_remedy.map(gained).fold(0, u8::saturating_add) < hazard.lacking() {
            kept.push(hazard);
        }
    }
    kept
}

/// A kernel that does without LLVM's extra padding does so in hundreds of places.
fn one_hint_for_each_rule(found: Vec<Hazard>) -> Vec<Hazard> {
    let (hints, mut kept): (Vec<Hazard>, Vec<Hazard>) = found.into_iter().partition(|hazard| hazard.rule.cautious);
    let warnings = kept.len();
    for hint in hints {
        match kept[warnings..].iter_mut().find(|first| first.rule.name == hint.rule.name) {
            Some(first) => first.repeats += 1,
            None => kept.push(hint),
        }
    }
    kept
}
