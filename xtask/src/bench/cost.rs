//! What a process or a request costs.

use anyhow::{Context, Result};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use nix::time::ClockId;
use nix::unistd::Pid;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

/// Times are in milliseconds. CPU time counts all threads, and changes little when other programs share the machine.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub(super) wall: f64,
    pub(super) cpu: f64,
    /// The peak of the whole process so far.
    pub(super) mebibytes: f64,
}

pub(super) struct Finished {
    pub(super) cost: Cost,
    pub(super) status: i32,
    pub(super) stderr: String,
}

/// Runs a program to its end, and throws its output away.
pub(super) fn run(program: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Finished> {
    // The system tells us only the largest peak of all our children, so GNU time finds each one's own.
    let mut command = Command::new("time");
    command.args(["--quiet", "--format=\n%M"]).arg(program).args(arguments).stdout(Stdio::null());
    let (cpu_before, start) = (cpu_of_children()?, Instant::now());
    let output = command.output().context("cannot run `time`: install the packages time and llvm-22")?;
    let (wall, cpu) = (milliseconds_since(start), cpu_of_children()? - cpu_before);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let (stderr, kibibytes) = stderr.trim_end().rsplit_once('\n').context("`time` is not GNU time")?;
    let cost = Cost { wall, cpu, mebibytes: kibibytes.parse::<f64>()? / 1024.0 };
    Ok(Finished { cost, status: output.status.code().unwrap_or(i32::MAX), stderr: stderr.to_owned() })
}

fn cpu_of_children() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1000.0)
}

/// The CPU time that a running process has had so far.
pub(super) fn cpu_of(process: &Child) -> f64 {
    let clock = ClockId::pid_cpu_clock_id(Pid::from_raw(process.id() as i32));
    let time = clock.and_then(ClockId::now).expect("the process is running");
    std::time::Duration::from(time).as_secs_f64() * 1000.0
}

pub(super) fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

/// `values` must not be empty.
pub(super) fn percentile(values: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent / 100).min(values.len() - 1)]
}

impl Cost {
    pub(super) fn percentile(costs: &[Cost], percent: usize) -> Cost {
        let of = |part: fn(&Cost) -> f64| percentile(costs.iter().map(part), percent);
        Cost { wall: of(|cost| cost.wall), cpu: of(|cost| cost.cpu), mebibytes: of(|cost| cost.mebibytes) }
    }
}

/// To two or three digits.
pub(super) fn rounded(value: f64) -> f64 {
    let scale = match value {
        ..0.1 => 1000.0,
        ..1.0 => 100.0,
        ..20.0 => 10.0,
        _ => 1.0,
    };
    (value * scale).round() / scale
}
