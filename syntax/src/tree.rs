//! One line as it is written, with nothing left out: labels, an operation, operands, comments and white space.

use std::ops::Range;

use crate::lexer::{BYTE_ORDER_MARK, Comment, lex_with_comments};
use crate::substitution::pasted_length;
use crate::{Cursor, LexState, Span, Token, TokenKind};

#[derive(Clone, Debug)]
pub struct LineTree<'a> {
    pub text: &'a str,
    /// The code. A word with a substitution in it, such as `loop_\@`, is one token of the kind `Backslash`.
    pub tokens: Vec<Token>,
    /// The index of the first token after the labels, each of which is a word and a colon.
    pub head: usize,
    pub comments: Vec<Comment>,
    pub start_state: LexState,
    /// The state that the next line starts in.
    pub end_state: LexState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    Token(TokenKind),
    Comment,
    Space,
    ByteOrderMark,
}

/// A leaf of the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub kind: PieceKind,
    pub span: Span,
}

impl<'a> LineTree<'a> {
    /// Any text parses. `text` has no line break.
    pub fn parse(text: &'a str, start_state: LexState) -> LineTree<'a> {
        let (mut tokens, mut comments) = (Vec::with_capacity(16), Vec::new());
        let end_state = lex_with_comments(text, start_state, &mut tokens, |comment| comments.push(comment));
        if tokens.iter().any(|token| token.kind == TokenKind::Backslash) {
            tokens = glue_substitutions(text, &tokens);
        }
        let is_label = |pair: &&[Token]| is_word(pair[0].kind) && pair[1].kind == TokenKind::Colon;
        let head = 2 * tokens.chunks_exact(2).take_while(is_label).count();
        LineTree { text, tokens, head, comments, start_state, end_state }
    }

    /// The line's pieces in order. Joined, their texts are the line.
    pub fn pieces(&self) -> Vec<Piece> {
        let has_mark = self.text.starts_with(BYTE_ORDER_MARK);
        let mark = has_mark.then_some((PieceKind::ByteOrderMark, Span::new(0, BYTE_ORDER_MARK.len())));
        let tokens = self.tokens.iter().map(|token| (PieceKind::Token(token.kind), token.span));
        let comments = self.comments.iter().map(|comment| (PieceKind::Comment, comment.span));
        let mut solid: Vec<_> = mark.into_iter().chain(tokens).chain(comments).collect();
        solid.sort_by_key(|(_, span)| span.start);
        let (mut pieces, mut position) = (Vec::with_capacity(2 * solid.len() + 1), 0);
        for (kind, span) in solid {
            pieces.push(Piece { kind: PieceKind::Space, span: Span { start: position, end: span.start } });
            pieces.push(Piece { kind, span });
            position = span.end;
        }
        pieces.push(Piece { kind: PieceKind::Space, span: Span::new(position as usize, self.text.len()) });
        pieces.retain(|piece| !piece.span.is_empty());
        pieces
    }

    /// `End` past the last token.
    pub fn kind(&self, index: usize) -> TokenKind {
        self.tokens.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    /// Empty past the last token.
    pub fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.span.text(self.text))
    }

    /// The names of the line's labels, without their colons.
    pub fn labels(&self) -> impl Iterator<Item = Token> {
        self.tokens[..self.head].iter().copied().step_by(2)
    }

    /// The mnemonic, directive or macro. An assignment has none.
    pub fn operation(&self) -> &'a str {
        if self.kind(self.head + 1) == TokenKind::Equal { "" } else { self.word(self.head) }
    }

    /// The statement's span, without the labels before it and the comments around it.
    pub fn statement(&self) -> Span {
        span_of(&self.tokens[self.head..])
    }

    /// What follows the operation. [`crate::Arguments`] splits a macro call from here.
    pub fn after_operation(&self) -> Cursor<'_> {
        Cursor::new(self.text, self.tokens.get(self.head + 1..).unwrap_or(&[]))
    }

    /// The tokens of each operand and modifier of an instruction, or each value of a directive: what stands between
    /// commas, or white space between two terms, outside brackets. An omitted one is empty.
    pub fn operands(&self) -> Vec<Range<usize>> {
        use TokenKind::*;
        let mut operands = Vec::new();
        let (mut start, mut depth) = (self.head + 1, 0u32);
        for index in self.head + 1..self.tokens.len() {
            let (previous, token) = (self.tokens[index - 1], self.tokens[index]);
            let follows_term =
                index > start && (is_word(previous.kind) || matches!(previous.kind, RightParen | RightBracket));
            if depth == 0 && token.kind == Comma {
                operands.push(start..index);
                start = index + 1;
            } else if depth == 0 && follows_term && is_word(token.kind) && previous.span.end < token.span.start {
                operands.push(start..index);
                start = index;
            }
            match token.kind {
                LeftParen | LeftBracket => depth += 1,
                RightParen | RightBracket => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        operands.extend((start < self.tokens.len()).then_some(start..self.tokens.len()));
        operands
    }

    /// The index of the token under a column, or of a word that ends there.
    pub fn token_at(&self, column: u32) -> Option<usize> {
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
    pub fn is_in_comment(&self, column: u32) -> bool {
        self.comments.iter().enumerate().any(|(index, comment)| {
            let has_begun = column > comment.span.start || index == 0 && self.start_state == LexState::BlockComment;
            has_begun && (column < comment.span.end || !comment.is_closed)
        })
    }

    /// The words of the comments that follow the code, without the marks around them.
    pub fn comment_words(&self) -> Span {
        let code_end = self.tokens.last().map_or(0, |token| token.span.end);
        let Some(first) = self.comments.iter().find(|comment| comment.span.start >= code_end) else {
            return Span::new(self.text.len(), self.text.len());
        };
        let words = self.text[first.span.start as usize..].trim_start_matches([' ', '\t', ';', '#', '/', '*']);
        let start = self.text.len() - words.len();
        Span::new(start, start + words.trim_end().trim_end_matches("*/").trim_end().len())
    }
}

/// The span from the first token to the last, which is empty if there are no tokens.
pub fn span_of(tokens: &[Token]) -> Span {
    tokens.first().zip(tokens.last()).map_or(Span::default(), |(first, last)| first.span.to(last.span))
}

fn is_word(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, Identifier | Integer | Real | String | Backslash)
}

fn glue_substitutions(text: &str, tokens: &[Token]) -> Vec<Token> {
    let mut glued: Vec<Token> = Vec::with_capacity(tokens.len());
    for &token in tokens {
        match glued.last_mut() {
            // The lexer's token may reach past the pasted word, as the number does in `\1e+2`.
            Some(last) if token.span.start < last.span.end => last.span.end = last.span.end.max(token.span.end),
            last if token.kind == TokenKind::Backslash => {
                let end = token.span.start + pasted_length(&text[token.span.start as usize..]) as u32;
                let is_start = |last: &&mut Token| {
                    last.span.end == token.span.start && matches!(last.kind, TokenKind::Identifier | TokenKind::Integer)
                };
                match last.filter(is_start) {
                    Some(last) => *last = Token { span: Span { end, ..last.span }, ..token },
                    None => glued.push(Token { span: Span { end, ..token.span }, ..token }),
                }
            }
            _ => glued.push(token),
        }
    }
    glued
}
