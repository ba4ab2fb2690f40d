//! What the text under the cursor means.

mod expansion;
mod instruction;
mod kernel;
mod lit;
mod number;
mod symbol;
mod wait;
mod words;

use amdgcn_assembler::Location;
use amdgcn_syntax::{Span, TokenKind};

use super::directives::{directive_page, expression_word};
use super::line::SourceLine;
use super::navigation::Name;
use super::{Page, Point, View};
pub(super) use instruction::mnemonic_page;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// What it is about.
    pub location: Location,
    pub page: Page,
}

/// A page, and the part of the line that it is about.
type Answer = Option<(Span, Page)>;

impl<'a> View<'a> {
    pub fn hover(self, point: Point) -> Option<Hover> {
        if let Some(inline) = self.analysis.inline_asm() {
            return self.inline(inline).hover(point);
        } else if let Some(hover) = self.define_hover(point) {
            return Some(hover);
        }
        let line = self.line(point.line);
        let (span, page) = match line.token_at(point.column) {
            None => self.check_comment_hover(&line, point.column),
            Some(token) => words::byte_line_hover(&line, token, self.program.target())
                .or_else(|| self.is_assembly().then(|| self.code_hover(&line, token, point.column))?),
        }?;
        (!page.is_empty()).then_some(Hover { location: line.location(span), page })
    }

    /// Whether a hover at this place is about the line's mnemonic, directive or macro.
    pub fn is_operation(self, location: Location) -> bool {
        self.line(location.line).statement().start == location.span.start
    }

    fn code_hover(self, line: &SourceLine<'a>, token: usize, column: u32) -> Answer {
        let operand = || {
            let (span, about_operand) = (token > line.head).then(|| self.operand_hover(line, column))??;
            let mut page = self.register_page(line, column);
            page.append(about_operand);
            Some((span, page))
        };
        if let Some((name, mention)) = self.name_at(line, column) {
            let page = match name {
                Name::Macro(text) => self.macro_page(line, text),
                Name::Parameter(text, declaration) => Some(self.parameter_page(text, declaration)),
                Name::NumericLabel(definition) => Some(self.definition_page(definition)),
                Name::Symbol(text) => self.symbol_page(line, text, mention.is_definition),
            };
            if let Some(mut page) = page {
                page.append(self.resolution(line, column));
                page.append(self.register_page(line, column));
                return Some((mention.span, page));
            }
        }
        self.block_hover(line, token)
            .or_else(|| expression_word_hover(line, token))
            .or_else(|| (token == line.head).then(|| self.operation_hover(line))?)
            .or_else(operand)
            .or_else(|| {
                Some((line.tokens[token].span, self.register_page(line, column))).filter(|(_, page)| !page.is_empty())
            })
            .or_else(|| self.data_word_hover(line, token))
            .or_else(|| number::number_hover(line, token))
            .or_else(|| self.unassembled_word_hover(line, token))
    }

    fn operation_hover(self, line: &SourceLine<'a>) -> Answer {
        let page = match self.run(line) {
            Some(run) => self.run_page(line, &run),
            None if line.directive().is_some() => {
                let mut page = directive_page(line.operation())?;
                page.append(self.directive_result(line));
                page
            }
            None => mnemonic_page(line.operation(), self.program.target())?,
        };
        Some((line.tokens[line.head].span, page))
    }

    /// A modifier, value or register in a line that has an error.
    fn unassembled_word_hover(self, line: &SourceLine<'a>, token: usize) -> Answer {
        let (word, target) = (line.word(token), self.program.target());
        let is_operand = line.kind(token) == TokenKind::Identifier && line.directive().is_none();
        let page = is_operand.then(|| {
            crate::manual::describe_word(word, target).map(Page::of).or_else(|| mnemonic_page(word, target))
        })??;
        Some((line.tokens[token].span, page))
    }
}

fn expression_word_hover(line: &SourceLine, token: usize) -> Answer {
    let word = match (line.kind(token.checked_sub(1)?), line.kind(token + 1)) {
        (TokenKind::At, _) => format!("@{}", line.word(token)),
        (_, TokenKind::LeftParen) => format!("{}(", line.word(token)),
        _ => return None,
    };
    Some((line.tokens[token].span, Page::of(expression_word(&word)?)))
}
