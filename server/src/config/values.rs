//! The values that options take. Each is checked as it is read, so that a mistake is reported where it was made.

use amdgcn_analysis::{all_codes, code_named};
use amdgcn_assembler::{LaunchSetting, Severity, TargetSetting};
use serde::Deserialize;

/// Defines a string that has passed a check, for both clap and serde.
macro_rules! checked_string {
    ($(#[$documentation:meta])* $name:ident, $check:ident) => {
        $(#[$documentation])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
        #[serde(try_from = "String")]
        pub(crate) struct $name(String);

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<$name, String> {
                $check(&text).map(|_| $name(text))
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<$name, String> {
                $name::try_from(text.to_owned())
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> String {
                value.0
            }
        }
    };
}

checked_string!(
    /// A processor, or a target id such as `gfx90a:xnack-`.
    TargetName, check_target);
checked_string!(
    /// As llvm-mc's `-mattr`.
    Features, check_features);
checked_string!(Triple, check_triple);
checked_string!(CodeName, check_code);
checked_string!(SymbolName, check_symbol);
checked_string!(
    /// One register, or a range of any length.
    RegisterNames, check_registers);

fn check_target(text: &str) -> Result<(), String> {
    TargetSetting { target: Some(text.to_owned()), ..TargetSetting::default() }.validate()
}

fn check_features(text: &str) -> Result<(), String> {
    TargetSetting { features: Some(text.to_owned()), ..TargetSetting::default() }.validate()
}

fn check_triple(text: &str) -> Result<(), String> {
    TargetSetting { triple: Some(text.to_owned()), ..TargetSetting::default() }.validate()
}

fn check_code(text: &str) -> Result<amdgcn_assembler::FindingCode, String> {
    code_named(text).ok_or_else(|| unknown("diagnostic code", text, all_codes().iter().map(|code| code.name)))
}

fn check_registers(text: &str) -> Result<(), String> {
    let complaint = || format!("`{text}` is no register or range, such as `m0`, `s8` or `v[64:255]`");
    amdgcn_analysis::inline::registers_named(text).map(drop).ok_or_else(complaint)
}

fn check_symbol(text: &str) -> Result<(), String> {
    if text.is_empty() || text.contains(char::is_whitespace) {
        return Err(format!("`{text}` is not a symbol's name"));
    }
    Ok(())
}

/// Says that `name` is not a known `kind`, and offers the nearest of `known`.
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let nearest = amdgcn_syntax::nearest_names(name, known, name.len() / 3 + 1);
    let nearest: Vec<_> = nearest.iter().take(4).map(|near| format!("`{near}`")).collect();
    let advice = if nearest.is_empty() { String::new() } else { format!("; did you mean {}?", nearest.join(" or ")) };
    format!("unknown {kind} `{name}`{advice}")
}

/// A symbol's value: a number, or a number written as a string, as JSON needs for hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub(crate) struct SymbolValue(pub(crate) i64);

impl TryFrom<serde_json::Value> for SymbolValue {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<SymbolValue, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl std::str::FromStr for SymbolValue {
    type Err = String;

    fn from_str(text: &str) -> Result<SymbolValue, String> {
        let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
        match amdgcn_syntax::parse_integer(digits) {
            Some(magnitude) => Ok(SymbolValue(magnitude.wrapping_mul(sign))),
            None => Err(format!("a symbol's value is an integer, not `{text}`")),
        }
    }
}

/// Written as `64` or `"16x16"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub(crate) struct WorkgroupSize(pub(crate) [u32; 3]);

impl TryFrom<serde_json::Value> for WorkgroupSize {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<WorkgroupSize, String> {
        LaunchSetting::parse_size(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)).map(WorkgroupSize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Error,
    Warning,
    Info,
    Hint,
    Off,
}

impl Level {
    pub(crate) fn severity(self) -> Option<Severity> {
        match self {
            Level::Error => Some(Severity::Error),
            Level::Warning => Some(Severity::Warning),
            Level::Info => Some(Severity::Info),
            Level::Hint => Some(Severity::Hint),
            Level::Off => None,
        }
    }
}
