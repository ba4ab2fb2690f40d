//! Phrases that several messages share.

use crate::form::{Constants, Form, Immediate, Slot, Syntax, ValueSlot};
use crate::modifier::Modifier;
use crate::modifier::declarations::MODIFIERS;
use crate::{Register, RegisterFile, Role, Target};

/// Longer text is cut short in a message.
const LONGEST_QUOTE: usize = 60;

pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// "a, b and c", with `last` as the last joint.
pub fn joined<Text: AsRef<str>>(items: impl IntoIterator<Item = Text>, last: &str) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.as_ref().to_owned()));
    match items.split_last() {
        Some((end, rest)) if !rest.is_empty() => format!("{} {last} {end}", rest.join(", ")),
        _ => items.concat(),
    }
}

pub fn counted(count: impl Into<i64>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// The names that are near enough to be what was meant, nearest first.
pub(super) fn nearest<'a>(written: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    amdgcn_syntax::nearest_names(written, names, (written.len() / 3).clamp(1, 3))
}

/// `glc`, or `offset:`.
pub(super) fn modifier_name(modifier: &Modifier) -> String {
    format!("`{}{}`", modifier.name, if modifier.takes_value() { ":" } else { "" })
}

/// The form's modifiers, in the order in which they must be written.
pub(crate) fn modifiers_of(form: Form, target: &Target) -> Vec<&'static Modifier> {
    let spellings = |role: Role| {
        MODIFIERS.iter().filter(move |modifier| modifier.role_on(target) == role && modifier.is_for(form, target))
    };
    form.slots().filter(|slot| slot.is_modifier()).flat_map(|slot| spellings(slot.role)).collect()
}

/// What an operand is for, as in "the first source".
pub(super) fn purpose(slot: &Slot, form: Form) -> &'static str {
    let is_mask = slot.value().is_some_and(|value| value.class.is_wave_sized());
    let is_comparison = form.mnemonic().name.starts_with("v_cmp");
    match slot.role {
        Role::Sdst | Role::CarryOut if is_comparison => "the result mask",
        Role::Sdst | Role::CarryOut if is_mask => "the carry-out",
        Role::Src2X | Role::Src2Y if is_mask => "the selecting mask",
        Role::Src2 | Role::CarryIn if is_mask && form.mnemonic().name.contains("cndmask") => "the selecting mask",
        Role::Src2 | Role::CarryIn if is_mask => "the carry-in",
        Role::Sdst if slot.value().is_some_and(|value| !value.writes) => "the register",
        Role::Vdst | Role::Sdst | Role::VdstX | Role::VdstY => "the destination",
        Role::Src0 | Role::Src0X | Role::Src0Y => "the first source",
        Role::Src1 | Role::Src1X | Role::Src1Y => "the second source",
        Role::Src2 | Role::Src2X | Role::Src2Y => "the third source",
        Role::Src3 => "the fourth source",
        Role::Imm | Role::ImmX => "the constant",
        Role::Index => "the sparsity index",
        Role::ScaleSrc0 | Role::ScaleSrc1 => "the scale",
        Role::Saddr | Role::Sbase => "the base address",
        Role::Srsrc => "the resource descriptor",
        Role::Ssamp => "the sampler",
        Role::Soffset => "the scalar offset",
        Role::Offset => "the offset",
        Role::Vdata | Role::Sdata | Role::Data0 => "the data",
        Role::Data1 => "the second data",
        Role::Attribute => "the attribute",
        Role::ExportTarget => "the export target",
        Role::Off => "the unused address",
        Role::Punctuation if matches!(slot.syntax, Syntax::Second(_)) => "the second half",
        Role::Addr | Role::Punctuation => "the address",
        role if role.is_vector_address() => "the address",
        _ => "the operand",
    }
}

/// What fits a slot, as in "a VGPR or a constant".
pub fn expectation(slot: &Slot, target: &Target) -> String {
    match &slot.syntax {
        Syntax::Value(value) => value_expectation(value, target),
        Syntax::Immediate(Immediate::Branch) => "a label or a number".to_owned(),
        Syntax::Immediate(Immediate::Attribute) => "an attribute such as `attr0.x`".to_owned(),
        Syntax::Immediate(Immediate::ExportTarget) => "a name such as `mrt0`".to_owned(),
        Syntax::Immediate(Immediate::Counters) => "counters such as `vmcnt(0)`".to_owned(),
        Syntax::Immediate(Immediate::HardwareRegister) => "`hwreg(...)`".to_owned(),
        Syntax::Immediate(Immediate::Message) => "`sendmsg(...)`".to_owned(),
        Syntax::Immediate(_) | Syntax::Modifier(_) => "a number".to_owned(),
        Syntax::Off => "`off`".to_owned(),
        Syntax::ListStart => "a `[...]` list of VGPRs".to_owned(),
        Syntax::ListEnd => "`]`".to_owned(),
        Syntax::Second(_) => "`::` and a second instruction".to_owned(),
    }
}

fn value_expectation(slot: &ValueSlot, target: &Target) -> String {
    let class = &slot.class;
    let counts = Vec::from_iter(class.counts(target));
    let sized = |article: &str, noun: &str| match counts[..] {
        [1] if class.halves && noun == "VGPR" => "a VGPR half".to_owned(),
        [1] => format!("{article} {noun}"),
        _ => format!("{} {noun}s", joined(counts.iter().map(u8::to_string), "or")),
    };
    let mut choices = Vec::new();
    for (file, article, noun) in
        [(RegisterFile::Vgpr, "a", "VGPR"), (RegisterFile::Agpr, "an", "AGPR"), (RegisterFile::Sgpr, "an", "SGPR")]
    {
        if class.has_file(file) {
            choices.push(sized(article, noun));
        }
    }
    if choices.is_empty() {
        let named = [RegisterFile::Vcc, RegisterFile::M0].into_iter().find(|&file| class.has_file(file));
        choices.extend(named.map(|file| format!("`{}`", Register::new(file, 0, counts.first().copied().unwrap_or(1)))));
    }
    choices.extend(match slot.constants {
        Constants::None => None,
        Constants::OrOff => Some("`off`".to_owned()),
        Constants::Inline => Some("an inline constant".to_owned()),
        Constants::Literal | Constants::Relocatable => Some("a constant".to_owned()),
    });
    joined(choices, "or")
}

/// The encoding as users know it.
pub(crate) fn encoding_name(form: Form) -> String {
    let extension = [(crate::Property::Dpp, " DPP"), (crate::Property::Sdwa, " SDWA")]
        .into_iter()
        .find(|(property, _)| form.is(*property));
    format!("{}{}", form.encoding().name(), extension.map_or("", |(_, name)| name))
}
