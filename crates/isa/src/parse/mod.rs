//! Reads an instruction's operands into items, before any form is chosen.

mod counters;
mod format;
mod graphics;
mod modifier;
mod primitives;
mod register;
mod source;
mod swizzle;
mod system;

use crate::form::{Form, Immediate, Name, Presence, Slot, SourceModifiers, Syntax};
use crate::modifier::{Modifier, Setting};
use crate::operand::constant::{Number, Wrapping};
use crate::problem::ProblemKind;
use crate::vocabulary::Vocabulary;
use crate::{Problem, Register, Role, Target};
use amdgcn_syntax::{Cursor, Scope, Span, TokenKind};
pub use register::is_register_name;
use smallvec::SmallVec;

pub(crate) type Parsed<T> = Result<T, Problem>;
pub(crate) type Items = SmallVec<[Item; 12]>;

/// More than the longest instruction has.
const MOST_ITEMS: usize = 48;

pub(crate) struct Parser<'a> {
    pub(crate) cursor: Cursor<'a>,
    pub(crate) target: &'a Target,
    scope: &'a mut dyn Scope,
    /// Part of the current item could not be known, and a stand-in took its place.
    pub(crate) saw_unknown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item {
    pub kind: ItemKind,
    pub(crate) wrapping: Wrapping,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemKind {
    Register(Register),
    Number(Number),
    /// The value of a syntax such as `hwreg(...)`.
    Special(i64),
    Deferred,
    /// Fits any operand.
    Unknown,
    Off,
    ListStart,
    ListEnd,
    /// `::` and the mnemonic at this span.
    Second(Span),
    /// `None` if its value is unknown.
    Modifier(&'static Modifier, Option<Setting>),
}

impl Item {
    pub fn modifier(&self) -> Option<&'static Modifier> {
        if let ItemKind::Modifier(modifier, _) = self.kind { Some(modifier) } else { None }
    }
}

impl<'a> Parser<'a> {
    pub(crate) fn new(cursor: Cursor<'a>, target: &'a Target, scope: &'a mut dyn Scope) -> Parser<'a> {
        Parser { cursor, target, scope, saw_unknown: false }
    }

    /// The forms of a mnemonic agree on where the special syntaxes stand, so any one of them can be the `guide`.
    pub(crate) fn items(&mut self, name: Name, guide: Form, items: &mut Items) -> Parsed<()> {
        let mut operands = 0;
        let mut after_comma = false;
        while !self.cursor.at_end() && items.len() < MOST_ITEMS {
            let start = self.cursor.peek().span;
            self.saw_unknown = false;
            if operands == 1
                && self.cursor.at(TokenKind::LeftBracket)
                && guide.encoding().is_image()
                && self.target.generation() >= 10
            {
                let before = items.len();
                self.address_list(items)?;
                operands += items.len() - before;
            } else {
                let (kind, wrapping) = self.item(name, guide, operands)?;
                let item = Item { kind, wrapping, span: self.cursor.span_from(start) };
                let is_cache_policy = |item: &Item| item.modifier().is_some_and(|modifier| modifier.role == Role::Cpol);
                if after_comma && is_cache_policy(&item) && items.last().is_some_and(is_cache_policy) {
                    return Err(
                        ProblemKind::InvalidValue("cache policy modifiers take no comma between them").at(item.span)
                    );
                }
                operands += usize::from(item.modifier().is_none());
                items.push(item);
            }
            after_comma = self.cursor.eat(TokenKind::Comma);
        }
        if guide.is(crate::Property::Typed) { place_format(items, self.target) } else { Ok(()) }
    }

    fn item(&mut self, name: Name, guide: Form, operands: usize) -> Parsed<(ItemKind, Wrapping)> {
        let plain = |kind| Ok((kind, Wrapping::default()));
        let (first, second) = (self.cursor.peek(), self.cursor.ahead(1));
        if (first.kind, second.kind) == (TokenKind::Colon, TokenKind::Colon) && first.span.end == second.span.start {
            self.cursor.advance();
            self.cursor.advance();
            return plain(ItemKind::Second(self.identifier("the second instruction of the pair")?.1));
        }
        if let Some(Syntax::Immediate(immediate)) = guide.slots().nth(operands).map(|slot| &slot.syntax)
            && let Some(value) = self.special(*immediate)?
        {
            return plain(if self.saw_unknown { ItemKind::Unknown } else { ItemKind::Special(value) });
        }
        if let Some(word) = self.cursor.identifier() {
            if word == "off" && (name.mnemonic.words.contains(&Role::Off) || guide.encoding() == crate::Encoding::Exp) {
                self.cursor.advance();
                return plain(ItemKind::Off);
            }
            if let Some(modifier) = self.modifier(word, name, guide, operands)? {
                return plain(modifier);
            }
        }
        let is_ambiguous = match self.cursor.identifier() {
            Some("neg" | "abs") => second.kind != TokenKind::LeftParen,
            _ => (first.kind, second.kind) == (TokenKind::Minus, TokenKind::Minus),
        };
        let negates = |form: Form| {
            form.slots()
                .nth(operands)
                .and_then(Slot::value)
                .is_some_and(|slot| slot.modifiers == SourceModifiers::NegAbs)
        };
        let some_form_negates = |target: &Target| name.mnemonic.forms().any(|form| form.is_on(target) && negates(form));
        if is_ambiguous && some_form_negates(self.target) {
            return Err(ProblemKind::InvalidValue("this could be a source modifier: write `neg(x)` or `abs(x)` in full, or put the expression in parentheses").at(first.span.to(second.span)));
        }
        self.source(some_form_negates)
    }

    fn special(&mut self, immediate: Immediate) -> Parsed<Option<i64>> {
        Ok(Some(match immediate {
            Immediate::Counters => self.counters()?,
            Immediate::DependencyCounters => self.dependency_counters()?,
            Immediate::AluDelay => self.alu_delay()?,
            Immediate::HardwareRegister => self.hardware_register()?,
            Immediate::Message => self.message()?,
            Immediate::IndexMode => self.index_mode()?,
            Immediate::ExportTarget => self.name_in(Vocabulary::ExportTarget)?,
            Immediate::InterpolationSlot => self.name_in(Vocabulary::InterpolationSlot)?,
            Immediate::Attribute => self.attribute()?,
            _ => return Ok(None),
        }))
    }

    fn modifier(&mut self, word: &str, name: Name, guide: Form, operands: usize) -> Parsed<Option<ItemKind>> {
        let span = self.cursor.peek().span;
        let has_colon = self.cursor.ahead(1).kind == TokenKind::Colon && self.cursor.ahead(2).kind != TokenKind::Colon;
        // Where an operand is due, a bare word such as `high` is a symbol.
        if !has_colon && operands < usize::from(name.mnemonic.fewest_operands) {
            return Ok(None);
        }
        let Some((modifier, negated)) = Modifier::look_up(word) else {
            return if has_colon { Err(ProblemKind::UnknownModifier.at(span)) } else { Ok(None) };
        };
        let is_expected = name.mnemonic.words.contains(&modifier.role) && !modifier.takes_value();
        if !has_colon && !is_expected && operands < usize::from(name.mnemonic.most_operands) {
            return Ok(None);
        }
        if !(modifier.is_on)(self.target) {
            return Err(ProblemKind::ModifierNotOnTarget(modifier).at(span));
        }
        self.cursor.advance();
        if has_colon && !modifier.takes_value() {
            let whole = span.to(self.cursor.ahead(1).span);
            return Err(ProblemKind::InvalidValue("this modifier takes no value").at(whole));
        }
        let is_swizzle =
            || guide.slot(Role::Offset).is_some_and(|slot| slot.syntax == Syntax::Modifier(Presence::Swizzle));
        let setting = if modifier.name == "offset" && guide.encoding() == crate::Encoding::Ds && is_swizzle() {
            Setting { value: self.swizzle()?, spelling: 0 }
        } else {
            self.setting(modifier, negated)?
        };
        Ok(Some(ItemKind::Modifier(modifier, Some(setting).filter(|_| !self.saw_unknown))))
    }
}

/// A format stands just after the scalar offset or, in the older syntax, just before it. Forms list it before.
fn place_format(items: &mut Items, target: &Target) -> Parsed<()> {
    const PLACE: usize = 3;
    let spelled =
        |item: &Item| item.modifier().filter(|modifier| modifier.role == Role::Format).map(|modifier| modifier.name);
    let misplaced = |rule, item: &Item| Err(ProblemKind::InvalidValue(rule).at(item.span));
    let setting = |item: &Item| if let ItemKind::Modifier(_, setting) = item.kind { setting } else { None };
    let split =
        items.iter().skip(PLACE).take(2).take_while(|item| matches!(spelled(item), Some("dfmt" | "nfmt"))).count();
    if split > 0 {
        let parts = &items[PLACE..PLACE + split];
        if split == 2 && spelled(&parts[0]) == spelled(&parts[1]) {
            return Err(ProblemKind::Repeated.at(parts[1].span));
        }
        let part = |name, default| match parts.iter().find(|item| spelled(item) == Some(name)) {
            Some(item) => setting(item).map(|setting| setting.value),
            None => Some(default),
        };
        let both = part("dfmt", crate::modifier::format::DEFAULT_DATA_FORMAT).zip(part("nfmt", 0));
        let merged = both.map(|(data, number)| Setting {
            value: data | number << crate::modifier::format::NUMBER_FORMAT_SHIFT,
            spelling: 0,
        });
        let span = parts[0].span.to(parts[split - 1].span);
        if let Some(modifier) = parts[0].modifier() {
            items[PLACE] = Item { kind: ItemKind::Modifier(modifier, merged), span, ..parts[0] };
        }
        items.drain(PLACE + 1..PLACE + split);
    }
    let mut formats = items.iter().enumerate().filter(|(_, item)| spelled(item).is_some());
    let Some((index, item)) = formats.next() else { return Ok(()) };
    if let Some((_, second)) = formats.next() {
        return Err(ProblemKind::Repeated.at(second.span));
    }
    let is_number = setting(item).is_none_or(|setting| setting.spelling == 0);
    match (index.checked_sub(PLACE), spelled(item)) {
        (Some(0), Some("format")) if target.generation() >= 10 && is_number => {}
        (Some(1), Some("format")) if items[PLACE].modifier().is_none() => items.swap(PLACE, index),
        (_, Some("format")) => return misplaced("`format:` must stand right after the scalar offset", item),
        (Some(0), _) => {}
        _ => return misplaced("`dfmt:` and `nfmt:` must stand right before the scalar offset", item),
    }
    Ok(())
}
