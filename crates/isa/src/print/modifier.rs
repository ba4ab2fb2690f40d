//! Modifiers with their values.

use crate::form::{Presence, Syntax};
use crate::modifier::declarations::{DIMENSIONS, HINTS};
use crate::modifier::list_length;
use crate::modifier::{DIMENSION_PREFIX, Modifier, ValueSyntax, format, swizzle};
use crate::tables::NameKind;
use crate::{Instruction, Role, Target};

impl Instruction {
    pub(super) fn modifier_text(&self, modifier: &Modifier, value: i64, spelling: u8) -> String {
        let role = modifier.role;
        let is_swizzle = || self.form.slot(role).is_some_and(|slot| slot.syntax == Syntax::Modifier(Presence::Swizzle));
        let written = match modifier.syntax {
            ValueSyntax::Flag(_) if value == 0 => return format!("no{}", modifier.name),
            ValueSyntax::Flag(_) | ValueSyntax::Keyword(_) => return modifier.name.to_owned(),
            _ if role == Role::Format => return format!("format:{}", format_text(value, &self.target)),
            _ if role == Role::Offset && is_swizzle() => swizzle_text(value, &self.target),
            _ if role == Role::Offset && self.encoding().is_scalar_memory() => super::immediate::signed_hex(value),
            _ if matches!(role, Role::Dmask | Role::RowMask | Role::BankMask) => format!("{value:#x}"),
            _ if role == Role::Bitop3 && value > 10 => format!("{value:#x}"),
            ValueSyntax::Integer { base, .. } => (value - base).to_string(),
            ValueSyntax::AnyInteger | ValueSyntax::Format => value.to_string(),
            ValueSyntax::Choice(choices) => {
                choices.iter().find(|(_, choice)| *choice == value).map_or(value, |(written, _)| *written).to_string()
            }
            ValueSyntax::Names { names, shift } => names[(value >> shift) as usize].to_owned(),
            ValueSyntax::List { longest, bits, .. } => {
                let length = if bits == 1 { list_length(role, self.form) } else { u32::from(longest) };
                format!("[{}]", entries(value, length, u32::from(bits)))
            }
            ValueSyntax::Dimension => format!("{DIMENSION_PREFIX}{}", DIMENSIONS[value as usize].name),
            ValueSyntax::TemporalHint if spelling == 0 && value != 0 => format!("{value:#x}"),
            ValueSyntax::TemporalHint => HINTS[usize::from(spelling)].name.to_owned(),
        };
        format!("{}:{written}", modifier.name)
    }
}

fn entries(value: i64, length: u32, bits: u32) -> String {
    Vec::from_iter((0..length).map(|index| (value >> (index * bits) & ((1 << bits) - 1)).to_string())).join(",")
}

fn format_text(value: i64, target: &Target) -> String {
    if target.generation() >= 10 {
        let named = NameKind::Format.on(target).find(|named| i64::from(named.value) == value);
        return named.map_or_else(|| value.to_string(), |named| format!("[{}]", named.name));
    }
    let (data, number) = (value & 15, value >> format::NUMBER_FORMAT_SHIFT & 7);
    let (data_name, number_name) =
        (format::DATA_FORMATS[data as usize], format::number_formats(target)[number as usize]);
    match (data, number) {
        (_, 0) => format!("[{data_name}]"),
        (format::DEFAULT_DATA_FORMAT, _) => format!("[{number_name}]"),
        _ => format!("[{data_name},{number_name}]"),
    }
}

fn swizzle_text(value: i64, target: &Target) -> String {
    let (and, or, xor) = (value & 31, value >> 5 & 31, value >> 10 & 31);
    let is_power_of_two = |number: i64| number.count_ones() == 1;
    let pattern = match value {
        swizzle::FFT.. if target.generation() >= 9 => format!("FFT,{and}"),
        swizzle::ROTATE.. if target.generation() >= 9 => format!("ROTATE,{},{or}", xor & 1),
        _ if value & 0xff00 == swizzle::QUAD_PERM => format!("QUAD_PERM,{}", entries(value, 4, 2)),
        swizzle::QUAD_PERM.. => return value.to_string(),
        _ if (and, or) == (31, 0) && is_power_of_two(xor) => format!("SWAP,{xor}"),
        _ if (and, or) == (31, 0) && xor > 0 && is_power_of_two(xor + 1) => format!("REVERSE,{}", xor + 1),
        _ if and < 31 && is_power_of_two(32 - and) && or < 32 - and && xor == 0 => {
            format!("BROADCAST,{},{or}", 32 - and)
        }
        _ => {
            // What becomes of a lane's bit that is 0, and of one that is 1.
            let character = |bit: i64| {
                ['0', 'p', 'i', '1'][(((or ^ xor) >> bit & 1) * 2 + (((and | or) ^ xor) >> bit & 1)) as usize]
            };
            format!("BITMASK_PERM,\"{}\"", String::from_iter((0..5).rev().map(character)))
        }
    };
    format!("swizzle({pattern})")
}
