//! `amdgcn-ls run`.

mod invocation;
mod trace;
mod watch;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_assembler::Severity;
use amdgcn_emulator::{Machine, Progress, Refusal};
use amdgcn_runner::{Error, Prepared, Request};
use serde_json::{Value, json};

use super::binary::Unit;
use super::{Failure, Format, Status, json, snippet};
pub(crate) use invocation::Invocation;

/// What a shell reports for a process that Ctrl-C has ended.
const INTERRUPTED_STATUS: i32 = 130;
/// Text shows this many findings of one code and severity.
const SHOWN_OF_A_KIND: usize = 5;

const VALUES_HELP: &str = "\
Values of --arg:
  17, -1, 0x10           The argument's bits; 0 is a null pointer
  2.5, bf16:1.5          A float of the argument's size, or of the type that is named
  f32[64x32]             A buffer that nothing has written
  f32[64]:zeros          A buffer with contents; also :index, :random, :random:0..9 and :1,2,3
  @x.npy, bf16:@x.bin    A buffer from a NumPy array, or from raw bytes
  same:x, same:x+256     A pointer into the buffer of the argument x
Types: u8 to u64, i8 to i64, f64, f32, f16, bf16, e4m3, e5m2, e4m3fnuz, e5m2fnuz, e2m3, e3m2, e2m1

A launch can stand in the file too:
  ; amdgcn-ls: workgroups=4 arg x=f32[1024]:random arg n=1024 expect x=@right.npy";

#[derive(clap::Args)]
#[command(after_help = VALUES_HELP)]
pub(crate) struct Args {
    /// Source, a code object or a bundle; `-` for source on standard input
    file: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    invocation: Invocation,
    #[command(flatten)]
    tracing: trace::Tracing,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let (invocation, options) = (&args.invocation, args.invocation.options());
    let failure = |message: String| Failure::new(&message);
    let unit = invocation.analyse_file(&args.file)?;
    let analysis = &unit.analysis;
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let request = Request {
        command: ["amdgcn-ls".into()].into_iter().chain(words).collect(),
        ..invocation.request(Path::new(""))
    };
    let prepared = match amdgcn_runner::prepare(analysis, &request) {
        Ok(prepared) => prepared,
        Err(Error::Launch(message)) => return Err(failure(message)),
        Err(Error::Source(errors)) => {
            errors.iter().try_for_each(|error| out.write_all(rendered(&unit, error, args.format).as_bytes()))?;
            return Ok(Status::Errors);
        }
    };
    invocation.check_savings(analysis, &prepared).map_err(failure)?;
    if args.tracing.is_wanted() {
        args.tracing.print(analysis, &prepared, &options, args.format, out)?;
    }

    let (launch, progress) = (&prepared.launch, Progress::default());
    let machine =
        watch::watched(&progress, launch.workgroup_count(), || amdgcn_emulator::run(launch, &options, &progress));
    let machine = machine.map_err(|error| failure(format!("cannot watch for Ctrl-C: {error}")))?;
    let machine = machine.map_err(|limit| refused(analysis, limit))?;
    let diagnostics = prepared.diagnostics(analysis, &machine);
    prepared.read_failure().map_or(Ok(()), |message| Err(Failure::new(message)))?;

    print_findings(&unit, &diagnostics, args.format, out)?;
    let faults = diagnostics.iter().filter(|found| found.severity <= Severity::Warning).count();
    if args.format == Format::Json {
        writeln!(out, "{}", summary(&prepared, &machine, faults))?;
    } else {
        if invocation.saves_nothing() && !prepared.has_expectations() {
            out.write_all(prepared.views(&machine).as_bytes())?;
        }
        let notes = prepared.doubts.iter().cloned().chain(prepared.approximation_note(&machine));
        notes.chain([prepared.sentence(&machine, faults)]).try_for_each(|line| writeln!(out, "{line}"))?;
    }
    out.flush()?;
    // A complete run may still have been cut short in the runs that look for uses of unwritten memory.
    if progress.is_cancelled() {
        // Half a result must not take the place of a file that an earlier run has saved.
        super::print_to_stderr(if invocation.saves_nothing() {
            "Interrupted.\n"
        } else {
            "Interrupted, so nothing is saved.\n"
        });
        std::process::exit(INTERRUPTED_STATUS);
    }
    invocation.save(&prepared, &machine).map_err(failure)?;
    Ok(if faults == 0 && machine.is_complete() { Status::Clean } else { Status::Errors })
}

fn refused(analysis: &Analysis, limit: Refusal) -> Failure {
    Failure::new(&amdgcn_runner::refusal(limit).text(analysis))
}

/// One fault in unrolled code is met on dozens of lines, which would push the other findings off the screen.
fn print_findings(unit: &Unit, findings: &[Diagnostic], format: Format, out: &mut impl Write) -> std::io::Result<()> {
    let mut counts: BTreeMap<(Severity, &str), usize> = BTreeMap::new();
    for finding in findings {
        let of_its_kind = counts.entry((finding.severity, finding.code.name)).or_default();
        *of_its_kind += 1;
        if format == Format::Json || *of_its_kind <= SHOWN_OF_A_KIND {
            out.write_all(rendered(unit, finding, format).as_bytes())?;
        }
    }
    for ((_, code), all) in counts.into_iter().filter(|&(_, all)| format == Format::Text && all > SHOWN_OF_A_KIND) {
        writeln!(
            out,
            "Only the first {SHOWN_OF_A_KIND} of {all} `{code}` findings are shown. `--format json` has all."
        )?;
    }
    Ok(())
}

/// As `check` prints it.
fn rendered(Unit { analysis, object }: &Unit, diagnostic: &Diagnostic, format: Format) -> String {
    let annotated = object.as_ref().map(|object| object.annotated(diagnostic));
    let diagnostic = annotated.as_ref().unwrap_or(diagnostic);
    match (format, object) {
        (Format::Text, _) => snippet::diagnostic(analysis, diagnostic),
        (Format::Json, None) => json::diagnostic(analysis, diagnostic),
        (Format::Json, Some(object)) => {
            let mut record = serde_json::from_str(&json::diagnostic(analysis, diagnostic)).expect("it is JSON");
            object.add_keys(&mut record, Some(diagnostic.location.line));
            format!("{record}\n")
        }
    }
}

fn summary(prepared: &Prepared, machine: &Machine, findings: usize) -> Value {
    let buffers = prepared.buffers.iter().zip(&prepared.launch.buffers).enumerate().map(|(index, (named, buffer))| {
        json!({
            "name": named.name,
            "type": (!named.is_raw).then(|| named.element.name()),
            "shape": if named.is_raw { vec![buffer.size] } else { named.shape.clone() },
            "address": format!("{:#x}", amdgcn_emulator::buffer_address(index)),
            "bytes": buffer.size,
            "written_bytes": machine.written_ranges(index).iter().map(|range| range.end - range.start).sum::<u64>(),
        })
    });
    json!({
        "kernel": prepared.name,
        "workgroups": prepared.launch.workgroups,
        "workgroup_size": prepared.launch.workgroup_size,
        "complete": machine.is_complete(),
        "instructions": machine.steps(),
        "findings": findings,
        "approximations": machine.approximations(),
        "buffers": Vec::from_iter(buffers),
    })
}
