//! `cargo xtask bench`: the release binary against llvm-mc, in one run on one machine.

mod copies;
mod gemm;
mod measure;
mod session;
mod table;

use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;

use crate::corpus;
use crate::dist::{build_server, root};
use measure::Measure::{self, *};

const DOCUMENT: &str = "docs/performance.md";
/// Compiling one function of libclc in this many gives about 130,000 lines.
const STRIDE: usize = 18;
/// Of 80 instructions each.
const GEMM_BLOCKS: usize = 500;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Measure only these inputs
    #[arg(long, value_delimiter = ',', conflicts_with = "write")]
    only: Vec<Input>,
    /// Leave out the inputs of ten times the size
    #[arg(long, conflicts_with = "write")]
    quick: bool,
    /// Runs of each program on each input
    #[arg(long, default_value_t = 5)]
    runs: usize,
    /// Measure this binary, and build none
    #[arg(long, conflicts_with = "write")]
    binary: Option<PathBuf>,
    /// Replace the table in docs/performance.md
    #[arg(long)]
    write: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Input {
    Compiled,
    Unrolled,
    Warnings,
    Macros,
}

/// How many times less than llvm-mc a measure must take.
type Goal = (Measure, Option<f64>);

const WORST_EDITS: [Goal; 4] =
    [(SetEdit, Some(2.0)), (MacroEdit, Some(2.0)), (OpenedComment, Some(2.0)), (NoTarget, Some(2.0))];

impl Input {
    fn name(self) -> &'static str {
        match self {
            Input::Compiled => "compiled",
            Input::Unrolled => "unrolled",
            Input::Warnings => "warnings",
            Input::Macros => "macros",
        }
    }

    fn goals(self) -> Vec<Goal> {
        let (check, keystroke, warnings) = match self {
            Input::Compiled => (8.0, 250.0, None),
            Input::Unrolled | Input::Warnings => (2.0, 100.0, Some(2.0)),
            Input::Macros => (2.0, 60.0, Some(2.0)),
        };
        let mut goals = vec![(Check, Some(check)), (Keystroke, Some(keystroke)), (BreakAndMend, Some(keystroke))];
        goals.extend([(Warnings, warnings), (Memory, Some(1.0))]);
        if matches!(self, Input::Compiled | Input::Unrolled) {
            goals.extend([Hover, Completion, BusyHover, BusyCompletion].map(|request| (request, Some(500.0))));
        }
        if self == Input::Compiled {
            goals.extend([(Highlight, Some(400.0)), (Hints, Some(400.0)), (Open, None)]);
        }
        if self != Input::Warnings {
            goals.extend(WORST_EDITS);
        }
        goals
    }

    /// Writes the input at `times` its usual size.
    fn write(self, times: usize) -> Result<PathBuf> {
        let text = match self {
            Input::Compiled => copies::of(&fs::read_to_string(corpus::compiled("gfx942", "", STRIDE)?)?, times),
            Input::Unrolled => gemm::written_out(GEMM_BLOCKS * times),
            Input::Warnings => gemm::without_waits(GEMM_BLOCKS * times),
            Input::Macros => gemm::rolled(GEMM_BLOCKS * times),
        };
        let folder = root().join("target/bench");
        let path = folder.join(format!("{}-x{times}.s", self.name()));
        fs::create_dir_all(folder)?;
        fs::write(&path, text)?;
        Ok(path)
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let binary = args.binary.clone().map_or_else(|| build_server("release"), Ok)?;
    let mut table = String::new();
    let mut add = |rows: &str| {
        print!("{rows}");
        table += rows;
    };
    add(table::HEADER);
    add(&table::against_llvm("empty", &measure::start_up(&binary, args.runs)?, &[(Start, Some(2.0))]));
    for input in [Input::Compiled, Input::Unrolled, Input::Warnings, Input::Macros] {
        if !args.only.is_empty() && !args.only.contains(&input) {
            continue;
        }
        let usual = measure::input(&binary, &input.write(1)?, args.runs)?;
        add(&table::against_llvm(input.name(), &usual, &input.goals()));
        if !args.quick && input != Input::Warnings {
            let name = format!("{} ×10", input.name());
            let large = measure::input(&binary, &input.write(10)?, args.runs.min(2))?;
            add(&table::growth(&name, &large, &usual));
        }
    }
    if args.write { replace_table(&table) } else { Ok(()) }
}

fn replace_table(table: &str) -> Result<()> {
    let path = root().join(DOCUMENT);
    let text = fs::read_to_string(&path)?;
    let (before, rest) = text.split_once(table::HEADER).with_context(|| format!("{DOCUMENT} has no table"))?;
    let after: String = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
    Ok(fs::write(path, format!("{before}{table}{after}"))?)
}
