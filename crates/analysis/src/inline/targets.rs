//! Which processors and modes a statement is judged for.

use amdgcn_assembler::{TargetChoice, TargetSource};
use amdgcn_isa::{Feature, Problem, Processor, Target};

use crate::inline::search::Reached;
use crate::inline::template::{Template, assemble_line};

/// What a line that does not assemble counts against a target. Its kind only breaks a tie.
const FAILURE: usize = 1 << 16;

/// What is known of the build of a whole file.
#[derive(Debug)]
pub(crate) struct Build {
    /// Empty if no source names any.
    pub(crate) processors: Vec<Processor>,
    /// All processors, the likeliest first.
    ranking: Vec<Processor>,
    wave_size: Option<u8>,
    xnack: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Candidates {
    processors: Vec<Processor>,
    /// How many of them, from the first, the file is built for.
    built: usize,
    /// The statement must be right on each processor. Otherwise one is enough.
    needs_all: bool,
    wave_size: Option<u8>,
    pub(crate) xnack: Option<bool>,
}

impl Build {
    /// `offloaded` is only asked if no other source names a processor.
    pub(crate) fn new(choice: &TargetChoice, reached: &[Reached], offloaded: impl FnOnce() -> Vec<Processor>) -> Build {
        let is_stated = choice.source != TargetSource::Inferred;
        let processors = if is_stated { vec![choice.target.processor()] } else { offloaded() };
        let mut words = Vec::new();
        reached.iter().for_each(|one| words.extend(Template::new(&one.statement.asm).operations()));
        words.sort();
        words.dedup();
        let owners: Vec<_> = words.iter().map(|word| amdgcn_isa::processors_with(word)).collect();
        let mut ranking: Vec<Processor> = Processor::all().collect();
        ranking.sort_by_cached_key(|&processor| {
            let lacking = owners.iter().filter(|set| !set.contains(processor)).count();
            let use_rank = (!processor.is_mainstream(), processor.usage_rank().unwrap_or(usize::MAX));
            (!processors.contains(&processor), processor.is_generic(), lacking, use_rank)
        });
        Build { processors, ranking, wave_size: choice.wave_size, xnack: choice.xnack }
    }

    pub(crate) fn candidates(&self, reached: &Reached) -> Candidates {
        let is_built = |processor: &&Processor| self.processors.contains(processor);
        let sure: Vec<Processor> = reached.surely_on.iter().filter(is_built).copied().collect();
        let needs_all = !sure.is_empty();
        let possible = self.ranking.iter().copied().filter(|processor| reached.possibly_on.contains(processor));
        let processors = if needs_all { sure } else { possible.collect() };
        let built = processors.iter().filter(is_built).count();
        Candidates { processors, built, needs_all, wave_size: self.wave_size.filter(|_| built > 0), xnack: self.xnack }
    }
}

impl Candidates {
    /// Lists of targets. A problem counts if every target of one list has it.
    pub(crate) fn panels(&self, template: &Template) -> Vec<Vec<Target>> {
        let lines = template.lines.iter().filter(|line| !line.has_hole());
        let lines: Vec<String> = lines.map(|line| template.line_text(line, |_| None)).collect();
        let best_mode = |processor: Processor, most: usize| {
            let failures = |target: &Target| {
                let problems = lines.iter().filter_map(|line| assemble_line(line, target)?.err());
                // A name that one target lacks may be right on another, so an error of any other kind says more.
                let weight = |problem: Problem| if problem.may_be_new() { FAILURE + 1 } else { FAILURE };
                problems.take((most / FAILURE).saturating_add(1)).map(weight).sum()
            };
            fewest(self.modes(processor).map(|target| (failures(&target), target))).expect("there is a usual mode")
        };
        if self.needs_all {
            return self.processors.iter().map(|&processor| vec![best_mode(processor, usize::MAX).1]).collect();
        }
        let mut most = usize::MAX;
        let tried = self.processors.iter().map(|&processor| {
            let (failures, target) = best_mode(processor, most);
            most = most.min(failures);
            (failures, target)
        });
        let Some((least, best)) = fewest(tried) else { return Vec::new() };
        let mut panel = vec![best];
        if !self.processors[..self.built].contains(&best.processor()) {
            for &processor in &self.processors {
                if panel.iter().all(|member| member.processor().family() != processor.family()) {
                    let (failures, target) = best_mode(processor, least);
                    panel.extend((failures == least).then_some(target));
                }
            }
        }
        vec![panel]
    }

    /// The targets, in all their modes, of which any one may be meant where `chosen` is.
    pub(crate) fn rivals_of(&self, chosen: &Target) -> Vec<Target> {
        let own = [chosen.processor()];
        let others = if self.needs_all { &[][..] } else { &self.processors };
        own.iter().chain(others).flat_map(|&processor| self.modes(processor)).collect()
    }

    /// The compiler's flags for the wave size and for true16 are rarely known, so either will do.
    fn modes(&self, processor: Processor) -> impl Iterator<Item = Target> {
        let plain = Target::new(processor);
        let usual = self.wave_size.map_or(plain, |lanes| plain.with_wave_size(lanes));
        let other_size = Some(usual.with_wave_size(96 - usual.wave_size())).filter(|other| *other != usual);
        let sizes = [usual].into_iter().chain(other_size.filter(|_| self.wave_size.is_none()));
        sizes.flat_map(|target| {
            let halves = target.has(Feature::True16).then(|| target.with(Feature::RealTrue16, true));
            [target.with(Feature::RealTrue16, false)].into_iter().chain(halves)
        })
    }
}

/// The first with the lowest count. It looks no further than one with none.
fn fewest(counted: impl Iterator<Item = (usize, Target)>) -> Option<(usize, Target)> {
    let mut best: Option<(usize, Target)> = None;
    for (count, target) in counted {
        if best.is_none_or(|best| count < best.0) {
            best = Some((count, target));
        }
        if count == 0 {
            break;
        }
    }
    best
}
