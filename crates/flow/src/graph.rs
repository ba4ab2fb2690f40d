//! The one graph of a program: its functions, and the ways between items, addresses and positions in them.
//!
//! A *step* is an item in the order of memory. A [`Position`] counts steps from the start of a function; the crate's
//! own methods count them from the start of the program.

use std::ops::Range;
use std::sync::OnceLock;

use amdgcn_assembler::{IdSpace, InstructionId, Place, Program, Reference};
use amdgcn_isa::semantics::Control;

use crate::function::Call;
use crate::launch::KernelEntry;
use crate::lds_report::LdsCache;
use crate::link::Linked;
use crate::liveness::{self, Live};
use crate::{Function, FunctionId, Machine, Position, Step, Summaries, Summary, addressing, block, calls};

/// What a function's own steps do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The function starts where a kernel does, with nothing in flight.
    pub starts_kernel: bool,
    /// Some jump or call in the file might lead to any label.
    pub has_unknown_jumps: bool,
}

/// Where a function lies among the program's steps.
#[derive(Clone, Debug)]
pub struct Extent {
    pub steps: Range<usize>,
    pub setting: Setting,
    corrections: OnceLock<Vec<(usize, Summary)>>,
    liveness: OnceLock<Vec<Live>>,
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub summaries: Summaries,
    code: Linked,
    /// By [`FunctionId`].
    pub extents: Vec<Extent>,
    calls: OnceLock<Vec<Call>>,
    pub(crate) kernels: OnceLock<Vec<KernelEntry>>,
    pub(crate) lds_cache: LdsCache,
}

/// Builds graphs, and keeps the summaries of instructions from one program to the next.
#[derive(Debug, Default)]
pub struct GraphBuilder(Option<(IdSpace, Summaries, LdsCache)>);

impl GraphBuilder {
    pub fn build(&mut self, program: &Program) -> Graph {
        let (id_space, machine) = (program.id_space(), Machine::of(program));
        self.0.take_if(|(ids, summaries, _)| ids != id_space || summaries.machine != machine);
        let (_, summaries, lds_cache) =
            self.0.get_or_insert_with(|| (id_space.clone(), Summaries::new(machine), LdsCache::default()));
        summaries.update(program.instruction_count(), |id| program.instruction(InstructionId(id)));
        Graph::new(program, summaries.clone(), lds_cache.for_next_graph())
    }
}

impl Graph {
    fn new(program: &Program, summaries: Summaries, lds_cache: LdsCache) -> Graph {
        let code = Linked::new(program, &summaries);
        let extent = |bounds: &[usize]| Extent {
            steps: bounds[0]..bounds[1],
            setting: Setting {
                starts_kernel: code.kernel_entries.binary_search(&bounds[0]).is_ok(),
                has_unknown_jumps: code.has_unknown_jumps,
            },
            corrections: OnceLock::new(),
            liveness: OnceLock::new(),
        };
        let extents = code.boundaries.windows(2).map(extent).collect();
        Graph { summaries, code, extents, calls: OnceLock::new(), kernels: OnceLock::new(), lds_cache }
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.extents.len() as u32).map(FunctionId)
    }

    pub fn extent(&self, function: FunctionId) -> &Extent {
        &self.extents[function.index()]
    }

    pub(crate) fn steps(&self, extent: &Extent) -> &[Step] {
        &self.code.steps[extent.steps.clone()]
    }

    /// The function's summaries name the VGPRs that are really used, where that differs from the written ones.
    pub fn function<'a>(&'a self, program: &'a Program, id: FunctionId) -> Function<'a> {
        let mut function = self.function_as_written(program, id);
        for (step, summary) in self.extent(id).corrections.get_or_init(|| addressing::corrections(&function)) {
            function.code[*step] = summary;
        }
        function
    }

    fn function_as_written<'a>(&'a self, program: &'a Program, id: FunctionId) -> Function<'a> {
        let extent = self.extent(id);
        let steps = self.steps(extent);
        let code = steps.iter().map(|step| self.summaries.of(step)).collect();
        Function::new(id, program, (&self.code.layout, extent.steps.start), steps, code)
    }

    /// The position of one of [`Program::items`].
    pub fn position_of(&self, program: &Program, item: u32) -> Option<Position> {
        program.items().get(item as usize)?;
        Some(self.position(self.code.layout.step_of(item, program.items())))
    }

    /// `None` unless an item starts at the address.
    pub fn position_at(&self, program: &Program, place: Place) -> Option<Position> {
        self.step_at(program, place).map(|step| self.position(step))
    }

    /// An index into [`Program::items`].
    pub fn item_at(&self, position: Position) -> u32 {
        self.item_of(self.step_of(position))
    }

    /// With the registers as they are written.
    pub fn summary_at(&self, position: Position) -> &Summary {
        self.written_summary(self.step_of(position))
    }

    /// The live registers at one of [`Program::items`]. What a caller or a callee needs is not counted.
    pub fn live_registers(&self, program: &Program, item: u32) -> Option<Live> {
        let Position { function, step } = self.position_of(program, item)?;
        Some(self.liveness(program, function)[step])
    }

    /// The first of these items at which the most registers are live.
    pub fn peak_of_live_registers(&self, program: &Program, items: Range<u32>) -> Option<(u32, Live)> {
        let (mut peak, mut item): (Option<(u32, Live)>, u32) = (None, items.start);
        while item < items.end {
            let Position { function, step: first } = self.position_of(program, item)?;
            for (step, &live) in self.liveness(program, function).iter().enumerate().skip(first) {
                if item == items.end || self.item_at(Position { function, step }) != item {
                    break;
                }
                if peak.is_none_or(|(_, most)| live.vgprs + live.agprs > most.vgprs + most.agprs) {
                    peak = Some((item, live));
                }
                item += 1;
            }
        }
        peak
    }

    /// Sorted by site.
    pub fn calls(&self, program: &Program) -> &[Call] {
        self.calls.get_or_init(|| {
            let sites = Vec::from_iter(self.code.calls.iter().map(|&step| self.position(step)));
            let mut found = Vec::with_capacity(sites.len());
            for sites in sites.chunk_by(|one, other| one.function == other.function) {
                let computed = calls::computed_callees(program, &self.function(program, sites[0].function));
                for &site in sites {
                    let callee = match self.summary_at(site).control {
                        Control::Call => self.code.layout.branch_target(program, self.step_of(site)),
                        _ => computed
                            .get(&site.step)
                            .and_then(|&place| self.step_near(program, place, self.step_of(site))),
                    };
                    found.push(Call { site, callee: callee.map(|step| self.position(step)) });
                }
            }
            found
        })
    }

    pub fn callee(&self, program: &Program, site: Position) -> Option<Position> {
        let calls = self.calls(program);
        calls[calls.binary_search_by_key(&site, |call| call.site).ok()?].callee
    }

    fn liveness(&self, program: &Program, function: FunctionId) -> &[Live] {
        self.extent(function).liveness.get_or_init(|| liveness::liveness(&self.function(program, function)))
    }
}

/// In steps from the start of the program.
impl Graph {
    fn position(&self, step: usize) -> Position {
        let index = self.extents.partition_point(|extent| extent.steps.end <= step);
        Position { function: FunctionId(index as u32), step: step - self.extents[index].steps.start }
    }

    pub(crate) fn step_of(&self, position: Position) -> usize {
        self.extent(position.function).steps.start + position.step
    }

    pub(crate) fn step_at(&self, program: &Program, place: Place) -> Option<usize> {
        self.step_near(program, place, 0)
    }

    pub(crate) fn step_near(&self, program: &Program, place: Place, near: usize) -> Option<usize> {
        self.code.layout.step_at(place, near, program.items())
    }

    pub(crate) fn item_of(&self, step: usize) -> u32 {
        self.code.layout.item(step)
    }

    pub(crate) fn written_summary(&self, step: usize) -> &Summary {
        self.summaries.of(&self.code.steps[step])
    }

    /// Where control falls through to, and where a branch leads.
    pub(crate) fn successors(&self, step: usize) -> impl Iterator<Item = usize> + use<> {
        block::next(&self.code.steps, step).into_iter().chain(block::target(&self.code.steps, step))
    }

    pub(crate) fn starts_kernel(&self, step: usize) -> bool {
        self.code.kernel_entries.binary_search(&step).is_ok()
    }

    /// Up to the next kernel, the next label typed `@function`, or the end of the section.
    pub(crate) fn body_from(&self, entry: usize) -> Range<usize> {
        let next = |steps: &[usize]| steps.get(steps.partition_point(|&step| step <= entry)).copied();
        let ends = [next(&self.code.named_entries), next(&self.code.section_ends)];
        entry..ends.into_iter().flatten().min().unwrap_or(entry)
    }

    pub(crate) fn body_around(&self, step: usize) -> Option<Range<usize>> {
        let entries = &self.code.named_entries;
        let entry = entries[..entries.partition_point(|&entry| entry <= step)].last()?;
        Some(self.body_from(*entry)).filter(|body| body.contains(&step))
    }

    /// The calls, and the jumps through a register.
    pub(crate) fn indirect_jumps_in(&self, steps: Range<usize>) -> impl Iterator<Item = usize> {
        let jumps = &self.code.indirect_jumps;
        let later = &jumps[jumps.partition_point(|&jump| jump < steps.start)..];
        later.iter().copied().take_while(move |&jump| jump < steps.end)
    }

    /// `steps` are not empty, and lie in one section.
    pub(crate) fn references_in<'a>(
        &self,
        program: &'a Program,
        steps: Range<usize>,
    ) -> impl Iterator<Item = &'a Reference> + use<'a> {
        let (first, last) = (self.item_of(steps.start), self.item_of(steps.end - 1));
        let section = |item: u32| program.items()[item as usize].place.section;
        let references = program.references();
        let later = &references[references.partition_point(|reference| reference.item < first)..];
        let between = later.iter().take_while(move |reference| reference.item <= last);
        between.filter(move |reference| section(reference.item) == section(first))
    }

    /// The summaries among `steps` whose VGPRs are not the written ones.
    pub(crate) fn corrections_in(&self, program: &Program, steps: Range<usize>) -> Vec<(usize, &Summary)> {
        let functions = self.position(steps.start).function.0..=self.position(steps.end - 1).function.0;
        let all = functions.map(FunctionId).flat_map(|id| {
            let extent = self.extent(id);
            let correct = || addressing::corrections(&self.function_as_written(program, id));
            extent.corrections.get_or_init(correct).iter().map(|(step, summary)| (extent.steps.start + step, summary))
        });
        all.filter(|(step, _)| steps.contains(step)).collect()
    }
}
