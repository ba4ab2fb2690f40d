//! Internal to `amdgcn-ls`; `amdgcn-analysis` is the offered API.
//!
//! Checks for code that assembles and then goes wrong on the GPU. Where something is not known, they assume what raises
//! no alarm.

#[cfg(test)]
mod control_flow_tests;
mod hazards;
#[cfg(test)]
mod testing;
mod waits;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use amdgcn_assembler::finding::{Finding, Site};
use amdgcn_assembler::limits::LINT_FINDINGS;
use amdgcn_assembler::{Cancellation, Cancelled, FindingCode, IdSpace, Item, ItemKind, Program, Severity};
use amdgcn_flow::{Extent, Graph, Machine, Step, Touch};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHasher};

use hazards::{Hazard, Rulebook};
use waits::{MissingWait, RedundantWaits};
pub use waits::{Operation, WaitEffect, wait_effect};

const MISSING_WAIT: FindingCode = FindingCode {
    name: "missing-wait",
    severity: Severity::Warning,
    documentation: "A register is used while a memory operation on it may still be in flight. The hardware does not \
        check this, so the code works until the memory is slow. The fix inserts the weakest wait that suffices on \
        every path.",
};

const REDUNDANT_WAIT: FindingCode = FindingCode {
    name: "redundant-wait",
    severity: Severity::Hint,
    documentation: "A wait can never block. On every path, its counters are already at or below its counts. Either it \
        can go, or it names the wrong counter or too high a count.",
};

const HAZARD: FindingCode = FindingCode {
    name: "hazard",
    severity: Severity::Warning,
    documentation: "Two instructions are closer together than the hardware allows, so the second may see or leave a \
        wrong value. Each instruction between them gives one wait state, and `s_nop N` gives N + 1. On RDNA, most \
        hazards need a certain instruction between the two instead. It is only a hint where LLVM pads and AMD's own \
        kernels do not.",
};

pub const CODES: &[FindingCode] = &[MISSING_WAIT, REDUNDANT_WAIT, HAZARD];

/// Fewer functions than this are not worth another core.
const LEAST_SHARE: usize = 4;
/// The rounds of a repeat share one diagnostic, so only the first findings on a line are put into words.
const MOST_REPEATS: usize = 8;

/// What one run leaves for the next.
#[derive(Debug, Default)]
pub struct Cache(Option<Memory>);

#[derive(Debug)]
struct Memory {
    ids: IdSpace,
    machine: Machine,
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

/// `graph` comes from the same builder as in every earlier run with this cache.
pub fn run(
    program: &Program,
    graph: &Graph,
    cache: &mut Cache,
    cancellation: &Cancellation,
) -> Result<Vec<Finding>, Cancelled> {
    let machine = &graph.summaries.machine;
    cache.0.take_if(|memory| memory.ids != *program.id_space() || memory.machine != *machine);
    let Memory { rulebook, verdicts, .. } = cache.0.get_or_insert_with(|| Memory {
        ids: program.id_space().clone(),
        machine: machine.clone(),
        rulebook: Rulebook::new(machine),
        verdicts: FxHashMap::default(),
    });
    rulebook.learn(&graph.summaries.kinds);

    let recall = |extent: &Extent| {
        let verdict = verdicts.get(graph.steps(extent));
        verdict.filter(|verdict| verdict.starts_kernel == extent.setting.starts_kernel).cloned()
    };
    let mut current: Vec<Option<Arc<Verdict>>> = graph.extents.iter().map(recall).collect();
    let changed = Vec::from_iter((0..current.len()).filter(|&index| current[index].is_none()));
    let judge = |&index: &usize| {
        cancellation.check()?;
        let starts_kernel = graph.extents[index].setting.starts_kernel;
        Ok(graph.with_function(&graph.extents[index], |function| Verdict {
            starts_kernel,
            missing: waits::Checker::new(function, machine).missing_waits(),
            redundant: RedundantWaits::of(function, starts_kernel, machine),
            hazards: hazards::check(function, rulebook),
        }))
    };
    let judged: Vec<Verdict> = changed.par_iter().with_min_len(LEAST_SHARE).map(judge).collect::<Result<_, _>>()?;
    for (index, verdict) in changed.into_iter().zip(judged) {
        let verdict = current[index].insert(Arc::new(verdict));
        verdicts.insert(graph.steps(&graph.extents[index]).into(), verdict.clone());
    }
    // Only the verdicts in `current` have a second owner.
    verdicts.retain(|_, verdict| Arc::strong_count(verdict) > 1);
    Ok(findings(program, graph, current.iter().flatten().map(Arc::as_ref)))
}

/// `verdicts` has one for each function.
fn findings<'a>(program: &Program, graph: &Graph, verdicts: impl Iterator<Item = &'a Verdict>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut repeats: FxHashMap<(u64, &str), usize> = FxHashMap::default();
    for (extent, verdict) in graph.extents.iter().zip(verdicts) {
        let listing = Listing { program, graph, extent };
        let mut add = |step: usize, code: FindingCode, finding: &dyn Fn() -> Finding| {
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
    program: &'a Program,
    graph: &'a Graph,
    extent: &'a Extent,
}

impl Listing<'_> {
    fn item(&self, step: usize) -> &Item {
        &self.program.items()[self.graph.item(self.extent, step) as usize]
    }

    /// The same for steps that come from one line by way of the same calls.
    fn source_key(&self, step: usize) -> u64 {
        let mut hasher = FxHasher::default();
        for link in self.program.chain(self.item(step).origin) {
            (self.program.frame(link.frame).file, link.line).hash(&mut hasher);
        }
        hasher.finish()
    }

    fn mnemonic(&self, step: usize) -> &'static str {
        self.item(step).instruction().map_or("s_nop", |id| self.program.instruction(id).mnemonic())
    }

    /// The operand if it is written out, else the whole statement.
    fn site(&self, step: usize, touch: Option<Touch>) -> Site {
        let item = self.item(step);
        let (ItemKind::Instruction(id), Some(touch)) = (item.kind, touch) else { return item.origin.whole() };
        let access = self.program.instruction(id).accesses().nth(touch.access.into());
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
