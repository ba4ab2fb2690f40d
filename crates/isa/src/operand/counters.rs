//! The operands of `s_waitcnt`, `s_waitcnt_depctr` and `s_delay_alu`.

use crate::{Feature, Target};

pub const COUNTERS: [&str; 3] = ["vmcnt", "expcnt", "lgkmcnt"];

/// The bits of `s_waitcnt` that hold each of `COUNTERS`, low bits first.
pub fn counter_masks(target: &Target) -> [u16; 3] {
    match target.generation() {
        ..=8 => [0x000f, 0x0070, 0x0f00],
        9 => [0xc00f, 0x0070, 0x0f00],
        10 => [0xc00f, 0x0070, 0x3f00],
        _ => [0xfc00, 0x0007, 0x03f0],
    }
}

/// Spreads a value's bits over the set bits of a mask.
pub(crate) fn deposit(value: i64, mask: u16) -> u16 {
    let places = (0..16).filter(|place| mask >> place & 1 != 0);
    places.enumerate().map(|(bit, place)| (value >> bit & 1) as u16 * (1 << place)).sum()
}

/// Gathers the bits of a value that lie under a mask.
pub fn extract(value: u16, mask: u16) -> u8 {
    // The counters have at most two runs of bits, so this goes by runs.
    let (mut count, mut width, mut rest) = (0, 0, u32::from(mask));
    while rest != 0 {
        let shift = rest.trailing_zeros();
        let length = (rest >> shift).trailing_ones();
        count |= (u32::from(value) >> shift & !(!0 << length)) << width;
        (width, rest) = (width + length, rest & !0 << (shift + length));
    }
    count as u8
}

pub struct DependencyCounter {
    pub name: &'static str,
    pub shift: u8,
    /// The counter's highest value, which waits for nothing.
    pub max: u16,
}

/// The dependency counters, in the order in which they are printed.
pub fn dependency_counters(target: &Target) -> impl Iterator<Item = DependencyCounter> + use<> {
    let counters = [
        ("depctr_hold_cnt", 7, 1),
        ("depctr_sa_sdst", 0, 1),
        ("depctr_va_vdst", 12, 15),
        ("depctr_va_sdst", 9, 7),
        ("depctr_va_ssrc", 8, 1),
        ("depctr_va_vcc", 1, 1),
        ("depctr_vm_vsrc", 2, 7),
    ];
    let lacks_hold = !target.has(Feature::Gfx10BEncoding);
    counters.into_iter().skip(usize::from(lacks_hold)).map(|(name, shift, max)| DependencyCounter { name, shift, max })
}

/// The fields of `s_delay_alu`, each with its first bit.
pub const DELAY_FIELDS: [(&str, i64); 3] = [("instid0", 0), ("instskip", 4), ("instid1", 7)];
pub(crate) const DELAY_SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
#[rustfmt::skip]
pub(crate) const DELAY_DEPENDENCIES: [&str; 12] = [
    "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
];
