//! The operand list of a form, as it is written.

use super::roles::{describe_slot, slot_name};
use super::settings::describe_modifier;
use amdgcn_isa::form::{Form, Presence, Slot, Syntax};
use amdgcn_isa::modifier::Modifier;
use amdgcn_isa::modifier::declarations::MODIFIERS;
use amdgcn_isa::takes_only_null;
use amdgcn_isa::{Feature, Property, Role, Target};
use amdgcn_syntax::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Such as `v_fma_f32 vdst, src0, src1, src2 [clamp] [mul:|div:]`, in ASCII. What is in brackets may be left out.
    pub label: String,
    /// Such as "VOP3" or "VOP2 with DPP".
    pub encoding: String,
    /// The operands, then the modifiers.
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Where the parameter's name stands in the signature's label.
    pub span: Span,
    /// The parameter's role, and what may stand there.
    pub description: String,
}

pub(crate) fn plainest_first(forms: impl Iterator<Item = Form>) -> Vec<Form> {
    let mut forms = Vec::from_iter(forms);
    forms.sort_by_cached_key(|form| {
        let required = form.slots().filter(|slot| slot.is_modifier() && !slot.is_optional()).count();
        let has_list = form.slots().any(|slot| slot.syntax == Syntax::ListStart);
        let list_length = if has_list { form.slots().len() } else { 0 };
        let is_unusual = form.leaves_out_vcc() || returns_nothing(*form);
        (is_unusual, form.is(Property::Dpp), form.is(Property::Sdwa), required, list_length, form.size())
    });
    forms
}

/// A sample with `off` in place of its data, which only warms the cache.
fn returns_nothing(form: Form) -> bool {
    form.encoding().is_image() && form.slots().any(|slot| slot.syntax == Syntax::Off)
}

/// The tables let `dim:` be absent, so that a rule can explain that it is needed.
pub(crate) fn may_be_left_out(slot: &Slot) -> bool {
    slot.is_optional() && slot.role != Role::Dim
}

/// The spellings that fill a modifier slot on this target.
fn spellings(slot: &Slot, form: Form, target: &Target) -> Vec<&'static Modifier> {
    let fills = |modifier: &&Modifier| modifier.role_on(target) == slot.role && modifier.is_for(form, target);
    let is_usual = |modifier: &&Modifier| !matches!(modifier.name, "inst_offset" | "dfmt" | "nfmt");
    let is_usable = slot.role != Role::Gds || !slot.is_optional() || target.has(Feature::Gds);
    MODIFIERS.iter().filter(fills).filter(is_usual).filter(|_| is_usable).collect()
}

/// The slots that a signature shows, in the order in which they are written. Without `shows_pair`, a dual-issue form
/// ends at its `::`.
fn written_slots(form: Form, target: &Target, shows_pair: bool) -> Vec<&'static Slot> {
    let slots = form.slots().take_while(|slot| shows_pair || !matches!(slot.syntax, Syntax::Second(_)));
    let mut slots =
        Vec::from_iter(slots.filter(|slot| !slot.is_modifier() || !spellings(slot, form, target).is_empty()));
    slots.sort_by_key(|slot| slot.is_modifier());
    slots
}

pub(crate) fn parameter_slots(form: Form, target: &Target, shows_pair: bool) -> Vec<&'static Slot> {
    written_slots(form, target, shows_pair).into_iter().filter(|slot| slot.role != Role::Punctuation).collect()
}

impl Signature {
    /// Forms that read the same give one signature.
    pub(crate) fn all(forms: &[Form], target: &Target, shows_pair: bool) -> Vec<Signature> {
        let mut signatures = Vec::new();
        for signature in forms.iter().map(|&form| Signature::of(form, target, shows_pair)) {
            signatures.extend((!signatures.contains(&signature)).then_some(signature));
        }
        signatures
    }

    pub(crate) fn of(form: Form, target: &Target, shows_pair: bool) -> Signature {
        let extensions = [(Property::Dpp8, " with DPP8"), (Property::Dpp, " with DPP"), (Property::Sdwa, " with SDWA")];
        let extension = extensions.into_iter().find(|(property, _)| form.is(*property)).map_or("", |(_, name)| name);
        let mut signature = Signature {
            label: format!("{}{}", form.mnemonic().name, form.printed_suffix()),
            encoding: format!("{}{extension}", form.encoding().name()),
            parameters: Vec::new(),
        };
        let is_last = |slot: &Slot| form.slots().rfind(|slot| !slot.is_modifier()) == Some(slot);
        let mut separator = " ";
        for slot in written_slots(form, target, shows_pair) {
            match slot.syntax {
                Syntax::Modifier(presence) => signature.push_modifier(slot, presence, form, target),
                Syntax::Second(name) => signature.label += &format!(" :: {name}"),
                Syntax::ListStart => signature.label += &format!("{separator}["),
                Syntax::ListEnd => signature.label += "]",
                _ => signature.push(
                    separator,
                    &if slot.value().is_some() && takes_only_null(form, target) {
                        "null".into()
                    } else {
                        slot_name(slot)
                    },
                    slot.is_optional() && is_last(slot),
                    describe_slot(slot, form, target),
                ),
            }
            separator = match slot.syntax {
                Syntax::ListStart => "",
                Syntax::Second(_) => " ",
                _ if slot.role == Role::ExportTarget => " ",
                _ => ", ",
            };
        }
        if form.encoding().is_dual() && !shows_pair {
            signature.label += " :: ...";
        }
        signature
    }

    fn push(&mut self, separator: &str, name: &str, is_optional: bool, description: String) {
        let (open, close) = if is_optional { ("[", "]") } else { ("", "") };
        let start = self.label.len() + separator.len() + open.len();
        self.label += &format!("{separator}{open}{name}{close}");
        self.parameters.push(Parameter { span: Span::new(start, start + name.len()), description });
    }

    fn push_modifier(&mut self, slot: &Slot, presence: Presence, form: Form, target: &Target) {
        let spellings = &spellings(slot, form, target)[..];
        let written =
            |modifier: &&Modifier| format!("{}{}", modifier.name, if modifier.takes_value() { ":" } else { "" });
        let names = Vec::from_iter(spellings.iter().map(written));
        let (name, description) = match (slot.role, presence, spellings) {
            (Role::Cpol, Presence::Returning, _) => {
                (names.join(" "), "The cache policy, which must ask for the old value.".to_owned())
            }
            (Role::Cpol, _, [_, _, ..]) => {
                (names.join(" "), "The cache policy: any of these, in any order.".to_owned())
            }
            (Role::DppCtrl, ..) => (
                "dpp_ctrl".to_owned(),
                format!("The lane that the first source is read from: `{}`.", names.join("`, `")),
            ),
            (Role::Omod, ..) => (names.join("|"), "Multiplies the result by 2 or 4, or halves it.".to_owned()),
            (_, Presence::Swizzle, _) => (names.concat(), "The pattern, as `swizzle(...)` or a number.".to_owned()),
            _ => (
                names.join("|"),
                Vec::from_iter(spellings.iter().map(|modifier| describe_modifier(modifier, form))).join(" "),
            ),
        };
        self.push(" ", &name, may_be_left_out(slot), description);
    }
}
