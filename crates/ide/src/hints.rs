//! Inlay hints: what the text does not show of the code that it stands for.

use std::ops::Range;

use amdgcn_assembler::directive::Directive;
use amdgcn_assembler::wording;
use amdgcn_assembler::{Item, ItemKind};
use amdgcn_isa::{Register, is_register_name};
use amdgcn_syntax::{Span, TokenKind};

use super::line::SourceLine;
use super::manual::Image;
use super::run::Run;
use super::view::{hex_bytes, live_text};
use super::{Point, View};

/// Where a line runs many times or holds many words, a hint lists this many values.
const MOST_VALUES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub point: Point,
    pub label: String,
    /// The hint stands before the code that it is about, and not after it.
    pub leads: bool,
}

/// Which hints are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HintKinds {
    pub resolved_registers: bool,
    pub decoded_words: bool,
    pub offsets: bool,
    pub bytes: bool,
    pub live_registers: bool,
}

impl<'a> View<'a> {
    pub fn hints(self, lines: Range<u32>, kinds: HintKinds) -> Vec<Hint> {
        let mut hints = Vec::new();
        let mut peak = Peak::default();
        for number in lines.start..lines.end.min(self.document().line_count()) {
            let reach = self.reach(number);
            if reach.is_empty() || self.is_overlong(number) {
                continue;
            }
            let line = self.line(number);
            let statement = line.statement();
            let mut add = |column: u32, label: String| {
                hints.push(Hint { point: Point { line: number, column }, label, leads: column == statement.start })
            };
            // A line in a macro or a repeat is assembled many times, so it has no single offset, bytes or live
            // registers.
            let runs_once = self.runs_once(number);
            let is_code = reach.clone().any(|item| self.item(item).instruction().is_some());
            if kinds.offsets && runs_once && is_code {
                add(statement.start, format!("{:04x}", self.item(reach.start).place.offset));
            }
            if kinds.resolved_registers {
                self.resolved_registers(&line).into_iter().for_each(|(span, label)| add(span.end, label));
            }
            let trailing = [
                kinds.decoded_words.then(|| self.decoded_words(&line)).flatten(),
                (kinds.decoded_words && is_code).then(|| self.numeric_branch_hint(number)).flatten(),
                (kinds.bytes && runs_once && is_code).then(|| self.bytes_hint(reach.clone())),
                (kinds.live_registers && runs_once).then(|| self.live_hint(reach, &mut peak)).flatten(),
            ];
            trailing.into_iter().flatten().for_each(|label| add(statement.end, label));
        }
        hints
    }

    /// What the registers of each image instruction hold. A line that runs many times gets hints only where its runs agree.
    pub fn image_hints(self, lines: Range<u32>) -> Vec<Hint> {
        let mut hints = Vec::new();
        for number in lines.start..lines.end.min(self.document().line_count()) {
            let runs = || self.own_items(number).filter_map(|item| self.run_of_item(item));
            let Some(first) = runs().next().filter(|run| run.instruction.encoding().is_image()) else { continue };
            let line = self.line(number);
            for operand in first.instruction.operands() {
                let label = Image(&first.instruction).label(operand.role);
                let label = label.filter(|label| {
                    runs().all(|run| Image(&run.instruction).label(operand.role).as_ref() == Some(label))
                });
                if let Some((label, span)) = label.zip(first.written_span(&line, operand.span)) {
                    hints.push(Hint { point: Point { line: number, column: span.end }, label, leads: false });
                }
            }
        }
        hints
    }

    fn resolved_registers(self, line: &SourceLine<'a>) -> Vec<(Span, String)> {
        if !is_computed(line, line.statement()) {
            return Vec::new();
        }
        if self.called_macro(line).is_some() {
            let arguments = self.call_arguments(line).into_iter();
            let hint = |span: Span| Some((span, self.argument_register(line, span)?.0.to_string()));
            return arguments
                .filter(|span| self.runs_once(line.number) && is_computed(line, *span))
                .filter_map(hint)
                .collect();
        }
        let runs: Vec<Run> = self.own_items(line.number).filter_map(|item| self.run_of_item(item)).collect();
        let Some(first) = runs.first() else { return Vec::new() };
        let hint = |operand: &amdgcn_isa::Operand| {
            let span = first
                .written_span(line, operand.span)
                .filter(|span| operand.register().is_some() && is_computed(line, *span))?;
            let mut registers: Vec<Register> = Vec::new();
            for run in &runs {
                let register = run.instruction.register(operand.role).filter(|register| register.known)?;
                if registers.len() <= MOST_VALUES && !registers.contains(&register) {
                    registers.push(register);
                }
            }
            Some((span, self.abridged(line.number, registers.iter().map(Register::to_string).collect(), ", ")))
        };
        first.instruction.operands().iter().filter_map(hint).collect()
    }

    fn numeric_branch_hint(self, line: u32) -> Option<String> {
        let target = self.numeric_branch_target(line).filter(|target| target.file == self.file)?;
        Some(format!("{} line {}", if target.line <= line { "↑" } else { "↓" }, target.line + 1))
    }

    fn decoded_words(self, line: &SourceLine<'a>) -> Option<String> {
        if !matches!(line.directive(), Some(Directive::Integers(_) | Directive::Fill)) {
            return None;
        }
        let mut decoded = Vec::new();
        for item in self.own_items(line.number).map(|item| self.item(item)) {
            if let Item { kind: ItemKind::Decoded(id), .. } = item
                && decoded.len() <= MOST_VALUES
                && !decoded.contains(id)
            {
                decoded.push(*id);
            }
        }
        let texts: Vec<String> = decoded.into_iter().map(|id| self.program.instruction(id).text()).collect();
        (!texts.is_empty()).then(|| self.abridged(line.number, texts, "; "))
    }

    fn abridged(self, line: u32, mut values: Vec<String>, separator: &str) -> String {
        if values.len() > MOST_VALUES || !self.knows_all_runs(line) {
            values.truncate(MOST_VALUES);
            values.push("…".into());
        }
        values.join(separator)
    }

    fn bytes_hint(self, items: Range<u32>) -> String {
        let instructions =
            items.clone().filter_map(|item| self.item(item).instruction()).map(|id| self.program.instruction(id));
        match instructions.clone().any(amdgcn_isa::Instruction::has_unknown) {
            true => "bytes unknown".into(),
            false if items.len() == 1 => hex_bytes(&self.program.item_bytes(self.item(items.start))),
            false => wording::count(instructions.map(|instruction| instruction.bytes().len()).sum::<usize>(), "byte"),
        }
    }

    /// The registers that are live at a line's items. For a macro call, it gives the most at any of its instructions.
    fn live_hint(self, items: Range<u32>, peak: &mut Peak) -> Option<String> {
        let instructions = items.filter(|&item| self.item(item).instruction().is_some());
        let counts = instructions.filter_map(|item| Some((item, self.analysis.live_registers(item)?)));
        let (item, live) = counts.rev().max_by_key(|(_, live)| live.vgprs + live.agprs)?;
        if !peak.function.contains(&item) {
            let function = self.function_around(item);
            let first = function.clone().find(|&item| self.item(item).instruction().is_some())?;
            *peak = Peak {
                item: self.analysis.peak_of_live_registers(first..function.end).map(|(item, _)| item),
                function,
            };
        }
        let mark = if peak.item == Some(item) { " (peak)" } else { "" };
        Some(format!("{} live{mark}", live_text(live)))
    }
}

/// The item at which a function's live registers peak.
#[derive(Default)]
struct Peak {
    function: Range<u32>,
    item: Option<u32>,
}

/// Whether the span has a substitution, or anything but plain numbers and registers between brackets.
fn is_computed(line: &SourceLine, span: Span) -> bool {
    use TokenKind::*;
    let mut depth = 0;
    line.tokens.iter().filter(|token| (span.start..span.end).contains(&token.span.start)).any(|token| {
        depth += i32::from(token.kind == LeftBracket) - i32::from(token.kind == RightBracket);
        match token.kind {
            Backslash => true,
            LeftBracket | RightBracket | Integer | Colon | Comma => false,
            Identifier => depth > 0 && !is_register_name(token.span.text(line.text)),
            _ => depth > 0,
        }
    })
}
