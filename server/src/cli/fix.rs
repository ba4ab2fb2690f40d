//! `amdgcn-ls check --fix` and `--diff`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use amdgcn_analysis::{Analysis, Analyzer, Diagnostic};
use amdgcn_assembler::wording::count;
use amdgcn_assembler::{BuildOptions, Cancellation, Document, FileId, Files, Severity, TargetSetting};
use amdgcn_ide::edit::{Checker, Rewrite};

use super::input::{self, Flags};
use super::paths::{self, Paths};
use super::reported::Build;
use super::source::{self, Source};
use super::{Failure, Status};
use crate::disk::{self, Disk};
use crate::include_graph::IncludeGraph;

#[derive(clap::Args)]
pub(crate) struct Fixing {
    /// Apply the preferred fixes of errors and warnings until none is left, then report the rest
    #[arg(long, conflicts_with = "targets")]
    fix: bool,
    /// Print what --fix would change, write nothing, and exit with 1 if there is any change
    #[arg(long, conflicts_with_all = ["targets", "format", "statistics", "write_baseline"])]
    diff: bool,
}

/// The changes so far, by identity. As [`Files`] it is the disk with them made.
#[derive(Default)]
struct Changes {
    files: BTreeMap<PathBuf, (Source, Rewrite)>,
    fixes: usize,
}

impl Files for Changes {
    fn read(&self, path: &Path) -> io::Result<Document> {
        let changed = self.files.get(&disk::identity(path));
        changed.map_or_else(|| Disk.read(path), |(source, rewrite)| Ok(rewrite.apply(&source.document)))
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read_bytes(path)
    }
}

/// One file with the fixes on its own lines.
struct OwnFixes {
    source: Source,
    rewrite: Rewrite,
    count: usize,
    has_fixes_in_includes: bool,
    has_errors: bool,
}

/// Gives a status where `check` has nothing more to do.
pub(super) fn run(args: &Fixing, paths: &Paths, flags: &Flags) -> Result<Option<Status>, Failure> {
    if !args.fix && !args.diff {
        return Ok(None);
    }
    let results = paths.map(flags, |path| fix_own_lines(path, flags));
    let mut failed = None;
    if args.diff {
        failed = paths::failures(&results).iter().map(|failure| failure.print()).max();
    }
    let (mut changes, mut includers, mut stdin_status) = (Changes::default(), Vec::new(), None);
    for own in results.into_iter().flatten() {
        if own.source.is_stdin() {
            stdin_status = Some(if own.has_errors { Status::Errors } else { Status::Clean });
        } else if own.has_fixes_in_includes {
            includers.push(own.source.path.clone());
        }
        if own.source.is_stdin() || !own.rewrite.is_empty() {
            changes.fixes += own.count;
            changes.files.insert(disk::identity(&own.source.path), (own.source, own.rewrite));
        }
    }
    if !includers.is_empty() {
        let root = disk::identity(Path::new("."));
        let graph = IncludeGraph::scan(std::slice::from_ref(&root), std::iter::empty());
        includers.iter().try_for_each(|path| changes.fix_includes(path, flags, &root, &graph))?;
    }
    for (source, rewrite) in changes.files.values() {
        let done =
            if args.diff { source.diff(rewrite).and_then(|diff| source::print(&diff)) } else { source.save(rewrite) };
        failed = failed.max(done.err().map(|failure| failure.print()));
    }
    let files = count(changes.files.values().filter(|(_, rewrite)| !rewrite.is_empty()).count(), "file");
    if failed.is_none() {
        let verb = if args.diff { "Would fix" } else { "Fixed" };
        super::print_to_stderr(&format!("{verb} {} in {files}.\n", count(changes.fixes, "problem")));
    }
    let diff_status = args.diff.then_some(if changes.fixes > 0 { Status::Errors } else { Status::Clean });
    Ok(failed.or(diff_status).or(stdin_status))
}

/// Holds the fixes that `check` prints to the standard of those that it applies. A program that applies them needs
/// the file's own line breaks in them.
pub(super) fn check_printed(
    options: &BuildOptions,
    build: &Build,
    diagnostics: &mut [Diagnostic],
    is_for_a_program: bool,
) {
    let mut options = options.clone();
    options.command_line.target = build.target.clone().or(options.command_line.target);
    Checker::new(&options, &Disk).check_far_reaching_fixes(&build.analysis, diagnostics);
    let edits = diagnostics.iter_mut().flat_map(|diagnostic| &mut diagnostic.fixes).flat_map(|fix| &mut fix.edits);
    for edit in edits.filter(|_| is_for_a_program) {
        edit.text = edit.text.replace('\n', build.analysis.file(edit.location.file).document.line_break());
    }
}

fn fix_own_lines(path: &Path, flags: &Flags) -> Result<OwnFixes, Failure> {
    let (source, options) = (Source::read(path)?, flags.options_for(path)?);
    let fixed = Checker::new(&options, &Disk).fix_all(&input::analyse(&source.document, &options), FileId::MAIN);
    let left = fixed.analysis.diagnostics_of_all_files();
    let is_fault = |diagnostic: &Diagnostic| diagnostic.severity <= Severity::Warning;
    Ok(OwnFixes {
        source,
        has_fixes_in_includes: fixed.analysis.files().nth(1).is_some() && left.iter().any(is_fault),
        has_errors: left.iter().any(|diagnostic| diagnostic.severity == Severity::Error),
        rewrite: fixed.rewrite,
        count: fixed.count,
    })
}

impl Changes {
    fn analyse(&self, path: &Path, options: &BuildOptions) -> Result<Analysis, Failure> {
        let document = self.read(path).map_err(|error| input::unreadable(path, &error))?;
        let analysis = Analyzer::default().analyze(&document, options, self, &Cancellation::default());
        Ok(analysis.expect("nothing cancels it"))
    }

    /// An include is changed if it lies below `root`, and the change harms no other file there that includes it.
    fn fix_includes(&mut self, main: &Path, flags: &Flags, root: &Path, graph: &IncludeGraph) -> Result<(), Failure> {
        let options = flags.options_for(main)?;
        let mut analysis = self.analyse(main, &options)?;
        let includes = Vec::from_iter(analysis.files().skip(1).filter_map(|(_, file)| file.path.clone()));
        let is_ours = |path: &&PathBuf| disk::identity(path).starts_with(root) && !flags.excludes(path);
        for path in includes.iter().filter(|_| graph.is_complete).filter(is_ours) {
            let Some(file) = analysis.file_at(path) else { continue };
            let fixed = Checker::new(&options, self).fix_all(&analysis, file);
            if fixed.rewrite.is_empty() {
                continue;
            }
            let identity = disk::identity(path);
            let mut others = graph.users_of(&identity).into_iter().filter(|user| *user != disk::identity(main));
            if let Some(harm) = others.find_map(|user| self.harm_to(user, flags, &identity, &fixed.rewrite)) {
                super::print_to_stderr(&format!("`{}` is left alone, {harm}\n", path.display()));
                continue;
            }
            let (source, mut rewrite) = match self.files.remove(&identity) {
                Some(earlier) => earlier,
                None => (Source::read(path)?, Rewrite::default()),
            };
            if !rewrite.apply(&source.document).lines().eq(analysis.file(file).document.lines()) {
                return Err(Failure::new(&format!("`{}` has changed since it was read", path.display())));
            }
            rewrite.extend(&source.document, &fixed.rewrite);
            self.files.insert(identity, (source, rewrite));
            self.fixes += fixed.count;
            analysis = fixed.analysis;
        }
        Ok(())
    }

    fn harm_to(&self, user: &Path, flags: &Flags, include: &Path, rewrite: &Rewrite) -> Option<String> {
        // `--target` speaks of the files that were named. This one may be built for another processor.
        let options = BuildOptions { command_line: TargetSetting::default(), ..flags.options_for(user).ok()? };
        let analysis = self.analyse(user, &options).ok()?;
        let is_it = |path: &Path| disk::identity(path) == include;
        let (file, source) = analysis.files().find(|(_, file)| file.path.as_deref().is_some_and(is_it))?;
        let reason =
            Checker::new(&options, self).check_harmless(&analysis, &rewrite.edits(file, &source.document)).err()?;
        Some(format!("since `{}` includes it too. {reason}", user.display()))
    }
}
