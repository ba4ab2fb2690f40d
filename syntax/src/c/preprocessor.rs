//! Runs directives and expands lines, one logical line at a time. Where a condition cannot be decided, every branch that
//! may be taken is read, and what those branches define is unknown afterwards.

use std::sync::Arc;

use super::condition::evaluate;
use super::expander::{Continuation, Expander, Limits, NoMoreLines, Overflow, Stop};
use super::header_test::{HAS_INCLUDE, HeaderTest, answer_header_tests};
use super::lexer::{CToken, CTokenKind, Language, Lexer, SourceId};
use super::macros::{Define, Meaning};
use super::texts::Texts;
use crate::{MappedText, Span};

#[derive(Clone, Debug)]
pub struct LogicalLine {
    pub source: SourceId,
    /// The line's span, which takes in any further lines that a macro's arguments run into.
    pub span: Span,
    pub step: Step,
}

#[derive(Clone, Debug)]
pub enum Step {
    /// `is_expanded` is false if the tokens are just as they are written.
    Code {
        tokens: Vec<CToken>,
        is_expanded: bool,
    },
    /// A line of a branch that is not taken.
    Skipped,
    /// A line that could not be expanded.
    Failed,
    Define(Arc<Define>),
    /// The caller answers with [`Preprocessor::enter`] or [`Preprocessor::miss_header`].
    Include {
        name: String,
        is_angled: bool,
        span: Span,
    },
    /// `#pragma once`
    Once,
    Undecided(Undecided),
    /// Any other directive.
    Done,
}

/// The directives of a condition that cannot be decided, without its branches that are never taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undecided {
    If,
    ElseIf,
    Else,
    EndIf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    pub kind: ComplaintKind,
    pub source: SourceId,
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComplaintKind {
    Directive,
    Arguments,
    Unbalanced,
    /// `#error`
    Error,
    /// `#warning`
    Warning,
    Limit(Overflow),
}

#[derive(Debug)]
struct Condition {
    span: Span,
    is_reading: bool,
    /// No later branch can be taken.
    is_settled: bool,
    is_undecided: bool,
    has_else: bool,
    /// The names that the current undecided branch has changed, with their meanings before it.
    changes: Vec<(String, Meaning)>,
    /// The macros that the condition's earlier branches defined or undefined.
    changed: Vec<String>,
}

#[derive(Debug)]
struct OpenFile {
    lexer: Lexer,
    /// The number of the next line.
    line_number: u32,
    outer_conditions: usize,
    /// The span of the logical line being read.
    span: Span,
}

impl OpenFile {
    fn advance(&mut self, lexer: Lexer, span: Span, text: &str) {
        self.line_number += span.text(text).bytes().filter(|&byte| byte == b'\n').count() as u32 + 1;
        (self.lexer, self.span.end) = (lexer, span.end);
    }
}

impl Continuation for OpenFile {
    fn next_line(&mut self, texts: &Texts, needs_parenthesis: bool) -> Option<Vec<CToken>> {
        let (mut lexer, mut tokens) = (self.lexer, Vec::new());
        let text = texts.source(lexer.source());
        let mut span = lexer.line(text, &mut tokens)?;
        while tokens.is_empty() {
            span = span.to(lexer.line(text, &mut tokens)?);
        }
        let first = texts.of(tokens[0]);
        if first == "#" || needs_parenthesis && first != "(" {
            return None;
        }
        self.advance(lexer, span, text);
        Some(tokens)
    }
}

#[derive(Debug)]
pub struct Preprocessor {
    pub(super) expander: Expander,
    files: Vec<OpenFile>,
    conditions: Vec<Condition>,
    /// How many of the conditions are undecided.
    doubt: usize,
    complaints: Vec<Complaint>,
}

impl Preprocessor {
    pub fn new(text: Arc<str>, language: Language, limits: Limits) -> Preprocessor {
        let expander = Expander::new(Texts::new(language), limits);
        let mut preprocessor =
            Preprocessor { expander, files: Vec::new(), conditions: Vec::new(), doubt: 0, complaints: Vec::new() };
        preprocessor.open(text);
        preprocessor
    }

    /// As `#define` with this text after it. A malformed one is ignored.
    pub fn predefine(&mut self, definition: &str) {
        let tokens = self.expander.texts.lex(definition);
        if let Some(Ok(define)) = tokens.first().map(|&name| Define::parse(name, &tokens, &self.expander.texts)) {
            self.expander.table.set(&define.name.clone(), Meaning::Macro(define.into()));
        }
    }

    /// Says that no header defines the name.
    pub fn undefine(&mut self, name: &str) {
        self.expander.table.set(name, Meaning::Undefined);
    }

    /// From now on the predefined macro is expanded only in conditions.
    pub fn spare(&mut self, name: &str) {
        self.expander.spared.push(name.into());
    }

    /// Reads an included file next. `None` if that is past a limit, and the header counts as missing.
    pub fn enter(&mut self, text: Arc<str>) -> Option<SourceId> {
        let is_too_deep = self.files.len() > self.expander.limits.nesting;
        match if is_too_deep { Err(Overflow::Nesting) } else { self.expander.spend(text.len() as u64) } {
            Ok(()) => Some(self.open(text)),
            Err(overflow) => {
                self.stop(Stop::Overflow(overflow), ComplaintKind::Directive);
                self.miss_header();
                None
            }
        }
    }

    /// From now on, a name that is not defined is unknown.
    pub fn miss_header(&mut self) {
        self.expander.table.default = Meaning::Unknown;
    }

    /// Whether the last line stands in a branch that may not be taken.
    pub fn is_in_doubt(&self) -> bool {
        self.doubt > 0
    }

    /// The tokens as `clang -E` prints them, with a map to the file in which their line stands.
    pub fn spell(&self, tokens: &[CToken]) -> MappedText {
        self.expander.texts.spell(tokens)
    }

    /// The macros that were expanded since the last call, outside other macros' bodies, with their names' spans.
    pub fn take_uses(&mut self) -> impl Iterator<Item = (Span, Arc<Define>)> {
        self.expander.uses.drain(..).map(|(name, define)| (name.span, define))
    }

    pub fn complaints(&self) -> &[Complaint] {
        &self.complaints
    }

    fn open(&mut self, text: Arc<str>) -> SourceId {
        let texts = &mut self.expander.texts;
        let source = SourceId(texts.sources.len() as u32);
        texts.sources.push(text);
        let (lexer, outer_conditions) = (Lexer::new(source, texts.language), self.conditions.len());
        self.files.push(OpenFile { lexer, line_number: 1, outer_conditions, span: Span::default() });
        source
    }

    fn complain(&mut self, kind: ComplaintKind, span: Span, message: impl Into<String>) {
        let is_sure = self.doubt == 0 || matches!(kind, ComplaintKind::Limit(_) | ComplaintKind::Unbalanced);
        if let Some(file) = self.files.last().filter(|_| is_sure) {
            self.complaints.push(Complaint { kind, source: file.lexer.source(), span, message: message.into() });
        }
    }

    fn stop(&mut self, stop: Stop, kind_of_mistake: ComplaintKind) {
        match stop {
            Stop::Mistake((token, message)) => self.complain(kind_of_mistake, Expander::place_of(token), message),
            // One cause makes many lines overflow.
            Stop::Overflow(overflow)
                if self.complaints.iter().any(|old| old.kind == ComplaintKind::Limit(overflow)) => {}
            Stop::Overflow(overflow) => {
                let span = self.files.last().map_or(Span::default(), |file| file.span);
                self.complain(ComplaintKind::Limit(overflow), span, "");
            }
        }
    }

    fn is_reading(&self) -> bool {
        self.conditions.last().is_none_or(|condition| condition.is_reading)
    }

    fn code(&mut self, tokens: Vec<CToken>) -> Step {
        let Some(file) = self.files.last_mut() else { return Step::Failed };
        match self.expander.expand_line(&tokens, file) {
            Ok(expanded) => Step::Code { is_expanded: expanded != tokens, tokens: expanded },
            Err(stop) => {
                self.stop(stop, ComplaintKind::Arguments);
                Step::Failed
            }
        }
    }

    fn directive(&mut self, tokens: Vec<CToken>) -> Step {
        let keyword = self.expander.texts.at(&tokens, 1).to_owned();
        let (span, rest) = (tokens[0].span.to(tokens[tokens.len() - 1].span), tokens.get(2..).unwrap_or(&[]));
        let name = rest.first().copied().filter(|name| name.kind == CTokenKind::Identifier);
        match (&*keyword, name) {
            ("if" | "ifdef" | "ifndef", _) => {
                let (is_settled, changes, changed) = (!self.is_reading(), Vec::new(), Vec::new());
                let (is_reading, is_undecided, has_else) = (false, false, false);
                self.conditions.push(Condition {
                    span,
                    is_reading,
                    is_settled,
                    is_undecided,
                    has_else,
                    changes,
                    changed,
                });
                return self.branch(&keyword, rest, span);
            }
            ("elif" | "elifdef" | "elifndef" | "else" | "endif", _) => return self.branch(&keyword, rest, span),
            _ if !self.is_reading() => return Step::Skipped,
            ("define", Some(name)) => match Define::parse(name, rest, &self.expander.texts).map(Arc::new) {
                Ok(define) => {
                    self.change(&define.name, Meaning::Macro(define.clone()));
                    return Step::Define(define);
                }
                Err(mistake) => self.stop(Stop::Mistake(mistake), ComplaintKind::Directive),
            },
            ("undef", Some(name)) => self.change(&String::from(self.expander.texts.of(name)), Meaning::Undefined),
            ("define" | "undef", None) => {
                self.complain(ComplaintKind::Directive, span, format!("`#{keyword}` needs a macro's name"));
            }
            ("include" | "include_next" | "import", _) => return self.include(rest, span),
            ("error" | "warning", _) => {
                let kind = if keyword == "error" { ComplaintKind::Error } else { ComplaintKind::Warning };
                let words = self.spell(rest).text;
                let message = if words.is_empty() { format!("`#{keyword}` is reached") } else { words };
                self.complain(kind, span, message.trim_matches('"'));
            }
            ("pragma", _) if self.expander.texts.at(rest, 0) == "once" => return Step::Once,
            ("line", _) => {
                if let Some((file, number)) = self.files.last_mut().zip(self.expander.texts.at(rest, 0).parse().ok()) {
                    file.line_number = u32::min(number, u32::MAX / 2);
                }
            }
            // In assembly, anything else after a `#` is a comment.
            _ => {}
        }
        Step::Done
    }

    fn change(&mut self, name: &str, meaning: Meaning) {
        let before = self.expander.table.set(name, meaning);
        if self.doubt > 0
            && let Some(condition) = self.conditions.iter_mut().rfind(|condition| condition.is_undecided)
        {
            condition.changes.push((name.into(), before));
        }
    }

    fn include(&mut self, tokens: &[CToken], whole: Span) -> Step {
        let is_computed = tokens.first().is_some_and(|token| token.kind == CTokenKind::Identifier);
        let expanded = is_computed.then(|| self.expander.expand_line(tokens, &mut NoMoreLines).ok()).flatten();
        let written = self.spell(expanded.as_deref().unwrap_or(tokens)).text;
        let between = |open: char, close: char| Some(written.strip_prefix(open)?.split_once(close)?.0);
        let span = tokens.first().zip(tokens.last()).map_or(whole, |(first, last)| first.span.to(last.span));
        if let Some(name) = between('"', '"').or(between('<', '>')) {
            return Step::Include { name: name.into(), is_angled: written.starts_with('<'), span };
        }
        if is_computed && matches!(self.expander.table.get(&written), Meaning::Unknown) {
            return Step::Include { name: String::new(), is_angled: false, span };
        }
        self.complain(
            ComplaintKind::Directive,
            span,
            "`#include` needs a file's name, in quotes or between `<` and `>`",
        );
        Step::Done
    }

    /// Ends the current branch of the innermost condition, and begins the one that `keyword` opens.
    fn branch(&mut self, keyword: &str, rest: &[CToken], span: Span) -> Step {
        let is_open = self.files.last().is_some_and(|file| self.conditions.len() > file.outer_conditions);
        let Some(mut condition) = self.conditions.pop_if(|_| is_open) else {
            self.complain(ComplaintKind::Unbalanced, span, format!("`#{keyword}` has no `#if`"));
            return Step::Done;
        };
        for (name, before) in condition.changes.drain(..).rev() {
            self.expander.table.set(&name, before);
            condition.changed.push(name);
        }
        let decided = if self.is_reading() { Step::Done } else { Step::Skipped };
        if keyword == "endif" {
            self.doubt -= usize::from(condition.is_undecided);
            condition.changed.iter().for_each(|name| self.change(name, Meaning::Unknown));
            return if condition.is_undecided { Step::Undecided(Undecided::EndIf) } else { decided };
        }
        if condition.has_else {
            self.complain(ComplaintKind::Unbalanced, span, format!("`#{keyword}` comes after the `#else`"));
        }
        let truth = if condition.is_settled { Some(false) } else { self.truth(keyword, rest, span) };
        let step = match (truth, condition.is_undecided) {
            (None, false) => Step::Undecided(Undecided::If),
            (None, true) => Step::Undecided(Undecided::ElseIf),
            (Some(true), true) => Step::Undecided(Undecided::Else),
            _ => decided,
        };
        self.doubt += usize::from(truth.is_none() && !condition.is_undecided);
        condition.is_undecided |= truth.is_none();
        condition.is_settled |= truth == Some(true);
        condition.has_else |= keyword == "else";
        condition.is_reading = truth != Some(false);
        self.conditions.push(condition);
        step
    }

    fn truth(&mut self, keyword: &str, tokens: &[CToken], span: Span) -> Option<bool> {
        let value = match keyword.trim_start_matches("el") {
            "if" => self.value_of(tokens),
            "ifdef" | "ifndef" if tokens.first().is_none_or(|name| name.kind != CTokenKind::Identifier) => {
                Err("a macro's name is missing")
            }
            "ifdef" => return self.is_defined(tokens[0]),
            "ifndef" => return self.is_defined(tokens[0]).map(|is| !is).or(self.is_guard(tokens[0]).then_some(true)),
            _ => return Some(true),
        };
        let explain =
            |why| self.complain(ComplaintKind::Directive, span, format!("this `#{keyword}` is malformed: {why}"));
        value.map_err(explain).ok()?.map(|value| value != 0)
    }

    fn is_defined(&mut self, name: CToken) -> Option<bool> {
        match self.expander.table.get(self.expander.texts.of(name)) {
            Meaning::Macro(define) => {
                self.expander.uses.push((name, define.clone()));
                Some(true)
            }
            _ if self.expander.texts.of(name) == HAS_INCLUDE => Some(true),
            Meaning::Undefined => Some(false),
            Meaning::Unknown => None,
        }
    }

    /// Whether the next line defines this name as nothing, as an include guard does.
    fn is_guard(&self, name: CToken) -> bool {
        let (texts, mut tokens) = (&self.expander.texts, Vec::new());
        let Some(mut lexer) = self.files.last().map(|file| file.lexer) else { return false };
        while tokens.is_empty() && lexer.line(texts.source(lexer.source()), &mut tokens).is_some() {}
        tokens.iter().map(|&token| texts.of(token)).eq(["#", "define", texts.of(name)])
    }

    fn value_of(&mut self, tokens: &[CToken]) -> Result<Option<i64>, &'static str> {
        let is_defined = |texts: &Texts, token: CToken| texts.of(token) == "defined";
        // The operand of `defined` is not expanded. One that comes out of a macro is answered afterwards.
        let mut tokens = tokens.to_vec();
        let mut position = 0;
        while position < tokens.len() {
            if is_defined(&self.expander.texts, tokens[position]) {
                let texts = &self.expander.texts;
                let is_bracketed = texts.at(&tokens, position + 1) == "(" && texts.at(&tokens, position + 3) == ")";
                let name = tokens.get(position + 1 + usize::from(is_bracketed)).copied();
                let name = name.filter(|name| name.kind == CTokenKind::Identifier).ok_or("`defined` needs a name")?;
                let answer = match self.is_defined(name) {
                    Some(is) => self.expander.texts.make(CTokenKind::Number, if is { "1" } else { "0" }, name),
                    None => CToken { is_inert: true, ..name },
                };
                tokens.splice(position..position + if is_bracketed { 4 } else { 2 }, [answer]);
            }
            position += 1;
        }
        let spared = std::mem::take(&mut self.expander.spared);
        let expanded = self.expander.expand_line(&tokens, &mut NoMoreLines);
        self.expander.spared = spared;
        let Ok(tokens) = expanded.map_err(|stop| self.stop(stop, ComplaintKind::Arguments)) else { return Ok(None) };
        let Expander { texts, table, .. } = &self.expander;
        if tokens.iter().any(|&token| is_defined(texts, token)) {
            return Ok(None);
        }
        evaluate(&tokens, texts, &|name| match (name, table.get(name)) {
            ("true" | "false", _) if texts.language == Language::Cpp => Some((name == "true").into()),
            (_, Meaning::Unknown) => None,
            _ => Some(0),
        })
    }
}

impl Preprocessor {
    /// `has_header` answers `__has_include`, or gives `None` where it cannot tell.
    pub fn next_line(&mut self, has_header: &mut dyn FnMut(HeaderTest) -> Option<bool>) -> Option<LogicalLine> {
        let mut tokens = Vec::new();
        loop {
            let file = self.files.last_mut()?;
            let (mut lexer, source) = (file.lexer, file.lexer.source());
            let text = self.expander.texts.source(source);
            let Some(span) = lexer.line(text, &mut tokens) else {
                let outer_conditions = file.outer_conditions;
                while let Some(span) = self.conditions[outer_conditions..].last().map(|condition| condition.span) {
                    self.complain(ComplaintKind::Unbalanced, span, "this condition has no `#endif`");
                    self.branch("endif", &[], span);
                }
                self.files.pop();
                continue;
            };
            (self.expander.line_number, file.span) = (file.line_number, span);
            file.advance(lexer, span, text);
            let step = match self.expander.texts.at(&tokens, 0) {
                "#" => {
                    answer_header_tests(&mut tokens, &mut self.expander.texts, has_header);
                    self.directive(tokens)
                }
                _ if self.is_reading() => self.code(tokens),
                _ => Step::Skipped,
            };
            return Some(LogicalLine { source, span: self.files.last().map_or(span, |file| file.span), step });
        }
    }
}

impl Iterator for Preprocessor {
    type Item = LogicalLine;

    /// Leaves every `__has_include` undecided.
    fn next(&mut self) -> Option<LogicalLine> {
        self.next_line(&mut |_| None)
    }
}
