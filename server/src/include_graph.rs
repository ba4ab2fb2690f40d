//! Which files below some folders may include a given one. An edit to a shared include concerns them all.
//!
//! It goes by file names alone, so it is quick and may name too many. Assembling those tells which really do.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use amdgcn_assembler::{Document, Files};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::disk::{self, Disk};

/// Of files that are assembled by themselves.
pub(crate) const SOURCE_EXTENSIONS: [&str; 6] = ["s", "asm", "amdgcn", "gcn", "rdna", "isa"];
pub(crate) const INCLUDE_EXTENSIONS: [&str; 1] = ["inc"];
/// The search gives up after this many files and folders of any kind.
pub(crate) const MOST_ENTRIES: usize = 200_000;

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub(crate) struct IncludeGraph {
    /// By identity: the names in each file's `.include` lines. `None` is a name that a macro puts together.
    includes: BTreeMap<PathBuf, BTreeSet<Option<OsString>>>,
    pub(crate) is_complete: bool,
}

impl IncludeGraph {
    /// The `open` texts, by identity, count in place of the disk's and wherever they lie. Hidden folders are left out.
    pub(crate) fn scan<'a>(folders: &[PathBuf], open: impl Iterator<Item = (&'a Path, &'a Document)>) -> IncludeGraph {
        let walks = folders.iter().map(|folder| WalkDir::new(folder).into_iter());
        let visible = walks.flat_map(|walk| walk.filter_entry(|entry| entry.depth() == 0 || !entry.is_hidden()));
        let mut entries = visible.flatten().map(|entry| entry.into_path());
        let is_assembly =
            |path: &PathBuf| has_extension(path, &SOURCE_EXTENSIONS) || has_extension(path, &INCLUDE_EXTENSIONS);
        let paths = Vec::from_iter(entries.by_ref().take(MOST_ENTRIES).filter(is_assembly));
        let read = |path: PathBuf| {
            let bytes = Disk.read_bytes(&path).ok()?;
            Some((disk::identity(&path), included_names(&String::from_utf8_lossy(&bytes)).collect()))
        };
        let mut includes: BTreeMap<_, _> = paths.into_par_iter().filter_map(read).collect();
        includes.extend(open.map(|(path, text)| (path.to_owned(), text.lines().flat_map(included_names).collect())));
        IncludeGraph { includes, is_complete: entries.next().is_none() }
    }

    /// The files to assemble in order to see `file` in each of its uses, without `file` itself.
    pub(crate) fn users_of(&self, file: &Path) -> BTreeSet<&Path> {
        let (mut users, mut inner, mut queue) = (BTreeSet::new(), BTreeSet::new(), vec![file]);
        while let Some(included) = queue.pop() {
            let name = included.file_name().map(OsString::from);
            for (user, names) in self.includes.iter().filter(|(user, _)| *user != file) {
                if names.contains(&name) {
                    inner.insert(included);
                }
                if (names.contains(&name) || names.contains(&None)) && users.insert(user.as_path()) {
                    queue.push(user);
                }
            }
        }
        users.retain(|user| has_extension(user, &SOURCE_EXTENSIONS) || !inner.contains(user));
        users
    }
}

fn included_names(text: &str) -> impl Iterator<Item = Option<OsString>> {
    text.match_indices('"').filter_map(|(quote, _)| {
        let before = text[..quote].trim_end_matches([' ', '\t']).as_bytes();
        before[before.len().checked_sub("include".len())?..].eq_ignore_ascii_case(b"include").then_some(())?;
        let name = text[quote + 1..].split(['"', '\n']).next()?;
        Some(Path::new(name).file_name().filter(|_| !name.contains('\\')).map(OsString::from))
    })
}
