//! `amdgcn-ls values`.

use std::io::Write;
use std::path::PathBuf;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::FileId;
use amdgcn_ide::{RegisterReport, View};
use serde_json::json;

use super::input::{self, Flags, Lints};
use super::{Failure, Format, Status};
use crate::config::values::unknown;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An instruction, a macro call or a kernel's label. Lines count from 1
    #[arg(value_name = "FILE:LINE", value_parser = parse_place)]
    place: (PathBuf, u32),
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

fn parse_place(text: &str) -> Result<(PathBuf, u32), String> {
    let place =
        text.rsplit_once(':').and_then(|(file, line)| Some((file.into(), line.parse::<u32>().ok()?.checked_sub(1)?)));
    place.ok_or_else(|| "it needs a file and a line, as in `gemm.s:120`".into())
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let (file, line) = &args.place;
    let analysis = args.flags.analyse(file, Lints::Skip)?;
    let lines = analysis.file(FileId::MAIN).document.line_count();
    if *line >= lines {
        return Err(Failure::new(&format!("`{}` has no line {}", file.display(), line + 1)));
    }
    check_argument_names(&analysis)?;
    let view = View::new(&analysis, FileId::MAIN);
    let (launch, reports) = (view.launch_on(*line), view.register_reports(*line));
    if launch.is_none() && reports.is_empty() {
        let status = input::report_errors(&analysis);
        let message = format!("line {} is neither a kernel's label nor an instruction with registers", line + 1);
        return if status == Status::Errors { Ok(status) } else { Err(Failure::new(&message)) };
    }
    if args.format == Format::Json {
        launch
            .iter()
            .try_for_each(|page| writeln!(out, "{}", json!({"line": line + 1, "launch": page.plain_text()})))?;
        reports.iter().try_for_each(|report| writeln!(out, "{}", record(&analysis, *line, report)))?;
        return Ok(input::report_errors(&analysis));
    }
    let instructions = reports.chunk_by(|one, other| one.item == other.item).map(|reports| {
        let pages = reports.iter().map(|report| report.page.plain_text()).filter(|text| !text.is_empty());
        let text = pages.collect::<Vec<_>>().join("\n\n");
        let indented = text.lines().map(|line| if line.is_empty() { String::new() } else { format!("    {line}") });
        format!("{}\n{}", instruction_text(&analysis, &reports[0]), indented.collect::<Vec<_>>().join("\n"))
    });
    let text = launch.map(|page| page.plain_text()).into_iter().chain(instructions).collect::<Vec<_>>().join("\n\n");
    writeln!(out, "{text}")?;
    Ok(input::report_errors(&analysis))
}

fn check_argument_names(analysis: &Analysis) -> Result<(), Failure> {
    let program = analysis.program();
    let arguments = || analysis.graph().kernels(program).iter().flat_map(|kernel| &kernel.launch.arguments);
    let mut given = program.launch_settings().command_line.arguments.iter().map(|(name, _)| name);
    match given.find(|name| !arguments().any(|argument| argument.is_called(name))) {
        Some(name) => Err(Failure::new(&unknown("argument", name, arguments().map(|argument| argument.name.as_str())))),
        None => Ok(()),
    }
}

fn instruction_text(analysis: &Analysis, report: &RegisterReport) -> String {
    analysis.text(analysis.items()[report.item as usize].origin).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn record(analysis: &Analysis, line: u32, report: &RegisterReport) -> serde_json::Value {
    let mut linked = Vec::from_iter(
        report.linked_items.iter().map(|&item| analysis.main_line(analysis.items()[item as usize].origin) + 1),
    );
    linked.dedup();
    let values = report.values.iter().map(|(part, text)| json!({"register": part, "value": text.replace('`', "")}));
    json!({
        "line": line + 1,
        "instruction": instruction_text(analysis, report),
        "register": report.register,
        "access": if report.is_write { "write" } else { "read" },
        "values": values.collect::<Vec<_>>(),
        "numbers": report.numbers,
        (if report.is_write { "read_on" } else { "written_on" }): linked,
    })
}
