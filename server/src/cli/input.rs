//! The flags that every command takes, and the way from a path to its analysis.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use amdgcn_analysis::{Analysis, Analyzer};
use amdgcn_assembler::launch_setting::{ArgumentValue, RunSetting};
use amdgcn_assembler::{BuildOptions, Cancellation, Document, FileId, LaunchSetting, Severity};

use super::{Failure, Format, Status, snippet};
use crate::config::values::{Features, SymbolName, SymbolValue, TargetName, Triple};
use crate::config::{Configurations, Layer};
use crate::disk::{self, Disk};

pub(super) const STDIN: &str = "-";
/// Enough to say that a file has errors, for commands that do not exist to list them.
const ERRORS_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Target and build")]
pub(crate) struct Flags {
    /// A processor such as gfx90a or tonga, or a target id such as gfx90a:xnack- [default: from the file]
    #[arg(long, alias = "mcpu", value_name = "NAME")]
    target: Option<TargetName>,
    /// Features, as for llvm-mc: +wavefrontsize64,-real-true16
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Option<Features>,
    /// The triple, whose OS decides the predefined symbols [default: from the file, else amdgcn-amd-amdhsa]
    #[arg(long)]
    triple: Option<Triple>,
    /// Look for included files in this folder
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a symbol, as llvm-mc's -defsym does, and a macro of the C preprocessor [default value: 1]
    #[arg(short = 'D', alias = "defsym", long = "define", value_name = "NAME[=VALUE]", value_parser = parse_define)]
    defines: Vec<(SymbolName, String)>,
    /// The size that kernels are launched with: 256, 16x16 or 8x4x4 [default: from the file]
    #[arg(long, value_name = "SIZE", value_parser = LaunchSetting::parse_size)]
    pub(super) workgroup_size: Option<[u32; 3]>,
    /// Give a kernel argument a value, by its name in the metadata or its byte offset. Only `run` uses values that are
    /// not integers
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = RunSetting::parse_argument)]
    pub(super) arguments: Vec<(String, ArgumentValue)>,
    #[arg(skip)]
    configurations: Configurations,
}

fn parse_define(text: &str) -> Result<(SymbolName, String), String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    Ok((name.parse()?, value.to_owned()))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lints {
    Run,
    Skip,
}

#[derive(clap::Args)]
pub(crate) struct FileArgs {
    /// A file, or `-` for standard input
    pub(super) file: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: Format,
    #[command(flatten)]
    pub(super) flags: Flags,
}

impl Flags {
    /// The flags over the nearest configuration. Standard input counts as a file in the working folder.
    pub(super) fn options_for(&self, path: &Path) -> Result<BuildOptions, Failure> {
        self.options_over(BuildOptions::default(), path)
    }

    /// As [`Flags::options_for`], over what a weaker source says, such as an editor's settings.
    pub(super) fn options_over(&self, weakest: BuildOptions, path: &Path) -> Result<BuildOptions, Failure> {
        let mut options = BuildOptions { path: (path != Path::new(STDIN)).then(|| path.to_owned()), ..weakest };
        let configuration = self.configurations.apply_nearest(&absolute(path), &Disk, &mut options);
        if let Some((configuration, mistake)) = configuration.as_ref().and_then(|c| Some((c, c.mistake.as_ref()?))) {
            return Err(Failure(snippet::configuration_mistake(configuration, mistake)));
        }
        let mut defines = BTreeMap::new();
        for (name, text) in &self.defines {
            match text.parse::<SymbolValue>() {
                Ok(value) => drop(defines.insert(name.clone(), value)),
                Err(_) => options.macros.push((name.clone().into(), text.clone())),
            }
        }
        let flags = Layer {
            target: self.target.clone(),
            features: self.mattr.clone(),
            triple: self.triple.clone(),
            include_dirs: self.include_dirs.clone(),
            defines,
            ..Layer::default()
        };
        flags.apply(Path::new(""), &mut options, |options| &mut options.command_line);
        options.launch.command_line = LaunchSetting::new(self.workgroup_size, &self.arguments);
        Ok(options)
    }

    pub(super) fn analyse(&self, path: &Path, lints: Lints) -> Result<Analysis, Failure> {
        let document = read(path)?;
        let options = BuildOptions { skip_lints: lints == Lints::Skip, ..self.options_for(path)? };
        let analysis = analyse(&document, &options);
        let takes_macros = !analysis.program().is_assembled() || analysis.program().preprocessed().is_some();
        match options.macros.first().filter(|_| !takes_macros) {
            Some((name, text)) => Err(Failure::new(&format!(
                "a symbol's value is an integer, not `{text}`; `{name}` cannot be a macro, since `{}` is not preprocessed",
                path.display()
            ))),
            None => Ok(analysis),
        }
    }

    /// With the lints, for each of these targets in place of `--target`.
    pub(super) fn analyse_for_each(&self, path: &Path, targets: &[TargetName]) -> Result<Vec<Analysis>, Failure> {
        let (document, mut options) = (read(path)?, self.options_for(path)?);
        let analyses = targets.iter().map(|target| {
            options.command_line.target = Some(target.clone().into());
            analyse(&document, &options)
        });
        Ok(analyses.collect())
    }

    pub(super) fn excludes(&self, path: &Path) -> bool {
        path != Path::new(STDIN) && self.configurations.excludes(&absolute(path), &Disk)
    }
}

/// A link to a file counts as a file in the link's folder.
fn absolute(path: &Path) -> PathBuf {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    disk::identity(folder).join(path.file_name().unwrap_or_default())
}

pub(super) fn analyse(document: &Document, options: &BuildOptions) -> Analysis {
    let mut analyzer = Analyzer::default();
    let analysis = analyzer.analyze(document, options, &Disk, &Cancellation::default());
    free_later(analyzer);
    analysis.expect("nothing cancels it")
}

/// Freeing the last file's tables would only delay the end of the process.
pub(super) fn free_later(value: impl Send + 'static) {
    rayon::spawn(|| drop(value));
}

pub(super) fn read(path: &Path) -> Result<Document, Failure> {
    let bytes = if path == Path::new(STDIN) { disk::read_stream(io::stdin(), 0) } else { disk::read_file(path) };
    bytes.map(|bytes| disk::document_of(&bytes)).map_err(|error| unreadable(path, &error))
}

pub(super) fn unreadable(path: &Path, error: &dyn std::error::Error) -> Failure {
    Failure::new(&format!("cannot read `{}`: {error}", path.display()))
}

/// Prints the first errors to stderr, for a command whose output is something else.
pub(super) fn report_errors(analysis: &Analysis) -> Status {
    let errors = first_errors(analysis);
    super::print_to_stderr(&errors);
    if errors.is_empty() { Status::Clean } else { Status::Errors }
}

pub(super) fn first_errors(analysis: &Analysis) -> String {
    let report = analysis.report(FileId::MAIN, ERRORS_SHOWN);
    let errors: Vec<_> = report.diagnostics.iter().filter(|found| found.severity == Severity::Error).collect();
    let rest =
        (errors.len() == ERRORS_SHOWN && report.omitted > 0).then(|| "`amdgcn-ls check` prints the rest.\n".into());
    errors.iter().map(|error| snippet::diagnostic(analysis, error)).chain(rest).collect()
}
