//! What a run finds, as plain values. The caller words them and places them on lines.

use amdgcn_isa::Register;
use amdgcn_isa::semantics::Counter;

/// One wave of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WaveId {
    /// [`crate::Launch::workgroup_id`] gives its coordinates.
    pub workgroup: u32,
    pub wave: u32,
}

/// One instruction, as one wave ran it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Actor {
    /// The instruction's offset in the image.
    pub instruction: u32,
    pub wave: WaveId,
    /// `None` where the wave acts as a whole.
    pub lane: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// One of the launch's buffers.
    Buffer(usize),
    Arguments,
    /// The dispatch packet, and the queue that follows it.
    Packet,
    Image,
    /// That of the actor's workgroup.
    Lds,
    /// That of the actor's lane.
    Scratch,
    /// The address is near no region, and the offset is the address itself.
    Unmapped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub region: Region,
    /// It is negative before the region's start.
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub actor: Actor,
    pub fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The access reaches outside its region, which has `size` bytes. A load gives zeros, and a store is dropped.
    OutOfBounds {
        place: Place,
        kind: AccessKind,
        bytes: u32,
        size: u64,
    },
    Misaligned {
        place: Place,
        kind: AccessKind,
        alignment: u32,
    },
    /// Another wave has touched the same bytes, one of the two writes, and nothing orders them.
    Race {
        place: Place,
        kind: AccessKind,
        other: Actor,
        other_kind: AccessKind,
        cause: RaceCause,
    },
    /// The load at the offset `load` may not have arrived. Waiting for `counter` to fall to `count` would do.
    MissingWait {
        subject: Awaited,
        load: u32,
        counter: Counter,
        count: u8,
    },
    /// The actor read bytes that nothing had written, and the run's results change with what those bytes hold.
    UnwrittenMemory {
        place: Place,
    },
    /// With `is_certain`, every wave is in a state that it has been in before. Otherwise the limit of steps is reached.
    EndlessLoop {
        is_certain: bool,
    },
    /// The actor waits at a barrier that can never open. `absent` is a wave that does not arrive, and where it is.
    ClosedBarrier {
        absent: Option<Actor>,
    },
    FirstNan {
        register: Register,
        is_infinity: bool,
    },
    /// The instruction has no formula, or a formula that cannot be run with these operands. The run stops.
    Unsupported {
        mnemonic: &'static str,
    },
    /// The actor has jumped or run on to this address, where no instruction is. The run stops.
    NoInstruction {
        address: u64,
    },
    /// `s_trap`, `s_sethalt` or their kin. The run stops.
    Trap {
        mnemonic: &'static str,
    },
    /// [`crate::Options::memory_limit`] is reached. The run stops.
    MemoryLimit,
}

/// What a missing wait was needed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    Register(Register),
    /// A copy from memory goes to this offset of the LDS.
    Lds(u32),
}

/// The first thing that two accesses lack to be ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaceCause {
    /// No barrier or flag lies between them.
    Unordered,
    /// As `Unordered`, for two writes of the same value.
    SameValue,
    /// The writer set its flag without waiting for its store.
    StoreInFlight,
    /// The store has less than device scope, and no write-back came before the flag.
    NotWrittenBack,
    /// The load has less than device scope, and no invalidation came after the flag.
    NotInvalidated,
}

impl Fault {
    /// Whether the run cannot go on after it.
    pub fn is_fatal(&self) -> bool {
        use Fault::*;
        matches!(
            self,
            EndlessLoop { .. }
                | ClosedBarrier { .. }
                | Unsupported { .. }
                | NoInstruction { .. }
                | Trap { .. }
                | MemoryLimit
        )
    }
}
