//! What an instruction is called on other targets, and what stands in for one that is gone.

use self::Difference::*;
use crate::tables::{MNEMONICS, Mnemonic, SPELLINGS};
use crate::{Feature, ProcessorSet, Target, processors_with};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

/// One operation's names that llvm-mc does not link with an alias, each with the generations in which it means that.
#[rustfmt::skip]
const SAME_OPERATION: [&[(&str, RangeInclusive<u8>)]; 21] = [
    &[("v_add_i32", 6..=7), ("v_add_u32", 8..=8), ("v_add_co_u32", 9..=12)],
    &[("v_sub_i32", 6..=7), ("v_sub_u32", 8..=8), ("v_sub_co_u32", 9..=12)],
    &[("v_subrev_i32", 6..=7), ("v_subrev_u32", 8..=8), ("v_subrev_co_u32", 9..=12)],
    &[("v_addc_u32", 6..=8), ("v_addc_co_u32", 9..=9), ("v_add_co_ci_u32", 10..=12)],
    &[("v_subb_u32", 6..=8), ("v_subb_co_u32", 9..=9), ("v_sub_co_ci_u32", 10..=12)],
    &[("v_subbrev_u32", 6..=8), ("v_subbrev_co_u32", 9..=9), ("v_subrev_co_ci_u32", 10..=12)],
    &[("v_add_u32", 9..=9), ("v_add_nc_u32", 10..=12)],
    &[("v_sub_u32", 9..=9), ("v_sub_nc_u32", 10..=12)],
    &[("v_subrev_u32", 9..=9), ("v_subrev_nc_u32", 10..=12)],
    &[("v_add_i32", 9..=9), ("v_add_nc_i32", 10..=12)],
    &[("v_sub_i32", 9..=9), ("v_sub_nc_i32", 10..=12)],
    &[("v_add_u16", 8..=9), ("v_add_nc_u16", 10..=12)],
    &[("v_sub_u16", 8..=9), ("v_sub_nc_u16", 10..=12)],
    &[("v_add_i16", 9..=9), ("v_add_nc_i16", 10..=12)],
    &[("v_sub_i16", 9..=9), ("v_sub_nc_i16", 10..=12)],
    &[("v_mul_lo_i32", 6..=10), ("v_mul_lo_u32", 6..=12)],
    &[("v_dual_max_f32", 11..=11), ("v_dual_max_num_f32", 12..=12)],
    &[("v_dual_min_f32", 11..=11), ("v_dual_min_num_f32", 12..=12)],
    &[("v_mad_f16", 8..=8), ("v_mad_legacy_f16", 9..=9)],
    &[("v_fma_f16", 8..=8), ("v_fma_legacy_f16", 9..=9)],
    &[("v_div_fixup_f16", 8..=8), ("v_div_fixup_legacy_f16", 9..=9)],
];

/// A part of a name, its counterpart, and how they differ. Each row works in both directions.
#[rustfmt::skip]
const COUNTERPARTS: [(&str, &str, Difference); 29] = [
    ("v_mac_", "v_fmac_", Rounding),
    ("v_mad_", "v_fma_", Rounding),
    ("v_madak_", "v_fmaak_", Rounding),
    ("v_madmk_", "v_fmamk_", Rounding),
    ("v_mac_legacy", "v_fmac_dx9_zero", Rounding),
    ("v_lshl_", "v_lshlrev_", SwappedSources),
    ("v_lshr_", "v_lshrrev_", SwappedSources),
    ("v_ashr_", "v_ashrrev_", SwappedSources),
    ("ds_cmpst_", "ds_cmpstore_", SwappedData),
    ("_legacy_", "_", Other("which treats special values or the unused half differently")),
    ("v_rcp_clamp_", "v_rcp_", INFINITIES),
    ("v_rsq_clamp_", "v_rsq_", INFINITIES),
    ("v_log_clamp_", "v_log_", INFINITIES),
    ("global_", "flat_", Other("which differs in its address: only `global_` takes `off` or a scalar base")),
    ("s_cmpk_", "s_cmp_", ShortConstant),
    ("v_dot4c_", "v_dot4_", Accumulator),
    ("v_dot2c_", "v_dot2_", Accumulator),
    ("v_dot2acc_", "v_dot2_", Accumulator),
    ("s_barrier", "s_barrier_signal", Other("as gfx12 splits a barrier into `s_barrier_signal -1` and `s_barrier_wait -1`")),
    ("s_memtime", "s_sendmsg_rtn_b64", Other("as from gfx11 the time is a message, `MSG_RTN_GET_REALTIME`")),
    ("s_memrealtime", "s_sendmsg_rtn_b64", Other("as from gfx11 the time is a message, `MSG_RTN_GET_REALTIME`")),
    ("buffer_wbinvl1", "buffer_gl0_inv", CACHES),
    ("buffer_wbinvl1_vol", "buffer_gl0_inv", CACHES),
    ("buffer_wbinvl1", "buffer_inv", CACHES),
    ("buffer_wbinvl1_vol", "buffer_inv", CACHES),
    ("buffer_invl2", "buffer_inv", CACHES),
    ("buffer_gl0_inv", "global_inv", CACHES),
    ("buffer_gl1_inv", "global_inv", CACHES),
    ("buffer_wbl2", "global_wb", CACHES),
];
const INFINITIES: Difference = Other("which does not clamp infinities");
const CACHES: Difference = Other("for its own cache hierarchy");

/// How an instruction differs from one that does nearly the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Difference {
    Rounding,
    SwappedSources,
    SwappedData,
    Accumulator,
    ShortConstant,
    Other(&'static str),
}

impl Difference {
    /// The clause that describes the difference. A message puts it after the other instruction's name and a comma.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Rounding => "which rounds differently",
            SwappedSources => "which takes its sources in the other order",
            SwappedData => "which takes the two data operands in the other order",
            Accumulator => "which differs in whether the accumulator is an operand",
            ShortConstant => "which differs in the size of the constant",
            Other(words) => words,
        }
    }
}

/// Each split counter's wait, and the counter of `s_waitcnt` that covered it; `vscnt` has an instruction of its own.
pub(super) const SPLIT_COUNTERS: [(&str, &str); 7] = [
    ("s_wait_loadcnt", "vmcnt"),
    ("s_wait_samplecnt", "vmcnt"),
    ("s_wait_bvhcnt", "vmcnt"),
    ("s_wait_expcnt", "expcnt"),
    ("s_wait_dscnt", "lgkmcnt"),
    ("s_wait_kmcnt", "lgkmcnt"),
    ("s_wait_storecnt", "vscnt"),
];

fn mnemonic_named(name: &str) -> Option<&'static Mnemonic> {
    Some(&MNEMONICS[usize::from(SPELLINGS.get(name)?.own?)])
}

/// The processors on which the mnemonic is the printed name, and not just another spelling.
fn own_processors(mnemonic: &'static Mnemonic) -> ProcessorSet {
    let own = mnemonic.forms().filter(|form| form.mnemonic() == mnemonic);
    own.fold(ProcessorSet::default(), |all, form| all | form.processors())
}

/// Pairs of names that llvm-mc takes for one instruction on some target.
static ALIASES: LazyLock<BTreeSet<(&str, &str)>> = LazyLock::new(|| {
    let by_alias = SPELLINGS.entries().flat_map(|(name, spelling)| {
        spelling.aliases.iter().map(move |(_, index)| (*name, MNEMONICS[usize::from(*index)].name))
    });
    let by_form =
        MNEMONICS.iter().flat_map(|mnemonic| mnemonic.forms().map(|form| (mnemonic.name, form.mnemonic().name)));
    by_alias.chain(by_form).filter(|(old, new)| old != new).flat_map(|(old, new)| [(old, new), (new, old)]).collect()
});

/// The same operation's other names, each with the processors that use it.
pub fn names_elsewhere(mnemonic: &str) -> Vec<(&'static str, ProcessorSet)> {
    let groups = SAME_OPERATION.iter().filter(|group| group.iter().any(|(name, _)| *name == mnemonic));
    let mut names: Vec<(&'static str, RangeInclusive<u8>)> = groups.flat_map(|group| group.iter().cloned()).collect();
    // The groups are complete, and an alias such as `v_add_u32` would join two of them.
    if names.is_empty() {
        names.extend(SPELLINGS.get_key(mnemonic).map(|name| (*name, 0..=u8::MAX)));
        let mut next = 0;
        while let Some(&(name, _)) = names.get(next) {
            for &(_, other) in ALIASES.range((name, "")..).take_while(|(from, _)| *from == name) {
                if names.iter().all(|(known, _)| *known != other) {
                    names.push((other, 0..=u8::MAX));
                }
            }
            next += 1;
        }
    }
    let with_processors = names.into_iter().filter(|(name, _)| *name != mnemonic).filter_map(|(name, generations)| {
        let processors = own_processors(mnemonic_named(name)?).iter();
        Some((
            name,
            processors.filter(|processor| generations.contains(&processor.generation())).collect::<ProcessorSet>(),
        ))
    });
    with_processors.filter(|(_, processors)| !processors.is_empty()).collect()
}

/// How an instruction of other targets would differ if it only took its name on `target`. An alias of llvm-mc says that
/// two names are one opcode, and not that they compute the same. The clause is one such as [`Difference::words`] gives.
pub(crate) fn difference_once_renamed(mnemonic: &str, target: &Target) -> Option<&'static str> {
    let has = |part: &str| mnemonic.contains(part);
    let is_16_bit_sum = ["v_add_u16", "v_sub_u16", "v_add_nc_u16", "v_sub_nc_u16"].contains(&mnemonic);
    let is_scalar_load = mnemonic.starts_with("s_load_") || mnemonic.starts_with("s_buffer_load_");
    if has("_i32_iu") {
        Some("whose factors are always signed")
    } else if has("_num_") || mnemonic.starts_with("v_dual_max") || mnemonic.starts_with("v_dual_min") {
        Some("which treats a signalling NaN differently")
    } else if mnemonic.starts_with("tbuffer_") {
        Some("whose formats have other numbers")
    } else if is_16_bit_sum || has("load") && has("_d16") && target.has(Feature::SrameccSupport) {
        Some("which treats the other half of its register differently")
    } else if mnemonic.starts_with("v_cmpx_") && target.generation() < 10 {
        Some("which writes its result to a second mask besides `exec`")
    } else if is_scalar_load && target.generation() < 8 {
        Some("whose constant offset counts dwords, not bytes")
    } else {
        None
    }
}

/// What `to` calls the operation that `from` calls `mnemonic`. Some names have gone from one operation to another.
pub(crate) fn name_on(mnemonic: &'static str, from: &Target, to: &Target) -> Option<&'static str> {
    let group_on = |target: &Target| {
        let means_it = |(name, generations): &(&str, RangeInclusive<u8>)| {
            *name == mnemonic && generations.contains(&target.generation())
        };
        SAME_OPERATION.iter().find(|group| group.iter().any(means_it))
    };
    let is_there = |name: &&str| processors_with(name).contains(to.processor());
    if let Some(group) = group_on(from) {
        let there = group.iter().rfind(|(_, generations)| generations.contains(&to.generation()));
        return there.map(|(name, _)| *name);
    }
    let is_own = mnemonic_named(mnemonic).is_none_or(|own| own_processors(own).contains(to.processor()));
    let is_listed = SAME_OPERATION.iter().flat_map(|group| group.iter()).any(|(name, _)| *name == mnemonic);
    let others = if is_own || is_listed { Vec::new() } else { names_elsewhere(mnemonic) };
    let renamed = others.into_iter().find(|(_, processors)| processors.contains(to.processor())).map(|(name, _)| name);
    renamed.or(Some(mnemonic).filter(is_there).filter(|_| group_on(to).is_none()))
}

/// Instructions that do nearly the same, with how they differ.
pub(crate) fn counterparts(mnemonic: &str) -> impl Iterator<Item = (&'static Mnemonic, Difference)> {
    let both_ways = COUNTERPARTS.into_iter().flat_map(|(old, new, note)| [(old, new, note), (new, old, note)]);
    let replaced = both_ways.filter(|(from, ..)| *from != "_" && mnemonic.contains(from));
    replaced.filter_map(|(from, to, note)| Some((mnemonic_named(&mnemonic.replacen(from, to, 1))?, note)))
}
