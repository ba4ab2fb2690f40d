//! What a run shares with the thread that shows its progress.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

#[derive(Debug, Default)]
pub struct Progress {
    is_cancelled: AtomicBool,
    workgroups_done: AtomicU64,
}

impl Progress {
    /// The run returns soon after this, with a machine that is not complete.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    /// It falls again when the run has to repeat some work.
    pub fn workgroups_done(&self) -> u64 {
        self.workgroups_done.load(Relaxed)
    }

    pub(crate) fn set_done(&self, workgroups: u32) {
        self.workgroups_done.store(workgroups.into(), Relaxed);
    }
}
