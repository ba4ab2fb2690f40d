//! Chooses the form that a line's operands fit.

mod nearest;
mod slot;

use crate::form::{Form, Name, Presence, Slot, Syntax};
use crate::instruction::{Instruction, Operand, OperandValue};
use crate::modifier::declarations::RETURN_BIT;
use crate::parse::{Item, ItemKind, Items, Parser};
use crate::problem::{Miss, ProblemKind};
use crate::{Problem, Role, Target, encode, rules};
use amdgcn_syntax::{Cursor, Scope, Span, Token};

/// A line that has been read but not matched.
pub struct ParsedLine<'a> {
    pub text: &'a str,
    pub target: &'a Target,
    pub name: Name,
    pub mnemonic_span: Span,
    pub items: Items,
}

/// Where matching against one form stopped.
pub(crate) struct Stop {
    pub(crate) item: usize,
    pub(crate) slot: Option<&'static Slot>,
    pub(crate) miss: Miss,
}

/// Matches, checks and encodes the instruction in `tokens`, which start at its mnemonic.
/// The result depends on nothing but the text, the target and what `scope` answers.
pub fn assemble(text: &str, tokens: &[Token], target: &Target, scope: &mut dyn Scope) -> Result<Instruction, Problem> {
    assemble_or(text, tokens, target, scope, |line, guide| line.nearest_problem(guide))
}

/// Quicker than `assemble` on a refused line, since it does not look for the cause.
pub(crate) fn is_accepted(text: &str, tokens: &[Token], target: &Target, scope: &mut dyn Scope) -> bool {
    assemble_or(text, tokens, target, scope, |line, _| ProblemKind::NoForm(line.name).at(line.mnemonic_span)).is_ok()
}

fn assemble_or(
    text: &str,
    tokens: &[Token],
    target: &Target,
    scope: &mut dyn Scope,
    when_no_form_fits: fn(&ParsedLine, Form) -> Problem,
) -> Result<Instruction, Problem> {
    let mut cursor = Cursor::new(text, tokens);
    let mnemonic_span = cursor.advance().span;
    let name =
        Name::look_up(cursor.text_of(mnemonic_span), target).ok_or(ProblemKind::UnknownMnemonic.at(mnemonic_span))?;
    let guide = name.forms(target).next().ok_or(ProblemKind::NoForm(name).at(mnemonic_span))?;
    let mut line = ParsedLine { text, target, name, mnemonic_span, items: Items::new() };
    Parser::new(cursor, target, scope).items(name, guide, &mut line.items)?;

    let mut broken_rule = None;
    let mut instruction = Instruction::new(guide, target);
    for form in name.forms(target) {
        instruction.form = form;
        if line.bind(&mut instruction).is_err() {
            continue;
        }
        match rules::check(&instruction, mnemonic_span) {
            Ok(()) => {
                encode::encode(&mut instruction);
                instruction.warning =
                    encode::truncation(&instruction).or_else(|| line.rounding(&instruction)).map(Box::new);
                return Ok(instruction);
            }
            // The longer dual-issue encoding has looser rules, and an unknown operand may fit a later form better.
            Err(problem) if form.encoding().is_dual() || instruction.has_unknown() => broken_rule = Some(problem),
            Err(problem) => return Err(problem),
        }
    }
    Err(broken_rule.unwrap_or_else(|| when_no_form_fits(&line, guide)))
}

impl ParsedLine<'_> {
    /// Fills the instruction's operands from the items, slot by slot.
    fn bind(&self, instruction: &mut Instruction) -> Result<(), Stop> {
        let form = instruction.form;
        instruction.operands.clear();
        let mut next = 0;
        for slot in form.slots() {
            let stop = |item, miss| Stop { item, slot: Some(slot), miss };
            if let Syntax::Modifier(presence) = slot.syntax {
                next = self
                    .bind_modifier(slot.role, presence, next, instruction)
                    .map_err(|(item, miss)| stop(item, miss))?;
                continue;
            }
            match self.items.get(next) {
                // The offset of a prefetch relative to the program counter comes first, and may be left out.
                Some(Item { kind: ItemKind::Register(_), .. }) if next == 0 && slot.is_optional() => {}
                Some(item) if item.modifier().is_none() => {
                    instruction.operands.push(self.operand(item, slot, form).map_err(|miss| stop(next, miss))?);
                    next += 1;
                }
                _ if slot.is_optional() => {}
                _ => return Err(stop(next, Miss::Absent)),
            }
        }
        next = self.skip_unknown_modifiers(next, instruction);
        match self.items.get(next) {
            None => Ok(()),
            Some(item) => {
                Err(Stop { item: next, slot: None, miss: item.modifier().map_or(Miss::Surplus, Miss::ForeignModifier) })
            }
        }
    }

    /// An unknown name after the operands may be a preprocessor macro for any modifiers.
    fn skip_unknown_modifiers(&self, mut next: usize, instruction: &mut Instruction) -> usize {
        while let Some(item) = self.items.get(next).filter(|item| item.kind == ItemKind::Unknown) {
            instruction.operands.push(Operand::new(Role::Punctuation, OperandValue::Unknown, item.span));
            next += 1;
        }
        next
    }

    /// Returns the index of the next item.
    fn bind_modifier(
        &self,
        role: Role,
        presence: Presence,
        start: usize,
        instruction: &mut Instruction,
    ) -> Result<usize, (usize, Miss)> {
        // A format is the one modifier that precedes an operand.
        let start = if role == Role::Format { start } else { self.skip_unknown_modifiers(start, instruction) };
        let first_operand = instruction.operands.len();
        let mut next = start;
        let mut bits = Some(0);
        while let Some(&Item { kind: ItemKind::Modifier(modifier, setting), span, .. }) = self.items.get(next) {
            // Only a cache policy is made of several words.
            if modifier.role_on(self.target) != role || next > start && role != Role::Cpol {
                break;
            }
            if !modifier.suits(instruction.form, self.target) {
                return Err((next, Miss::ForeignModifier(modifier)));
            }
            if let Some(first) =
                instruction.operands[first_operand..].iter().find(|operand| operand.modifier() == Some(modifier))
            {
                return Err((next, Miss::RepeatedModifier { modifier, first: first.span }));
            }
            bits = bits.zip(setting).map(|(bits, setting)| bits | setting.value);
            instruction.operands.push(Operand::of_modifier(modifier, role, setting, span));
            next += 1;
        }
        let may_be_hidden =
            || instruction.operands.iter().any(|operand| operand.role == Role::Punctuation && operand.is_unknown());
        match (presence, bits) {
            (Presence::Required, Some(bits)) if next == start || bits == 0 && self.is_switched_off(start) => {}
            (Presence::Returning, Some(bits)) if bits & RETURN_BIT == 0 => {}
            (Presence::NotReturning, Some(bits)) if bits & RETURN_BIT != 0 => return Err((start, Miss::Kind)),
            _ => return Ok(next),
        }
        if may_be_hidden() { Ok(next) } else { Err((start, Miss::Absent)) }
    }

    /// Whether the item switches a modifier off, as `nogds` does.
    fn is_switched_off(&self, index: usize) -> bool {
        self.items[index].modifier().is_some_and(|modifier| !modifier.takes_value())
    }
}
