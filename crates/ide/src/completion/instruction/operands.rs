//! Registers and other operands, and the second half of a dual-issue pair.

use super::{Completion, CompletionKind, Completions, Site, distinct};
use crate::manual::{describe_attribute, describe_register, summary};
use amdgcn_isa::ParsedLine;
use amdgcn_isa::SPECIAL_REGISTERS;
use amdgcn_isa::form::{Constants, Form, Immediate, Slot, Syntax, ValueSlot};
use amdgcn_isa::operand::graphics::CHANNELS;
use amdgcn_isa::partial::{operand_items, operand_slots, takes_register};
use amdgcn_isa::violation::Violation;
use amdgcn_isa::vocabulary::Vocabulary;
use amdgcn_isa::{Half, Register, RegisterFile};
use amdgcn_syntax::Span;

/// Among this many neighbouring first registers, one always meets the rules on alignment and banks.
const STARTS: u16 = 4;

impl Site<'_> {
    /// The operand that follows `line`, and starts with the token at `start`.
    pub(super) fn operands(&mut self, start: usize, line: &ParsedLine, forms: &[Form]) -> Completions {
        let written = operand_items(line).count();
        let mut slots: Vec<(&'static Slot, Form)> = Vec::new();
        for &form in forms {
            let next = operand_slots(form).nth(written).filter(|next| slots.iter().all(|(slot, _)| slot != next));
            slots.extend(next.map(|slot| (slot, form)));
        }
        let mut items = Vec::new();
        let mut takes_expression = false;
        for (slot, form) in slots {
            match &slot.syntax {
                Syntax::Value(value) => {
                    items.extend(self.registers(start, line, slot, value, form));
                    items.extend(
                        (value.constants == Constants::OrOff).then(|| self.named(CompletionKind::Value, "off")),
                    );
                    takes_expression |= value.constants >= Constants::Inline;
                }
                Syntax::Immediate(immediate) => match self.immediates(*immediate) {
                    Some(offered) => items.extend(offered),
                    None => takes_expression = true,
                },
                Syntax::Off => items.push(self.named(CompletionKind::Value, "off")),
                Syntax::Second(name) => items.push(self.second_half(":: ", name)),
                _ => {}
            }
        }
        Completions { takes_expression, ..self.offer(distinct(items)) }
    }

    /// The `::` is at the token `colons`.
    pub(super) fn second_halves(&mut self, colons: usize) -> Option<Completions> {
        let (_, forms) = self.read(colons)?;
        let slots = forms.into_iter().flat_map(Form::slots);
        let mut names = Vec::from_iter(
            slots.filter_map(|slot| if let Syntax::Second(name) = slot.syntax { Some(name) } else { None }),
        );
        names.sort_unstable();
        names.dedup();
        Some(self.offer(names.into_iter().map(|name| self.second_half("", name)).collect()))
    }

    fn second_half(&self, lead: &str, name: &str) -> Completion {
        Completion::new(
            CompletionKind::Mnemonic,
            format!("{lead}{name}"),
            summary(name, self.target).unwrap_or_default(),
        )
    }

    /// An entry of an image's address list.
    pub(super) fn list_entry(&self) -> Completions {
        self.offer(vec![register_item(Register::new(RegisterFile::Vgpr, self.typed_index().min(255), 1))])
    }

    /// The 12 of a half-typed `v12` or `attr12.`.
    fn typed_index(&self) -> u16 {
        let digits =
            self.word.text(self.text).split(|letter: char| !letter.is_ascii_digit()).find(|run| !run.is_empty());
        digits.and_then(|digits| digits.parse::<u8>().ok()).map_or(0, u16::from)
    }

    /// The special registers that fit the slot, and one range for each register file and size that fits. A range starts
    /// at the index that has been typed, or just after it.
    fn registers(
        &mut self,
        start: usize,
        line: &ParsedLine,
        slot: &Slot,
        value: &ValueSlot,
        form: Form,
    ) -> Vec<Completion> {
        let (target, index) = (self.target, self.typed_index());
        let lead =
            self.before.get(start).map_or("", |token| Span { end: self.word.start, ..token.span }.text(self.text));
        let mut trial = self.trial(start, "any_register");
        let mut fits = |register: &Register| {
            // The modifiers that set an image's or a matrix's size may not be written yet.
            let is_sized_later = |rule: &Violation| {
                use Violation::*;
                matches!(
                    rule,
                    ImageData(_) | ImageAddress(_) | MatrixSize { .. } | MissingDimension | AtomicReturn { .. }
                )
            };
            register.end() <= register.file.size(target)
                && takes_register(line, *register, slot, form)
                && (!lead.is_empty() || trial.accepts(&register.to_string(), is_sized_later))
        };
        let mut items = Vec::new();
        for file in [RegisterFile::Vgpr, RegisterFile::Sgpr, RegisterFile::Agpr] {
            let halves =
                if value.class.halves && file.is_vector() { &[Some(Half::Low), Some(Half::High)][..] } else { &[None] };
            for (count, &half) in
                value.class.counts(target).flat_map(|count| halves.iter().map(move |half| (count, half)))
            {
                let alignment = if file.is_vector() { 1 } else { u16::from(count).next_power_of_two().min(4) };
                let starts = (index..index + STARTS).filter(|first| first % alignment == 0);
                let mut ranges = starts.map(|first| Register { half, ..Register::new(file, first, count) });
                items.extend(ranges.find(&mut fits).map(register_item));
            }
        }
        let special = SPECIAL_REGISTERS.iter().filter(|(name, register)| register.to_string() == *name);
        items.extend(special.map(|(_, register)| *register).filter(fits).map(register_item));
        items
    }

    /// The names that may stand for the immediate, or `None` if it is a plain number.
    fn immediates(&self, immediate: Immediate) -> Option<Vec<Completion>> {
        Some(match immediate {
            Immediate::HardwareRegister => vec![self.function("hwreg")],
            Immediate::Message => vec![self.function("sendmsg")],
            Immediate::IndexMode => vec![self.function("gpr_idx")],
            Immediate::ExportTarget => self.names_in(Vocabulary::ExportTarget),
            Immediate::InterpolationSlot => self.names_in(Vocabulary::InterpolationSlot),
            Immediate::Attribute => {
                let number = self.typed_index().min(32);
                let channel = |(index, channel)| {
                    let description = describe_attribute(i64::from(number) << 2 | index);
                    Completion::new(CompletionKind::Value, format!("attr{number}.{channel}"), description)
                };
                (0..).zip(CHANNELS).map(channel).collect()
            }
            _ => return None,
        })
    }

    pub(super) fn names_in(&self, vocabulary: Vocabulary) -> Vec<Completion> {
        vocabulary.entries(self.target).into_iter().map(|(name, _)| self.named(CompletionKind::Value, name)).collect()
    }
}

fn register_item(register: Register) -> Completion {
    let snippet = register.file.prefix().filter(|_| register.count > 1);
    Completion {
        snippet: snippet.map(|prefix| format!("{prefix}[${{1:{}}}:${{2:{}}}]", register.first, register.end() - 1)),
        ..Completion::new(CompletionKind::Register, register.to_string(), describe_register(register))
    }
}
