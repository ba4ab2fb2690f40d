//! Mnemonics that are misspelt, or that this target or mode lacks.

use super::renames::{self, Difference, SPLIT_COUNTERS};
use super::words::{joined, nearest, quoted};
use super::{Explainer, Finding, codes};
use crate::form::{Form, Name, Slot, Syntax};
use crate::tables::row::SUFFIXES;
use crate::tables::{Mnemonic, SLOTS};
use crate::{ProcessorSet, Target, processors_with};
use amdgcn_syntax::{Span, TokenKind};

pub(crate) fn split_suffix(written: &str) -> (&str, &str) {
    let lower = written.to_ascii_lowercase();
    written.split_at(
        written.len() - SUFFIXES.iter().find(|suffix| lower.ends_with(*suffix)).map_or(0, |suffix| suffix.len()),
    )
}

pub(super) fn is_second_half(name: &str) -> bool {
    SLOTS.iter().any(|slot| matches!(slot.syntax, Syntax::Second(second) if second == name))
}

fn is_on(mnemonic: &Mnemonic, target: &Target) -> bool {
    ProcessorSet(mnemonic.processors).contains(target.processor()) && mnemonic.forms().any(|form| form.is_on(target))
}

impl Explainer<'_> {
    pub(super) fn unknown_mnemonic(&mut self) -> Finding {
        let (stem, suffix) = split_suffix(self.marked());
        if self.is_second_half_here(stem) {
            return self.second_half_only();
        }
        let processor = self.target.processor();
        let here = Mnemonic::known_to(processor);
        let near = nearest(stem, here.map(|mnemonic| mnemonic.name));
        let fitting = Vec::from_iter(
            near.iter().take(8).copied().filter(|name| self.offer_instead(&format!("{name}{suffix}"), false)),
        );
        let shown = if fitting.is_empty() { near } else { fitting };
        let message = format!("{} is not an instruction of any target", self.found());
        let hint = if is_second_half(stem) {
            format!(" by itself, and {processor} has no dual-issue pair that ends with it")
        } else if shown.is_empty() {
            ", nor a macro defined above".to_owned()
        } else {
            format!("; did you mean {}?", joined(shown.into_iter().take(3).map(quoted), "or"))
        };
        (&codes::UNKNOWN_INSTRUCTION, message + &hint)
    }

    fn is_second_half_here(&self, name: &str) -> bool {
        let is_named = |slot: &Slot| matches!(slot.syntax, Syntax::Second(second) if second == name);
        let is_here = |form: &Form| form.encoding().is_dual() && form.processors().contains(self.target.processor());
        is_second_half(name) && Form::all().filter(is_here).flat_map(Form::slots).any(is_named)
    }

    fn second_half_only(&mut self) -> Finding {
        self.offer_swapped_pair();
        (
            &codes::DUAL_ISSUE,
            format!(
                "on {}, {} can only be the second half of a dual-issue pair, after `::`",
                self.target.processor(),
                self.found()
            ),
        )
    }

    /// Both halves read their sources before either writes, so their order does not matter.
    pub(super) fn offer_swapped_pair(&mut self) {
        let is_separator = |pair: &[amdgcn_syntax::Token]| pair.iter().all(|token| token.kind == TokenKind::Colon);
        let Some(separator) = self.tokens.windows(2).position(is_separator) else { return };
        let whole = |tokens: &[amdgcn_syntax::Token]| Some(tokens.first()?.span.to(tokens.last()?.span));
        if let Some((first, second)) = whole(&self.tokens[..separator]).zip(whole(&self.tokens[separator + 2..])) {
            let edits = vec![(first, second.text(self.text).to_owned()), (second, first.text(self.text).to_owned())];
            self.offer("Swap the two halves".to_owned(), edits, true);
        }
    }

    pub(super) fn no_form(&mut self, name: Name) -> Finding {
        let (stem, suffix) = split_suffix(self.marked());
        let stem = stem.to_ascii_lowercase();
        let processors = processors_with(&stem);
        let (processor, other_size, other_true16) =
            (self.target.processor(), self.other_wave_size(), self.other_true16());
        if !processors.contains(processor) && self.is_second_half_here(&stem) {
            return self.second_half_only();
        }
        if !processors.contains(processor) {
            return self.instruction_of_other_targets(&stem, suffix, processors);
        }
        if name.forms(&other_size).next().is_some() {
            let (here, there) = (self.target.wave_size(), other_size.wave_size());
            return (&codes::WAVE_SIZE, format!("{} exists only in wave{there}, and this is wave{here}", self.found()));
        }
        if name.forms(&other_true16).next().is_some() {
            let sign = if other_true16.uses_true16() { '+' } else { '-' };
            return (
                &codes::TRUE16,
                format!("{} exists on {processor} only with the feature `{sign}real-true16`", self.found()),
            );
        }
        // A 16-bit instruction in an encoding that is gone was written for a target that clears its register's other half.
        self.offer_without_suffix(!stem.ends_with("16"));
        let selected =
            |bit: u8| name.mnemonic.forms().any(|form| form.is_on(self.target) && form.row().suffixes >> bit & 1 != 0);
        let suffixes =
            joined((0..).zip(SUFFIXES).filter(|(bit, _)| selected(*bit)).map(|(_, suffix)| quoted(suffix)), "and");
        let has = if suffixes.is_empty() { "it takes no suffix".to_owned() } else { format!("it has {suffixes}") };
        self.with_other_targets((
            &codes::UNSUPPORTED_ENCODING,
            format!("`{stem}` has no `{suffix}` encoding on {processor}; {has}"),
        ))
    }

    fn instruction_of_other_targets(&mut self, stem: &str, suffix: &str, processors: ProcessorSet) -> Finding {
        let processor = self.target.processor();
        let absent = format!("{processor} has no `{stem}`, which is an instruction of {processors}");
        let instead =
            self.other_wait(stem).or_else(|| self.other_name(stem, suffix)).or_else(|| self.counterpart(stem, suffix));
        (&codes::UNSUPPORTED_INSTRUCTION, instead.map_or(absent.clone(), |instead| format!("{absent}; {instead}")))
    }

    fn offer_mnemonic(&mut self, name: &str, suffix: &str, preferred: bool) -> bool {
        self.offer_instead(&format!("{name}{suffix}"), preferred) || self.offer_instead(name, preferred)
    }

    pub(super) fn other_name(&mut self, stem: &str, suffix: &str) -> Option<String> {
        let here = renames::names_elsewhere(stem)
            .into_iter()
            .filter(|(_, processors)| processors.contains(self.target.processor()));
        let names = Vec::from_iter(here.map(|(name, _)| name));
        let difference = renames::difference_once_renamed(stem, self.target);
        let fits = |name: &&str| self.offer_mnemonic(name, suffix, difference.is_none());
        let fitting = Vec::from_iter(names.iter().copied().filter(fits));
        let shown = if fitting.is_empty() { names } else { fitting };
        let clause = difference.map_or(String::new(), |words| format!(", {words}"));
        (!shown.is_empty())
            .then(|| format!("here it is called {}{clause}", joined(shown.into_iter().map(quoted), "or")))
    }

    fn counterpart(&mut self, stem: &str, suffix: &str) -> Option<String> {
        let (mnemonic, difference) = renames::counterparts(stem).find(|(mnemonic, _)| is_on(mnemonic, self.target))?;
        if !matches!(difference, Difference::SwappedSources | Difference::SwappedData) {
            self.offer_mnemonic(mnemonic.name, suffix, false);
        }
        Some(format!("it has `{}`, {}", mnemonic.name, difference.words()))
    }

    /// Translates between `s_waitcnt` and the split counters of gfx12.
    fn other_wait(&mut self, stem: &str) -> Option<String> {
        let (target, text, tokens) = (self.target, self.text, self.tokens);
        let last_operand = tokens.iter().rposition(|token| token.kind == TokenKind::Comma).unwrap_or(0) + 1;
        let count = tokens.get(last_operand).map_or("0", |first| first.span.to(self.line_end()).text(text));
        let exists = |name: &str| processors_with(name).contains(target.processor());
        let waits_for = |counter: &str, count: &str| -> Vec<String> {
            let split = SPLIT_COUNTERS.iter().filter(|(wait, old)| *old == counter && exists(wait));
            match (target.generation(), counter) {
                (12.., _) => split.map(|(wait, _)| format!("{wait} {count}")).collect(),
                (10.., "vscnt") => vec![format!("s_waitcnt_vscnt null, {count}")],
                (_, "vscnt") => vec![format!("s_waitcnt vmcnt({count})")],
                _ => vec![format!("s_waitcnt {counter}({count})")],
            }
        };
        let waits = match SPLIT_COUNTERS.iter().find(|(wait, _)| *wait == stem) {
            Some((_, counter)) if target.generation() < 12 => waits_for(counter, count),
            None if stem == "s_waitcnt" => {
                self.written_counters().flat_map(|(counter, count)| waits_for(counter, count)).collect()
            }
            _ => waits_for(stem.strip_prefix("s_waitcnt_").filter(|counter| counter.ends_with("cnt"))?, count),
        };
        if waits.is_empty() {
            return Some(
                "it waits with `s_wait_loadcnt`, `s_wait_storecnt`, `s_wait_dscnt` and `s_wait_kmcnt`".to_owned(),
            );
        }
        let listed = joined(waits.iter().map(|wait| quoted(wait)), "and");
        let before = text.get(..self.span.start as usize).unwrap_or("");
        let indent = &before[..before.len() - before.trim_start().len()];
        let whole: Span = self.span.to(self.line_end());
        self.offer(format!("Replace with {listed}"), vec![(whole, waits.join(&format!("\n{indent}")))], false);
        Some(format!("its counters differ, and the nearest wait is {listed}"))
    }

    /// Each `name(count)` with a one-token count.
    fn written_counters(&self) -> impl Iterator<Item = (&str, &str)> {
        let calls = self
            .tokens
            .windows(4)
            .filter(|call| call[1].kind == TokenKind::LeftParen && call[3].kind == TokenKind::RightParen);
        calls.map(|call| (call[0].span.text(self.text), call[2].span.text(self.text)))
    }
}
