//! A count of the files done, for a person who waits at a terminal.

use std::io::{IsTerminal, Write, stderr};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rayon::prelude::*;

/// Progress is shown only once a command has taken this long.
const PATIENCE: Duration = Duration::from_secs(1);

/// Maps the files on all cores, in order.
pub(super) fn map<F: Send, T: Send>(files: Vec<F>, work: impl Fn(F) -> T + Sync) -> Vec<T> {
    let (total, start, is_watched) = (files.len(), Instant::now(), stderr().is_terminal());
    let counts = Mutex::new((0, String::new()));
    // Each task takes a single file, since sizes differ a thousandfold and larger tasks would leave cores idle.
    let results = files.into_par_iter().with_max_len(1).map(&work).inspect(|_| {
        let (done, shown) = &mut *counts.lock().expect("counting does not panic");
        *done += 1;
        if is_watched && *done < total && start.elapsed() > PATIENCE {
            *shown = format!("{done} of {total} files");
            let _ = write!(stderr(), "\r{shown}");
        }
    });
    let results = results.collect();
    let (_, shown) = counts.into_inner().expect("counting does not panic");
    if !shown.is_empty() {
        let _ = write!(stderr(), "\r{}\r", " ".repeat(shown.len()));
    }
    results
}
