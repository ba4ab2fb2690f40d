//! Assembles the result of an edit, and relates it to what was there before.
//!
//! A *build* is a main file with its options and includes. A *trial* is a build as it would be after an edit.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use amdgcn_analysis::{Analysis, Analyzer, Edit, Linter};
use amdgcn_assembler::{BuildOptions, Cancellation, Cancelled, Document, FileId, Files, Location};

use crate::Refusal;
use crate::edit::rewrite::{LineMap, Rewrite};

pub(crate) type Rewrites = BTreeMap<FileId, Rewrite>;

/// Tries edits on one build: a main file, its options and the files that it can reach.
pub struct Checker<'a> {
    pub(crate) options: BuildOptions,
    files: &'a dyn Files,
    analyzer: Analyzer,
    linter: Linter,
    pub(crate) cancellation: Cancellation,
}

/// How far a build is analysed: it is only assembled, or linted too.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Bytes,
    Lints,
}

/// A build before and after an edit.
pub(crate) struct Trial<'a> {
    pub(crate) before: &'a Analysis,
    pub(crate) after: Analysis,
    pub(crate) rewrites: Rewrites,
    /// By file of `after`: the same file in `before`, and the way back to its lines.
    traces: BTreeMap<FileId, (FileId, LineMap)>,
}

impl<'a> Checker<'a> {
    /// `options` are those that the analyses handed to it were made with.
    pub fn new(options: &BuildOptions, files: &'a dyn Files) -> Checker<'a> {
        let options = BuildOptions { skip_lints: true, ..options.clone() };
        Checker {
            options,
            files,
            analyzer: Analyzer::default(),
            linter: Linter::default(),
            cancellation: Cancellation::default(),
        }
    }

    /// Once the cancellation is set, the checker stops its work and refuses every edit.
    pub fn with_cancellation(self, cancellation: Cancellation) -> Checker<'a> {
        Checker { cancellation, ..self }
    }

    /// The analysis to start from. Making it here leaves its work in the caches, which makes each trial cheaper.
    pub fn analyse(&mut self, document: &Document, depth: Depth) -> Result<Analysis, Refusal> {
        let analysis = self.analyzer.analyze(document, &self.options, self.files, &self.cancellation);
        self.deepened(analysis.map_err(cancelled)?, depth)
    }

    /// Adds the lints to an analysis if `depth` asks for them. They take far longer than assembling, so a trial starts
    /// without them.
    pub(crate) fn deepened(&mut self, analysis: Analysis, depth: Depth) -> Result<Analysis, Refusal> {
        match depth {
            Depth::Bytes => Ok(analysis),
            Depth::Lints => self.linter.linted(&analysis, &self.cancellation).map_err(cancelled),
        }
    }

    pub(crate) fn try_edits<'b>(&mut self, before: &'b Analysis, edits: &[Edit]) -> Result<Trial<'b>, Refusal> {
        let mut by_file: BTreeMap<FileId, Vec<&Edit>> = BTreeMap::new();
        edits.iter().for_each(|edit| by_file.entry(edit.location.file).or_default().push(edit));
        let rewrite = |(file, edits)| Some((file, Rewrite::of_edits(&before.file(file).document, edits)?));
        let rewrites = by_file.into_iter().map(rewrite).collect::<Option<_>>().ok_or("Two of the edits overlap.")?;
        self.try_rewrites(before, rewrites)
    }

    pub(crate) fn try_rewrites<'b>(&mut self, before: &'b Analysis, rewrites: Rewrites) -> Result<Trial<'b>, Refusal> {
        let edited = |(file, source): (FileId, &amdgcn_assembler::SourceFile)| {
            (file, rewrites.get(&file).map_or_else(|| source.document.clone(), |new| new.apply(&source.document)))
        };
        self.cancellation.check().map_err(cancelled)?;
        let files = EditedFiles { before, documents: before.files().map(edited).collect(), others: self.files };
        let main = &files.documents[&FileId::MAIN];
        let after = self.analyzer.analyze(main, &self.options, &files, &self.cancellation).map_err(cancelled)?;
        let traces = after.files().filter_map(|(file, _)| {
            let old = same_file(&after, file, before)?;
            Some((file, (old, rewrites.get(&old).map(LineMap::of).unwrap_or_default())))
        });
        Ok(Trial { before, traces: traces.collect(), after, rewrites })
    }
}

fn cancelled(_: Cancelled) -> Refusal {
    "The request has been cancelled.".into()
}

/// The number that a file of one analysis has in another of the same build.
pub(crate) fn same_file(from: &Analysis, file: FileId, to: &Analysis) -> Option<FileId> {
    if file == FileId::MAIN { Some(file) } else { to.file_at(from.file(file).path.as_deref()?) }
}

impl Trial<'_> {
    /// The line before the edit that a line after it comes from. `None` in a file that was not included before.
    pub(crate) fn old_line(&self, file: FileId, line: u32) -> Option<(FileId, u32)> {
        self.traces.get(&file).map(|(old_file, lines)| (*old_file, lines.old_line(line)))
    }

    /// As `line_name`, for a place after the edit.
    pub(crate) fn old_line_name(&self, location: Location) -> String {
        match self.old_line(location.file, location.line) {
            Some((file, line)) => line_name(self.before, file, line),
            None => line_name(&self.after, location.file, location.line),
        }
    }
}

/// Such as "line 3 of `wave.inc`".
pub(crate) fn line_name(analysis: &Analysis, file: FileId, line: u32) -> String {
    match analysis.file(file).path.as_deref().and_then(Path::file_name) {
        Some(name) => format!("line {} of `{}`", line + 1, name.display()),
        None => format!("line {}", line + 1),
    }
}

/// The texts that the analysis saw, with the edit in them. They come before the disk, which may have changed since.
struct EditedFiles<'a> {
    before: &'a Analysis,
    documents: BTreeMap<FileId, Document>,
    others: &'a dyn Files,
}

impl Files for EditedFiles<'_> {
    fn read(&self, path: &Path) -> io::Result<Document> {
        self.before.file_at(path).map_or_else(|| self.others.read(path), |file| Ok(self.documents[&file].clone()))
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.others.read_bytes(path)
    }
}
