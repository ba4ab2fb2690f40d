//! How many waves of a kernel fit on one SIMD, and what keeps more from fitting.

use std::ops::RangeInclusive;

use amdgcn_isa::launch::LARGEST_WORKGROUP;
use amdgcn_isa::{Target, hardware};

/// Something that keeps another wave off the SIMD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// One more wave fits if no more than `goal` are allocated. AGPRs count where they share the allocation.
    Vgprs { allocated: u32, goal: u32 },
    /// Both figures include `vcc` and the other reserved SGPRs.
    Sgprs { allocated: u32, goal: u32 },
    /// In bytes a workgroup.
    Lds { allocated: u32, goal: u32 },
    /// Another whole workgroup finds no wave slots or no barrier.
    WorkgroupSize,
}

impl Limit {
    pub fn name(self) -> &'static str {
        match self {
            Limit::Vgprs { .. } => "vgprs",
            Limit::Sgprs { .. } => "sgprs",
            Limit::Lds { .. } => "lds",
            Limit::WorkgroupSize => "workgroup_size",
        }
    }
}

/// What each wave and workgroup of a kernel is given.
#[derive(Clone, Debug)]
pub(super) struct Demand {
    pub(super) vgprs: u32,
    pub(super) sgprs: u32,
    pub(super) lds_bytes: u32,
    pub(super) wave_size: u8,
    pub(super) wgp_mode: bool,
    /// The sizes that it may be launched with. The largest counts, or the best if the smallest does better.
    pub(super) workgroup_sizes: RangeInclusive<u32>,
}

impl Demand {
    pub(super) fn waves(&self, target: &Target) -> u32 {
        self.by_vgprs(target, self.vgprs)
            .min(hardware::waves_by_sgprs(target, self.sgprs))
            .min(self.by_lds(target, self.lds_bytes))
    }

    /// All that must change for one more wave; nothing where the SIMD is full.
    pub(super) fn limits(&self, target: &Target) -> Vec<Limit> {
        let waves = self.waves(target);
        if waves == hardware::max_waves_per_simd(target) {
            return Vec::new();
        }
        if self.by_lds(target, 0) == waves {
            return vec![Limit::WorkgroupSize];
        }
        let (vgprs, sgprs, lds) = (self.vgprs, self.sgprs, self.lds_bytes);
        let limits = [
            goal(vgprs, |count| self.by_vgprs(target, count) > waves)
                .map(|goal| Limit::Vgprs { allocated: vgprs, goal }),
            goal(sgprs, |count| hardware::waves_by_sgprs(target, count) > waves)
                .map(|goal| Limit::Sgprs { allocated: sgprs, goal }),
            goal(lds, |bytes| self.by_lds(target, bytes) > waves).map(|goal| Limit::Lds { allocated: lds, goal }),
        ];
        limits.into_iter().flatten().collect()
    }

    fn by_vgprs(&self, target: &Target, vgprs: u32) -> u32 {
        hardware::waves_by_vgprs(target, self.wave_size, vgprs)
    }

    /// A workgroup gets whole granules of LDS. LLVM leaves that out, so its comments can promise a wave too many.
    fn by_lds(&self, target: &Target, bytes: u32) -> u32 {
        let unit = hardware::compute_unit(target, self.wgp_mode);
        let max_waves = hardware::max_waves_per_simd(target);
        let groups_in_lds = (unit.lds_bytes / unit.lds_granule).checked_div(bytes.div_ceil(unit.lds_granule));
        let waves_of = |size: &u32| (*size).clamp(1, LARGEST_WORKGROUP).div_ceil(self.wave_size.into());
        let resident = |group_waves: u32| {
            let barriers = if group_waves == 1 { u32::MAX } else { unit.barriers };
            let groups = (max_waves * unit.simds / group_waves).min(barriers).min(groups_in_lds.unwrap_or(u32::MAX));
            groups * group_waves
        };
        let (smallest, largest) = (waves_of(self.workgroup_sizes.start()), waves_of(self.workgroup_sizes.end()));
        let first = if resident(largest) >= resident(smallest) { largest } else { smallest };
        (first..=largest).map(resident).max().unwrap_or(1).div_ceil(unit.simds).clamp(1, max_waves)
    }
}

/// The largest amount that `fits`, unless `amount` itself does. Zero must fit.
fn goal(amount: u32, fits: impl Fn(u32) -> bool) -> Option<u32> {
    if fits(amount) {
        return None;
    }
    let (mut fitting, mut too_much) = (0, amount);
    while too_much - fitting > 1 {
        let middle = fitting.midpoint(too_much);
        *if fits(middle) { &mut fitting } else { &mut too_much } = middle;
    }
    Some(fitting)
}

#[cfg(test)]
mod tests {
    use amdgcn_isa::Processor;

    use super::*;

    #[test]
    fn lds_is_allocated_in_whole_granules() {
        let waves_and_limits = |processor: &str, lds_bytes: u32| {
            let target = Target::new(Processor::from_name(processor).unwrap());
            let demand =
                Demand { vgprs: 8, sgprs: 8, lds_bytes, wave_size: 64, wgp_mode: false, workgroup_sizes: 256..=256 };
            (demand.waves(&target), demand.limits(&target))
        };
        // Five times 32 KiB fill gfx950's LDS exactly, but each takes 26 of its 128 granules.
        assert_eq!(waves_and_limits("gfx950", 32768), (4, vec![Limit::Lds { allocated: 32768, goal: 32000 }]));
        assert_eq!(waves_and_limits("gfx950", 32000).0, 5);
        assert_eq!(waves_and_limits("gfx942", 21600), (2, vec![Limit::Lds { allocated: 21600, goal: 21504 }]));
    }
}
