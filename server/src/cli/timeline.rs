//! `amdgcn-ls timeline`.

use std::io::{self, Write};

use amdgcn_analysis::Analysis;
use amdgcn_assembler::FileId;
use amdgcn_assembler::wording::{count, list};
use amdgcn_ide::performance::{InstructionTime, LoopView, Prediction, bottleneck_name, loops_in, resource_name};
use amdgcn_ide::{View, loop_summary, uncounted_work};
use annotate_snippets::normalize_untrusted_str;
use serde_json::{Map, Value, json};

use super::binary::Unit;
use super::input::FileArgs;
use super::model_flags::ModelFlags;
use super::report::short_text;
use super::{Failure, Format, Status};

/// Without `--line`, a loop lists this many instructions.
const STALLS_LISTED: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the innermost loop around this line, with every instruction
    #[arg(long, value_name = "NUMBER")]
    line: Option<u32>,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    model: ModelFlags,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let place = args.line.map(|line| format!(" around line {line}")).unwrap_or_default();
    args.input.report(out, &format!("There is no loop{place}."), |unit, text| write_unit(unit, args, text))
}

fn write_unit(Unit { analysis, object }: &Unit, args: &Args, out: &mut Vec<u8>) -> io::Result<()> {
    let mut loops = loops_in(analysis, 0..analysis.items().len() as u32, args.model.assumptions());
    if let Some(line) = args.line {
        loops.retain(|one| (one.line(one.cost().first)..=one.line(one.cost().last)).contains(&line));
        let deepest = loops.iter().map(|one| one.cost().depth).max();
        loops.retain(|one| Some(one.cost().depth) == deepest);
    }
    for one in &loops {
        match args.input.format {
            Format::Json => {
                let mut record = record(analysis, one);
                object.iter().for_each(|object| object.add_keys(&mut record, Some(one.line(one.cost().first) - 1)));
                writeln!(out, "{record}")?;
            }
            Format::Text => {
                let label =
                    object.as_ref().and_then(|object| Some(format!(" ({})", object.label()?))).unwrap_or_default();
                let kernel = one.kernel_name().map(|name| format!("{}{label}, loop", normalize_untrusted_str(name)));
                let (first, last) = (one.line(one.cost().first), one.line(one.cost().last));
                writeln!(
                    out,
                    "{} on lines {first} to {last}: {}",
                    kernel.as_deref().unwrap_or("Loop"),
                    loop_summary(one)
                )?;
                match one.prediction() {
                    Ok(prediction) => write_prediction(analysis, one, prediction, args.line.is_some(), out)?,
                    Err(reason) => writeln!(out, "  {}", reason.explanation())?,
                }
                writeln!(out)?;
            }
        }
    }
    Ok(())
}

fn write_prediction(
    analysis: &Analysis,
    one: &LoopView,
    prediction: &Prediction,
    lists_all: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "  {}", prediction.assumptions_text())?;
    let busy = prediction.timeline.usage.iter().filter(|(_, share)| *share >= 0.005);
    let busy = busy.map(|&(resource, share)| format!("{:.0}% of {}", 100.0 * share, resource_name(resource).1));
    let busy = list(busy, "and");
    if !busy.is_empty() {
        writeln!(out, "  It uses {busy}.")?;
    }
    uncounted_work(one.cost()).try_for_each(|sentence| writeln!(out, "  {sentence}"))?;
    if prediction.unlisted_cycles > 0 {
        writeln!(
            out,
            "  Further rounds of inner loops take {}, which the table leaves out.",
            count(prediction.unlisted_cycles, "cycle")
        )?;
    }
    let mut times = prediction.instructions();
    if !lists_all {
        times.retain(|time| time.cause.is_some());
        times.sort_by(|left, right| right.stall.total_cmp(&left.stall));
        times.truncate(STALLS_LISTED);
        times.sort_by(|left, right| left.issues_at.total_cmp(&right.issues_at));
    }
    let view = View::new(analysis, FileId::MAIN);
    let texts = Vec::from_iter(times.iter().map(|time| short_text(view, one.item(time.step))));
    let width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
    if !times.is_empty() {
        writeln!(out, "  {:>6}  {:>6}  instruction", "line", "cycle")?;
    }
    for (time, text) in times.iter().zip(texts) {
        let row = format!(
            "  {:>6}  {:>6.0}  {text:width$}  {}",
            one.line(time.step),
            time.issues_at,
            one.stall_text(time).unwrap_or_default()
        );
        writeln!(out, "{}", row.trim_end())?;
    }
    Ok(())
}

fn record(analysis: &Analysis, one: &LoopView) -> Value {
    let cost = one.cost();
    let mut record = json!({
        "file": super::file_name(analysis, FileId::MAIN),
        "kernel": one.kernel_name(),
        "line": one.line(cost.first),
        "end_line": one.line(cost.last),
        "depth": cost.depth,
        "trip_count": cost.trip_count,
        "bound_cycles": cost.bound.map(|(_, cycles)| cycles),
        "cycles": one.prediction().ok().map(|prediction| prediction.cycles),
        "missing_figure": one.prediction().err().map(|reason| reason.explanation()),
    });
    let Ok(prediction) = one.prediction() else { return record };
    let instruction = |time: &InstructionTime| {
        json!({
            "line": one.line(time.step),
            "cycle": time.issues_at.round() as u64,
            "stall": time.stall.round() as u64,
            "cause": time.cause_name(),
            "cause_line": time.awaited_step().map(|step| one.line(step)),
            "reason": one.stall_text(time),
        })
    };
    let usage = prediction.timeline.usage.iter();
    let usage = usage
        .map(|&(resource, share)| (resource_name(resource).0.to_owned(), json!((share * 1000.0).round() / 1000.0)));
    record["limited_by"] = json!(bottleneck_name(prediction).0);
    record["waves_per_simd"] = json!(prediction.timeline.waves_per_simd);
    record["workgroup_waves"] = json!(prediction.workgroup_waves);
    record["memory_latency"] = json!(prediction.memory.latency);
    record["memory_bandwidth"] = json!(prediction.memory.bytes_per_cycle);
    record["usage"] = Map::from_iter(usage).into();
    record["instructions"] = prediction.instructions().iter().map(instruction).collect();
    record
}
