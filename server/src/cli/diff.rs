//! `amdgcn-ls diff`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use amdgcn_ide::performance::{Build, Figure, KernelComparison, LoopComparison, compare};
use annotate_snippets::normalize_untrusted_str;
use serde_json::{Map, Value, json};

use super::input::{self, Flags, Lints};
use super::model_flags::ModelFlags;
use super::{Failure, Format, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The earlier build: source or a code object
    before: PathBuf,
    /// The later build
    after: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    model: ModelFlags,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let ((before, first_errors), (after, second_errors)) = (read(&args.before, args)?, read(&args.after, args)?);
    let errors = first_errors + &second_errors;
    super::print_to_stderr(&errors);
    for (path, build) in [(&args.before, &before), (&args.after, &after)] {
        if build.kernels.is_empty() {
            return Err(Failure::new(&format!("`{}` has no kernel with a descriptor to compare", path.display())));
        }
    }
    for kernel in compare(&before, &after) {
        match args.format {
            Format::Text => write_kernel(&kernel, args, out)?,
            Format::Json => writeln!(out, "{}", record(&kernel))?,
        }
    }
    Ok(if errors.is_empty() { Status::Clean } else { Status::Errors })
}

/// With its first errors.
fn read(path: &Path, args: &Args) -> Result<(Build, String), Failure> {
    let units = args.flags.analyse_units(path, Lints::Skip, |unit| {
        (Build::of(&unit.analysis, args.model.assumptions()), input::first_errors(&unit.analysis))
    })?;
    let (builds, errors): (Vec<Build>, String) = units.into_iter().unzip();
    Ok((Build { kernels: builds.into_iter().flat_map(|build| build.kernels).collect() }, errors))
}

/// To one decimal, which is all that a figure has after it was divided by a ratio of work.
fn rounded(figure: Option<f64>) -> Option<f64> {
    figure.map(|figure| (figure * 10.0).round() / 10.0)
}

fn has_changed(figure: &Figure) -> bool {
    rounded(figure.before) != rounded(figure.after)
}

fn loop_has_changed(one: &LoopComparison) -> bool {
    one.lines.contains(&None) || one.work_ratio != 1.0 || one.figures.iter().any(has_changed)
}

fn kernel_has_changed(kernel: &KernelComparison) -> bool {
    kernel.names.contains(&None) || kernel.figures.iter().any(has_changed) || kernel.loops.iter().any(loop_has_changed)
}

fn record(kernel: &KernelComparison) -> Value {
    let number = |figure: Option<f64>| match rounded(figure) {
        Some(whole) if whole.fract() == 0.0 => json!(whole as u64),
        other => json!(other),
    };
    let sides = |[before, after]: [Value; 2]| json!({"before": before, "after": after});
    let figures = |figures: &[Figure]| {
        Map::from_iter(figures.iter().map(|it| (it.key.clone(), sides([it.before, it.after].map(number)))))
    };
    let of_loop = |one: &LoopComparison| {
        json!({
            "line": sides(one.lines.map(|lines| json!(lines.map(|[first, _]| first)))),
            "end_line": sides(one.lines.map(|lines| json!(lines.map(|[_, last]| last)))),
            "changed": loop_has_changed(one),
            "work_ratio": one.work_ratio,
            "work_unit": one.work_unit,
            "limited_by": sides(one.bottlenecks.map(|names| json!(names.map(|(key, _)| key)))),
            "figures": figures(&one.figures),
        })
    };
    json!({
        "kernel": sides(kernel.names.each_ref().map(|name| json!(name))),
        "changed": kernel_has_changed(kernel),
        "figures": figures(&kernel.figures),
        "loops": Value::from_iter(kernel.loops.iter().map(of_loop)),
    })
}

fn write_kernel(kernel: &KernelComparison, args: &Args, out: &mut impl Write) -> io::Result<()> {
    let only_in = |side: usize| {
        format!("only in {}", normalize_untrusted_str(&[&args.before, &args.after][side].to_string_lossy()))
    };
    match kernel.names.each_ref().map(|name| name.as_deref().map(normalize_untrusted_str)) {
        [Some(before), Some(after)] => {
            let name = if before == after { before.to_string() } else { format!("{before} -> {after}") };
            writeln!(out, "{name}{}", if kernel_has_changed(kernel) { "" } else { ": no figure has changed" })?;
        }
        [Some(name), None] => writeln!(out, "{name}: {}", only_in(0))?,
        [None, name] => writeln!(out, "{}: {}", name.unwrap_or_default(), only_in(1))?,
    }
    write_figures(&kernel.figures, "  ", out)?;
    for one in kernel.loops.iter().filter(|one| loop_has_changed(one)) {
        match one.lines.map(|lines| lines.map(|[first, last]| format!("lines {first} to {last}"))) {
            [Some(before), Some(after)] => writeln!(out, "  Loop on {before} -> {after}")?,
            [Some(lines), None] => writeln!(out, "  Loop on {lines}: {}", only_in(0))?,
            [None, lines] => writeln!(out, "  Loop on {}: {}", lines.unwrap_or_default(), only_in(1))?,
        }
        if one.work_ratio != 1.0 {
            let (ratio, unit) = (one.work_ratio, one.work_unit);
            writeln!(
                out,
                "    A round now has {ratio:.2} times the {unit}. The figures are for the work of one earlier round."
            )?;
        }
        write_figures(&one.figures, "    ", out)?;
        if let [Some((_, before)), Some((_, after))] = one.bottlenecks
            && before != after
        {
            writeln!(out, "    It was limited by {before}, and now is by {after}.")?;
        }
    }
    Ok(())
}

fn write_figures(figures: &[Figure], indent: &str, out: &mut impl Write) -> io::Result<()> {
    for figure in figures.iter().filter(|figure| has_changed(figure)) {
        let [before, after] =
            [figure.before, figure.after].map(|it| rounded(it).map_or("-".to_owned(), |it| it.to_string()));
        let ratio =
            figure.before.zip(figure.after).filter(|&(before, _)| before > 0.0).map(|(before, after)| after / before);
        let change = ratio.map(|ratio| format!("  {:>+7.1}%", 100.0 * (ratio - 1.0))).unwrap_or_default();
        let name = format!("{indent}{}", figure.name);
        writeln!(out, "{name:32}{before:>8} -> {after:>8}{change}")?;
    }
    Ok(())
}
