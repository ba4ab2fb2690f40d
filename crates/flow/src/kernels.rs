//! Finds the kernels in the graph, and gives each its launch, with what settings and comments say about it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use amdgcn_assembler::kernel::Kernel;
use amdgcn_assembler::{LaunchComment, LaunchSetting, Place, Program, Resolved};

use crate::launch::{KernelEntry, Launch, SizeSource};
use crate::{FunctionId, FunctionKey, Graph, Position};

impl Graph {
    pub fn key(&self, program: &Program, function: FunctionId) -> FunctionKey {
        let extent = self.extent(function);
        let number = |value: Resolved| if let Resolved::Number(number) = value { Some(number) } else { None };
        let launches = self.kernels_in(program, function).iter().map(|kernel| {
            let preloaded = kernel.preloaded_entry.filter(|entry| entry.function == function);
            (kernel.entry.step, preloaded.map(|entry| entry.step), kernel.launch.clone())
        });
        FunctionKey {
            steps: self.steps(extent).into(),
            literals: self.references_in(program, extent.steps.clone()).map(|known| number(known.value)).collect(),
            starts_kernel: extent.setting.starts_kernel,
            launches: launches.collect(),
        }
    }

    /// Sorted by entry.
    pub fn kernels(&self, program: &Program) -> &[KernelEntry] {
        self.kernels.get_or_init(|| {
            if program.kernels().is_empty() {
                return Vec::new();
            }
            let comments = Comments::new(program, self);
            let entry = |(index, kernel): (usize, &Kernel)| {
                let (place, declared) = (kernel.entry?, &kernel.declared);
                let (outer, comment) = (program.launch_settings(), comments.setting_for(index));
                let settings = [
                    (SizeSource::CommandLine, &outer.command_line),
                    (SizeSource::Comment, &comment),
                    (SizeSource::Configuration, &outer.configuration),
                ];
                let skipped = declared.request.as_ref()?.preload_prologue_bytes(program.target());
                let preloaded = skipped.map(|bytes| Place { offset: place.offset.saturating_add(bytes), ..place });
                Some(KernelEntry {
                    kernel: index,
                    entry: self.position_at(program, place)?,
                    preloaded_entry: preloaded.and_then(|place| self.position_at(program, place)),
                    launch: Arc::new(Launch::new(program, kernel, &settings)?),
                })
            };
            let mut entries: Vec<KernelEntry> = program.kernels().iter().enumerate().filter_map(entry).collect();
            entries.sort_by_key(|kernel| kernel.entry);
            entries
        })
    }

    /// The comments that hold for one of [`Program::kernels`]. Of two that disagree, the later counts.
    pub fn launch_comments(&self, program: &Program, kernel: usize) -> Vec<LaunchComment> {
        Comments::new(program, self).of_kernel(kernel).cloned().collect()
    }

    /// The kernels that are entered in a function. There is seldom more than one.
    pub fn kernels_in(&self, program: &Program, function: FunctionId) -> &[KernelEntry] {
        let kernels = self.kernels(program);
        let later = &kernels[kernels.partition_point(|kernel| kernel.entry.function < function)..];
        &later[..later.partition_point(|kernel| kernel.entry.function == function)]
    }

    /// The kernel whose own code holds a position.
    pub fn kernel_around(&self, program: &Program, position: Position) -> Option<&KernelEntry> {
        let kernels = self.kernels(program);
        let kernel = kernels[..kernels.partition_point(|kernel| kernel.entry <= position)].last()?;
        self.body_from(self.step_of(kernel.entry)).contains(&self.step_of(position)).then_some(kernel)
    }
}

/// A comment between a kernel's label and its last instruction is that kernel's alone. Any other holds for all kernels,
/// and the nearest above a kernel counts first.
struct Comments {
    own: Vec<LaunchComment>,
    shared: Vec<LaunchComment>,
    /// In the main file, by kernel.
    lines: Vec<Option<RangeInclusive<u32>>>,
}

impl Comments {
    fn new(program: &Program, graph: &Graph) -> Comments {
        let comments = program.launch_comments();
        let lines_of = |kernel: &Kernel| {
            let body = graph.body_from(graph.step_at(program, kernel.entry?)?);
            let mut items = body.rev().map(|step| &program.items()[graph.item_of(step) as usize]);
            let last = items.find(|item| item.instruction().is_some())?;
            Some(program.main_line(kernel.label?)..=program.main_line(last.origin))
        };
        let lines = if comments.is_empty() { Vec::new() } else { program.kernels().iter().map(lines_of).collect() };
        let is_inside = |comment: &LaunchComment| lines.iter().flatten().any(|lines| lines.contains(&comment.line));
        let (own, shared) = comments.into_iter().partition(is_inside);
        Comments { own, shared, lines }
    }

    fn of_kernel(&self, kernel: usize) -> impl Iterator<Item = &LaunchComment> {
        let lines = self.lines.get(kernel).cloned().flatten().unwrap_or(0..=0);
        let (above, below) = self.shared.split_at(self.shared.partition_point(|comment| comment.line < *lines.start()));
        let own = self.own.iter().filter(move |comment| lines.contains(&comment.line));
        below.iter().rev().chain(above).chain(own)
    }

    fn setting_for(&self, kernel: usize) -> LaunchSetting {
        let mut merged = LaunchSetting::default();
        for LaunchComment { setting, .. } in self.of_kernel(kernel) {
            merged.workgroup_size = setting.workgroup_size.or(merged.workgroup_size);
            merged.arguments.extend_from_slice(&setting.arguments);
        }
        merged
    }
}
