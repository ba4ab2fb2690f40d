//! Interned statements and names. Each distinct text is classified once, and from then on is a number.

use std::sync::Arc;

use amdgcn_syntax::{Cursor, LexState, NoSymbols, Token, TokenKind, Value, evaluate, lex_line, parse_integer};

use crate::directive::{Annotation, Binding, Directive};
use crate::shared_vec::SharedVec;
use crate::text::{Text, TextIndex, hash_text};
use crate::{NameId, StatementId};

/// The rest of the line is lexed again after each label, so a line of nothing but labels would take quadratic time.
const LABELS_PER_LINE: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StatementKind {
    Empty,
    Label {
        name: NameId,
        rest: StatementId,
    },
    /// `name = value`
    Assignment(NameId),
    /// An instruction, unless a macro has this name.
    Word(NameId),
    /// A directive. A macro of the same name takes precedence over it.
    Directive(NameId, Directive),
    /// What the C preprocessor has left in place of a directive.
    Preprocessor,
    Malformed,
}

#[derive(Clone, Debug)]
struct InternedStatement {
    text: Text,
    kind: StatementKind,
}

/// The part of the interner that an analysis keeps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    statements: SharedVec<InternedStatement>,
    names: SharedVec<Text>,
    name_ids: Arc<TextIndex>,
}

impl Tables {
    #[inline]
    pub(crate) fn kind(&self, statement: StatementId) -> StatementKind {
        self.statements[statement.0].kind
    }

    /// How many labels the statement starts with.
    pub(crate) fn label_count(&self, statement: StatementId) -> usize {
        match self.kind(statement) {
            StatementKind::Label { rest, .. } => 1 + self.label_count(rest),
            _ => 0,
        }
    }

    pub(crate) fn statement_count(&self) -> usize {
        self.statements.len()
    }

    pub(crate) fn name_count(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn text(&self, statement: StatementId) -> &Text {
        &self.statements[statement.0].text
    }

    pub(crate) fn name(&self, name: NameId) -> &str {
        &self.names[name.0]
    }

    pub(crate) fn find_name(&self, name: &str) -> Option<NameId> {
        self.name_ids.find(hash_text(name), |id| &*self.names[id] == name).map(NameId)
    }
}

#[derive(Debug)]
pub(crate) struct Interner {
    pub(crate) tables: Tables,
    statement_ids: TextIndex,

    /// The size of the text that the statements keep alive.
    bytes: usize,
    tokens: Vec<Token>,
}

impl Default for Interner {
    fn default() -> Interner {
        let mut tables = Tables::default();
        tables.statements.push(InternedStatement { text: "".into(), kind: StatementKind::Empty });
        Interner { tables, statement_ids: TextIndex::default(), bytes: 0, tokens: Vec::new() }
    }
}

impl Interner {
    /// Roughly the memory in use, in bytes.
    pub(crate) fn weight(&self) -> usize {
        self.bytes + 80 * (self.tables.statements.len() + self.tables.names.len())
    }

    pub(crate) fn reserve(&mut self, statements: usize) {
        self.statement_ids.reserve(statements);
    }

    pub(crate) fn name(&mut self, name: &str) -> NameId {
        self.name_kept_as(name, || name.into())
    }

    fn name_kept_as(&mut self, name: &str, keep: impl FnOnce() -> Text) -> NameId {
        self.tables.find_name(name).unwrap_or_else(|| {
            let id = self.tables.names.push(keep());
            Arc::make_mut(&mut self.tables.name_ids).insert(hash_text(name), id);
            NameId(id)
        })
    }

    fn name_in(&mut self, text: &Text, range: std::ops::Range<usize>) -> NameId {
        self.name_kept_as(&text[range.clone()], || text.part(range))
    }

    /// `text` runs from the start of a token to the end of one. `keep` is asked for it if it is new.
    pub(crate) fn statement(&mut self, text: &str, keep: impl FnOnce() -> Text) -> StatementId {
        self.hashed_statement(text, hash_text(text), keep)
    }

    pub(crate) fn hashed_statement(&mut self, text: &str, hash: u32, keep: impl FnOnce() -> Text) -> StatementId {
        if text.is_empty() {
            return StatementId::EMPTY;
        }
        self.find_statement(text, hash).unwrap_or_else(|| StatementId(self.add_statement(keep(), hash)))
    }

    pub(crate) fn known_statement(&self, text: &str) -> Option<StatementId> {
        self.find_statement(text, hash_text(text))
    }

    fn find_statement(&self, text: &str, hash: u32) -> Option<StatementId> {
        self.statement_ids.find(hash, |id| &*self.tables.statements[id].text == text).map(StatementId)
    }

    fn add_statement(&mut self, text: Text, hash: u32) -> u32 {
        self.bytes += text.len();
        let kind = match plain_mnemonic(&text) {
            Some(length) => StatementKind::Word(self.name_in(&text, 0..length)),
            None if text.starts_with('#') => StatementKind::Preprocessor,
            None => {
                let mut tokens = std::mem::take(&mut self.tokens);
                tokens.clear();
                lex_line(&text, LexState::Code, &mut tokens);
                let kind = self.classify(&text, &tokens);
                self.tokens = tokens;
                kind
            }
        };
        let id = self.tables.statements.push(InternedStatement { text, kind });
        self.statement_ids.insert(hash, id);
        id
    }

    fn classify(&mut self, text: &Text, tokens: &[Token]) -> StatementKind {
        let Some(first) = tokens.first() else { return StatementKind::Empty };
        let (word, range) = (first.span.text(text), first.span.range());
        let name = match first.kind {
            TokenKind::Identifier => self.name_in(text, range),
            TokenKind::String if word.len() > 2 => self.name_in(text, range.start + 1..range.end - 1),
            TokenKind::Integer => match parse_integer(word) {
                Some(number @ 0..) => self.name(&number.to_string()),
                _ => return StatementKind::Malformed,
            },
            _ => return StatementKind::Malformed,
        };
        match tokens.get(1).map(|token| token.kind) {
            Some(TokenKind::Colon) if word == "." || leading_labels(tokens) > LABELS_PER_LINE => {
                StatementKind::Malformed
            }
            Some(TokenKind::Colon) => {
                let start = tokens.get(2).map_or(text.len(), |token| token.span.start as usize);
                StatementKind::Label { name, rest: self.statement(&text[start..], || text.part(start..text.len())) }
            }
            _ if first.kind == TokenKind::Integer => StatementKind::Malformed,
            Some(TokenKind::Equal) => StatementKind::Assignment(name),
            _ if word.starts_with('.') => {
                let directive = Directive::named(word);
                StatementKind::Directive(name, self.specialize(directive, text, &tokens[1..]).unwrap_or(directive))
            }
            _ => StatementKind::Word(name),
        }
    }

    /// Reads the arguments now where they are plain and correct, so that no pass has to.
    fn specialize(&mut self, directive: Directive, text: &Text, arguments: &[Token]) -> Option<Directive> {
        if directive == Directive::Annotation(Annotation::Location) {
            let is_plain = |token: &Token| token.kind == TokenKind::Integer;
            let file = arguments.first().filter(|_| arguments.len() <= 3 && arguments.iter().all(is_plain))?;
            return Some(Directive::LocationIn(parse_integer(file.span.text(text))?.try_into().ok()?));
        }
        if let (Directive::Integers(4), [word @ Token { kind: TokenKind::Integer, .. }]) = (directive, arguments) {
            return Some(Directive::Word(parse_integer(word.span.text(text))?.try_into().ok()?));
        }
        let (symbol, rest) = arguments.split_first().filter(|(first, _)| first.kind == TokenKind::Identifier)?;
        let after_comma = rest.split_first().filter(|(first, _)| first.kind == TokenKind::Comma).map(|(_, rest)| rest);
        let value = || {
            let mut cursor = Cursor::new(text, after_comma?);
            evaluate(&mut cursor, &mut NoSymbols).ok().filter(|_| cursor.at_end())
        };
        let range = symbol.span.range();
        match directive {
            Directive::Set if text[range.clone()] != *"." => {
                let Value::Number(number) = value()? else { return None };
                Some(Directive::SetTo { value: number.try_into().ok()?, symbol: self.name_in(text, range) })
            }
            Directive::Attribute { .. } if text[range.clone()].starts_with(".L") => None,
            Directive::Attribute { binding: Some(Binding::Global) } if rest.is_empty() => {
                Some(Directive::Export(self.name_in(text, range)))
            }
            Directive::Attribute { binding: None } if rest.is_empty() => Some(Directive::Ignored),
            Directive::Type if text[range.end..] == *",@function" => {
                Some(Directive::Function(self.name_in(text, range)))
            }
            Directive::Size => value().filter(|size| matches!(size, Value::Number(_))).map(|_| Directive::Ignored),
            _ => None,
        }
    }
}

/// The length of the first word of the usual instruction, which is told without lexing: a word, a space, and a letter or digit.
fn plain_mnemonic(text: &str) -> Option<usize> {
    let end = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
    let bytes = text.as_bytes();
    let is_plain = bytes[0].is_ascii_alphabetic() && bytes[end] == b' ' && bytes.get(end + 1)?.is_ascii_alphanumeric();
    is_plain.then_some(end)
}

fn leading_labels(tokens: &[Token]) -> u32 {
    tokens.chunks_exact(2).take_while(|pair| pair[1].kind == TokenKind::Colon).count() as u32
}

pub fn tokens_of(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(16);
    lex_line(text, LexState::Code, &mut tokens);
    tokens
}
