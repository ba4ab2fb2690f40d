//! The `amdgcn-ls` binary: a language server, and the same checks on the command line.

mod cli;
mod config;
mod dap;
mod disk;
mod include_graph;
mod lsp;
mod terminal;
mod traces;

use std::process::ExitCode;

use clap::Parser;

/// The C library's allocators are slow where several threads allocate small blocks, as an analysis does.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The stack of every thread that analyses, so that the limits on nesting mean the same on every system.
const STACK_BYTES: usize = 16 << 20;

/// A language server and checker for AMD GPU assembly. Without a command, it speaks LSP on stdin and stdout.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Speak LSP on stdin and stdout, as is the default
    #[arg(long)]
    stdio: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    CommandLine(Box<cli::Command>),
    /// Speak the Debug Adapter Protocol on stdin and stdout, so that an editor can step through a kernel
    Debug,
}

fn main() -> ExitCode {
    match Arguments::parse().command {
        None => lsp::serve(),
        Some(Command::Debug) => dap::serve(),
        Some(Command::CommandLine(command)) => cli::run(*command),
    }
}
