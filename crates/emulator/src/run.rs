//! Takes a launch to its end, and then finds out whether its results depend on memory that nothing wrote.

use crate::device::{Halt, Poison};
use crate::parallel::run_in_shares;
use crate::{Launch, Machine, Options, Progress, Refusal};

/// The first makes every float a NaN and every integer -1. The second makes large positive numbers, which a maximum keeps.
const POISONS: [u8; 2] = [0xff, 0x5b];
/// Each load that is suspected by itself costs a run.
const MOST_SUSPECTS: usize = 8;

/// The machine is not complete if a fault has stopped it, or the run was cancelled.
pub fn run(launch: &Launch, options: &Options, progress: &Progress) -> Result<Machine, Refusal> {
    let mut runner = Runner { idle: Machine::idle(launch, options)?, cores: options.cores, progress };
    let mut machine = runner.run();
    if machine.is_complete() && machine.has_read_unwritten() {
        runner.idle = Machine::idle(launch, &Options { checks: false, finds_first_nan: false, ..options.clone() })?;
        runner.blame_unwritten_reads(&mut machine);
    }
    Ok(machine)
}

/// It remembers from one attempt to the next which areas need pages, and whether the workgroups are independent.
struct Runner<'a> {
    idle: Machine,
    cores: usize,
    progress: &'a Progress,
}

impl Runner<'_> {
    fn run(&mut self) -> Machine {
        loop {
            let launch = &self.idle.plan.launch;
            let workgroups = if launch.waves_per_workgroup() == 0 { 0 } else { launch.workgroup_count() as u32 };
            let attempt = match workgroups.min(self.cores as u32) {
                0 | 1 => self.run_in_order(workgroups),
                cores => run_in_shares(&self.idle, cores, self.progress),
            };
            match attempt {
                Ok(machine) => return machine,
                Err(Halt::UnrecordedReads(area)) => self.idle.device.areas[area].is_paged = true,
                // What a fault leaves behind must not depend on how far the other cores had come.
                Err(Halt::Fault | Halt::NotIndependent) => self.cores = 1,
            }
        }
    }

    fn run_in_order(&self, workgroups: u32) -> Result<Machine, Halt> {
        let mut machine = self.idle.clone();
        machine.start(0..workgroups);
        while !machine.has_ended() && !self.progress.is_cancelled() {
            machine.advance(None);
            self.progress.set_done(machine.finished);
        }
        match machine.device.record.halt {
            Some(halt @ Halt::UnrecordedReads(_)) => Err(halt),
            _ => Ok(machine),
        }
    }

    /// Correct kernels often load bytes that nothing wrote, such as a tile's padding, and then leave them out of their
    /// results. So a load is reported only if other values in those bytes give other results.
    fn blame_unwritten_reads(&mut self, machine: &mut Machine) {
        let Some(byte) = POISONS.into_iter().find(|&byte| self.differs(machine, Poison { instruction: None, byte }))
        else {
            return;
        };
        let mut suspects = &machine.device.record.unwritten_reads.list[..];
        let mut guilty = Vec::new();
        for suspect in suspects.iter().take(if suspects.len() > 1 { MOST_SUSPECTS } else { 0 }) {
            if self.differs(machine, Poison { instruction: Some(suspect.actor.instruction), byte }) {
                guilty.push(suspect.clone());
            }
        }
        // The results depend on several loads together, or on one that was not tried.
        if guilty.is_empty() {
            suspects = suspects.get(MOST_SUSPECTS..).filter(|rest| !rest.is_empty()).unwrap_or(suspects);
            guilty.push(suspects[0].clone());
        }
        guilty.into_iter().for_each(|finding| machine.device.record.findings.add(finding.actor, finding.fault));
    }

    fn differs(&mut self, clean: &Machine, poison: Poison) -> bool {
        self.idle.device.record.poison = Some(poison);
        let poisoned = self.run();
        let is_same =
            clean.device.areas.iter().zip(&poisoned.device.areas).all(|(own, other)| own.has_writes_of(other));
        !(is_same && poisoned.is_complete() || self.progress.is_cancelled())
    }
}
