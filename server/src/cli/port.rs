//! `amdgcn-ls port`.

use std::path::PathBuf;

use amdgcn_assembler::wording::count;
use amdgcn_ide::edit::{Checker, Depth, Destination, Weight};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::input::Flags;
use super::source::{self, Source};
use super::{Failure, Status, file_name};
use crate::config::values::TargetName;
use crate::disk::Disk;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file, or `-` for standard input
    file: PathBuf,
    /// The new processor, such as gfx1201, or a target id such as gfx942:xnack-
    #[arg(long, value_name = "NAME")]
    to: TargetName,
    /// Rewrite the lane masks for waves of this size [default: the file's own, where the processor has it]
    #[arg(long, value_name = "LANES", value_parser = PossibleValuesParser::new(["32", "64"]).try_map(|lanes| lanes.parse::<u8>()))]
    wave_size: Option<u8>,
    /// Rewrite the file, in place of printing the result
    #[arg(long)]
    write: bool,
    /// Print the changes, in place of the result
    #[arg(long, conflicts_with = "write")]
    diff: bool,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn run(args: &Args) -> Result<Status, Failure> {
    let (source, options) = (Source::read(&args.file)?, args.flags.options_for(&args.file)?);
    let mut checker = Checker::new(&options, &Disk);
    let analysis = checker.analyse(&source.document, Depth::Bytes).map_err(|reason| Failure::new(&reason))?;
    let destination = Destination { id: args.to.clone().into(), wave_size: args.wave_size };
    let ported = match checker.port(&analysis, &destination) {
        Ok(ported) => ported,
        Err(reason) => {
            Failure::new(&format!("`{}` is not ported. {reason}", source.name())).print();
            return Ok(Status::Errors);
        }
    };
    match () {
        _ if args.write => source.save(&ported.rewrite)?,
        _ if args.diff => source::print(&source.diff(&ported.rewrite)?)?,
        _ => source::print(&source.rewritten(&ported.rewrite)?)?,
    }
    let mut report = String::new();
    for left in &ported.leftovers {
        let kind = if left.weight == Weight::Note { "note: " } else { "" };
        report += &format!("{}:{}: {kind}{}\n", file_name(&ported.analysis, left.file), left.line + 1, left.reason);
    }
    let (from, to) = (analysis.target().processor(), ported.analysis.target().processor());
    let unfinished = ported.leftovers.iter().filter(|left| left.weight == Weight::Unfinished).count();
    report += &match unfinished {
        0 => format!("Ported from {from} to {to}.\n"),
        _ => format!("The port from {from} to {to} is not finished, with {} left to do.\n", count(unfinished, "thing")),
    };
    super::print_to_stderr(&report);
    Ok(if ported.is_finished() { Status::Clean } else { Status::Errors })
}
