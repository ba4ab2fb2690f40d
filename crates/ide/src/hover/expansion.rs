//! Macros, their parameters, and what a call or a repeat expands to.

use amdgcn_assembler::wording;
use amdgcn_assembler::{DefinitionKind, FrameId, ItemKind, Location, Macro, Origin};
use amdgcn_syntax::Value;

use super::instruction::{shown_text, words};
use super::number::number_text;
use crate::line::SourceLine;
use crate::macros::parameter_text;
use crate::page::code;
use crate::{Page, View};

/// An expansion is shown up to this many lines.
const MOST_LINES: usize = 40;

impl<'a> View<'a> {
    pub(super) fn macro_page(self, line: &SourceLine<'a>, name: &str) -> Option<Page> {
        let called = self.called_macro(line).filter(|_| line.operation() == name);
        let defined_here = || self.macros_named(name).find(|known| self.is_on_line(known.origin, line.number));
        let mut page = self.macro_heading(called.or_else(defined_here).or_else(|| self.macros_named(name).next())?);
        if called.is_some() {
            page.append(self.expansion_page(line.number));
        }
        Some(page)
    }

    pub(crate) fn macro_heading(self, known: &Macro) -> Page {
        let parameters: Vec<String> = known.parameters.iter().map(parameter_text).collect();
        let mut page = Page::default();
        page.source(format!(".macro {} {}", self.program.name(known.name), parameters.join(", ")).trim_end());
        page.append(self.comment_at(self.program.locate(known.origin, None)));
        page
    }

    pub(super) fn parameter_page(self, name: &str, declaration: Location) -> Page {
        let header = self.in_file(declaration.file).line(declaration.line);
        let mut page = Page::of(format!(
            "{} is a parameter, declared on {}:",
            code(name),
            self.describe_line(declaration.file, declaration.line)
        ));
        page.source(header.statement().text(header.text));
        page
    }

    /// The code and the definitions of the first expansion that a line opens.
    pub(super) fn expansion_page(self, line: u32) -> Page {
        let Some((frame, opened)) = self.expansion(line) else { return Page::default() };
        let program = self.program;
        let is_inside = |origin: Origin| self.is_within(origin, frame);
        let items = self.reach(line).take_while(|&item| is_inside(self.item(item).origin));
        let first_definition = opened.caller.map_or(0, |caller| caller.moment);
        let later = (first_definition..).zip(&program.definitions()[first_definition as usize..]);
        let definitions = later
            .filter(|(_, definition)| definition.origin.is_some())
            .take_while(|(_, definition)| definition.origin.is_some_and(is_inside));
        let has_code = items.clone().next().is_some();

        let mut rows: Vec<(u32, [String; 2])> = Vec::new();
        for (index, definition) in definitions
            .filter(|(_, definition)| !has_code || definition.kind == DefinitionKind::Label)
            .take(MOST_LINES + 1)
        {
            let text = match (definition.kind, program.value_of(index)) {
                (DefinitionKind::Label, _) => format!("{}:", program.name(definition.name)),
                (_, Value::Number(number)) => format!("{} = {}", program.name(definition.name), number_text(number)),
                _ => definition.origin.map_or("", |origin| program.text(origin)).to_owned(),
            };
            rows.push((definition.next_item, [text, String::new()]));
        }
        rows.extend(items.clone().take(MOST_LINES + 1).map(|item| (item, self.listing_row(item))));
        rows.sort_by_key(|(item, _)| *item);
        let mut rows: Vec<[String; 2]> = rows.into_iter().map(|(_, row)| row).collect();
        if rows.len() > MOST_LINES {
            rows.truncate(MOST_LINES);
            rows.push(["; and more".into(), String::new()]);
        }

        let sizes =
            items.filter_map(|item| self.item(item).instruction()).map(|id| program.instruction(id).bytes().len());
        let (count, bytes) = sizes.fold((0, 0), |(count, bytes), size| (count + 1, bytes + size));
        let is_first_of_many =
            opened.caller.is_some_and(|caller| program.frame(caller.frame).kind != amdgcn_assembler::FrameKind::File);
        let start = if is_first_of_many { "In its first run, expands" } else { "Expands" };
        let mut page = Page::of(match count {
            0 => format!("{start} to no instruction."),
            _ => format!(
                "{start} to {}, {}, on {}:",
                wording::count(count, "instruction"),
                wording::count(bytes, "byte"),
                program.target().processor()
            ),
        });
        page.listing(&rows);
        page
    }

    fn is_within(self, origin: Origin, frame: FrameId) -> bool {
        self.program.chain(origin).any(|link| link.frame == frame)
    }

    /// An item's text, and a comment with its words.
    pub(super) fn listing_row(self, index: u32) -> [String; 2] {
        let item = self.item(index);
        let comment = match item.instruction().map(|id| self.program.instruction(id)) {
            Some(instruction) if !instruction.has_unknown() => format!("; {}", words(&self.program.item_bytes(item))),
            None if item.kind == ItemKind::Gap => "; not assembled".into(),
            _ => String::new(),
        };
        [self.item_text(index), comment]
    }

    pub(crate) fn item_text(self, index: u32) -> String {
        match (self.run_of_item(index), self.item(index).kind) {
            (Some(run), _) => shown_text(&run),
            (_, ItemKind::Decoded(id)) => self.program.instruction(id).text(),
            _ => self.program.text(self.item(index).origin).to_owned(),
        }
    }
}
