//! Data words and lines of bytes, as the instructions that they encode.

use std::borrow::Cow;

use amdgcn_assembler::directive::Directive;
use amdgcn_assembler::{Item, ItemKind};
use amdgcn_isa::{Instruction, Target};
use amdgcn_syntax::{NoSymbols, Token, TokenKind, parse_integer};

use super::Answer;
use super::instruction::instruction_page;
use crate::line::{SourceLine, span_of};
use crate::run::Run;
use crate::{Page, View};

const WORD_BYTES: u32 = 4;
/// The longest instruction has this many words, and each may stand on a line of its own.
const MOST_WORDS: u32 = 5;
const MOST_LISTED: usize = 16;

impl<'a> View<'a> {
    /// What a directive comes to on this line: the instructions in its words, or its expansion.
    pub(super) fn directive_result(self, line: &SourceLine<'a>) -> Page {
        match line.directive() {
            Some(Directive::Repeat | Directive::ForEach | Directive::ForEachCharacter) => {
                self.expansion_page(line.number)
            }
            Some(Directive::Integers(_) | Directive::Fill) => {
                let decoded =
                    self.own_items(line.number).filter(|&item| matches!(self.item(item).kind, ItemKind::Decoded(_)));
                let mut page = Page::default();
                page.listing(&decoded.take(MOST_LISTED).map(|item| self.listing_row(item)).collect::<Vec<_>>());
                page
            }
            _ => Page::default(),
        }
    }

    /// The instruction that a word of a `.long` line is part of.
    pub(super) fn data_word_hover(self, line: &SourceLine<'a>, token: usize) -> Answer {
        let arguments = line.operands();
        let position = arguments.iter().position(|argument| argument.contains(&token))?;
        let mut word = position as u32 * words_in_value(line)?;
        // An instruction belongs to the line of its first word, which may be an earlier one.
        let mut first_line = line.number;
        while let Some(earlier) =
            first_line.checked_sub(1).filter(|_| line.number - first_line < MOST_WORDS).map(|number| self.line(number))
            && let Some(size) = words_in_value(&earlier).filter(|_| self.continues_on(earlier.number, first_line))
        {
            word += size * earlier.operands().len() as u32;
            first_line = earlier.number;
        }
        let first = self.own_items(first_line).next()?;
        let offset = self.item(first).place.offset + word * WORD_BYTES;
        let covering = self.program.items()[first as usize..]
            .iter()
            .take(word as usize + 1)
            .take_while(|item| item.place.offset <= offset)
            .last()?;
        let Item { kind: ItemKind::Decoded(id), .. } = covering else { return None };
        let page = decoded_page(self.program.instruction(*id), self.program.target().processor().name());
        Some((span_of(&line.tokens[arguments[position].clone()]), page))
    }

    /// Whether the first word of the line `next` is not the start of an item.
    fn continues_on(self, line: u32, next: u32) -> bool {
        let (Some(first), Some(following)) = (self.own_items(line).next(), self.own_items(next).next()) else {
            return self.own_items(next).next().is_none();
        };
        let line = self.line(line);
        let bytes = words_in_value(&line).unwrap_or(0) * line.operands().len() as u32 * WORD_BYTES;
        self.item(first).place.offset + bytes < self.item(following).place.offset
    }
}

fn words_in_value(line: &SourceLine) -> Option<u32> {
    match line.directive()? {
        Directive::Integers(size @ 4..) => Some(u32::from(size) / WORD_BYTES),
        _ => None,
    }
}

/// A line such as `0x00,0xc0,0x46,0xe4`, perhaps in brackets or after `.byte`.
pub(super) fn byte_line_hover(line: &SourceLine, token: usize, target: &Target) -> Answer {
    let first = line.head + usize::from(line.directive() == Some(Directive::Integers(1)));
    bytes_hover(
        line,
        line.tokens.get(first..).filter(|_| token >= first)?,
        line.tokens[token],
        target,
        target.processor().name(),
    )
}

/// The instruction that the byte `under` is part of.
pub(super) fn bytes_hover(line: &SourceLine, tokens: &[Token], under: Token, target: &Target, name: &str) -> Answer {
    let is_separator =
        |token: &&Token| matches!(token.kind, TokenKind::Comma | TokenKind::LeftBracket | TokenKind::RightBracket);
    let numbers: Vec<Token> = tokens.iter().filter(|token| !is_separator(token)).copied().collect();
    let byte = |token: &Token| {
        u8::try_from(parse_integer(token.span.text(line.text)).filter(|_| token.kind == TokenKind::Integer)?).ok()
    };
    let bytes: Vec<u8> = numbers.iter().map(byte).collect::<Option<_>>()?;
    let mut start = 0;
    while start + WORD_BYTES as usize <= bytes.len() {
        let instruction = Instruction::from_machine_code(&bytes[start..], target);
        let end = start + instruction.as_ref().map_or(WORD_BYTES as usize, |instruction| instruction.bytes().len());
        let span = span_of(numbers.get(start..end)?);
        if under.span.start < span.end || end == bytes.len() {
            let unknown = || Page::of(format!("These bytes start no instruction on {name}."));
            return Some((span, instruction.map_or_else(unknown, |instruction| decoded_page(&instruction, name))));
        }
        start = end;
    }
    None
}

fn decoded_page(instruction: &Instruction, target: &str) -> Page {
    let text = instruction.text();
    let as_decoded = || Run { instruction: Cow::Borrowed(instruction), text: &text, item: None };
    // Only an instruction that was read from text knows where its operands stand.
    let run = Run::on_the_spot(&text, instruction.target(), &mut NoSymbols).unwrap_or_else(as_decoded);
    instruction_page(&run, instruction, target, Page::default())
}
