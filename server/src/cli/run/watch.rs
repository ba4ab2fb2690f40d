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

/// A line of the terminal that is written over. Its methods give what to print.
#[derive(Default)]
struct StatusLine {
    width: usize,
}

impl StatusLine {
    fn replace(&mut self, text: &str) -> String {
        self.width = self.width.max(text.len());
        format!("\r{text:0$}", self.width)
    }

    fn clear(self) -> String {
        // The terminal may have added `^C` to the line.
        if self.width == 0 { String::new() } else { format!("\r{}\r", " ".repeat(self.width + 2)) }
    }
}

/// Does `work`, which runs so many workgroups. The first Ctrl-C cancels `progress`, and a second ends the process.
pub(super) fn watched<T>(progress: &Progress, workgroups: u64, work: impl FnOnce() -> T) -> std::io::Result<T> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, is_interrupted.clone())?;
    signal_hook::flag::register(SIGINT, is_interrupted.clone())?;
    let (start, is_seen) = (Instant::now(), stderr().is_terminal());
    let (is_working, ended) = mpsc::channel::<()>();
    let interrupted = &is_interrupted;
    let watch = move || {
        let mut line = StatusLine::default();
        while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if interrupted.load(Ordering::Relaxed) {
                progress.cancel();
            } else if is_seen && start.elapsed() > PATIENCE {
                let (done, seconds) = (progress.workgroups_done(), start.elapsed().as_secs());
                let _ = write!(
                    stderr(),
                    "{}",
                    line.replace(&format!("{done} of {workgroups} workgroups done, {seconds} s"))
                );
            }
        }
        let _ = write!(stderr(), "{}", line.clear());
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_status_line_leaves_nothing_behind() {
        assert_eq!(StatusLine::default().clear(), "");
        let mut line = StatusLine::default();
        assert_eq!([line.replace("100"), line.replace("9"), line.clear()], ["\r100", "\r9  ", "\r     \r"]);
    }
}
