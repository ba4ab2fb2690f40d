//! Shares a launch's workgroups out over the cores.
//!
//! Each core runs its share on a machine of its own, from the same first state. If no share has touched a byte that
//! another wrote, every order of the workgroups gives the same result, so the machines are merged. Otherwise their work
//! is thrown away, and one machine runs all the workgroups in order.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use crate::device::Halt;
use crate::{Machine, Progress};

/// Each core comes back for more work about this often, so that cores with slower workgroups take fewer.
const BATCHES_PER_CORE: u32 = 16;

/// What the cores share.
struct Pool<'a> {
    workgroups: u32,
    batch: u32,
    next: AtomicU32,
    finished: AtomicU32,
    has_halted: AtomicBool,
    progress: &'a Progress,
}

impl Pool<'_> {
    fn work(&self, mut machine: Machine) -> Machine {
        while !self.has_halted.load(Relaxed) && !self.progress.is_cancelled() {
            if machine.has_ended() {
                let first = self.next.fetch_add(self.batch, Relaxed);
                if first >= self.workgroups {
                    break;
                }
                machine.start(first..self.workgroups.min(first + self.batch));
                continue;
            }
            let before = machine.finished;
            machine.advance(None);
            if machine.finished > before {
                self.progress.set_done(self.finished.fetch_add(1, Relaxed) + 1);
            }
            if machine.device.record.halt.is_some() {
                self.has_halted.store(true, Relaxed);
            }
        }
        machine
    }
}

/// Runs all the workgroups of an idle machine.
pub(crate) fn run_in_shares(idle: &Machine, cores: u32, progress: &Progress) -> Result<Machine, Halt> {
    let workgroups = idle.plan.launch.workgroup_count() as u32;
    let batch = (workgroups / (cores * BATCHES_PER_CORE)).max(1);
    let pool = Pool { workgroups, batch, next: 0.into(), finished: 0.into(), has_halted: false.into(), progress };
    let work = || {
        let mut share = idle.clone();
        share.device.record.is_share = true;
        share.device.record.spare_bytes /= i64::from(cores);
        pool.work(share)
    };
    let mut shares = std::thread::scope(|scope| {
        let others = Vec::from_iter((1..cores).map(|_| scope.spawn(work)));
        let own = work();
        let others =
            others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        Vec::from_iter(others.chain([own]))
    });
    if let Some(halt) = shares.iter().find_map(|share| share.device.record.halt) {
        return Err(halt);
    }
    for area in 0..idle.device.areas.len() {
        let mut copies = shares.iter().map(|share| &share.device.areas[area]);
        if copies.clone().any(|copy| copy.has_unrecorded_reads) && copies.any(|copy| copy.is_paged) {
            return Err(Halt::UnrecordedReads(area));
        }
    }
    let mut whole = shares.pop().expect("this thread has a share");
    for share in shares {
        merge(&mut whole, share)?;
    }
    Ok(whole)
}

fn merge(whole: &mut Machine, share: Machine) -> Result<(), Halt> {
    (whole.steps, whole.finished) = (whole.steps + share.steps, whole.finished + share.finished);
    if !whole.device.areas.iter_mut().zip(share.device.areas).all(|(own, other)| own.absorb(other)) {
        return Err(Halt::NotIndependent);
    }
    let (own, other) = (&mut whole.device.record, share.device.record);
    own.findings.absorb(other.findings);
    own.unwritten_reads.absorb(other.unwritten_reads);
    own.note_approximations(&other.approximations);
    Ok(())
}
