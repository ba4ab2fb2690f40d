//! Checks that compiler output draws no error and no warning.

use std::fs;
use std::path::Path;

use amdgcn_analysis::analyze;
use amdgcn_assembler::{BuildOptions, MemoryFiles, Severity, TargetSetting};
use anyhow::{Result, ensure};

use crate::corpus;

const PROCESSORS: [&str; 8] = ["gfx803", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201"];
const LEVELS: [&str; 2] = ["-O0", "-O2"];
const SHOWN: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The processors to compile for
    #[arg(default_values = PROCESSORS)]
    processors: Vec<String>,
    /// Features, as llc's -mattr
    #[arg(long, default_value = "", allow_hyphen_values = true)]
    mattr: String,
    /// Compile one function in this many
    #[arg(long, default_value_t = corpus::USUAL_STRIDE as u16, value_parser = clap::value_parser!(u16).range(1..))]
    stride: u16,
    /// Compile the kernels, and not the library's functions
    #[arg(long)]
    only_kernels: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let features = Some(arguments.mattr.clone()).filter(|features| !features.is_empty());
    let options = BuildOptions {
        command_line: TargetSetting { features, ..TargetSetting::default() },
        ..BuildOptions::default()
    };
    let mut total = 0;
    for processor in &arguments.processors {
        let functions =
            (!arguments.only_kernels).then(|| corpus::compiled(processor, &arguments.mattr, arguments.stride.into()));
        let kernels = LEVELS.into_iter().map(|level| corpus::kernels(processor, &arguments.mattr, level));
        for path in functions.into_iter().chain(kernels) {
            total += noise_in(&path?, &options)?;
        }
    }
    ensure!(total == 0, "compiler output drew {total} errors and warnings");
    Ok(())
}

/// Prints the first errors and warnings of a file, and counts them all.
fn noise_in(path: &Path, options: &BuildOptions) -> Result<usize> {
    let text = fs::read_to_string(path)?;
    let analysis = analyze(&text, options, &MemoryFiles::default());
    let instructions = analysis.items().iter().filter_map(|item| item.instruction()).count();
    ensure!(instructions > 0, "{} was not read as AMD GPU assembly", path.display());
    let mut noise = analysis.diagnostics();
    noise.retain(|diagnostic| diagnostic.severity <= Severity::Warning);
    let (name, lines, kernels) =
        (path.file_name().unwrap_or_default().display(), text.lines().count(), analysis.kernels().len());
    println!(
        "{name}: {lines} lines, {instructions} instructions, {kernels} kernels, {} errors and warnings",
        noise.len()
    );
    for diagnostic in noise.iter().take(SHOWN) {
        println!("  {}:{}: {}", path.display(), diagnostic.location.line + 1, diagnostic.message);
    }
    Ok(noise.len())
}
