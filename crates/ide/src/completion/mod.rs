//! What can be typed at a place.

mod following;
mod instruction;
mod names;
mod statement;

use amdgcn_assembler::directive::Directive;
use amdgcn_assembler::tokens_of;
use amdgcn_assembler::{BlockKind, Location};
use amdgcn_isa::is_register_name;
use amdgcn_syntax::{Span, TokenKind};

use super::hover::mnemonic_page;
use super::line::{SourceLine, is_name_character};
use super::{Page, Point, View};
use following::{is_rival_value, leading_word};
use instruction::{Completion, CompletionKind, complete};
use names::Wanted;

/// A longer list comes without descriptions, which [`View::describe_candidate`] gives one at a time.
const MOST_DESCRIBED: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completions {
    /// The text that a candidate replaces.
    pub replaced: Location,
    /// The candidates that fit what has been typed, best first.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub label: String,
    pub kind: CandidateKind,
    /// What is inserted, where that is not the label.
    pub text: Option<String>,
    /// The candidate's text with placeholders, in the snippet syntax of TextMate.
    pub snippet: Option<String>,
    /// A few words of plain text, such as a symbol's value.
    pub detail: String,
    pub page: Page,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CandidateKind {
    Mnemonic,
    Modifier,
    Value,
    Register,
    Function,
    Directive,
    Field,
    Label,
    Symbol,
    Macro,
    Parameter,
    Template,
}

impl Candidate {
    fn new(label: impl Into<String>, kind: CandidateKind) -> Candidate {
        Candidate { label: label.into(), kind, text: None, snippet: None, detail: String::new(), page: Page::default() }
    }
}

impl<'a> View<'a> {
    pub fn complete(self, point: Point) -> Option<Completions> {
        if let Some(inline) = self.analysis.inline_asm() {
            return self.inline(inline).complete(point);
        }
        let (mut replaced, mut candidates) = self.all_candidates(point)?;
        let line = self.line(point.line);
        let (before, after) = line.text.split_at(point.column as usize);
        let (typed, following) = (&before[replaced.start as usize..], leading_word(after));
        if following.starts_with('[') && is_register_name(&format!("{typed}0")) {
            // The cursor is between a register file's letter and its indices, where nothing can be inserted.
            return None;
        } else if !following.is_empty() {
            let is_one_word =
                !typed.is_empty() && self.is_known_word(point.line, &format!("{typed}{following}"), &candidates);
            if is_one_word || is_rival_value(following, &candidates) {
                replaced.end += following.len() as u32;
            } else {
                // What fits here depends on the next word, so the line is read again with the two words apart.
                let spaced = format!("{before} {after}");
                candidates = self.with_line(point.line, &spaced).all_candidates(point)?.1;
            }
        }
        candidates.retain(|candidate| fits(typed, &candidate.label));
        put_typed_first(&mut candidates, typed);
        if candidates.len() <= MOST_DESCRIBED {
            for candidate in candidates.iter_mut().filter(|candidate| candidate.page.is_empty()) {
                candidate.page = self.short_description(candidate).unwrap_or_default();
            }
        }
        candidates.iter_mut().for_each(|candidate| candidate.adapt_to(&line.text[replaced.end as usize..]));
        Some(Completions { replaced: line.location(replaced), candidates })
    }

    /// The span of what has been typed up to the point, and the candidates for its place. Not all of them fit its letters.
    fn all_candidates(self, point: Point) -> Option<(Span, Vec<Candidate>)> {
        let line = self.assembly_line(point.line).filter(|line| !line.is_in_comment(point.column))?;
        let before = line.text.get(..point.column as usize)?;
        let mut replaced = Span::new(before.trim_end_matches(is_name_character).len(), before.len());
        let typed = replaced.text(line.text);
        let words_before = line.tokens.partition_point(|token| token.span.end <= replaced.start);
        let is_in_text = line.tokens.get(words_before).is_some_and(|token| {
            matches!(token.kind, TokenKind::String | TokenKind::Other) && token.span.start < replaced.start
        });
        let mut candidates = match self.block_around(point.line) {
            _ if before[..replaced.start as usize].ends_with('\\') => self.parameters_in_scope(point.line),
            _ if is_in_text || words_before < line.head => return None,
            Some((BlockKind::Descriptor, body)) if words_before == 0 => self.descriptor_fields(body, point.line),
            Some((BlockKind::Descriptor | BlockKind::KernelCode, _)) if words_before > 0 => {
                self.symbols(point.line, typed, Wanted::Value)
            }
            Some((BlockKind::Metadata, _)) if !before.contains(':') => statement::metadata_keys(),
            Some(_) => return None,
            None if words_before == line.head => self.operations(typed),
            None if self.is_instruction(&line) => self.operands(&line, &mut replaced),
            None => self.arguments(&line, words_before, typed),
        };
        if !replaced.is_empty() {
            candidates.extend(self.define_candidates());
        }
        Some((replaced, candidates))
    }

    /// The full description, which an editor asks for once the candidate is selected.
    pub fn describe_candidate(self, label: &str, kind: CandidateKind) -> Option<Page> {
        if let Some(inline) = self.analysis.inline_asm() {
            return self.inline(inline).describe_candidate(label, kind);
        }
        match kind {
            CandidateKind::Mnemonic => mnemonic_page(label, self.program.target()),
            CandidateKind::Directive => super::directives::directive_page(label),
            CandidateKind::Macro => self.macros_named(label).next().map(|known| self.macro_heading(known)),
            _ => None,
        }
    }

    fn short_description(self, candidate: &Candidate) -> Option<Page> {
        match candidate.kind {
            CandidateKind::Mnemonic => crate::manual::summary(&candidate.label, self.program.target()).map(Page::of),
            kind => self.describe_candidate(&candidate.label, kind),
        }
    }

    /// The candidates inside an instruction. `replaced` comes in as the word before the cursor, and is widened to all
    /// that they replace.
    fn operands(self, line: &SourceLine<'a>, replaced: &mut Span) -> Vec<Candidate> {
        let (text, cursor) = line.statement_up_to(replaced.end);
        let mut scope = self.program.scope(self.lookup_origin(line.number));
        let found = complete(text, &tokens_of(text), cursor, self.program.target(), &mut scope);
        replaced.start = (line.statement().start + found.span.start).min(replaced.end);
        let candidate = |item: Completion| {
            let kind = match item.kind {
                CompletionKind::Mnemonic => CandidateKind::Mnemonic,
                CompletionKind::Modifier => CandidateKind::Modifier,
                CompletionKind::Value => CandidateKind::Value,
                CompletionKind::Register => CandidateKind::Register,
                CompletionKind::Function => CandidateKind::Function,
            };
            Candidate { snippet: item.snippet, page: Page::of(item.description), ..Candidate::new(item.label, kind) }
        };
        let mut candidates: Vec<Candidate> = found.items.into_iter().map(candidate).collect();
        if found.takes_expression {
            let jumps = amdgcn_isa::semantics::takes_label(line.operation(), self.program.target());
            let before = &text[..cursor as usize];
            let wanted = match () {
                _ if before.rfind('[') > before.rfind(']') => Wanted::Index,
                _ if jumps => Wanted::Label,
                _ => Wanted::Value,
            };
            candidates.extend(self.symbols(line.number, replaced.text(line.text), wanted));
        }
        candidates
    }

    /// The candidates for the arguments of a directive, an assignment or a macro call.
    fn arguments(self, line: &SourceLine<'a>, words_before: usize, typed: &str) -> Vec<Candidate> {
        use Directive::*;
        let called = self.called_macro(line);
        match line.directive().filter(|_| called.is_none()) {
            Some(PurgeMacro) => self.macro_names(),
            Some(Attribute { .. } | Type | Size | Block(_)) if words_before == line.head + 1 => {
                self.symbols(line.number, typed, Wanted::Label)
            }
            Some(
                Macro
                | Include
                | IncludeBytes
                | Target
                | Section
                | PushSection
                | Strings { .. }
                | Error
                | Warning
                | Type,
            ) => Vec::new(),
            _ => {
                let keywords = called
                    .iter()
                    .flat_map(|called| &called.parameters)
                    .map(|parameter| Candidate::new(format!("{}=", parameter.name), CandidateKind::Parameter));
                self.symbols(line.number, typed, Wanted::Value).into_iter().chain(keywords).collect()
            }
        }
    }
}

/// Editors select the first candidate. If what is typed is a whole word, taking that one must change nothing.
fn put_typed_first(candidates: &mut Vec<Candidate>, typed: &str) {
    let kind = match typed {
        _ if amdgcn_syntax::parse_integer(typed).is_some() => Some(CandidateKind::Value),
        _ if typed.ends_with(|last: char| last.is_ascii_digit()) && is_register_name(typed) => {
            Some(CandidateKind::Register)
        }
        _ => None,
    };
    if !candidates.is_empty() && candidates.iter().all(|candidate| candidate.label != typed) {
        candidates.extend(kind.map(|kind| Candidate::new(typed, kind)));
    }
    candidates.sort_by_key(|candidate| (candidate.label != typed, !starts_with(&candidate.label, typed)));
}

fn starts_with(label: &str, typed: &str) -> bool {
    label.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed))
}

/// Whether the label has the typed characters in their order, as editors match. Case does not count.
pub fn fits(typed: &str, label: &str) -> bool {
    let mut rest = label.bytes();
    typed.bytes().all(|wanted| rest.any(|byte| byte.eq_ignore_ascii_case(&wanted)))
}
