//! The limits on a kernel's resources that make `stats` fail.

use amdgcn_flow::KernelResources;

#[derive(clap::Args)]
#[command(next_help_heading = "Budgets, which fail the run")]
pub(crate) struct Budget {
    /// The most VGPRs and AGPRs together that a kernel may use
    #[arg(long, value_name = "N")]
    max_vgprs: Option<u32>,
    /// The most SGPRs
    #[arg(long, value_name = "N")]
    max_sgprs: Option<u32>,
    /// The most bytes of LDS
    #[arg(long, value_name = "BYTES")]
    max_lds: Option<u32>,
    /// The most bytes of scratch for each lane
    #[arg(long, value_name = "BYTES")]
    max_scratch: Option<u32>,
    /// The most spilled registers, as the metadata counts them
    #[arg(long, value_name = "N")]
    max_spills: Option<u32>,
    /// The fewest waves for each SIMD
    #[arg(long, value_name = "N")]
    min_waves: Option<u32>,
}

impl Budget {
    /// A phrase for each limit that the kernel breaks. A figure that is not known counts as breaking its limit.
    pub(super) fn overruns(&self, kernel: &KernelResources) -> Vec<String> {
        let spills = kernel.vgpr_spills.unwrap_or(0).saturating_add(kernel.sgpr_spills.unwrap_or(0));
        let limits = [
            ("max-vgprs", self.max_vgprs, Some(kernel.vgprs + kernel.agprs)),
            ("max-sgprs", self.max_sgprs, Some(kernel.sgprs)),
            ("max-lds", self.max_lds, kernel.lds_bytes),
            ("max-scratch", self.max_scratch, kernel.scratch_bytes),
            ("max-spills", self.max_spills, Some(spills)),
        ];
        let maxima = limits.map(|(flag, limit, figure)| (flag, limit, figure, figure <= limit));
        let minimum = ("min-waves", self.min_waves, kernel.waves_per_simd, kernel.waves_per_simd >= self.min_waves);
        let overrun = |(flag, limit, figure, is_kept): (&str, Option<u32>, Option<u32>, bool)| match (limit?, figure) {
            (limit, None) => Some(format!("cannot be held to --{flag} {limit}: the figure is not known")),
            (limit, Some(figure)) => (!is_kept).then(|| format!("breaks --{flag} {limit} with {figure}")),
        };
        maxima.into_iter().chain([minimum]).filter_map(overrun).collect()
    }
}
