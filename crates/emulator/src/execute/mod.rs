//! Runs one wave's blocks until its turn ends.

/// Compiles a function for AVX-512, for AVX2 and for any processor, and picks one when it is called. Only what is
/// inlined into the function gets those instructions.
macro_rules! vectorised {
    ($function:item) => {
        #[cfg_attr(
            not(debug_assertions),
            multiversion::multiversion(targets(
                "x86_64+avx512f+avx512bw+avx512dq+avx512vl+fma+bmi1+bmi2+lzcnt+popcnt",
                "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"
            ))
        )]
        $function
    };
}

mod addressing;
mod arithmetic;
mod conversions;
mod nan;
mod product;
mod races;
mod routing;
mod tensor;
mod visit;

use std::ops::ControlFlow;

use amdgcn_isa::semantics::{HardwareRegister, first_placement};
use amdgcn_semantics::memory::ResourceLayout;

use crate::checks::Usage;
use crate::code::{Block, Code, Exit, Reading, Step};
use crate::device::Device;
use crate::lanes::each_lane;
use crate::memory::Storage;
use crate::{Actor, Fault, Launch, PRIVATE_APERTURE, Place, SHARED_APERTURE, Wave};
pub(crate) use arithmetic::SpareRows;
use arithmetic::{OnLanes, OnScalars};
pub(crate) use product::Matrices;

/// Is told of each instruction that [`crate::Machine::watch`] runs.
pub trait Observer {
    /// `steps` instructions of all waves have run so far. A break stops the machine before this one.
    fn before(&mut self, _wave: &Wave, _steps: u64) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn after(&mut self, _wave: &Wave, _instruction: u32) {}

    /// One lane has written so many bytes.
    fn stored(&mut self, _actor: Actor, _place: Place, _bytes: u32) {}
}

/// What a launch keeps the same for all its waves.
pub(crate) struct Plan {
    pub(crate) launch: Launch,
    pub(crate) code: Code,
    pub(crate) resource_layout: ResourceLayout,
    pub(crate) step_limit: u64,
    pub(crate) finds_first_nan: bool,
}

/// Why a wave has stopped running.
pub(crate) enum Pause {
    /// It has run as far as was asked, or the machine has halted.
    Interrupted,
    TurnEnded,
    Barrier {
        signals: bool,
        waits: bool,
    },
    End,
}

/// One wave, with all that it can reach.
pub(crate) struct Execution<'a, 'observer> {
    pub(crate) plan: &'a Plan,
    pub(crate) device: &'a mut Device,
    pub(crate) lds: &'a mut Storage,
    pub(crate) wave: &'a mut Wave,
    pub(crate) matrices: &'a mut Matrices,
    pub(crate) spare_rows: &'a mut SpareRows,
    pub(crate) is_first_at_barrier: bool,
    /// With one, the wave runs a single instruction.
    pub(crate) observer: Option<&'a mut (dyn Observer + 'observer)>,
}

vectorised! {
    pub(crate) fn run_wave(execution: &mut Execution) -> Pause {
        execution.run()
    }
}

impl Execution<'_, '_> {
    #[inline(always)]
    fn run(&mut self) -> Pause {
        let (code, is_single) = (&self.plan.code, self.observer.is_some());
        loop {
            let (start, modes) = (self.wave.pc, self.wave.modes());
            let unkept;
            let block = match code.kept_block(start, modes, is_single) {
                Some(block) => block,
                None => {
                    unkept = code.new_block(start, modes, is_single);
                    &unkept
                }
            };
            self.wave.registers.reserve_rows(block.rows_needed);
            for step in &block.steps {
                self.step(step);
            }
            self.device.record.note_approximations(&block.approximations);
            self.wave.steps += u64::from(block.instructions);
            (self.wave.last, self.wave.pc) = (block.last, block.next);
            if let Some(pause) = self.leave(block) {
                return pause;
            } else if is_single || self.device.record.halt.is_some() {
                return Pause::Interrupted;
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&mut self, step: &Step) {
        let wave = &mut *self.wave;
        let (registers, spare) = (&mut wave.registers, &mut *self.spare_rows);
        match *step {
            Step::Scalar(ref apply) => apply.common.pass_to(OnScalars(apply, registers)),
            Step::Lanes(ref apply) => apply.common.pass_to(OnLanes(apply, registers, spare)),
            Step::Copy { to, from } => arithmetic::copy(registers, spare, to, from),
            Step::Select { to, ref mask, ref choices } => arithmetic::select(registers, spare, to, mask, choices),
            Step::Table { to, ref row } => arithmetic::put_words(registers, spare, to, row),
            Step::Gather { to, from, lane } => arithmetic::gather(registers, spare, to, from, lane),
            Step::Scatter { to, from, lane } => arithmetic::scatter(registers, spare, to, from, lane),
            Step::ReadIndexed { to, first, index } => arithmetic::read_indexed(registers, spare, to, first, index),
            Step::WriteIndexed { first, index, from, lanes } => {
                arithmetic::write_indexed(registers, first, index, from, lanes)
            }
            Step::Read { to, reading } => {
                let value = self.read(reading);
                self.wave.registers.set_scalar(to.index, value);
            }
            Step::Access(ref access) => addressing::perform(self, access),
            Step::TensorCopy(ref copy) => self.copy_tensor(copy),
            Step::Product { instruction, ref product } => product::multiply(self, instruction, product),
            Step::FindNan(ref search) => self.find_nan(search),
            Step::Wait(ref waits) => wave.scoreboard.wait(waits),
            Step::Use(ref usage) if wave.scoreboard.may_hold_up(usage) => self.check_usage(usage),
            Step::Use(_) => {}
            Step::Issue(ref issue) => {
                wave.scoreboard.issue(issue, wave.knowledge.clock, registers.exec(), std::mem::take(&mut wave.spaces));
                wave.knowledge.tick();
            }
        }
    }

    #[inline(never)]
    fn check_usage(&mut self, usage: &Usage) {
        while let Some((fault, lanes)) = self.wave.scoreboard.check(usage, self.wave.registers.exec()) {
            self.report(usage.instruction, each_lane(lanes).next(), fault);
        }
    }

    #[cold]
    fn report(&mut self, instruction: u32, lane: Option<usize>, fault: Fault) {
        self.device.record.report(self.wave.actor(instruction, lane), fault);
    }

    #[inline(never)]
    fn read(&self, reading: Reading) -> u32 {
        let target = &self.plan.launch.target;
        match reading {
            // Instructions stand in for cycles, of which the quickest takes four.
            Reading::Clock { position, shift } => ((4 * (self.wave.steps + u64::from(position))) >> shift) as u32,
            Reading::WaveNumber => self.wave.id.wave,
            Reading::IsFirstAtBarrier => self.is_first_at_barrier.into(),
            Reading::HardwareRegister(id) => {
                let is_named = |name: &str| HardwareRegister { id, offset: 0, size: 32 }.is_named(&[name], target);
                if is_named("HW_REG_HW_ID") {
                    first_placement(self.wave.id.wave)
                } else if is_named("HW_REG_SH_MEM_BASES") {
                    (SHARED_APERTURE >> 32 | PRIVATE_APERTURE >> 48) as u32
                } else {
                    0
                }
            }
        }
    }

    /// `None` if the wave goes on.
    #[inline(always)]
    fn leave(&mut self, block: &Block) -> Option<Pause> {
        let wave = &mut *self.wave;
        match block.exit {
            Exit::Next => None,
            Exit::Branch { condition, .. } if wave.registers.scalar(condition) == 0 => None,
            Exit::Branch { address, is_call, .. } => self.jump(address, is_call),
            Exit::Jump { address, is_call } => self.jump(self.wave.registers.wide(address), is_call),
            Exit::End => Some(Pause::End),
            Exit::Barrier { signals, waits } => Some(Pause::Barrier { signals, waits }),
            Exit::Sleep => {
                wave.turn.polls = true;
                None
            }
            Exit::Fence { writes_back, invalidates } => {
                wave.knowledge.has_invalidated |= invalidates && wave.knowledge.has_acquired;
                if writes_back && self.device.record.checks {
                    self.device.record.releases.write_back(wave.id, &wave.knowledge);
                }
                None
            }
            Exit::Stop(ref fault) => self.stop(fault.clone()),
        }
    }

    #[inline(always)]
    fn jump(&mut self, address: u64, is_call: bool) -> Option<Pause> {
        match self.plan.code.offset_of(address) {
            Some(target) => self.wave.jump(target, is_call).then_some(Pause::TurnEnded),
            None => self.stop(Fault::NoInstruction { address }),
        }
    }

    #[cold]
    fn stop(&mut self, fault: Fault) -> Option<Pause> {
        self.wave.pc = self.wave.last;
        self.report(self.wave.last, None, fault);
        Some(Pause::Interrupted)
    }
}
