//! What waits for the end of the file: fixups, and names that were needed but never defined.

use amdgcn_syntax::{Cursor, LexState, Span, Token, TokenKind, Value, lex_line};

use super::names::how_to_define;
use super::{Pass, nearest};
use crate::bytes::Patch;
use crate::choice::declaration::Declaration;
use crate::finding::{Change, Finding, Site};
use crate::symbols::{Evaluation, Standpoint, computes};
use crate::{DefinitionKind, NameId, Origin, Place, Reference, Resolved, codes};

/// Suggestions are costly, and a file with more unknown names than this lacks something larger.
const SUGGESTIONS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FixupKind {
    Branch,
    /// With its size in bytes, as are the next.
    Literal(u8),
    Data(u8),
    /// The count of a `.fill` or the like, which only has to be defined.
    Size,
}

#[derive(Clone, Copy)]
pub(super) struct Fixup {
    pub(super) kind: FixupKind,
    pub(super) origin: Origin,
    /// Of the expression.
    pub(super) span: Span,
    /// Of the bytes that it fills.
    pub(super) place: Place,
    pub(super) item: Option<u32>,
}

impl Pass<'_> {
    pub(super) fn finish(&mut self) {
        self.is_muted = false;
        self.switch_section(self.layout.place.section);
        self.record.symbols.finish(self.interner);
        let mut tokens = Vec::new();
        for fixup in std::mem::take(&mut self.fixups) {
            self.resolve(fixup, &mut tokens);
        }
        self.record.contents.patches.sort_by_key(|patch| patch.place);
        self.check_waiting_symbols();
        self.report_needs();
    }

    fn resolve(&mut self, fixup: Fixup, tokens: &mut Vec<Token>) {
        let text = self.interner.tables.text(fixup.origin.statement).clone();
        tokens.clear();
        lex_line(fixup.span.text(&text), LexState::Code, tokens);
        for token in tokens.iter_mut() {
            token.span = Span { start: token.span.start + fixup.span.start, end: token.span.end + fixup.span.start };
        }
        let statement_place = fixup.item.map_or(fixup.place, |item| self.record.items[item as usize].place);
        let at = Standpoint { moment: fixup.origin.moment, here: self.record.symbols.address(0, statement_place) };
        let evaluation =
            self.record.symbols.evaluate_settled(&self.interner.tables, &mut Cursor::new(&text, tokens), at);
        if let Some(item) = fixup.item {
            let label = evaluation.first_address.map(Resolved::of);
            let label = if let Some(Resolved::Place(place)) = label { Some(place) } else { None };
            self.record.references.push(Reference { item, value: Resolved::of(evaluation.value), label });
        }
        if let Some(message) = evaluation.error {
            return self.report_late(Finding::new(
                codes::INVALID_EXPRESSION,
                fixup.origin.at(evaluation.span),
                message,
            ));
        }
        self.check_undefined(fixup, &evaluation, &text, computes(tokens));
        let first_name = tokens.iter().find_map(|token| self.interner.tables.find_name(token.span.text(&text)));
        let is_exported = first_name.is_some_and(|name| self.names.exported.contains(&name));
        let distance = match evaluation.value {
            Value::Address { base, offset } if base == fixup.place.section => {
                Some(offset.wrapping_sub(fixup.place.offset.into()))
            }
            _ => None,
        };
        let (size, value) = match (fixup.kind, evaluation.value) {
            _ if evaluation.is_relocated => return,
            (FixupKind::Branch, _) => {
                (2, distance.and_then(|distance| self.branch_offset(fixup, distance)).filter(|_| !is_exported))
            }
            // llvm-mc takes a literal's symbol relative to the literal, unless it is part of a difference.
            (FixupKind::Literal(size), Value::Number(number)) => {
                (size, Some(number).filter(|_| self.is_absolute(tokens, &text, at.moment)))
            }
            (FixupKind::Literal(size), _) => {
                (size, distance.filter(|_| !is_exported && !self.is_absolute(tokens, &text, at.moment)))
            }
            (FixupKind::Data(size), Value::Number(number)) => (size, Some(number)),
            _ => return,
        };
        self.record.contents.patches.extend(value.map(|value| Patch { place: fixup.place, size, value: value as u64 }));
    }

    fn branch_offset(&mut self, fixup: Fixup, distance: i64) -> Option<i64> {
        let words = distance.wrapping_sub(4) / 4;
        if i16::try_from(words).is_ok() {
            return Some(words);
        }
        let message = format!("the label is {words} words away, and a branch reaches from -32768 to 32767");
        self.report_late(Finding::new(codes::BRANCH_RANGE, fixup.origin.at(fixup.span), message));
        None
    }

    /// Whether each name that was not a plain number stands within a subtraction.
    fn is_absolute(&self, tokens: &[Token], text: &str, moment: u32) -> bool {
        let symbols = &self.record.symbols;
        let is_constant = |name: &str| {
            let state = symbols
                .binding(&self.interner.tables, name, moment)
                .filter(|&index| index < moment as usize)
                .map(|index| symbols.states[index]);
            state.is_some_and(|state| !state.from_layout && matches!(state.value, Value::Number(_)))
        };
        // For each open parenthesis: whether its sum so far has such a name outside a subtraction, and whether the
        // current term is subtracted. Sums group to the left, so a `-` covers all that stands before it.
        let mut levels = vec![(false, false)];
        for (index, token) in tokens.iter().enumerate() {
            let follows_operand = index > 0
                && matches!(
                    tokens[index - 1].kind,
                    TokenKind::Identifier | TokenKind::Integer | TokenKind::String | TokenKind::RightParen
                );
            let is_free = match token.kind {
                TokenKind::LeftParen => {
                    levels.push((false, false));
                    continue;
                }
                TokenKind::RightParen if levels.len() > 1 => levels.pop().is_some_and(|level| level.0),
                TokenKind::Identifier | TokenKind::String => !is_constant(token.span.text(text)),
                _ => false,
            };
            let Some((has_free_name, is_subtracted)) = levels.last_mut() else { break };
            match token.kind {
                TokenKind::Minus if follows_operand => (*has_free_name, *is_subtracted) = (false, true),
                TokenKind::Plus if follows_operand => *is_subtracted = false,
                _ => *has_free_name |= is_free && !*is_subtracted,
            }
        }
        !levels[0].0
    }

    fn check_undefined(&mut self, fixup: Fixup, evaluation: &Evaluation, text: &str, computes: bool) {
        for undefined in &evaluation.undefined {
            let name = undefined.name(self.interner, text);
            let written = self.interner.tables.name(name);
            let site = fixup.origin.at(undefined.span);
            let is_local = written.starts_with(".L") || written.starts_with(|c: char| c.is_ascii_digit());
            if fixup.kind == FixupKind::Branch || is_local {
                if !self.has_unseen_labels {
                    let finding = self.undefined_label(name, site, undefined.span.text(text));
                    self.report_late(finding);
                }
            } else if computes || fixup.kind == FixupKind::Size {
                self.names.needs.push((name, site));
            } else if fixup.item.is_some() && !evaluation.is_relocated && !self.names.exported.contains(&name) {
                crate::failure::misspelt_register(written, site)
                    .into_iter()
                    .for_each(|finding| self.report_late(finding));
            }
        }
    }

    fn undefined_label(&mut self, name: NameId, site: Site, written: &str) -> Finding {
        let message = match written.as_bytes() {
            [b'0'..=b'9', .., b'b'] => {
                format!("there is no label `{}:` before this line", self.interner.tables.name(name))
            }
            [b'0'..=b'9', ..] => format!("there is no label `{}:` after this line", self.interner.tables.name(name)),
            _ => format!("the label `{}` is not defined", self.interner.tables.name(name)),
        };
        self.with_suggestion(Finding::new(codes::UNDEFINED_LABEL, site, message), name, true)
    }

    fn with_suggestion(&mut self, mut finding: Finding, name: NameId, is_label: bool) -> Finding {
        if self.suggestions.len() < SUGGESTIONS && !self.suggestions.contains_key(&name) {
            let tables = &self.interner.tables;
            let symbols = &self.record.symbols;
            let firsts = (0..)
                .zip(&symbols.definitions)
                .filter(|(index, definition)| symbols.all_of(definition.name)[0] == *index);
            let known = firsts.filter(|(_, definition)| (definition.kind == DefinitionKind::Label) == is_label);
            let near = nearest(tables.name(name), known.map(|(_, definition)| tables.name(definition.name)));
            self.suggestions.insert(name, near.filter(|_| tables.name(name).len() > 2).unwrap_or("").into());
        }
        let written = finding.site.span.map(|span| span.text(self.interner.tables.text(finding.site.origin.statement)));
        match self
            .suggestions
            .get(&name)
            .filter(|near| !near.is_empty() && written == Some(self.interner.tables.name(name)))
        {
            Some(near) => {
                finding.message += &format!("; did you mean `{near}`?");
                let change = Change::Replace(finding.site, near.clone());
                finding.remedy(format!("Change to `{near}`"), false, change)
            }
            None => finding,
        }
    }

    /// llvm-mc refuses a symbol whose final value is computed from an undefined one, even if nothing uses it.
    fn check_waiting_symbols(&mut self) {
        let symbols = &self.record.symbols;
        for (index, (definition, state)) in symbols.definitions.iter().zip(&symbols.states).enumerate() {
            let Some((name, origin)) = state.waits_for.zip(definition.origin) else { continue };
            let tokens = crate::statements::tokens_of(self.interner.tables.text(origin.statement));
            let value =
                tokens.iter().skip_while(|token| !matches!(token.kind, TokenKind::Comma | TokenKind::Equal)).skip(1);
            if symbols.latest(definition.name) == Some(index) && computes(&value.copied().collect::<Vec<_>>()) {
                self.names.needs.push((name, origin.whole()));
            }
        }
    }

    fn report_needs(&mut self) {
        let mut needs = std::mem::take(&mut self.names.needs);
        let mut seen = rustc_hash::FxHashSet::default();
        needs.retain(|(name, _)| seen.insert(*name));
        let expects_build = needs.iter().any(|(name, _)| self.record.symbols.latest(*name).is_none());
        for (name, site) in needs {
            let symbols = &self.record.symbols;
            let written = self.interner.tables.name(name);
            let later = symbols
                .all_of(name)
                .first()
                .map(|&index| (symbols.definitions[index as usize], symbols.states[index as usize].value));
            let finding = match later {
                Some((definition, value))
                    if value != Value::Unknown && (!expects_build || definition.kind == DefinitionKind::Label) =>
                {
                    let message =
                        format!("the value of `{written}` is needed here, but it is defined only further down");
                    let mut finding = Finding::new(codes::INVALID_EXPRESSION, site, message);
                    finding.related.extend(definition.origin.map(|origin| (origin.whole(), "defined here".into())));
                    finding
                }
                _ if self.names.is_of_other_os(name) => {
                    let is_hsa = self.setup.is_hsa;
                    let hint = Declaration { hsa_hint: Some(!is_hsa), ..Declaration::default() };
                    self.observations.declarations.push((site.origin, hint));
                    let triples = if is_hsa {
                        "triples other than `amdgcn-amd-amdhsa`"
                    } else {
                        "the triple `amdgcn-amd-amdhsa`"
                    };
                    Finding::new(codes::UNDEFINED_SYMBOL, site, format!("`{written}` is predefined only for {triples}"))
                }
                _ => {
                    let message = format!(
                        "`{written}` is not defined, so what depends on it is not checked; {}",
                        how_to_define(written)
                    );
                    self.with_suggestion(Finding::new(codes::UNDEFINED_SYMBOL, site, message), name, false)
                }
            };
            self.report_always(finding);
        }
    }

    /// Like `report`, for a statement that the pass has left.
    fn report_late(&mut self, finding: Finding) {
        let origin = finding.site.origin;
        let frames = &self.record.frames;
        let chain = std::iter::successors(Some(origin), |link| frames[link.frame.0 as usize].caller);
        let key = (
            chain.last().map(|outermost| outermost.line),
            frames[origin.frame.0 as usize].file,
            origin.line,
            finding.code.name,
        );
        if origin.frame.0 == 0 || self.reported.insert(key) {
            self.report_always(finding);
        }
    }
}
