//! One wave: its registers, its place in the code, and what it has in flight.

use std::hash::{Hash, Hasher};

use amdgcn_isa::semantics::Counter;
use amdgcn_isa::{Register, RegisterFile};
use amdgcn_semantics::{Location, Modes};
use rustc_hash::FxHasher;

use crate::checks::{Horizon, Knowledge, Operation, Scoreboard, Spaces};
use crate::memory::Storage;
use crate::registers::{M0, MODE, Registers, Word};
use crate::{Actor, Finding, WaveId};

/// A wave gives way to the next after it has jumped backwards this often. Counting jumps and not instructions makes a
/// run take the same turns whether it goes by blocks or by single instructions.
const JUMPS_IN_A_TURN: u32 = 256;
/// Calls beyond this depth are not listed.
const DEEPEST_CALL: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaveState {
    Ready,
    /// It has run its barrier instruction, and waits before the next.
    AtBarrier,
    Ended,
}

#[derive(Clone)]
pub struct Wave {
    pub(crate) id: WaveId,
    pub(crate) pc: u32,
    /// The offset of the instruction that it ran last.
    pub(crate) last: u32,
    pub(crate) steps: u64,
    pub(crate) state: WaveState,
    pub(crate) registers: Registers,
    pub(crate) scratch: Storage,
    pub(crate) scoreboard: Scoreboard,
    pub(crate) knowledge: Knowledge,
    pub(crate) spaces: Spaces,
    /// Its plain loads that race with an atomic. Compilers begin a loop of compare-and-swap with such a load, which only
    /// guesses the value, so each is held back until it is clear that no compare-and-swap follows.
    pub(crate) possible_guesses: Vec<Finding>,
    /// How many barriers it has arrived at, and how many it has passed.
    pub(crate) arrivals: u32,
    pub(crate) passes: u32,
    pub(crate) turn: Turn,
    calls: Vec<u32>,
    returns: Vec<u32>,
    first_agpr: u16,
}

/// What tells whether a wave is working, or waiting for another.
#[derive(Clone, Default)]
pub(crate) struct Turn {
    jumps: u32,
    /// In this turn it has slept, or looked at the same flag twice.
    pub(crate) polls: bool,
    /// The address that its last load of device scope, or atomic, read.
    pub(crate) last_flag: u64,
    /// A hash of its state at the end of its last turn, and the count of changes to memory then.
    previous: Option<(u64, u64)>,
    /// Its last turn ended as it began, with this count of changes throughout.
    pub(crate) stuck_at: Option<u64>,
}

impl Wave {
    pub(crate) fn new(id: WaveId, pc: u32, wave_size: usize, first_agpr: u16) -> Wave {
        Wave {
            id,
            pc,
            last: pc,
            steps: 0,
            state: WaveState::Ready,
            registers: Registers::new(wave_size),
            scratch: Storage::default(),
            scoreboard: Scoreboard::default(),
            knowledge: Knowledge::default(),
            spaces: Spaces::default(),
            possible_guesses: Vec::new(),
            arrivals: 0,
            passes: 0,
            turn: Turn::default(),
            calls: Vec::new(),
            returns: Vec::new(),
            first_agpr,
        }
    }

    pub fn id(&self) -> WaveId {
        self.id
    }

    /// The offset in the image of the instruction that it runs next.
    pub fn pc(&self) -> u32 {
        self.pc
    }

    pub fn exec(&self) -> u64 {
        self.registers.exec()
    }

    /// How many instructions it has run.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn state(&self) -> WaveState {
        self.state
    }

    #[inline]
    pub fn modes(&self) -> Modes {
        Modes::of(self.registers.scalar_at(MODE), self.registers.scalar_at(M0))
    }

    /// The offsets of the calls that have not returned, outermost first.
    pub fn calls(&self) -> &[u32] {
        &self.calls
    }

    /// Each one's instruction, destination and counter, oldest first. It is empty when the checks are off.
    pub fn loads_in_flight(&self) -> Vec<(u32, Register, Counter)> {
        self.scoreboard.loads()
    }

    /// The lane counts only for a vector register. A register that does not exist reads as 0.
    pub fn get(&self, file: RegisterFile, number: u16, lane: usize) -> u32 {
        let is_zero = |mask: RegisterFile| {
            let bits = u64::from(self.get(mask, 0, 0)) | u64::from(self.get(mask, 1, 0)) << 32;
            u32::from(bits & self.registers.all_lanes() == 0)
        };
        match file {
            RegisterFile::Null => 0,
            RegisterFile::Vccz => is_zero(RegisterFile::Vcc),
            RegisterFile::Execz => is_zero(RegisterFile::Exec),
            _ => self.word(Location::new(file, number)).map_or(0, |word| self.registers.lane(word, lane)),
        }
    }

    pub fn set(&mut self, file: RegisterFile, number: u16, lane: usize, value: u32) {
        if let Some(word) = self.word(Location::new(file, number)) {
            self.registers.set_lane(word, lane, if file == RegisterFile::Scc { u32::from(value != 0) } else { value });
        }
    }

    #[inline]
    pub(crate) fn word(&self, location: Location) -> Option<Word> {
        Word::of(location, self.first_agpr)
    }

    pub(crate) fn actor(&self, instruction: u32, lane: Option<usize>) -> Actor {
        Actor { instruction, wave: self.id, lane: lane.map(|lane| lane as u8) }
    }

    /// Goes on at `target`. `true` if that ends its turn.
    #[inline]
    pub(crate) fn jump(&mut self, target: u32, is_call: bool) -> bool {
        if is_call && self.calls.len() < DEEPEST_CALL {
            self.calls.push(self.last);
            self.returns.push(self.pc);
        } else if !is_call && self.returns.last() == Some(&target) {
            self.calls.pop();
            self.returns.pop();
        }
        self.pc = target;
        self.turn.jumps += u32::from(target <= self.last);
        self.turn.jumps >= JUMPS_IN_A_TURN
    }

    /// `true` if the wave seems to wait for another. `changes` is [`crate::device::Record::changes`].
    pub(crate) fn end_turn(&mut self, changes: u64) -> bool {
        let mut hasher = FxHasher::default();
        self.pc.hash(&mut hasher);
        self.registers.hash_state(&mut hasher);
        let (turn, now) = (&mut self.turn, (hasher.finish(), changes));
        let previous = turn.previous.replace(now);
        (turn.jumps, turn.stuck_at) = (0, (previous == Some(now)).then_some(changes));
        std::mem::take(&mut turn.polls) || previous.is_some_and(|(state, _)| state == now.0)
    }

    /// What a barrier tells the other waves of this one. A wave that ends has nothing left in flight.
    pub(crate) fn horizon(&self) -> Horizon {
        let Knowledge { clock, has_acquired, has_invalidated, .. } = self.knowledge;
        let finished = |operation| self.scoreboard.oldest(operation).filter(|_| self.state != WaveState::Ended);
        Horizon {
            issued: clock,
            lds_writes: finished(Operation::LdsWrite).unwrap_or(clock),
            copies: finished(Operation::CopyToLds).unwrap_or(clock),
            has_acquired,
            has_invalidated,
        }
    }
}
