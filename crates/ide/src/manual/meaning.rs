//! What one operand or modifier of an assembled instruction means.

use super::names::describe_register;
use super::roles::{describe_role, float_name};
use super::settings::{describe_modifier, describe_setting};
use super::{Fact, Image, immediates};
use amdgcn_isa::form::{Immediate, Presence, Slot, Syntax};
use amdgcn_isa::modifier::{Modifier, Setting};
use amdgcn_isa::operand::constant::{FIRST_FLOAT_CODE, LITERAL_64_CODE, NumberType, Precision};
use amdgcn_isa::{Instruction, Operand, OperandValue, Role};
use amdgcn_syntax::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Meaning {
    /// The whole operand or modifier.
    pub(crate) span: Span,
    pub(crate) role: Role,
    /// What it is for.
    pub(crate) summary: String,
    /// What its value says.
    pub(crate) facts: Vec<Fact>,
}

/// The operand or modifier at a byte offset of the `text` that the instruction was assembled from.
pub(crate) fn meaning_at(instruction: &Instruction, text: &str, offset: u32) -> Option<Meaning> {
    let operands = || instruction.operands().iter().filter(|operand| operand.role != Role::Punctuation);
    let operand = operands()
        .find(|operand| operand.span.range().contains(&(offset as usize)))
        .or_else(|| operands().find(|operand| operand.span.end == offset))?;
    let is_its_slot = |slot: &&Slot| slot.role == operand.role && slot.is_modifier() == operand.is_modifier();
    let slot = instruction.form().slots().find(is_its_slot)?;
    let (summary, facts) = match operand.modifier() {
        Some(modifier) => modifier_meaning(modifier, operand, slot, instruction, operand.span.text(text)),
        None => {
            (describe_role(slot, instruction.form(), instruction.target()), operand_facts(operand, slot, instruction))
        }
    };
    Some(Meaning { span: operand.span, role: operand.role, summary, facts })
}

fn modifier_meaning(
    modifier: &'static Modifier,
    operand: &Operand,
    slot: &Slot,
    instruction: &Instruction,
    written: &str,
) -> (String, Vec<Fact>) {
    let summary = describe_modifier(modifier, instruction.form()).to_owned();
    let OperandValue::Number(value) = operand.value else { return (summary, Vec::new()) };
    if slot.syntax == Syntax::Modifier(Presence::Swizzle) {
        let pattern = Fact::new("Pattern", immediates::describe_swizzle(value, instruction.target()));
        return ("Says which lane each lane reads.".to_owned(), vec![pattern]);
    }
    let setting = Setting { value, spelling: operand.spelling() };
    let facts = match describe_setting(modifier, setting, instruction.form(), instruction.target()) {
        Some(text) => vec![Fact::new("Value", text)],
        None if modifier.takes_value() => offset_facts(value),
        None if written != modifier.name => vec![Fact::new("Value", "Off, as if it were left out.")],
        None => Vec::new(),
    };
    (summary, facts)
}

fn operand_facts(operand: &Operand, slot: &Slot, instruction: &Instruction) -> Vec<Fact> {
    let mut facts = match (operand.value, &slot.syntax) {
        (OperandValue::Register(register), Syntax::Value(value)) => {
            let access = match (value.reads, value.writes) {
                (true, true) => "read and written",
                (true, false) => "read",
                _ => "written",
            };
            let kind = float_name(value.number).map(|name| format!(", as {name}")).unwrap_or_default();
            vec![Fact::new("Register", describe_register(register)), Fact::new("Access", format!("{access}{kind}"))]
        }
        (OperandValue::Inline(bits) | OperandValue::Literal(bits), syntax) => {
            let number = match syntax {
                Syntax::Value(value) => value.number,
                Syntax::Immediate(Immediate::Constant16) => NumberType::F16,
                Syntax::Immediate(Immediate::Constant64) => NumberType::F64,
                _ => NumberType::F32,
            };
            constant_facts(operand, bits, number, slot.value().is_none())
        }
        (OperandValue::Number(value), Syntax::Immediate(immediate)) => {
            immediates::facts(*immediate, value, instruction.target()).unwrap_or_else(|| match slot.role {
                Role::Simm16 => integer_facts(value, 16),
                Role::Offset => offset_facts(value),
                _ => integer_facts(value, 32),
            })
        }
        (OperandValue::Deferred, Syntax::Value(_)) => {
            vec![Fact::new("Encoded as", "a literal, filled in once the value is known")]
        }
        _ => Vec::new(),
    };
    facts.extend(Image(instruction).phrase(|role| role == operand.role).map(|phrase| Fact::new("Contents", phrase)));
    let steps = [
        (operand.is_sign_extended(), "sign-extended"),
        (operand.is_absolute(), "made positive"),
        (operand.is_negated(), "negated"),
    ];
    let steps = Vec::from_iter(steps.into_iter().filter(|(applies, _)| *applies).map(|(_, step)| step));
    facts.extend((!steps.is_empty()).then(|| Fact::new("Before use", steps.join(", then "))));
    facts
}

fn offset_facts(value: i64) -> Vec<Fact> {
    let sign = if value < 0 { "-" } else { "" };
    vec![Fact::new("Decimal", value.to_string()), Fact::new("Hex", format!("{sign}{:#x}", value.unsigned_abs()))]
}

/// The value in decimal and in hex. If its top bit is set, both the signed and the unsigned number are given.
fn integer_facts(value: i64, bits: u32) -> Vec<Fact> {
    let unused = 64 - bits;
    let (signed, unsigned) = (value << unused >> unused, (value as u64) << unused >> unused);
    let decimal = if signed < 0 { format!("{signed}, or {unsigned} unsigned") } else { signed.to_string() };
    vec![Fact::new("Decimal", decimal), Fact::new("Hex", format!("{unsigned:#x}"))]
}

fn constant_facts(operand: &Operand, bits: i64, number: NumberType, is_whole: bool) -> Vec<Fact> {
    let is_inline = matches!(operand.value, OperandValue::Inline(_));
    let is_long = operand.code() == LITERAL_64_CODE || is_whole && number == NumberType::F64;
    let is_high_half = number == NumberType::F64 && !is_inline && !is_long;
    let bits = if is_high_half { bits << 32 } else { bits };
    let width = if number == NumberType::I64 && !is_inline && !is_long { 32 } else { number.bits() };
    let mut facts = integer_facts(bits, width);
    let is_float_constant = is_inline && operand.code() >= FIRST_FLOAT_CODE;
    let precision = number.precision();
    // An integer literal is often a float's bits, since `v_mov_b32` is the usual way to load one. Few masks or counts
    // read as a float of everyday size, so such a literal is shown as a float too.
    let looks_like_float =
        number == NumberType::I32 && !is_inline && (1e-12..1e12).contains(&f32::from_bits(bits as u32).abs());
    if float_name(number).is_some() || is_float_constant || looks_like_float {
        let (label, is_short) = match precision {
            Precision::Half => ("As f16", true),
            Precision::Brain => ("As bf16", true),
            Precision::Single => ("As f32", false),
            Precision::Double => ("As f64", false),
        };
        let float = |bits: i64| match precision.value_of(bits as u64) {
            value if precision == Precision::Double => format!("{value:?}"),
            value => format!("{:?}", value as f32),
        };
        let has_halves = is_short && number.bits() == 32 && !is_inline;
        let text =
            if has_halves { format!("{} (low), {} (high)", float(bits), float(bits >> 16)) } else { float(bits) };
        facts.push(Fact::new(label, text));
    }
    let encoded = match (is_inline, is_long) {
        (true, _) => "an inline constant, which takes no extra bytes",
        (_, true) => "a literal, in 8 bytes after the instruction",
        _ if is_high_half => "a literal, in 4 bytes after the instruction, which give the high half",
        _ => "a literal, in 4 bytes after the instruction",
    };
    facts.push(Fact::new("Encoded as", encoded));
    facts
}
