//! Numbers that are part of an instruction, with the names that they have.

use crate::form::Immediate;
use crate::operand::constant::NumberType;
use crate::operand::counters::{self, COUNTERS, DELAY_DEPENDENCIES, DELAY_FIELDS, DELAY_SKIPS};
use crate::operand::graphics::{CHANNELS, INTERPOLATION_SLOTS, export_targets};
use crate::operand::system::{INDEX_MODES, MICROCODE_VERSIONS, message_operations, takes_stream};
use crate::semantics::HardwareRegister;
use crate::tables::NameKind;
use crate::{Instruction, Target};

impl Instruction {
    pub(super) fn immediate_text(&self, immediate: Immediate, value: i64) -> String {
        let target = &self.target;
        let short = value as u16;
        match immediate {
            Immediate::Signed16 if self.mnemonic() == "s_version" => version(short),
            Immediate::Signed16 | Immediate::Unsigned16 => format!("{short:#x}"),
            Immediate::Branch | Immediate::EndCode => short.to_string(),
            Immediate::Counters => wait_counters(short, target),
            Immediate::DependencyCounters => dependency_counters(short, target),
            Immediate::AluDelay => alu_delay(short),
            Immediate::HardwareRegister => hardware_register(short, target),
            Immediate::Message => message(short, target),
            Immediate::IndexMode if short < 16 => {
                let modes = (0..).zip(INDEX_MODES).filter(|(bit, _)| short >> bit & 1 != 0);
                format!("gpr_idx({})", Vec::from_iter(modes.map(|(_, name)| name)).join(","))
            }
            Immediate::ExportTarget => export_targets(target)
                .find(|&(_, number)| number == value)
                .map_or_else(|| format!("invalid_target_{value}"), |(name, _)| name.to_owned()),
            Immediate::InterpolationSlot => INTERPOLATION_SLOTS
                .get(usize::from(short))
                .map_or_else(|| format!("invalid_param_{value}"), |&name| name.to_owned()),
            Immediate::Attribute => format!("attr{}.{}", short >> 2, CHANNELS[usize::from(short & 3)]),
            Immediate::Any => match NumberType::I32.inline_code(value, target) {
                Some(code) => super::inline_text(code, value, NumberType::I32),
                None => format!("{:#x}", value as u32),
            },
            _ => signed_hex(value),
        }
    }
}

pub(super) fn signed_hex(value: i64) -> String {
    format!("{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}

/// Leaves out the counters that wait for nothing, unless all do.
fn waits(counters: impl Iterator<Item = (&'static str, u16)>, bits: u16) -> String {
    let (waiting, idle): (Vec<_>, Vec<_>) = counters.partition(|(_, mask)| bits & mask != *mask);
    let text = |(name, mask): (&str, u16)| format!("{name}({})", counters::extract(bits, mask));
    Vec::from_iter(if waiting.is_empty() { idle } else { waiting }.into_iter().map(text)).join(" ")
}

fn wait_counters(bits: u16, target: &Target) -> String {
    waits(COUNTERS.into_iter().zip(counters::counter_masks(target)), bits)
}

fn dependency_counters(bits: u16, target: &Target) -> String {
    let masks = || counters::dependency_counters(target).map(|counter| (counter.name, counter.max << counter.shift));
    let unnamed = masks().fold(bits, |rest, (_, mask)| rest & !mask);
    if unnamed == 0 { waits(masks(), bits) } else { format!("{bits:#x}") }
}

fn alu_delay(bits: u16) -> String {
    let field = |&(name, shift): &(&str, i64)| {
        let (names, mask): (&[&str], u16) =
            if name == "instskip" { (&DELAY_SKIPS, 7) } else { (&DELAY_DEPENDENCIES, 15) };
        let index = usize::from(bits >> shift & mask);
        let invalid = format!("/* invalid {} value */", name.trim_end_matches(['0', '1']));
        (index != 0).then(|| format!("{name}({})", names.get(index).copied().unwrap_or(&invalid)))
    };
    let fields = Vec::from_iter(DELAY_FIELDS.iter().filter_map(field));
    if fields.is_empty() { "0".to_owned() } else { fields.join(" | ") }
}

fn printed_name(kind: NameKind, value: u16, target: &Target) -> Option<&'static str> {
    kind.on(target).find(|named| named.printed && u16::from(named.value) == value).map(|named| named.name)
}

fn hardware_register(bits: u16, target: &Target) -> String {
    let HardwareRegister { id, offset, size } = HardwareRegister::from_bits(bits);
    let name = printed_name(NameKind::HardwareRegister, id.into(), target).map_or_else(|| id.to_string(), String::from);
    if (offset, size) == (0, 32) { format!("hwreg({name})") } else { format!("hwreg({name}, {offset}, {size})") }
}

fn message(bits: u16, target: &Target) -> String {
    let (number, operation, stream) =
        if target.generation() >= 11 { (bits & 255, 0, 0) } else { (bits & 15, bits >> 4 & 7, bits >> 8 & 3) };
    let operations = message_operations(number as u8, target);
    let operation_name = operations.iter().find(|(_, value)| *value == i64::from(operation)).map(|(name, _)| name);
    let has_stream = takes_stream(number as u8, i64::from(operation), target);
    match (printed_name(NameKind::Message, number, target), operation_name) {
        (Some(name), Some(operation)) if has_stream => format!("sendmsg({name}, {operation}, {stream})"),
        (Some(name), Some(operation)) if stream == 0 => format!("sendmsg({name}, {operation})"),
        (Some(name), None) if (operation, stream) == (0, 0) && (operations.is_empty() || target.generation() >= 11) => {
            format!("sendmsg({name})")
        }
        _ if number | operation << 4 | stream << 8 == bits => format!("sendmsg({number}, {operation}, {stream})"),
        _ => bits.to_string(),
    }
}

/// The operand of `s_version`, as an expression of llvm-mc's predefined symbols.
fn version(bits: u16) -> String {
    if bits & 0x1f00 != 0 {
        return format!("{bits:#x}");
    }
    let number = i64::from(bits & 255);
    let named = MICROCODE_VERSIONS.iter().find(|(_, value)| *value == number);
    let first = named.map_or_else(|| number.to_string(), |(name, _)| (*name).to_owned());
    let flags = MICROCODE_VERSIONS.iter().filter(|(_, value)| i64::from(bits & !255) & value != 0);
    flags.fold(
        first,
        |left, (name, _)| if left.contains('|') { format!("({left})|{name}") } else { format!("{left}|{name}") },
    )
}
