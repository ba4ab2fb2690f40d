//! `amdgcn-ls check --fix` and `--diff`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_assembler::wording::count;
use amdgcn_assembler::{BuildOptions, Document, FileId, Files, Severity, TargetSetting};
use amdgcn_ide::edit::{Checker, Depth, Reader, Rewrite};

use super::input::{self, Flags};
use super::paths::{self, Paths};
use super::reported::Build;
use super::source::{self, Source};
use super::{Failure, Status};
use crate::config::CONFIGURATION_NAME;
use crate::disk::{self, Disk};
use crate::include_graph::{IncludeGraph, MOST_ENTRIES, SOURCE_EXTENSIONS, has_extension};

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
    /// The build after those fixes, if it has further ones in its includes.
    with_fixes_in_includes: Option<Analysis>,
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
    let results = Vec::from_iter(results.into_iter().flatten());
    let stdin = results.iter().find(|own| own.source.is_stdin());
    let stdin_status = stdin.map(|own| if own.has_errors { Status::Errors } else { Status::Clean });
    let changes = Changes::of(results, flags)?;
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
    Checker::new(&options, &Disk).check_far_reaching_fixes(
        &build.analysis,
        diagnostics,
        if is_for_a_program { Reader::Program } else { Reader::Person },
    );
    let edits = diagnostics.iter_mut().flat_map(|diagnostic| &mut diagnostic.fixes).flat_map(|fix| &mut fix.edits);
    for edit in edits.filter(|_| is_for_a_program) {
        edit.text = edit.text.replace('\n', build.analysis.file(edit.location.file).document.line_break());
    }
}

fn fix_own_lines(path: &Path, flags: &Flags) -> Result<OwnFixes, Failure> {
    let (source, options) = (Source::read(path)?, flags.options_for(path)?);
    let mut checker = Checker::new(&options, &Disk);
    let analysis = checker.analyse(&source.document, Depth::Lints).map_err(|reason| Failure::new(&reason))?;
    let fixed = checker.fix_all(&analysis, FileId::MAIN);
    let left = fixed.analysis.diagnostics_of_all_files();
    let mut faults = left.iter().filter(|diagnostic| diagnostic.severity <= Severity::Warning);
    let has_fixes_in_includes = faults.any(|fault| {
        let mut places = fault.related.iter().map(|note| note.location).chain([fault.location]);
        places.any(|place| place.file != FileId::MAIN)
    });
    Ok(OwnFixes {
        source,
        with_fixes_in_includes: has_fixes_in_includes.then_some(fixed.analysis),
        has_errors: left.iter().any(|diagnostic| diagnostic.severity == Severity::Error),
        rewrite: fixed.rewrite,
        count: fixed.count,
    })
}

/// The nearest folder around a file that is the top of a Git checkout, or failing that has a configuration. The users of
/// an include may lie anywhere in it, also above the working folder.
fn project_around(file: &Path) -> Option<&Path> {
    [".git", CONFIGURATION_NAME].into_iter().find_map(|mark| file.ancestors().find(|it| it.join(mark).exists()))
}

/// The other files that a change may concern.
struct Neighbours<'a> {
    flags: &'a Flags,
    /// The working folder. No include outside it is changed.
    root: PathBuf,
    /// The identities of the files that the command was given.
    named: BTreeSet<PathBuf>,
    graph: IncludeGraph,
}

impl Changes {
    fn of(results: Vec<OwnFixes>, flags: &Flags) -> Result<Changes, Failure> {
        let mut changes = Changes::default();
        let named = BTreeSet::from_iter(results.iter().map(|own| disk::identity(&own.source.path)));
        let (stdin, mut files): (Vec<_>, Vec<_>) = results.into_iter().partition(|own| own.source.is_stdin());
        stdin.into_iter().for_each(|own| changes.add(own));
        files.retain(|own| own.with_fixes_in_includes.is_some() || !own.rewrite.is_empty());
        if files.is_empty() {
            return Ok(changes);
        }
        let root = disk::identity(Path::new("."));
        let mut folders = vec![root.clone()];
        for own in &files {
            folders.extend(disk::identity(&own.source.path).parent().map(PathBuf::from));
            folders.extend(flags.options_for(&own.source.path)?.include_folders);
            if own.with_fixes_in_includes.is_some() || !has_extension(&own.source.path, &SOURCE_EXTENSIONS) {
                folders.extend(project_around(&disk::identity(&own.source.path)).map(PathBuf::from));
            }
        }
        let neighbours = Neighbours { flags, root, named, graph: IncludeGraph::scan(&folders, &BTreeMap::new()) };
        let mut includers = Vec::new();
        for mut own in files {
            includers.extend(own.with_fixes_in_includes.take().map(|build| (own.source.path.clone(), build)));
            if !own.rewrite.is_empty() && changes.is_harmless_in_own_file(&own, &neighbours)? {
                changes.add(own);
            }
        }
        if !includers.is_empty() && !neighbours.graph.is_complete {
            let reason = format!("there are more than {MOST_ENTRIES} files to search for their other users");
            super::print_to_stderr(&format!("No include is changed, since {reason}.\n"));
            return Ok(changes);
        }
        includers.into_iter().try_for_each(|(path, build)| changes.fix_includes(&path, build, &neighbours))?;
        Ok(changes)
    }

    fn add(&mut self, own: OwnFixes) {
        self.fixes += own.count;
        self.files.insert(disk::identity(&own.source.path), (own.source, own.rewrite));
    }

    fn analyse(&self, path: &Path, checker: &mut Checker, depth: Depth) -> Result<Analysis, Failure> {
        let document = self.read(path).map_err(|error| input::unreadable(path, &error))?;
        checker.analyse(&document, depth).map_err(|reason| Failure::new(&reason))
    }

    /// Whether an analysis still holds. The fixes for another main file may have changed an include that both have.
    fn has_texts_of(&self, analysis: &Analysis) -> bool {
        analysis.files().all(|(_, file)| {
            let now = file.path.as_deref().and_then(|path| self.read(path).ok());
            now.is_some_and(|now| now.lines().eq(file.document.lines()))
        })
    }

    /// A file that is named on the command line may be another's include too.
    fn is_harmless_in_own_file(&self, own: &OwnFixes, neighbours: &Neighbours) -> Result<bool, Failure> {
        let path = &own.source.path;
        if neighbours.graph.users_of(&disk::identity(path)).is_empty() {
            return Ok(true);
        }
        let analysis =
            self.analyse(path, &mut Checker::new(&neighbours.flags.options_for(path)?, self), Depth::Bytes)?;
        self.is_harmless(&analysis, FileId::MAIN, &own.rewrite, neighbours)
    }

    /// An include is changed if it lies in the working folder, and the change harms no other file that includes it.
    fn fix_includes(&mut self, main: &Path, mut analysis: Analysis, neighbours: &Neighbours) -> Result<(), Failure> {
        let Neighbours { flags, root, .. } = neighbours;
        let options = flags.options_for(main)?;
        if !self.has_texts_of(&analysis) {
            analysis = self.analyse(main, &mut Checker::new(&options, self), Depth::Lints)?;
        }
        let includes = Vec::from_iter(analysis.files().skip(1).filter_map(|(_, file)| file.path.clone()));
        let is_ours = |path: &&PathBuf| disk::identity(path).starts_with(root) && !flags.excludes(path);
        for path in includes.iter().filter(is_ours) {
            let Some(file) = analysis.file_at(path) else { continue };
            let fixed = Checker::new(&options, self).fix_all(&analysis, file);
            if fixed.rewrite.is_empty() || !self.is_harmless(&analysis, file, &fixed.rewrite, neighbours)? {
                continue;
            }
            let identity = disk::identity(path);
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

    /// Tries a rewrite of one file of a build on every other file that includes it, and says so if it harms one.
    fn is_harmless(
        &self,
        own: &Analysis,
        file: FileId,
        rewrite: &Rewrite,
        neighbours: &Neighbours,
    ) -> Result<bool, Failure> {
        let [Some(main), Some(path)] = [FileId::MAIN, file].map(|file| own.file(file).path.as_deref()) else {
            return Ok(true);
        };
        let (main, edits) = (disk::identity(main), rewrite.edits(file, &own.file(file).document));
        for user in neighbours.graph.users_of(&disk::identity(path)).into_iter().filter(|user| *user != main) {
            let mut options = neighbours.flags.options_for(user)?;
            // `--target` speaks of the files that were named. Another may be built for another processor.
            if !neighbours.named.contains(user) {
                options.command_line = TargetSetting::default();
            }
            let mut checker = Checker::new(&options, self);
            let analysis = self.analyse(user, &mut checker, Depth::Bytes)?;
            if let Some(reason) = neighbours.graph.harm_to(&analysis, &mut checker, own, &edits) {
                let (path, user) = (path.display(), user.strip_prefix(&neighbours.root).unwrap_or(user).display());
                super::print_to_stderr(&format!("`{path}` is left alone, since `{user}` includes it too. {reason}\n"));
                return Ok(false);
            }
        }
        Ok(true)
    }
}
