//! Finds the asm statements of a file: those that are written out, those that its macros give, and those in the
//! definitions of its macros, which other files may use.

use std::cell::LazyCell;

use super::AsmStatement;
use super::declaration::Declarations;
use super::parser::{SEAM, is_keyword, parse};
use crate::Span;
use crate::c::expander::NoMoreLines;
use crate::c::lexer::{CToken, CTokenKind, SourceId};
use crate::c::texts::Texts;
use crate::c::{Define, Preprocessor, Step};

#[derive(Clone, Debug, Default)]
pub struct FoundAsm {
    /// The statements inside macro definitions come first.
    pub statements: Vec<AsmStatement>,
    /// The strings of declarations such as `register int x asm("v5")`, which are no statements.
    pub declared_names: Vec<String>,
}

/// Runs the preprocessor to its end, without reading any header.
pub fn find_statements(preprocessor: &mut Preprocessor) -> FoundAsm {
    let mut found = FoundAsm::default();
    let (mut tokens, mut doubts) = (Vec::new(), Vec::new());
    while let Some(line) = preprocessor.next() {
        preprocessor.expander.uses.clear();
        match line.step {
            Step::Code { tokens: more, .. } => tokens.extend(more),
            Step::Define(define) => search_definition(&define, preprocessor, &mut found),
            Step::Undecided(_) | Step::Failed | Step::Include { .. } => {
                tokens.push(seam(line.span, &mut preprocessor.expander.texts));
            }
            _ => {}
        }
        doubts.resize(tokens.len(), preprocessor.is_in_doubt());
    }
    search(&tokens, &preprocessor.expander.texts, &mut found, |index| doubts[index]);
    found
}

fn seam(line: Span, texts: &mut Texts) -> CToken {
    let (kind, call) = (CTokenKind::Punctuator, Some(Span { end: line.start, ..line }));
    texts.make(
        kind,
        SEAM,
        CToken {
            kind,
            source: SourceId::MADE,
            span: line,
            call,
            follows_space: true,
            is_inert: true,
            may_be_macro: false,
        },
    )
}

fn search_definition(define: &Define, preprocessor: &mut Preprocessor, found: &mut FoundAsm) {
    let expander = &mut preprocessor.expander;
    if !define.body.iter().any(|&token| is_keyword(expander.texts.of(token))) {
        return;
    }
    // A parameter hides a macro of its name, and `##` makes another name.
    let is_pasted =
        |index: usize| [index + 1, index.wrapping_sub(1)].iter().any(|&at| expander.texts.at(&define.body, at) == "##");
    let is_unknown =
        |index: usize, token: CToken| define.parameter(token, &expander.texts).is_some() || is_pasted(index);
    let body =
        define.body.iter().enumerate().map(|(index, &token)| CToken { is_inert: is_unknown(index, token), ..token });
    let Ok(tokens) = expander.expand_line(&body.collect::<Vec<_>>(), &mut NoMoreLines) else { return };
    let first = found.statements.len();
    search(&tokens, &expander.texts, found, |_| true);
    found.statements[first..].iter_mut().for_each(|statement| statement.is_in_define = true);
}

fn search(tokens: &[CToken], texts: &Texts, found: &mut FoundAsm, is_in_doubt: impl Fn(usize) -> bool) {
    let mut scopes = Scopes::default();
    let declarations = LazyCell::new(|| Declarations::new(tokens, texts, &is_in_doubt));
    let mut index = 0;
    while let Some(&token) = tokens.get(index) {
        let parsed = is_keyword(texts.of(token)).then(|| parse(&tokens[index..], texts)).flatten();
        let Some((mut statement, length)) = parsed else {
            scopes.pass(texts.of(token), texts.at(tokens, index + 1));
            index += 1;
            continue;
        };
        let is_bare = texts.at(tokens, index + 1) == "(" && !statement.asm.is_extended;
        if is_bare && !statement.asm.template.contains(char::is_whitespace) && ends_declarator(&tokens[..index], texts)
        {
            found.declared_names.push(statement.asm.template);
        } else {
            for operand in &mut statement.asm.operands {
                operand.declared = declarations.of(&operand.expression, index);
            }
            let is_surely_compiled = !is_in_doubt(index) && !scopes.may_be_discarded();
            found.statements.push(AsmStatement { is_surely_compiled, ..statement });
        }
        index += length;
    }
}

/// Whether an `asm` after these tokens gives a declaration its symbol or register.
fn ends_declarator(tokens: &[CToken], texts: &Texts) -> bool {
    /// Far more tokens than a list of parameters has.
    const REACH: usize = 1000;
    let Some(&last) = tokens.last() else { return false };
    match texts.of(last) {
        "else" | "do" => false,
        ")" => {
            let mut depth = 0;
            let mut earlier = tokens.iter().rev().take(REACH).map(|&token| texts.of(token));
            earlier.find(|&word| {
                depth += i32::from(word == ")") - i32::from(word == "(");
                depth == 0
            });
            !matches!(earlier.next(), Some("if" | "constexpr" | "for" | "while"))
        }
        word => word == "]" || last.kind == CTokenKind::Identifier,
    }
}

/// Follows braces far enough to tell what stands under an `if constexpr`, whose condition may be about the target.
#[derive(Default)]
struct Scopes {
    outer: Vec<Scope>,
    current: Scope,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    is_branch: bool,
    last_if_was_constant: bool,
    /// The statement being read is a branch of an `if constexpr`.
    is_in_branch: bool,
}

impl Scopes {
    fn pass(&mut self, word: &str, next: &str) {
        let scope = &mut self.current;
        match word {
            "if" => {
                scope.is_in_branch |= next == "constexpr";
                scope.last_if_was_constant = scope.is_in_branch;
            }
            "else" => scope.is_in_branch = scope.last_if_was_constant,
            ";" => scope.is_in_branch = false,
            "{" => {
                let inner = Scope { is_branch: self.may_be_discarded(), ..Scope::default() };
                self.outer.push(std::mem::replace(&mut self.current, inner));
            }
            "}" => *scope = Scope { is_in_branch: false, ..self.outer.pop().unwrap_or_default() },
            _ => {}
        }
    }

    fn may_be_discarded(&self) -> bool {
        self.current.is_branch || self.current.is_in_branch
    }
}
