//! The flags that say what the model of a loop assumes.

use amdgcn_ide::performance::{Assumptions, MemoryAssumptions};
use clap::value_parser;

#[derive(clap::Args)]
#[command(next_help_heading = "Model of gfx942 and gfx950")]
pub(crate) struct ModelFlags {
    /// The waves that share a SIMD [default: as many as the kernel's descriptor allows]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..=8))]
    waves_per_simd: Option<u32>,
    /// The time from a load to its data, when memory is not busy with others
    #[arg(
        long,
        value_name = "CYCLES",
        default_value_t = MemoryAssumptions::default().latency,
        value_parser = value_parser!(u32).range(..=i64::from(MemoryAssumptions::LONGEST_LATENCY))
    )]
    memory_latency: u32,
    /// What memory gives one compute unit in a cycle
    #[arg(
        long,
        value_name = "BYTES",
        default_value_t = MemoryAssumptions::default().bytes_per_cycle,
        value_parser = value_parser!(u32).range(1..=i64::from(MemoryAssumptions::MOST_BYTES_PER_CYCLE))
    )]
    memory_bandwidth: u32,
}

impl ModelFlags {
    pub(super) fn assumptions(&self) -> Assumptions {
        let memory = MemoryAssumptions { latency: self.memory_latency, bytes_per_cycle: self.memory_bandwidth };
        Assumptions { waves_per_simd: self.waves_per_simd, memory }
    }
}
