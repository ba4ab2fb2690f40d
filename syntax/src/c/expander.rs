//! Macro expansion. A macro's result goes back in front of the input, and the macro is off until that has been read.

use std::sync::Arc;

use super::lexer::{CToken, CTokenKind, Language, SourceId};
use super::macros::{Define, MacroTable, Meaning, Mistake};
use super::texts::Texts;
use crate::Span;

/// How much work expansion may do. Each token that is copied counts its bytes, and one more.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: u64,
    pub line_bytes: u64,
    /// The deepest nesting of macros, and of includes.
    pub nesting: usize,
}

/// The limit that was passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Bytes,
    LineBytes,
    Nesting,
}

pub(super) enum Stop {
    Overflow(Overflow),
    Mistake(Mistake),
}

/// The lines after the one being expanded, into which the arguments of a call may run.
pub(super) trait Continuation {
    /// The tokens of the next line that has any. With `needs_parenthesis`, only if they start with `(`.
    fn next_line(&mut self, texts: &Texts, needs_parenthesis: bool) -> Option<Vec<CToken>>;
}

pub(super) struct NoMoreLines;

impl Continuation for NoMoreLines {
    fn next_line(&mut self, _: &Texts, _: bool) -> Option<Vec<CToken>> {
        None
    }
}

enum Pending {
    Token(CToken),
    /// The innermost active macro ends here.
    EndOfMacro,
    /// An expansion that gave no token passes its leading space on to the next token.
    Space,
}

#[derive(Debug)]
pub(super) struct Expander {
    pub(super) texts: Texts,
    pub(super) table: MacroTable,
    pub(super) limits: Limits,
    /// For `__LINE__`.
    pub(super) line_number: u32,
    /// Macros that are not expanded outside conditions.
    pub(super) spared: Vec<String>,
    /// The macros that were expanded, with their names where they are spelt. Whoever wants them takes them.
    pub(super) uses: Vec<(CToken, Arc<Define>)>,
    active: Vec<Arc<Define>>,
    open_arguments: usize,
    counter: u32,
    spent: u64,
    spent_before_line: u64,
}

impl Expander {
    pub(super) fn new(texts: Texts, limits: Limits) -> Expander {
        Expander {
            table: MacroTable::new(texts.language),
            texts,
            limits,
            line_number: 0,
            spared: Vec::new(),
            uses: Vec::new(),
            active: Vec::new(),
            open_arguments: 0,
            counter: 0,
            spent: 0,
            spent_before_line: 0,
        }
    }

    pub(super) fn expand_line(&mut self, tokens: &[CToken], more: &mut dyn Continuation) -> Result<Vec<CToken>, Stop> {
        (self.spent_before_line, self.open_arguments) = (self.spent, 0);
        self.active.clear();
        self.expand(tokens, more)
    }

    /// Counts text that an include adds.
    pub(super) fn spend(&mut self, bytes: u64) -> Result<(), Overflow> {
        self.spent += bytes;
        if self.spent > self.limits.bytes { Err(Overflow::Bytes) } else { Ok(()) }
    }

    fn charge(&mut self, tokens: &[CToken]) -> Result<(), Stop> {
        let bytes = tokens.iter().map(|token| token.span.range().len() as u64 + 1).sum();
        self.spend(bytes).map_err(Stop::Overflow)?;
        match () {
            _ if self.spent - self.spent_before_line > self.limits.line_bytes => {
                Err(Stop::Overflow(Overflow::LineBytes))
            }
            _ if self.active.len() + self.open_arguments > self.limits.nesting => {
                Err(Stop::Overflow(Overflow::Nesting))
            }
            _ => Ok(()),
        }
    }

    fn expand(&mut self, tokens: &[CToken], more: &mut dyn Continuation) -> Result<Vec<CToken>, Stop> {
        let mut input: Vec<Pending> = tokens.iter().rev().copied().map(Pending::Token).collect();
        let mut output = Vec::with_capacity(tokens.len());
        while let Some(token) = self.next_token(&mut input) {
            let Some(define) = self.macro_named(token) else {
                output.push(self.built_in(token).unwrap_or(token));
                continue;
            };
            let arguments = match define.parameters {
                None => Vec::new(),
                Some(_) if self.opens_call(&mut input, more) => self.arguments(token, &define, &mut input, more)?,
                Some(_) => {
                    output.push(token);
                    continue;
                }
            };
            if token.call.is_none() {
                self.uses.push((token, define.clone()));
            }
            let (result, owes_space) = self.substitute(&define, token, &arguments)?;
            self.active.push(define);
            input.extend(owes_space.then_some(Pending::Space).into_iter().chain([Pending::EndOfMacro]));
            input.extend(result.into_iter().rev().map(Pending::Token));
        }
        Ok(output)
    }

    fn next_token(&mut self, input: &mut Vec<Pending>) -> Option<CToken> {
        let mut owes_space = false;
        loop {
            match input.pop()? {
                Pending::Space => owes_space = true,
                Pending::EndOfMacro => drop(self.active.pop()),
                Pending::Token(token) => {
                    let is_active = self.active.iter().any(|define| define.name == self.texts.of(token));
                    return Some(CToken {
                        is_inert: token.is_inert || is_active,
                        follows_space: token.follows_space || owes_space,
                        ..token
                    });
                }
            }
        }
    }

    fn macro_named(&self, token: CToken) -> Option<Arc<Define>> {
        let name = (token.kind == CTokenKind::Identifier && !token.is_inert).then(|| self.texts.of(token))?;
        match self.table.get(name) {
            Meaning::Macro(define) if define.source != SourceId::MADE || !self.spared.contains(&define.name) => {
                Some(define.clone())
            }
            _ => None,
        }
    }

    fn built_in(&mut self, token: CToken) -> Option<CToken> {
        let value = match self.texts.of(token) {
            "__LINE__" => self.line_number,
            "__COUNTER__" => {
                self.counter += 1;
                self.counter - 1
            }
            _ => return None,
        };
        let call = token.call.or(Some(token.span));
        Some(self.texts.make(CTokenKind::Number, &value.to_string(), CToken { call, ..token }))
    }

    fn refill(&self, input: &mut Vec<Pending>, more: &mut dyn Continuation, needs_parenthesis: bool) {
        if input.iter().rev().all(|pending| !matches!(pending, Pending::Token(_)))
            && let Some(mut tokens) = more.next_line(&self.texts, needs_parenthesis)
        {
            tokens[0].follows_space = true;
            input.splice(..0, tokens.into_iter().rev().map(Pending::Token));
        }
    }

    /// Passes the `(` after a macro's name, if there is one.
    fn opens_call(&mut self, input: &mut Vec<Pending>, more: &mut dyn Continuation) -> bool {
        self.refill(input, more, true);
        let next = input.iter().rev().find_map(|pending| match pending {
            Pending::Token(token) => Some(*token),
            _ => None,
        });
        next.is_some_and(|token| self.texts.of(token) == "(") && self.next_token(input).is_some()
    }

    fn arguments(
        &mut self,
        name: CToken,
        define: &Define,
        input: &mut Vec<Pending>,
        more: &mut dyn Continuation,
    ) -> Result<Vec<Vec<CToken>>, Stop> {
        let wanted = define.parameters.as_ref().map_or(0, Vec::len);
        let mistake = |what: String| Stop::Mistake((name, format!("`{}` {what}", define.name)));
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            self.refill(input, more, false);
            let token = self.next_token(input).ok_or_else(|| mistake("is called without a closing `)`".into()))?;
            self.charge(&[token])?;
            match self.texts.of(token) {
                ")" if depth == 0 => break,
                "," if depth == 0 && !(define.is_variadic && arguments.len() + 1 == wanted) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        if wanted > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if define.is_variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            let (least, more) = if define.is_variadic { (wanted - 1, " or more") } else { (wanted, "") };
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(mistake(format!("takes {least}{more} argument{plural}, not {}", arguments.len())));
        }
        Ok(arguments)
    }

    /// Puts the arguments into a macro's body, and says whether a space is left over for the next token.
    fn substitute(
        &mut self,
        define: &Define,
        name: CToken,
        arguments: &[Vec<CToken>],
    ) -> Result<(Vec<CToken>, bool), Stop> {
        self.charge(&define.body)?;
        let call = name.call.or(Some(name.span).filter(|_| name.source != SourceId::MADE));
        let has_extras = define.is_variadic && arguments.last().is_some_and(|extras| !extras.is_empty());
        let body = self.with_options_resolved(define, has_extras);
        let mut expanded: Vec<Option<Vec<CToken>>> = vec![None; arguments.len()];
        let mut result: Vec<CToken> = Vec::new();
        let (mut index, mut is_pasted, mut has_left) = (0, false, false);
        let mut owes_space = name.follows_space;
        while let Some(&token) = body.get(index) {
            let (token, is_first) = (CToken { call, ..token }, index == 0);
            index += 1;
            if self.texts.of(token) == "##" {
                is_pasted = true;
                continue;
            }
            let parameter = define.parameter(token, &self.texts);
            let next_parameter = body.get(index).and_then(|&next| define.parameter(next, &self.texts));
            let mut piece = match (parameter, next_parameter) {
                (None, Some(next)) if self.texts.of(token) == "#" => {
                    index += 1;
                    vec![self.texts.stringify(&arguments[next], token)]
                }
                (None, _) => vec![token],
                (Some(number), _) if is_pasted || self.texts.at(&body, index) == "##" => arguments[number].clone(),
                (Some(number), _) => match &expanded[number] {
                    Some(tokens) => tokens.clone(),
                    None => expanded[number].insert(self.expand_argument(&arguments[number])?).clone(),
                },
            };
            self.charge(&piece)?;
            owes_space |= token.follows_space && !is_pasted && !is_first;
            if let Some(first) = piece.first_mut() {
                first.follows_space = std::mem::take(&mut owes_space);
            }
            let left = result.last().copied().filter(|_| is_pasted && has_left);
            let is_extras = define.is_variadic && parameter == Some(arguments.len() - 1);
            has_left = left.is_some() || !piece.is_empty();
            match (left, piece.first().copied()) {
                // GNU's `, ## __VA_ARGS__` drops the comma if nothing follows it.
                (Some(comma), None) if is_extras && self.texts.of(comma) == "," => drop(result.pop()),
                // Two tokens that make no single one stay side by side, as clang leaves them in assembly.
                (Some(left), Some(right)) => {
                    if let Some(pasted) = self.texts.paste(left, right) {
                        self.charge(&[pasted])?;
                        result.pop();
                        piece[0] = CToken { call, ..pasted };
                    }
                }
                _ => {}
            }
            result.append(&mut piece);
            is_pasted = false;
        }
        Ok((result, owes_space))
    }

    fn expand_argument(&mut self, argument: &[CToken]) -> Result<Vec<CToken>, Stop> {
        self.open_arguments += 1;
        let tokens = self.expand(argument, &mut NoMoreLines);
        self.open_arguments -= 1;
        let mut tokens = tokens?;
        if self.texts.language == Language::Cpp {
            // `#` may yet make a string of the argument, in which a macro of the build or of a header would stand as its
            // value. Such a macro is taken to be the whole argument, or to be written in capitals.
            let is_alone = tokens.len() == 1;
            for token in tokens.iter_mut().filter(|token| token.kind == CTokenKind::Identifier) {
                let name = self.texts.of(*token);
                let looks_like_macro = is_alone || !name.contains(|letter: char| letter.is_ascii_lowercase());
                token.may_be_macro |= looks_like_macro && matches!(self.table.get(name), Meaning::Unknown);
            }
        }
        Ok(tokens)
    }

    /// The body, with each `__VA_OPT__(...)` replaced by its content or by nothing.
    fn with_options_resolved(&self, define: &Define, has_extras: bool) -> Vec<CToken> {
        let (mut body, mut tokens) = (Vec::with_capacity(define.body.len()), define.body.iter().copied());
        while let Some(token) = tokens.next() {
            if !define.is_variadic || self.texts.of(token) != "__VA_OPT__" {
                body.push(token);
                continue;
            }
            let mut depth = 0;
            let inside = tokens.by_ref().take_while(|&token| {
                depth += i32::from(self.texts.of(token) == "(") - i32::from(self.texts.of(token) == ")");
                depth > 0
            });
            let start = body.len();
            body.extend(inside.skip(1).filter(|_| has_extras));
            if let Some(first) = body.get_mut(start) {
                first.follows_space = token.follows_space;
            }
        }
        body
    }

    /// Where a token is seen in the file being read.
    pub(super) fn place_of(token: CToken) -> Span {
        token.call.unwrap_or(token.span)
    }
}
