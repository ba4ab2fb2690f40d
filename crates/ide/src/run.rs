//! The instruction on a line, and where its operands are written.

use std::borrow::Cow;

use amdgcn_assembler::tokens_of;
use amdgcn_assembler::{Item, ItemKind};
use amdgcn_isa::{Instruction, Operand, Register, Role, Target, assemble};
use amdgcn_syntax::{Cursor, Scope, Span, SpanMap, map_substitution};

use super::View;
use super::line::{SourceLine, touches};

/// How far into an expansion the use of an argument is looked for.
const ITEMS_SEARCHED: usize = 256;

/// One run of an instruction statement.
pub(super) struct Run<'a> {
    pub(super) instruction: Cow<'a, Instruction>,
    /// After substitution. The instruction's spans are in this.
    pub(super) text: &'a str,
    /// `None` if the line is not assembled, as in an inactive branch.
    pub(super) item: Option<u32>,
}

impl<'a> Run<'a> {
    pub(super) fn on_the_spot(text: &'a str, target: &Target, scope: &mut dyn Scope) -> Option<Run<'a>> {
        let instruction = assemble(text, &tokens_of(text), target, scope).ok()?;
        Some(Run { instruction: Cow::Owned(instruction), text, item: None })
    }

    /// From the instruction's text to `line`, on which it is written.
    pub(super) fn span_map(&self, line: &SourceLine) -> SpanMap {
        map_substitution(line.text, line.statement(), self.text)
    }

    /// Where a span of the instruction stands in `line`; `None` if a substitution made other operands along with it.
    pub(super) fn written_span(&self, line: &SourceLine, span: Span) -> Option<Span> {
        let map = self.span_map(line);
        let written = map.source_of(span);
        let made = map.expansion_of(written)?;
        let overlap = |one: Span, other: Span| one.start < other.end && other.start < one.end;
        let mut operands = self.instruction.operands().iter().map(|operand| operand.span);
        operands.all(|other| other.is_empty() || overlap(other, span) || !overlap(other, made)).then_some(written)
    }

    /// The operand or modifier that is written at a column, and where.
    pub(super) fn operand_at(&self, line: &SourceLine, column: u32) -> Option<(&Operand, Span)> {
        let operands = self
            .instruction
            .operands()
            .iter()
            .filter(|operand| operand.role != Role::Punctuation && !operand.span.is_empty());
        let placed = operands.filter_map(|operand| Some((operand, self.written_span(line, operand.span)?)));
        placed.rev().find(|(_, span)| touches(*span, column))
    }
}

impl<'a> View<'a> {
    pub(super) fn run_of_item(self, index: u32) -> Option<Run<'a>> {
        let item = self.item(index);
        let ItemKind::Instruction(id) = item.kind else { return None };
        let instruction = Cow::Borrowed(self.program.instruction(id));
        Some(Run { instruction, text: self.program.text(item.origin), item: Some(index) })
    }

    /// The line's first run, or what it would be if it were assembled.
    pub(super) fn run(self, line: &SourceLine<'a>) -> Option<Run<'a>> {
        self.own_items(line.number).find_map(|item| self.run_of_item(item)).or_else(|| {
            let text = Some(line.statement().text(line.text)).filter(|_| self.is_instruction(line))?;
            Run::on_the_spot(text, self.program.target(), &mut self.program.scope(self.lookup_origin(line.number)))
        })
    }

    /// The register that an argument of a call stands for, and the first item that has it as an operand.
    pub(super) fn argument_register(self, line: &SourceLine, argument: Span) -> Option<(Register, u32)> {
        let mut runs = self.reach(line.number).take(ITEMS_SEARCHED).filter_map(|item| self.run_of_item(item));
        runs.find_map(|run| {
            let mut operands = run.instruction.operands().iter();
            let operand =
                operands.find(|operand| is_same_text(operand.span.text(run.text), argument.text(line.text)))?;
            operand.register().filter(|register| register.known).zip(run.item)
        })
    }

    /// The registers that the statement of a gap names, such as an instruction with an error, with their spans in it.
    pub(super) fn registers_of_gap(self, index: u32) -> Vec<(Register, Span)> {
        let Item { kind: ItemKind::Gap, origin, .. } = *self.item(index) else { return Vec::new() };
        let (text, tokens) = (self.program.text(origin), self.program.tokens(origin));
        let operands = Cursor::new(text, tokens.get(1..).filter(|_| !text.starts_with('.')).unwrap_or(&[]));
        Register::all_named(operands, self.program.target(), &mut self.program.scope(origin))
    }

    pub(super) fn is_instruction(self, line: &SourceLine) -> bool {
        let operation = line.operation();
        !amdgcn_isa::processors_with(operation).is_empty() && self.called_macro(line).is_none()
    }
}

/// A call drops the spaces around operators.
pub(super) fn is_same_text(a: &str, b: &str) -> bool {
    let solid = |byte: &u8| !byte.is_ascii_whitespace();
    a.bytes().filter(solid).eq(b.bytes().filter(solid))
}
