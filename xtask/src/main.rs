//! Development tasks, run as `cargo xtask TASK`.

// It reads the CPU time and the memory of processes as only Linux gives them.
#[cfg(target_os = "linux")]
mod bench;
mod compare;
mod corpus;
mod dist;
mod editors;
mod newer;
mod objects;
mod quiet;
mod recall;
mod tables;
mod triton_package;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure the release binary against llvm-mc
    #[cfg(target_os = "linux")]
    Bench(bench::Args),
    /// Compare the instruction set with llvm-mc 22 on random lines and machine words
    Compare(compare::Arguments),
    /// Build the binary's archive and the VS Code package into target/dist
    Dist,
    /// Test the real editors against the real binary
    Editors(editors::Args),
    /// Draw the lines that the tests of `isa` read, and label them with llvm-mc 22
    Labels(compare::labels::Arguments),
    /// Check that what LLVM 24 writes or takes draws no error
    Newer(newer::Arguments),
    /// Read the binaries that Clang makes, and send each code object round through llvm-mc and lld
    Objects(objects::Arguments),
    /// Check that compiler output draws no warning
    Quiet(quiet::Arguments),
    /// Take waits and nops out of compiler output, and count how many the lints notice
    Recall(recall::Arguments),
    /// Generate the instruction tables from LLVM 22
    Tables(tables::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        #[cfg(target_os = "linux")]
        Task::Bench(args) => bench::run(&args),
        Task::Compare(arguments) => compare::run(&arguments),
        Task::Dist => dist::run(),
        Task::Editors(args) => editors::run(&args),
        Task::Labels(arguments) => compare::labels::run(&arguments),
        Task::Newer(arguments) => newer::run(&arguments),
        Task::Objects(arguments) => objects::run(&arguments),
        Task::Quiet(arguments) => quiet::run(&arguments),
        Task::Recall(arguments) => recall::run(&arguments),
        Task::Tables(arguments) => tables::run(&arguments),
    }
}
