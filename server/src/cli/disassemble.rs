//! `amdgcn-ls disassemble`.

use std::io::Write;
use std::path::PathBuf;

use amdgcn_assembler::wording::count;
use amdgcn_object::CodeObject;
use serde_json::json;

use super::input::unreadable;
use super::{Failure, Format, Status, binary};
use crate::config::values::TargetName;

/// A message that asks for a choice lists this many code objects.
const MOST_LISTED: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A code object, an offload bundle, or a program, library or object file with HIP code; `-` for standard input
    file: PathBuf,
    /// Take the code for this processor or target id
    #[arg(long, alias = "mcpu", value_name = "NAME")]
    target: Option<TargetName>,
    /// Write only this kernel, with the functions and data that it refers to
    #[arg(long, value_name = "SYMBOL")]
    kernel: Option<String>,
    /// Take the code object that `--list` gives this number
    #[arg(long, value_name = "NUMBER")]
    object: Option<usize>,
    /// List the code objects and their kernels instead
    #[arg(long)]
    list: bool,
    /// How to print the list
    #[arg(long, value_enum, default_value_t, requires = "list")]
    format: Format,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let bytes = binary::read(&args.file)?;
    let mut objects = binary::select(&args.file, &bytes, args.target.clone().map(String::from).as_slice())?.objects;
    let lacks =
        |what: String| Failure::new(&format!("`{}` has no {what}; `--list` shows what it has", args.file.display()));
    if let Some(wanted) = args.object {
        objects.retain(|(number, _)| *number == wanted);
        objects.first().ok_or_else(|| lacks(format!("such code object as number {wanted}")))?;
    }
    let kernel = args.kernel.as_deref().map(|name| name.strip_suffix(".kd").unwrap_or(name));
    if let Some(wanted) = kernel {
        objects.retain(|(_, object)| object.kernels.iter().any(|name| name == wanted));
        objects.first().ok_or_else(|| lacks(format!("kernel `{wanted}`")))?;
    }
    match &objects[..] {
        _ if args.list => objects.iter().try_for_each(|(number, object)| list(*number, object, args.format, out))?,
        [(_, object)] => {
            let source = object.disassemble(kernel).map_err(|error| unreadable(&args.file, &error))?;
            out.write_all(source.text.as_bytes())?;
        }
        several => {
            let headings = several.iter().take(MOST_LISTED).map(|(number, object)| heading(*number, object));
            let more = (several.len() > MOST_LISTED).then(|| "`--list` shows the rest.".to_owned());
            let (file, rows) = (args.file.display(), Vec::from_iter(headings.chain(more)).join("\n"));
            let advice = "choose one with `--target`, `--kernel` or `--object`";
            return Err(Failure::new(&format!("`{file}` has {} code objects; {advice}\n{rows}", several.len())));
        }
    }
    Ok(Status::Clean)
}

fn heading(number: usize, object: &CodeObject) -> String {
    format!("{number}: {}, {}", object.target, count(object.kernels.len(), "kernel"))
}

fn list(number: usize, object: &CodeObject, format: Format, out: &mut impl Write) -> std::io::Result<()> {
    if format == Format::Json {
        let record = json!({"object": number, "target": object.target.to_string(), "kernels": object.kernels});
        return writeln!(out, "{record}");
    }
    writeln!(out, "{}", heading(number, object))?;
    object.kernels.iter().try_for_each(|name| writeln!(out, "  {}", name.escape_debug()))
}
