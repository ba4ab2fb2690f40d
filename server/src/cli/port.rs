//! `amdgcn-ls port`.

use std::path::PathBuf;

use amdgcn_assembler::wording::count;
use amdgcn_assembler::{BuildOptions, Severity};
use amdgcn_ide::edit::{Checker, Destination};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::input::{self, Flags, file_name};
use super::source::{self, Source};
use super::{Failure, Status};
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
    let analysis = input::analyse(&source.document, &BuildOptions { skip_lints: true, ..options.clone() });
    let destination = Destination { id: args.to.clone().into(), wave_size: args.wave_size };
    let ported = match Checker::new(&options, &Disk).port(&analysis, &destination) {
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
    for left in &ported.leftovers {
        super::print_to_stderr(&format!(
            "{}:{}: {}\n",
            file_name(&ported.analysis, left.file),
            left.line + 1,
            left.reason
        ));
    }
    let (from, to) = (analysis.target().processor(), ported.analysis.target().processor());
    let assembles = ported.analysis.diagnostics().iter().all(|found| found.severity != Severity::Error);
    let verdict = if assembles { "It assembles" } else { "It does not assemble yet" };
    let left = count(ported.leftovers.len(), "thing");
    super::print_to_stderr(&format!("Ported from {from} to {to}. {verdict}, with {left} left to look at.\n"));
    Ok(if assembles { Status::Clean } else { Status::Errors })
}
