//! Counters, and what stands in the parentheses of `hwreg(...)` and its kin.

use super::{Completion, CompletionKind, Completions, Site};
use amdgcn_isa::form::{Form, Immediate, Presence, Syntax};
use amdgcn_isa::operand::system::takes_stream;
use amdgcn_isa::vocabulary::Vocabulary;
use amdgcn_syntax::TokenKind;

impl Site<'_> {
    fn guide(&mut self) -> Option<Form> {
        self.read(1)?.1.first().copied()
    }

    /// The parts of `s_waitcnt` and its kin that are not written yet. `None` for other instructions.
    pub(super) fn counters(&mut self) -> Option<Completions> {
        let vocabulary = match self.guide()?.slots().next()?.syntax {
            Syntax::Immediate(Immediate::Counters) => Vocabulary::Counter,
            Syntax::Immediate(Immediate::DependencyCounters) => Vocabulary::DependencyCounter,
            Syntax::Immediate(Immediate::AluDelay) => Vocabulary::DelayField,
            _ => return None,
        };
        let is_first = self.before.len() == 1;
        if !is_first && self.text_of(2) != "(" {
            return Some(self.expression());
        }
        let needs_bar = vocabulary == Vocabulary::DelayField && self.before.last()?.kind == TokenKind::RightParen;
        let lead = if needs_bar { "| " } else { "" };
        let absent = vocabulary.entries(self.target).into_iter().filter(|(name, _)| !self.has_word(name));
        let items = absent.map(|(name, _)| Completion { label: format!("{lead}{name}("), ..self.function(name) });
        Some(Completions { takes_expression: is_first, ..self.offer(items.collect()) })
    }

    /// Inside the parenthesis that is the token at `open`.
    pub(super) fn arguments(&mut self, open: usize) -> Option<Completions> {
        let guide = self.guide()?;
        let takes = |syntax: Syntax| guide.slots().any(|slot| slot.syntax == syntax);
        let is = |immediate: Immediate| takes(Syntax::Immediate(immediate));
        if !matches!(self.before.last()?.kind, TokenKind::LeftParen | TokenKind::Comma) {
            return Some(self.expression());
        }
        let argument = self.before[open..].iter().filter(|token| token.kind == TokenKind::Comma).count();
        let items = match (self.text_of(open - 1), argument) {
            ("hwreg", 0) if is(Immediate::HardwareRegister) => self.names_in(Vocabulary::HardwareRegister),
            ("sendmsg", _) if is(Immediate::Message) => self.message_arguments(open, argument, guide)?,
            ("gpr_idx", _) if is(Immediate::IndexMode) => {
                self.names_in(Vocabulary::IndexMode).into_iter().filter(|mode| !self.has_word(&mode.label)).collect()
            }
            ("instid0" | "instid1", 0) if is(Immediate::AluDelay) => self.names_in(Vocabulary::DelayDependency),
            ("instskip", 0) if is(Immediate::AluDelay) => self.names_in(Vocabulary::DelaySkip),
            ("swizzle", 0) if takes(Syntax::Modifier(Presence::Swizzle)) => {
                self.names_in(Vocabulary::SwizzleMode).into_iter().map(with_swizzle_arguments).collect()
            }
            _ => return Some(self.expression()),
        };
        Some(self.offer(items))
    }

    fn message_arguments(&self, open: usize, argument: usize, guide: Form) -> Option<Vec<Completion>> {
        if argument == 0 {
            let returns = guide.slots().any(|slot| slot.value().is_some());
            let messages = self.names_in(Vocabulary::Message).into_iter();
            return Some(messages.filter(|message| message.label.starts_with("MSG_RTN_") == returns).collect());
        }
        let value_in = |vocabulary: Vocabulary, token: usize| {
            vocabulary
                .entries(self.target)
                .into_iter()
                .find(|(name, _)| *name == self.text_of(token))
                .map(|entry| entry.1)
        };
        let message = value_in(Vocabulary::Message, open + 1)? as u8;
        let operations = Vocabulary::MessageOperation(message);
        if argument == 1 {
            return Some(self.names_in(operations));
        }
        let stream =
            |number: u8| Completion::new(CompletionKind::Value, number.to_string(), format!("Output stream {number}."));
        let has_stream = argument == 2 && takes_stream(message, value_in(operations, open + 3)?, self.target);
        has_stream.then(|| (0..4).map(stream).collect())
    }
}

fn with_swizzle_arguments(mode: Completion) -> Completion {
    let arguments = match mode.label.as_str() {
        "QUAD_PERM" => "${1:0}, ${2:1}, ${3:2}, ${4:3}",
        "BITMASK_PERM" => "\"${1:ppppp}\"",
        "BROADCAST" => "${1:32}, ${2:0}",
        "ROTATE" => "${1:0}, ${2:1}",
        "FFT" => "${1:0}",
        _ => "${1:16}",
    };
    Completion { snippet: Some(format!("{}, {arguments}", mode.label)), ..mode }
}
