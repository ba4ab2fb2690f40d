//! The sizes of each target's register files, LDS and wave slots.

pub mod buffer_resource;

use crate::{Feature, RegisterFile, Target};

/// A kernel on a processor with the SGPR initialisation bug is always given this many SGPRs.
pub const SGPRS_WITH_INIT_BUG: u64 = 96;
pub const SGPR_ENCODING_GRANULE: u64 = 8;
/// `s_nop 0` on every processor. The assembler aligns code with it.
pub const PADDING_WORD: u32 = 0xbf80_0000;

/// VGPRs and AGPRs are two parts of one allocation.
pub fn has_unified_vgprs(target: &Target) -> bool {
    target.has(Feature::Gfx90aInsts)
}

pub fn has_wave32(target: &Target) -> bool {
    target.generation() >= 10
}

/// Whether the target has the modes `ieee` and `dx10_clamp`.
pub fn has_ieee_mode(target: &Target) -> bool {
    target.generation() < 12
}

pub fn has_wgp_mode(target: &Target) -> bool {
    target.generation() >= 10 && !target.has(Feature::Gfx1250Insts)
}

/// A wave gets only the SGPRs that its descriptor asks for. From gfx10, it gets them all.
pub fn allocates_sgprs(target: &Target) -> bool {
    target.generation() < 10
}

/// The most numbered SGPRs that a descriptor can ask for, where there is a limit.
pub fn max_sgprs(target: &Target) -> Option<u64> {
    let has_bug = target.has(Feature::SgprInitBug);
    allocates_sgprs(target).then(|| if has_bug { SGPRS_WITH_INIT_BUG } else { RegisterFile::Sgpr.size(target).into() })
}

/// Whether the extra SGPRs come out of those that an instruction can name.
pub fn has_extra_sgprs_among_numbered(target: &Target) -> bool {
    target.generation() < 8
}

/// gfx6 has no field to turn `flat_scratch` off with, and llvm-mc reserves it all the same.
pub fn always_reserves_flat_scratch(target: &Target) -> bool {
    target.generation() == 6
}

/// The SGPRs that are allocated above the numbered ones, for `vcc`, `xnack_mask` and `flat_scratch` in that order.
pub fn extra_sgprs(target: &Target, vcc: bool, flat_scratch: bool, xnack: bool) -> u64 {
    match target.generation() {
        ..=7 if flat_scratch => 4,
        8 | 9 if flat_scratch || target.has(Feature::ArchitectedFlatScratch) => 6,
        8 | 9 if xnack => 4,
        _ => 2 * u64::from(vcc),
    }
}

/// The waves of one SIMD that can have this many SGPRs each, the extra ones included.
pub fn waves_by_sgprs(target: &Target, sgprs: u32) -> u32 {
    let waves = match target.generation() {
        ..8 => (512 / 8 / sgprs.div_ceil(8).max(1)).max(5),
        8 | 9 => (800 / sgprs.max(1)).max(7),
        _ => u32::MAX,
    };
    waves.min(max_waves_per_simd(target))
}

/// The unit in which a descriptor counts VGPRs.
pub fn vgpr_encoding_granule(target: &Target, wave_size: u8) -> u64 {
    let granule = if has_unified_vgprs(target) || wave_size == 32 { 8 } else { 4 };
    if target.has(Feature::Gfx1250Insts) { 2 * granule } else { granule }
}

/// The VGPRs of one SIMD, and the unit in which waves get them.
pub fn vgpr_file(target: &Target, wave_size: u8) -> (u32, u32) {
    let (size, granule) = match target.generation() {
        _ if has_unified_vgprs(target) => return (512, 8),
        ..10 => return (256, 4),
        _ if target.has(Feature::Allocate1_5xvgprs) => (768, 12),
        _ if target.has(Feature::Gfx10_3Insts) => (512, 8),
        _ => (512, 4),
    };
    if wave_size == 32 { (2 * size, 2 * granule) } else { (size, granule) }
}

/// The waves of one SIMD that can have this many VGPRs each.
pub fn waves_by_vgprs(target: &Target, wave_size: u8, vgprs: u32) -> u32 {
    let (size, granule) = vgpr_file(target, wave_size);
    (size / granule / vgprs.div_ceil(granule).max(1)).clamp(1, max_waves_per_simd(target))
}

pub fn max_waves_per_simd(target: &Target) -> u32 {
    match target.generation() {
        _ if has_unified_vgprs(target) => 8,
        ..10 => 10,
        _ if target.has(Feature::Gfx10_3Insts) => 16,
        _ => 20,
    }
}

/// The most LDS that one workgroup can have.
pub fn lds_bytes_per_workgroup(target: &Target) -> u32 {
    match target.generation() {
        _ if target.has(Feature::Gfx1250Insts) => 320 << 10,
        _ if target.has(Feature::Gfx950Insts) => 160 << 10,
        6 => 32 << 10,
        _ => 64 << 10,
    }
}

/// The SIMDs that the waves of one workgroup are spread over, and what they share.
#[derive(Clone, Copy, Debug)]
pub struct ComputeUnit {
    pub simds: u32,
    pub barriers: u32,
    pub lds_bytes: u32,
    pub lds_granule: u32,
}

pub fn compute_unit(target: &Target, wgp_mode: bool) -> ComputeUnit {
    let lds_bytes = lds_bytes_per_workgroup(target);
    let lds_granule = match target.generation() {
        _ if target.has(Feature::Gfx1250Insts) => 2048,
        _ if target.has(Feature::Gfx950Insts) => 1280,
        6 => 256,
        _ => 512,
    };
    match (has_wgp_mode(target), wgp_mode) {
        (true, true) => ComputeUnit { simds: 4, barriers: 32, lds_bytes: 2 * lds_bytes, lds_granule },
        (true, false) => ComputeUnit { simds: 2, barriers: 16, lds_bytes, lds_granule },
        (false, _) => ComputeUnit { simds: 4, barriers: 16, lds_bytes, lds_granule },
    }
}

/// Whether LDS instructions take effect in the order of their issue, across the waves of a workgroup too. A barrier
/// then orders them without a wait. From gfx10 on, a workgroup may span two compute units with a queue each.
pub fn keeps_lds_in_order(target: &Target) -> bool {
    target.generation() < 10
}

/// The size of a line of the cache that vector loads and stores go through first.
pub fn cache_line_bytes(target: &Target) -> u32 {
    if target.generation() >= 10 || target.has(Feature::Gfx940Insts) { 128 } else { 64 }
}

pub fn bounds_lds_by_m0(target: &Target) -> bool {
    target.generation() < 9
}

/// On a target without `global_*` instructions, every access through a pointer to global memory is a flat one.
pub fn has_global_instructions(target: &Target) -> bool {
    target.generation() >= 9
}

/// The instructions with which a wave waits for the rest of its workgroup.
pub fn barrier_instructions(target: &Target) -> &'static [&'static str] {
    if target.generation() >= 12 { &["s_barrier_signal -1", "s_barrier_wait -1"] } else { &["s_barrier"] }
}
