//! A run in progress, and the order in which its waves take turns.
//!
//! Workgroups run one after another, in the order of their numbers. Within one, a wave runs until it meets a barrier or
//! has looped for a while. Only when a workgroup waits for something does the next start beside it.

use std::ops::Range;
use std::sync::Arc;

use amdgcn_semantics::memory::{ResourceLayout, scratch_offset};

use crate::address_space::area_of;
use crate::checks::Releases;
use crate::code::Code;
use crate::device::{Device, Halt, Record};
use crate::execute::{Execution, Matrices, Pause, Plan, SpareRows, run_wave};
use crate::memory::{PAGE_BYTES, WRITTEN};
use crate::start::Starter;
use crate::workgroup::Workgroup;
use crate::{
    Actor, Fault, Finding, Launch, Observer, Options, Refusal, Region, Wave, WaveId, WaveState, limits, start,
};

#[derive(Clone)]
pub struct Machine {
    pub(crate) plan: Arc<Plan>,
    starter: Arc<Starter>,
    pub(crate) device: Device,
    /// In the order of their numbers.
    resident: Vec<Workgroup>,
    /// The position among those of the one whose turn it is.
    current: usize,
    /// The workgroups that have yet to start.
    unstarted: Range<u32>,
    pub(crate) finished: u32,
    pub(crate) steps: u64,
    steps_at_last_finish: u64,
    matrices: Matrices,
    spare_rows: SpareRows,
}

impl Machine {
    /// A machine that stands before the first instruction of the first wave.
    pub fn new(launch: &Launch, options: &Options) -> Result<Machine, Refusal> {
        let mut machine = Machine::idle(launch, options)?;
        // Nobody starts this machine anew if it writes what it has read, so it records all reads from the start.
        machine.device.areas.iter_mut().for_each(|area| area.is_paged |= options.checks);
        machine.start(0..launch.workgroup_count() as u32);
        Ok(machine)
    }

    /// A machine that has no workgroups to run yet.
    pub(crate) fn idle(launch: &Launch, options: &Options) -> Result<Machine, Refusal> {
        launch.check_limits()?;
        let plan = Plan {
            launch: launch.clone(),
            code: Code::new(launch, options),
            resource_layout: ResourceLayout::of(&launch.target),
            step_limit: options.step_limit,
            finds_first_nan: options.finds_first_nan,
        };
        let record = Record {
            checks: options.checks,
            is_share: false,
            poison: None,
            findings: Default::default(),
            unwritten_reads: Default::default(),
            releases: Releases::new(&launch.target, launch.waves_per_workgroup()),
            changes: 0,
            approximations: Vec::new(),
            spare_bytes: options.memory_limit.try_into().unwrap_or(i64::MAX),
            halt: None,
        };
        Ok(Machine {
            plan: Arc::new(plan),
            starter: Arc::new(Starter::new(launch)),
            device: Device { areas: start::areas(launch), record },
            resident: Vec::new(),
            current: 0,
            unstarted: 0..0,
            finished: 0,
            steps: 0,
            steps_at_last_finish: 0,
            matrices: Matrices::default(),
            spare_rows: SpareRows::default(),
        })
    }

    pub(crate) fn start(&mut self, workgroups: Range<u32>) {
        self.unstarted = if self.plan.launch.waves_per_workgroup() == 0 { 0..0 } else { workgroups };
        self.admit();
    }

    /// Starts the next workgroup, and gives it the turn. `false` if there is none, or no room for it.
    fn admit(&mut self) -> bool {
        let has_room = self.resident.len() < limits::RESIDENT_WORKGROUPS;
        let Some(number) = has_room.then(|| self.unstarted.next()).flatten() else { return false };
        self.current = self.resident.len();
        let launch = &self.plan.launch;
        self.resident.push(Workgroup::new(self.starter.waves(launch, number), launch.lds_bytes() as usize));
        true
    }

    /// Runs single instructions until all waves together have run `until`, the observer objects, or the run ends.
    pub fn watch(&mut self, until: u64, observer: &mut dyn Observer) {
        while let Some(wave) = self.current().filter(|_| self.steps < until && !self.has_ended()) {
            if observer.before(wave, self.steps).is_break() {
                return;
            }
            self.advance(Some(observer));
        }
    }

    /// Runs the current wave for the rest of its turn or, with an observer, for one instruction.
    pub(crate) fn advance(&mut self, mut observer: Option<&mut (dyn Observer + '_)>) {
        let workgroup = &mut self.resident[self.current];
        let is_first_at_barrier = !workgroup.has_arrivals();
        let (lds, wave) = (&mut workgroup.lds, &mut workgroup.waves[workgroup.current]);
        let steps = wave.steps;
        let pause = run_wave(&mut Execution {
            plan: &self.plan,
            device: &mut self.device,
            lds,
            wave,
            matrices: &mut self.matrices,
            spare_rows: &mut self.spare_rows,
            is_first_at_barrier,
            observer: observer.as_deref_mut(),
        });
        self.steps += wave.steps - steps;
        if let Some(observer) = observer {
            observer.after(wave, wave.last);
        }
        if matches!(pause, Pause::Barrier { .. } | Pause::End) {
            wave.possible_guesses.drain(..).for_each(|race| self.device.record.report(race.actor, race.fault));
        }
        match pause {
            _ if self.device.record.halt.is_some() => return,
            Pause::Interrupted => return,
            Pause::TurnEnded => return self.end_turn(),
            Pause::Barrier { signals, waits } => {
                self.device.record.changes += u64::from(workgroup.meet_barrier(signals, waits))
            }
            Pause::End => workgroup.end_current_wave(),
        }
        if workgroup.waves[workgroup.current].state == WaveState::Ready || workgroup.pass_turn() {
            return;
        }
        match workgroup.closed_barrier() {
            Some((wave, fault)) => self.device.record.report(wave.actor(wave.last, None), fault),
            None => self.finish_workgroup(),
        }
    }

    fn finish_workgroup(&mut self) {
        let workgroup = self.resident.remove(self.current);
        self.device.record.spare_bytes +=
            workgroup.waves.iter().map(|wave| wave.scratch.footprint() as i64).sum::<i64>();
        (self.finished, self.steps_at_last_finish) = (self.finished + 1, self.steps);
        self.current = self.current.checked_rem(self.resident.len()).unwrap_or(0);
        if self.resident.is_empty() {
            self.admit();
        }
    }

    fn end_turn(&mut self) {
        let (workgroup, record) = (&mut self.resident[self.current], &mut self.device.record);
        let wave = &mut workgroup.waves[workgroup.current];
        if self.steps - self.steps_at_last_finish > self.plan.step_limit {
            return record.report(wave.actor(wave.last, None), Fault::EndlessLoop { is_certain: false });
        }
        workgroup.waiting_turns += usize::from(wave.end_turn(record.changes));
        workgroup.pass_turn();
        if workgroup.waiting_turns >= workgroup.count(WaveState::Ready) {
            workgroup.waiting_turns = 0;
            self.give_way();
        }
    }

    /// The current workgroup waits, so another gets the turn.
    fn give_way(&mut self) {
        let changes = self.device.record.changes;
        if self.device.record.is_share {
            self.device.record.halt_for(Halt::NotIndependent);
        } else if self.admit() {
        } else if self.resident.iter().all(|workgroup| workgroup.is_stuck(changes)) {
            self.current = 0;
            let wave = &self.resident[0].waves[self.resident[0].current];
            self.device.record.report(wave.actor(wave.last, None), Fault::EndlessLoop { is_certain: true });
        } else {
            self.current = (self.current + 1) % self.resident.len();
        }
    }

    /// How many instructions all waves together have run.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Whether every workgroup has finished, or a fault has stopped the run.
    pub fn has_ended(&self) -> bool {
        self.resident.is_empty() || self.device.record.halt.is_some()
    }

    /// Whether every workgroup has finished.
    pub fn is_complete(&self) -> bool {
        u64::from(self.finished) == self.plan.launch.workgroup_count()
    }

    /// In the order in which they were met. Only [`crate::run`] gives [`Fault::UnwrittenMemory`].
    pub fn findings(&self) -> &[Finding] {
        &self.device.record.findings.list
    }

    /// Whether a load has met bytes that nothing wrote. The results need not depend on them.
    pub fn has_read_unwritten(&self) -> bool {
        !self.device.record.unwritten_reads.list.is_empty()
    }

    /// The mnemonics that have run whose results may differ from a GPU's in their last bits, in alphabetical order.
    pub fn approximations(&self) -> Vec<&'static str> {
        let mut mnemonics = self.device.record.approximations.clone();
        mnemonics.sort_unstable();
        mnemonics
    }

    /// The wave that runs next, or that a fault has stopped. `None` once all have finished.
    pub fn current(&self) -> Option<&Wave> {
        self.resident.get(self.current).map(|workgroup| &workgroup.waves[workgroup.current])
    }

    /// Those of the workgroups that have started and not finished.
    pub fn waves(&self) -> impl Iterator<Item = &Wave> {
        self.resident.iter().flat_map(|workgroup| &workgroup.waves)
    }

    fn position_of(&self, id: WaveId) -> Option<usize> {
        self.resident.binary_search_by_key(&id.workgroup, Workgroup::number).ok()
    }

    pub fn wave(&self, id: WaveId) -> Option<&Wave> {
        self.resident[self.position_of(id)?].waves.get(id.wave as usize)
    }

    pub fn wave_mut(&mut self, id: WaveId) -> Option<&mut Wave> {
        let position = self.position_of(id)?;
        self.resident[position].waves.get_mut(id.wave as usize)
    }

    /// Gives the turn to a wave, if it can run.
    pub fn switch_to(&mut self, id: WaveId) {
        if let Some(position) = self.position_of(id)
            && self.wave(id).is_some_and(|wave| wave.state == WaveState::Ready)
        {
            (self.current, self.resident[position].current) = (position, id.wave as usize);
        }
    }

    /// `wave` says whose LDS or scratch memory is meant, and scratch memory is that of lane 0. What lies outside the
    /// region reads as zeros.
    pub fn read(&self, region: Region, wave: WaveId, offset: u64, bytes: &mut [u8]) {
        bytes.fill(0);
        if let Some(area) = area_of(region).and_then(|area| self.device.areas.get(area)) {
            return area.read(offset, bytes);
        }
        let Some((position, own)) = self.position_of(wave).zip(self.wave(wave)) else { return };
        for (byte, at) in bytes.iter_mut().zip(offset..u32::MAX.into()) {
            let stored = match region {
                Region::Lds => self.resident[position].lds.bytes.get(at as usize),
                Region::Scratch => {
                    own.scratch.bytes.get(scratch_offset(at as u32, 0, own.registers.wave_size) as usize)
                }
                _ => None,
            };
            *byte = stored.copied().unwrap_or(0);
        }
    }

    /// Changes a buffer, the arguments or the LDS of `wave`. What lies outside the region is dropped.
    pub fn write(&mut self, region: Region, wave: WaveId, offset: u64, bytes: &[u8]) {
        self.device.record.changes += 1;
        if let Some(area) = area_of(region).and_then(|area| self.device.areas.get_mut(area)) {
            area.write(offset, bytes);
        } else if let Some(position) = self.position_of(wave).filter(|_| region == Region::Lds) {
            let lds = &mut self.resident[position].lds;
            for ((byte, marks), new) in lds.bytes.iter_mut().zip(&mut lds.marks).skip(offset as usize).zip(bytes) {
                (*byte, *marks) = (*new, WRITTEN);
            }
        }
    }

    /// The lane that last wrote a byte of a buffer, or of the LDS of `wave`. It is known only while the checks are on.
    pub fn writer(&self, region: Region, wave: WaveId, offset: u64) -> Option<Actor> {
        if region == Region::Lds {
            return self.resident[self.position_of(wave)?].lds.shadow.writer(offset as usize);
        }
        let page =
            self.device.areas.get(area_of(region)?)?.page(u32::try_from(offset / u64::from(PAGE_BYTES)).ok()?)?;
        page.shadow.writer((offset % u64::from(PAGE_BYTES)) as usize)
    }

    /// The bytes of a buffer that the kernel has written, in order.
    pub fn written_ranges(&self, buffer: usize) -> Vec<Range<u64>> {
        let area = area_of(Region::Buffer(buffer)).and_then(|area| self.device.areas.get(area));
        area.map(|area| area.written_ranges()).unwrap_or_default()
    }
}
