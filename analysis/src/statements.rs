//! Interned statements and names. Each distinct text is classified once, and from then on is a number.

use std::sync::Arc;

use amdgcn_syntax::{LexState, Token, TokenKind, lex_line, parse_integer};
use rustc_hash::FxHashMap;

use crate::directive::Directive;
use crate::shared_vec::SharedVec;
use crate::{NameId, StatementId};

/// Each label copies the rest of its line, so a line of nothing but labels would take quadratic space.
const LABELS_PER_LINE: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Empty,
    Label {
        name: NameId,
        rest: StatementId,
    },
    /// `name = value`
    Assignment(NameId),
    /// An instruction, unless a macro has this name.
    Word(NameId),
    /// A macro of the same name comes first here too.
    Directive(NameId, Directive),
    /// A line for the C preprocessor.
    Preprocessor,
    Malformed,
}

#[derive(Clone, Debug)]
struct Statement {
    text: Arc<str>,
    kind: Kind,
}

/// The part of the interner that an analysis keeps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    statements: SharedVec<Statement>,
    names: SharedVec<Arc<str>>,
    name_ids: Arc<FxHashMap<Arc<str>, NameId>>,
}

impl Tables {
    #[inline]
    pub(crate) fn kind(&self, statement: StatementId) -> Kind {
        self.statements[statement.0].kind
    }

    pub(crate) fn text(&self, statement: StatementId) -> &Arc<str> {
        &self.statements[statement.0].text
    }

    pub(crate) fn name(&self, name: NameId) -> &str {
        &self.names[name.0]
    }

    pub(crate) fn find_name(&self, name: &str) -> Option<NameId> {
        self.name_ids.get(name).copied()
    }
}

impl StatementId {
    pub(crate) const EMPTY: StatementId = StatementId(0);
}

#[derive(Debug)]
pub(crate) struct Interner {
    pub(crate) tables: Tables,
    statement_ids: FxHashMap<Arc<str>, StatementId>,
    directives: FxHashMap<NameId, Directive>,
    bytes: usize,
}

impl Default for Interner {
    fn default() -> Interner {
        let mut tables = Tables::default();
        tables.statements.push(Statement { text: "".into(), kind: Kind::Empty });
        Interner { tables, statement_ids: FxHashMap::default(), directives: FxHashMap::default(), bytes: 0 }
    }
}

impl Interner {
    /// Roughly the memory in use, in bytes.
    pub(crate) fn weight(&self) -> usize {
        self.bytes + 80 * (self.tables.statements.len() + self.tables.names.len())
    }

    pub(crate) fn name(&mut self, name: &str) -> NameId {
        self.tables.find_name(name).unwrap_or_else(|| {
            let name: Arc<str> = name.into();
            let id = NameId(self.tables.names.push(name.clone()));
            Arc::make_mut(&mut self.tables.name_ids).insert(name, id);
            id
        })
    }

    /// `text` runs from the start of a token to the end of one.
    pub(crate) fn statement(&mut self, text: &str) -> StatementId {
        self.statement_after_labels(text, 0)
    }

    fn statement_after_labels(&mut self, text: &str, labels: u32) -> StatementId {
        if text.is_empty() {
            return StatementId::EMPTY;
        }
        if let Some(&id) = self.statement_ids.get(text) {
            return id;
        }
        let kind = self.classify(text, labels);
        let text: Arc<str> = text.into();
        self.bytes += text.len();
        let id = StatementId(self.tables.statements.push(Statement { text: text.clone(), kind }));
        self.statement_ids.insert(text, id);
        id
    }

    fn classify(&mut self, text: &str, labels: u32) -> Kind {
        if let Some(mnemonic) = plain_mnemonic(text) {
            return Kind::Word(self.name(mnemonic));
        }
        if text.starts_with('#') {
            return Kind::Preprocessor;
        }
        let tokens = tokens_of(text);
        let Some(first) = tokens.first() else { return Kind::Empty };
        let word = first.span.text(text);
        let name = match first.kind {
            TokenKind::Identifier => word,
            TokenKind::String => &word[1..word.len() - 1],
            TokenKind::Integer => &parse_integer(word).map_or(String::new(), |number| number.to_string()),
            _ => return Kind::Malformed,
        };
        match tokens.get(1).map(|token| token.kind) {
            _ if name.is_empty() => Kind::Malformed,
            Some(TokenKind::Colon) if name == "." => Kind::Malformed,
            Some(TokenKind::Colon) if labels == 0 && leading_labels(&tokens) > LABELS_PER_LINE => Kind::Malformed,
            Some(TokenKind::Colon) => {
                let rest = tokens.get(2).map_or("", |token| &text[token.span.start as usize..]);
                Kind::Label { name: self.name(name), rest: self.statement_after_labels(rest, labels + 1) }
            }
            _ if first.kind == TokenKind::Integer => Kind::Malformed,
            Some(TokenKind::Equal) => Kind::Assignment(self.name(name)),
            _ if name.starts_with('.') => {
                let id = self.name(name);
                Kind::Directive(id, *self.directives.entry(id).or_insert_with(|| Directive::named(name)))
            }
            _ => Kind::Word(self.name(name)),
        }
    }
}

/// The first word of the usual instruction, which is told without lexing: a word, a space, and a letter or digit.
fn plain_mnemonic(text: &str) -> Option<&str> {
    let end = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
    let bytes = text.as_bytes();
    let is_plain = bytes[0].is_ascii_alphabetic() && bytes[end] == b' ' && bytes.get(end + 1)?.is_ascii_alphanumeric();
    is_plain.then(|| &text[..end])
}

fn leading_labels(tokens: &[Token]) -> u32 {
    tokens.chunks_exact(2).take_while(|pair| pair[1].kind == TokenKind::Colon).count() as u32
}

pub(crate) fn tokens_of(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(16);
    lex_line(text, LexState::Code, &mut tokens);
    tokens
}
