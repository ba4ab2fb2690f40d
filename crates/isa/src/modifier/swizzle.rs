//! The `swizzle(...)` patterns of `ds_swizzle_b32`.

use crate::Target;

pub(crate) const MODES: [&str; 7] = ["QUAD_PERM", "BITMASK_PERM", "SWAP", "REVERSE", "BROADCAST", "FFT", "ROTATE"];
pub const QUAD_PERM: i64 = 0x8000;
pub const ROTATE: i64 = 0xc000;
pub const FFT: i64 = 0xe000;

pub(crate) fn modes(target: &Target) -> &'static [&'static str] {
    &MODES[..if target.generation() >= 9 { 7 } else { 5 }]
}

/// Lane `i` reads lane `(i & and | or) ^ xor`.
pub(crate) fn masks(and: i64, or: i64, xor: i64) -> i64 {
    and | or << 5 | xor << 10
}
