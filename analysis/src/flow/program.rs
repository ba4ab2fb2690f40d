//! Links branches to their targets, and cuts the code into functions that can be checked, and cached, one by one.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::function::Content;
use super::summary::{Exit, LONGEST_PADDING};
use super::{Function, Kind, Live, Machine, Step, Summary, addressing, long_jump};
use crate::shared_vec::SharedVec;
use crate::{Analysis, InstructionId, Item, ItemKind, Place, Resolved};

/// A summary of every instruction that has been assembled, by id. It grows from one analysis to the next.
#[derive(Clone, Debug)]
pub(crate) struct Summaries {
    pub(crate) machine: Machine,
    pub(crate) kinds: Vec<Kind>,
    kind_indices: FxHashMap<Kind, u32>,
    summaries: SharedVec<Summary>,
    /// Apart from the summaries, since every keystroke reads them all.
    exits: Vec<Exit>,
}

impl Summaries {
    pub(crate) fn new(machine: Machine) -> Summaries {
        let (kind_indices, summaries, exits) = Default::default();
        Summaries { machine, kinds: Kind::FIXED.to_vec(), kind_indices, summaries, exits }
    }

    pub(crate) fn update(&mut self, analysis: &Analysis) {
        for id in self.exits.len()..analysis.instruction_count() {
            let instruction = analysis.instruction(InstructionId(id as u32));
            let kind_index = |kind: Kind| {
                *self.kind_indices.entry(kind).or_insert_with(|| {
                    self.kinds.push(kind);
                    self.kinds.len() as u32 - 1
                })
            };
            self.summaries.push(Summary::new(instruction, &self.machine, kind_index));
            self.exits.push(Exit::of(instruction));
        }
    }

    fn of(&self, step: &Step) -> &Summary {
        match step.content {
            Content::Instruction(id) => &self.summaries[id.0],
            Content::Padding(nops) => Summary::padding(nops),
            Content::Unknown => Summary::opaque(),
        }
    }
}

/// What a function's own steps do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    /// It starts where a kernel does, with nothing in flight.
    pub(crate) starts_kernel: bool,
    /// Some jump or call in the file might lead to any label.
    pub(crate) has_unknown_jumps: bool,
}

/// Where a function lies among the program's steps.
#[derive(Clone, Debug)]
pub(crate) struct Extent {
    pub(crate) steps: Range<usize>,
    pub(crate) setting: Setting,
    pub(super) liveness: OnceLock<Vec<Live>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub(crate) summaries: Summaries,
    layout: Layout,
    steps: Vec<Step>,
    pub(crate) extents: Vec<Extent>,
}

/// The items sorted by section, which makes them the steps.
#[derive(Clone, Debug)]
pub(super) struct Layout(Vec<u32>);

impl Layout {
    fn of(items: &[Item]) -> Layout {
        let mut order: Vec<u32> = (0..items.len() as u32).collect();
        order.sort_by_key(|&item| items[item as usize].place.section);
        Layout(order)
    }

    pub(super) fn item(&self, step: usize) -> Option<u32> {
        self.0.get(step).copied()
    }

    pub(super) fn step_at(&self, place: Place, items: &[Item]) -> Option<usize> {
        let step = self.0.partition_point(|&item| items[item as usize].place < place);
        (items[self.item(step)? as usize].place == place).then_some(step)
    }
}

impl Analysis {
    /// The lints leave it here. Without them it is built on first use.
    pub(crate) fn program(&self) -> &Program {
        self.program.get_or_init(|| {
            let mut summaries = Summaries::new(Machine::of(self));
            summaries.update(self);
            Program::new(self, summaries)
        })
    }
}

impl Program {
    pub(crate) fn new(analysis: &Analysis, summaries: Summaries) -> Program {
        let items = analysis.items();
        let layout = Layout::of(items);
        let mut steps: Vec<Step> = Vec::with_capacity(items.len());
        let mut transfers: Vec<(usize, Exit)> = Vec::new();
        let mut section = 0;
        for item in layout.0.iter().map(|&item| &items[item as usize]) {
            let content = match item.kind {
                ItemKind::Instruction(id) | ItemKind::Decoded(id) => Content::Instruction(id),
                ItemKind::Padding(nops) => Content::Padding(nops.min(LONGEST_PADDING) as u8),
                ItemKind::Data | ItemKind::Gap => Content::Unknown,
            };
            let exit = item.instruction().map_or(Exit::Next, |id| summaries.exits[id.index()]);
            if exit != Exit::Next {
                transfers.push((steps.len(), exit));
            }
            if std::mem::replace(&mut section, item.place.section) != section
                && let Some(last) = steps.last_mut()
            {
                last.falls_through = false;
            }
            steps.push(Step { content, jump: None, falls_through: exit.falls_through() });
        }
        let mut program = Program { summaries, layout, steps, extents: Vec::new() };
        let mut has_unknown_jumps = items.iter().any(|item| item.kind == ItemKind::Gap);
        for (step, exit) in transfers {
            let link = match exit {
                Exit::Branch | Exit::Jump => {
                    branch_target(analysis, &program.layout, step).map(|target| (step, target))
                }
                Exit::TakesAddress => long_jump::follow(analysis, &program.layout, step),
                _ => None,
            };
            if let Some((from, to)) = link {
                program.steps[from].jump = Some(to as i32 - from as i32);
            }
            has_unknown_jumps |= !matches!(exit, Exit::TakesAddress | Exit::End) && program.steps[step].jump.is_none();
        }
        program.cut(analysis, has_unknown_jumps);
        program
    }

    /// Ends a function wherever control neither falls through nor branches across.
    fn cut(&mut self, analysis: &Analysis, has_unknown_jumps: bool) {
        let mut crossings = vec![0i32; self.steps.len() + 1];
        for (from, jump) in self.steps.iter().enumerate().filter_map(|(from, step)| Some((from, step.jump?))) {
            let to = from.saturating_add_signed(jump as isize);
            crossings[from.min(to)] += 1;
            crossings[from.max(to)] -= 1;
        }
        let kernels: Vec<usize> = kernel_starts(analysis, &self.layout);
        let (mut start, mut open) = (0, 0);
        for (index, step) in self.steps.iter().enumerate() {
            open += crossings[index];
            // The alignment between two functions is not part of the second.
            let leading_padding = index == start && matches!(step.content, Content::Padding(_));
            if (open == 0 && (leading_padding || !step.falls_through)) || index + 1 == self.steps.len() {
                let setting = Setting { starts_kernel: kernels.binary_search(&start).is_ok(), has_unknown_jumps };
                self.extents.push(Extent { steps: start..index + 1, setting, liveness: OnceLock::new() });
                start = index + 1;
            }
        }
    }

    pub(crate) fn steps(&self, extent: &Extent) -> &[Step] {
        &self.steps[extent.steps.clone()]
    }

    pub(crate) fn summary(&self, extent: &Extent, step: usize) -> &Summary {
        self.summaries.of(&self.steps(extent)[step])
    }

    /// The index among the analysis's items of a function's step.
    pub(crate) fn item(&self, extent: &Extent, step: usize) -> u32 {
        self.layout.0[extent.steps.start + step]
    }

    /// The function that holds an item, and the item's step in it.
    pub(crate) fn locate(&self, item: u32, items: &[Item]) -> Option<(&Extent, usize)> {
        let key = (items.get(item as usize)?.place.section, item);
        let step = self.layout.0.partition_point(|&other| (items[other as usize].place.section, other) < key);
        let extent = self.extents.get(self.extents.partition_point(|extent| extent.steps.end <= step))?;
        Some((extent, step - extent.steps.start))
    }

    pub(crate) fn with_function<R>(&self, extent: &Extent, examine: impl FnOnce(&Function) -> R) -> R {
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

fn branch_target(analysis: &Analysis, layout: &Layout, step: usize) -> Option<usize> {
    let index = layout.item(step)?;
    let item = &analysis.items()[index as usize];
    let instruction = analysis.instruction(item.instruction()?);
    let words = match analysis.reference(index).map(|reference| reference.value) {
        Some(Resolved::Place(place)) if place.section == item.place.section => {
            return layout.step_at(place, analysis.items());
        }
        Some(Resolved::Number(words)) => words,
        Some(_) => return None,
        None => instruction.number(amdgcn_isa::Role::Simm16)?,
    };
    let offset = item.place.offset.checked_add_signed(4 + 4 * i32::from(words as i16))?;
    layout.step_at(Place { offset, ..item.place }, analysis.items())
}

/// Sorted.
fn kernel_starts(analysis: &Analysis, layout: &Layout) -> Vec<usize> {
    let descriptors = analysis.blocks().iter().filter(|block| block.kind == crate::BlockKind::Descriptor);
    let labels = descriptors.filter_map(|block| analysis.label(analysis.text(block.header).split_whitespace().nth(1)?));
    let mut starts: Vec<usize> = labels.filter_map(|label| layout.step_at(label.place, analysis.items())).collect();
    starts.sort_unstable();
    starts
}
