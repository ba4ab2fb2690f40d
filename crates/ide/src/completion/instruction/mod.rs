//! Completion inside one instruction, which may be half typed.

mod calls;
mod modifiers;
mod operands;
#[cfg(test)]
mod tests;

use crate::manual::describe_word;
use amdgcn_isa::ParsedLine;
use amdgcn_isa::Target;
use amdgcn_isa::form::Form;
use amdgcn_isa::partial::{self, Lenient};
use amdgcn_isa::trial::Trial;
use amdgcn_syntax::{Scope, Span, Token, TokenKind};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Completions {
    /// The text that an item replaces.
    pub(crate) span: Span,
    /// In the order in which to show them.
    pub(crate) items: Vec<Completion>,
    /// Whether symbols and labels may stand here too.
    pub(crate) takes_expression: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Completion {
    /// The label is also the text that is inserted, such as `offset:` or `hwreg(`.
    pub(crate) label: String,
    /// What to insert instead where the editor takes snippets, with `${1:placeholders}`.
    pub(crate) snippet: Option<String>,
    pub(crate) kind: CompletionKind,
    pub(crate) description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CompletionKind {
    Mnemonic,
    Modifier,
    Value,
    Register,
    /// A name that parentheses follow.
    Function,
}

/// What may stand at the byte offset `cursor`. `tokens` start at the mnemonic, for which nothing is offered.
pub(crate) fn complete(
    text: &str,
    tokens: &[Token],
    cursor: u32,
    target: &Target,
    scope: &mut dyn Scope,
) -> Completions {
    let word = word_at(tokens, cursor);
    let before = &tokens[..tokens.partition_point(|token| token.span.end <= word.start)];
    let mut site = Site { text, tokens, before, word, target, scope: Lenient(scope) };
    site.complete().unwrap_or(Completions { span: word, ..Completions::default() })
}

/// The span of the name or number that is being typed. It may have several tokens, as `2D` has.
fn word_at(tokens: &[Token], cursor: u32) -> Span {
    let is_wordy = |token: &Token| matches!(token.kind, TokenKind::Identifier | TokenKind::Integer | TokenKind::Real);
    let words = tokens.chunk_by(|left, right| is_wordy(left) && is_wordy(right) && left.span.end == right.span.start);
    let mut spans = words.filter(|word| is_wordy(&word[0])).map(|word| word[0].span.to(word[word.len() - 1].span));
    spans.find(|span| span.start < cursor && cursor <= span.end).unwrap_or(Span { start: cursor, end: cursor })
}

/// The place where the cursor is.
struct Site<'a> {
    text: &'a str,
    tokens: &'a [Token],
    /// The tokens that precede `word`.
    before: &'a [Token],
    word: Span,
    target: &'a Target,
    scope: Lenient<'a>,
}

impl<'a> Site<'a> {
    fn complete(&mut self) -> Option<Completions> {
        use TokenKind::*;
        let previous = *self.before.last().filter(|_| self.tokens.len() <= partial::MOST_TOKENS)?;
        if matches!(previous.kind, RightParen | RightBracket) && previous.span.end == self.word.start {
            return None;
        }
        let start = self.operand_start();
        if let Some(&open) = partial::unclosed(&self.before[..start]).last() {
            return self.inside(open);
        }
        if let Some(counters) = self.counters() {
            return Some(counters);
        }
        match self.before[..start] {
            [.., Token { kind: Colon, .. }, Token { kind: Colon, .. }] => self.second_halves(start - 2),
            [.., Token { kind: Identifier, .. }, Token { kind: Colon, .. }] => self.modifier_values(start - 2),
            [.., Token { kind: Comma | Identifier | Integer | Real | RightParen | RightBracket | Pipe, .. }] => {
                self.next_item(start)
            }
            _ => Some(self.expression()),
        }
    }

    /// The index of the first of the source modifiers, such as `-|` or `abs(`, that lead up to the word.
    fn operand_start(&self) -> usize {
        let mut start = self.before.len();
        loop {
            start -= match &self.before[..start] {
                [_, .., last] if matches!(last.kind, TokenKind::Minus | TokenKind::Pipe) => 1,
                [_, .., name, Token { kind: TokenKind::LeftParen, .. }]
                    if matches!(name.span.text(self.text), "abs" | "neg" | "sext") =>
                {
                    2
                }
                [_] | [.., Token { kind: TokenKind::Comma, .. }] => return start,
                _ => return self.before.len(),
            };
        }
    }

    fn inside(&mut self, open: usize) -> Option<Completions> {
        let lead = self.before[open.checked_sub(1)?];
        match (lead.kind, self.before[open].kind) {
            (TokenKind::Identifier, TokenKind::LeftParen) => self.arguments(open),
            (TokenKind::Colon, TokenKind::LeftBracket) if self.text_of(open.checked_sub(2)?) == "format" => {
                self.format_names(open)
            }
            (TokenKind::Comma, TokenKind::LeftBracket) => Some(self.list_entry()),
            _ => Some(self.expression()),
        }
    }

    /// An operand or a modifier that starts with the token at `start`.
    fn next_item(&mut self, start: usize) -> Option<Completions> {
        let (line, forms) = self.read(start)?;
        let is_bare = start == self.before.len();
        let modifiers = if is_bare { self.modifiers(&line, &forms) } else { self.offer(Vec::new()) };
        if !modifiers.items.is_empty() && start > 1 && self.before[start - 1].kind != TokenKind::Comma {
            return Some(modifiers);
        }
        let mut operands = self.operands(start, &line, &forms);
        operands.items.extend(modifiers.items);
        Some(operands)
    }

    /// The line up to the token at `end`, and the forms that it fits best.
    fn read(&mut self, end: usize) -> Option<(ParsedLine<'a>, Vec<Form>)> {
        let line = partial::read(self.text, &self.tokens[..end], self.target, &mut self.scope)?;
        let forms = partial::nearest_forms(&line);
        Some((line, forms))
    }

    /// Tries candidates for the item that starts with the token at `start`. `neutral` is a text for that place that breaks no rule.
    fn trial(&mut self, start: usize, neutral: &str) -> Trial<'_, 'a> {
        let from = self.before.get(start).map_or(self.word.start, |token| token.span.start);
        let end = partial::item_end(self.tokens, start, self.word.end.saturating_sub(1).max(from.saturating_sub(1)));
        let last = self.tokens[self.tokens.len() - 1].span;
        let head = Span { start: self.tokens[0].span.start, end: from }.text(self.text);
        let tail = self.tokens.get(end).map_or("", |token| token.span.to(last).text(self.text));
        Trial::new((head, tail), neutral, self.target, &mut self.scope)
    }

    fn text_of(&self, token: usize) -> &'a str {
        self.tokens.get(token).map_or("", |token| token.span.text(self.text))
    }

    /// Whether the line has this word anywhere but at the cursor.
    fn has_word(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.span != self.word && token.span.text(self.text) == word)
    }

    fn offer(&self, items: Vec<Completion>) -> Completions {
        Completions { span: self.word, items, takes_expression: false }
    }

    fn expression(&self) -> Completions {
        Completions { takes_expression: true, ..self.offer(Vec::new()) }
    }

    /// An item for a name that has a description of its own.
    fn named(&self, kind: CompletionKind, name: &str) -> Completion {
        Completion::new(kind, name, describe_word(name, self.target).unwrap_or_default())
    }

    /// The closing bracket is left to the user. An editor types over one only if it has inserted that one itself.
    fn function(&self, name: &str) -> Completion {
        Completion { label: format!("{name}("), ..self.named(CompletionKind::Function, name) }
    }
}

impl Completion {
    fn new(kind: CompletionKind, label: impl Into<String>, description: impl Into<String>) -> Completion {
        Completion { label: label.into(), snippet: None, kind, description: description.into() }
    }
}

/// Keeps the first item with each label.
fn distinct(items: impl IntoIterator<Item = Completion>) -> Vec<Completion> {
    let mut labels = std::collections::HashSet::new();
    items.into_iter().filter(|item| labels.insert(item.label.clone())).collect()
}
