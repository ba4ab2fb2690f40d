//! Marks the other uses of the register or name under the cursor.

use std::collections::BTreeMap;

use amdgcn_assembler::{FrameId, ItemKind, Location, Origin};
use amdgcn_isa::Register;
use amdgcn_syntax::Span;

use super::line::{SourceLine, touches};
use super::run::is_same_text;
use super::{Point, View};

/// The search reaches this far on each side of the cursor. It counts instructions for a register, and lines for a name.
const RADIUS: u32 = 2000;
/// On each side, the search ends once it has found this many lines, which is more than a screen holds.
const MOST_LINES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Highlight {
    pub location: Location,
    /// A register is written here, or a name is defined.
    pub is_write: bool,
}

impl<'a> View<'a> {
    /// A register is followed within its function.
    pub fn highlights(self, point: Point) -> Vec<Highlight> {
        let Some(line) = self.assembly_line(point.line) else { return Vec::new() };
        if let Some((register, item)) = self.register_at(&line, point.column) {
            return self.register_highlights(register, item, point.line);
        }
        let Some((name, _)) = self.name_at(&line, point.column) else { return Vec::new() };
        let lines = point.line.saturating_sub(RADIUS)..point.line.saturating_add(RADIUS);
        let occurrences = self.occurrences_in(name, lines);
        let here = occurrences.partition_point(|occurrence| occurrence.location.line < point.line);
        let nearest = occurrences.iter().take(here + MOST_LINES).skip(here.saturating_sub(MOST_LINES));
        nearest
            .map(|occurrence| Highlight { location: occurrence.location, is_write: occurrence.is_definition })
            .collect()
    }

    /// The register at a column. It may be an operand of an instruction, even of one with an error, or a whole argument
    /// of a macro call.
    fn register_at(self, line: &SourceLine<'a>, column: u32) -> Option<(Register, u32)> {
        let Some(item) = self.own_items(line.number).next() else {
            let argument = self.call_arguments(line).into_iter().find(|span| touches(*span, column))?;
            return self.argument_register(line, argument);
        };
        if let Some(run) = self.run_of_item(item) {
            return run.operand_at(line, column)?.0.register().zip(run.item);
        }
        let is_here = |span: Span| touches(self.program.locate(self.item(item).origin, Some(span)).span, column);
        self.registers_of_gap(item).into_iter().find(|(_, span)| is_here(*span)).map(|(register, _)| (register, item))
    }

    /// The operands of an item that overlap `register`, each with whether it is written. On a line with an error, that
    /// is not known.
    fn uses_of(self, register: Register, index: u32) -> Vec<(Span, bool)> {
        let Some(id) = self.item(index).instruction() else {
            let named = self.registers_of_gap(index).into_iter().filter(|(other, _)| other.overlaps(register));
            return named.map(|(_, span)| (span, false)).collect();
        };
        let written = self.program.instruction(id).accesses().filter(|access| access.role.is_some());
        written.filter(|access| access.register.overlaps(register)).map(|access| (access.span, access.writes)).collect()
    }

    fn register_highlights(self, register: Register, item: u32, cursor_line: u32) -> Vec<Highlight> {
        let function = self.function_around(item);
        let cursor = self.program.chain(self.item(item).origin).find(|link| self.is_on_line(*link, cursor_line));
        let frame = cursor.map_or(FrameId(0), |link| link.frame);
        let mut marks: BTreeMap<(u32, u32, u32), bool> = BTreeMap::new();
        let earlier = &mut (function.start..item).rev() as &mut dyn Iterator<Item = u32>;
        for side in [earlier, &mut (item..function.end)] {
            let (mut lines, mut last_line) = (0, None);
            for index in side.take(RADIUS as usize) {
                for (span, is_write) in self.uses_of(register, index) {
                    let Some(Location { line, span, .. }) = self.mark(index, span, frame) else { continue };
                    *marks.entry((line, span.start, span.end)).or_default() |= is_write;
                    lines += usize::from(last_line.replace(line) != Some(line));
                }
                if lines >= MOST_LINES {
                    break;
                }
            }
        }
        let highlight = |((line, start, end), is_write)| Highlight {
            location: Location { file: self.file, line, span: Span { start, end } },
            is_write,
        };
        marks.into_iter().map(highlight).collect()
    }

    /// The text to highlight for an operand. If its instruction comes from a macro, that is the argument of the call
    /// that gave the operand, or else the whole call. `frame` is the expansion that the cursor is in, whose operands
    /// are highlighted in place.
    fn mark(self, index: u32, span: Span, frame: FrameId) -> Option<Location> {
        let origin = self.item(index).origin;
        let mut shown = self.program.chain(origin);
        let anchor = shown
            .find(|link| link.frame == frame && frame.0 != 0)
            .or_else(|| self.program.anchor(origin, self.file))?;
        self.operand_location(index, span, anchor)
    }

    /// Where an item's operand shows in `anchor`, which is the item's own statement or a call that leads to it.
    pub(crate) fn operand_location(self, index: u32, span: Span, anchor: Origin) -> Option<Location> {
        let origin = self.item(index).origin;
        let is_decoded = matches!(self.item(index).kind, ItemKind::Decoded(_));
        if anchor == origin || is_decoded {
            return Some(self.program.locate(anchor, Some(span).filter(|_| !is_decoded)));
        }
        let (line, operand) = (self.line_of(anchor), span.text(self.program.text(origin)));
        let argument = self
            .in_file(self.program.frame(anchor.frame).file)
            .call_arguments(&line)
            .into_iter()
            .find(|argument| is_same_text(argument.text(line.text), operand));
        Some(line.location(argument.or(line.tokens.get(line.head).map(|token| token.span))?))
    }
}
