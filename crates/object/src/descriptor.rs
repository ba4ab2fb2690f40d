//! A kernel descriptor's bytes as the fields of `.amdhsa_kernel`.

use amdgcn_isa::descriptor::{
    ACCUM_BLOCKS, BYTES, DescriptorField, ENTRY_OFFSET, Key, SGPR_BLOCKS, USER_SGPRS, VGPR_BLOCKS,
};
use amdgcn_isa::{Feature, Target, hardware};

/// What is known about a kernel's SGPRs besides the blocks of 8 that its descriptor counts.
#[derive(Clone, Copy)]
pub(crate) struct Sgprs {
    /// One more than the highest in its code.
    pub(crate) used: u64,
    /// The metadata's count, with the reserved ones.
    pub(crate) stated: Option<u64>,
    pub(crate) xnack: Option<bool>,
}

pub(crate) struct Fields {
    pub(crate) values: Vec<(&'static str, u64)>,
    /// Some compilers counted SGPRs for gfx10 and later, which ignore the count. llvm-mc writes 0.
    pub(crate) drops_sgpr_count: bool,
}

/// The bits that no field has taken yet.
struct Bits([u32; BYTES / 4]);

impl Bits {
    fn of(bytes: &[u8; BYTES]) -> Bits {
        let mut bytes = *bytes;
        bytes[ENTRY_OFFSET..ENTRY_OFFSET + 8].fill(0);
        Bits(std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word])))
    }

    fn take(&mut self, (word, shift, width): (usize, u32, u32)) -> u64 {
        let value = u64::from(self.0[word]) >> shift & ((1 << width) - 1);
        self.0[word] ^= (value << shift) as u32;
        value
    }
}

pub(crate) fn wave_size(bytes: &[u8; BYTES], target: &Target) -> u8 {
    let field = Key::Wave32.field();
    if field.bits.is_some_and(|bits| field.is_on(target) && Bits::of(bytes).take(bits) == 1) { 32 } else { 64 }
}

/// `None` if no `.amdhsa_kernel` block assembles to these bytes.
pub(crate) fn fields(bytes: &[u8; BYTES], target: &Target, sgprs: Sgprs) -> Option<Fields> {
    let mut bits = Bits::of(bytes);
    let lanes = wave_size(bytes, target);
    let target = &target.with_wave_size(lanes);
    let vgprs = (bits.take(VGPR_BLOCKS) + 1) * hardware::vgpr_encoding_granule(target, lanes);
    let sgpr_blocks = bits.take(SGPR_BLOCKS);
    let (numbered, reserves_vcc, reserves_scratch) = split_sgprs(sgpr_blocks, target, sgprs)?;
    // Where there can be 32 or more, the count also takes the bit above it.
    let is_wider = Key::UserSgprCount.field().takes(1 << USER_SGPRS.2, target);
    let user_sgprs = bits.take((USER_SGPRS.0, USER_SGPRS.1, USER_SGPRS.2 + u32::from(is_wider)));
    let (mut values, mut implied_user_sgprs) = (Vec::new(), 0);
    for field in DescriptorField::all().iter().filter(|field| field.is_on(target)) {
        let value = match field.key {
            Key::NextFreeVgpr => vgprs,
            Key::NextFreeSgpr => numbered,
            Key::UserSgprCount => user_sgprs,
            Key::AccumOffset => Some((bits.take(ACCUM_BLOCKS) + 1) * 4).filter(|&offset| offset <= vgprs)?,
            Key::ReserveVcc => reserves_vcc.into(),
            Key::ReserveFlatScratch => reserves_scratch.into(),
            _ => match field.bits {
                Some(position) => bits.take(position),
                None => continue,
            },
        };
        implied_user_sgprs += value * field.user_sgprs;
        values.push(field.takes(value as i64, target).then_some((field.name, value))?);
    }
    let is_exact = bits.0 == [0; BYTES / 4] && implied_user_sgprs <= user_sgprs;
    is_exact.then_some(Fields { values, drops_sgpr_count: !hardware::allocates_sgprs(target) && sgpr_blocks != 0 })
}

/// The numbered SGPRs, and whether `vcc` and `flat_scratch` are reserved above them, so that the sum has `blocks`.
fn split_sgprs(blocks: u64, target: &Target, sgprs: Sgprs) -> Option<(u64, bool, bool)> {
    if !hardware::allocates_sgprs(target) {
        return Some((sgprs.used, true, true));
    }
    let allocated = (blocks + 1) * hardware::SGPR_ENCODING_GRANULE;
    let has_fixed_count = target.has(Feature::SgprInitBug);
    if has_fixed_count && allocated != hardware::SGPRS_WITH_INIT_BUG {
        return None;
    }
    let has_blocks = |total: u64| total.max(1).next_multiple_of(hardware::SGPR_ENCODING_GRANULE) == allocated;
    let xnack = target.has(Feature::XnackSupport) && sgprs.xnack != Some(false);
    let totals = sgprs.stated.filter(|&stated| has_blocks(stated)).into_iter().chain([allocated]);
    let choices = totals.flat_map(|total| {
        [(true, true), (true, false), (false, false)].into_iter().filter_map(move |(vcc, scratch)| {
            let extra =
                hardware::extra_sgprs(target, vcc, scratch || hardware::always_reserves_flat_scratch(target), xnack);
            let most =
                hardware::max_sgprs(target)? - if hardware::has_extra_sgprs_among_numbered(target) { extra } else { 0 };
            let numbered = total.checked_sub(extra)?.min(most);
            has_blocks(numbered + extra).then_some((numbered, vcc, scratch))
        })
    });
    // If the code names more than any choice leaves, it does overrun its allocation, and the check will say so.
    choices.clone().find(|choice| choice.0 >= sgprs.used).or(choices.max())
}
