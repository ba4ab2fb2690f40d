//! From the paths on a command line to the files that they stand for.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use amdgcn_assembler::C_EXTENSIONS;
use ignore::WalkBuilder;

use super::input::{self, Flags};
use super::{Failure, binary, progress};
use crate::include_graph::{INCLUDE_EXTENSIONS, SOURCE_EXTENSIONS, has_extension};

#[derive(Clone, clap::Args)]
pub(crate) struct Paths {
    /// Files, folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Apply the configuration's `exclude` to files that are named here, too
    #[arg(long)]
    force_exclude: bool,
    /// In folders, also take the files that .gitignore and .ignore leave out
    #[arg(long)]
    no_ignore: bool,
    /// Take a folder's C, C++, HIP and OpenCL files too, for their asm statements
    #[arg(long)]
    inline_asm: bool,
    /// In folders, also take code objects and bundles: .co, .hsaco and .hipfb
    #[arg(long)]
    binaries: bool,
    /// Whether a folder's include files count as inputs. Without this, they are seen only through the files that
    /// include them.
    #[arg(skip)]
    takes_includes: bool,
}

impl Paths {
    pub(super) fn with_includes(&self) -> Paths {
        Paths { takes_includes: true, ..self.clone() }
    }

    pub(super) fn files(&self, flags: &Flags) -> Vec<Result<PathBuf, Failure>> {
        let mut files = Vec::new();
        for path in &self.paths {
            let is_filtered = self.force_exclude || path.is_dir();
            let is_excluded = |file: &PathBuf| is_filtered && flags.excludes(file);
            files.extend(files_in(path, self).into_iter().filter(|file| !file.as_ref().is_ok_and(is_excluded)));
        }
        files
    }

    /// Runs `work` on the files on all cores, and gives the results in order. A fault of ours in one file does not cost
    /// the results of the others.
    pub(super) fn map<T: Send>(
        &self,
        flags: &Flags,
        work: impl Fn(&Path) -> Result<T, Failure> + Sync,
    ) -> Vec<Result<T, Failure>> {
        progress::map(self.files(flags), |path| {
            let path = path?;
            let failed = || Failure::new(&format!("internal error in amdgcn-ls while reading `{}`", path.display()));
            catch_unwind(AssertUnwindSafe(|| work(&path))).unwrap_or_else(|_| Err(failed()))
        })
    }
}

/// The failures among the results. The files under one faulty configuration all fail alike, and count once.
pub(super) fn failures<T>(results: &[Result<T, Failure>]) -> Vec<&Failure> {
    let mut failures: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    failures.dedup();
    failures
}

/// The path itself, or the assembly files below a folder, without hidden or ignored ones.
fn files_in(path: &Path, wanted: &Paths) -> Vec<Result<PathBuf, Failure>> {
    let &Paths { takes_includes, binaries: with_binaries, inline_asm: with_c, no_ignore, .. } = wanted;
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_assembly = |path: &Path| {
        (has_extension(path, &SOURCE_EXTENSIONS) || takes_includes && has_extension(path, &INCLUDE_EXTENSIONS))
            && path.is_file()
    };
    // Other languages use `.co` too.
    let is_binary = |path: &Path| has_extension(path, &binary::EXTENSIONS) && binary::is_binary_file(path);
    let is_c = |path: &Path| has_extension(path, &C_EXTENSIONS) && path.is_file();
    let is_wanted = |path: &Path| is_assembly(path) || with_c && is_c(path) || with_binaries && is_binary(path);
    let entries = WalkBuilder::new(path).standard_filters(!no_ignore).hidden(true).sort_by_file_name(Ord::cmp).build();
    // A pattern that the library cannot read in a parent's `.gitignore` comes as an error, and Git passes over those too.
    let entries = entries.filter(|entry| entry.as_ref().err().is_none_or(ignore::Error::is_io));
    let paths =
        entries.map(|entry| entry.map(|entry| entry.into_path()).map_err(|error| input::unreadable(path, &error)));
    let files: Vec<_> = paths.filter(|path| path.as_deref().map_or(true, is_wanted)).collect();
    if files.is_empty() {
        let rest = if with_binaries { ", and no code object" } else { "; `--binaries` takes code objects too" };
        let c = if with_c { ", and no C or C++ file" } else { "; `--inline-asm` takes C and C++ files too" };
        let ignored = if no_ignore { "" } else { "; `--no-ignore` takes the files that Git ignores too" };
        let message = format!(
            "`{}` has no file that ends in .{}{rest}{c}{ignored}",
            path.display(),
            SOURCE_EXTENSIONS.join(", .")
        );
        return vec![Err(Failure::new(&message))];
    }
    files
}
