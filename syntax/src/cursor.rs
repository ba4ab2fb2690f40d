//! A position in the tokens of one statement.

use crate::{Span, Token, TokenKind};

#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    text: &'a str,
    tokens: &'a [Token],
    position: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(text: &'a str, tokens: &'a [Token]) -> Cursor<'a> {
        Cursor { text, tokens, position: 0 }
    }

    /// The token `distance` places ahead; past the last one, an empty `End` token.
    #[inline]
    pub fn ahead(&self, distance: usize) -> Token {
        self.tokens.get(self.position + distance).copied().unwrap_or_else(|| {
            let end = self.tokens.last().map_or(0, |token| token.span.end);
            Token { kind: TokenKind::End, span: Span { start: end, end } }
        })
    }

    #[inline]
    pub fn peek(&self) -> Token {
        self.ahead(0)
    }

    #[inline]
    pub fn at(&self, kind: TokenKind) -> bool {
        self.peek().kind == kind
    }

    #[inline]
    pub fn at_end(&self) -> bool {
        self.position >= self.tokens.len()
    }

    #[inline]
    pub fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position = (self.position + 1).min(self.tokens.len());
        token
    }

    /// Passes the next token if it is of this kind.
    #[inline]
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind) && !self.at_end();
        self.position += usize::from(found);
        found
    }

    #[inline]
    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    #[inline]
    pub fn text_of(&self, span: Span) -> &'a str {
        span.text(self.text)
    }

    /// The next token's text if it is an identifier.
    #[inline]
    pub fn identifier(&self) -> Option<&'a str> {
        let token = self.peek();
        (token.kind == TokenKind::Identifier).then(|| self.text_of(token.span))
    }

    /// From `start` to the end of the last token passed.
    #[inline]
    pub fn span_from(&self, start: Span) -> Span {
        self.position.checked_sub(1).map_or(start, |last| start.to(self.tokens[last].span))
    }

    /// The tokens not yet passed.
    pub fn rest(&self) -> &'a [Token] {
        &self.tokens[self.position..]
    }
}
