//! `amdgcn-ls stats`.

use std::io::Write;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::FileId;
use amdgcn_flow::{KernelResources, Live};
use amdgcn_ide::performance::{LoopView, loops_in};
use amdgcn_ide::{loop_summary, operations_per_byte};
use serde_json::{Map, Value, json};

use super::binary::Unit;
use super::budget::Budget;
use super::input::{self, Flags, Lints};
use super::model_flags::ModelFlags;
use super::paths::{self, Paths};
use super::{Failure, Format, Status, file_name, snippet};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paths: Paths,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also give what one round of each loop costs
    #[arg(long)]
    loops: bool,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    model: ModelFlags,
}

/// What one file, or one code object in it, adds to the output.
struct Measured {
    file: String,
    kernels: Vec<String>,
    /// Errors in the file, and broken budgets.
    complaints: String,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let results =
        args.paths.map(&args.flags, |path| args.flags.analyse_units(path, Lints::Skip, |unit| measure(unit, args)));
    let units = Vec::from_iter(results.iter().flatten().flatten());
    let mut status = Status::Clean;
    for Measured { file, kernels, complaints } in &units {
        if args.format == Format::Text && results.len().max(units.len()) > 1 && !kernels.is_empty() {
            writeln!(out, "== {}", annotate_snippets::normalize_untrusted_str(file))?;
        }
        kernels.iter().try_for_each(|kernel| writeln!(out, "{kernel}"))?;
        if !complaints.is_empty() {
            out.flush()?;
            super::print_to_stderr(complaints);
            status = Status::Errors;
        }
    }
    if results.iter().all(Result::is_ok) && units.iter().all(|unit| unit.kernels.is_empty()) {
        super::print_to_stderr("No kernel: there is no `.amdhsa_kernel` or `.amd_kernel_code_t` block.\n");
    }
    Ok(paths::failures(&results).iter().map(|failure| failure.print()).max().unwrap_or(status))
}

fn measure(Unit { analysis, object }: Unit, args: &Args) -> Measured {
    let mut file = file_name(&analysis, FileId::MAIN);
    file.extend(object.as_ref().and_then(|object| Some(format!(" ({})", object.label()?))));
    let mut measured = Measured { kernels: Vec::new(), complaints: input::first_errors(&analysis), file };
    for kernel in analysis.kernels() {
        let peak = analysis.peak_of_live_registers(kernel.items());
        let figures = Figures {
            analysis: &analysis,
            peak: peak.map(|(item, live)| (analysis.line_number_of(item), live)),
            loops: args.loops.then(|| loops_in(&analysis, kernel.items(), args.model.assumptions())),
            kernel: &kernel,
        };
        measured.kernels.push(match args.format {
            Format::Text => figures.text(),
            Format::Json => {
                let mut record = figures.record();
                object.iter().for_each(|object| object.add_keys(&mut record, None));
                record.to_string()
            }
        });
        for overrun in args.budget.overruns(&kernel) {
            measured.complaints +=
                &snippet::plain_error(&format!("`{}` in `{}` {overrun}", kernel.name, measured.file));
        }
    }
    measured
}

struct Figures<'a> {
    analysis: &'a Analysis,
    kernel: &'a KernelResources,
    /// With its line.
    peak: Option<(u32, Live)>,
    loops: Option<Vec<LoopView<'a>>>,
}

impl Figures<'_> {
    fn text(&self) -> String {
        let kernel = self.kernel;
        let name = annotate_snippets::normalize_untrusted_str(&kernel.name);
        let mut lines = vec![format!("{name}: {}", kernel.summary())];
        lines.extend(kernel.explanation());
        lines.extend(self.peak.map(|(line, live)| {
            let agprs = if live.agprs > 0 { format!(" and {} AGPRs", live.agprs) } else { String::new() };
            format!("Live registers peak on line {line}: {} VGPRs{agprs}.", live.vgprs)
        }));
        for one in self.loops.iter().flatten() {
            let cost = one.cost();
            let indent = "  ".repeat(cost.depth.min(8) as usize);
            let (first, last) = (one.line(cost.first), one.line(cost.last));
            lines.push(format!("{indent}Loop on lines {first} to {last}: {}", loop_summary(one)));
            lines.extend(amdgcn_ide::loop_details(one).iter().map(|sentence| format!("{indent}  {sentence}")));
        }
        lines.join("\n  ")
    }

    fn record(&self) -> Value {
        let kernel = self.kernel;
        let mut record = json!({
            "file": file_name(self.analysis, FileId::MAIN),
            "kernel": kernel.name,
            "vgprs": kernel.vgprs,
            "agprs": kernel.agprs,
            "sgprs": kernel.sgprs,
            "lds_bytes": kernel.lds_bytes,
            "scratch_bytes": kernel.scratch_bytes,
            "vgpr_spills": kernel.vgpr_spills,
            "sgpr_spills": kernel.sgpr_spills,
            "code_bytes": kernel.code_bytes,
            "wave_size": kernel.wave_size,
            "waves_per_simd": kernel.waves_per_simd,
            "max_waves_per_simd": kernel.max_waves_per_simd,
            "limited_by": kernel.limits.iter().map(|limit| limit.name()).collect::<Vec<_>>(),
            "live_peak": self.peak.map(|(line, live)| json!({"line": line, "vgprs": live.vgprs, "agprs": live.agprs})),
            "complete": kernel.complete,
        });
        if let Some(loops) = &self.loops {
            record["loops"] = loops.iter().map(Figures::loop_record).collect();
        }
        record
    }

    fn loop_record(one: &LoopView) -> Value {
        let (cost, line) = (one.cost(), |step: usize| one.line(step));
        let units = cost.instructions.iter().map(|(unit, amount)| (unit.name().to_owned(), json!(amount)));
        let waits = cost.exposed_waits.iter().map(|&(wait, load)| json!({"line": line(wait), "load_line": line(load)}));
        json!({
            "line": line(cost.first),
            "end_line": line(cost.last),
            "depth": cost.depth,
            "trip_count": cost.trip_count,
            "cycles": one.prediction().ok().map(|prediction| prediction.cycles),
            "instructions": Map::from_iter(units),
            "conditional_instructions": cost.conditional_instructions,
            "matrix_cycles": cost.matrix_cycles,
            "lds_cycles": cost.lds_cycles,
            "lds_conflict_cycles": cost.lds_conflict_cycles,
            "unknown_lds_accesses": cost.unknown_lds_accesses,
            "lds_bytes": cost.lds_bytes,
            "memory_bytes": cost.memory_bytes,
            "conditional_memory_bytes": cost.conditional_memory_bytes,
            "spill_bytes": cost.spill_bytes,
            "spill_instructions": cost.spill_instructions,
            "pairable_instructions": one.pairable_instructions(),
            "conditional_operations": cost.conditional_operations,
            "operations": cost.operations,
            "operations_per_byte": operations_per_byte(cost),
            "bound_unit": cost.bound.map(|(unit, _)| unit.name()),
            "bound_cycles": cost.bound.map(|(_, cycles)| cycles),
            "exposed_waits": waits.collect::<Vec<_>>(),
        })
    }
}
