//! What an instruction asks of a compute unit. Registers play no part: on CDNA, the code itself keeps dependent
//! instructions apart, with waits and `s_nop`.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub work: Work,
    /// The instruction crosses into a line of the instruction buffer that has not yet been fetched, unless its wave has
    /// just stalled.
    pub is_fetched_late: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    Scalar,
    Vector(VectorWork),
    Matrix {
        cycles: u32,
        /// A scaled product is two instructions: the first loads the scales.
        is_scaled: bool,
        /// Products of f32 and f64 run on the VALU's own multipliers.
        occupies_valu: bool,
    },
    Lds(LdsWork),
    Memory(MemoryWork),
    ScalarLoad,
    /// Until no more than these numbers of operations are in flight. `u8::MAX` is no limit.
    Wait {
        vmcnt: u8,
        lgkmcnt: u8,
    },
    Barrier,
    SetPriority(u8),
    Branch {
        is_conditional: bool,
        is_taken: bool,
    },
    /// `s_nop`, and whatever else takes only the wave's own time.
    Pause {
        cycles: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorWork {
    pub cycles: u32,
    /// It writes an SGPR, `vcc` or `exec`.
    pub writes_scalar: bool,
    /// Packed f32, f64 and dot products need multipliers that a matrix product is using.
    pub waits_for_matrix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LdsWork {
    /// The VGPRs that it sends to LDS, with the address.
    pub sent_registers: u32,
    pub returned_registers: u32,
    /// How long the banks are busy, with the conflicts.
    pub bank_cycles: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryWork {
    /// For the whole wave.
    pub bytes: u32,
    /// Whole cache lines are moved, so scattered addresses move more than `bytes`.
    pub moved_bytes: u32,
    pub locality: Locality,
}

/// What the instruction shows of where its data lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Locality {
    Unknown,
    /// It reads scratch memory, which its own wave has written.
    Reloaded,
    /// It is marked as non-temporal, as data are that no other wave reads.
    Streamed,
}

/// Why a wave could not issue its next instruction. A number is an index into the round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// A wait, for this access to memory.
    Memory(usize),
    /// A wait, for this access to LDS.
    Lds(usize),
    Barrier,
    MatrixUnit,
    /// Another wave has the VALU, or an instruction of several passes.
    Valu,
    /// Another wave of the SIMD issues an instruction of the same kind.
    IssuePort,
    LdsQueue,
    MemoryQueue,
    /// The result of this instruction is still on its way.
    Result(usize),
    /// Instructions are being fetched, as after a taken branch.
    Fetch,
}

/// A part of a compute unit that can be the limit of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    MatrixUnit,
    Valu,
    Salu,
    Lds,
    Memory,
}
