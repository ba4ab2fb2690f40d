//! The flags of `run`. The language server and the debug adapter take the same ones.

use std::path::{Path, PathBuf};

use amdgcn_analysis::{Analysis, Analyzer};
use amdgcn_assembler::launch_setting::{BufferSpec, RunSetting, parse_count};
use amdgcn_assembler::{BuildOptions, Cancellation, Files};
use amdgcn_emulator::{Machine, Options, limits};
use amdgcn_runner::{Prepared, Request};
use clap::Parser;

use crate::cli::Failure;
use crate::cli::binary::{self, Unit};
use crate::cli::input::{Flags, Lints, unreadable};
use crate::disk;

const ARGUMENT_HELP: &str =
    "Give an argument one of the values below, by its name in the metadata, its position (arg0) or its byte offset";

#[derive(clap::Parser)]
#[command(name = "run", no_binary_name = true)]
#[command(mut_arg("workgroup_size", |flag| flag.help_heading("Launch")))]
#[command(mut_arg("arguments", |flag| flag.help_heading("Launch").help(ARGUMENT_HELP)))]
pub(crate) struct Invocation {
    /// The kernel to run [default: the only one]
    #[arg(long, value_name = "NAME", help_heading = "Launch")]
    kernel: Option<String>,
    /// In a bundle, the code object that `disassemble --list` gives this number
    #[arg(long, value_name = "NUMBER", help_heading = "Launch")]
    object: Option<usize>,
    /// How many workgroups there are: 4, 4x2 or 4x2x2 [default: from the file, else 1]
    #[arg(long, value_name = "COUNT", value_parser = RunSetting::parse_workgroups, help_heading = "Launch")]
    workgroups: Option<[u32; 3]>,
    /// The bytes of LDS that the launch adds to the kernel's own
    #[arg(long, value_name = "BYTES", value_parser = parse_count::<u32>, help_heading = "Launch")]
    dynamic_lds: Option<u32>,
    /// Chooses the numbers of `:random` buffers [default: 0]
    #[arg(long, value_name = "NUMBER", value_parser = parse_count::<u64>, help_heading = "Launch")]
    seed: Option<u64>,
    /// Pass 0 for each argument that is not given
    #[arg(long, help_heading = "Launch")]
    zero_other_args: bool,
    /// Write a buffer to a file after the run: a NumPy array if the name ends in .npy, else raw bytes
    #[arg(long, value_name = "NAME=FILE", value_parser = parse_saving, help_heading = "Results")]
    save: Vec<(String, PathBuf)>,
    /// Compare a buffer with what it should hold after the run: out=@right.npy, out=f32[4]:256
    #[arg(long, value_name = "NAME=VALUE", value_parser = RunSetting::parse_expectation, help_heading = "Results")]
    expect: Vec<(String, BufferSpec)>,
    /// The error that an expected float may have, as a fraction of the right value [default: by its type]
    #[arg(long, value_name = "FRACTION", value_parser = RunSetting::parse_tolerance, help_heading = "Results")]
    rtol: Option<f64>,
    /// The error that it may have besides [default: --rtol times the median of the right values]
    #[arg(long, value_name = "NUMBER", value_parser = RunSetting::parse_tolerance, help_heading = "Results")]
    atol: Option<f64>,
    /// Look for no race, missing wait or use of unwritten memory, which is several times as fast
    #[arg(long, help_heading = "Checks")]
    no_checks: bool,
    /// Report the instruction that makes the first NaN or infinity
    #[arg(long, help_heading = "Checks")]
    first_nan: bool,
    /// Take it for an endless loop if no workgroup finishes within this many instructions
    #[arg(long, value_name = "COUNT", default_value_t = limits::STEPS, value_parser = parse_count::<u64>, help_heading = "Checks")]
    max_steps: u64,
    /// Stop when what the run has written, with the checks' records, takes this much memory
    #[arg(long, value_name = "MIB", default_value_t = limits::MEMORY_BYTES >> 20, value_parser = parse_count::<u64>, help_heading = "Checks")]
    max_memory: u64,
    #[command(flatten)]
    flags: Flags,
}

fn parse_saving(text: &str) -> Result<(String, PathBuf), String> {
    let pair = text.split_once('=').filter(|(name, file)| !name.is_empty() && !file.is_empty());
    let (name, file) = pair.ok_or_else(|| format!("a buffer is saved as `out=result.npy`, not `{text}`"))?;
    Ok((name.to_owned(), file.strip_prefix('@').unwrap_or(file).into()))
}

/// An editor shows the message, where the colours of a terminal would be noise.
fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string().trim_start_matches("error: ").trim_end().to_owned()
}

impl Invocation {
    /// `args` name no file. Nothing is printed, not even for `--help`.
    pub(crate) fn parse(args: &[String]) -> Result<Invocation, String> {
        Invocation::try_parse_from(args).map_err(|error| plain(&error.to_string()))
    }

    /// The relative paths of buffers start at `folder`.
    pub(crate) fn request(&self, folder: &Path) -> Request {
        let setting = RunSetting {
            workgroups: self.workgroups,
            workgroup_size: self.flags.workgroup_size,
            dynamic_lds: self.dynamic_lds,
            seed: self.seed,
            arguments: self.flags.arguments.clone(),
            zeroes_other_arguments: self.zero_other_args,
            expectations: self.expect.clone(),
            relative_tolerance: self.rtol,
            absolute_tolerance: self.atol,
        };
        Request { kernel: self.kernel.clone(), setting, folder: folder.to_owned(), command: Vec::new() }
    }

    pub(crate) fn options(&self) -> Options {
        Options {
            checks: !self.no_checks,
            finds_first_nan: self.first_nan,
            step_limit: self.max_steps,
            memory_limit: self.max_memory.saturating_mul(1 << 20),
            ..Options::default()
        }
    }

    /// The flags, over the nearest configuration, over `weakest`.
    pub(crate) fn build_options(&self, path: &Path, weakest: BuildOptions) -> Result<BuildOptions, String> {
        let options = self.flags.options_over(weakest, path).map_err(|failure| plain(&failure.0))?;
        Ok(BuildOptions { skip_lints: true, ..options })
    }

    /// Reads source through `files`, which may hold unsaved text. A code object gives the disassembly of its kernel.
    pub(crate) fn analyse(&self, path: &Path, weakest: BuildOptions, files: &dyn Files) -> Result<Analysis, String> {
        let options = self.build_options(path, weakest)?;
        let analysis = match files.read_bytes(path) {
            Ok(bytes) if amdgcn_object::is_binary(&bytes) => {
                self.disassemble(path, &bytes, &options).map(|it| it.analysis)
            }
            _ => files.read(path).map_err(|error| unreadable(path, &error)).map(|document| {
                let analysis = Analyzer::default().analyze(&document, &options, files, &Cancellation::default());
                analysis.expect("nothing cancels it")
            }),
        };
        analysis.map_err(|failure| plain(&failure.0))
    }

    /// As [`Invocation::analyse`], for the command line, which also takes standard input.
    pub(super) fn analyse_file(&self, path: &Path) -> Result<Unit, Failure> {
        if binary::is_binary_file(path) {
            let options = BuildOptions { skip_lints: true, ..self.flags.options_for(path)? };
            return self.disassemble(path, &binary::read(path)?, &options);
        }
        Ok(Unit { analysis: self.flags.analyse(path, Lints::Skip)?, object: None })
    }

    fn disassemble(&self, path: &Path, bytes: &[u8], options: &BuildOptions) -> Result<Unit, Failure> {
        let mut selection = binary::select(path, bytes, options.command_line.target.as_slice())?;
        let wanted = self.kernel.as_deref().map(|name| name.strip_suffix(".kd").unwrap_or(name));
        selection.narrow(path, self.object, wanted)?;
        let numbered @ (_, object) = selection.only(path)?;
        let kernels = Vec::from_iter(object.kernels.iter().map(String::as_str));
        let kernel =
            kernels[amdgcn_runner::choose_kernel(&kernels, wanted).map_err(|message| Failure::new(&message))?];
        selection.analyse(numbered, Some(kernel), options).map_err(|error| unreadable(path, &error))
    }

    /// Finds a faulty `--save` before the run, whose results would otherwise be lost.
    pub(crate) fn check_savings(&self, analysis: &Analysis, prepared: &Prepared) -> Result<(), String> {
        let sources = Vec::from_iter(analysis.files().filter_map(|(_, file)| file.path.as_deref()));
        for (position, (name, path)) in self.save.iter().enumerate() {
            let (identity, folder) = (disk::identity(path), path.parent().filter(|it| !it.as_os_str().is_empty()));
            let is_saved_over = |source: &&Path| disk::identity(source) == identity || disk::is_same_file(source, path);
            let cause = match prepared.buffer_named(name) {
                None => "the kernel is given no buffer of that name",
                _ if sources.iter().any(is_saved_over) => "that file holds the kernel",
                _ if path.is_dir() => "that is a folder",
                _ if folder.is_some_and(|folder| !folder.is_dir()) => "its folder does not exist",
                _ if self.save[..position].iter().any(|(_, other)| disk::identity(other) == identity) => {
                    "another buffer is saved there"
                }
                _ => continue,
            };
            return Err(format!("cannot save `{name}` to `{}`: {cause}", path.display()));
        }
        Ok(())
    }

    /// Writes the buffers that `--save` names. A file keeps its old content unless all of the new is written.
    pub(crate) fn save(&self, prepared: &Prepared, machine: &Machine) -> Result<(), String> {
        let save_one = |(name, path): &(String, PathBuf)| {
            let buffer =
                prepared.buffer_named(name).ok_or_else(|| format!("cannot save `{name}`, which is no buffer"))?;
            disk::write_atomically_with(path, |file| prepared.save(machine, buffer, path, file))
                .map_err(|error| format!("cannot write `{}`: {error}", path.display()))
        };
        // One that fails does not cost the others.
        Vec::from_iter(self.save.iter().map(save_one)).into_iter().collect()
    }

    pub(super) fn saves_nothing(&self) -> bool {
        self.save.is_empty()
    }
}
