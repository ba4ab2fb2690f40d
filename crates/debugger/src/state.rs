//! The run at one moment: the emulator's machine, and what the debugger notes about each wave on the way there.

use std::ops::Range;

use amdgcn_emulator::{Actor, Machine, Observer, Place, WaveId, WaveState};
use amdgcn_isa::semantics::RegisterUse;
use amdgcn_isa::{Register, RegisterFile};
use rustc_hash::FxHashMap;

use crate::code::Code;

/// The files whose registers have a type, and the most registers that each has on any processor.
const TYPED_FILES: [(RegisterFile, usize); 3] =
    [(RegisterFile::Sgpr, 128), (RegisterFile::Agpr, 256), (RegisterFile::Vgpr, 1024)];
const NO_WRITER: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct State {
    pub(crate) machine: Machine,
    trails: FxHashMap<WaveId, Trail>,
    /// Workgroups start in order, so one up to this number that is no longer resident has finished.
    newest_workgroup: u32,
}

/// What a wave has done so far.
#[derive(Clone, Default)]
struct Trail {
    /// For each register, at its place in [`slots`], the instruction that last wrote it.
    writers: Vec<u32>,
    previous_instruction: u32,
}

/// One instruction that has just run.
#[derive(Clone, Copy)]
pub(crate) struct Executed {
    pub(crate) wave: WaveId,
    pub(crate) instruction: u32,
}

/// What one lane of that instruction stored.
#[derive(Clone, Copy)]
pub(crate) struct Store {
    pub(crate) actor: Actor,
    pub(crate) place: Place,
    pub(crate) bytes: u32,
}

/// What stepping needs besides the state, and a snapshot need not keep.
#[derive(Default)]
pub(crate) struct Stepper {
    /// Those of the latest instruction.
    pub(crate) stores: Vec<Store>,
    destinations: FxHashMap<u32, Vec<RegisterUse>>,
}

impl Observer for Stepper {
    fn stored(&mut self, actor: Actor, place: Place, bytes: u32) {
        self.stores.push(Store { actor, place, bytes });
    }
}

impl Stepper {
    pub(crate) fn destinations(&mut self, code: &Code, instruction: u32) -> &[RegisterUse] {
        self.destinations.entry(instruction).or_insert_with(|| {
            let uses = code.instruction(instruction).into_iter().flat_map(|it| it.register_uses());
            uses.filter(|used| used.writes).collect()
        })
    }
}

impl State {
    pub(crate) fn new(machine: Machine) -> State {
        State { machine, trails: FxHashMap::default(), newest_workgroup: 0 }
    }

    /// Runs the next instruction. `None` if the run has ended instead.
    pub(crate) fn step(&mut self, code: &Code, stepper: &mut Stepper) -> Option<Executed> {
        stepper.stores.clear();
        let wave = self.machine.current().filter(|_| !self.machine.has_ended())?;
        let (executed, modes) = (Executed { wave: wave.id(), instruction: wave.pc() }, wave.modes());
        let until = self.machine.steps() + 1;
        while self.machine.steps() < until {
            if self.machine.has_ended() {
                return None;
            }
            self.machine.watch(until, stepper);
        }
        self.newest_workgroup = self.newest_workgroup.max(executed.wave.workgroup);
        if self.has_finished(executed.wave) {
            self.trails.remove(&executed.wave);
            return Some(executed);
        }
        let trail = self.trails.entry(executed.wave).or_default();
        trail.previous_instruction = executed.instruction;
        for destination in stepper.destinations(code, executed.instruction) {
            let slots = slots(modes.register_of(destination));
            if trail.writers.len() < slots.end {
                trail.writers.resize(slots.end, NO_WRITER);
            }
            trail.writers[slots].fill(executed.instruction);
        }
        Some(executed)
    }

    /// The instruction that last wrote the first register of a range, in any lane.
    pub(crate) fn writer(&self, wave: WaveId, register: Register) -> Option<u32> {
        let writer = self.trails.get(&wave)?.writers.get(slots(register).next()?)?;
        Some(*writer).filter(|&writer| writer != NO_WRITER)
    }

    pub(crate) fn previous_instruction(&self, wave: WaveId) -> Option<u32> {
        self.trails.get(&wave).map(|trail| trail.previous_instruction)
    }

    pub(crate) fn has_started(&self, wave: WaveId) -> bool {
        self.machine.wave(wave).map_or(wave.workgroup <= self.newest_workgroup, |wave| wave.steps() > 0)
    }

    pub(crate) fn has_finished(&self, wave: WaveId) -> bool {
        let resident = self.machine.wave(wave);
        resident.map_or(wave.workgroup <= self.newest_workgroup, |wave| wave.state() == WaveState::Ended)
    }
}

/// Where a range of registers lies in one list of all typed registers. It is empty for other files.
fn slots(register: Register) -> Range<usize> {
    let mut start = 0;
    for (file, size) in TYPED_FILES {
        if file == register.file {
            return start + usize::from(register.first)..start + usize::from(register.end());
        }
        start += size;
    }
    0..0
}
