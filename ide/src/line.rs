//! One line as it is written, whether or not it is ever assembled.

use std::ops::Range;

use amdgcn_assembler::directive::Directive;
use amdgcn_assembler::{FileId, Location};
use amdgcn_syntax::{LexState, Span, Token, TokenKind, lex_line};

pub(super) struct SourceLine<'a> {
    pub(super) file: FileId,
    pub(super) number: u32,
    pub(super) text: &'a str,
    /// A word with a substitution in it, such as `loop_\@`, is one token of the kind `Backslash`.
    pub(super) tokens: Vec<Token>,
    /// The index of the first token after the labels.
    pub(super) head: usize,
    pub(super) state: LexState,
}

impl<'a> SourceLine<'a> {
    pub(super) fn new(file: FileId, number: u32, text: &'a str, state: LexState) -> SourceLine<'a> {
        let mut tokens = Vec::with_capacity(16);
        lex_line(text, state, &mut tokens);
        if text.contains('\\') {
            tokens = glue_substitutions(text, &tokens);
        }
        let is_label = |pair: &&[Token]| is_word(pair[0].kind) && pair[1].kind == TokenKind::Colon;
        let head = 2 * tokens.chunks_exact(2).take_while(is_label).count();
        SourceLine { file, number, text, tokens, head, state }
    }

    pub(super) fn location(&self, span: Span) -> Location {
        Location { file: self.file, line: self.number, span }
    }

    pub(super) fn kind(&self, index: usize) -> TokenKind {
        self.tokens.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    pub(super) fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.span.text(self.text))
    }

    /// The mnemonic, directive or macro. An assignment has none.
    pub(super) fn operation(&self) -> &'a str {
        if self.kind(self.head + 1) == TokenKind::Equal { "" } else { self.word(self.head) }
    }

    pub(super) fn directive(&self) -> Option<Directive> {
        Some(self.operation()).filter(|word| word.starts_with('.')).map(Directive::named)
    }

    /// Without labels and the comment.
    pub(super) fn statement(&self) -> Span {
        span_of(&self.tokens[self.head..])
    }

    /// The statement, with any white space up to a column after its start, and that column's offset into it.
    pub(super) fn statement_up_to(&self, column: u32) -> (&'a str, u32) {
        let Span { start, end } = self.statement();
        (Span { start, end: end.max(column) }.text(self.text), column - start)
    }

    /// The token under a column, or a word that ends there.
    pub(super) fn token_at(&self, column: u32) -> Option<usize> {
        let next = self.tokens.partition_point(|token| token.span.end <= column);
        let under = self.tokens.get(next).filter(|token| token.span.start <= column);
        let ending =
            next.checked_sub(1).filter(|&last| self.tokens[last].span.end == column && is_word(self.kind(last)));
        match under {
            Some(token) if is_word(token.kind) => Some(next),
            _ => ending.or(under.map(|_| next)),
        }
    }

    /// Whether what is typed at this column lands in a comment.
    pub(super) fn is_in_comment(&self, column: u32) -> bool {
        let probe = format!("{} x", self.text.get(..column as usize).unwrap_or(self.text));
        let mut tokens = Vec::new();
        lex_line(&probe, self.state, &mut tokens);
        tokens.last().is_none_or(|token| token.span.end as usize != probe.len())
    }

    /// The words of the comment that follows the code.
    pub(super) fn comment(&self) -> &'a str {
        let after = &self.text[self.tokens.last().map_or(0, |token| token.span.end as usize)..];
        let words = after.trim_start_matches(['\u{feff}', ' ', '\t', ';', '#', '/', '*']);
        words.trim_end().trim_end_matches("*/").trim_end()
    }

    /// The tokens of each argument after the operation.
    pub(super) fn arguments(&self) -> Vec<Range<usize>> {
        split_arguments(&self.tokens, self.head + 1)
    }
}

pub(super) fn span_of(tokens: &[Token]) -> Span {
    tokens.first().zip(tokens.last()).map_or(Span::default(), |(first, last)| first.span.to(last.span))
}

/// Also at its end, where a cursor stands after typing it.
pub(super) fn touches(span: Span, column: u32) -> bool {
    (span.start..=span.end).contains(&column)
}

pub(super) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '$')
}

/// The length of the name that `text` starts with.
pub(super) fn name_length(text: &str) -> usize {
    text.find(|character| !is_name_character(character)).unwrap_or(text.len())
}

fn is_word(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, Identifier | Integer | Real | String | Backslash)
}

/// Splits from the token `first` on at commas, and at white space between two terms. An omitted argument is empty.
pub(super) fn split_arguments(tokens: &[Token], first: usize) -> Vec<Range<usize>> {
    use TokenKind::*;
    let mut arguments = Vec::new();
    let (mut start, mut depth) = (first, 0u32);
    for index in first..tokens.len() {
        let (previous, token) = (tokens[index.saturating_sub(1)], tokens[index]);
        let follows_term = is_word(previous.kind) || matches!(previous.kind, RightParen | RightBracket);
        if depth == 0 && token.kind == Comma {
            arguments.push(start..index);
            start = index + 1;
        } else if depth == 0
            && index > start
            && follows_term
            && is_word(token.kind)
            && previous.span.end < token.span.start
        {
            arguments.push(start..index);
            start = index;
        }
        depth = (depth + u32::from(matches!(token.kind, LeftParen | LeftBracket)))
            .saturating_sub(u32::from(matches!(token.kind, RightParen | RightBracket)));
    }
    arguments.extend((start < tokens.len()).then_some(start..tokens.len()));
    arguments
}

fn glue_substitutions(text: &str, tokens: &[Token]) -> Vec<Token> {
    let mut glued: Vec<Token> = Vec::with_capacity(tokens.len());
    for &token in tokens {
        let end = glued.last().map_or(0, |last| last.span.end);
        if token.span.start < end {
            continue;
        } else if token.kind != TokenKind::Backslash {
            glued.push(token);
            continue;
        }
        let is_start = |last: &mut Token| {
            end == token.span.start && matches!(last.kind, TokenKind::Identifier | TokenKind::Integer)
        };
        let start = glued.pop_if(is_start).unwrap_or(token).span.start;
        let mut rest = &text[token.span.start as usize..];
        while let Some(after) = ["\\()", "\\@", "\\+", "\\"].iter().find_map(|mark| rest.strip_prefix(mark)) {
            rest = &after[name_length(after)..];
        }
        glued.push(Token { kind: TokenKind::Backslash, span: Span::new(start as usize, text.len() - rest.len()) });
    }
    glued
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str) -> SourceLine<'_> {
        SourceLine::new(FileId::MAIN, 0, text, LexState::Code)
    }

    #[test]
    fn a_pasted_word_is_one_token() {
        let line = line(r"top_\@: v_add_\type\()_e32 v[\a + 1], v1 \b glc ; why");
        let arguments: Vec<_> =
            line.arguments().into_iter().map(|tokens| span_of(&line.tokens[tokens]).text(line.text)).collect();
        assert_eq!((line.operation(), line.comment()), (r"v_add_\type\()_e32", "why"));
        assert_eq!(arguments, [r"v[\a + 1]", "v1", r"\b", "glc"]);
    }

    #[test]
    fn comments_are_told_from_strings() {
        let line = line("a /* b */ \";\" ; c");
        assert_eq!([1, 5, 9, 12, 16].map(|column| line.is_in_comment(column)), [false, true, false, false, true]);
    }
}
