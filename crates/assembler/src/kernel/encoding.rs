//! The 64 bytes of a descriptor.

use amdgcn_isa::descriptor::{ACCUM_BLOCKS, DescriptorField, Key, SGPR_BLOCKS, USER_SGPRS, VGPR_BLOCKS};
use amdgcn_isa::{Feature, hardware};

use super::descriptor::Descriptor;
use crate::TargetChoice;

/// The offset of the kernel's code is left to the linker, so it stays zero.
pub(super) fn encode(descriptor: &Descriptor, choice: &TargetChoice) -> Vec<u8> {
    let target = &choice.target;
    let mut words = [0u32; 16];
    // As in llvm-mc, a value that is too wide runs into the bits above it, until a later field sets those.
    let mut set = |(word, shift, width): (usize, u32, u32), value: u64| {
        let mask = (((1u64 << width) - 1) << shift) as u32;
        words[word] = words[word] & !mask | (value << shift) as u32;
    };
    let defaults = DescriptorField::all().iter().map(|field| (field, field.default(target)));
    let written = descriptor.fields.iter().map(|(key, written)| (key.field(), written.number.map(|n| n as u64)));
    for (field, value) in defaults.chain(written).filter(|(field, _)| field.is_on(target)) {
        if let Some((bits, value)) = field.bits.zip(value) {
            set(bits, value);
        }
    }

    let blocks = |count: Option<u64>, granule: u64| count.unwrap_or(0).max(1).div_ceil(granule) - 1;
    let vgpr_granule = hardware::vgpr_encoding_granule(target, descriptor.wave_size(target));
    let sgprs = match hardware::allocates_sgprs(target) {
        false => None,
        true if target.has(Feature::SgprInitBug) => Some(hardware::SGPRS_WITH_INIT_BUG),
        true => descriptor.allocated_sgprs(choice.xnack, target),
    };
    set(VGPR_BLOCKS, blocks(descriptor.value(Key::NextFreeVgpr, target), vgpr_granule));
    set(SGPR_BLOCKS, blocks(sgprs, hardware::SGPR_ENCODING_GRANULE));
    set(USER_SGPRS, descriptor.user_sgprs(target));
    if hardware::has_unified_vgprs(target) {
        set(ACCUM_BLOCKS, (descriptor.value(Key::AccumOffset, target).unwrap_or(4) / 4).wrapping_sub(1));
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}
