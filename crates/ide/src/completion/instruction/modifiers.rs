//! Modifiers, and what follows their colon.

use super::{Completion, CompletionKind, Completions, Site, distinct};
use crate::manual::describe_word;
use crate::manual::settings::{describe_modifier, describe_setting};
use crate::manual::signature::may_be_left_out;
use amdgcn_isa::Item;
use amdgcn_isa::ParsedLine;
use amdgcn_isa::form::{Form, Presence, Syntax};
use amdgcn_isa::modifier::declarations::{DIMENSIONS, HINTS, MODIFIERS, RETURN_BIT};
use amdgcn_isa::modifier::list_length;
use amdgcn_isa::modifier::{DIMENSION_PREFIX, Hint, HintKind, Modifier, ValueSyntax, format};
use amdgcn_isa::partial::{item_end, operand_items, setting_of};
use amdgcn_isa::violation::Violation;
use amdgcn_isa::{Property, Role, Target};
use amdgcn_syntax::{Span, TokenKind};

/// A range with more numbers than this is not listed.
const MOST_NUMBERS: i64 = 16;

impl Site<'_> {
    pub(super) fn modifiers(&mut self, line: &ParsedLine, forms: &[Form]) -> Completions {
        let start = self.before.len();
        let later = self.later_modifiers(item_end(self.tokens, start, self.word.end.saturating_sub(1)));
        let mut placed: Vec<(usize, &'static Modifier, Form)> = Vec::new();
        for &form in forms {
            let places = MODIFIERS.iter().filter_map(|modifier| Some((place(modifier, form, line, &later)?, modifier)));
            placed.extend(places.map(|(place, modifier)| (place, modifier, form)));
        }
        // The modifiers that a form requires are listed first.
        placed.sort_by_key(|&(place, _, form)| form.slots().nth(place).is_some_and(may_be_left_out));
        let (target, can_follow) = (self.target, self.can_follow(line));
        let mut trial = self.trial(start, "");
        let mut items: Vec<Completion> = Vec::new();
        for (_, modifier, form) in placed {
            let label = format!("{}{}", modifier.name, if modifier.takes_value() { ":" } else { "" });
            let mut values = written_values(modifier, form, target);
            if values.is_empty() && !matches!(modifier.syntax, ValueSyntax::List { .. }) {
                values.push(if modifier.takes_value() { "1" } else { "" }.to_owned());
            }
            let mut fits = |value: &String| trial.accepts(&format!("{label}{value}"), &can_follow);
            if items.iter().all(|item| item.label != label) && values.iter().any(&mut fits) {
                items.push(Completion::new(CompletionKind::Modifier, label, describe_modifier(modifier, form)));
            }
        }
        // A modifier's label ends in a colon, so a colon that is written already is replaced too.
        let colon =
            self.tokens.iter().find(|token| token.kind == TokenKind::Colon && token.span.start == self.word.end);
        Completions { span: colon.map_or(self.word, |colon| self.word.to(colon.span)), ..self.offer(items) }
    }

    fn later_modifiers(&self, start: usize) -> Vec<&'static Modifier> {
        let names = (start..self.tokens.len()).filter(|&index| self.tokens[index - 1].kind != TokenKind::Colon);
        names.filter_map(|index| Some(Modifier::look_up(self.text_of(index))?.0)).collect()
    }

    /// The modifier's name is the token at `start`.
    pub(super) fn modifier_values(&mut self, start: usize) -> Option<Completions> {
        let (modifier, _) = Modifier::look_up(self.text_of(start)).filter(|(modifier, _)| modifier.takes_value())?;
        let target = self.target;
        let (line, nearest) = self.read(start)?;
        let takes_it = |form: &Form| modifier.is_for(*form, target);
        let mut forms = Vec::from_iter(nearest.into_iter().filter(takes_it));
        if forms.is_empty() {
            forms.extend(line.name.forms(target).filter(takes_it));
        }
        let mut items = distinct(forms.iter().flat_map(|&form| {
            let values = written_values(modifier, form, target).into_iter();
            values.filter_map(move |value| value_item(modifier, value, form, target))
        }));
        let can_follow = self.can_follow(&line);
        let mut trial = self.trial(start, "");
        items.retain(|item| trial.accepts(&format!("{}:{}", modifier.name, item.label), &can_follow));
        if forms.first()?.slot(modifier.role).is_some_and(|slot| slot.syntax == Syntax::Modifier(Presence::Swizzle)) {
            items.push(self.function("swizzle"));
        }
        let takes_expression = matches!(modifier.syntax, ValueSyntax::Integer { .. } | ValueSyntax::AnyInteger);
        Some(Completions { takes_expression, ..self.offer(items) })
    }

    /// Inside `format:[`, whose bracket is the token at `open`.
    pub(super) fn format_names(&mut self, open: usize) -> Option<Completions> {
        self.read(open - 2)?.1.into_iter().find(|form| form.is(Property::Typed))?;
        let written = Span { start: self.before[open].span.end, end: self.word.start }.text(self.text);
        let names = format::names(self.target).into_iter().map(|(name, _)| name);
        let mut names = if written.trim().is_empty() { first_format_names(self.target) } else { names.collect() };
        names.retain(|name| {
            let (modifier, _) = Modifier::look_up("format").expect("`format` is declared");
            setting_of(modifier, &format!("[{written}{name}]"), self.target).is_some()
        });
        Some(self.offer(names.into_iter().map(|name| self.named(CompletionKind::Value, name)).collect()))
    }

    /// Tells which broken rules are no reason to hold a candidate back. The user can still resize a register range, and
    /// can add `scope:` or `dim:` later in the line.
    fn can_follow(&self, line: &ParsedLine) -> impl Fn(&Violation) -> bool + use<> {
        let has_scope = self.has_word("scope");
        let address_size = |form: Form| -> u8 {
            let addresses = form.slots().filter(|slot| slot.role.is_vector_address());
            addresses.filter_map(|slot| slot.value()?.class.counts(self.target).last()).sum()
        };
        let longest_address = line.name.forms(self.target).map(address_size).max().unwrap_or(0);
        move |rule| match rule {
            Violation::ImageAddress(size) => size.expected() <= longest_address,
            Violation::ImageData(_) | Violation::MatrixSize { .. } => true,
            Violation::MissingDimension | Violation::AtomicReturn { has_destination: true } => true,
            Violation::BypassScope { bypasses } => *bypasses && !has_scope,
            _ => false,
        }
    }
}

/// The index of the slot that the modifier fills if it stands between the end of `line` and `later`.
fn place(modifier: &'static Modifier, form: Form, line: &ParsedLine, later: &[&'static Modifier]) -> Option<usize> {
    let target = line.target;
    let slot_of =
        |modifier: &Modifier| form.slots().position(|slot| slot.is_modifier() && slot.role == modifier.role_on(target));
    // `inst_offset` is only another spelling of `offset`, and is not offered.
    let place = slot_of(modifier).filter(|_| modifier.is_for(form, target) && modifier.name != "inst_offset")?;
    let earlier = Vec::from_iter(line.items.iter().filter_map(Item::modifier));
    let shares_slot = |other: &Modifier| other != modifier && other.role == Role::Cpol && modifier.role == Role::Cpol;
    let is_in_order = earlier.iter().all(|other| slot_of(other) < Some(place) || shares_slot(other))
        && later.iter().all(|other| slot_of(other) > Some(place) || shares_slot(other));
    let skips_nothing = form.slots().enumerate().take(place).all(|(index, slot)| {
        !slot.is_modifier() || may_be_left_out(slot) || earlier.iter().any(|other| slot_of(other) == Some(index))
    });
    // A form has the slot of `format:` before the scalar offset, but `format:` is written after that operand.
    let operands = form.slots().take(place).filter(|slot| !slot.is_modifier()).count();
    let follows_operands = operand_items(line).count() == operands + usize::from(modifier.name == "format");
    (is_in_order && skips_nothing && follows_operands).then_some(place)
}

/// What is worth offering after the colon. The rules may still refuse some.
fn written_values(modifier: &'static Modifier, form: Form, target: &Target) -> Vec<String> {
    let texts = |texts: &[&str]| Vec::from_iter(texts.iter().map(|&text| text.to_owned()));
    let numbers = |min: i64, max: i64| Vec::from_iter((min..=max).map(|number| number.to_string()));
    let encoded = form.encoded_bits(modifier.role) as i64;
    match (&modifier.syntax, modifier.role) {
        (_, Role::Dmask) if form.is(Property::Gather) => texts(&["0x1", "0x2", "0x4", "0x8"]),
        (_, Role::Dmask) if form.is(Property::Load) && form.is(Property::Store) => texts(&["0x1", "0x3", "0xf"]),
        (_, Role::Dmask | Role::RowMask | Role::BankMask) => (1..16).rev().map(|mask| format!("{mask:#x}")).collect(),
        (_, Role::Fi | Role::IndexKey) => numbers(0, encoded.clamp(1, 3)),
        (_, Role::Dpp8) => texts(&[
            "[1,0,3,2,5,4,7,6]",
            "[2,3,0,1,6,7,4,5]",
            "[4,5,6,7,0,1,2,3]",
            "[7,6,5,4,3,2,1,0]",
            "[0,0,0,0,0,0,0,0]",
        ]),
        (ValueSyntax::List { .. }, Role::DppCtrl) => {
            texts(&["[1,0,3,2]", "[2,3,0,1]", "[3,2,1,0]", "[0,0,0,0]", "[0,1,2,3]"])
        }
        (ValueSyntax::List { .. }, role) => {
            let length = list_length(role, form);
            let list = |bits: i64| Vec::from_iter((0..length).map(|entry| (bits >> entry & 1).to_string())).join(",");
            let settable = (0..1 << length).filter(|bits| encoded != 0 && bits & !encoded == 0);
            settable.map(|bits| format!("[{}]", list(bits))).collect()
        }
        (&ValueSyntax::Integer { min, max, .. }, _) if max - min < MOST_NUMBERS => numbers(min, max),
        (ValueSyntax::Choice(choices), _) => choices.iter().map(|(choice, _)| choice.to_string()).collect(),
        (ValueSyntax::Names { names, .. }, _) => texts(names),
        (ValueSyntax::Dimension, _) => {
            let fitting = DIMENSIONS.iter().filter(|shape| shape.multisampled || !form.is(Property::Multisample));
            fitting.map(|shape| format!("{DIMENSION_PREFIX}{}", shape.name)).collect()
        }
        (ValueSyntax::TemporalHint, _) => {
            HINTS.iter().filter(|hint| hint_fits(hint, form)).map(|hint| hint.name.to_owned()).collect()
        }
        (ValueSyntax::Format, _) => first_format_names(target).iter().map(|name| format!("[{name}]")).collect(),
        _ => Vec::new(),
    }
}

fn hint_fits(hint: &Hint, form: Form) -> bool {
    let returns = hint.value & RETURN_BIT != 0;
    let may_choose = hint.kind != Some(HintKind::Atomic) || form.encoding().is_image();
    hint.kind == Some(HintKind::of(form)) && (may_choose || returns == form.is(Property::AtomicReturn))
}

/// From gfx10 one name gives the whole format, and the older pairs of names are not offered.
fn first_format_names(target: &Target) -> Vec<&'static str> {
    let names = format::names(target).into_iter().map(|(name, _)| name);
    names.filter(|name| target.generation() < 10 || name.starts_with("BUF_FMT_")).collect()
}

fn value_item(modifier: &'static Modifier, value: String, form: Form, target: &Target) -> Option<Completion> {
    let setting = setting_of(modifier, &value, target)?;
    let description = match modifier.name {
        // `dfmt:` and `nfmt:` each give only half of a format, so they are described by the name of that half.
        "dfmt" => describe_word(format::DATA_FORMATS[setting.value as usize], target),
        "nfmt" => describe_word(format::number_formats(target)[setting.value as usize], target),
        _ => describe_setting(modifier, setting, form, target),
    };
    Some(Completion::new(CompletionKind::Value, value, description.unwrap_or_else(|| modifier.description.to_owned())))
}
