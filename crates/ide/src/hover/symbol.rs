//! Symbols and labels.

use amdgcn_assembler::{DefinitionKind, Location};
use amdgcn_syntax::Value;

use super::number::number_text;
use crate::directives::predefined_symbol;
use crate::line::SourceLine;
use crate::page::code;
use crate::{Page, View};

/// A comment above a definition is read up to this many lines.
const LONGEST_COMMENT: usize = 12;

impl<'a> View<'a> {
    pub(super) fn symbol_page(self, line: &SourceLine<'a>, name: &str, is_definition: bool) -> Option<Page> {
        let program = self.program;
        let is_here = |&index: &u32| {
            program.definitions()[index as usize].origin.is_some_and(|origin| self.is_on_line(origin, line.number))
        };
        let own = is_definition.then(|| program.definitions_of(name).iter().copied().find(is_here)).flatten();
        let mut page = self.definition_page(own.or_else(|| program.binding(name, self.lookup_origin(line.number)))?);
        let mut bindings = self
            .own_items(line.number)
            .map(|item| program.binding(name, self.item(item).origin).map(|index| program.value_of(index)));
        if bindings.next().is_some_and(|first| bindings.any(|other| other != first)) {
            page.prose("That is in this line's first run. Later runs see other values.");
        }
        Some(page)
    }

    pub(super) fn definition_page(self, index: u32) -> Page {
        let definition = &self.program.definitions()[index as usize];
        let name = self.program.name(definition.name);
        let mut page = Page::default();
        page.source(&match (definition.kind, self.program.value_of(index)) {
            (DefinitionKind::Label, _) => format!("{name}:"),
            (_, Value::Number(number)) => format!("{name} = {}", number_text(number)),
            _ => name.to_owned(),
        });
        page.append(self.kernel_page(name));
        let value = match self.program.value_of(index) {
            Value::Address { base, offset } => self
                .program
                .sections()
                .get(base as usize)
                .map(|section| format!("At {offset:#x} in {}. ", code(&section.name))),
            Value::Deferred => Some("The linker settles its value. ".into()),
            Value::Unknown => Some("Its value is not known. ".into()),
            Value::Number(_) => None,
        };
        let location = self.definition_location(index);
        let source = match (location, definition.origin) {
            (Some(location), Some(origin)) if definition.kind == DefinitionKind::Assignment => {
                format!(
                    "Set on {} by {}.",
                    self.describe_line(location.file, location.line),
                    code(self.program.text(origin))
                )
            }
            (Some(location), _) => format!("Defined on {}.", self.describe_line(location.file, location.line)),
            _ if definition.kind == DefinitionKind::Build => "Defined by the build.".into(),
            _ => "Defined by the assembler.".into(),
        };
        page.prose(value.unwrap_or_default() + &source);
        page.append(self.definition_comment(index));
        page
    }

    pub(crate) fn definition_comment(self, index: u32) -> Page {
        let name = self.program.name(self.program.definitions()[index as usize].name);
        match self.definition_location(index) {
            Some(location) => self.comment_at(location),
            None => Page::of(predefined_symbol(name).unwrap_or_default()),
        }
    }

    /// The comment at the end of a definition's line, or else the comment lines just above it.
    pub(super) fn comment_at(self, location: Location) -> Page {
        let view = self.in_file(location.file);
        let mut lines = vec![view.line(location.line)];
        if lines[0].comment().is_empty() {
            let above = (0..location.line).rev().map(|number| view.line(number));
            let comments = above.take_while(|line| line.tokens.is_empty() && !line.text.trim().is_empty());
            lines = comments.take(LONGEST_COMMENT).collect();
        }
        // A line of dashes or stars is only decoration.
        lines.retain(|line| line.comment().contains(char::is_alphanumeric));
        let mut page = Page::default();
        if let Some(margin) = lines.iter().map(|line| line.comment_words().start).min() {
            // Lists and tables keep their shape if each line keeps its indentation.
            let indented =
                |line: &SourceLine| " ".repeat((line.comment_words().start - margin) as usize) + line.comment();
            page.quote(&lines.iter().rev().map(indented).collect::<Vec<_>>().join("\n"));
        }
        page
    }
}
