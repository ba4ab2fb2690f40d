//! Links branches to their targets, and cuts the code into functions that can be checked, and cached, one by one.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use amdgcn_assembler::shared_vec::SharedVec;
use amdgcn_assembler::{IdSpace, InstructionId, Item, ItemKind, Place, Program, Resolved};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::function::Content;
use super::layout::Layout;
use super::summary::{Exit, LONGEST_PADDING};
use super::{Function, Kind, Live, Machine, Step, Summary, addressing, long_jump};

/// Fewer instructions are not worth another core.
const LEAST_SHARE: usize = 4096;

/// A summary of every instruction that has been assembled, by id. It grows from one analysis to the next.
#[derive(Clone, Debug)]
pub struct Summaries {
    pub machine: Machine,
    pub kinds: Vec<Kind>,
    kind_indices: FxHashMap<Kind, u32>,
    summaries: SharedVec<Summary>,
    /// Apart from the summaries, since every keystroke reads them all.
    exits: Vec<Exit>,
}

impl Summaries {
    pub fn new(machine: Machine) -> Summaries {
        let (kind_indices, summaries, exits) = Default::default();
        Summaries { machine, kinds: Kind::FIXED.to_vec(), kind_indices, summaries, exits }
    }

    pub fn update(&mut self, program: &Program) {
        let instruction = |id: usize| program.instruction(InstructionId(id as u32));
        let kinds = Mutex::new((&mut self.kind_indices, &mut self.kinds));
        let kind_index = |kind: Kind| {
            let (indices, kinds) = &mut *kinds.lock().unwrap_or_else(PoisonError::into_inner);
            *indices.entry(kind).or_insert_with(|| {
                kinds.push(kind);
                kinds.len() as u32 - 1
            })
        };
        let count = program.instruction_count();
        self.summaries.fill_to(count, |id| Summary::new(instruction(id), &self.machine, kind_index));
        let new = (self.exits.len()..count).into_par_iter().with_min_len(LEAST_SHARE);
        self.exits.par_extend(new.map(|id| Exit::of(instruction(id))));
    }

    fn of(&self, step: &Step) -> &Summary {
        match step.content() {
            Content::Instruction(id) => &self.summaries[id.0],
            Content::Padding(nops) => Summary::padding(nops),
            Content::Unknown => Summary::opaque(),
        }
    }
}

/// What a function's own steps do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    /// It starts where a kernel does, with nothing in flight.
    pub starts_kernel: bool,
    /// Some jump or call in the file might lead to any label.
    pub has_unknown_jumps: bool,
}

/// Where a function lies among the program's steps.
#[derive(Clone, Debug)]
pub struct Extent {
    pub steps: Range<usize>,
    pub setting: Setting,
    pub(super) liveness: OnceLock<Vec<Live>>,
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub summaries: Summaries,
    layout: Layout,
    steps: Vec<Step>,
    pub extents: Vec<Extent>,
}

/// Builds graphs, and keeps the summaries of instructions from one program to the next.
#[derive(Debug, Default)]
pub struct GraphBuilder(Option<(IdSpace, Summaries)>);

impl GraphBuilder {
    pub fn build(&mut self, program: &Program) -> Graph {
        let machine = Machine::of(program);
        self.0.take_if(|(ids, summaries)| ids != program.id_space() || summaries.machine != machine);
        let (_, summaries) = self.0.get_or_insert_with(|| (program.id_space().clone(), Summaries::new(machine)));
        summaries.update(program);
        Graph::new(program, summaries.clone())
    }
}

/// The steps before their branches are linked, and those among them that control does not simply pass.
struct Unlinked {
    steps: Vec<Step>,
    transfers: Vec<(usize, Exit)>,
    has_gaps: bool,
}

impl Unlinked {
    /// `None` unless the layout keeps each section together.
    fn new(items: &[Item], layout: &Layout, exits: &[Exit]) -> Option<Unlinked> {
        let mut code = Unlinked { steps: Vec::with_capacity(items.len()), transfers: Vec::new(), has_gaps: false };
        let mut section = 0;
        for step in 0..items.len() {
            let item = &items[layout.item(step) as usize];
            if item.place.section != section {
                section = Some(item.place.section).filter(|&next| next > section)?;
                code.transfers.extend(step.checked_sub(1).map(|last| (last, Exit::End)));
            }
            code.has_gaps |= item.kind == ItemKind::Gap;
            code.steps.push(Step::new(match item.kind {
                ItemKind::Instruction(id) | ItemKind::Decoded(id) => {
                    if exits[id.index()] != Exit::Next {
                        code.transfers.push((step, exits[id.index()]));
                    }
                    Content::Instruction(id)
                }
                ItemKind::Padding(nops) => Content::Padding(nops.min(LONGEST_PADDING) as u8),
                ItemKind::Data | ItemKind::Gap => Content::Unknown,
            }));
        }
        Some(code)
    }
}

impl Graph {
    fn new(program: &Program, summaries: Summaries) -> Graph {
        let mut layout = Layout::default();
        let Unlinked { mut steps, transfers, has_gaps } = loop {
            match Unlinked::new(program.items(), &layout, &summaries.exits) {
                Some(code) => break code,
                None => layout = Layout::sorted(program.items()),
            }
        };
        let mut has_unknown_jumps = has_gaps;
        let mut spans: Vec<Range<usize>> = Vec::new();
        for (index, &(step, exit)) in transfers.iter().enumerate() {
            let link = match exit {
                Exit::Branch | Exit::Jump => branch_target(program, &layout, step).map(|target| (step, target)),
                Exit::TakesAddress(_) => long_jump::follow(program, &layout, &transfers[index..]),
                _ => None,
            };
            if let Some((from, to)) = link {
                steps[from].jump_by(to as i32 - from as i32);
                spans.push(from.min(to)..from.max(to));
            }
            if !exit.falls_through() {
                steps[step].stop();
            }
            has_unknown_jumps |= !matches!(exit, Exit::TakesAddress(_) | Exit::End) && steps[step].jump().is_none();
        }
        let after_stops = transfers.iter().filter(|(_, exit)| !exit.falls_through()).map(|(step, _)| step + 1);
        let mut starts: Vec<usize> = after_stops.collect();
        // A shader that returns to an epilogue, or a body that is never reached, has no last instruction to stop it.
        for start in function_starts(program, &layout).filter(|&start| start > 0) {
            steps[start - 1].stop();
            starts.push(start);
        }
        starts.sort();
        let kernels = kernel_starts(program, &layout);
        let extent = |steps: Range<usize>| Extent {
            setting: Setting { starts_kernel: kernels.binary_search(&steps.start).is_ok(), has_unknown_jumps },
            liveness: OnceLock::new(),
            steps,
        };
        let extents = boundaries(&steps, starts, spans).windows(2).map(|pair| extent(pair[0]..pair[1])).collect();
        Graph { summaries, layout, steps, extents }
    }

    pub fn steps(&self, extent: &Extent) -> &[Step] {
        &self.steps[extent.steps.clone()]
    }

    pub fn summary(&self, extent: &Extent, step: usize) -> &Summary {
        self.summaries.of(&self.steps(extent)[step])
    }

    /// The index among the analysis's items of a function's step.
    pub fn item(&self, extent: &Extent, step: usize) -> u32 {
        self.layout.item(extent.steps.start + step)
    }

    /// The function that holds an item, and the item's step in it.
    pub fn locate(&self, item: u32, items: &[Item]) -> Option<(&Extent, usize)> {
        items.get(item as usize)?;
        let step = self.layout.step_of(item, items);
        let extent = self.extents.get(self.extents.partition_point(|extent| extent.steps.end <= step))?;
        Some((extent, step - extent.steps.start))
    }

    pub fn with_function<R>(&self, extent: &Extent, examine: impl FnOnce(&Function) -> R) -> R {
        let steps = self.steps(extent);
        let function = Function::new(steps, steps.iter().map(|step| self.summaries.of(step)).collect());
        let corrections = addressing::corrections(&function);
        let mut function: Function = function;
        for (step, summary) in &corrections {
            function.code[*step] = summary;
        }
        examine(&function)
    }
}

/// The starts of the functions, then the end of the last: wherever control neither falls through nor branches across.
fn boundaries(steps: &[Step], after_stops: Vec<usize>, mut spans: Vec<Range<usize>>) -> Vec<usize> {
    spans.sort_unstable_by_key(|span| span.start);
    let mut spans = spans.into_iter().peekable();
    let mut reach = 0;
    let mut is_crossed = |start: usize| {
        while let Some(span) = spans.next_if(|span| span.start < start) {
            reach = reach.max(span.end);
        }
        reach >= start
    };
    let mut boundaries = Vec::new();
    for start in [0].into_iter().chain(after_stops) {
        if boundaries.last().is_some_and(|&last| start <= last) || start > 0 && is_crossed(start) {
            continue;
        }
        boundaries.push(start);
        // The alignment between two functions is not part of the second, also where an error makes its size unknown.
        let is_filler = |step: &&Step| !matches!(step.content(), Content::Instruction(_));
        let code = start + steps[start..].iter().take_while(is_filler).count();
        if !is_crossed(code) {
            boundaries.push(code);
        }
    }
    boundaries.push(steps.len());
    boundaries.dedup();
    boundaries
}

fn branch_target(program: &Program, layout: &Layout, step: usize) -> Option<usize> {
    let index = layout.item(step);
    let item = &program.items()[index as usize];
    let instruction = program.instruction(item.instruction()?);
    let words = match program.reference(index).map(|reference| reference.value) {
        Some(Resolved::Place(place)) if place.section == item.place.section => {
            return layout.step_at(place, step, program.items());
        }
        Some(Resolved::Number(words)) => words,
        Some(_) => return None,
        None => instruction.number(amdgcn_isa::Role::Simm16)?,
    };
    let offset = item.place.offset.checked_add_signed(4 + 4 * i32::from(words as i16))?;
    layout.step_at(Place { offset, ..item.place }, step, program.items())
}

fn function_starts(program: &Program, layout: &Layout) -> impl Iterator<Item = usize> {
    let labels = program.functions().iter().filter_map(|&name| program.label_of(name));
    labels.filter_map(|label| {
        let near = (label.next_item as usize).min(program.items().len());
        layout.step_at(label.place, near, program.items())
    })
}

/// Sorted.
fn kernel_starts(program: &Program, layout: &Layout) -> Vec<usize> {
    let descriptors = program.blocks().iter().filter(|block| block.kind == amdgcn_assembler::BlockKind::Descriptor);
    let labels = descriptors.filter_map(|block| program.label(program.text(block.header).split_whitespace().nth(1)?));
    let mut starts: Vec<usize> = labels.filter_map(|label| layout.step_at(label.place, 0, program.items())).collect();
    starts.sort_unstable();
    starts
}
