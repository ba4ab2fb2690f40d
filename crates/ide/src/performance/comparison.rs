//! Two builds side by side: which kernels and loops belong together, and how their figures differ for equal work.

use std::collections::{BTreeMap, BTreeSet};

use amdgcn_analysis::Analysis;
use amdgcn_flow::KernelResources;
use amdgcn_flow::performance::LoopCost;
use amdgcn_isa::semantics::{Unit, class};

use super::{Assumptions, bottleneck_name, loops_in};

/// Loops whose mixes of instructions have less than this share in common are different loops.
const LEAST_LIKENESS: f64 = 0.5;

/// What is compared of one file or code object. It outlives the analysis.
#[derive(Clone, Debug, Default)]
pub struct Build {
    pub kernels: Vec<KernelFigures>,
}

#[derive(Clone, Debug)]
pub struct KernelFigures {
    processor: String,
    resources: KernelResources,
    instructions: BTreeMap<Unit, u64>,
    waits: u64,
    loops: Vec<LoopFigures>,
}

#[derive(Clone, Debug)]
struct LoopFigures {
    lines: [u32; 2],
    cost: LoopCost,
    /// A wave's cycles for a round, the waves that share a SIMD, and what limits them.
    prediction: Option<(u64, u32, (&'static str, &'static str))>,
}

/// One figure of both builds. A side is `None` where that build does not have it.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// For JSON.
    pub key: String,
    /// For people.
    pub name: String,
    pub before: Option<f64>,
    pub after: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct KernelComparison {
    /// In the first build and in the second. Without both, there is nothing else.
    pub names: [Option<String>; 2],
    pub figures: Vec<Figure>,
    pub loops: Vec<LoopComparison>,
}

#[derive(Clone, Debug)]
pub struct LoopComparison {
    /// The loop's first and last lines in each build that has it.
    pub lines: [Option<[u32; 2]>; 2],
    /// How many of the first build's rounds one round of the second does the work of. The second's figures are divided by it.
    pub work_ratio: f64,
    /// What that work is measured in: `operations`, `bytes` or, where a loop has neither, `rounds`.
    pub work_unit: &'static str,
    pub figures: Vec<Figure>,
    /// What limits it in each build, as a key for JSON and as a name for people.
    pub bottlenecks: [Option<(&'static str, &'static str)>; 2],
}

impl Build {
    pub fn of(analysis: &Analysis, assumptions: Assumptions) -> Build {
        let figures = |resources: KernelResources| {
            let (mut instructions, mut waits) = (BTreeMap::new(), 0);
            for id in resources.items().filter_map(|item| analysis.items()[item as usize].instruction()) {
                *instructions.entry(analysis.instruction(id).unit()).or_default() += 1;
                waits += u64::from(analysis.instruction(id).classes().contains(class::WAIT));
            }
            let loops = loops_in(analysis, resources.items(), assumptions).into_iter().map(|one| LoopFigures {
                lines: [one.cost().first, one.cost().last].map(|step| one.line(step)),
                cost: one.cost().clone(),
                prediction: one
                    .prediction()
                    .ok()
                    .map(|it| (it.cycles, it.timeline.waves_per_simd, bottleneck_name(it))),
            });
            let processor = analysis.target().processor().to_string();
            KernelFigures { processor, loops: loops.collect(), resources, instructions, waits }
        };
        Build { kernels: analysis.kernels().into_iter().map(figures).collect() }
    }
}

/// Kernels belong together by name, first among those for one processor. If each build has one kernel, they belong together anyway.
pub fn compare(before: &Build, after: &Build) -> Vec<KernelComparison> {
    let is_only = before.kernels.len() == 1 && after.kernels.len() == 1;
    let by_name: BTreeMap<&str, Vec<usize>> =
        after.kernels.iter().enumerate().fold(BTreeMap::new(), |mut all, (index, it)| {
            all.entry(if is_only { "" } else { &*it.resources.name }).or_default().push(index);
            all
        });
    let mut candidates = Vec::new();
    for (index, old) in before.kernels.iter().enumerate() {
        let namesakes = by_name.get(if is_only { "" } else { &*old.resources.name }).into_iter().flatten();
        candidates.extend(namesakes.map(|&new| (f64::from(old.processor == after.kernels[new].processor), index, new)));
    }
    let comparison = |(old, new): (Option<&KernelFigures>, Option<&KernelFigures>)| KernelComparison {
        names: [old, new].map(|kernel| Some(kernel?.resources.name.clone())),
        figures: old.zip(new).map(|(old, new)| kernel_figures(old, new)).unwrap_or_default(),
        loops: old.zip(new).map(|(old, new)| compare_loops(&old.loops, &new.loops)).unwrap_or_default(),
    };
    pair_up(&before.kernels, &after.kernels, candidates).into_iter().map(comparison).collect()
}

/// Takes the candidates with the highest scores first. What is left stands alone: the old in their places, the new last.
fn pair_up<'a, T>(
    old: &'a [T],
    new: &'a [T],
    mut candidates: Vec<(f64, usize, usize)>,
) -> Vec<(Option<&'a T>, Option<&'a T>)> {
    candidates.sort_by(|left, right| right.0.total_cmp(&left.0));
    let (mut partners, mut is_taken) = (vec![None; old.len()], vec![false; new.len()]);
    for (_, first, second) in candidates {
        if partners[first].is_none() && !is_taken[second] {
            (partners[first], is_taken[second]) = (Some(&new[second]), true);
        }
    }
    let added = new.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken).map(|(new, _)| (None, Some(new)));
    old.iter().map(Some).zip(partners).chain(added).collect()
}

fn figure(key: &str, name: &str, [before, after]: [Option<f64>; 2]) -> Figure {
    Figure { key: key.to_owned(), name: name.to_owned(), before, after }
}

fn mix(mixes: [&BTreeMap<Unit, u64>; 2], scales: [f64; 2]) -> impl Iterator<Item = Figure> {
    let units = BTreeSet::from_iter(mixes.iter().flat_map(|mix| mix.keys().copied()));
    units.into_iter().map(move |unit| {
        let key = format!("{}_instructions", unit.name().to_lowercase().replace(' ', "_"));
        let amounts =
            [0, 1].map(|side| Some(mixes[side].get(&unit).map_or(0.0, |&amount| amount as f64 / scales[side])));
        figure(&key, &format!("{} instructions", unit.name()), amounts)
    })
}

fn kernel_figures(old: &KernelFigures, new: &KernelFigures) -> Vec<Figure> {
    let of =
        |read: fn(&KernelResources) -> Option<u32>| [old, new].map(|kernel| read(&kernel.resources).map(f64::from));
    let resources = [
        figure("vgprs", "VGPRs", of(|it| Some(it.vgprs))),
        figure("agprs", "AGPRs", of(|it| Some(it.agprs))),
        figure("sgprs", "SGPRs", of(|it| Some(it.sgprs))),
        figure("vgpr_spills", "spilled VGPRs", of(|it| it.vgpr_spills)),
        figure("sgpr_spills", "spilled SGPRs", of(|it| it.sgpr_spills)),
        figure("scratch_bytes", "bytes of scratch", of(|it| it.scratch_bytes)),
        figure("lds_bytes", "bytes of LDS", of(|it| it.lds_bytes)),
        figure("waves_per_simd", "waves per SIMD", of(|it| it.waves_per_simd)),
        figure("code_bytes", "bytes of code", of(|it| Some(it.code_bytes))),
        figure("waits", "waits", [old, new].map(|kernel| Some(kernel.waits as f64))),
    ];
    resources.into_iter().chain(mix([&old.instructions, &new.instructions], [1.0; 2])).collect()
}

/// Loops belong together if their mixes of instructions are alike, whatever their lengths, since one may be unrolled.
/// Among equals, those with like lengths and places go first. The main loops belong together however they have changed.
fn compare_loops(old: &[LoopFigures], new: &[LoopFigures]) -> Vec<LoopComparison> {
    let main = |loops: &[LoopFigures]| {
        let innermost = (0..loops.len())
            .filter(|&index| loops.get(index + 1).is_none_or(|next| next.cost.depth <= loops[index].cost.depth));
        innermost.rev().max_by_key(|&index| (loops[index].operations(), loops[index].length()))
    };
    let (mains, mut candidates) = ((main(old), main(new)), Vec::new());
    for (first, before) in old.iter().enumerate() {
        // Loops keep their order, so in a kernel of very many only the neighbours are looked at.
        let place = first * new.len() / old.len();
        for (second, after) in new.iter().enumerate().skip(place.saturating_sub(64)).take(128) {
            let share = |one: &LoopFigures, unit: &Unit| {
                one.cost.instructions.get(unit).map_or(0.0, |&it| it as f64) / one.length() as f64
            };
            let likeness: f64 =
                before.cost.instructions.keys().map(|unit| share(before, unit).min(share(after, unit))).sum();
            let lengths = before.length().min(after.length()) as f64 / before.length().max(after.length()) as f64;
            let distance = place.abs_diff(second) as f64 / new.len() as f64
                + f64::from(before.cost.depth.abs_diff(after.cost.depth));
            let are_main = mains == (Some(first), Some(second));
            let score = likeness + (lengths - distance) / 4.0 + f64::from(are_main);
            candidates.extend((are_main || likeness >= LEAST_LIKENESS).then_some((score, first, second)));
        }
    }
    pair_up(old, new, candidates).into_iter().map(|(old, new)| compare_loop(old, new)).collect()
}

impl LoopFigures {
    fn length(&self) -> u64 {
        self.cost.instructions.values().sum::<u64>().max(1)
    }

    fn operations(&self) -> u64 {
        self.cost.operations + self.cost.conditional_operations
    }

    fn bytes(&self) -> u64 {
        self.cost.memory_bytes + self.cost.conditional_memory_bytes
    }
}

fn compare_loop(old: Option<&LoopFigures>, new: Option<&LoopFigures>) -> LoopComparison {
    let mut comparison = LoopComparison {
        lines: [old, new].map(|one| Some(one?.lines)),
        work_ratio: 1.0,
        work_unit: "rounds",
        figures: Vec::new(),
        bottlenecks: [old, new].map(|one| Some(one?.prediction?.2)),
    };
    let Some((old, new)) = old.zip(new) else { return comparison };
    // Matrix products dwarf all else. Without them, a few more multiplications are a change of the code and not more
    // work, so the bytes are the better measure.
    let measures = [("operations", old.operations(), new.operations()), ("bytes", old.bytes(), new.bytes())];
    let multiplies = old.cost.matrix_cycles > 0 && new.cost.matrix_cycles > 0;
    let is_compute_bound = multiplies || old.operations() > old.bytes();
    let order = if is_compute_bound { [0, 1] } else { [1, 0] };
    if let Some((unit, before, after)) = order.map(|it| measures[it]).into_iter().find(|it| it.1 > 0 && it.2 > 0) {
        (comparison.work_unit, comparison.work_ratio) = (unit, after as f64 / before as f64);
    }
    let scales = [1.0, comparison.work_ratio];
    let scaled = |read: &dyn Fn(&LoopFigures) -> Option<f64>| {
        [(old, scales[0]), (new, scales[1])].map(|(one, scale)| Some(read(one)? / scale))
    };
    let counted = |read: fn(&LoopFigures) -> u64| scaled(&|one| Some(read(one) as f64));
    let figures = [
        figure("cycles", "cycles of a wave", scaled(&|one| Some(one.prediction?.0 as f64))),
        figure(
            "simd_cycles",
            "cycles of a SIMD",
            scaled(&|one| one.prediction.map(|(cycles, waves, _)| cycles as f64 / f64::from(waves))),
        ),
        figure("bound_cycles", "cycles at least", scaled(&|one| Some(one.cost.bound?.1 as f64))),
        figure("waits", "waits", counted(|one| one.cost.waits)),
        figure("exposed_waits", "waits right after a load", counted(|one| one.cost.exposed_waits.len() as u64)),
        figure("spill_instructions", "spill instructions", counted(|one| one.cost.spill_instructions)),
        figure("lds_conflict_cycles", "LDS conflict cycles", counted(|one| one.cost.lds_conflict_cycles)),
        figure("memory_bytes", "bytes of memory", counted(LoopFigures::bytes)),
        figure(
            "conditional_instructions",
            "conditional instructions",
            counted(|one| one.cost.conditional_instructions),
        ),
    ];
    comparison.figures =
        figures.into_iter().chain(mix([&old.cost.instructions, &new.cost.instructions], scales)).collect();
    comparison
}
