//! `#define`s, and what is known of each name.

use std::collections::HashMap;
use std::sync::Arc;

use super::lexer::{CToken, CTokenKind, Language, SourceId};
use super::texts::Texts;
use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Define {
    pub name: String,
    pub source: SourceId,
    /// The span of the macro's name.
    pub span: Span,
    /// The definition as one line of text, from the macro's name on.
    pub text: String,
    /// `None` for an object-like macro.
    pub(super) parameters: Option<Vec<String>>,
    /// The last parameter takes all remaining arguments.
    pub(super) is_variadic: bool,
    pub(super) body: Vec<CToken>,
}

/// What is wrong, and at which token.
pub(super) type Mistake = (CToken, String);

impl Define {
    /// `tokens` start with the name.
    pub(super) fn parse(name: CToken, tokens: &[CToken], texts: &Texts) -> Result<Define, Mistake> {
        let mut define = Define {
            name: texts.of(name).into(),
            source: name.source,
            span: name.span,
            text: texts.spell(tokens).text,
            parameters: None,
            is_variadic: false,
            body: tokens[1..].to_vec(),
        };
        if texts.at(tokens, 1) == "(" && !tokens[1].follows_space {
            let close = tokens.iter().position(|&token| texts.of(token) == ")");
            let close = close.ok_or((tokens[1], "the macro's parameters have no `)`".into()))?;
            define.read_parameters(&tokens[2..close], tokens[close], texts)?;
            define.body = tokens[close + 1..].to_vec();
        }
        let mut ends = define.body.first().into_iter().chain(define.body.last());
        match ends.find(|&&token| texts.of(token) == "##") {
            Some(&token) => Err((token, "`##` needs a token on each side".into())),
            None => Ok(define),
        }
    }

    fn read_parameters(&mut self, tokens: &[CToken], close: CToken, texts: &Texts) -> Result<(), Mistake> {
        let names = self.parameters.insert(Vec::new());
        for parameter in tokens.split(|&token| texts.of(token) == ",").filter(|_| !tokens.is_empty()) {
            let is_last = !self.is_variadic;
            let (name, rest) = match parameter {
                [name, rest @ ..] if name.kind == CTokenKind::Identifier => (texts.of(*name), rest),
                _ => ("__VA_ARGS__", parameter),
            };
            self.is_variadic = rest.len() == 1 && texts.at(rest, 0) == "...";
            if !is_last || parameter.is_empty() || !rest.is_empty() && !self.is_variadic {
                let token = rest.first().or(parameter.first()).unwrap_or(&close);
                return Err((*token, "a macro's parameters are names between commas, and `...` comes last".into()));
            }
            names.push(name.into());
        }
        Ok(())
    }

    /// The number of the parameter that a token of the body names.
    pub(super) fn parameter(&self, token: CToken, texts: &Texts) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|name| name == texts.of(token))
    }
}

#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Macro(Arc<Define>),
    Undefined,
    /// A header that was not read, or a branch that was not decided, may have defined it.
    Unknown,
}

#[derive(Debug)]
pub(super) struct MacroTable {
    meanings: HashMap<String, Meaning>,
    /// The meaning of a name that nothing has mentioned.
    pub(super) default: Meaning,
}

impl MacroTable {
    pub(super) fn new(language: Language) -> MacroTable {
        // The headers of a C++ file are never read.
        let default = if language == Language::Cpp { Meaning::Unknown } else { Meaning::Undefined };
        MacroTable { meanings: HashMap::new(), default }
    }

    pub(super) fn get(&self, name: &str) -> &Meaning {
        self.meanings.get(name).unwrap_or(&self.default)
    }

    /// Gives the meaning that the name had.
    pub(super) fn set(&mut self, name: &str, meaning: Meaning) -> Meaning {
        self.meanings.insert(name.into(), meaning).unwrap_or_else(|| self.default.clone())
    }
}
