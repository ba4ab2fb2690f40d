//! The names that a line mentions, read from its text, so that inactive branches and uncalled macros count too.

use std::cell::OnceCell;

use amdgcn_assembler::BlockKind;
use amdgcn_assembler::directive::Directive;
use amdgcn_isa::{OperandValue, is_register_name};
use amdgcn_syntax::{Span, TokenKind};

use super::View;
use super::line::{SourceLine, name_length};
use super::macros::declared_parameters;
use crate::manual::describe_word;

/// What the name of a kernel's descriptor ends in.
pub(super) const DESCRIPTOR_SUFFIX: &str = ".kd";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mention {
    /// The span of the name, without its quotes or its backslash.
    pub(super) span: Span,
    pub(super) kind: MentionKind,
    pub(super) is_definition: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MentionKind {
    /// A symbol, or a label that has a name.
    Symbol,
    /// `1:`, `1b` or `1f`.
    NumericLabel,
    Macro,
    Parameter,
    /// The `name` of `name=value` in a call.
    Keyword,
}

impl<'a> View<'a> {
    /// The names that a line mentions, from left to right.
    pub(super) fn mentions(self, line: &SourceLine<'a>) -> Vec<Mention> {
        let mut mentions = substituted_parameters(line);
        match self.block_around(line.number) {
            Some((BlockKind::Metadata | BlockKind::LegacyMetadata | BlockKind::PalMetadata, _)) => {
                mentions.extend(self.kernel_in_metadata(line));
            }
            block => self.add_mentions_in_code(line, block.is_some(), &mut mentions),
        }
        mentions.sort_by_key(|mention| mention.span.start);
        mentions
    }

    fn add_mentions_in_code(self, line: &SourceLine<'a>, is_field: bool, mentions: &mut Vec<Mention>) {
        use Directive::*;
        let is_call = self.called_macro(line).is_some();
        let directive = line.directive().filter(|_| !is_call);
        let parameters = declared_parameters(line);
        let takes_text = matches!(
            directive,
            Some(Strings { .. } | Include | IncludeBytes | Error | Warning | Target | Ignored | Base64 | Annotation(_))
        );
        let has_arguments = is_call || matches!(directive, Some(ForEach | Macro));
        let keywords = OnceCell::new();
        let mut brackets = 0;
        for (index, token) in line.tokens.iter().enumerate() {
            brackets +=
                i32::from(token.kind == TokenKind::LeftBracket) - i32::from(token.kind == TokenKind::RightBracket);
            let span = match token.kind {
                TokenKind::Identifier => token.span,
                TokenKind::String if !takes_text => Span { start: token.span.start + 1, end: token.span.end - 1 },
                TokenKind::Integer => {
                    mentions.extend(numeric_label(line, index));
                    continue;
                }
                _ => continue,
            };
            let (name, next) = (span.text(line.text), line.kind(index + 1));
            let is_first_argument = index == line.head + 1;
            let (kind, is_definition) = match directive {
                _ if index < line.head => (MentionKind::Symbol, true),
                _ if index == line.head && is_field => continue,
                _ if index == line.head && next == TokenKind::Equal => (MentionKind::Symbol, true),
                _ if index == line.head && is_call => (MentionKind::Macro, false),
                _ if index == line.head => continue,
                Some(Macro | PurgeMacro) if is_first_argument => (MentionKind::Macro, directive == Some(Macro)),
                Some(Set | SetOnce | Common | LocalDataShare) if is_first_argument => (MentionKind::Symbol, true),
                Some(Section | PushSection) if is_first_argument => continue,
                _ if parameters.binary_search_by_key(&span.start, |name| name.start).is_ok() => {
                    (MentionKind::Parameter, true)
                }
                Some(Macro) if line.kind(index - 1) == TokenKind::Colon => continue,
                _ if is_call && next == TokenKind::Equal => (MentionKind::Keyword, false),
                _ if self.program.definitions_of(name).is_empty() && self.macros_named(name).next().is_some() => {
                    (MentionKind::Macro, false)
                }
                _ if token.kind == TokenKind::String
                    && name_length(name) < name.len()
                    && self.program.definitions_of(name).is_empty() =>
                {
                    mentions.extend(self.symbols_in_quoted_argument(line, span).filter(|_| has_arguments));
                    continue;
                }
                _ if has_arguments && next == TokenKind::Colon && self.starts_range(name) => {
                    (MentionKind::Symbol, false)
                }
                _ if self.is_syntax(line, index, brackets > 0, &keywords) => continue,
                _ => (MentionKind::Symbol, false),
            };
            let span = if is_definition { span } else { self.without_descriptor_suffix(line, span) };
            mentions.push(Mention { span, kind, is_definition });
        }
    }

    /// Whether `name:` in a macro's argument is the start of a range, as in `base:base+1`, and no modifier.
    fn starts_range(self, name: &str) -> bool {
        !self.program.definitions_of(name).is_empty() && describe_word(name, self.program.target()).is_none()
    }

    /// The spans of the instruction's modifiers and of `off`. They keep their meaning even if a symbol has the same
    /// name.
    fn keyword_spans(self, line: &SourceLine<'a>) -> Vec<Span> {
        let Some(run) = self.own_items(line.number).next().and_then(|item| self.run_of_item(item)) else {
            return Vec::new();
        };
        let operands = run.instruction.operands().iter();
        let keywords = operands.filter(|operand| operand.is_modifier() || operand.value == OperandValue::Off);
        keywords.filter_map(|operand| run.written_span(line, operand.span)).collect()
    }

    /// Whether a word after the operation is a register, a modifier, a function or a specifier, whatever symbols exist.
    fn is_syntax(
        self,
        line: &SourceLine<'a>,
        index: usize,
        is_in_brackets: bool,
        keywords: &OnceCell<Vec<Span>>,
    ) -> bool {
        let (word, next) = (line.word(index), line.kind(index + 1));
        let is_operand = line.directive().is_none() && !line.operation().is_empty();
        let is_flag = || keywords.get_or_init(|| self.keyword_spans(line)).contains(&line.tokens[index].span);
        let is_register = is_register_name(word) && (!is_range_prefix(word) || next == TokenKind::LeftBracket);
        line.kind(index - 1) == TokenKind::At
            || line.kind(index - 1) == TokenKind::Integer
                && line.tokens[index - 1].span.end == line.tokens[index].span.start
            || next == TokenKind::LeftParen && line.tokens[index].span.end == line.tokens[index + 1].span.start
            || next == TokenKind::Colon && !is_in_brackets
            || is_register && (next == TokenKind::LeftBracket || is_operand && !is_in_brackets)
            || is_operand && !is_in_brackets && !self.program.definitions_of(word).is_empty() && is_flag()
    }

    /// A call may quote an argument that has spaces or commas, as in `"base + 1"`.
    fn symbols_in_quoted_argument(self, line: &SourceLine<'a>, inside: Span) -> impl Iterator<Item = Mention> {
        let text = inside.text(line.text);
        let tokens = amdgcn_assembler::tokens_of(text).into_iter();
        let symbols = tokens.filter(move |token| {
            token.kind == TokenKind::Identifier && !self.program.definitions_of(token.span.text(text)).is_empty()
        });
        symbols.map(move |token| Mention {
            span: Span { start: inside.start + token.span.start, end: inside.start + token.span.end },
            kind: MentionKind::Symbol,
            is_definition: false,
        })
    }

    /// `name.kd` is a mention of the kernel `name`.
    fn without_descriptor_suffix(self, line: &SourceLine, span: Span) -> Span {
        let kernel =
            span.text(line.text).strip_suffix(DESCRIPTOR_SUFFIX).filter(|name| self.program.label(name).is_some());
        kernel.map_or(span, |name| Span { end: span.start + name.len() as u32, ..span })
    }

    fn kernel_in_metadata(self, line: &SourceLine) -> Option<Mention> {
        let (key, value) = line.text.split_once(':')?;
        let value = value.trim_start_matches([' ', '\t', '"', '\'']);
        let start = line.text.len() - value.len();
        let span = self.without_descriptor_suffix(line, Span::new(start, start + name_length(value)));
        let is_naming =
            matches!(key.trim_start_matches([' ', '\t', '-', '{']), ".name" | ".symbol" | "Name" | "SymbolName");
        let first = self.program.definitions_of(span.text(line.text)).first()?;
        let mention = Mention { span, kind: MentionKind::Symbol, is_definition: false };
        (is_naming && self.function_labels().binary_search(first).is_ok()).then_some(mention)
    }
}

/// `v` alone is a symbol, and `v[` starts a register.
pub(super) fn is_range_prefix(word: &str) -> bool {
    matches!(word, "v" | "s" | "a" | "acc" | "ttmp")
}

/// Each `\name`, also inside strings.
fn substituted_parameters(line: &SourceLine) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for token in line.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Backslash | TokenKind::String)) {
        let text = token.span.text(line.text);
        for (backslash, _) in text.match_indices('\\') {
            let start = token.span.start as usize + backslash + 1;
            let span = Span::new(start, start + name_length(&text[backslash + 1..]));
            mentions.extend((!span.is_empty()).then_some(Mention {
                span,
                kind: MentionKind::Parameter,
                is_definition: false,
            }));
        }
    }
    mentions
}

fn numeric_label(line: &SourceLine, index: usize) -> Option<Mention> {
    let (span, is_definition) = (line.tokens[index].span, index < line.head);
    let direction = line
        .tokens
        .get(index + 1)
        .filter(|next| next.span.start == span.end && matches!(next.span.text(line.text), "b" | "f"));
    let span = if is_definition { span } else { span.to(direction?.span) };
    Some(Mention { span, kind: MentionKind::NumericLabel, is_definition })
}
