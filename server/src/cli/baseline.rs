//! The findings that a project has accepted for now, so that only new ones fail its CI.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_syntax::{LexState, lex_line};
use serde::{Deserialize, Serialize};

use super::Failure;
use super::file_name;
use super::input::unreadable;
use crate::disk;
use crate::include_graph::{IncludeGraph, SOURCE_EXTENSIONS, has_extension};

const FORMAT_VERSION: u32 = 1;

/// What stays the same when a finding's line moves, or is indented or commented anew. Messages are left out, since
/// they name lines.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    pub(super) file: String,
    pub(super) code: String,
    /// The tokens of the line.
    pub(super) statement: String,
}

impl Fingerprint {
    /// `file` is the name that [`name_from`] gives.
    pub(super) fn of(analysis: &Analysis, diagnostic: &Diagnostic, file: String) -> Fingerprint {
        let line = analysis.file(diagnostic.location.file).document.line(diagnostic.location.line);
        let mut tokens = Vec::new();
        lex_line(line, LexState::Code, &mut tokens);
        let words: Vec<&str> = tokens.iter().map(|token| token.span.text(line)).collect();
        Fingerprint { file, code: diagnostic.code.name.to_owned(), statement: words.join(" ").replace(" ,", ",") }
    }
}

/// A file's path from `folder`, with `/` on every system, so that it is the same in every checkout.
pub(super) fn name_from(folder: &Path, analysis: &Analysis, file: amdgcn_assembler::FileId) -> String {
    let Some(path) = &analysis.file(file).path else { return file_name(analysis, file) };
    let path = disk::identity(path);
    let shared = folder.components().zip(path.components()).take_while(|(ours, theirs)| ours == theirs).count();
    let steps = folder.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared));
    steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    findings: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    fingerprint: Fingerprint,
    count: usize,
}

/// How often each fingerprint occurs.
#[derive(Default)]
pub(super) struct Baseline(BTreeMap<Fingerprint, usize>);

impl Baseline {
    pub(super) fn of<'a>(fingerprints: impl Iterator<Item = &'a Fingerprint>) -> Baseline {
        let mut counts = BTreeMap::new();
        fingerprints.for_each(|fingerprint| *counts.entry(fingerprint.clone()).or_default() += 1);
        Baseline(counts)
    }

    pub(super) fn read(path: &Path) -> Result<Baseline, Failure> {
        let bytes = disk::read_file(path).map_err(|error| unreadable(path, &error))?;
        let text = Vec::from_iter(disk::document_of(&bytes).lines().map(str::to_owned)).join("\n");
        let refuse = |why: String| Failure::new(&format!("`{}` is not a baseline: {why}", path.display()));
        let stored: Stored = serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))?;
        if stored.version != FORMAT_VERSION {
            return Err(refuse(format!("it has version {}, and this release reads {FORMAT_VERSION}", stored.version)));
        }
        Ok(Baseline(stored.findings.into_iter().map(|entry| (entry.fingerprint, entry.count)).collect()))
    }

    /// Renews the entries of the `checked` files in the baseline at `path`, and keeps those of other files. It replaces
    /// no file that is not a baseline.
    pub(super) fn write(mut self, path: &Path, checked: &[PathBuf]) -> Result<(), Failure> {
        if path.metadata().is_ok_and(|old| old.len() > 0) {
            let root = disk::identity(Path::new(".").join(path).parent().unwrap_or(Path::new(".")));
            let checked = BTreeSet::from_iter(checked.iter().map(|path| disk::identity(path)));
            let graph = LazyCell::new(|| IncludeGraph::scan(std::slice::from_ref(&root), &BTreeMap::new()));
            // The findings in an include come from all the files that have it.
            let is_renewed = |name: &str| {
                let file = disk::identity(&root.join(name));
                let is_checked = |user: &&Path| checked.contains(*user) || !has_extension(user, &SOURCE_EXTENSIONS);
                let is_seen_through_users = || {
                    let users = graph.users_of(&file);
                    users.iter().any(|user| checked.contains(*user)) && users.iter().all(is_checked)
                };
                !file.exists() || checked.contains(&file) || is_seen_through_users()
            };
            let mut verdicts: BTreeMap<String, bool> = BTreeMap::new();
            for (fingerprint, count) in Baseline::read(path)?.0 {
                if !*verdicts.entry(fingerprint.file.clone()).or_insert_with(|| is_renewed(&fingerprint.file)) {
                    let kept = self.0.entry(fingerprint).or_default();
                    *kept = count.max(*kept);
                }
            }
        }
        let findings = self.0.iter().map(|(fingerprint, &count)| Entry { fingerprint: fingerprint.clone(), count });
        let stored = Stored { version: FORMAT_VERSION, findings: findings.collect() };
        let text = serde_json::to_string_pretty(&stored).expect("its keys are strings") + "\n";
        crate::disk::write_atomically(path, text.as_bytes())
            .map_err(|error| Failure::new(&format!("cannot write `{}`: {error}", path.display())))
    }

    /// Where there are more findings of a kind than were accepted, nothing tells which is new, so none is covered.
    pub(super) fn covers(&self, fingerprint: &Fingerprint, present: &Baseline) -> bool {
        self.0.get(fingerprint) >= present.0.get(fingerprint)
    }
}
