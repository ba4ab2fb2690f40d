//! The registers, LDS and wave slots that each kernel takes.

mod occupancy;
mod usage;

use amdgcn_assembler::kernel::Kernel;
use amdgcn_assembler::wording::{count, list};
use amdgcn_assembler::{Origin, Program};
use amdgcn_isa::{Feature, Target};
use amdgcn_isa::{hardware, launch::LARGEST_WORKGROUP};

use crate::Graph;
use occupancy::Demand;
pub use occupancy::Limit;
pub use usage::{Highest, KernelCode, Usage};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelResources {
    pub name: String,
    /// `None` if the code is in another file.
    pub label: Option<Origin>,
    /// The directive that opens the descriptor.
    pub descriptor: Origin,
    /// One more than the highest that the kernel and the functions that it calls use.
    pub vgprs: u32,
    pub agprs: u32,
    /// Without `vcc` and the other reserved ones.
    pub sgprs: u32,
    pub lds_bytes: Option<u32>,
    /// For each lane.
    pub scratch_bytes: Option<u32>,
    /// As the metadata counts them.
    pub vgpr_spills: Option<u32>,
    pub sgpr_spills: Option<u32>,
    /// From the label to the end of the last instruction, without called functions.
    pub code_bytes: u32,
    /// From what the descriptor allocates, which may be more than the code uses.
    pub waves_per_simd: Option<u32>,
    pub max_waves_per_simd: u32,
    pub wave_size: u8,
    /// All of these must give way for one more wave.
    pub limits: Vec<Limit>,
    /// False where some instruction or register is not known, so that the counts are lower bounds.
    pub complete: bool,
    /// What the code needs of the vector allocation.
    needed_vgprs: u32,
    items: std::ops::Range<u32>,
}

impl Graph {
    pub fn resources(&self, program: &Program, kernel: &Kernel) -> KernelResources {
        KernelResources::of(kernel, &self.code_of(program, kernel), program.target())
    }
}

impl KernelResources {
    fn of(kernel: &Kernel, code: &KernelCode, target: &Target) -> KernelResources {
        let (declared, usage) = (&kernel.declared, code.usage());
        let workgroup_sizes = kernel.metadata.as_ref().and_then(|entry| entry.kernel().workgroup_sizes());
        let needed_vgprs = usage.vector_allocation(0, target) as u32;
        let demand = (|| {
            let sgprs =
                if target.has(Feature::SgprInitBug) { hardware::SGPRS_WITH_INIT_BUG as u32 } else { declared.sgprs? };
            Some(Demand {
                vgprs: declared.vgprs?.max(needed_vgprs),
                sgprs: sgprs.max(usage.sgprs.count),
                lds_bytes: declared.lds_bytes?,
                wave_size: declared.wave_size,
                wgp_mode: declared.wgp_mode,
                workgroup_sizes: workgroup_sizes.unwrap_or(1..=LARGEST_WORKGROUP),
            })
        })();
        KernelResources {
            name: kernel.name.clone(),
            label: kernel.label,
            descriptor: kernel.header,
            vgprs: usage.vgprs.count,
            agprs: usage.agprs.count,
            sgprs: usage.sgprs.count,
            lds_bytes: declared.lds_bytes,
            scratch_bytes: declared.scratch_bytes,
            vgpr_spills: kernel.metadata.as_ref().and_then(|entry| entry.kernel().vgpr_spills),
            sgpr_spills: kernel.metadata.as_ref().and_then(|entry| entry.kernel().sgpr_spills),
            code_bytes: code.end().zip(kernel.start).map_or(0, |(end, start)| end.saturating_sub(start.offset)),
            waves_per_simd: demand.as_ref().map(|demand| demand.waves(target)),
            max_waves_per_simd: hardware::max_waves_per_simd(target),
            wave_size: declared.wave_size,
            limits: demand.map(|demand| demand.limits(target)).unwrap_or_default(),
            complete: code.is_complete(),
            needed_vgprs,
            items: code.own_items(),
        }
    }

    /// The kernel's own code, as indices into the items.
    pub fn items(&self) -> std::ops::Range<u32> {
        self.items.clone()
    }

    /// One line of plain text.
    pub fn summary(&self) -> String {
        let parts = [
            Some(format!("{}{}", if self.complete { "" } else { "at least " }, count(self.vgprs, "VGPR"))),
            (self.agprs > 0).then(|| count(self.agprs, "AGPR")),
            Some(count(self.sgprs, "SGPR")),
            self.lds_bytes.map(|bytes| format!("{} of LDS", count(bytes, "byte"))),
            self.scratch_bytes.filter(|&bytes| bytes > 0).map(|bytes| format!("{} of scratch", count(bytes, "byte"))),
            self.vgpr_spills.filter(|&spills| spills > 0).map(|spills| count(spills, "spilled VGPR")),
            self.sgpr_spills.filter(|&spills| spills > 0).map(|spills| count(spills, "spilled SGPR")),
            Some(format!("{} of code", count(self.code_bytes, "byte"))),
            self.waves_per_simd.map(|waves| format!("{waves} of {} waves per SIMD", self.max_waves_per_simd)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// Sentences of plain text: what limits the waves, and what would gain more.
    pub fn explanation(&self) -> Vec<String> {
        let Some(waves) = self.waves_per_simd else {
            return vec!["The waves per SIMD are not known, because a field of the descriptor is not.".into()];
        };
        let mut sentences = Vec::new();
        let (mut causes, mut savings) = (Vec::new(), Vec::new());
        for &limit in &self.limits {
            let (cause, unit, of, allocated, goal) = match limit {
                Limit::Vgprs { allocated, goal } if self.agprs > 0 => {
                    ("VGPRs and AGPRs", "vector register", "", allocated, goal)
                }
                Limit::Vgprs { allocated, goal } => ("VGPRs", "VGPR", "", allocated, goal),
                Limit::Sgprs { allocated, goal } => ("SGPRs", "SGPR", "", allocated, goal),
                Limit::Lds { allocated, goal } => ("LDS", "byte", " of LDS", allocated, goal),
                Limit::WorkgroupSize => {
                    return vec!["Limited by the workgroup size: no further whole workgroup fits.".into()];
                }
            };
            causes.push(cause.to_owned());
            savings.push(format!("{}{of} fewer ({goal} instead of {allocated})", count(allocated - goal, unit)));
            if matches!(limit, Limit::Vgprs { .. }) && self.complete && self.needed_vgprs <= goal {
                sentences.push(format!(
                    "The descriptor allocates {allocated} vector registers, and the code needs {}.",
                    self.needed_vgprs
                ));
            }
        }
        if causes.is_empty() {
            return vec![format!("{waves} waves is the most that a SIMD holds.")];
        }
        let gain = format!("{} would make room for another wave.", list(savings, "and"));
        sentences.splice(0..0, [format!("Limited by {}.", list(causes, "and")), gain]);
        sentences
    }
}
