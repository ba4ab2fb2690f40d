//! Runs llvm-mc, `check` and the server in turn on one input.

use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use super::session::{Session, TYPED, milliseconds_since};

/// Where each run types a line, and where it breaks and mends one.
const PLACES: usize = 3;
const LLVM_MC: [&str; 5] = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o=/dev/null"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Measure {
    LlvmTime,
    LlvmMemory,
    Start,
    Check,
    Open,
    Keystroke,
    BreakAndMend,
    Hover,
    Completion,
    BusyHover,
    BusyCompletion,
    Highlight,
    Hints,
    Warnings,
    SetEdit,
    MacroEdit,
    OpenedComment,
    NoTarget,
    Memory,
}

/// The request's name, and whether it is made at an operand.
const REQUESTS: [(Measure, &str, bool); 4] = [
    (Measure::Hover, "hover", false),
    (Measure::Completion, "completion", false),
    (Measure::Highlight, "documentHighlight", true),
    (Measure::Hints, "inlayHint", false),
];

/// Replacements made in one edit. It applies to the inputs that have any of the old texts.
const WORST_EDITS: [(Measure, &[(&str, &str)]); 4] = [
    (Measure::SetEdit, &[(".set vgprBase, 0", ".set vgprBase, 8")]),
    (Measure::MacroEdit, &[(r"offen offset:\offset", r"offen offset:\offset+4")]),
    (Measure::OpenedComment, &[(".amdhsa_code_object", "/* .amdhsa_code_object"), (".globl gemm", "/* .globl gemm")]),
    (
        Measure::NoTarget,
        &[(r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942""#, ""), ("amdhsa.target:   amdgcn-amd-amdhsa--gfx942", "")],
    ),
];

/// Milliseconds or mebibytes.
#[derive(Default)]
pub(super) struct Samples(BTreeMap<Measure, Vec<f64>>);

impl Samples {
    fn add(&mut self, measure: Measure, values: impl IntoIterator<Item = f64>) {
        self.0.entry(measure).or_default().extend(values);
    }

    pub(super) fn percentile(&self, measure: Measure, percent: usize) -> Option<f64> {
        let mut values = self.0.get(&measure)?.clone();
        values.sort_by(f64::total_cmp);
        values.get(values.len() * percent / 100).copied()
    }
}

pub(super) fn start_up(binary: &Path, runs: usize) -> Result<Samples> {
    let mut samples = Samples::default();
    for _ in 0..runs * 5 {
        samples.add(Measure::LlvmTime, [timed(Command::new(LLVM_MC[0]).args(&LLVM_MC[1..]).arg("/dev/null"))?.0]);
        samples.add(Measure::Start, [Session::start(binary)?.1]);
    }
    Ok(samples)
}

pub(super) fn input(binary: &Path, path: &Path, runs: usize) -> Result<Samples> {
    let text = std::fs::read_to_string(path)?;
    let mut samples = Samples::default();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..runs {
        let (time, output) = timed(Command::new("time").arg("--format=%M").args(LLVM_MC).arg(path))?;
        samples.add(Measure::LlvmTime, [time]);
        samples.add(Measure::LlvmMemory, [String::from_utf8(output.stderr)?.trim().parse::<f64>()? / 1024.0]);
        samples.add(Measure::Check, [timed(Command::new(binary).arg("check").arg(path))?.0]);
        edit(Session::start(binary)?.0, &text, &mut samples, &mut random)?;
    }
    Ok(samples)
}

fn edit(mut session: Session, text: &str, samples: &mut Samples, random: &mut fastrand::Rng) -> Result<()> {
    samples.add(Measure::Open, [session.open(text)]);
    session.wait_for_warnings();
    session.redraw(0)?;
    // The body of a macro has a row of its own.
    let is_rolled = text.contains(".macro");
    for line in session.some_lines(if is_rolled { &["BLOCK"] } else { &["v_"] }, PLACES, random) {
        type_instruction(&mut session, line, samples, random)?;
    }
    for line in session.some_lines(&["ds_read"], if is_rolled { 0 } else { PLACES }, random) {
        break_and_mend(&mut session, line, samples);
    }
    for line in session.some_lines(&["v_", "ds_", "buffer_", "global_"], 40, random) {
        for (measure, method, at_operand) in REQUESTS {
            samples.add(measure, [session.ask_about(method, line, at_operand)?]);
        }
    }
    samples.add(Measure::Memory, [session.peak_mebibytes()]);
    for (measure, replacements) in WORST_EDITS {
        samples.add(measure, session.replace_and_undo(replacements));
    }
    Ok(())
}

/// Types on a new line, each key as soon as the last has its errors. Then takes the line back key by key, with requests.
fn type_instruction(
    session: &mut Session,
    line: usize,
    samples: &mut Samples,
    random: &mut fastrand::Rng,
) -> Result<()> {
    session.replace((line, 0), (line, 0), "\n");
    samples.add(Measure::Keystroke, [session.wait_for_errors()]);
    for (column, key) in TYPED.char_indices() {
        session.replace((line, column), (line, column), &key.to_string());
        samples.add(Measure::Keystroke, [session.wait_for_errors()]);
    }
    let to_warnings = session.wait_for_warnings();
    samples.add(Measure::Warnings, [to_warnings]);
    session.redraw(line)?;
    for column in (1..TYPED.len()).rev() {
        session.replace((line, column), (line, column + 1), "");
        // Half of the requests come straight after the edit. The others, and the keys after them, come at any moment of
        // the whole pass or of the lints.
        if column % 4 < 2 {
            samples.add(Measure::Keystroke, [session.wait_for_errors()]);
            std::thread::sleep(Duration::from_secs_f64(random.f64() * to_warnings / 1000.0));
        }
        match column % 2 {
            0 => samples.add(Measure::BusyCompletion, [session.ask_at("completion", (line, column))?]),
            _ => samples.add(Measure::BusyHover, [session.ask_at("hover", (line + 1, 3))?]),
        }
    }
    session.replace((line, 0), (line + 1, 0), "");
    session.wait_for_warnings();
    Ok(())
}

/// Deletes the `r` of a `ds_read`, which takes a load away from all that waits for it, and types it again.
fn break_and_mend(session: &mut Session, line: usize, samples: &mut Samples) {
    let column = session.line(line).find("read").unwrap_or(0);
    for (end, text) in [(column + 1, ""), (column, "r")] {
        session.replace((line, column), (line, end), text);
        let time = session.wait_for_errors();
        samples.add(Measure::Keystroke, [time]);
        samples.add(Measure::BreakAndMend, [time]);
        samples.add(Measure::Warnings, [session.wait_for_warnings()]);
    }
}

fn timed(command: &mut Command) -> Result<(f64, Output)> {
    let start = Instant::now();
    let output = command.output().with_context(|| format!("cannot run {command:?}: install llvm-22 and time"))?;
    let time = milliseconds_since(start);
    let said = String::from_utf8_lossy(&[&output.stderr[..], &output.stdout].concat()).into_owned();
    ensure!(output.status.success(), "{command:?} failed: {said:.2000}");
    Ok((time, output))
}
