//! `amdgcn-ls encode`.

use std::io::Write;
use std::path::PathBuf;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::ItemKind;

use super::input::{self, Flags, Lints};
use super::{Failure, Format, Status, section};
use crate::terminal::printable;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file, or `-` for standard input
    file: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the raw `.text` section to this file, or `-`, with zeros where a relocation would go
    #[arg(short, long, value_name = "OUT", conflicts_with = "format")]
    output: Option<PathBuf>,
    /// Write this section, or the one that holds this function, in place of `.text`
    #[arg(long, value_name = "NAME", requires = "output")]
    section: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    if let Some(output) = &args.output {
        return section::write(&args.file, &args.flags, args.section.as_deref(), output);
    }
    let analysis = args.flags.analyse(&args.file, Lints::Skip)?;
    if let Some(newer) = analysis.program().unknown_processor() {
        return Err(Failure::new(&format!("the encodings of {} are not known", newer.name)));
    }
    let status = input::report_errors(&analysis);
    list(&analysis, args.format, out).map(|()| status)
}

fn list(analysis: &Analysis, format: Format, out: &mut impl Write) -> Result<(), Failure> {
    for item in analysis.items() {
        let ItemKind::Instruction(id) = item.kind else { continue };
        if analysis.instruction(id).has_unknown() {
            continue;
        }
        let (line, bytes) = (analysis.main_line(item.origin) + 1, analysis.item_bytes(item));
        if format == Format::Json {
            writeln!(out, r#"{{"line":{line},"offset":{},"bytes":"{}"}}"#, item.place.offset, hex(&bytes, "", ""))?;
        } else {
            let words: Vec<_> = analysis.text(item.origin).split_whitespace().collect();
            writeln!(out, "{:<58} ; encoding: [{}]", printable(&words.join(" ")), hex(&bytes, "0x", ","))?;
        }
    }
    Ok(())
}

pub(super) fn hex(bytes: &[u8], prefix: &str, separator: &str) -> String {
    bytes.iter().map(|byte| format!("{prefix}{byte:02x}")).collect::<Vec<_>>().join(separator)
}
