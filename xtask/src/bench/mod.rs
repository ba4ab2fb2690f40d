//! `cargo xtask bench`: the binary of the packages against llvm-mc, in one run on one machine.

mod copies;
mod cost;
mod emulation;
mod files;
mod gemm;
mod generated;
mod session;
mod stepping;

use anyhow::Result;
use clap::ValueEnum;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::dist::build_server;
use generated::Input;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    on_files: files::FileArgs,
    /// Measure only these generated inputs
    #[arg(long, value_delimiter = ',', conflicts_with = "files")]
    only: Vec<Input>,
    /// Leave out the generated inputs of ten times the size
    #[arg(long, conflicts_with = "files")]
    quick: bool,
    /// Runs of each program on each input
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
    /// Measure this binary, and build none
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Time `amdgcn-ls run` against scalar C loops
    #[arg(long, conflicts_with = "files")]
    emulation: bool,
    /// Time the debugger's steps. A file and flags of `run` may follow, to the end of the line
    #[arg(long, value_name = "LAUNCH", num_args = 0.., allow_hyphen_values = true, conflicts_with = "files")]
    stepping: Option<Vec<String>>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let binary = args.binary.clone().map_or_else(|| build_server("dist"), Ok)?;
    if let Some(launch) = &args.stepping {
        return stepping::run(&binary, launch);
    }
    if args.emulation {
        return emulation::run(&binary, args.runs.get());
    }
    if !args.on_files.files.is_empty() {
        return files::run(&binary, &args.on_files, args.runs.get());
    }
    let inputs = if args.only.is_empty() { Input::value_variants() } else { &args.only };
    generated::run(&binary, inputs, if args.quick { &[1] } else { &[1, 10] }, args.runs.get())
}
