//! When no form fits: finds the one that the writer most likely meant, and the operand that spoils it.

use super::{ParsedLine, Stop};
use crate::form::{Form, Syntax};
use crate::instruction::{Instruction, Operand, OperandValue};
use crate::modifier::Modifier;
use crate::parse::{Item, ItemKind};
use crate::problem::{Miss, ProblemKind};
use crate::register::ClassMiss;
use crate::{Problem, Role, rules};
use amdgcn_syntax::Span;

impl ParsedLine<'_> {
    pub(super) fn nearest_problem(&self, guide: Form) -> Problem {
        let form = self.name.forms(self.target).min_by_key(|&form| self.distance(form)).unwrap_or(guide);
        let stop = self.bind(&mut Instruction::new(form, self.target)).err();
        let stop = self.refine(stop.unwrap_or(Stop { item: 0, slot: None, miss: Miss::Surplus }), form);
        let is_about_size = stop.slot.is_some_and(|slot| {
            let is_sized = slot.role == Role::Vdata || slot.role.is_vector_address() || slot.role == Role::Punctuation;
            is_sized
                && !matches!(stop.miss, Miss::Class { miss: ClassMiss::File | ClassMiss::Odd | ClassMiss::Half, .. })
        });
        if is_about_size
            && form.encoding().is_image()
            && let Some(loose) = self.loosely_bound_image(form)
            && let Err(problem) = rules::check_image_sizes(&loose, self.mnemonic_span)
        {
            return problem;
        }
        let end = self.items.iter().map(|item| item.span.end).max().unwrap_or(self.mnemonic_span.end);
        let span = match (stop.miss, self.items.get(stop.item)) {
            (Miss::Absent, Some(item)) => Span { start: item.span.start, end: item.span.start },
            (_, Some(item)) => item.span,
            (_, None) => Span { start: end, end },
        };
        ProblemKind::Mismatch { form, slot: stop.slot, miss: stop.miss }.at(span)
    }

    /// Modifiers say most about what was meant, then the number of operands, then each operand.
    fn distance(&self, form: Form) -> u32 {
        let foreign =
            self.items.iter().filter_map(Item::modifier).filter(|modifier| !modifier.is_for(form, self.target));
        let is_written = |role| self.items.iter().filter_map(Item::modifier).any(|modifier| modifier.role == role);
        let absent = form.slots().filter(|slot| slot.is_modifier() && !slot.is_optional() && !is_written(slot.role));
        let slots = || form.slots().filter(|slot| !slot.is_modifier());
        let items = || self.items.iter().filter(|item| item.modifier().is_none());
        let misses = items().zip(slots()).map(|(item, slot)| match self.operand(item, slot, form) {
            Ok(_) => 0,
            Err(_) if matches!((item.kind, &slot.syntax), (ItemKind::Second(_), Syntax::Second(_))) => 100,
            Err(Miss::Kind | Miss::Class { miss: ClassMiss::File, .. }) => 8,
            Err(Miss::Class { miss: ClassMiss::Half, .. }) => 7,
            Err(Miss::Class { miss: ClassMiss::Count, .. } | Miss::SourceModifier) => 6,
            Err(_) => 5,
        });
        let miscount = items().count().abs_diff(slots().count());
        // Among forms at the same distance, the one that matches most of the line is preferred.
        let progress =
            self.bind(&mut Instruction::new(form, self.target)).map_or_else(|stop| stop.item, |()| self.items.len());
        64 * (20 * foreign.count() + 7 * absent.count() + 15 * miscount + misses.sum::<usize>()) as u32 + 63
            - progress as u32
    }

    /// Binding stops at a modifier that it cannot place; this says why.
    fn refine(&self, stop: Stop, form: Form) -> Stop {
        let role_of = |item: &Item| item.modifier().map(|modifier| modifier.role_on(self.target));
        let place = |item: &Item| form.slots().position(|slot| slot.is_modifier() && Some(slot.role) == role_of(item));
        // A modifier that no form takes is the cause, whatever it does to the operands before it.
        let is_foreign = |modifier: &Modifier| {
            self.name.mnemonic.forms().all(|form| !form.is_on(self.target) || !modifier.is_for(form, self.target))
        };
        let foreign = self
            .items
            .iter()
            .enumerate()
            .find_map(|(index, item)| Some((index, item.modifier().filter(|modifier| is_foreign(modifier))?)));
        if let Some((item, modifier)) = foreign {
            return Stop { item, slot: None, miss: Miss::ForeignModifier(modifier) };
        }
        if !stop.slot.is_none_or(|slot| slot.is_modifier()) || stop.miss == Miss::Surplus {
            return stop;
        }
        for (index, item) in self.items.iter().enumerate() {
            let Some(modifier) = item.modifier() else { continue };
            let earlier = || self.items[..index].iter().filter(|earlier| earlier.modifier().is_some());
            let repeats = |earlier: &&Item| {
                earlier.modifier() == Some(modifier) || role_of(earlier) == role_of(item) && modifier.role != Role::Cpol
            };
            let miss = if !modifier.is_for(form, self.target) {
                Miss::ForeignModifier(modifier)
            } else if let Some(first) = earlier().find(repeats) {
                Miss::RepeatedModifier { modifier, first: first.span }
            } else if let Some(later) = earlier().find(|earlier| place(earlier) > place(item)) {
                Miss::MisplacedModifier { modifier, after: later.span }
            } else {
                continue;
            };
            return Stop { item: index, slot: None, miss };
        }
        stop
    }

    /// Gives the data, the addresses and the modifiers their roles whatever their sizes, so that the rules can do the
    /// arithmetic.
    fn loosely_bound_image(&self, form: Form) -> Option<Instruction> {
        let mut instruction = Instruction::new(form, self.target);
        let register = |role, item: &Item| match item.kind {
            ItemKind::Register(register) if register.file.is_vector() => {
                Some(Operand::new(role, OperandValue::Register(register), item.span))
            }
            _ => None,
        };
        let (data, rest) = self.items.split_first().filter(|_| form.slot(Role::Vdata).is_some())?;
        instruction.operands.push(register(Role::Vdata, data)?);
        let is_list = rest.first()?.kind == ItemKind::ListStart;
        let addresses =
            if is_list { &rest[1..rest.iter().position(|item| item.kind == ItemKind::ListEnd)?] } else { &rest[..1] };
        for address in addresses {
            instruction.operands.push(register(Role::Vaddr, address)?);
        }
        for item in rest {
            if let ItemKind::Modifier(modifier, setting) = item.kind {
                let value = OperandValue::Number(setting?.value);
                instruction.operands.push(Operand::new(modifier.role_on(self.target), value, item.span));
            }
        }
        Some(instruction)
    }
}
