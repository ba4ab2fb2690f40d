//! Every kind of file that holds code objects, made by Debian's `clang-22`, `clang-tools-22` and `lld-22`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::corpus::run;
use crate::dist::root;

const TWO: [&str; 2] = ["gfx1100", "gfx942"];
/// In the order in which Clang bundles them.
const MANY: [&str; 9] = [
    "gfx1010:xnack+",
    "gfx1030",
    "gfx11-generic",
    "gfx1201",
    "gfx1250",
    "gfx700",
    "gfx802",
    "gfx90a:sramecc-:xnack-",
    "gfx950",
];

fn sources() -> PathBuf {
    root().join("tests/objects")
}

fn compile(targets: &[&str], flags: &[&str], output: &Path) -> Result<()> {
    let mut clang = Command::new("clang-22");
    clang.current_dir(sources()).args([
        "-x",
        "hip",
        "-nogpuinc",
        "-nogpulib",
        "-O2",
        "-fPIC",
        "-cuid=1",
        "-c",
        "kernels.hip",
    ]);
    clang.args(targets.iter().map(|target| format!("--offload-arch={target}"))).args(flags);
    run(clang.arg("-o").arg(output)).map(drop)
}

fn assemble(source: &Path, flags: &[&str], output: &Path) -> Result<()> {
    let mut llvm_mc = Command::new("llvm-mc-22");
    run(llvm_mc.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj"]).args(flags).arg(source).arg("-o").arg(output))
        .map(drop)
}

fn link(objects: &[&Path], flags: &[&str], output: &Path) -> Result<()> {
    run(Command::new("ld.lld-22").arg("-shared").args(flags).args(objects).arg("-o").arg(output)).map(drop)
}

/// Also makes sure that each file is found to hold what went into it.
pub(super) fn build(folder: &Path) -> Result<Vec<PathBuf>> {
    let at = |name: &str| folder.join(name);
    compile(&MANY, &["--cuda-device-only"], &at("plain.hipfb"))?;
    compile(&TWO, &["--cuda-device-only", "--offload-compress"], &at("compressed.hipfb"))?;
    compile(&TWO, &[], &at("host.o"))?;
    compile(&["gfx1030"], &["--offload-compress", "-mwavefrontsize64", "-g"], &at("compressed.o"))?;
    link(&[&at("compressed.o"), &at("host.o")], &["--allow-multiple-definition"], &at("library.so"))?;
    run(Command::new("llvm-ar-22").arg("rc").args([at("library.a"), at("compressed.o"), at("host.o")]))?;
    compile(&["gfx942"], &["--cuda-device-only", "-S"], &at("compiled.s"))?;
    assemble(&at("compiled.s"), &["-mcpu=gfx942"], &at("unlinked.o"))?;
    link(&[&at("unlinked.o")], &["--strip-all"], &at("stripped.co"))?;
    assemble(&sources().join("linked.s"), &["-mcpu=gfx90a"], &at("odd.o"))?;
    link(&[&at("odd.o")], &[], &at("odd.co"))?;
    assemble(&sources().join("faulty.s"), &["-mcpu=gfx942", "-mattr=-xnack"], &at("faulty.o"))?;
    let mut bundler = Command::new("clang-offload-bundler-22");
    bundler.env("COMPRESSED_BUNDLE_FORMAT_VERSION", "2").current_dir(folder).args(["--type=bc", "--compress"]);
    bundler.arg("--targets=hipv4-amdgcn-amd-amdhsa--gfx90a,hipv4-amdgcn-amd-amdhsa--gfx942");
    run(bundler.args(["--input=odd.co", "--input=stripped.co", "--output=version2.hipfb"]))?;

    let expected: [(&str, &[&str]); 12] = [
        ("plain.hipfb", &MANY),
        ("compressed.hipfb", &TWO),
        ("version2.hipfb", &["gfx90a", "gfx942"]),
        ("host.o", &TWO),
        ("compressed.o", &["gfx1030"]),
        ("library.so", &["gfx1030", "gfx1100", "gfx942"]),
        ("library.a", &["gfx1030", "gfx1100", "gfx942"]),
        ("unlinked.o", &["gfx942"]),
        ("stripped.co", &["gfx942"]),
        ("odd.o", &["gfx90a"]),
        ("odd.co", &["gfx90a"]),
        ("faulty.o", &["gfx942:xnack-"]),
    ];
    for (name, targets) in expected {
        let bytes = fs::read(at(name))?;
        let found = Vec::from_iter(amdgcn_object::code_objects(&bytes)?.iter().map(|object| object.target.to_string()));
        ensure!(found == targets, "{name} was made for {targets:?}, and read as for {found:?}");
    }
    Ok(expected.map(|(name, _)| at(name)).into())
}

pub(super) fn write_fixtures() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let object = scratch.path().join("object.o");
    for (name, flags) in [("faulty", &["-mcpu=gfx942", "-mattr=-xnack"][..]), ("linked", &["-mcpu=gfx90a"])] {
        let source = sources().join(name).with_extension("s");
        assemble(&source, flags, &object)?;
        link(&[&object], &[], &source.with_extension("co"))?;
    }
    compile(&TWO, &["--offload-compress"], &sources().join("kernels.o"))
}
