//! The model's figures, in cycles unless a name says otherwise. `docs/timing.md` lists the sources in full.
//!
//! "Traces" are the public rocprofv3 traces of an MI325X and an MI350 that the manual names. A figure taken from them is
//! the usual distance between two instructions, and recurs in every traced kernel that has such a pair.

use amdgcn_isa::semantics::Counter;
use amdgcn_isa::{Feature, Target};

pub const SIMDS: usize = 4;
/// The SIMDs take turns, so a wave issues at most one instruction in this time.
pub const ISSUE_CYCLES: u32 = 4;
/// From a VALU instruction to its wave's next access to LDS or memory, related or not (traces).
pub(crate) const VALU_TO_MEMORY: u32 = 12;
/// From a VALU instruction that writes a scalar register to its wave's next scalar instruction, related or not (traces).
pub(crate) const VALU_TO_SALU: u32 = 20;
/// From a scalar instruction to a conditional branch (traces).
pub(crate) const SALU_TO_BRANCH: u32 = 8;
/// From a branch that is taken to the instruction at its target (traces).
pub(crate) const TAKEN_BRANCH: u32 = 20;
/// From the arrival of a workgroup's last wave at a barrier to the next instruction of each (traces).
pub(crate) const BARRIER_RELEASE: u32 = 12;
/// Instructions are fetched this many bytes at a time. So a run of 8-byte instructions that lie across these lines
/// loses one turn in five (pyhip's microbenchmarks, and traces).
pub(crate) const FETCH_BYTES: u32 = 32;
/// This many 8-byte instructions, issued without a gap, use up a line before the next has come.
pub(crate) const RUN_THAT_OUTPACES_FETCH: u32 = FETCH_BYTES / 8 - 1;

/// One VGPR of a whole wave.
pub(crate) const REGISTER_BYTES: u32 = 256;
/// The accesses to LDS that a pair of SIMDs can have queued (AMD's Gluon tutorials).
pub(crate) const LDS_QUEUE: usize = 8;
/// How long an access keeps its place in that queue after it was served. With this, a wait after a burst of reads
/// ends 92 cycles after the last, as it does in traces.
pub(crate) const LDS_QUEUE_HOLD: u32 = 16;
/// From the end of an access's service to the end of its wait. With its service and the wait's own turn, a lone read
/// takes 52 to 64 cycles (pyhip's microbenchmarks, and traces).
pub(crate) const LDS_LATENCY: u32 = 44;
/// The banks serve at most half of a wave in one cycle.
pub(crate) const LEAST_BANK_CYCLES: u32 = 2;

/// The accesses to memory that can wait for the address unit before the next one stalls (AMD's Gluon tutorials).
pub(crate) const MEMORY_QUEUE: usize = 12;
/// The first-level cache keeps room for each access until it finishes, and has this size (AMD's Gluon tutorials).
pub(crate) const BYTES_IN_FLIGHT: u32 = 32 * 1024;
/// What the address unit takes in one cycle (traces: with a full queue, a 16-byte load issues every 16 cycles).
pub(crate) const ADDRESS_BYTES: u32 = 64;
/// A hit in L2 (gpu-benches' pointer chase on an MI300X, and reloads of spills in traces).
pub(crate) const L2_LATENCY: u32 = 213;
/// Each chiplet has its own L2 (AMD's specifications).
const L2_BYTES: u32 = 4 << 20;
/// How much longer HBM takes than the Infinity Cache (gpu-benches' pointer chase on an MI300X).
pub(crate) const STREAMING_DELAY: u32 = 876 - 455;
/// A scalar load in a loop is taken to hit its cache, which answers about as fast as LDS. No trace confirms this.
pub(crate) const SCALAR_LATENCY: u32 = LDS_LATENCY;

/// What the code does not show: how soon and how fast memory answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryAssumptions {
    pub latency: u32,
    /// For the whole compute unit.
    pub bytes_per_cycle: u32,
}

impl MemoryAssumptions {
    /// Greater figures describe no GPU, and would overflow the clock.
    pub const LONGEST_LATENCY: u32 = 10_000;
    /// The address unit takes no more.
    pub const MOST_BYTES_PER_CYCLE: u32 = ADDRESS_BYTES;

    pub fn within_limits(self) -> MemoryAssumptions {
        MemoryAssumptions {
            latency: self.latency.min(MemoryAssumptions::LONGEST_LATENCY),
            bytes_per_cycle: self.bytes_per_cycle.clamp(1, MemoryAssumptions::MOST_BYTES_PER_CYCLE),
        }
    }
}

impl Default for MemoryAssumptions {
    /// A busy GPU whose data mostly miss L2. The latency is the low end of what pyhip measured for buffer loads. The
    /// rate lies under the 32 that it measured, and is the one figure that was chosen by its error, over all the loops
    /// that the model was tuned on.
    fn default() -> MemoryAssumptions {
        MemoryAssumptions { latency: 500, bytes_per_cycle: 24 }
    }
}

/// The figures that differ between GPUs, or that the user sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rates {
    /// How long a matrix product keeps other instructions off the VALU (AMD's matrix calculator, and traces).
    pub(crate) matrix_issue: u32,
    /// What the bus between LDS and a pair of SIMDs carries each way in a cycle (pyhip, and AMD's Gluon tutorials).
    pub(crate) lds_bus_bytes: u32,
    /// One compute unit's share of its chiplet's L2.
    pub(crate) l2_bytes: u32,
    /// The most that `vmcnt` and `lgkmcnt` count. A wave stalls before it would raise one further.
    pub(crate) most_vmcnt: usize,
    pub(crate) most_lgkmcnt: usize,
    pub(crate) memory: MemoryAssumptions,
}

impl Rates {
    /// `None` for a target that no public trace can check the model on.
    pub fn of(target: &Target, memory: MemoryAssumptions) -> Option<Rates> {
        let (matrix_issue, lds_bus_bytes, units_per_chiplet) =
            if target.has(Feature::Gfx950Insts) { (8, 128, 32) } else { (4, 64, 38) };
        target.has(Feature::Gfx940Insts).then(|| Rates {
            matrix_issue,
            lds_bus_bytes,
            l2_bytes: L2_BYTES / units_per_chiplet,
            most_vmcnt: Counter::Load.capacity(target).into(),
            most_lgkmcnt: Counter::Ds.capacity(target).into(),
            memory: memory.within_limits(),
        })
    }
}
