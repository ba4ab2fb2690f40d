//! `amdgcn-ls encode`.

use std::io::Write;
use std::path::PathBuf;

use amdgcn_analysis::{Analysis, ItemKind, SectionId};

use super::input::{self, Flags, Lints};
use super::{Failure, Format, Status};

const TEXT_SECTION: SectionId = 0;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file, or `-` for standard input
    file: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the raw `.text` section to this file, with zeros where a relocation would go
    #[arg(short, long, value_name = "OUT", conflicts_with = "format")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let analysis = args.flags.analyse(&args.file, Lints::Skip)?;
    let status = input::report_errors(&analysis);
    let Some(path) = &args.output else { return list(&analysis, args.format, out).map(|()| status) };
    if status != Status::Clean {
        return Ok(status);
    }
    if let Some(line) = first_unknown_line(&analysis) {
        let message = format!("the bytes of line {} are not known: `amdgcn-ls check` names what is missing", line + 1);
        Failure::new(&message).print();
        return Ok(Status::Errors);
    }
    if crate::disk::identity(path) == crate::disk::identity(&args.file) {
        return Err(Failure::new("the output would overwrite the input"));
    }
    let written = std::fs::write(path, analysis.section_bytes(TEXT_SECTION));
    written.map(|()| status).map_err(|error| Failure::new(&format!("cannot write `{}`: {error}", path.display())))
}

/// Without an error, bytes may still depend on a symbol that the build has to give.
fn first_unknown_line(analysis: &Analysis) -> Option<u32> {
    let is_unknown = |kind: ItemKind| match kind {
        ItemKind::Instruction(id) => analysis.instruction(id).has_unknown(),
        other => other == ItemKind::Gap,
    };
    analysis.items().iter().find(|item| is_unknown(item.kind)).map(|item| analysis.main_line(item.origin))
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
            writeln!(out, "{:<58} ; encoding: [{}]", words.join(" "), hex(&bytes, "0x", ","))?;
        }
    }
    Ok(())
}

pub(super) fn hex(bytes: &[u8], prefix: &str, separator: &str) -> String {
    bytes.iter().map(|byte| format!("{prefix}{byte:02x}")).collect::<Vec<_>>().join(separator)
}
