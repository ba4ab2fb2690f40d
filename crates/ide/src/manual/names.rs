//! Named values and registers.

use super::table::Table;
use amdgcn_isa::modifier::format::{self, DATA_FORMATS, NUMBER_FORMAT_SHIFT};
use amdgcn_isa::modifier::{DIMENSION_PREFIX, Modifier};
use amdgcn_isa::operand::counters::COUNTERS;
use amdgcn_isa::special_register;
use amdgcn_isa::vocabulary::Vocabulary;
use amdgcn_isa::{Half, Register, RegisterFile, Target};
use amdgcn_isa::{counted, joined};
use std::sync::LazyLock;

pub(super) static NAMES: LazyLock<Table> = LazyLock::new(|| Table::new(&[include_str!("text/names.tsv")]));

/// A modifier, a named value such as `HW_REG_MODE` or `vmcnt`, or a special register, by its name alone.
pub(crate) fn describe_word(word: &str, target: &Target) -> Option<String> {
    let counter = word.strip_suffix("_sat").filter(|name| COUNTERS.contains(name));
    named(counter.unwrap_or(word), target.generation())
        .or_else(|| numbered(word, target))
        .or_else(|| special_register(word).map(describe_register))
        .or_else(|| Modifier::look_up(word).map(|(modifier, _)| modifier.description.to_owned()))
        .or_else(|| format::names(target).iter().any(|(name, _)| *name == word).then(|| format_name(word))?)
}

pub(super) fn describe_on_every_target(word: &str) -> Option<String> {
    named(word, 0)
}

fn named(word: &str, generation: u8) -> Option<String> {
    let key = word.strip_prefix(DIMENSION_PREFIX).unwrap_or(word).replacen("HW_REG_WAVE_", "HW_REG_", 1);
    NAMES.get(&key, generation).map(String::from)
}

/// Describes a name with a number, such as `mrt3`. The table has one key for all of them, `mrt#`.
fn numbered(word: &str, target: &Target) -> Option<String> {
    use Vocabulary::*;
    let stem = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let sentence = named(&format!("{stem}#"), target.generation())?;
    let mut entries = [ExportTarget, DelayDependency, DelaySkip, HardwareRegister]
        .into_iter()
        .flat_map(|names| names.entries(target));
    entries.any(|(name, _)| name == word).then(|| sentence.replace('#', &word[stem.len()..]))
}

pub(crate) fn describe_register(register: Register) -> String {
    let (kind, purpose) = match register.file {
        RegisterFile::Vgpr => ("vector register", "a value for each lane"),
        RegisterFile::Agpr => ("accumulation register", "a value for each lane, mainly for matrix instructions"),
        RegisterFile::Sgpr => ("scalar register", "one value for the whole wave"),
        RegisterFile::Ttmp => ("trap register", "scalar, and writable only in the trap handler"),
        _ => return special(register).unwrap_or_default(),
    };
    match (register.half, register.count) {
        (Some(half), _) => format!("The {} 16 bits of a {kind}.", if half == Half::Low { "low" } else { "high" }),
        (_, 0) => format!("A range of {kind}s: {purpose}."),
        (_, count) => {
            format!("{} ({} bits): {purpose}.", counted(count, kind), u32::from(count) * 32)
        }
    }
}

fn special(register: Register) -> Option<String> {
    let name = register.to_string();
    let halves = [("_lo", "low"), ("_hi", "high")].into_iter();
    match halves.filter_map(|(suffix, half)| Some((name.strip_suffix(suffix)?, half))).next() {
        Some((whole, half)) => Some(format!("The {half} 32 bits of `{whole}`. {}", describe_on_every_target(whole)?)),
        None => describe_on_every_target(&name),
    }
}

/// The format with this number in `format:`.
pub(super) fn describe_format(value: i64, target: &Target) -> Option<String> {
    if target.generation() >= 10 {
        return format_name(
            format::names(target).into_iter().find(|(name, own)| name.starts_with("BUF_FMT_") && *own == value)?.0,
        );
    }
    let number = format::number_formats(target)[(value >> NUMBER_FORMAT_SHIFT & 7) as usize];
    Some(format!("{} {}", format_name(DATA_FORMATS[(value & 15) as usize])?, describe_on_every_target(number)?))
}

/// Describes a format from its name, such as `BUF_FMT_8_8_UNORM` or `BUF_DATA_FORMAT_10_11_11`.
fn format_name(name: &str) -> Option<String> {
    let parts = name.strip_prefix("BUF_FMT_").or(name.strip_prefix("BUF_DATA_FORMAT_"))?;
    if let Some(sentence) = describe_on_every_target(name) {
        return Some(sentence);
    }
    let (mut sizes, conversion): (Vec<&str>, Vec<&str>) = parts.split('_').partition(|part| part.parse::<u8>().is_ok());
    // A name lists the components from the highest bits down.
    sizes.reverse();
    let layout = match sizes[..] {
        [size] => format!("One component of {size} bits."),
        [size, ..] if sizes.iter().all(|other| *other == size) => format!("{} components of {size} bits.", sizes.len()),
        _ => format!("Components of {} bits, from the lowest up.", joined(&sizes, "and")),
    };
    match conversion[..] {
        [] => Some(layout),
        _ => {
            Some(format!("{layout} {}", describe_on_every_target(&format!("BUF_NUM_FORMAT_{}", conversion.concat()))?))
        }
    }
}
