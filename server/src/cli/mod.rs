//! The command line.

mod baseline;
mod binary;
mod budget;
mod check;
mod decode;
mod diff;
mod disassemble;
mod encode;
mod explain;
mod fix;
mod fmt;
mod input;
mod json;
mod layout;
mod lds;
mod memory;
mod model_flags;
mod paths;
mod port;
mod profile;
mod progress;
mod report;
mod reported;
pub(crate) mod run;
mod sarif;
mod section;
mod snippet;
mod source;
mod statistics;
mod stats;
mod targets;
mod timeline;
mod values;

use std::io::{self, BufWriter, Write};

use amdgcn_analysis::Analysis;
use amdgcn_assembler::FileId;

use crate::terminal::Guarded;
pub(crate) use binary::is_binary_file;
pub(crate) use targets::{processor_record, target_record};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Report the errors, missing waits and hazards in files and folders
    Check(check::Args),
    /// Run a kernel on the CPU, and report what goes wrong in it
    Run(Box<run::Args>),
    /// Indent and space files and folders, without changing their bytes
    Fmt(fmt::Args),
    /// Rewrite a file for another processor, and list what is left for a person
    Port(port::Args),
    /// Print the bytes of each instruction, or write the `.text` section
    Encode(encode::Args),
    /// Disassemble bytes written as `0x00,0xc0,0x46,0xe4`
    Decode(input::FileArgs),
    /// Write a code object, or one in a bundle, program or library, as source
    Disassemble(disassemble::Args),
    /// Print each kernel's registers, LDS and occupancy, and what its loops cost
    Stats(stats::Args),
    /// Print when each instruction of a loop issues and why it stalls, by a model of gfx942 and gfx950
    Timeline(timeline::Args),
    /// Print the hot loops and the longest stalls in a trace of `rocprofv3 --att`
    Profile(profile::Args),
    /// Compare the registers, occupancy, instructions and cycles of two builds
    Diff(diff::Args),
    /// Print which element of a matrix each lane and register holds
    Layout(layout::Args),
    /// Print each LDS access with its addresses and bank conflicts
    Lds(lds::Args),
    /// Print each access to global memory with its address and the cache lines that it touches
    Memory(input::FileArgs),
    /// Print what the registers on a line hold, and where that was written
    Values(values::Args),
    /// Describe a diagnostic code or an instruction
    Explain(explain::Args),
    /// List the processors
    Targets(targets::Args),
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One object a line
    Json,
}

/// The exit status. A worse one is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Errors = 1,
    Failed = 2,
}

/// Why a command could not do its work, as it is printed.
#[derive(PartialEq)]
struct Failure(String);

impl Failure {
    fn new(message: &str) -> Failure {
        Failure(snippet::plain_error(message))
    }

    fn print(&self) -> Status {
        print_to_stderr(&self.0);
        Status::Failed
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::new(&format!("cannot write the output: {error}"))
    }
}

/// Standard output. When its reader has gone, as `head` does, the command still ends with its own status.
struct Output(Box<dyn Write>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).or_else(|error| if is_closed(&error) { Ok(bytes.len()) } else { Err(error) })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or_else(|error| if is_closed(&error) { Ok(()) } else { Err(error) })
    }
}

fn is_closed(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// A file's path, as it was named on the command line or reached from there.
fn file_name(analysis: &Analysis, file: FileId) -> String {
    analysis.file(file).path.as_ref().map_or("<stdin>".into(), |path| path.display().to_string())
}

fn print_to_stderr(text: &str) {
    // There is nowhere left to report that this failed.
    let _ = Guarded::new(anstream::stderr()).write_all(text.as_bytes());
}

pub(crate) fn run(command: Command) -> ! {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(crate::STACK_BYTES).build();
    let threads = threads.map_err(|error| {
        Failure::new(&format!("cannot start a thread for each core: {error}; set RAYON_NUM_THREADS to fewer"))
    });
    let status = threads.and_then(|threads| threads.install(|| dispatch(&command)));
    let status = status.unwrap_or_else(|failure| failure.print());
    // Only a command that has failed already can leave anything to flush.
    let _ = io::stdout().flush();
    // On an ordinary exit, the allocator returns its pages piece by piece, which takes a twentieth of a `check`.
    signal_hook::low_level::exit(status as i32)
}

fn dispatch(command: &Command) -> Result<Status, Failure> {
    let mut out = BufWriter::with_capacity(1 << 16, Output(Box::new(Guarded::new(anstream::stdout().lock()))));
    let status = match command {
        Command::Check(args) => check::run(args, &mut out),
        Command::Run(args) => run::run(args, &mut out),
        Command::Fmt(args) => fmt::run(args, &mut out),
        Command::Port(args) => port::run(args),
        Command::Encode(args) => encode::run(args, &mut out),
        Command::Decode(args) => decode::run(args, &mut out),
        Command::Disassemble(args) => disassemble::run(args, &mut out),
        Command::Stats(args) => stats::run(args, &mut out),
        Command::Timeline(args) => timeline::run(args, &mut out),
        Command::Profile(args) => profile::run(args, &mut out),
        Command::Diff(args) => diff::run(args, &mut out),
        Command::Memory(args) => memory::run(args, &mut out),
        Command::Layout(args) => layout::run(args, &mut out),
        Command::Lds(args) => lds::run(args, &mut out),
        Command::Values(args) => values::run(args, &mut out),
        Command::Explain(args) => explain::run(args, &mut out),
        Command::Targets(args) => targets::run(args, &mut out),
    }?;
    out.flush()?;
    Ok(status)
}
