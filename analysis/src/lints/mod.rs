//! Checks for code that assembles and then goes wrong on the GPU. Where something is not known, they assume what raises
//! no alarm.

mod hazards;
#[cfg(test)]
pub(crate) mod testing;
mod waits;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::finding::{Finding, Site};
use crate::flow::{Extent, Machine, Program, Step, Summaries, Touch};
use crate::{Analysis, Cancellation, Cancelled, Code, Item, ItemKind, Severity};
use hazards::{Hazard, Rulebook};
use waits::{MissingWait, RedundantWaits};
pub use waits::{Operation, WaitEffect};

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

/// What one run leaves for the next. It is valid for as long as instruction ids are.
#[derive(Debug, Default)]
pub(crate) struct Cache(Option<Memory>);

#[derive(Debug)]
struct Memory {
    summaries: Summaries,
    rulebook: Rulebook,
    /// The functions of the last run.
    verdicts: FxHashMap<Box<[Step]>, Verdict>,
}

#[derive(Debug)]
struct Verdict {
    starts_kernel: bool,
    missing: Vec<MissingWait>,
    redundant: RedundantWaits,
    hazards: Vec<Hazard>,
    in_use: bool,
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
    let mut findings = Vec::new();
    let mut report = |extent: &Extent, verdict: &mut Verdict| {
        let listing = Listing { analysis, program, extent };
        verdict.in_use = true;
        let missing = verdict.missing.iter().map(|wait| wait.finding(&listing));
        let redundant = verdict.redundant.under(extent.setting).map(|wait| wait.finding(&listing));
        let hazards = verdict.hazards.iter().map(|hazard| hazard.finding(&listing));
        findings.extend(missing.chain(redundant).chain(hazards).map(|finding| (extent.steps.start, finding)));
    };
    let mut changed = Vec::new();
    for extent in &program.extents {
        match verdicts.get_mut(program.steps(extent)) {
            Some(verdict) if verdict.starts_kernel == extent.setting.starts_kernel => report(extent, verdict),
            _ => changed.push(extent),
        }
    }
    let judge = |extent: &&Extent| {
        cancellation.check()?;
        Ok(program.with_function(extent, |function| Verdict {
            starts_kernel: extent.setting.starts_kernel,
            missing: waits::Checker::new(function, &machine).missing_waits(),
            redundant: RedundantWaits::of(function, extent.setting.starts_kernel, &machine),
            hazards: hazards::check(function, rulebook),
            in_use: false,
        }))
    };
    let judged: Vec<Verdict> = changed.par_iter().with_min_len(LEAST_SHARE).map(judge).collect::<Result<_, _>>()?;
    for (extent, mut verdict) in changed.into_iter().zip(judged) {
        report(extent, &mut verdict);
        verdicts.insert(program.steps(extent).into(), verdict);
    }
    verdicts.retain(|_, verdict| std::mem::take(&mut verdict.in_use));
    // The order must not depend on which functions were remembered.
    findings.sort_by_key(|(start, _)| *start);
    Ok(findings.into_iter().map(|(_, finding)| finding).collect())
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
