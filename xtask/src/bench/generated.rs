//! Typing and `check` on generated inputs, and the two floors that they must keep on compiler output.

use anyhow::{Result, ensure};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::cost::{self, Cost, rounded};
use super::session::Session;
use super::{copies, gemm};
use crate::corpus;
use crate::dist::root;

/// Compiling one function of libclc in this many gives about 130,000 lines.
const STRIDE: usize = 18;
/// Each block of the matrix kernel has 80 instructions.
const GEMM_BLOCKS: usize = 500;
/// Each run types a line at this many places.
const PLACES: usize = 3;
const TYPED: &str = "v_add_f32 v1, v2, v3";
const LLVM_MC_FLAGS: [&str; 4] = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o=/dev/null"];
/// On compiler output, llvm-mc must take at least this many times as long, by the clock.
const FLOORS: [(Measure, f64); 2] = [(Measure::Check, 6.0), (Measure::Keystroke, 250.0)];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Input {
    Compiled,
    Unrolled,
    Warnings,
    Macros,
}

impl Input {
    fn name(self) -> &'static str {
        match self {
            Input::Compiled => "compiled",
            Input::Unrolled => "unrolled",
            Input::Warnings => "warnings",
            Input::Macros => "macros",
        }
    }

    /// Writes the input at `times` its usual size.
    fn write(self, times: usize) -> Result<PathBuf> {
        let text = match self {
            Input::Compiled => copies::of(&fs::read_to_string(corpus::compiled("gfx942", "", STRIDE)?)?, times),
            Input::Unrolled => gemm::written_out(GEMM_BLOCKS * times),
            Input::Warnings => gemm::without_waits(GEMM_BLOCKS * times),
            Input::Macros => gemm::rolled(GEMM_BLOCKS * times),
        };
        let folder = root().join("target/bench");
        let path = folder.join(format!("{}-x{times}.s", self.name()));
        fs::create_dir_all(folder)?;
        fs::write(&path, text)?;
        Ok(path)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Measure {
    LlvmMc,
    Check,
    Open,
    Keystroke,
    BusyRequest,
    Warnings,
}

impl Measure {
    /// Its name, and the percentile of its samples that is shown.
    fn row(self) -> (&'static str, usize) {
        match self {
            Measure::LlvmMc => ("llvm-mc", 50),
            Measure::Check => ("`check`", 50),
            Measure::Open => ("Open to errors", 50),
            Measure::Keystroke => ("Keystroke to errors, p95", 95),
            Measure::BusyRequest => ("Hover or completion while typing, p95", 95),
            Measure::Warnings => ("Last keystroke to all warnings", 50),
        }
    }
}

#[derive(Default)]
struct Samples(BTreeMap<Measure, Vec<Cost>>);

impl Samples {
    fn add(&mut self, measure: Measure, cost: Cost) {
        self.0.entry(measure).or_default().push(cost);
    }

    fn figure(&self, measure: Measure) -> Cost {
        Cost::percentile(&self.0[&measure], measure.row().1)
    }

    fn times_faster(&self, measure: Measure) -> f64 {
        self.figure(Measure::LlvmMc).wall / self.figure(measure).wall
    }
}

/// Prints a table, and fails if a floor is broken. `sizes` are multiples of the inputs' usual size.
pub(super) fn run(binary: &Path, inputs: &[Input], sizes: &[usize], runs: usize) -> Result<()> {
    println!("| Input | Measure | Time | Of llvm-mc's | CPU time | Peak memory |\n|---|---|--:|--:|--:|--:|");
    let mut broken = Vec::new();
    for (&input, &times) in inputs.iter().flat_map(|input| sizes.iter().map(move |times| (input, times))) {
        let samples = measure(binary, &input.write(times)?, runs.div_ceil(times))?;
        let name = if times == 1 { input.name().to_owned() } else { format!("{} ×{times}", input.name()) };
        for &measure in samples.0.keys() {
            let Cost { wall, cpu, mebibytes } = samples.figure(measure);
            let (label, share) = (measure.row().0, rounded(samples.times_faster(measure)));
            println!(
                "| {name} | {label} | {} ms | 1/{share} | {} ms | {mebibytes:.0} MiB |",
                rounded(wall),
                rounded(cpu)
            );
        }
        for (measure, floor) in FLOORS {
            if input == Input::Compiled && times == 1 && samples.times_faster(measure) < floor {
                broken.push(format!("{} takes more than 1/{floor} of llvm-mc's time", measure.row().0));
            }
        }
    }
    ensure!(broken.is_empty(), "on compiler output: {}", broken.join("; "));
    Ok(())
}

fn measure(binary: &Path, path: &Path, runs: usize) -> Result<Samples> {
    let (mut samples, mut random) = (Samples::default(), fastrand::Rng::with_seed(1));
    let file = path.to_string_lossy();
    let programs =
        [(Measure::LlvmMc, Path::new("llvm-mc-22"), &LLVM_MC_FLAGS[..]), (Measure::Check, binary, &["check"])];
    for _ in 0..runs {
        for (measure, program, flags) in programs {
            let finished = cost::run(program, &[flags, &[&file]].concat())?;
            ensure!(finished.status == 0, "{} failed on {file}: {:.2000}", program.display(), finished.stderr);
            samples.add(measure, finished.cost);
        }
        let mut session = Session::start(binary, path, None, Value::Null)?;
        samples.add(Measure::Open, session.open());
        session.wait_for_warnings();
        session.redraw(0)?;
        // Where the kernel is made of macro calls, the typing goes between the calls.
        let calls = session.lines_starting_with("BLOCK");
        let lines = if calls.is_empty() { session.lines_starting_with("v_") } else { calls };
        for line in random.choose_multiple(lines, PLACES) {
            type_instruction(&mut session, line, &mut samples, &mut random)?;
        }
    }
    Ok(samples)
}

/// Types on a new line, each key as soon as the last has its errors. Then takes the line back key by key, with requests.
fn type_instruction(
    session: &mut Session,
    line: usize,
    samples: &mut Samples,
    random: &mut fastrand::Rng,
) -> Result<()> {
    session.replace((line, 0), (line, 0), "\n");
    samples.add(Measure::Keystroke, session.wait_for_errors());
    for (column, key) in TYPED.char_indices() {
        session.replace((line, column), (line, column), &key.to_string());
        samples.add(Measure::Keystroke, session.wait_for_errors());
    }
    let to_warnings = session.wait_for_warnings();
    samples.add(Measure::Warnings, to_warnings);
    session.redraw(line)?;
    for column in (1..TYPED.len()).rev() {
        session.replace((line, column), (line, column + 1), "");
        // Half of the requests come straight after the edit. The others, and the keys after them, come at any moment while
        // the file is assembled or linted.
        if column % 4 < 2 {
            samples.add(Measure::Keystroke, session.wait_for_errors());
            std::thread::sleep(Duration::from_secs_f64(random.f64() * to_warnings.wall / 1000.0));
        }
        let (method, place) = if column % 2 == 0 { ("completion", (line, column)) } else { ("hover", (line + 1, 3)) };
        samples.add(Measure::BusyRequest, session.ask_at(&format!("textDocument/{method}"), place)?.cost);
    }
    session.replace((line, 0), (line + 1, 0), "");
    session.wait_for_warnings();
    Ok(())
}
