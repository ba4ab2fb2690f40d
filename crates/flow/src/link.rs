//! Links branches to their targets, and cuts the code into functions that can be checked, and cached, one by one.

use std::ops::Range;

use amdgcn_assembler::{Item, ItemKind, Program};

use crate::block::{Content, Step};
use crate::layout::Layout;
use crate::long_jump::LongJumps;
use crate::summaries::Summaries;
use crate::summary::{Exit, LONGEST_PADDING};

/// All code of a program. The numbers are steps, and each list of them is sorted.
#[derive(Clone, Debug)]
pub(crate) struct Linked {
    pub(crate) layout: Layout,
    pub(crate) steps: Vec<Step>,
    /// The starts of the functions, then the end of the last.
    pub(crate) boundaries: Vec<usize>,
    /// Where a kernel or a label typed `@function` starts. A function holds several if they branch into each other.
    pub(crate) named_entries: Vec<usize>,
    pub(crate) kernel_entries: Vec<usize>,
    pub(crate) section_ends: Vec<usize>,
    pub(crate) calls: Vec<usize>,
    /// The calls, and the jumps through a register.
    pub(crate) indirect_jumps: Vec<usize>,
    pub(crate) has_unknown_jumps: bool,
}

/// The steps before their branches are linked, and those among them that control does not simply pass.
#[derive(Default)]
struct Unlinked {
    steps: Vec<Step>,
    transfers: Vec<(usize, Exit)>,
    section_ends: Vec<usize>,
    has_gaps: bool,
}

impl Unlinked {
    /// `None` unless the layout keeps each section together.
    fn new(items: &[Item], layout: &Layout, exits: &[Exit]) -> Option<Unlinked> {
        let mut code = Unlinked { steps: Vec::with_capacity(items.len()), ..Unlinked::default() };
        let mut section = 0;
        for step in 0..items.len() {
            let item = &items[layout.item(step) as usize];
            if item.place.section != section {
                section = Some(item.place.section).filter(|&next| next > section)?;
                code.transfers.extend(step.checked_sub(1).map(|last| (last, Exit::End)));
                code.section_ends.push(step);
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
        code.section_ends.push(items.len());
        Some(code)
    }
}

impl Linked {
    pub(crate) fn new(program: &Program, summaries: &Summaries) -> Linked {
        let mut layout = Layout::default();
        let Unlinked { mut steps, transfers, section_ends, has_gaps } = loop {
            match Unlinked::new(program.items(), &layout, &summaries.exits) {
                Some(code) => break code,
                None => layout = Layout::sorted(program.items()),
            }
        };
        let entries = program.kernels().iter().filter_map(|kernel| layout.step_at(kernel.entry?, 0, program.items()));
        let kernel_entries = sorted(entries);
        let named_entries = sorted(function_starts(program, &layout).chain(kernel_entries.iter().copied()));
        let mut has_unknown_jumps = has_gaps;
        let mut spans: Vec<Range<usize>> = Vec::new();
        let mut long_jumps = LongJumps::new(program, &layout, summaries);
        for (index, &(step, exit)) in transfers.iter().enumerate() {
            let link = match exit {
                Exit::Branch | Exit::Jump => {
                    let leaves = |target: &usize| {
                        named_entries.binary_search(target).is_ok() && is_to_own_end(program, &layout, step)
                    };
                    layout.branch_target(program, step).filter(|target| !leaves(target)).map(|target| (step, target))
                }
                Exit::TakesAddress(_) => long_jumps.follow(&steps, &transfers[index..]),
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
        named_entries.iter().filter(|&&entry| entry > 0).for_each(|entry| steps[entry - 1].stop());
        starts.extend(&named_entries);
        starts.sort();
        let steps_with = |is_wanted: fn(Exit) -> bool| {
            transfers.iter().filter(|(_, exit)| is_wanted(*exit)).map(|(step, _)| *step).collect()
        };
        Linked {
            boundaries: boundaries(&steps, starts, spans, &kernel_entries),
            calls: steps_with(|exit| exit == Exit::Call),
            indirect_jumps: steps_with(|exit| matches!(exit, Exit::Call | Exit::ComputedJump(_))),
            layout,
            steps,
            named_entries,
            kernel_entries,
            section_ends,
            has_unknown_jumps,
        }
    }
}

/// A label after a function's last instruction has the address of the next function, if no padding lies between. A
/// branch to that function would use its name.
fn is_to_own_end(program: &Program, layout: &Layout, step: usize) -> bool {
    let item = &program.items()[layout.item(step) as usize];
    let fixup = item.instruction().and_then(|id| program.instruction(id).fixup());
    let label = fixup.and_then(|fixup| program.label(fixup.expression.text(program.text(item.origin))));
    label.is_some_and(|label| {
        let is_kernel = program.kernels().iter().any(|kernel| kernel.label == label.origin);
        label.place > item.place && !is_kernel && !program.functions().contains(&label.name)
    })
}

fn sorted(steps: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut steps: Vec<usize> = steps.collect();
    steps.sort_unstable();
    steps.dedup();
    steps
}

/// The starts of the functions, then the end of the last: wherever control neither falls through nor branches across.
fn boundaries(steps: &[Step], after_stops: Vec<usize>, mut spans: Vec<Range<usize>>, kernels: &[usize]) -> Vec<usize> {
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
        if kernels.binary_search(&start).is_err() && !is_crossed(code) {
            boundaries.push(code);
        }
    }
    boundaries.push(steps.len());
    boundaries.dedup();
    boundaries
}

fn function_starts(program: &Program, layout: &Layout) -> impl Iterator<Item = usize> {
    let labels = program.functions().iter().filter_map(|&name| program.label_of(name));
    labels.filter_map(|label| {
        let near = (label.next_item as usize).min(program.items().len());
        layout.step_at(label.place, near, program.items())
    })
}
