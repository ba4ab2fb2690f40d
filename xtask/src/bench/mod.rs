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
const GEMM_INSTRUCTIONS: usize = 40_000;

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
    /// Replace the table in docs/performance.md
    #[arg(long)]
    write: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Input {
    Compiled,
    Unrolled,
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
            Input::Macros => "macros",
        }
    }

    fn goals(self) -> Vec<Goal> {
        let requests = [Hover, Completion, Highlight, Hints].map(|request| (request, Some(400.0)));
        let own: &[Goal] = match self {
            Input::Compiled => {
                &[&[(Check, Some(5.0)), (Open, None), (Keystroke, Some(80.0))], &requests[..], &[(Memory, Some(1.0))]]
                    .concat()
            }
            Input::Unrolled => &[(Check, None), (Keystroke, Some(15.0))],
            Input::Macros => &[(Check, None), (Keystroke, None)],
        };
        [own, &WORST_EDITS].concat()
    }

    /// Writes the input at `times` its usual size.
    fn write(self, times: usize) -> Result<PathBuf> {
        let text = match self {
            Input::Compiled => copies::of(&fs::read_to_string(corpus::compiled("gfx942", "", STRIDE)?)?, times),
            Input::Unrolled => gemm::written_out(GEMM_INSTRUCTIONS * times),
            Input::Macros => gemm::rolled(GEMM_INSTRUCTIONS * times),
        };
        let folder = root().join("target/bench");
        let path = folder.join(format!("{}-x{times}.s", self.name()));
        fs::create_dir_all(folder)?;
        fs::write(&path, text)?;
        Ok(path)
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let binary = build_server("release")?;
    let mut table = String::new();
    let mut add = |rows: &str| {
        print!("{rows}");
        table += rows;
    };
    add(table::HEADER);
    add(&table::against_llvm("empty", &measure::start_up(&binary, args.runs)?, &[(Start, Some(2.0))]));
    for input in [Input::Compiled, Input::Unrolled, Input::Macros] {
        if !args.only.is_empty() && !args.only.contains(&input) {
            continue;
        }
        let usual = measure::input(&binary, &input.write(1)?, args.runs)?;
        add(&table::against_llvm(input.name(), &usual, &input.goals()));
        if !args.quick {
            let name = format!("{} ×10", input.name());
            let large = measure::input(&binary, &input.write(10)?, args.runs.min(3))?;
            add(&table::growth(&name, &large, &usual));
            add(&table::against_llvm(&name, &large, &WORST_EDITS));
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
