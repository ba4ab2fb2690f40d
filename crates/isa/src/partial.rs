//! Reads a line that is unfinished or partly wrong.

use crate::form::{Form, Name, Slot};
use crate::matching::ParsedLine;
use crate::modifier::{Modifier, Setting};
use crate::parse::{Item, ItemKind, Items, Parser};
use crate::{Instruction, Operand, Register, Target};
use amdgcn_syntax::{Cursor, LexState, NoSymbols, Scope, Span, Token, TokenKind, Value, lex_line};

/// After this many unreadable operands, the rest of the line is left unread.
const MOST_REPAIRS: usize = 16;

/// A line with more tokens than this gets no help, since each candidate reads it again.
pub const MOST_TOKENS: usize = 1024;

/// A scope in which a name without a value fits anywhere.
pub struct Lenient<'a>(pub &'a mut dyn Scope);

impl Scope for Lenient<'_> {
    fn symbol(&mut self, name: &str, span: Span) -> Value {
        match if name.is_empty() { Value::Unknown } else { self.0.symbol(name, span) } {
            Value::Deferred => Value::Unknown,
            value => value,
        }
    }
}

/// The indices of the brackets that are still open, outermost first.
pub fn unclosed(tokens: &[Token]) -> Vec<usize> {
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::LeftParen | TokenKind::LeftBracket => open.push(index),
            TokenKind::RightParen | TokenKind::RightBracket => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// The index of the token after the operand or modifier that starts at `start`. A space ends it only past `through`.
pub fn item_end(tokens: &[Token], start: usize, through: u32) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(start) {
        let follows_space = token.span.start > through && tokens[index.saturating_sub(1)].span.end < token.span.start;
        match token.kind {
            TokenKind::Comma | TokenKind::RightParen | TokenKind::RightBracket if depth == 0 => return index,
            _ if depth == 0 && follows_space => return index,
            TokenKind::LeftParen | TokenKind::LeftBracket => depth += 1,
            TokenKind::RightParen | TokenKind::RightBracket => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}

/// What cannot be read becomes an unknown item. `None` if the target does not have the mnemonic.
pub fn read<'a>(text: &'a str, tokens: &[Token], target: &'a Target, scope: &mut Lenient) -> Option<ParsedLine<'a>> {
    let (mnemonic, operands) = tokens.split_first().filter(|_| tokens.len() <= MOST_TOKENS)?;
    let name = Name::look_up(mnemonic.span.text(text), target)?;
    let guide = name.forms(target).next()?;
    let mut operands = closed(operands);
    let mut items = Items::new();
    let mut stand_ins = Vec::new();
    while let Err(problem) = Parser::new(Cursor::new(text, &operands), target, scope).items(name, guide, &mut items) {
        let read_up_to = items.iter().map(|item| item.span.end).max();
        let is_unread = |token: &Token| {
            token.kind != TokenKind::Comma
                && read_up_to.is_none_or(|end| token.span.start >= end)
                && (token.kind != TokenKind::Identifier || !token.span.is_empty())
        };
        let Some(start) = operands.iter().position(is_unread).filter(|_| stand_ins.len() < MOST_REPAIRS) else { break };
        let first = operands[start].span;
        let end = item_end(&operands, start, problem.span.start.max(first.start));
        let modifier = Modifier::look_up(first.text(text)).map(|(modifier, _)| ItemKind::Modifier(modifier, None));
        stand_ins.push((first.to(operands[start.max(end.saturating_sub(1))].span), modifier));
        let nameless = Token { kind: TokenKind::Identifier, span: Span { end: first.start, ..first } };
        operands.splice(start..end, [nameless]);
        items.clear();
    }
    for (span, modifier) in stand_ins {
        if let Some(item) = items.iter_mut().find(|item| item.span.start == span.start) {
            *item = Item { span, kind: modifier.unwrap_or(item.kind), ..*item };
        }
    }
    Some(ParsedLine { text, target, name, mnemonic_span: mnemonic.span, items })
}

fn closed(tokens: &[Token]) -> Vec<Token> {
    let end = tokens.last().map_or(0, |token| token.span.end);
    let closers = unclosed(tokens).into_iter().rev().map(|open| Token {
        kind: if tokens[open].kind == TokenKind::LeftParen { TokenKind::RightParen } else { TokenKind::RightBracket },
        span: Span { start: end, end },
    });
    tokens.iter().copied().chain(closers).collect()
}

pub fn operand_items<'a>(line: &'a ParsedLine) -> impl Iterator<Item = &'a Item> {
    line.items.iter().filter(|item| item.modifier().is_none())
}

pub fn operand_slots(form: Form) -> impl Iterator<Item = &'static Slot> {
    form.slots().filter(|slot| !slot.is_modifier())
}

/// How many of the line's items have no place in the form. What the line still lacks does not count.
pub fn misfits(line: &ParsedLine, form: Form) -> usize {
    let mut slots = operand_slots(form);
    let operands =
        operand_items(line).filter(|item| slots.next().is_none_or(|slot| line.operand(item, slot, form).is_err()));
    let modifiers = line.items.iter().filter_map(Item::modifier).filter(|modifier| !modifier.is_for(form, line.target));
    operands.count() + modifiers.count()
}

/// The forms in which the fewest of the line's items have no place.
pub fn nearest_forms(line: &ParsedLine) -> Vec<Form> {
    let forms =
        Vec::from_iter(line.name.forms(line.target).map(|form| ((misfits(line, form), form.leaves_out_vcc()), form)));
    let nearest = forms.iter().map(|(distance, _)| *distance).min();
    forms.into_iter().filter(|(distance, _)| Some(*distance) == nearest).map(|(_, form)| form).collect()
}

/// Whether the register may stand in a slot of the form, whatever the other operands are.
pub fn takes_register(line: &ParsedLine, register: Register, slot: &Slot, form: Form) -> bool {
    let item = Item { kind: ItemKind::Register(register), wrapping: Default::default(), span: Span::default() };
    line.operand(&item, slot, form).is_ok()
}

/// An instruction that has the line's modifiers and no operands, and is not encoded.
pub fn with_modifiers_only(line: &ParsedLine, form: Form) -> Instruction {
    let mut instruction = Instruction::new(form, line.target);
    for item in &line.items {
        if let ItemKind::Modifier(modifier, setting) = item.kind {
            instruction.operands.push(Operand::of_modifier(
                modifier,
                modifier.role_on(line.target),
                setting,
                item.span,
            ));
        }
    }
    instruction
}

/// Reads `value` as what follows the modifier's colon.
pub fn setting_of(modifier: &'static Modifier, value: &str, target: &Target) -> Option<Setting> {
    let text = format!(":{value}");
    let mut tokens = Vec::new();
    lex_line(&text, LexState::Code, &mut tokens);
    Parser::new(Cursor::new(&text, &tokens), target, &mut NoSymbols).setting(modifier, false).ok()
}
