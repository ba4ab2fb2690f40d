//! `cargo xtask newer`: makes sure that what a newer LLVM writes or takes draws no error.

mod triton;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use amdgcn_analysis::{Analysis, analyze};
use amdgcn_assembler::{BuildOptions, ItemKind, MemoryFiles, Severity};
use amdgcn_isa::{NewerProcessor, Processor, Target};
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use triton::Triton;

use crate::compare::{self, cases, llvm};
use crate::corpus::run as run_program;
use crate::dist::root;

const PROCESSORS: [&str; 14] = [
    "gfx908",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1030",
    "gfx1100",
    "gfx1154",
    "gfx1170",
    "gfx1201",
    "gfx1250",
    "gfx1250-strict",
    "gfx1251",
    "gfx12-5-generic",
    "gfx1310",
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(default_values = PROCESSORS)]
    processors: Vec<String>,
    /// The same seed gives the same lines. By default a new one is drawn, and printed.
    #[arg(long)]
    seed: Option<u64>,
    /// How many random lines to compare for each processor
    #[arg(long, default_value_t = 10_000)]
    lines: usize,
    /// Where the `triton` package is, or is to be installed [default: target/triton]
    #[arg(long)]
    triton: Option<PathBuf>,
    /// How many cases to print for each cause
    #[arg(long, default_value_t = 3)]
    show: usize,
}

#[derive(Default)]
struct Tally {
    lines: usize,
    accepted: usize,
    /// The cases of each cause. Only errors fail the run.
    errors: BTreeMap<String, Vec<String>>,
    differences: BTreeMap<String, Vec<String>>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let triton = Triton::in_folder(arguments.triton.as_deref())?;
    let seed = arguments.seed.unwrap_or_else(|| u64::from(fastrand::u32(..)));
    println!("seed {seed}");
    let (module, mut rng, mut tally) = (kernels()?, Rng::with_seed(seed), Tally::default());
    for name in &arguments.processors {
        let heading = compiled(&triton, name, &module).with_context(|| name.clone())?;
        let twin = || NewerProcessor::from_name(name).filter(|newer| newer.is_twin).map(|newer| newer.stand_in);
        let modes = Processor::from_name(name).or_else(twin).map(compare::modes).unwrap_or_default();
        for target in &modes {
            random_lines(&triton, name, &heading, target, arguments.lines / modes.len(), &mut rng, &mut tally)?;
        }
    }
    for (cause, cases) in tally.differences.iter().chain(&tally.errors) {
        println!("{} {cause}", cases.len());
        cases.iter().step_by(cases.len().div_ceil(arguments.show.max(1))).for_each(|case| println!("    {case}"));
    }
    let [errors, differences] =
        [&tally.errors, &tally.differences].map(|causes| causes.values().map(Vec::len).sum::<usize>());
    println!(
        "{} lines; LLVM 24 takes {}: {errors} that only it takes get an error, and {differences} differ otherwise",
        tally.lines, tally.accepted
    );
    ensure!(errors == 0, "lines that only LLVM 24 takes get an error");
    Ok(())
}

/// LLVM IR that names no processor.
fn kernels() -> Result<String> {
    let mut clang = Command::new("clang-22");
    clang.args([
        "-x",
        "hip",
        "-nogpuinc",
        "-nogpulib",
        "-O2",
        "--offload-arch=gfx942",
        "--cuda-device-only",
        "-S",
        "-emit-llvm",
    ]);
    let module = run_program(clang.args(["-o", "-"]).arg(root().join("tests/objects/kernels.hip")))?;
    Ok(module.replace("\"target-cpu\"", "\"unused-cpu\"").replace("\"target-features\"", "\"unused-features\""))
}

fn analyse(text: &str) -> Analysis {
    analyze(text, &BuildOptions::default(), &MemoryFiles::default())
}

/// Checks LLVM 24's output for a small program, and gives its `.amdgcn_target` line.
fn compiled(triton: &Triton, name: &str, module: &str) -> Result<String> {
    let text = triton.compile(name, module.as_bytes())?;
    let analysis = analyse(&text);
    let diagnostics = analysis.diagnostics();
    let noise =
        diagnostics.iter().find(|found| found.severity <= Severity::Warning || found.code.name == "newer-syntax");
    ensure!(noise.is_none(), "compiler output draws {noise:?}");
    let heading = text.lines().find(|line| line.contains(".amdgcn_target")).context("no `.amdgcn_target`")?;
    // For its newest processors, LLVM 24 does not assemble all that it writes.
    let is_checked = analysis.program().unknown_processor().is_none();
    let object = triton.assemble(name, &format!("{}\n", if is_checked { &text } else { heading }))?;
    let read_as = amdgcn_object::code_objects(&object)?.remove(0).target.name;
    ensure!(read_as == name, "its code object is read as one for {read_as}");
    ensure!(!is_checked || analysis.section_bytes(0) == triton::text_section(&object)?, "`.text` differs");
    Ok(heading.to_owned())
}

fn random_lines(
    triton: &Triton,
    name: &str,
    heading: &str,
    target: &Target,
    count: usize,
    rng: &mut Rng,
    tally: &mut Tally,
) -> Result<()> {
    let others = Vec::from_iter(Processor::all().flat_map(compare::modes));
    let lines = cases::lines(target, &others, &[], count, rng);
    let features = llvm::attributes(target);
    let accepted = triton.accepted(name, &features, &Vec::from_iter(lines.iter().map(|line| line.text.as_str())))?;
    (tally.lines, tally.accepted) = (tally.lines + lines.len(), tally.accepted + accepted.len());

    let body = String::from_iter(accepted.iter().map(|(line, _)| format!("{line}\n")));
    let text = format!("{heading} ; amdgcn-ls: features={features}\n{body}");
    let analysis =
        analyze(&text, &BuildOptions { skip_lints: true, ..BuildOptions::default() }, &MemoryFiles::default());
    let case = |line: u32| &accepted[line as usize - 1];
    let older_takes = |line: &str| llvm::assemble(target, &[line]).map(|results| matches!(results[..], [Some(Ok(_))]));
    // A slip may leave a name that only the linker could find, which LLVM 22 takes too.
    for diagnostic in analysis.diagnostics().iter().filter(|found| found.location.line > 0) {
        let (causes, cause) = match (diagnostic.severity, diagnostic.code.name) {
            (Severity::Error, "undefined-symbol" | "undefined-label") => continue,
            // `compare` judges these, most of which are refused on purpose.
            (Severity::Error, _) if older_takes(case(diagnostic.location.line).0)? => {
                (&mut tally.differences, "refused, though LLVM 22 takes it too".to_owned())
            }
            (Severity::Error, code) => (&mut tally.errors, format!("false error {code}")),
            (_, "newer-syntax") => (&mut tally.differences, "taken as newer syntax".to_owned()),
            _ => continue,
        };
        causes.entry(cause).or_default().push(format!(
            "{name}: {}\t{}",
            case(diagnostic.location.line).0,
            diagnostic.message
        ));
    }
    for item in analysis.items() {
        let (ItemKind::Instruction(id), (line, theirs)) = (item.kind, case(item.origin.line)) else { continue };
        let ours = analysis.instruction(id);
        if ours.bytes() != theirs && ours.fixup().is_none() && !ours.has_unknown() {
            let case = format!("{name}: {line}\tLLVM 24: {theirs:02x?}\tours: {:02x?}", ours.bytes());
            tally.differences.entry(format!("other bytes in {}", ours.encoding().name())).or_default().push(case);
        }
    }
    Ok(())
}
