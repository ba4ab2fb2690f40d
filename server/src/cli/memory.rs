//! `amdgcn-ls memory`.

use std::io::{self, Write};

use amdgcn_analysis::Analysis;
use amdgcn_ide::performance::{GlobalAccessView, KernelAccesses, global_accesses};
use annotate_snippets::normalize_untrusted_str;
use serde_json::{Value, json};

use super::binary::Unit;
use super::input::FileArgs;
use super::{Failure, Format, Status};

pub(super) fn run(args: &FileArgs, out: &mut impl Write) -> Result<Status, Failure> {
    args.report(
        out,
        "No kernel with a descriptor has a vector access to global memory.",
        |Unit { analysis, object }, out| {
            for kernel in global_accesses(analysis) {
                if args.format == Format::Text {
                    let label =
                        object.as_ref().and_then(|object| Some(format!(" ({})", object.label()?))).unwrap_or_default();
                    writeln!(out, "{}{label}", normalize_untrusted_str(&kernel.name))?;
                    write_table(analysis, &kernel, out)?;
                    continue;
                }
                for access in &kernel.accesses {
                    let mut record = record(analysis, &kernel, access);
                    object
                        .iter()
                        .for_each(|it| it.add_keys(&mut record, Some(analysis.line_number_of(access.item) - 1)));
                    writeln!(out, "{record}")?;
                }
            }
            Ok(())
        },
    )
}

fn mnemonic(analysis: &Analysis, view: &GlobalAccessView) -> &'static str {
    analysis.items()[view.item as usize].instruction().map_or("", |id| analysis.instruction(id).mnemonic())
}

fn record(analysis: &Analysis, kernel: &KernelAccesses, view: &GlobalAccessView) -> Value {
    let footprint = view.access.footprint.as_ref().ok();
    json!({
        "kernel": kernel.name,
        "line": analysis.line_number_of(view.item),
        "mnemonic": mnemonic(analysis, view),
        "bytes": view.access.bytes,
        "in_loop": view.is_in_loop,
        "pattern": view.pattern(),
        "line_bytes": footprint.map(|it| it.line_bytes),
        "cache_lines": footprint.map(|it| it.lines),
        "least_cache_lines": footprint.map(|it| it.least_lines),
        "assumes_stride": footprint.map(|it| it.rests_on_stride),
        "missing_figure": view.missing_figure(),
    })
}

fn write_table(analysis: &Analysis, kernel: &KernelAccesses, out: &mut impl Write) -> io::Result<()> {
    let width = kernel.accesses.iter().map(|view| mnemonic(analysis, view).len()).fold("instruction".len(), usize::max);
    writeln!(out, "  {:>6}  {:width$}  loop  lines   least  address", "line", "instruction")?;
    let mut has_guess = false;
    for view in &kernel.accesses {
        let footprint = view.access.footprint.as_ref().ok();
        let [lines, least] =
            footprint.map_or(["-".into(), "-".into()], |it| [it.lines, it.least_lines].map(|it| it.to_string()));
        let is_guess = footprint.is_some_and(|it| it.rests_on_stride);
        has_guess |= is_guess;
        let address =
            view.pattern().unwrap_or_else(|| format!("not known: {}", view.missing_figure().unwrap_or_default()));
        writeln!(
            out,
            "  {:>6}  {:width$}  {:4}  {lines:>5}{}  {least:>5}  {}",
            analysis.line_number_of(view.item),
            mnemonic(analysis, view),
            if view.is_in_loop { "yes" } else { "" },
            if is_guess { '*' } else { ' ' },
            normalize_untrusted_str(&address),
        )?;
    }
    if has_guess {
        writeln!(
            out,
            "  * If the stride is a whole number of cache lines. `--arg NAME=VALUE` gives an argument its value."
        )?;
    }
    writeln!(out)
}
