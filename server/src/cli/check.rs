//! `amdgcn-ls check`.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use amdgcn_analysis::{Analysis, Diagnostic, Location, Severity};
use rayon::prelude::*;
use serde::Serialize;
use walkdir::WalkDir;

use super::input::{self, Flags, Lints, file_name};
use super::{Failure, Status, sarif, snippet, targets};

/// Includes (`.inc`) are checked through the files that include them.
const EXTENSIONS: [&str; 6] = ["s", "asm", "amdgcn", "gcn", "rdna", "isa"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit with 1 for warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Say for each file, on stderr, which target was used and why
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// Snippets of the source, for people
    #[default]
    Text,
    /// One object a line
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

/// What one file adds to the output.
struct Checked {
    target: String,
    rendered: Vec<String>,
    errors: usize,
    warnings: usize,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let files: Vec<_> = args.paths.iter().flat_map(|path| files_in(path)).collect();
    let results: Vec<_> = files.into_par_iter().map(|path| check_or_say_why(&path?, args)).collect();
    let checked = || results.iter().flatten();
    if args.verbose {
        checked().for_each(|file| super::print_to_stderr(&file.target));
    }
    let rendered = checked().flat_map(|file| &file.rendered);
    match args.format {
        Format::Sarif => sarif::write(rendered, out)?,
        _ => rendered.into_iter().try_for_each(|text| out.write_all(text.as_bytes()))?,
    }
    out.flush()?;
    // The files under one faulty configuration all fail alike.
    let mut failures: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    failures.dedup();
    let failed = failures.iter().map(|failure| failure.print()).max();
    let (errors, warnings) = checked().fold((0, 0), |sum, file| (sum.0 + file.errors, sum.1 + file.warnings));
    if args.format == Format::Text && checked().next().is_some() {
        let [files, errors, warnings] =
            [(checked().count(), "file"), (errors, "error"), (warnings, "warning")].map(counted);
        super::print_to_stderr(&format!("Checked {files}: {errors}, {warnings}.\n"));
    }
    let denied = errors > 0 || (args.deny_warnings && warnings > 0);
    Ok(failed.unwrap_or(if denied { Status::Errors } else { Status::Clean }))
}

fn counted((count, noun): (usize, &str)) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The path itself, or the assembly files below a folder, without hidden ones.
fn files_in(path: &Path) -> Vec<Result<PathBuf, Failure>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_assembly = |path: &Path| {
        path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
            && path.is_file()
    };
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| entry.depth() == 0 || !entry.is_hidden());
    let paths =
        entries.map(|entry| entry.map(|entry| entry.into_path()).map_err(|error| input::unreadable(path, &error)));
    let files: Vec<_> = paths.filter(|path| path.as_deref().map_or(true, is_assembly)).collect();
    if files.is_empty() {
        let message = format!("`{}` has no file that ends in .{}", path.display(), EXTENSIONS.join(", ."));
        return vec![Err(Failure::new(&message))];
    }
    files
}

/// A fault of ours in one file must not cost the results of the others.
fn check_or_say_why(path: &Path, args: &Args) -> Result<Checked, Failure> {
    let failed = || Failure::new(&format!("internal error in amdgcn-ls while checking `{}`", path.display()));
    catch_unwind(AssertUnwindSafe(|| check(path, args))).unwrap_or_else(|_| Err(failed()))
}

fn check(path: &Path, args: &Args) -> Result<Checked, Failure> {
    let analysis = args.flags.analyse(path, Lints::Run)?;
    let diagnostics = analysis.diagnostics();
    let count = |severity: Severity| diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
    let render = |diagnostic: &Diagnostic| match args.format {
        Format::Text => snippet::diagnostic(&analysis, diagnostic),
        Format::Json => json(&analysis, diagnostic),
        Format::Sarif => sarif::result(&analysis, diagnostic),
    };
    let checked = Checked {
        target: targets::sentence(&analysis),
        rendered: diagnostics.par_iter().map(render).collect(),
        errors: count(Severity::Error),
        warnings: count(Severity::Warning),
    };
    input::free_later(analysis);
    Ok(checked)
}

/// Lines and columns count from 1, and columns count characters. The end is the column after the last.
#[derive(Serialize)]
pub(super) struct Place {
    pub(super) file: String,
    pub(super) line: u32,
    pub(super) column: usize,
    pub(super) end_column: usize,
}

impl Place {
    pub(super) fn of(analysis: &Analysis, Location { file, line, span }: Location) -> Place {
        let text = analysis.file(file).document.line(line);
        let column = |offset: u32| text.char_indices().take_while(|&(start, _)| start < offset as usize).count() + 1;
        Place {
            file: file_name(analysis, file),
            line: line + 1,
            column: column(span.start),
            end_column: column(span.end),
        }
    }
}

#[derive(Serialize)]
struct Placed<T> {
    #[serde(flatten)]
    place: Place,
    #[serde(flatten)]
    rest: T,
}

fn json(analysis: &Analysis, diagnostic: &Diagnostic) -> String {
    use serde_json::json;
    let placed = |location: Location, rest: serde_json::Value| Placed { place: Place::of(analysis, location), rest };
    let related = diagnostic.related.iter().map(|note| placed(note.location, json!({"message": note.message})));
    let fixes = diagnostic.fixes.iter().map(|fix| {
        let edits: Vec<_> = fix.edits.iter().map(|edit| placed(edit.location, json!({"text": edit.text}))).collect();
        json!({"title": fix.title, "preferred": fix.preferred, "edits": edits})
    });
    let rest = json!({
        "severity": diagnostic.severity.name(),
        "code": diagnostic.code.name,
        "message": diagnostic.message,
        "related": related.collect::<Vec<_>>(),
        "fixes": fixes.collect::<Vec<_>>(),
    });
    serde_json::to_string(&placed(diagnostic.location, rest)).expect("its keys are strings") + "\n"
}
