//! `hwreg(...)`, `sendmsg(...)` and `gpr_idx(...)`.

use crate::Target;
use std::ops::RangeInclusive;

pub(crate) const INDEX_MODES: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];

/// The symbols that llvm-mc predefines for `s_version`.
pub const MICROCODE_VERSIONS: [(&str, i64); 7] = [
    ("UC_VERSION_GFX7", 0),
    ("UC_VERSION_GFX10", 4),
    ("UC_VERSION_GFX11", 6),
    ("UC_VERSION_GFX12", 9),
    ("UC_VERSION_W64_BIT", 0x2000),
    ("UC_VERSION_W32_BIT", 0x4000),
    ("UC_VERSION_MDP_BIT", 0x8000),
];

const GEOMETRY: u8 = 2;
pub(crate) const GEOMETRY_DONE: u8 = 3;
const SYSTEM: u8 = 15;

/// Empty for a message that takes no operation.
pub(crate) fn message_operations(message: u8, target: &Target) -> Vec<(&'static str, i64)> {
    let geometry = ["GS_OP_NOP", "GS_OP_CUT", "GS_OP_EMIT", "GS_OP_EMIT_CUT"].into_iter().zip(0..);
    let system = ["SYSMSG_OP_ECC_ERR_INTERRUPT", "SYSMSG_OP_REG_RD", "SYSMSG_OP_HOST_TRAP_ACK", "SYSMSG_OP_TTRACE_PC"];
    match message {
        GEOMETRY if target.generation() < 11 => geometry.skip(1).collect(),
        GEOMETRY_DONE if target.generation() < 11 => geometry.collect(),
        SYSTEM => system.into_iter().zip(1..).filter(|&(_, value)| value != 3 || target.generation() < 9).collect(),
        _ => Vec::new(),
    }
}

pub fn takes_stream(message: u8, operation: i64, target: &Target) -> bool {
    target.generation() < 11 && matches!(message, GEOMETRY | GEOMETRY_DONE) && operation != 0
}

/// The register's number, the first bit and the number of bits.
pub(crate) const HARDWARE_REGISTER_FIELDS: [(&str, RangeInclusive<i64>); 3] =
    [("the register's number", 0..=63), ("the first bit", 0..=31), ("the number of bits", 1..=32)];
