//! The `format:` of typed buffer instructions.

use crate::Target;
use crate::tables::NameKind;

pub(crate) const DATA_PREFIX: &str = "BUF_DATA_FORMAT_";
pub(crate) const NUMBER_PREFIX: &str = "BUF_NUM_FORMAT_";
pub(crate) const DEFAULT_DATA_FORMAT: i64 = 1;
/// Before gfx10, the number format lies above the data format.
pub const NUMBER_FORMAT_SHIFT: u8 = 4;

#[rustfmt::skip]
pub const DATA_FORMATS: [&str; 16] = [
    "BUF_DATA_FORMAT_INVALID", "BUF_DATA_FORMAT_8", "BUF_DATA_FORMAT_16", "BUF_DATA_FORMAT_8_8", "BUF_DATA_FORMAT_32",
    "BUF_DATA_FORMAT_16_16", "BUF_DATA_FORMAT_10_11_11", "BUF_DATA_FORMAT_11_11_10", "BUF_DATA_FORMAT_10_10_10_2",
    "BUF_DATA_FORMAT_2_10_10_10", "BUF_DATA_FORMAT_8_8_8_8", "BUF_DATA_FORMAT_32_32", "BUF_DATA_FORMAT_16_16_16_16",
    "BUF_DATA_FORMAT_32_32_32", "BUF_DATA_FORMAT_32_32_32_32", "BUF_DATA_FORMAT_RESERVED_15",
];

/// The names of the number formats, indexed by their encoding. An unused encoding has an empty name.
#[rustfmt::skip]
pub fn number_formats(target: &Target) -> [&'static str; 8] {
    let sixth = match target.generation() {
        ..=7 => "BUF_NUM_FORMAT_SNORM_OGL",
        8 | 9 => "BUF_NUM_FORMAT_RESERVED_6",
        _ => "",
    };
    [
        "BUF_NUM_FORMAT_UNORM", "BUF_NUM_FORMAT_SNORM", "BUF_NUM_FORMAT_USCALED", "BUF_NUM_FORMAT_SSCALED",
        "BUF_NUM_FORMAT_UINT", "BUF_NUM_FORMAT_SINT", sixth, "BUF_NUM_FORMAT_FLOAT",
    ]
}

/// Unified formats first, then data formats, then number formats.
pub fn names(target: &Target) -> Vec<(&'static str, i64)> {
    let unified = NameKind::Format.on(target).map(|named| (named.name, i64::from(named.value)));
    let split = DATA_FORMATS.into_iter().zip(0..).chain(number_formats(target).into_iter().zip(0..));
    unified.chain(split).filter(|(name, _)| !name.is_empty()).collect()
}

pub(crate) fn unified(data: i64, number: i64, target: &Target) -> Option<i64> {
    let data = DATA_FORMATS[data as usize].strip_prefix(DATA_PREFIX)?;
    let number = number_formats(target)[number as usize].strip_prefix(NUMBER_PREFIX)?;
    let name = if (data, number) == ("INVALID", "UNORM") {
        "BUF_FMT_INVALID".to_owned()
    } else {
        format!("BUF_FMT_{data}_{number}")
    };
    NameKind::Format.on(target).find(|named| named.name == name).map(|named| i64::from(named.value))
}
