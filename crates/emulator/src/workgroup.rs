//! A workgroup's waves, its LDS and its barrier.

use std::sync::Arc;

use crate::checks::Horizon;
use crate::memory::Storage;
use crate::{Fault, Wave, WaveState};

#[derive(Clone)]
pub(crate) struct Workgroup {
    pub(crate) waves: Vec<Wave>,
    pub(crate) lds: Storage,
    /// The wave whose turn it is.
    pub(crate) current: usize,
    /// How many turns have ended with a wave that waits, since the workgroup last gave way to another.
    pub(crate) waiting_turns: usize,
    /// How often the barrier has opened.
    openings: u32,
    /// By wave, as of its last arrival.
    arrived: Vec<Horizon>,
    /// Those as they were at the last opening.
    opened: Arc<[Horizon]>,
}

impl Workgroup {
    pub(crate) fn new(waves: Vec<Wave>, lds_bytes: usize) -> Workgroup {
        Workgroup {
            arrived: vec![Horizon::default(); waves.len()],
            waves,
            lds: Storage::zeroed(lds_bytes),
            current: 0,
            waiting_turns: 0,
            openings: 0,
            opened: Arc::default(),
        }
    }

    pub(crate) fn number(&self) -> u32 {
        self.waves[0].id.workgroup
    }

    pub(crate) fn count(&self, state: WaveState) -> usize {
        self.waves.iter().filter(|wave| wave.state == state).count()
    }

    pub(crate) fn has_arrivals(&self) -> bool {
        self.waves.iter().any(|wave| wave.arrivals > self.openings)
    }

    /// The current wave arrives at the barrier, waits for it, or both. `true` if the barrier opens.
    pub(crate) fn meet_barrier(&mut self, signals: bool, waits: bool) -> bool {
        // The hardware skips the barrier instructions of a workgroup that has only one wave.
        if self.waves.len() == 1 {
            return false;
        }
        let wave = &mut self.waves[self.current];
        if signals {
            wave.arrivals = wave.arrivals.wrapping_add(1);
            self.arrived[self.current] = wave.horizon();
        }
        if waits {
            wave.state = WaveState::AtBarrier;
        }
        self.update_barrier()
    }

    /// A wave that has ended counts as having arrived at every later barrier.
    pub(crate) fn end_current_wave(&mut self) {
        let wave = &mut self.waves[self.current];
        wave.state = WaveState::Ended;
        self.arrived[self.current] = wave.horizon();
        self.update_barrier();
    }

    fn is_absent(&self, wave: &Wave) -> bool {
        wave.state != WaveState::Ended && wave.arrivals <= self.openings
    }

    fn update_barrier(&mut self) -> bool {
        let opens = self.has_arrivals() && !self.waves.iter().any(|wave| self.is_absent(wave));
        if opens {
            self.openings += 1;
            self.opened = self.arrived[..].into();
        }
        let mut has_let_through = false;
        for wave in &mut self.waves {
            if wave.state == WaveState::AtBarrier && wave.passes < self.openings {
                (wave.state, wave.passes) = (WaveState::Ready, wave.passes + 1);
                wave.knowledge.pass_barrier(&self.opened);
                has_let_through = true;
            }
        }
        let has_passed = |wave: &Wave| wave.state == WaveState::Ended || wave.passes == self.openings;
        if has_let_through && self.waves.iter().all(has_passed) {
            self.lds.recent.forget_before(&self.opened);
        }
        opens
    }

    /// Gives the turn to the next wave that can run, which may be the same. `false` if none can.
    pub(crate) fn pass_turn(&mut self) -> bool {
        let mut after = (self.current + 1..self.waves.len()).chain(0..=self.current);
        let next = after.find(|&wave| self.waves[wave].state == WaveState::Ready);
        self.current = next.unwrap_or(self.current);
        next.is_some()
    }

    /// For a workgroup in which no wave can run, a wave that waits in vain, and why.
    pub(crate) fn closed_barrier(&self) -> Option<(&Wave, Fault)> {
        let waiting = self.waves.iter().filter(|wave| wave.state == WaveState::AtBarrier);
        let waiter = waiting.min_by_key(|wave| self.is_absent(wave))?;
        let absent = self.waves.iter().find(|wave| self.is_absent(wave));
        Some((waiter, Fault::ClosedBarrier { absent: absent.map(|wave| wave.actor(wave.last, None)) }))
    }

    /// Whether no wave can do anything new until memory changes. `changes` is [`crate::device::Record::changes`].
    pub(crate) fn is_stuck(&self, changes: u64) -> bool {
        self.waves.iter().all(|wave| wave.state != WaveState::Ready || wave.turn.stuck_at == Some(changes))
    }
}
