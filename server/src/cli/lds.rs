//! `amdgcn-ls lds`.

use std::io::{self, Write};

use amdgcn_analysis::Analysis;
use amdgcn_ide::LdsQueries;
use amdgcn_ide::{BankGrid, KernelLds, LdsView};
use annotate_snippets::normalize_untrusted_str;
use clap::builder::styling::{AnsiColor, Style};
use serde_json::{Value, json};

use super::binary::{Disassembled, Unit};
use super::input::{self, FileArgs, Lints};
use super::{Failure, Format, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: FileArgs,
    /// Only the accesses on this line, each with its grid of lanes and banks
    #[arg(long, value_name = "NUMBER")]
    line: Option<u32>,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let shown = args.input.flags.analyse_units(&args.input.file, Lints::Skip, |unit| {
        let mut text = Vec::new();
        write_unit(&unit, args, &mut text).map(|()| (text, input::first_errors(&unit.analysis)))
    })?;
    let shown = shown.into_iter().collect::<io::Result<Vec<_>>>()?;
    if shown.iter().all(|(text, _)| text.is_empty()) {
        let place = args.line.map(|line| format!(" on line {line}")).unwrap_or_default();
        super::print_to_stderr(&format!("No kernel with a descriptor has an LDS access{place}.\n"));
    }
    for (text, errors) in &shown {
        out.write_all(text)?;
        super::print_to_stderr(errors);
    }
    Ok(if shown.iter().all(|(_, errors)| errors.is_empty()) { Status::Clean } else { Status::Errors })
}

fn write_unit(Unit { analysis, object }: &Unit, args: &Args, out: &mut impl Write) -> io::Result<()> {
    let mut kernels = analysis.lds_kernels();
    for kernel in &mut kernels {
        kernel.accesses.retain(|access| args.line.is_none_or(|line| line == analysis.line_number_of(access.item)));
    }
    kernels.retain(|kernel| !kernel.accesses.is_empty());
    let write_record = |kernel: &KernelLds, access: &LdsView, out: &mut dyn Write| {
        let mut record = record(analysis, kernel, access);
        object.iter().for_each(|object| object.add_keys(&mut record, Some(analysis.line_number_of(access.item) - 1)));
        writeln!(out, "{record}")
    };
    kernels.iter().try_for_each(|kernel| match args.input.format {
        Format::Json => kernel.accesses.iter().try_for_each(|access| write_record(kernel, access, out)),
        Format::Text => write_kernel(analysis, object.as_ref(), kernel, args.line.is_some(), out),
    })
}

fn mnemonic(analysis: &Analysis, access: &LdsView) -> &'static str {
    analysis.items()[access.item as usize].instruction().map_or("", |id| analysis.instruction(id).mnemonic())
}

fn record(analysis: &Analysis, kernel: &KernelLds, access: &LdsView) -> Value {
    let (used, conflicts) = (access.used(), access.used().conflicts());
    let is_absolute = used.addresses.as_ref().is_some_and(|known| !known.is_relative);
    let addresses = used.byte_addresses().filter(|_| is_absolute);
    json!({
        "kernel": kernel.name,
        "line": analysis.line_number_of(access.item),
        "mnemonic": mnemonic(analysis, access),
        "bytes": used.access.bytes,
        "addresses": addresses.as_ref().map(|all| all.get(..access.launch.work_items() as usize)),
        "pattern": access.pattern(),
        "lanes_are_exact": used.addresses.as_ref().map(|known| known.lanes_are_exact),
        "in_loop": used.is_in_loop,
        "ways": conflicts.map(|conflicts| conflicts.ways),
        "conflict_cycles": conflicts.map(|conflicts| conflicts.cycles),
        "rule": used.rule.map(|rule| rule.evidence.name()),
        "missing_figure": access.missing_figure(),
        "workgroup_size": access.launch.workgroup_size,
    })
}

fn colour_of(ways: usize) -> Style {
    match ways {
        0 | 1 => AnsiColor::Green.on_default(),
        2 => AnsiColor::Yellow.on_default(),
        _ => AnsiColor::Red.on_default().bold(),
    }
}

/// The table, then the details of all accesses or else of the worst.
fn write_kernel(
    analysis: &Analysis,
    object: Option<&Disassembled>,
    kernel: &KernelLds,
    shows_all: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let launch = &kernel.accesses[0].launch;
    let size = launch.workgroup_size.map(|side| side.to_string()).join("x");
    let source = if launch.size_source.is_guess() { " (assumed)" } else { "" };
    let label = object.and_then(|object| Some(format!(" ({})", object.label()?))).unwrap_or_default();
    let offset_heading = if object.is_some() { "    offset" } else { "" };
    let offset = |access: &LdsView| {
        let offset = object?.locate(analysis.line_number_of(access.item) - 1)?.offset?;
        Some(format!("{offset:>#10x}"))
    };
    writeln!(out, "{}{label}: workgroup of {size}{source}", normalize_untrusted_str(&kernel.name))?;
    let width =
        kernel.accesses.iter().map(|access| mnemonic(analysis, access).len()).fold("instruction".len(), usize::max);
    writeln!(out, "  {:>6}{offset_heading}  {:width$}  ways  lost  {:10}  address", "line", "instruction", "rule")?;
    for access in &kernel.accesses {
        let (used, conflicts) = (access.used(), access.used().conflicts());
        let [ways, lost] = conflicts
            .map_or(["-".into(), "-".into()], |known| [known.ways, known.cycles].map(|figure| figure.to_string()));
        let style = conflicts.map_or(Style::new(), |known| colour_of(known.ways as usize));
        writeln!(
            out,
            "  {:>6}{}  {:width$}  {style}{ways:>4}  {lost:>4}{style:#}  {:10}  {}",
            analysis.line_number_of(access.item),
            offset(access).unwrap_or_default(),
            mnemonic(analysis, access),
            used.rule.map_or("none", |rule| rule.evidence.name()),
            access.pattern().unwrap_or_else(|| format!("not known: {}", access.missing_figure().unwrap_or_default())),
        )?;
    }
    if kernel.ran_out_of_budget {
        writeln!(out, "  The dry run's budget ran out, so some paths were not followed.")?;
    }
    let loss = |access: &&LdsView| access.used().conflicts().map_or(0, |conflicts| conflicts.cycles);
    let worst = kernel
        .accesses
        .iter()
        .rev()
        .filter(|access| loss(access) > 0)
        .max_by_key(|access| (access.used().is_in_loop, loss(access)));
    for access in
        kernel.accesses.iter().filter(|access| shows_all || worst.is_some_and(|worst| worst.item == access.item))
    {
        writeln!(
            out,
            "\nLine {}. {}",
            analysis.line_number_of(access.item),
            access.page().plain_text().replace("\n\n", "\n")
        )?;
        access.grid().map_or(Ok(()), |grid| write_grid(&grid, shows_all, out))?;
    }
    writeln!(out)
}

/// A row for each cycle that a group of lanes takes, with the lane that each bank serves in it. Unless it
/// shows all, it shows the slowest group.
fn write_grid(grid: &BankGrid, shows_all: bool, out: &mut impl Write) -> io::Result<()> {
    // An aligned access covers whole columns of this many banks.
    let columns = || (0..grid.rule.banks).step_by((grid.rule.bytes / 4).next_power_of_two() as usize);
    write!(out, "\n  Lanes of wave {} by bank, one row a cycle\n  bank    ", grid.wave)?;
    columns().try_for_each(|bank| write!(out, "{bank:>3}"))?;
    let worst = grid.rule.conflicts(&grid.addresses).group;
    for group in (0..grid.rule.groups(grid.addresses.len())).filter(|&group| shows_all || group == worst) {
        let banks = Vec::from_iter(columns().map(|bank| grid.lanes_at(group, bank)));
        for cycle in 0..banks.iter().map(Vec::len).max().unwrap_or(0) {
            write!(out, "\n  {:8}", if cycle == 0 { format!("group {group}") } else { String::new() })?;
            for lanes in &banks {
                let style = colour_of(lanes.len());
                match lanes.get(cycle) {
                    Some(lane) => write!(out, "{style}{lane:>3}{style:#}")?,
                    None => write!(out, "  .")?,
                }
            }
        }
    }
    writeln!(out)
}
