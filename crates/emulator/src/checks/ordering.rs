//! What orders the accesses of two waves: a barrier within a workgroup, and a flag between any two.
//!
//! Each wave has a clock that counts its memory instructions. Barriers are followed exactly. Flags are not told apart:
//! a wave that has read any flag of another wave is taken to know of all that was released by any flag. That can hide a
//! race, but it reports none that is not there, and it costs the same for two workgroups as for a million.

use std::sync::Arc;

use amdgcn_isa::{Feature, Target};
use rustc_hash::FxHashMap;

use super::{Coherence, Stamp};
use crate::{RaceCause, WaveId};

/// What a wave had done when it arrived at a barrier. Each number is the clock below which all such accesses lie.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Horizon {
    pub(crate) issued: u32,
    pub(crate) lds_writes: u32,
    pub(crate) copies: u32,
    pub(crate) has_acquired: bool,
    pub(crate) has_invalidated: bool,
}

impl Horizon {
    /// Whether an access of its wave had finished, as far as other waves can tell.
    #[inline(always)]
    pub(crate) fn covers(self, access: Stamp, writes_lds: bool) -> bool {
        match writes_lds {
            true if access.is_copy() => access.clock() < self.copies,
            true => access.clock() < self.lds_writes,
            false => access.clock() < self.issued,
        }
    }
}

/// What one wave knows of the others.
#[derive(Clone, Default)]
pub(crate) struct Knowledge {
    pub(crate) clock: u32,
    /// By wave of the workgroup, as of the last barrier that this wave has passed. It is empty before the first.
    horizons: Arc<[Horizon]>,
    /// It has read a flag that another wave has set, or has met a wave that has at a barrier.
    pub(crate) has_acquired: bool,
    /// Its compute unit's caches were invalidated after that.
    pub(crate) has_invalidated: bool,
}

/// The clocks below which a wave's accesses came before a flag, had finished by then, and were written back.
#[derive(Clone, Copy, Default)]
struct Released {
    issued: u32,
    finished: u32,
    written_back: u32,
}

#[derive(Clone)]
pub(crate) struct Releases {
    by_workgroup: FxHashMap<u32, Vec<Released>>,
    waves_per_workgroup: usize,
    /// The target has several second-level caches, so a plain store may stay in one that other workgroups do not see.
    needs_write_back: bool,
}

impl Knowledge {
    pub(crate) fn tick(&mut self) {
        self.clock = (self.clock + 1).min(Stamp::LAST_CLOCK);
    }

    pub(crate) fn pass_barrier(&mut self, horizons: &Arc<[Horizon]>) {
        self.horizons = horizons.clone();
        self.has_acquired |= horizons.iter().any(|horizon| horizon.has_acquired);
        self.has_invalidated |= horizons.iter().any(|horizon| horizon.has_invalidated);
    }

    /// What the last barrier has told of the wave that made an access in this workgroup.
    #[inline(always)]
    pub(crate) fn horizon_of(&self, stamp: Stamp) -> Horizon {
        self.horizons.get(stamp.wave().wave as usize).copied().unwrap_or_default()
    }
}

impl Releases {
    pub(crate) fn new(target: &Target, waves_per_workgroup: u32) -> Releases {
        Releases {
            by_workgroup: FxHashMap::default(),
            waves_per_workgroup: waves_per_workgroup as usize,
            needs_write_back: target.has(Feature::Gfx940Insts) || target.has(Feature::Gfx1250Insts),
        }
    }

    /// Calls `update` for each wave of the workgroup, with the clock below which `wave` knows of its accesses.
    fn update(&mut self, wave: WaveId, knowledge: &Knowledge, mut update: impl FnMut(&mut Released, u32, bool)) {
        let waves = self.waves_per_workgroup;
        let released = self.by_workgroup.entry(wave.workgroup).or_insert_with(|| vec![Released::default(); waves]);
        for (released, horizon) in released.iter_mut().zip(knowledge.horizons.iter()) {
            update(released, horizon.issued, false);
        }
        update(&mut released[wave.wave as usize], knowledge.clock + 1, true);
    }

    /// The wave writes what may be a flag. Its stores from the clock `oldest_store` on may still be in flight.
    pub(crate) fn release(&mut self, wave: WaveId, knowledge: &Knowledge, oldest_store: Option<u32>) {
        self.update(wave, knowledge, |released, known, is_own| {
            released.issued = released.issued.max(known);
            released.finished = released.finished.max(oldest_store.filter(|_| is_own).unwrap_or(known));
        });
    }

    pub(crate) fn write_back(&mut self, wave: WaveId, knowledge: &Knowledge) {
        self.update(wave, knowledge, |released, known, is_own| {
            released.written_back = released.written_back.max(known - u32::from(is_own));
        });
    }

    /// What keeps flags from ordering an earlier access before a later one, of a wave that has this knowledge.
    /// `passes_data` says that the earlier one writes and the later one reads.
    pub(crate) fn obstacle(
        &self,
        earlier: Stamp,
        later: Stamp,
        knowledge: &Knowledge,
        passes_data: bool,
    ) -> Option<RaceCause> {
        let of_workgroup = self.by_workgroup.get(&earlier.wave().workgroup).filter(|_| knowledge.has_acquired);
        let released = of_workgroup.map(|waves| waves[earlier.wave().wave as usize]).unwrap_or_default();
        if earlier.clock() >= released.issued {
            Some(RaceCause::Unordered)
        } else if !passes_data || earlier.has_workgroup_of(later) {
            None
        } else if earlier.clock() >= released.finished {
            Some(RaceCause::StoreInFlight)
        } else if self.needs_write_back
            && earlier.coherence() == Coherence::Plain
            && earlier.clock() >= released.written_back
        {
            Some(RaceCause::NotWrittenBack)
        } else if !later.coherence().is_marked() && !knowledge.has_invalidated {
            Some(RaceCause::NotInvalidated)
        } else {
            None
        }
    }
}
