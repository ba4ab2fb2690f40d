//! Checks for code that assembles and then goes wrong on the GPU. Where something is not known, they assume what raises
//! no alarm.

mod hazards;
#[cfg(test)]
pub(crate) mod testing;
mod waits;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHasher};

use crate::finding::{Finding, Site};
use crate::flow::{Extent, Machine, Program, Step, Summaries, Touch};
use crate::limits::LINT_FINDINGS;
use crate::{Analysis, Cancellation, Cancelled, Code, Item, ItemKind, Severity};
use hazards::{Hazard, Rulebook};
pub(crate) use waits::Operation;
use waits::{MissingWait, RedundantWaits};

const MISSING_WAIT: Code = Code {
    name: "missing-wait",
    severity: Severity::Warning,
    documentation: "A register is used while a memory operation on it may still be in flight. The hardware does not \
        check this, so the code works until the memory is slow. The fix inserts the weakest wait that suffices on \
        every path.",
};

const REDUNDANT_WAIT: Code = Code {
    name: "redundant-wait",
    severity: Severity::Hint,
    documentation: "A wait can never block. On every path, its counters are already at or below its counts. Either it \
        can go, or it names the wrong counter or too high a count.",
};

const HAZARD: Code = Code {
    name: "hazard",
    severity: Severity::Warning,
    documentation: "Two instructions are closer together than the hardware allows, so the second may see or leave a \
        wrong value. Each instruction between them gives one wait state, and `s_nop N` gives N + 1. On RDNA, most \
        hazards need a certain instruction between the two instead. It is only a hint where LLVM pads and AMD's own \
        kernels do not.",
};

pub(crate) const CODES: &[Code] = &[MISSING_WAIT, REDUNDANT_WAIT, HAZARD];

/// Fewer functions than this are not worth another core.
const LEAST_SHARE: usize = 4;
/// The rounds of a repeat share one diagnostic, so only the first findings on a line are put into words.
const MOST_REPEATS: usize = 8;

/// What one run leaves for the next. It is valid for as long as instruction ids are.
#[derive(Debug, Default)]
pub(crate) struct Cache(Option<Memory>);

#[derive(Debug)]
struct Memory {
    summaries: Summaries,
    rulebook: Rulebook,
    /// The functions of the last run.
    verdicts: FxHashMap<Box<[Step]>, Arc<Verdict>>,
}

#[derive(Debug)]
struct Verdict {
    starts_kernel: bool,
    missing: Vec<MissingWait>,
    redundant: RedundantWaits,
    hazards: Vec<Hazard>,
}

pub(crate) fn run(
    analysis: &Analysis,
    cache: &mut Cache,
    cancellation: &Cancellation,
) -> Result<Vec<Finding>, Cancelled> {
    let machine = Machine::of(analysis);
    cache.0.take_if(|memory| memory.summaries.machine != machine);
    let Memory { summaries, rulebook, verdicts } = cache.0.get_or_insert_with(|| Memory {
        summaries: Summaries::new(machine.clone()),
        rulebook: Rulebook::new(&machine),
        verdicts: FxHashMap::default(),
    });
    summaries.update(analysis);
    rulebook.learn(&summaries.kinds);

    let program = analysis.program.get_or_init(|| Program::new(analysis, summaries.clone()));
    let recall = |extent: &Extent| {
        let verdict = verdicts.get(program.steps(extent));
        verdict.filter(|verdict| verdict.starts_kernel == extent.setting.starts_kernel).cloned()
    };
    let mut current: Vec<Option<Arc<Verdict>>> = program.extents.iter().map(recall).collect();
    let changed = Vec::from_iter((0..current.len()).filter(|&index| current[index].is_none()));
    let judge = |&index: &usize| {
        cancellation.check()?;
        let starts_kernel = program.extents[index].setting.starts_kernel;
        Ok(program.with_function(&program.extents[index], |function| Verdict {
            starts_kernel,
            missing: waits::Checker::new(function, &machine).missing_waits(),
            redundant: RedundantWaits::of(function, starts_kernel, &machine),
            hazards: hazards::check(function, rulebook),
        }))
    };
    let judged: Vec<Verdict> = changed.par_iter().with_min_len(LEAST_SHARE).map(judge).collect::<Result<_, _>>()?;
    for (index, verdict) in changed.into_iter().zip(judged) {
        let verdict = current[index].insert(Arc::new(verdict));
        verdicts.insert(program.steps(&program.extents[index]).into(), verdict.clone());
    }
    // Only the verdicts in `current` have a second owner.
    verdicts.retain(|_, verdict| Arc::strong_count(verdict) > 1);
    Ok(findings(analysis, program, current.iter().flatten().map(Arc::as_ref)))
}

/// `verdicts` has one for each function.
fn findings<'a>(analysis: &Analysis, program: &Program, verdicts: impl Iterator<Item = &'a Verdict>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut repeats: FxHashMap<(u64, &str), usize> = FxHashMap::default();
    for (extent, verdict) in program.extents.iter().zip(verdicts) {
        let listing = Listing { analysis, program, extent };
        let mut add = |step: usize, code: Code, finding: &dyn Fn() -> Finding| {
            if findings.len() < LINT_FINDINGS {
                let count = repeats.entry((listing.source_key(step), code.name)).or_default();
                *count += 1;
                findings.extend((*count <= MOST_REPEATS).then(finding));
            }
        };
        verdict.missing.iter().for_each(|wait| add(wait.step, MISSING_WAIT, &|| wait.finding(&listing)));
        let redundant = verdict.redundant.under(extent.setting);
        redundant.for_each(|wait| add(wait.step, REDUNDANT_WAIT, &|| wait.finding(&listing)));
        verdict.hazards.iter().for_each(|hazard| add(hazard.consumer, HAZARD, &|| hazard.finding(&listing)));
    }
    findings
}

/// Leads from the steps of a function back to the source.
struct Listing<'a> {
    analysis: &'a Analysis,
    program: &'a Program,
    extent: &'a Extent,
}

impl Listing<'_> {
    fn item(&self, step: usize) -> &Item {
        &self.analysis.items()[self.program.item(self.extent, step) as usize]
    }

    /// The same for steps that come from one line by way of the same calls.
    fn source_key(&self, step: usize) -> u64 {
        let mut hasher = FxHasher::default();
        for link in self.analysis.chain(self.item(step).origin) {
            (self.analysis.frame(link.frame).file, link.line).hash(&mut hasher);
        }
        hasher.finish()
    }

    fn mnemonic(&self, step: usize) -> &'static str {
        self.item(step).instruction().map_or("s_nop", |id| self.analysis.instruction(id).mnemonic())
    }

    /// The operand if it is written out, else the whole statement.
    fn site(&self, step: usize, touch: Option<Touch>) -> Site {
        let item = self.item(step);
        let (ItemKind::Instruction(id), Some(touch)) = (item.kind, touch) else { return item.origin.whole() };
        let access = self.analysis.instruction(id).accesses().nth(touch.access.into());
        let span = access.filter(|access| access.role.is_some()).map(|access| access.span);
        Site { origin: item.origin, span }
    }

    /// Whether a line can be put just before the step: one `.long` line may hold several instructions.
    fn starts_statement(&self, step: usize) -> bool {
        step == 0
            || self.item(step - 1).origin != self.item(step).origin
            || matches!(self.item(step).kind, ItemKind::Instruction(_))
    }
}
