//! Instruction traces that rocprofv3 wrote: what each instruction cost, summed over the traced waves.
//!
//! The same rows stand in a trace's `code.json` and in its CSV file. The files of single waves are not needed.

mod csv_file;
mod json_file;
mod listing;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// In the order of their addresses. Some traces have only those that ran.
    pub instructions: Vec<TracedInstruction>,
    /// The functions cover all the instructions, in order.
    pub functions: Vec<TracedFunction>,
    /// Traces of May 2025 and earlier have only the latency.
    pub has_stalls: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TracedFunction {
    pub symbol: Option<String>,
    pub instructions: Range<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TracedInstruction {
    /// As LLVM's disassembler printed it.
    pub text: String,
    /// rocprofv2 kept the labels of the assembly that it was given.
    pub labels: Vec<String>,
    pub code_object: u64,
    /// In the code object. rocprofv2 gave none.
    pub address: Option<u64>,
    /// The line that it was compiled from, as `file:line`, or empty.
    pub source: String,
    pub times: Times,
}

/// In cycles, summed over all runs by all traced waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Times {
    pub hits: u64,
    /// The stall, plus the time to issue or, from gfx10 on, to execute.
    pub latency: u64,
    /// From the first try to the issue.
    pub stall: u64,
    /// From the end of the wave's instruction before to the first try.
    pub idle: u64,
}

impl Times {
    /// All of the waves' time that goes to these instructions.
    pub fn cycles(self) -> u64 {
        self.latency.saturating_add(self.idle)
    }
}

impl std::ops::AddAssign for Times {
    fn add_assign(&mut self, other: Times) {
        self.hits = self.hits.saturating_add(other.hits);
        self.latency = self.latency.saturating_add(other.latency);
        self.stall = self.stall.saturating_add(other.stall);
        self.idle = self.idle.saturating_add(other.idle);
    }
}

impl std::iter::Sum for Times {
    fn sum<I: Iterator<Item = Times>>(all: I) -> Times {
        let mut sum = Times::default();
        all.for_each(|times| sum += times);
        sum
    }
}

/// What a file holds before its rows are told apart: each is an instruction, a symbol, a label or a comment.
struct Rows {
    rows: Vec<TracedInstruction>,
    has_stalls: bool,
}

impl Trace {
    /// Reads the contents of a `code.json` or of a CSV file.
    pub fn read(bytes: &[u8]) -> std::result::Result<Trace, Error> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let is_json = bytes.trim_ascii_start().starts_with(b"{");
        let trace = Trace::of(if is_json { json_file::read(bytes)? } else { csv_file::read(bytes)? })?;
        // Nothing but the code shows whether a CSV file has lost whole rows at its end.
        if !is_json && !trace.ends_as_code_does() {
            return Err(Error::new("it is cut off: its last row is not the end of a kernel"));
        }
        Ok(trace)
    }

    fn of(Rows { rows, has_stalls }: Rows) -> Result<Trace> {
        let mut trace = Trace { instructions: Vec::new(), functions: Vec::new(), has_stalls };
        let (mut symbol, mut labels) = (None, Vec::new());
        for mut row in rows {
            if let Some(name) = row.text.strip_prefix("; ").filter(|name| !name.trim().contains(' ')) {
                symbol = Some(name.trim().to_owned());
                continue;
            }
            let comment = row.text.find(';').into_iter().chain(row.text.find("//")).min();
            row.text = row.text[..comment.unwrap_or(row.text.len())].trim().to_owned();
            if let Some(label) = row.text.strip_suffix(':') {
                labels.push(label.to_owned());
            } else if row.times.hits > 0 || row.text.starts_with(char::is_alphabetic) {
                let index = trace.instructions.len();
                let is_new_object = trace.instructions.last().is_none_or(|last| last.code_object != row.code_object);
                match trace.functions.last_mut() {
                    Some(function) if symbol.is_none() && !is_new_object => function.instructions.end += 1,
                    _ => trace.functions.push(TracedFunction { symbol: symbol.take(), instructions: index..index + 1 }),
                }
                trace.instructions.push(TracedInstruction { labels: std::mem::take(&mut labels), ..row });
            }
        }
        match trace.total().hits {
            0 => Err(Error::new("it is empty: no wave ran on the traced compute unit")),
            _ => Ok(trace),
        }
    }

    fn ends_as_code_does(&self) -> bool {
        let is_end = |row: &TracedInstruction| row.text.starts_with("s_endpgm");
        let is_jump =
            |row: &TracedInstruction| ["s_branch", "s_setpc", "s_set_pc"].iter().any(|it| row.text.starts_with(it));
        let last_can_be_last =
            self.instructions.last().is_some_and(|it| it.times.hits == 0 || is_end(it) || is_jump(it));
        last_can_be_last && self.instructions.iter().any(is_end)
    }

    pub fn total(&self) -> Times {
        self.instructions.iter().map(|instruction| instruction.times).sum()
    }

    /// What an instruction is ranked by: its stall, or its latency in a trace that has no stalls.
    pub fn lost_cycles(&self, instruction: &TracedInstruction) -> u64 {
        // From gfx10 on, the wait at a barrier is recorded as the time that it takes to execute.
        let is_barrier = matches!(instruction.text.split(' ').next(), Some("s_barrier" | "s_barrier_wait"));
        if self.has_stalls && !is_barrier { instruction.times.stall } else { instruction.times.latency }
    }
}
