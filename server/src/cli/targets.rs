//! `amdgcn-ls targets`, and how a file's target is put into words.

use std::io::Write;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::{Dialect, FileId, TargetSource};
use amdgcn_isa::{Feature, Processor, Target};
use serde_json::{Value, json};

use super::{Failure, Format, Status, file_name};
use crate::terminal::printable;

const NOT_ASSEMBLED: &str = "not AMD GPU assembly in LLVM's syntax";

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    for processor in Processor::all() {
        let row = format!("{:<17}{:<12}{}", processor.name(), processor.family(), processor.aliases().join(", "));
        match args.format {
            Format::Text => writeln!(out, "{}", row.trim_end())?,
            Format::Json => writeln!(out, "{}", processor_record(processor))?,
        }
    }
    Ok(Status::Clean)
}

pub(crate) fn processor_record(processor: Processor) -> Value {
    let features = [("sramecc", Feature::SrameccSupport), ("xnack", Feature::XnackSupport)];
    let features: Vec<_> = features.into_iter().filter(|(_, needed)| processor.has(*needed)).map(|it| it.0).collect();
    json!({"name": processor.name(), "aliases": processor.aliases(), "family": processor.family(), "features": features})
}

/// The parameters of the `amdgcn/target` notification. A file that is not assembled has no target, unless it names one.
pub(crate) fn target_record(analysis: &Analysis) -> Value {
    let choice = analysis.target_choice();
    let is_assembled = matches!(analysis.dialect(), Dialect::Llvm | Dialect::Listing);
    if !is_assembled && stated(analysis).is_none() {
        return json!({"target": null, "source": "none", "reason": NOT_ASSEMBLED});
    }
    json!({"target": analysis.program().processor_name(), "source": choice.source.name(), "reason": choice.reason})
}

pub(super) fn sentence(analysis: &Analysis) -> String {
    let (file, choice) = (printable(&file_name(analysis, FileId::MAIN)), analysis.target_choice());
    match analysis.dialect() {
        Dialect::Llvm | Dialect::Listing => {
            format!(
                "{file}: {}, wave{}, {}\n",
                analysis.program().processor_name(),
                choice.target.wave_size(),
                choice.reason
            )
        }
        _ if analysis.inline_asm().is_some() => format!("{file}: {}\n", inline_asm_phrase(analysis)),
        _ => format!("{file}: not checked, {NOT_ASSEMBLED}\n"),
    }
}

fn inline_asm_phrase(analysis: &Analysis) -> String {
    let (statements, processors) =
        analysis.inline_asm().map_or((0, &[][..]), |found| (found.statements.len(), &found.built_for));
    let names: Vec<&str> = processors.iter().map(|processor| processor.name()).collect();
    let targets = if names.is_empty() { "any processor that fits".into() } else { names.join(" and ") };
    format!("{}, for {targets}", amdgcn_assembler::wording::count(statements, "asm statement"))
}

/// The target, unless it is a guess.
pub(super) fn stated(analysis: &Analysis) -> Option<&Target> {
    (analysis.target_choice().source != TargetSource::Inferred).then(|| analysis.target())
}
