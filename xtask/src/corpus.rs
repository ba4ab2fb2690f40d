//! Compiler output to measure against: functions of Debian's `libclc-22`, compiled by `llc-22`, and the
//! kernels in `xtask/kernels`, compiled by `clang-22`.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

const LIBRARY: &str = "/usr/lib/clc/amdgcn-amd-amdhsa.bc";

/// Compiling one function in this many gives well over 100,000 lines for each target.
pub(crate) const USUAL_STRIDE: usize = 19;

/// The path of the assembly for every `stride`th function of the library. It is kept under `target/corpus`.
pub(crate) fn compiled(processor: &str, mattr: &str, stride: usize) -> Result<PathBuf> {
    let folder = crate::dist::root().join("target/corpus");
    let assembly = folder.join(format!("libclc-{processor}{mattr}-{stride}.s"));
    if assembly.exists() {
        return Ok(assembly);
    }
    fs::create_dir_all(&folder)?;
    // An interrupted run must not leave half a file in the cache.
    let scratch = tempfile::tempdir_in(&folder)?;
    let (bitcode, output) = (scratch.path().join("part.bc"), scratch.path().join("part.s"));

    let symbols = run(Command::new("llvm-nm-22").args(["--defined-only", LIBRARY]))?;
    let functions = symbols.lines().filter_map(|line| Some(line.split_once(" T ")?.1));
    let selection = functions.step_by(stride).map(|name| format!("--func={name}"));
    run(Command::new("llvm-extract-22").args(selection).args(["--recursive", LIBRARY, "-o"]).arg(&bitcode))?;

    let target = [format!("-mcpu={processor}"), format!("-mattr={mattr}")];
    run(Command::new("nice").arg("llc-22").args(target).arg(&bitcode).arg("-o").arg(&output))?;
    fs::rename(output, &assembly)?;
    Ok(assembly)
}

/// The path of the assembly of the kernels, at an optimisation level such as `-O2`.
pub(crate) fn kernels(processor: &str, mattr: &str, level: &str) -> Result<PathBuf> {
    let root = crate::dist::root();
    let assembly = root.join(format!("target/corpus/kernels-{processor}{mattr}{level}.s"));
    fs::create_dir_all(root.join("target/corpus"))?;
    let features = mattr.split(',').filter(|feature| !feature.is_empty());
    run(Command::new("nice")
        .args(["clang-22", "-S", "-target", "amdgcn-amd-amdhsa", "-nogpulib", level, &format!("-mcpu={processor}")])
        .args(["-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBRARY])
        .args(features.flat_map(|feature| ["-Xclang", "-target-feature", "-Xclang", feature]))
        .arg(root.join("xtask/kernels/quiet.cl"))
        .arg("-o")
        .arg(&assembly))?;
    Ok(assembly)
}

pub(crate) fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        command.output().with_context(|| format!("cannot run {program}: install llvm-22, clang-22 and libclc-22"))?;
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
