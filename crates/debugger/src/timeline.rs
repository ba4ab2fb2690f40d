//! Moves a run to any earlier moment, by replaying it from a snapshot.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use amdgcn_emulator::{Machine, Progress, Region, WaveId};
use amdgcn_isa::Register;

use crate::code::Code;
use crate::state::{Executed, State, Stepper};

/// Instructions between two snapshots near the present. A step back replays this many at most, twice.
const SNAPSHOT_INTERVAL: u64 = 2048;
/// The gap between snapshots doubles after this many, so that their number grows with the logarithm of the run's length.
const SNAPSHOTS_OF_EACH_GAP: u64 = 4;
/// A snapshot copies every resident wave. Where there are more than this, snapshots are that much rarer.
const USUAL_WAVES: usize = 32;

/// Lets another thread end a long search. Clones share one flag.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<Mutex<Arc<Progress>>>);

impl Interrupt {
    pub fn raise(&self) {
        self.lock().cancel();
    }

    pub fn clear(&self) {
        *self.lock() = Arc::default();
    }

    pub(crate) fn progress(&self) -> Arc<Progress> {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, Arc<Progress>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Interrupted;

/// Something that the user did to the run, and that a replay must do again.
pub(crate) enum Intervention {
    Switch(WaveId),
    /// A value for each of some lanes of one register.
    Set {
        wave: WaveId,
        register: Register,
        values: Vec<(usize, u32)>,
    },
    Write {
        wave: WaveId,
        region: Region,
        offset: u64,
        bytes: Vec<u8>,
    },
}

impl Intervention {
    fn apply(&self, machine: &mut Machine) {
        match self {
            Intervention::Switch(wave) => machine.switch_to(*wave),
            Intervention::Set { wave, register, values } => {
                let Some(wave) = machine.wave_mut(*wave) else { return };
                for &(lane, value) in values {
                    wave.set(register.file, register.first, lane, value);
                }
            }
            Intervention::Write { wave, region, offset, bytes } => machine.write(*region, *wave, *offset, bytes),
        }
    }
}

/// A moment is the number of instructions that all waves together have run.
pub(crate) struct Timeline {
    code: Arc<Code>,
    state: State,
    pub(crate) stepper: Stepper,
    /// Each is the state before the interventions of its moment. That of moment 0 is always kept.
    snapshots: BTreeMap<u64, State>,
    interventions: BTreeMap<u64, Vec<Intervention>>,
}

impl Timeline {
    pub(crate) fn new(code: Arc<Code>, machine: Machine) -> Timeline {
        let state = State::new(machine);
        let snapshots = BTreeMap::from([(0, state.clone())]);
        Timeline { code, state, stepper: Stepper::default(), snapshots, interventions: BTreeMap::new() }
    }

    pub(crate) fn state(&self) -> &State {
        &self.state
    }

    pub(crate) fn machine(&self) -> &Machine {
        &self.state.machine
    }

    pub(crate) fn now(&self) -> u64 {
        self.machine().steps()
    }

    /// Runs the next instruction. `None` if the run has ended instead.
    pub(crate) fn step(&mut self) -> Option<Executed> {
        let executed = self.state.step(&self.code, &mut self.stepper)?;
        if self.now().is_multiple_of(SNAPSHOT_INTERVAL) {
            self.take_snapshot();
        }
        self.repeat_interventions();
        Some(executed)
    }

    fn take_snapshot(&mut self) {
        let (now, present) = (self.now(), self.now() / SNAPSHOT_INTERVAL);
        if !present.is_multiple_of(self.machine().waves().count().div_ceil(USUAL_WAVES).next_power_of_two() as u64) {
            return;
        }
        self.snapshots.retain(|moment, _| is_worth_keeping(moment / SNAPSHOT_INTERVAL, present));
        self.snapshots.entry(now).or_insert_with(|| self.state.clone());
    }

    fn repeat_interventions(&mut self) {
        for intervention in self.interventions.get(&self.now()).into_iter().flatten() {
            intervention.apply(&mut self.state.machine);
        }
    }

    pub(crate) fn intervene(&mut self, intervention: Intervention) {
        let now = self.now();
        self.interventions.split_off(&(now + 1));
        self.snapshots.split_off(&(now + 1));
        intervention.apply(&mut self.state.machine);
        self.interventions.entry(now).or_default().push(intervention);
    }

    /// Makes a wave that can run the next to do so.
    pub(crate) fn switch_to(&mut self, wave: WaveId) {
        if self.machine().current().is_some_and(|current| current.id() != wave) {
            self.intervene(Intervention::Switch(wave));
        }
    }

    /// Drops the interventions that the user has gone back past, so that going forwards does not repeat them.
    pub(crate) fn forget_future(&mut self) {
        let next = self.now() + 1;
        if !self.interventions.split_off(&next).is_empty() {
            self.snapshots.split_off(&next);
        }
    }

    fn snapshot_before(&self, end: u64) -> Option<(u64, &State)> {
        self.snapshots.range(..end).next_back().map(|(&moment, state)| (moment, state))
    }

    fn restore(&mut self, snapshot: State) {
        self.state = snapshot;
        self.repeat_interventions();
    }

    pub(crate) fn seek(&mut self, moment: u64) {
        let (_, snapshot) = self.snapshot_before(moment + 1).expect("the snapshot of moment 0 is kept");
        self.restore(snapshot.clone());
        while self.now() < moment && self.step().is_some() {}
    }

    /// Goes to the latest earlier moment at which `probe` finds something, and stays in the present if there is none.
    /// `probe` must run one instruction, so it can look at the state both before and after that. With `wave`, stretches
    /// in which that wave does not run may be passed over.
    pub(crate) fn go_back_to<T>(
        &mut self,
        wave: Option<WaveId>,
        interrupt: &Interrupt,
        mut probe: impl FnMut(&mut Timeline) -> Option<T>,
    ) -> Result<Option<T>, Interrupted> {
        let (present, progress) = (self.state.clone(), interrupt.progress());
        let is_over = |state: &State| wave.is_some_and(|wave| state.has_finished(wave));
        let mut end = self.now();
        while let Some((start, snapshot)) = self.snapshot_before(end) {
            let is_earliest = wave.is_some_and(|wave| !snapshot.has_started(wave));
            let mut latest = None;
            if !is_over(snapshot) {
                self.restore(snapshot.clone());
                while self.now() < end && !is_over(&self.state) && !self.machine().has_ended() {
                    if progress.is_cancelled() {
                        self.state = present;
                        return Err(Interrupted);
                    }
                    let moment = self.now();
                    latest = probe(self).map(|found| (moment, found)).or(latest);
                }
            }
            if let Some((moment, found)) = latest {
                self.seek(moment);
                return Ok(Some(found));
            } else if is_earliest {
                break;
            }
            end = start;
        }
        self.state = present;
        Ok(None)
    }

    /// As [`Timeline::go_back_to`], for the first such moment from now on.
    pub(crate) fn go_forwards_to<T>(
        &mut self,
        interrupt: &Interrupt,
        mut probe: impl FnMut(&mut Timeline) -> Option<T>,
    ) -> Result<Option<T>, Interrupted> {
        self.forget_future();
        let (present, progress) = (self.state.clone(), interrupt.progress());
        while !self.machine().has_ended() && !progress.is_cancelled() {
            let moment = self.now();
            if let Some(found) = probe(self) {
                self.seek(moment);
                return Ok(Some(found));
            }
        }
        self.state = present;
        if progress.is_cancelled() { Err(Interrupted) } else { Ok(None) }
    }
}

/// Both are moments in units of [`SNAPSHOT_INTERVAL`].
fn is_worth_keeping(snapshot: u64, present: u64) -> bool {
    let gap = 1 << (snapshot.abs_diff(present) / SNAPSHOTS_OF_EACH_GAP).max(1).ilog2();
    snapshot.is_multiple_of(gap)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snapshots_stay_few_and_are_dense_near_the_present() {
        let mut kept = vec![0];
        for present in 1..=50_000 {
            kept.retain(|&snapshot| is_worth_keeping(snapshot, present));
            kept.push(present);
        }
        assert!(kept.len() < 64, "{}", kept.len());
        assert_eq!(kept[0], 0);
        assert!(kept.ends_with(&Vec::from_iter(49_993..=50_000)));
        assert!(kept.windows(2).all(|pair| pair[1] - pair[0] <= (50_000 - pair[0]) / 2 + 1), "{kept:?}");
    }
}
