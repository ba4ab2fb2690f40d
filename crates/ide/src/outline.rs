//! The outline of a file, and the parts of it that fold.

use std::ops::RangeInclusive;

use amdgcn_assembler::directive::Directive;
use amdgcn_assembler::wording::count;
use amdgcn_assembler::{BlockKind, Definition, DefinitionKind, Location, Origin};
use amdgcn_syntax::Value;

use super::View;
use super::macros::parameter_text;
use super::performance::functions_in;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineEntry {
    pub name: String,
    pub kind: OutlineKind,
    /// A value, or a macro's parameters.
    pub detail: String,
    pub location: Location,
    pub last_line: u32,
    pub children: Vec<OutlineEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutlineKind {
    /// Or a kernel.
    Function,
    Label,
    Symbol,
    Macro,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    pub lines: RangeInclusive<u32>,
    pub is_comment: bool,
}

impl View<'_> {
    /// In the order of their lines. What is defined inside a function is its child.
    pub fn outline(self) -> Vec<OutlineEntry> {
        let program = self.program;
        let firsts = (0..).zip(program.definitions()).filter(|(index, _)| program.is_first_definition(*index));
        let symbols = firsts.filter_map(|(index, definition)| self.symbol_entry(index, definition));
        let macros = program.macros().iter().filter_map(|known| {
            let name = program.name(known.name);
            let location = self.outline_location(known.origin, name)?;
            let last_line = if self.is_on_line(known.origin, location.line) { known.body.end } else { location.line };
            let detail = known.parameters.iter().map(parameter_text).collect::<Vec<_>>().join(", ");
            Some(OutlineEntry {
                name: name.into(),
                kind: OutlineKind::Macro,
                detail,
                location,
                last_line,
                children: Vec::new(),
            })
        });
        let mut entries: Vec<OutlineEntry> = symbols.chain(macros).chain(self.loop_entries()).collect();
        entries.sort_by_cached_key(|entry| entry.location.line);
        let mut outline: Vec<OutlineEntry> = Vec::new();
        for entry in entries {
            match outline.last_mut() {
                Some(parent)
                    if parent.kind == OutlineKind::Function
                        && entry.kind != OutlineKind::Function
                        && entry.last_line <= parent.last_line =>
                {
                    parent.children.push(entry);
                }
                _ => outline.push(entry),
            }
        }
        outline
    }

    /// The main loop of a function is the one with the most arithmetic outside its inner loops, or else the longest.
    fn loop_entries(self) -> Vec<OutlineEntry> {
        let mut entries = Vec::new();
        let all_items = 0..if self.knows_flow() { self.program.items().len() as u32 } else { 0 };
        for id in functions_in(self.analysis, all_items) {
            let function = self.analysis.graph().function(self.program, id);
            let mut own_work = vec![(0, 0); function.loops().len()];
            for (index, block) in function.blocks.iter().enumerate() {
                let Some(innermost) = function.innermost_loop(index) else { continue };
                let instructions = block.steps.clone().filter_map(|step| function.instruction(step));
                own_work[innermost].0 += instructions.map(amdgcn_semantics::arithmetic_operations).sum::<u64>();
                own_work[innermost].1 += block.steps.len();
            }
            let main = (0..own_work.len()).rev().max_by_key(|&index| own_work[index]);
            for (index, one) in function.loops().iter().enumerate() {
                let steps = |block: &usize| function.blocks[*block].steps.clone();
                let ends = [steps(&one.blocks[0]).start, steps(&one.blocks[one.blocks.len() - 1]).end - 1];
                let [Some(first), Some(last)] =
                    ends.map(|step| self.program.anchor(function.item(step).origin, self.file))
                else {
                    continue;
                };
                entries.push(OutlineEntry {
                    name: if main == Some(index) { "main loop" } else { "loop" }.into(),
                    kind: OutlineKind::Label,
                    detail: count(one.blocks.iter().map(|block| steps(block).len()).sum::<usize>(), "instruction"),
                    location: self.program.locate(first, None),
                    last_line: last.line.max(first.line),
                    children: Vec::new(),
                });
            }
        }
        entries
    }

    fn symbol_entry(self, index: u32, definition: &Definition) -> Option<OutlineEntry> {
        let name = self.program.name(definition.name);
        let is_numeric = name.starts_with(|first: char| first.is_ascii_digit());
        let origin = definition.origin.filter(|_| !is_numeric)?;
        let kind = match definition.kind {
            DefinitionKind::Label if self.function_labels().binary_search(&index).is_ok() => OutlineKind::Function,
            DefinitionKind::Label => OutlineKind::Label,
            _ => OutlineKind::Symbol,
        };
        let location = self.outline_location(origin, name).or_else(|| {
            let anchor = self
                .program
                .anchor(origin, self.file)
                .filter(|anchor| self.line_of(*anchor).directive() != Some(Directive::Include));
            anchor.filter(|_| kind == OutlineKind::Function).map(|anchor| self.program.locate(anchor, None))
        })?;
        let last_line = if kind == OutlineKind::Function { self.last_line_of_function(definition) } else { None };
        let detail = match self.program.value_of(index) {
            Value::Number(number) => number.to_string(),
            _ => String::new(),
        };
        let last_line = last_line.unwrap_or(0).max(location.line);
        Some(OutlineEntry { name: name.into(), kind, detail, location, last_line, children: Vec::new() })
    }

    /// What a macro defines for itself, such as `loop_\@`, is written nowhere and stays out of the outline.
    fn outline_location(self, origin: Origin, name: &str) -> Option<Location> {
        let location = self.written_name(origin, name);
        (location.file == self.file && location.span.text(self.document().line(location.line)) == name)
            .then_some(location)
    }

    fn last_line_of_function(self, label: &Definition) -> Option<u32> {
        let items = self.function_around(label.next_item).rev().map(|item| self.item(item));
        let mut instructions = items.filter(|item| item.instruction().is_some());
        instructions.find_map(|item| self.program.anchor(item.origin, self.file)).map(|anchor| anchor.line)
    }

    /// Bodies, branches, blocks, functions and runs of comment lines. The line that closes a block stays in sight.
    pub fn folds(self) -> Vec<Fold> {
        use Directive::*;
        if !self.is_assembly() {
            return Vec::new();
        }
        let mut folds = Vec::new();
        let mut add = |first: u32, last: u32, is_comment: bool| {
            folds.extend((first < last).then_some(Fold { lines: first..=last, is_comment }))
        };
        let mut open: Vec<u32> = Vec::new();
        let mut comment_start = None;
        for number in 0..=self.document().line_count() {
            let line = self.line(number);
            if line.tokens.is_empty()
                && (!line.text.trim().is_empty() || line.start_state != amdgcn_syntax::LexState::Code)
            {
                comment_start.get_or_insert(number);
            } else if let Some(first) = comment_start.take() {
                add(first, number - 1, true);
            }
            let (closes, opens) = match line.directive() {
                Some(Block(BlockKind::Directive)) => (false, false),
                Some(If(_) | Macro | Repeat | ForEach | ForEachCharacter | Block(_)) => (false, true),
                Some(Else | ElseIf) => (true, true),
                Some(EndIf | EndMacro | EndRepeat | EndBlock(_)) => (true, false),
                _ => (false, false),
            };
            if let Some(first) = open.pop_if(|_| closes) {
                add(first, number - 1, false);
            }
            open.extend(opens.then_some(number));
        }
        for label in self.function_labels().iter().map(|&index| &self.program.definitions()[index as usize]) {
            let first = label.origin.and_then(|origin| self.program.anchor(origin, self.file));
            if let Some((first, last)) = first.zip(self.last_line_of_function(label)) {
                add(first.line, last, false);
            }
        }
        folds.sort_by_key(|fold| *fold.lines.start());
        folds
    }
}
