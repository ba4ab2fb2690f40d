//! `amdgcn-ls disassemble`.

use std::io::Write;
use std::path::PathBuf;

use amdgcn_object::CodeObject;
use serde_json::json;

use super::input::unreadable;
use super::{Failure, Format, Status, binary};
use crate::config::values::TargetName;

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
    let mut selection = binary::select(&args.file, &bytes, args.target.clone().map(String::from).as_slice())?;
    let kernel = args.kernel.as_deref().map(|name| name.strip_suffix(".kd").unwrap_or(name));
    selection.narrow(&args.file, args.object, kernel)?;
    if args.list {
        selection.objects.iter().try_for_each(|(number, object)| list(*number, object, args.format, out))?;
    } else {
        let source = selection.only(&args.file)?.1.disassemble(kernel);
        out.write_all(source.map_err(|error| unreadable(&args.file, &error))?.text.as_bytes())?;
    }
    Ok(Status::Clean)
}

fn list(number: usize, object: &CodeObject, format: Format, out: &mut impl Write) -> std::io::Result<()> {
    if format == Format::Json {
        let record = json!({"object": number, "target": object.target.to_string(), "kernels": object.kernels});
        return writeln!(out, "{record}");
    }
    writeln!(out, "{}", binary::heading(number, object))?;
    object.kernels.iter().try_for_each(|name| writeln!(out, "  {}", name.escape_debug()))
}
