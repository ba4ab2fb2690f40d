//! Inlay hints that name the arguments which a scalar load fetches.

use std::collections::BTreeMap;
use std::ops::Range;

use amdgcn_flow::Position;
use amdgcn_flow::launch::Launch;
use amdgcn_flow::registers::{UnusedWrites, memory_uses};
use amdgcn_isa::semantics::Unit;

use crate::{Hint, Point, View};

const MOST_NAMES: usize = 8;
const LONGEST_NAME: usize = 24;

/// Such as `A, B, K`. A part of an argument is `x+4`.
fn label(launch: &Launch, bytes: Range<i64>) -> Option<String> {
    let bytes = u32::try_from(bytes.start).ok()?..u32::try_from(bytes.end).ok()?;
    let mut met =
        Vec::from_iter(launch.arguments.iter().filter(|it| it.offset < bytes.end && bytes.start < it.bytes().end));
    met.sort_by_key(|argument| argument.offset);
    let names = met.iter().take(MOST_NAMES).map(|argument| {
        let name: String =
            argument.name.chars().filter(|character| !character.is_control()).take(LONGEST_NAME).collect();
        if argument.offset < bytes.start { format!("{name}+{}", bytes.start - argument.offset) } else { name }
    });
    let names = Vec::from_iter(names.chain((met.len() > MOST_NAMES).then(|| "…".into())));
    (!names.is_empty()).then(|| names.join(", "))
}

impl View<'_> {
    pub fn argument_hints(self, lines: Range<u32>) -> Vec<Hint> {
        if self.program.kernels().iter().all(|kernel| kernel.metadata.is_none()) {
            return Vec::new();
        }
        let loads_on = |line: u32| {
            let item = self.own_items(line).next().filter(|_| self.runs_once(line) && !self.is_overlong(line))?;
            (self.program.instruction(self.item(item).instruction()?).unit() == Unit::Smem).then_some(())?;
            Some((self.analysis.graph().position_of(self.program, item)?, line))
        };
        let loads: BTreeMap<Position, u32> =
            (lines.start..lines.end.min(self.document().line_count())).filter_map(loads_on).collect();
        let kernels = loads.keys().filter_map(|&position| self.analysis.graph().kernel_around(self.program, position));
        let mut kernels = Vec::from_iter(kernels);
        kernels.dedup_by_key(|kernel| kernel.kernel);
        let mut hints = Vec::new();
        for kernel in kernels {
            let function = self.analysis.graph().function(self.program, kernel.entry.function);
            let line_of = |step: usize| loads.get(&function.position(step)).copied();
            for used in memory_uses(&function, kernel, &UnusedWrites::default(), |step| line_of(step).is_some()) {
                let label = used.argument_load.and_then(|load| label(&kernel.launch, load.bytes));
                hints.extend(label.zip(line_of(used.step)).map(|(label, line)| Hint {
                    point: Point { line, column: self.line(line).statement().end },
                    label,
                    leads: false,
                }));
            }
        }
        hints
    }
}
