//! Every command and request on files that the user names, each against llvm-mc on the same file.

mod commands;
mod requests;
mod source;

use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

use super::cost::{Cost, percentile, rounded};
use source::{BuildFlags, Source};

#[derive(clap::Args)]
pub(super) struct FileArgs {
    /// Time every command and request on these sources, code objects or traces, in place of the generated inputs
    pub(super) files: Vec<PathBuf>,
    /// Time only the commands and requests whose name is one of these, as the table spells it
    #[arg(long, value_name = "NAME", requires = "files")]
    measure: Vec<String>,
    /// The editor's workspace, which references and rename search. By default it is each file's folder
    #[arg(long, value_name = "DIR", requires = "files")]
    workspace: Option<PathBuf>,
    #[command(flatten)]
    flags: BuildFlags,
}

/// One command or request on one file.
struct Sample<'a> {
    measure: &'static str,
    file: &'a Path,
    cost: Cost,
    /// `None` if llvm-mc refuses the file.
    reference: Option<Cost>,
}

pub(super) fn run(binary: &Path, args: &FileArgs, runs: usize) -> Result<()> {
    let is_wanted = |name: &str| args.measure.is_empty() || args.measure.iter().any(|wanted| wanted == name);
    let mut samples = Vec::new();
    for file in &args.files {
        let source = Source::prepare(binary, file, &args.flags)?;
        let reference = source.assemble_with_llvm(runs)?;
        let mut costs = Vec::from_iter(reference.map(|cost| ("llvm-mc", cost)));
        costs.extend(commands::measure(binary, &source, runs, &is_wanted)?);
        let workspace = args.workspace.clone().unwrap_or_else(|| source.path.with_file_name("."));
        costs.extend(requests::measure(binary, &source, &workspace, &is_wanted)?);
        let times = Vec::from_iter(costs.iter().map(|(measure, cost)| format!("{measure} {}", rounded(cost.cpu))));
        eprintln!("{}, in ms of CPU time: {}", file.display(), times.join("; "));
        samples.extend(costs.into_iter().map(|(measure, cost)| Sample { measure, file, cost, reference }));
    }
    for name in &args.measure {
        let is_measured = samples.iter().any(|sample| sample.measure == name);
        ensure!(is_measured, "`{name}` is not the name of a command or a request that applies to these files");
    }
    println!("| Measure | Files | Median | Slowest | Usual ratio | Worst ratio | Most memory | Worst file |");
    println!("|---|--:|--:|--:|--:|--:|--:|---|");
    for measure in measures_in_order(&samples) {
        println!("{}", row(&Vec::from_iter(samples.iter().filter(|sample| sample.measure == measure))));
    }
    Ok(())
}

/// The order in which they are taken on a file, though no one file may have them all.
fn measures_in_order(samples: &[Sample]) -> Vec<&'static str> {
    let mut order = Vec::new();
    for of_one_file in samples.chunk_by(|a, b| a.file == b.file) {
        let mut next = 0;
        for sample in of_one_file {
            match order.iter().position(|known| *known == sample.measure) {
                Some(index) => next = index,
                None => order.insert(next, sample.measure),
            }
            next += 1;
        }
    }
    order
}

/// A ratio is our CPU time over llvm-mc's, and the usual one is the geometric mean.
fn row(samples: &[&Sample]) -> String {
    let costs = Vec::from_iter(samples.iter().map(|sample| sample.cost));
    let [median, slowest] = [50, 100].map(|percent| rounded(Cost::percentile(&costs, percent).cpu));
    let memory = percentile(costs.iter().map(|cost| cost.mebibytes), 100);
    let ratios = Vec::from_iter(samples.iter().filter_map(|it| Some((it.cost.cpu / it.reference?.cpu, it.file))));
    let (usual, worst, file) = match ratios.iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some(&(worst, file)) => {
            let mean = (ratios.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            let name = file.file_name().unwrap_or_default().display();
            (rounded(mean).to_string(), rounded(worst).to_string(), name.to_string())
        }
        None => Default::default(),
    };
    let (measure, count) = (samples[0].measure, samples.len());
    format!("| {measure} | {count} | {median} ms | {slowest} ms | {usual} | {worst} | {memory:.0} MiB | {file} |")
}
