//! Keeps a person company during a long run: it shows how far the run has come, and stops it on Ctrl-C.

use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use amdgcn_emulator::Progress;
use signal_hook::consts::SIGINT;

/// A shorter run shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(100);

/// Does `work`, which runs so many workgroups. The first Ctrl-C cancels `progress`, and a second ends the process.
pub(super) fn watched<T>(progress: &Progress, workgroups: u64, work: impl FnOnce() -> T) -> std::io::Result<T> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, is_interrupted.clone())?;
    signal_hook::flag::register(SIGINT, is_interrupted.clone())?;
    let (start, is_seen) = (Instant::now(), stderr().is_terminal());
    let (is_working, ended) = mpsc::channel::<()>();
    let interrupted = &is_interrupted;
    let watch = move || {
        let mut shown = String::new();
        while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if interrupted.load(Ordering::Relaxed) {
                progress.cancel();
            } else if is_seen && start.elapsed() > PATIENCE {
                let (done, seconds) = (progress.workgroups_done(), start.elapsed().as_secs());
                shown = format!("{:1$}", format!("{done} of {workgroups} workgroups, {seconds} s"), shown.len());
                let _ = write!(stderr(), "\r{shown}");
            }
        }
        if !shown.is_empty() {
            // The terminal has added `^C` to the line.
            let _ = write!(stderr(), "\r{}\r", " ".repeat(shown.len() + 2));
        }
    };
    let result = std::thread::scope(|scope| {
        std::thread::Builder::new().spawn_scoped(scope, watch)?;
        let _is_working = is_working;
        Ok(work())
    });
    // From here on, Ctrl-C ends the process at once, as it does in any other command.
    is_interrupted.store(true, Ordering::Relaxed);
    result
}
