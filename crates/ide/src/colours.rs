//! Semantic colours: what a grammar cannot tell from one line.

use std::ops::Range;

use amdgcn_assembler::{BlockKind, DefinitionKind, Location};
use amdgcn_syntax::{Span, TokenKind};

use super::View;
use super::line::SourceLine;
use super::mentions::{Mention, MentionKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Mnemonic,
    Directive,
    Register,
    /// A modifier of an instruction, or a field of a descriptor.
    Modifier,
    Label,
    Symbol,
    Macro,
    Parameter,
    /// A whole line of a branch that is not taken.
    Inactive,
}

impl<'a> View<'a> {
    /// The coloured spans of these lines, in order and without overlap.
    pub fn colours(self, lines: Range<u32>) -> Vec<(Location, Colour)> {
        if let Some(inline) = self.analysis.inline_asm() {
            return self.inline(inline).colours(lines);
        }
        let mut inactive: Vec<Range<u32>> = self.program.inactive_lines(self.file).collect();
        inactive.sort_by_key(|lines| lines.start);
        let mut inactive = inactive.into_iter().peekable();
        let mut colours = Vec::new();
        for line in lines.filter(|&number| !self.is_overlong(number)).map_while(|number| self.assembly_line(number)) {
            while inactive.next_if(|lines| lines.end <= line.number).is_some() {}
            let spans = match inactive.peek().is_some_and(|lines| lines.contains(&line.number)) {
                true => {
                    vec![(Span::new(line.text.len() - line.text.trim_start().len(), line.text.len()), Colour::Inactive)]
                }
                false => self.line_colours(&line),
            };
            colours.extend(
                spans
                    .into_iter()
                    .filter(|(span, _)| !span.is_empty())
                    .map(|(span, colour)| (line.location(span), colour)),
            );
        }
        colours
    }

    fn line_colours(self, line: &SourceLine<'a>) -> Vec<(Span, Colour)> {
        let mentions = self.mentions(line);
        let mut colours: Vec<_> =
            mentions.iter().filter_map(|mention| Some((mention.span, self.name_colour(line, mention)?))).collect();
        let block = self.block_around(line.number).map(|(kind, _)| kind);
        let is_instruction = block.is_none() && self.is_instruction(line);
        let mut named = mentions.iter().map(|mention| mention.span).peekable();
        for (index, token) in line.tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Identifier) {
            while named.next_if(|span| span.start < token.span.start).is_some() {}
            let is_free = named.peek().is_none_or(|span| span.start >= token.span.end);
            let colour = match block {
                _ if !is_free => continue,
                Some(BlockKind::Descriptor | BlockKind::KernelCode) if index == 0 => Colour::Modifier,
                Some(_) => continue,
                None if index == line.head && is_instruction => Colour::Mnemonic,
                None if index == line.head && line.directive().is_some() => Colour::Directive,
                None if amdgcn_isa::is_register_name(line.word(index)) => Colour::Register,
                None if is_instruction && line.kind(index + 1) == TokenKind::Colon => Colour::Modifier,
                None => continue,
            };
            colours.push((token.span, colour));
        }
        for name in self.define_spans(line.number) {
            colours.retain(|(span, _)| span.end <= name.start || name.end <= span.start);
            colours.push((name, Colour::Macro));
        }
        colours.sort_by_key(|(span, _)| span.start);
        colours
    }

    /// A name that is not defined keeps the grammar's colour.
    fn name_colour(self, line: &SourceLine<'a>, mention: &Mention) -> Option<Colour> {
        let text = mention.span.text(line.text);
        Some(match mention.kind {
            MentionKind::NumericLabel => Colour::Label,
            MentionKind::Macro => Colour::Macro,
            // In a string, `\n` is more likely a line break than a macro's parameter called `n`.
            MentionKind::Parameter
                if line.token_at(mention.span.start).is_some_and(|token| line.kind(token) == TokenKind::String) =>
            {
                return None;
            }
            MentionKind::Parameter | MentionKind::Keyword => Colour::Parameter,
            MentionKind::Symbol => {
                match self.program.definitions()[*self.program.definitions_of(text).first()? as usize].kind {
                    DefinitionKind::Label => Colour::Label,
                    _ => Colour::Symbol,
                }
            }
        })
    }
}
