//! Definition on a register leads to the writes that reach it, and references to the reads of that value.

use amdgcn_assembler::{FrameId, FrameKind, Location, Origin};
use amdgcn_flow::registers::{Link, Links};
use amdgcn_flow::{Function, Registers};
use amdgcn_isa::semantics::Part;

use super::subject::{Subject, operand_span};
use crate::{Occurrence, Point, View};

/// Each write's reads take a search of their own.
const MOST_WRITES: usize = 32;

/// The reads of what the step writes to these registers.
pub(super) fn readers(function: &Function, step: usize, registers: Registers, part: Part) -> Links {
    function.next(step).map_or_else(Links::default, |next| function.reads_from(next, registers, part))
}

impl<'a> View<'a> {
    /// As [`View::definition`]; and for a register, the writes that reach it. On a mnemonic, those are the writes of
    /// what the instruction reads without naming it, such as `scc`.
    pub fn definitions(self, point: Point) -> Vec<Location> {
        match self.definition(point) {
            Some(location) => vec![location],
            None => self.register_occurrences(point, false).into_iter().map(|found| found.location).collect(),
        }
    }

    /// The writes of the value at a point, and if so asked its reads, in the order of the code.
    pub(crate) fn register_occurrences(self, point: Point, with_reads: bool) -> Vec<Occurrence> {
        let Some(line) = self.assembly_line(point.line) else { return Vec::new() };
        let mut subjects = self.operand_subjects(&line, point.column);
        subjects.extend(self.implicit_subjects(&line, point.column));
        let mut occurrences = Vec::new();
        for subjects in subjects.chunk_by(|one, other| one.position.function == other.position.function) {
            let function = self.analysis.graph().function(self.program, subjects[0].position.function);
            // Of an instruction's implicit registers, definition is about those that it reads.
            let reads = |subject: &Subject| subject.access_in(&function).is_some_and(|access| access.reads);
            let only_reads = !with_reads && subjects.iter().any(reads);
            for subject in subjects.iter().filter(|subject| !only_reads || reads(subject)) {
                self.add_occurrences(&function, *subject, (point.line, with_reads), &mut occurrences);
            }
        }
        let key = |found: &Occurrence| (found.location.file, found.location.line, found.location.span.start);
        occurrences.sort_by_key(|found| (key(found), found.is_definition));
        occurrences.dedup_by_key(|found| key(found));
        occurrences
    }

    fn add_occurrences(
        self,
        function: &Function,
        subject: Subject,
        (line, with_reads): (u32, bool),
        found: &mut Vec<Occurrence>,
    ) {
        let Some(access) = subject.access_in(function) else { return };
        let step = subject.position.step;
        let writes = match access.reads {
            true => function.writes_reaching(step, access.registers, access.part),
            false => Links { links: vec![Link { step, access }], ..Links::default() },
        };
        let mut chain = self.program.chain(function.item(step).origin);
        let frame = chain.find(|link| self.is_on_line(*link, line)).map_or(FrameId(0), |link| link.frame);
        let occurrence = |link: &Link, is_definition: bool| {
            Some(Occurrence { location: self.link_location(function, link, frame)?, is_definition })
        };
        found.extend(writes.links.iter().filter_map(|write| occurrence(write, true)));
        if writes.from_entry {
            let kernel = self.analysis.graph().kernel_around(self.program, subject.position);
            let is_given = |kernel: &&amdgcn_flow::launch::KernelEntry| {
                access.registers.register().is_some_and(|register| kernel.launch.value_of(register).is_some())
            };
            let label = kernel.filter(is_given).and_then(|kernel| self.program.kernels()[kernel.kernel].label);
            found.extend(
                label.map(|label| Occurrence { location: self.program.locate(label, None), is_definition: true }),
            );
        }
        if with_reads {
            let of_writes = writes.links.iter().take(MOST_WRITES).map(|write| {
                let registers = write.access.registers.shared_with(access.registers).unwrap_or(access.registers);
                readers(function, write.step, registers, write.access.part)
            });
            let of_entry = writes.from_entry.then(|| function.reads_from(0, access.registers, access.part));
            found.extend(
                of_writes.chain(of_entry).flat_map(|reads| reads.links).filter_map(|read| occurrence(&read, false)),
            );
        }
    }

    fn link_location(self, function: &Function, link: &Link, frame: FrameId) -> Option<Location> {
        let span = operand_span(function.instruction(link.step)?, &link.access);
        let shown = self.shown_origin(function.item(link.step).origin, frame);
        match span {
            Some(span) => self.operand_location(function.item_index(link.step), span, shown),
            None => Some(self.program.locate(shown, None)),
        }
    }

    /// The statement itself, or the outermost macro call that hides it from a reader in `frame`.
    pub(super) fn shown_origin(self, origin: Origin, frame: FrameId) -> Origin {
        let in_macros = self.program.chain(origin).take_while(|link| link.frame != frame);
        let frames = in_macros.map(|link| self.program.frame(link.frame));
        frames
            .filter(|frame| matches!(frame.kind, FrameKind::Macro(_)))
            .filter_map(|frame| frame.caller)
            .last()
            .unwrap_or(origin)
    }
}
