//! Writes the operand column's notation as Rust expressions.

use crate::read_table;
use std::collections::{BTreeSet, HashMap};

/// Bits and members, by class name.
pub(crate) struct RegisterClasses(HashMap<String, (u32, String)>);

pub(crate) fn is_modifier(slot: &str) -> bool {
    slot.starts_with("Cpol:") || slot == "Offset:Swizzle" || !slot.contains([':', '[', ']']) && slot != "off"
}

pub(crate) fn is_optional_operand(slot: &str) -> bool {
    [":EndCode", ":Offset8", ":ScalarOffset"].iter().any(|syntax| slot.ends_with(syntax))
}

pub(crate) fn role(slot: &str) -> &str {
    match slot {
        "off" => "Off",
        "[" | "]" => "Punctuation",
        _ if slot.starts_with("::") => "Punctuation",
        _ => slot.split([':', '?']).next().unwrap_or(slot),
    }
}

impl RegisterClasses {
    pub(crate) fn read() -> RegisterClasses {
        let rows = read_table("registers.tsv").into_iter();
        RegisterClasses(rows.map(|row| (row[0].clone(), (row[1].parse().expect("a size"), row[2].clone()))).collect())
    }

    pub(crate) fn slot_source(&self, slot: &str) -> String {
        let syntax = match (slot, slot.split_once(':')) {
            ("off", _) => "Off".to_owned(),
            ("[", _) => "ListStart".to_owned(),
            ("]", _) => "ListEnd".to_owned(),
            (_, Some(("", second))) => format!("Second({:?})", &second[1..]),
            (_, None) if slot.ends_with('?') => "Modifier(Presence::Optional)".to_owned(),
            (_, None) => "Modifier(Presence::Required)".to_owned(),
            (_, Some((_, presence))) if is_modifier(slot) => format!("Modifier(Presence::{presence})"),
            (_, Some((_, kind))) => match kind.trim_end_matches(')').split_once('(') {
                Some((access, arguments)) => format!("Value({})", self.value_source(access, arguments)),
                None => format!("Immediate(Immediate::{kind})"),
            },
        };
        format!("Slot {{ role: Role::{}, syntax: Syntax::{syntax} }}", role(slot))
    }

    fn value_source(&self, access: &str, arguments: &str) -> String {
        let mut arguments = arguments.split(',');
        let class = self.class_source(arguments.next().unwrap_or(""));
        let (mut number, mut constants, mut modifiers) = ("I32", "None", "None");
        for argument in arguments {
            match argument {
                "Inline" | "Literal" | "Relocatable" | "OrOff" => constants = argument,
                "NegAbs" | "Sext" => modifiers = argument,
                _ => number = argument,
            }
        }
        format!(
            "ValueSlot {{ class: {class}, reads: {}, writes: {}, number: NumberType::{number}, \
             constants: Constants::{constants}, modifiers: SourceModifiers::{modifiers} }}",
            access != "Write",
            access != "Read",
        )
    }

    fn class_source(&self, alternatives: &str) -> String {
        let built_in = [("WaveVcc", "WAVE_VCC"), ("LaneMask", "LANE_MASK"), ("M0", "M0"), ("NoRegister", "EMPTY")];
        if let Some((_, constant)) = built_in.iter().find(|(name, _)| *name == alternatives) {
            return format!("RegisterClass::{constant}");
        }
        let classes = Vec::from_iter(alternatives.split('|').map(|name| &self.0[name]));
        let members = Vec::from_iter(classes.iter().flat_map(|(_, members)| members.split(' ')));
        let files = BTreeSet::from_iter(members.iter().filter(|member| member.starts_with(char::is_uppercase)));
        format!(
            "RegisterClass {{ files: {}, counts: {}, halves: {}, even: {}, below_128: {}, not_exec_hi: {} }}",
            Vec::from_iter(files.iter().map(|file| format!("1 << RegisterFile::{file} as u32"))).join(" | "),
            classes.iter().fold(0_u64, |counts, (bits, _)| counts | 1 << bits.div_ceil(32)),
            classes[0].0 == 16,
            members.contains(&"even"),
            members.contains(&"below128"),
            members.contains(&"not_exec_hi"),
        )
    }
}

/// `Read(EXEC) Write(VCC)` as a slice of registers with their access.
pub(crate) fn implicit_source(column: &str) -> String {
    let access = |text: &str| {
        let (access, register) = text.trim_end_matches(')').split_once('(')?;
        let files = [
            ("EXEC", "Exec"),
            ("VCC", "Vcc"),
            ("M0", "M0"),
            ("SCC", "Scc"),
            ("MODE", "Mode"),
            ("FLAT_SCR", "FlatScratch"),
        ];
        let (_, file) = files.iter().find(|(name, _)| *name == register)?;
        Some(format!("Implicit {{ file: RegisterFile::{file}, writes: {} }}", access == "Write"))
    };
    format!("&[{}]", Vec::from_iter(column.split(' ').filter_map(access)).join(", "))
}
