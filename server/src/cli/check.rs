//! `amdgcn-ls check`.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_assembler::wording::count;
use amdgcn_assembler::{BuildOptions, Severity};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::baseline::Baseline;
use super::binary::{self, Disassembled, Unit};
use super::input::{self, Flags, Lints};
use super::paths::{self, Paths};
use super::reported::{self, Build, Reported};
use super::{Failure, Status, fix, json, sarif, snippet, statistics, targets};
use crate::config::values::TargetName;
use crate::disk;

const SEVERITIES: [Severity; 4] = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint];

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit with 1 for warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Leave out what is less severe
    #[arg(long, value_name = "SEVERITY", default_value = "hint", value_parser = severity_parser())]
    min_severity: Severity,
    /// Print how often each code occurs, in place of the diagnostics
    #[arg(long)]
    statistics: bool,
    /// Leave out the warnings and hints that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// List the present warnings and hints in this file, for --baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Check each file for all of these processors: gfx90a,gfx942
    #[arg(long, value_name = "NAMES", value_delimiter = ',', conflicts_with = "target")]
    targets: Vec<TargetName>,
    /// Say for each file, on stderr, which target was used and why
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    fixing: fix::Fixing,
    #[command(flatten)]
    flags: Flags,
}

fn severity_parser() -> impl TypedValueParser<Value = Severity> {
    let named =
        |name: String| SEVERITIES.into_iter().find(|severity| severity.name() == name).expect("clap checked it");
    PossibleValuesParser::new(SEVERITIES.map(Severity::name)).map(named)
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// Snippets of the source, for people
    #[default]
    Text,
    /// One object a line
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

/// What one file adds to the output.
struct Checked {
    targets: String,
    reports: Vec<Reported>,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    if args.statistics && args.format == Format::Sarif {
        return Err(Failure::new("`--statistics` prints text or JSON, not SARIF"));
    }
    if let Some(status) = fix::run(&args.fixing, &args.paths, &args.flags)? {
        return Ok(status);
    }
    let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let baseline_file =
        args.baseline.as_deref().or(args.write_baseline.as_deref()).map(|path| Path::new(".").join(path));
    let root = disk::identity(baseline_file.as_deref().and_then(Path::parent).unwrap_or(Path::new(".")));
    let results = args.paths.map(&args.flags, |path| check(path, args, &root));
    let (checked, failures) = (Vec::from_iter(results.iter().flatten()), paths::failures(&results));
    if args.verbose {
        checked.iter().for_each(|file| super::print_to_stderr(&file.targets));
    }

    let mut seen = HashSet::new();
    let mut reports: Vec<&Reported> = checked.iter().flat_map(|file| &file.reports).collect();
    reports.retain(|report| seen.insert(report.identity()));
    let found = reports.len();
    // Status 0 must mean that the files assemble, so a baseline never accepts an error.
    let can_be_accepted = |report: &&Reported| report.severity != Severity::Error;
    if let Some(baseline) = baseline {
        let present = Baseline::of(reports.iter().map(|report| &report.fingerprint));
        reports.retain(|report| !can_be_accepted(report) || !baseline.covers(&report.fingerprint, &present));
    } else if let Some(path) = args.write_baseline.as_deref().filter(|_| failures.is_empty()) {
        let accepted: Vec<_> = reports.extract_if(.., |report| can_be_accepted(report)).collect();
        let files = Vec::from_iter(args.paths.files(&args.flags).into_iter().flatten());
        Baseline::of(accepted.iter().map(|report| &report.fingerprint)).write(path, &files)?;
    }

    if args.format == Format::Text {
        put_nearest_waits_first(&mut reports);
    }
    match args.format {
        Format::Sarif => sarif::write(&reports, &failures, out)?,
        format if args.statistics => statistics::write(&reports, format == Format::Json, out)?,
        _ => reports.iter().try_for_each(|report| out.write_all(report.rendered.as_bytes()))?,
    }
    out.flush()?;
    let failed = failures.iter().map(|failure| failure.print()).max();
    let [errors, warnings] = [Severity::Error, Severity::Warning]
        .map(|severity| reports.iter().filter(|report| report.severity == severity).count());
    if args.format == Format::Text && !checked.is_empty() {
        let accepted = baseline_file.map_or(String::new(), |_| format!("; {} in the baseline", found - reports.len()));
        let (files, errors, warnings) =
            (count(checked.len(), "file"), count(errors, "error"), count(warnings, "warning"));
        super::print_to_stderr(&format!("Checked {files}: {errors}, {warnings}{accepted}.\n"));
    }
    let denied = errors > 0 || (args.deny_warnings && warnings > 0);
    Ok(failed.unwrap_or(if denied { Status::Errors } else { Status::Clean }))
}

/// Sorts the missing waits by how far back their load is, and leaves the other reports in place. A wait whose load is
/// just above it is the likeliest to go wrong.
fn put_nearest_waits_first(reports: &mut [&Reported]) {
    let is_wait = |report: &Reported| report.fingerprint.code == "missing-wait";
    let mut waits = Vec::from_iter(reports.iter().copied().filter(|report| is_wait(report)));
    waits.sort_by_key(|wait| amdgcn_lints::distance_in(&wait.message).unwrap_or(usize::MAX));
    reports.iter_mut().filter(|report| is_wait(report)).zip(waits).for_each(|(place, wait)| *place = wait);
}

fn check(path: &Path, args: &Args, root: &Path) -> Result<Checked, Failure> {
    let options = args.flags.options_for(path)?;
    if binary::is_binary_file(path) {
        let visit = |Unit { analysis, object }| {
            report(vec![Build { target: None, analysis }], object.as_ref(), &options, args, root)
        };
        let parts = args.flags.analyse_objects(path, &args.targets, Lints::Run, visit)?;
        let targets = parts.iter().map(|part| &*part.targets).collect();
        return Ok(Checked { targets, reports: parts.into_iter().flat_map(|part| part.reports).collect() });
    }
    let builds: Vec<Build> = if args.targets.is_empty() {
        vec![Build { target: None, analysis: args.flags.analyse(path, Lints::Run)? }]
    } else {
        let analyses = args.flags.analyse_for_each(path, &args.targets)?;
        let names = args.targets.iter().map(|target| Some(target.clone().into()));
        names.zip(analyses).map(|(target, analysis)| Build { target, analysis }).collect()
    };
    Ok(report(builds, None, &options, args, root))
}

fn report(
    builds: Vec<Build>,
    object: Option<&Disassembled>,
    options: &BuildOptions,
    args: &Args,
    root: &Path,
) -> Checked {
    let plain = |analysis: &Analysis, diagnostic: &Diagnostic| match args.format {
        _ if args.statistics => String::new(),
        Format::Text => snippet::diagnostic(analysis, diagnostic),
        Format::Json => json::diagnostic(analysis, diagnostic),
        Format::Sarif => sarif::result(analysis, diagnostic, object),
    };
    let check_fixes = |build: &Build, diagnostics: &mut [Diagnostic]| {
        if !args.statistics && args.format != Format::Sarif && object.is_none() {
            fix::check_printed(options, build, diagnostics, args.format == Format::Json);
        }
    };
    let render = |analysis: &Analysis, diagnostic: &Diagnostic| match object {
        None => plain(analysis, diagnostic),
        Some(object) if args.format == Format::Json && !args.statistics => {
            let mut record = serde_json::from_str(&plain(analysis, &object.annotated(diagnostic))).expect("it is JSON");
            object.add_keys(&mut record, Some(diagnostic.location.line));
            format!("{record}\n")
        }
        Some(object) => plain(analysis, &object.annotated(diagnostic)),
    };
    let mut checked = Checked {
        targets: builds.iter().map(|build| targets::sentence(&build.analysis)).collect(),
        reports: reported::reports(&builds, args.min_severity, root, check_fixes, render),
    };
    // The label of the code object goes into the message, so that the same finding in two objects of a file is not
    // merged.
    checked.reports.iter_mut().for_each(|report| report.message.extend(object.and_then(Disassembled::label)));
    input::free_later(builds);
    checked
}
