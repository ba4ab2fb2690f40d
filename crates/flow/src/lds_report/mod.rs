//! The result of running a kernel for its LDS accesses. It holds no line and no address of code.

mod banks;
mod cache;

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use amdgcn_isa::banks::BankRule;
use amdgcn_isa::semantics::{Counter, Direction, LdsAccess};

use crate::Position;
use crate::paths::Witness;
pub use banks::{BankConflicts, Cure};
pub(crate) use cache::LdsCache;

#[derive(Debug, Default)]
pub struct LdsReport {
    /// Every LDS instruction that the kernel's entry leads to, in the order of the code.
    pub uses: Vec<LdsUse>,
    pub races: Vec<Race>,
    pub barrier_faults: Vec<BarrierFault>,
    /// The run ended before it had followed the paths that it meant to.
    pub ran_out_of_budget: bool,
}

impl LdsReport {
    pub fn at(&self, position: Position) -> Option<&LdsUse> {
        Some(&self.uses[self.uses.binary_search_by_key(&position, |used| used.position).ok()?])
    }
}

/// The addresses that an instruction's offsets are added to.
#[derive(Debug, PartialEq, Eq)]
pub struct Addresses {
    /// For each lane of each wave. `None` where it is off.
    pub lanes: Box<[Option<u32>]>,
    pub wave_size: usize,
    /// The addresses count from a base that is not known, but that all work-items share.
    pub is_relative: bool,
    /// False if data decide which of these lanes are on.
    pub lanes_are_exact: bool,
    /// Each address lies a multiple of two to this power from every other.
    pub(crate) spacing: u32,
}

impl Addresses {
    pub(crate) fn new(lanes: Box<[Option<u32>]>, wave_size: usize, is_relative: bool, lanes_are_exact: bool) -> Self {
        let first = lanes.iter().flatten().next().copied().unwrap_or(0);
        let distances = lanes.iter().flatten().fold(0, |bits, address| bits | address.wrapping_sub(first));
        Addresses { lanes, wave_size, is_relative, lanes_are_exact, spacing: distances.trailing_zeros() }
    }
}

#[derive(Debug)]
pub struct LdsUse {
    pub position: Position,
    pub access: LdsAccess,
    /// The first time that it runs with a known address.
    pub addresses: Option<Arc<Addresses>>,
    pub is_reached: bool,
    pub is_in_loop: bool,
    /// Where a round of the innermost loop around it starts.
    pub loop_start: Option<Position>,
    /// The addresses come from a loop's later round, which other arguments may rule out.
    pub is_from_later_round: bool,
    /// `None` where no source gives one.
    pub rule: Option<BankRule>,
    /// Shared by the uses that differ only in their offsets.
    pub(crate) conflicts: Arc<OnceLock<BankConflicts>>,
}

impl LdsUse {
    /// For each lane of each wave, with the first offset added.
    pub fn byte_addresses(&self) -> Option<Vec<Option<u32>>> {
        let add_offset = |lane: &Option<u32>| lane.map(|base| base.wrapping_add_signed(self.access.offsets[0]));
        Some(self.addresses.as_ref()?.lanes.iter().map(add_offset).collect())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Racer {
    pub position: Position,
    pub wave: u32,
    pub direction: Direction,
    /// The instruction copies between LDS and memory.
    pub is_copy: bool,
    /// The counter that tells when it has finished.
    pub counter: Counter,
    /// The last barrier before it.
    pub after: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaceCause {
    /// `is_convergent` if every wave comes to the second access together with all others, so a barrier can stand there.
    NoBarrier { is_convergent: bool },
    /// The first is in flight at the barrier between them. Its counter must have fallen to `count` there.
    InFlightAtBarrier { barrier: Position, count: u8 },
    /// Both are of one wave, on different counters.
    InFlightInWave { count: u8 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Race {
    pub first: Racer,
    pub second: Racer,
    /// A run of bytes that both touch.
    pub bytes: RangeInclusive<i64>,
    /// The bytes count from a base that is not known.
    pub is_relative: bool,
    pub cause: RaceCause,
    /// The race happens only if the data keep these lanes on, or send all waves the same way.
    pub rests_on_data: bool,
    /// The branches between the two accesses, and arguments that lead to both. `None` in a kernel that calls a function.
    pub witness: Option<Witness>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarrierFault {
    /// After this signal, a path leads to `until` with no wait: to another signal, or else to the kernel's end.
    NoWait { signal: Position, until: Option<Position> },
    /// A path leads to this wait with no signal.
    NoSignal { wait: Position },
    /// Wave `absent` never comes to this barrier or a later one, and goes on to `access`.
    Skipped { barrier: Position, present: u32, absent: u32, access: Position },
}

impl BarrierFault {
    pub fn position(&self) -> Position {
        match *self {
            BarrierFault::NoWait { signal, .. } => signal,
            BarrierFault::NoSignal { wait } => wait,
            BarrierFault::Skipped { barrier, .. } => barrier,
        }
    }
}
