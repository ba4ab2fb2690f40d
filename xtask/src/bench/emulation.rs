//! `amdgcn-ls run` against the same work as a scalar C loop on the CPU.

use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::cost::{self, Cost, percentile, rounded};
use crate::corpus::run as output_of;
use crate::dist::root;
use crate::triton_package::installed;

/// One has waves of 64 lanes and MFMA, and the other waves of 32 lanes and WMMA.
const PROCESSORS: [&str; 2] = ["gfx942", "gfx1100"];

#[derive(Clone, Copy)]
enum Compiler {
    Clang,
    Triton,
}

/// A kernel of `xtask/kernels/emulation`. Its arguments are the result, the inputs, and then a number if it takes one.
struct Work {
    title: &'static str,
    kernel: &'static str,
    compiler: Compiler,
    /// What `host.c` takes as the size of the work.
    size: u32,
    inputs: usize,
    number: Option<u32>,
    result_type: &'static str,
    flags: &'static str,
}

const PRODUCT: Work = Work {
    title: "f32 product, 256³",
    kernel: "product",
    compiler: Compiler::Clang,
    size: 256,
    inputs: 2,
    number: Some(256),
    result_type: "f32",
    flags: "--workgroups 16x16 --workgroup-size 16x16",
};

const WORKS: [Work; 6] = [
    PRODUCT,
    Work { title: "The same in LDS tiles", kernel: "tiled_product", ..PRODUCT },
    Work {
        title: "Triton's f16 product, 512³",
        kernel: "half_product",
        compiler: Compiler::Triton,
        size: 512,
        number: Some(512),
        flags: "--workgroups 8x8",
        ..PRODUCT
    },
    Work {
        title: "Triton's attention, 1,024 keys",
        kernel: "attention",
        compiler: Compiler::Triton,
        size: 1024,
        inputs: 3,
        number: Some(1024),
        result_type: "f32",
        flags: "--workgroups 16 --atol 0.003",
    },
    Work {
        title: "Sums of 4 million numbers",
        kernel: "reduction",
        size: 1024,
        inputs: 1,
        number: Some(4096),
        flags: "--workgroups 1024",
        ..PRODUCT
    },
    Work {
        title: "A divergent loop (Collatz)",
        kernel: "collatz",
        compiler: Compiler::Clang,
        size: 1 << 18,
        inputs: 1,
        number: None,
        result_type: "u32",
        flags: "--workgroups 1024",
    },
];

fn sources() -> PathBuf {
    root().join("xtask/kernels/emulation")
}

pub(super) fn run(binary: &Path, runs: usize) -> Result<()> {
    let folder = root().join("target/bench/emulation");
    fs::create_dir_all(&folder)?;
    let host = folder.join("host");
    let scalar = ["-O2", "-fno-vectorize", "-fno-slp-vectorize", "-lm", "-o"];
    output_of(Command::new("clang-22").arg(sources().join("host.c")).args(scalar).arg(&host))?;
    println!("| Kernel | Target | C loop | `--no-checks` | All checks | Two cores against one |");
    println!("|---|---|--:|--:|--:|--:|");
    for work in &WORKS {
        for processor in PROCESSORS {
            let assembly = folder.join(format!("{}-{processor}.s", work.kernel));
            fs::write(&assembly, work.assembly(processor)?)?;
            let samples = (0..runs).map(|_| work.sample(binary, &host, &assembly)).collect::<Result<Vec<Sample>>>()?;
            let median = |part: fn(&Sample) -> f64| percentile(samples.iter().map(part), 50);
            let plain = median(|sample| sample.plain_loop);
            let cell = |cpu: f64| format!("{} ms, {}×", rounded(cpu), rounded(cpu / plain));
            let (unchecked, checked) = (median(|sample| sample.unchecked.cpu), median(|sample| sample.checked.cpu));
            let gain = median(|sample| sample.checked.wall) / median(|sample| sample.on_two_cores.wall);
            let [plain, unchecked, checked] = [format!("{} ms", rounded(plain)), cell(unchecked), cell(checked)];
            println!("| {} | {processor} | {plain} | {unchecked} | {checked} | {gain:.2}× |", work.title);
        }
    }
    Ok(())
}

/// One run of each kind, taken in a row so that a change in the machine's speed affects them alike.
struct Sample {
    plain_loop: f64,
    unchecked: Cost,
    checked: Cost,
    on_two_cores: Cost,
}

impl Work {
    fn assembly(&self, processor: &str) -> Result<String> {
        match self.compiler {
            Compiler::Clang => output_of(
                Command::new("clang-22")
                    .args(["-O2", "-S", "-o", "-", "-target", "amdgcn-amd-amdhsa", "-nogpulib"])
                    .arg(format!("-mcpu={processor}"))
                    .arg(sources().join("device.c")),
            ),
            Compiler::Triton => output_of(
                Command::new("python3")
                    .env("PYTHONPATH", installed(None)?)
                    .arg(sources().join("triton_kernels.py"))
                    .args([self.kernel, processor]),
            ),
        }
    }

    /// Every run also compares the kernel's result with the loop's, so a fast wrong run gives no figure.
    fn sample(&self, binary: &Path, host: &Path, assembly: &Path) -> Result<Sample> {
        let folder = host.parent().expect("the program is in a folder");
        let printed = output_of(Command::new(host).current_dir(folder).arg(self.kernel).arg(self.size.to_string()))?;
        let file = |argument: usize| folder.join(format!("{argument}.bin")).display().to_string();
        let (result_type, elements) = (self.result_type, fs::metadata(file(0))?.len() / 4);
        let mut launch = Vec::from_iter(self.flags.split(' ').map(String::from));
        launch.push(format!("--kernel={}", self.kernel));
        launch.push(format!("--arg=0={result_type}[{elements}]"));
        launch.push(format!("--expect=0={result_type}:@{}", file(0)));
        launch.extend((1..=self.inputs).map(|input| format!("--arg={}=@{}", 8 * input, file(input))));
        launch.extend(self.number.map(|number| format!("--arg={}={number}", 8 * (self.inputs + 1))));
        let on = |cores: &str, flags: &[&str]| {
            let (binary, assembly) = (binary.display().to_string(), assembly.display().to_string());
            let start = ["--cpu-list", cores, &binary, "run", &assembly];
            let arguments = Vec::from_iter(start.iter().chain(flags).copied().chain(launch.iter().map(String::as_str)));
            let finished = cost::run(Path::new("taskset"), &arguments)?;
            ensure!(finished.status == 0, "this run is not clean: taskset {}", arguments.join(" "));
            Ok(finished.cost)
        };
        Ok(Sample {
            plain_loop: printed.trim().parse()?,
            unchecked: on("0", &["--no-checks"])?,
            checked: on("0", &[])?,
            on_two_cores: on("0,1", &[])?,
        })
    }
}
