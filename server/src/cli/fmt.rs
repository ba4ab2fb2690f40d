//! `amdgcn-ls fmt`.

use std::io::Write;
use std::path::Path;

use amdgcn_assembler::FileId;
use amdgcn_assembler::wording::count;
use amdgcn_ide::edit::{Checker, Depth, Indentation, Rewrite, can_be_formatted};

use super::input::Flags;
use super::paths::{self, Paths};
use super::source::{self, Source};
use super::{Failure, Status};
use crate::disk::Disk;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    /// Change nothing, list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
    /// As --check, and print the changes
    #[arg(long)]
    diff: bool,
    /// Spaces for each level, or `tab`
    #[arg(long, value_name = "WIDTH", default_value = "4", value_parser = parse_indentation)]
    indent: Indentation,
    #[command(flatten)]
    flags: Flags,
}

fn parse_indentation(text: &str) -> Result<Indentation, String> {
    match text.parse() {
        Ok(width @ 1..=16) => Ok(Indentation { width, is_tab: false }),
        _ if text == "tab" => Ok(Indentation { width: 8, is_tab: true }),
        _ => Err("it takes a number from 1 to 16, or `tab`".into()),
    }
}

enum Formatting {
    /// The file is not source for an AMD GPU.
    Skipped(String),
    Unchanged,
    /// With its name and, if that was asked for, the diff.
    Changed(String, Vec<u8>),
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let results = args.paths.with_includes().map(&args.flags, |path| format(path, args));
    let (mut changed, mut unchanged) = (0, 0);
    for outcome in results.iter().flatten() {
        match outcome {
            Formatting::Skipped(name) => {
                super::print_to_stderr(&format!("{name} is not AMD GPU source, and is left alone.\n"))
            }
            Formatting::Unchanged => unchanged += 1,
            Formatting::Changed(name, diff) => {
                changed += 1;
                if args.diff {
                    source::print(diff)?;
                } else if args.check {
                    writeln!(out, "{name}")?;
                }
            }
        }
    }
    out.flush()?;
    let is_check = args.check || args.diff;
    if is_check {
        super::print_to_stderr(&format!("{} would change, and {unchanged} would not.\n", count(changed, "file")));
    }
    let failed = paths::failures(&results).iter().map(|failure| failure.print()).max();
    Ok(failed.unwrap_or(if is_check && changed > 0 { Status::Errors } else { Status::Clean }))
}

fn format(path: &Path, args: &Args) -> Result<Formatting, Failure> {
    let source = Source::read(path)?;
    let mut checker = Checker::new(&args.flags.options_for(path)?, &Disk);
    let analysis = checker.analyse(&source.document, Depth::Bytes).map_err(|reason| Failure::new(&reason))?;
    let is_source = can_be_formatted(&analysis);
    let rewrite = match is_source {
        true => checker.format(&analysis, FileId::MAIN, 0..u32::MAX, args.indent),
        false => Ok(Rewrite::default()),
    };
    let rewrite = rewrite.map_err(|reason| Failure::new(&format!("`{}` is not formatted. {reason}", source.name())))?;
    if !args.check && !args.diff {
        source.save(&rewrite)?;
    }
    Ok(match () {
        _ if !is_source => Formatting::Skipped(source.name()),
        _ if rewrite.is_empty() => Formatting::Unchanged,
        _ => Formatting::Changed(source.name(), if args.diff { source.diff(&rewrite)? } else { Vec::new() }),
    })
}
