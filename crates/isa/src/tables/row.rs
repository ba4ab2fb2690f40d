//! The packed records that the build script writes and the library reads in place.

use bytemuck::{Pod, Zeroable};

/// A set of modes: bit `n` is the mode with wave32 if `n & 1` and true16 if `n & 2`.
pub(crate) const ALL_MODES: u8 = 0b1111;

/// What may follow a mnemonic to ask for one encoding. A longer suffix precedes one that it ends with.
pub(crate) const SUFFIXES: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Row {
    pub(crate) processors: u64,
    pub(crate) properties: u64,
    pub(crate) words: [u32; 5],
    /// Bits that the decoder does not look at.
    pub(crate) ignored: [u32; 5],
    pub(crate) first_slot: u32,
    pub(crate) first_field: u16,
    /// The mnemonic that is printed, which differs from the row's own if that is another spelling.
    pub(crate) mnemonic: u16,
    pub(crate) slot_count: u8,
    pub(crate) field_count: u8,
    pub(crate) encoding: u8,
    pub(crate) size: u8,
    pub(crate) modes: u8,
    /// A bit for each of `SUFFIXES` that selects the row.
    pub(crate) suffixes: u8,
    /// An index into `SUFFIXES`, or past its end.
    pub(crate) printed_suffix: u8,
    pub(crate) implicit: u8,
    pub(crate) latency: u8,
    pub(crate) extra_addresses: u8,
    pub(crate) padding: [u8; 6],
}

/// A run of instruction bits that holds part of a role's value.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BitField {
    pub(crate) low: u8,
    pub(crate) width: u8,
    pub(crate) role_index: u8,
    /// The first bit of the value that it holds.
    pub(crate) shift: u8,
}
