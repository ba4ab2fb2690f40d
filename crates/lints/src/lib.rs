//! Checks for code that assembles and then goes wrong on the GPU. Where something is not known, they assume what raises
//! no alarm.

mod across_calls;
mod coalescing;
#[cfg(test)]
mod control_flow_tests;
mod fragment;
mod hazards;
mod insertion;
mod kernel;
mod lds;
mod listing;
#[cfg(test)]
mod path_tests;
mod placement;
mod registers;
mod slips;
#[cfg(test)]
mod testing;
mod waits;
pub mod wording;

use std::sync::Arc;

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::limits::LINT_FINDINGS;
use amdgcn_assembler::{Cancellation, Cancelled, FindingCode, IdSpace, Program, Severity};
use amdgcn_flow::{FunctionId, FunctionKey, Graph, Machine};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use fragment::{Fragment, OpenEdge};
use hazards::{Hazard, LastVgprShift, Rulebook};
pub use kernel::offer_register_counts;
pub use lds::{conflict_summary, cure_text, guessed_workgroup};
use listing::Listing;
use slips::Slip;
pub use slips::{ENDLESS_LOOP, MISALIGNED_ACCESS};
use waits::{Feasibility, MissingWait, RedundantWaits};
pub use waits::{Operation, WaitEffect, distance_in, wait_effect};
pub use wording::describe_argument_bytes;

pub const MISSING_WAIT: FindingCode = FindingCode {
    name: "missing-wait",
    severity: Severity::Warning,
    documentation: "A register is used while a memory operation on it may still be in flight. The hardware does not \
        check this, so the code works until the memory is slow. The fix inserts the weakest wait that suffices on \
        every path, and serves the later uses that lack the same wait. The nearer the operation, the likelier the fault.",
};

const REDUNDANT_WAIT: FindingCode = FindingCode {
    name: "redundant-wait",
    severity: Severity::Hint,
    documentation: "A wait can never block. On every path, its counters are already at or below its counts. Either it \
        can go, or it names the wrong counter or too high a count. In compiler output and code objects, it is reported \
        only if the configuration gives it a severity.",
};

pub const HAZARD: FindingCode = FindingCode {
    name: "hazard",
    severity: Severity::Warning,
    documentation: "Two instructions are closer together than the hardware allows, so the second may see or leave a \
        wrong value. Each instruction between them gives one wait state, and `s_nop N` gives N + 1. On RDNA, most \
        hazards need a certain instruction between the two instead. It is only a hint where AMD's own kernels or LLVM's \
        output do without the distance, or where it needs xnack and the target does not say.",
};

pub fn codes() -> impl Iterator<Item = FindingCode> {
    let of_kernels = [kernel::MISALIGNED_KERNEL, kernel::INVALID_LAUNCH];
    [MISSING_WAIT, REDUNDANT_WAIT, HAZARD]
        .into_iter()
        .chain(registers::CODES)
        .chain(of_kernels)
        .chain(lds::CODES)
        .chain(slips::CODES)
        .chain([coalescing::UNCOALESCED_ACCESS])
}

/// Fewer functions than this are not worth another core.
const LEAST_SHARE: usize = 4;
/// The rounds of a repeat share one diagnostic, so only the first findings on a line are put into words.
const MOST_REPEATS: usize = 8;

/// The results that one run of the lints keeps, so that the next run checks only the functions that changed.
#[derive(Debug, Default)]
pub struct Cache(Option<Memory>);

#[derive(Debug)]
struct Memory {
    ids: IdSpace,
    machine: Machine,
    checks_registers: bool,
    rulebook: Rulebook,
    /// The functions of the last run.
    verdicts: FxHashMap<FunctionKey, Arc<Verdict>>,
}

#[derive(Debug)]
struct Verdict {
    missing: Vec<MissingWait>,
    redundant: RedundantWaits,
    hazards: Vec<Hazard>,
    registers: Vec<registers::Fault>,
    last_vgpr_shift: Option<LastVgprShift>,
    slips: Vec<Slip>,
    scattered: Vec<coalescing::ScatteredAccess>,
}

/// `graph` comes from the same builder as in every earlier run with this cache.
pub fn run(
    program: &Program,
    graph: &Graph,
    cache: &mut Cache,
    cancellation: &Cancellation,
) -> Result<Vec<Finding>, Cancelled> {
    // What its instructions do, and what they must wait for, is not known.
    if program.unknown_processor().is_some() {
        return Ok(Vec::new());
    }
    let machine = &graph.summaries.machine;
    let checks_registers = reports_any(program, &registers::CODES);
    cache.0.take_if(|memory| {
        memory.ids != *program.id_space() || memory.machine != *machine || memory.checks_registers != checks_registers
    });
    let Memory { rulebook, verdicts, .. } = cache.0.get_or_insert_with(|| Memory {
        ids: program.id_space().clone(),
        machine: machine.clone(),
        checks_registers,
        rulebook: Rulebook::new(machine),
        verdicts: FxHashMap::default(),
    });
    rulebook.learn(&graph.summaries.kinds);

    let keys: Vec<FunctionKey> = graph.function_ids().map(|id| graph.key(program, id)).collect();
    cancellation.check()?;
    let mut current: Vec<Option<Arc<Verdict>>> = keys.iter().map(|key| verdicts.get(key).cloned()).collect();
    let changed = Vec::from_iter(graph.function_ids().filter(|id| current[id.index()].is_none()));
    let judge = |&id: &FunctionId| {
        cancellation.check()?;
        let function = &graph.function(program, id);
        let missing = waits::missing_waits(function, machine, Feasibility::new(program, graph, function, cancellation));
        cancellation.check()?;
        Ok(Verdict {
            missing,
            redundant: RedundantWaits::of(function, graph.extent(id).setting.starts_kernel, machine),
            hazards: hazards::check(function, rulebook),
            registers: match checks_registers {
                true => registers::check(function, graph.kernels_in(program, id), machine),
                false => Vec::new(),
            },
            last_vgpr_shift: LastVgprShift::find(function, machine),
            slips: slips::check(program, graph, function, cancellation)?,
            scattered: coalescing::check(program, graph, function, cancellation)?,
        })
    };
    let (judged, of_lds) = rayon::join(
        || changed.par_iter().with_min_len(LEAST_SHARE).map(judge).collect::<Result<Vec<Verdict>, _>>(),
        || lds::findings(program, graph, cancellation),
    );
    for (id, verdict) in changed.into_iter().zip(judged?) {
        current[id.index()] = Some(Arc::new(verdict));
    }
    let current: Vec<Arc<Verdict>> = current.into_iter().flatten().collect();
    let mut findings = findings(program, graph, current.iter().map(Arc::as_ref));
    *verdicts = keys.into_iter().zip(current).collect();
    cancellation.check()?;
    findings.extend(across_calls::findings(program, graph, rulebook));
    cancellation.check()?;
    findings.extend(kernel::findings(program, graph));
    findings.extend(of_lds?);
    findings.extend(slips::unset_lds(program, graph, cancellation)?);
    placement::place_insertions(program, &mut findings);
    Ok(findings)
}

/// Whether the configuration leaves any of these on. If not, the analysis behind them is not run.
fn reports_any(program: &Program, codes: &[FindingCode]) -> bool {
    codes.iter().any(|&code| program.severity(code).is_some())
}

/// `verdicts` has one for each function.
fn findings<'a>(program: &Program, graph: &Graph, verdicts: impl Iterator<Item = &'a Verdict>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut repeats: FxHashMap<(u64, &str), usize> = FxHashMap::default();
    // Nobody tidies what a compiler or a disassembler wrote, so some findings are shown there only on request.
    let is_generated = program.is_generated();
    let shows = |code: FindingCode| !is_generated || program.is_asked_for(code);
    for (function, verdict) in graph.function_ids().zip(verdicts) {
        let listing = Listing { program, graph, function };
        let mut add = |step: usize, code: FindingCode, finding: &dyn Fn() -> Option<Finding>| {
            if findings.len() < LINT_FINDINGS {
                let count = repeats.entry((listing.source_key(step), code.name)).or_default();
                *count += 1;
                findings.extend((*count <= MOST_REPEATS).then(finding).flatten());
            }
        };
        verdict.missing.iter().for_each(|wait| add(wait.step, MISSING_WAIT, &|| Some(wait.finding(&listing))));
        let redundant = verdict.redundant.under(graph.extent(function).setting).filter(|_| shows(REDUNDANT_WAIT));
        redundant.for_each(|wait| add(wait.step, REDUNDANT_WAIT, &|| Some(wait.finding(&listing))));
        verdict.hazards.iter().for_each(|hazard| add(hazard.consumer, HAZARD, &|| Some(hazard.finding(&listing))));
        let faults = verdict.registers.iter().filter(|fault| !fault.is_only_for_handwritten() || shows(fault.code()));
        faults.for_each(|fault| add(fault.step(), fault.code(), &|| fault.finding(&listing)));
        for access in &verdict.scattered {
            add(access.step, coalescing::UNCOALESCED_ACCESS, &|| Some(access.finding(&listing)));
        }
        verdict.last_vgpr_shift.iter().for_each(|shift| add(shift.step, HAZARD, &|| Some(shift.finding(&listing))));
        let slips = verdict.slips.iter().filter(|slip| !slip.is_only_for_handwritten || shows(slip.code));
        // An access that is already reported for using garbage needs no second diagnostic on its address.
        let uses_garbage = |step: usize| verdict.registers.iter().any(|fault| fault.use_of_garbage() == Some(step));
        let slips = slips.filter(|slip| slip.code != MISALIGNED_ACCESS || !uses_garbage(slip.step));
        slips.for_each(|slip| add(slip.step, slip.code, &|| Some(slip.finding(&listing))));
    }
    findings
}
