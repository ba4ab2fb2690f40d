//! `cargo xtask objects`: reads what Clang and lld make, and sends each code object round through llvm-mc and lld.

mod round_trip;
mod samples;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Binaries, or folders of `.co` and `.hsaco` files [default: those that Clang makes of tests/objects]
    paths: Vec<PathBuf>,
    /// Take only this many of the files, drawn from the seed
    #[arg(long)]
    sample: Option<usize>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Build the binaries that `cargo test` and the editors' tests read, and do nothing else
    #[arg(long, conflicts_with = "paths")]
    write_fixtures: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    if arguments.write_fixtures {
        return samples::write_fixtures();
    }
    let scratch = tempfile::tempdir()?;
    let mut files =
        if arguments.paths.is_empty() { samples::build(scratch.path())? } else { files_in(&arguments.paths)? };
    if let Some(count) = arguments.sample {
        files = fastrand::Rng::with_seed(arguments.seed).choose_multiple(files, count);
    }
    let outcomes: Vec<Result<()>> = files
        .par_iter()
        .flat_map_iter(|path| {
            let bytes = fs::read(path).map_err(anyhow::Error::from);
            let outcomes = bytes
                .and_then(|bytes| Ok(amdgcn_object::code_objects(&bytes)?.iter().map(round_trip::check).collect()));
            let outcomes: Vec<Result<()>> = outcomes.unwrap_or_else(|error| vec![Err(error)]);
            outcomes.into_iter().map(move |outcome| outcome.with_context(|| path.display().to_string()))
        })
        .collect();
    let failures = Vec::from_iter(outcomes.iter().filter_map(|outcome| outcome.as_ref().err()));
    failures.iter().for_each(|failure| println!("{failure:#}"));
    println!(
        "{} of {} code objects in {} files go round",
        outcomes.len() - failures.len(),
        outcomes.len(),
        files.len()
    );
    ensure!(failures.is_empty() && !files.is_empty(), "not every code object goes round");
    Ok(())
}

fn files_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in paths.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name()) {
        let entry = entry?;
        let is_object = entry.path().extension().is_some_and(|extension| extension == "co" || extension == "hsaco");
        if entry.path().is_file() && (is_object || entry.depth() == 0) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
