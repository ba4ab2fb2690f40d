//! All that is worked out for the loops of a function, and the cache that keeps it while the function stays the same.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use amdgcn_analysis::Analysis;
use amdgcn_assembler::{Cancellation, IdSpace};
use amdgcn_flow::launch::KernelEntry;
use amdgcn_flow::performance::{GlobalAccess, LoopCost, LoopFacts};
use amdgcn_flow::{Function, FunctionId, FunctionKey, Position};
use rustc_hash::FxHashMap;

use super::dual_issue;
use super::prediction::{self, Assumptions, NoPrediction, Prediction, Subject};

/// The cache starts afresh once its functions have this many instructions.
const MOST_STEPS_KEPT: usize = 1 << 19;
/// The cache keeps the functions of this many files.
const MOST_FILES_KEPT: usize = 4;

#[derive(Debug)]
struct LoopFigures {
    cost: LoopCost,
    prediction: Result<Prediction, NoPrediction>,
    pairable_instructions: Option<u32>,
}

/// One loop of a file.
#[derive(Clone, Debug)]
pub struct LoopView<'a> {
    pub(super) analysis: &'a Analysis,
    pub(super) function: FunctionId,
    /// The figures of all the loops of the function.
    figures: Arc<[LoopFigures]>,
    index: usize,
}

impl LoopView<'_> {
    pub fn cost(&self) -> &LoopCost {
        &self.figures[self.index].cost
    }

    pub fn prediction(&self) -> Result<&Prediction, NoPrediction> {
        self.figures[self.index].prediction.as_ref().map_err(|reason| *reason)
    }

    /// The single VALU instructions that could issue in pairs as they stand. `None` on a target without dual issue.
    pub fn pairable_instructions(&self) -> Option<u32> {
        self.figures[self.index].pairable_instructions
    }

    /// The index into [`Analysis::items`] of one of the function's steps.
    pub fn item(&self, step: usize) -> u32 {
        self.analysis.graph().item_at(Position { function: self.function, step })
    }

    /// The line of the main file that leads to a step, counted from 1.
    pub fn line(&self, step: usize) -> u32 {
        self.analysis.line_number_of(self.item(step))
    }

    /// The kernel whose own code holds the loop.
    pub fn kernel_name(&self) -> Option<&str> {
        let (program, position) =
            (self.analysis.program(), Position { function: self.function, step: self.cost().header });
        let kernel = self.analysis.graph().kernel_around(program, position)?;
        Some(&program.kernels()[kernel.kernel].name)
    }
}

/// The loops that start at one of these items, in the order of their headers.
pub fn loops_in(analysis: &Analysis, items: Range<u32>, assumptions: Assumptions) -> Vec<LoopView<'_>> {
    let mut loops = Vec::new();
    for function in functions_in(analysis, items.clone()) {
        loops.extend(loops_of(analysis, function, assumptions));
    }
    loops.retain(|one| items.contains(&one.item(one.cost().header)));
    loops.sort_by_cached_key(|one| one.item(one.cost().header));
    loops
}

/// The functions that hold one of these items, in the order of their addresses.
pub(crate) fn functions_in(analysis: &Analysis, items: Range<u32>) -> Vec<FunctionId> {
    let code = items.filter(|&item| analysis.items()[item as usize].instruction().is_some());
    let mut functions = Vec::new();
    for position in code.filter_map(|item| analysis.graph().position_of(analysis.program(), item)) {
        functions.extend((functions.last() != Some(&position.function)).then_some(position.function));
    }
    functions.sort_unstable();
    functions.dedup();
    functions
}

pub(super) fn loops_of(analysis: &Analysis, id: FunctionId, assumptions: Assumptions) -> Vec<LoopView<'_>> {
    let (program, graph) = (analysis.program(), analysis.graph());
    let function = graph.function(program, id);
    if function.loops().is_empty() {
        return Vec::new();
    }
    let kernel = graph.kernels_in(program, id).first();
    let occupancy = || graph.resources(program, &program.kernels()[kernel?.kernel]).waves_per_simd;
    let assumptions = Assumptions { waves_per_simd: assumptions.waves_per_simd.or_else(occupancy), ..assumptions };
    let work_out = || work_out(analysis, &function, kernel, assumptions);
    // The key says nothing of other functions, on which the values in a caller and in a callee rest.
    let stands_alone = kernel.is_some() && function.code.iter().all(|summary| !summary.control.is_call());
    let figures = match stands_alone {
        true => {
            let key = (graph.key(program, id), function.item(0).place.offset % CODE_ALIGNMENT, assumptions);
            cached(program.id_space(), key, function.code.len(), work_out)
        }
        false => work_out(),
    };
    (0..figures.len()).map(|index| LoopView { analysis, function: id, figures: figures.clone(), index }).collect()
}

fn work_out(
    analysis: &Analysis,
    function: &Function,
    kernel: Option<&KernelEntry>,
    assumptions: Assumptions,
) -> Arc<[LoopFigures]> {
    let (program, graph) = (analysis.program(), analysis.graph());
    let trip_counts = match kernel {
        Some(kernel) => graph.trip_counts(program, kernel, function),
        None => vec![None; function.loops().len()],
    };
    let report = OnceCell::new();
    let conflict_cycles = |step: usize| {
        let position = function.position(step);
        let (_, report) = report.get_or_init(|| graph.lds_report_at(program, position)).as_ref()?;
        Some(report.at(position)?.conflicts()?.cycles)
    };
    let accesses: OnceCell<Vec<GlobalAccess>> = OnceCell::new();
    let access_at = |step: usize| {
        let find = |kernel| {
            graph.global_accesses(program, (kernel, function), function.steps_in_loops(), &Cancellation::default())
        };
        let accesses = accesses.get_or_init(|| kernel.and_then(|kernel| find(kernel).ok()).unwrap_or_default());
        accesses.binary_search_by_key(&step, |access| access.step).ok().map(|index| &accesses[index])
    };
    let may_spill = kernel.is_some_and(|kernel| kernel.launch.has_scratch);
    let has_scratch_buffer = |step: usize| may_spill && access_at(step).is_some_and(|access| access.is_scratch);
    let facts = LoopFacts {
        trip_counts: &trip_counts,
        conflict_cycles: &conflict_cycles,
        has_scratch_buffer: &has_scratch_buffer,
    };
    let touched_bytes = |step: usize| access_at(step)?.likely_touched_bytes();
    let subject = Subject { analysis, function, kernel, facts: &facts, touched_bytes: &touched_bytes };
    let costs = function.loop_costs(program.target(), &facts);
    let predictions = prediction::of_loops(&subject, assumptions);
    let figures = costs.into_iter().zip(predictions).zip(dual_issue::pairable_in_loops(function, program.target()));
    figures
        .map(|((cost, prediction), pairable_instructions)| LoopFigures { cost, prediction, pairable_instructions })
        .collect()
}

/// Where code lies within this many bytes can change how fast it is fetched.
const CODE_ALIGNMENT: u32 = 64;

type Key = (FunctionKey, u32, Assumptions);

struct FileCache {
    ids: IdSpace,
    functions: FxHashMap<Key, Arc<[LoopFigures]>>,
    steps: usize,
}

/// An editor asks for lenses, hints and pictures after each edit, and an edit changes one function.
fn cached(ids: &IdSpace, key: Key, steps: usize, work_out: impl FnOnce() -> Arc<[LoopFigures]>) -> Arc<[LoopFigures]> {
    static FILES: LazyLock<Mutex<Vec<FileCache>>> = LazyLock::new(Mutex::default);
    let files = || FILES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(figures) = files().iter().find(|file| file.ids == *ids).and_then(|file| file.functions.get(&key)) {
        return figures.clone();
    }
    let figures = work_out();
    let mut files = files();
    let known = files.iter().position(|file| file.ids == *ids).map(|index| files.remove(index));
    let fresh = || FileCache { ids: ids.clone(), functions: FxHashMap::default(), steps: 0 };
    let mut file = known.filter(|file| file.steps < MOST_STEPS_KEPT).unwrap_or_else(fresh);
    // A short function's timeline takes as much room as a long one's.
    file.steps += steps.max(MOST_STEPS_KEPT / 512);
    file.functions.insert(key, figures.clone());
    files.insert(0, file);
    files.truncate(MOST_FILES_KEPT);
    figures
}
