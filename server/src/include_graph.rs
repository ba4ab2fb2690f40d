//! Which files below some folders may include a given one. An edit to a shared include concerns them all.
//!
//! It goes by file names alone, whatever conditions surround them, so it is quick and may name too many. Assembling
//! those files tells which really do.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use amdgcn_analysis::{Analysis, Edit};
use amdgcn_assembler::{C_EXTENSIONS, Document, FileId, Files, Location};
use amdgcn_ide::Refusal;
use amdgcn_ide::edit::Checker;
use bstr::ByteSlice;
use dashmap::DashMap;
use ignore::WalkBuilder;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::disk::{self, Disk};

/// Of files that are assembled by themselves.
pub(crate) const SOURCE_EXTENSIONS: [&str; 6] = ["s", "asm", "amdgcn", "gcn", "rdna", "isa"];
pub(crate) const INCLUDE_EXTENSIONS: [&str; 1] = ["inc"];
/// The search gives up after this many files and folders of any kind.
pub(crate) const MOST_ENTRIES: usize = 200_000;
/// A file that is younger than this could change again without getting another timestamp.
const SETTLING_TIME: Duration = Duration::from_secs(2);

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// What one file includes.
#[derive(Default)]
struct Includes {
    /// Without their folders.
    names: BTreeSet<OsString>,
    /// A macro puts some name together, so it may be any.
    has_computed_name: bool,
    /// The assembler's `.include` is among them. C++ has that only in an asm statement.
    has_directive: bool,
}

/// When a file was last changed, and its size.
type Stamp = (SystemTime, u64);

/// The includes of the files that earlier searches have read.
static REMEMBERED: LazyLock<DashMap<PathBuf, (Stamp, Arc<Includes>)>> = LazyLock::new(DashMap::new);

pub(crate) struct IncludeGraph {
    /// By identity: the assembly files, and all that they may include.
    includes: FxHashMap<PathBuf, Arc<Includes>>,
    /// By name: the identities of the files that go by it. A symbolic link gives a file a second name.
    files: FxHashMap<OsString, BTreeSet<PathBuf>>,
    pub(crate) is_complete: bool,
}

impl IncludeGraph {
    /// The `open` texts, by identity, count in place of the disk's and wherever they lie. Hidden folders are left out.
    pub(crate) fn scan(folders: &[PathBuf], open: &BTreeMap<PathBuf, Document>) -> IncludeGraph {
        let mut roots = Vec::from_iter(folders.iter().map(|folder| disk::identity(folder)));
        roots.sort();
        roots.dedup_by(|inner, outer| inner.starts_with(outer));
        // A file that Git ignores, such as a generated kernel, is built like any other.
        let walk =
            |root: &PathBuf| WalkBuilder::new(root).standard_filters(false).hidden(true).follow_links(true).build();
        let mut entries = roots.iter().flat_map(walk);
        let (mut files, mut linked_folders) = (FxHashMap::<OsString, BTreeSet<PathBuf>>::default(), Vec::new());
        for entry in entries.by_ref().take(MOST_ENTRIES).flatten() {
            let is_linked = entry.path_is_symlink() || linked_folders.iter().any(|it| entry.path().starts_with(it));
            if entry.file_type().is_some_and(|kind| !kind.is_dir()) {
                let identity = if is_linked { disk::identity(entry.path()) } else { entry.path().to_owned() };
                files.entry(entry.file_name().to_owned()).or_default().insert(identity);
            } else if entry.path_is_symlink() {
                linked_folders.push(entry.into_path());
            }
        }
        for path in open.keys() {
            files.entry(path.file_name().unwrap_or_default().to_owned()).or_default().insert(path.clone());
        }
        let mut graph = IncludeGraph { includes: FxHashMap::default(), files, is_complete: entries.next().is_none() };
        graph.read_all(open);
        graph
    }

    /// Reads the assembly files, and then whatever they include, since a header may have any name.
    fn read_all(&mut self, open: &BTreeMap<PathBuf, Document>) {
        let read = |path: &Path| open.get(path).map_or_else(|| includes_on_disk(path), |text| includes_in(text).into());
        let (mut assembly, mut others) = (FxHashSet::default(), FxHashSet::default());
        for (name, paths) in &self.files {
            let name = Path::new(name);
            for path in paths.iter().map(PathBuf::as_path) {
                if has_extension(name, &SOURCE_EXTENSIONS) || has_extension(name, &INCLUDE_EXTENSIONS) {
                    assembly.insert(path);
                } else if has_extension(name, &C_EXTENSIONS) || open.contains_key(path) {
                    others.insert(path);
                }
            }
        }
        assembly.par_extend(others.into_par_iter().filter(|path| read(path).has_directive));
        while !assembly.is_empty() {
            let found: Vec<_> = assembly.into_par_iter().map(|path| (path.to_owned(), read(path))).collect();
            let names = found.iter().flat_map(|(_, includes)| &includes.names);
            assembly = names.filter_map(|name| self.files.get(name)).flatten().map(PathBuf::as_path).collect();
            self.includes.extend(found);
            assembly.retain(|path| !self.includes.contains_key(*path));
        }
    }

    fn is_named(&self, file: &Path, name: &OsStr) -> bool {
        file.file_name() == Some(name) || self.files.get(name).is_some_and(|paths| paths.contains(file))
    }

    /// The files to assemble in order to see `file` in each of its uses, without `file` itself.
    pub(crate) fn users_of(&self, file: &Path) -> BTreeSet<&Path> {
        let (mut users, mut inner, mut queue) = (BTreeSet::new(), BTreeSet::new(), vec![file]);
        while let Some(included) = queue.pop() {
            for (user, includes) in self.includes.iter().filter(|(user, _)| *user != file) {
                let names_it = includes.names.iter().any(|name| self.is_named(included, name));
                if names_it {
                    inner.insert(included);
                }
                if (names_it || includes.has_computed_name) && users.insert(user.as_path()) {
                    queue.push(user);
                }
            }
        }
        users.retain(|user| has_extension(user, &SOURCE_EXTENSIONS) || !inner.contains(user));
        users
    }

    /// The files that another build of a source may read, by identity, though this build has not: their `.include` is
    /// in a branch that is not taken, or their folder is not known.
    pub(crate) fn unread_by(&self, build: &Analysis) -> BTreeSet<&Path> {
        let (mut unread, mut names) = (BTreeSet::new(), unread_names(build));
        while let Some(name) = names.pop() {
            for path in self.files.get(&name).into_iter().flatten() {
                if unread.insert(path.as_path()) {
                    names.extend(self.includes.get(path).into_iter().flat_map(|it| it.names.iter().cloned()));
                }
            }
        }
        for (_, file) in build.files() {
            file.path.as_deref().map(|path| unread.remove(disk::identity(path).as_path()));
        }
        unread
    }

    /// Why edits that were made for the build `own` must not reach the build `user`, whose checker is given.
    pub(crate) fn harm_to(
        &self,
        user: &Analysis,
        checker: &mut Checker,
        own: &Analysis,
        edits: &[Edit],
    ) -> Option<Refusal> {
        let identities = |build: &Analysis| -> BTreeMap<FileId, PathBuf> {
            build.files().filter_map(|(id, file)| Some((id, disk::identity(file.path.as_deref()?)))).collect()
        };
        let (own_files, user_files, unread) = (identities(own), identities(user), self.unread_by(user));
        let mut carried = Vec::new();
        for edit in edits {
            let Some(path) = own_files.get(&edit.location.file) else { continue };
            if unread.contains(path.as_path()) {
                let reason = "The change cannot be checked there: that include is in a branch that is not taken, in an \
                              asm statement, or in a folder that is not known.";
                return Some(reason.into());
            }
            // A build may reach one file by two paths.
            for (&file, _) in user_files.iter().filter(|(_, other)| *other == path) {
                carried.push(Edit { location: Location { file, ..edit.location }, text: edit.text.clone() });
            }
        }
        if carried.is_empty() { None } else { checker.check_harmless(user, &carried).err() }
    }
}

/// The names that a build's files include, where the build has read no file of that name.
pub(crate) fn unread_names(build: &Analysis) -> Vec<OsString> {
    let read: FxHashSet<&OsStr> = build.files().filter_map(|(_, file)| file.path.as_deref()?.file_name()).collect();
    let names = build.files().flat_map(|(_, file)| includes_in(&file.document).names);
    names.filter(|name| !read.contains(name.as_os_str())).collect()
}

fn includes_in(document: &Document) -> Includes {
    let mut includes = Includes::default();
    document.lines().filter(|line| line.contains(['"', '#'])).for_each(|line| includes.add_from(line.as_bytes()));
    includes
}

fn includes_on_disk(path: &Path) -> Arc<Includes> {
    let stamp = path.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok();
    if let Some(known) = REMEMBERED.get(path).filter(|known| Some(known.0) == stamp) {
        return known.1.clone();
    }
    let mut includes = Includes::default();
    includes.add_from(&Disk.read_bytes(path).unwrap_or_default());
    let includes = Arc::new(includes);
    if let Some(stamp) = stamp.filter(|(time, _)| time.elapsed().is_ok_and(|age| age > SETTLING_TIME)) {
        REMEMBERED.insert(path.to_owned(), (stamp, includes.clone()));
    }
    includes
}

impl Includes {
    fn add_from(&mut self, text: &[u8]) {
        const TAIL: usize = "nclude".len();
        for start in text.find_iter("nclude").chain(text.find_iter("NCLUDE")) {
            let Some(before) = text[..start].strip_suffix(b"i").or(text[..start].strip_suffix(b"I")) else { continue };
            let is_directive = before.ends_with(b".");
            let is_preprocessor = before.trim_end_with(|c| c == ' ' || c == '\t').ends_with(b"#");
            let rest = text[start + TAIL..].lines().next().unwrap_or_default().trim_ascii_start();
            let name = match rest {
                _ if !is_directive && !is_preprocessor => continue,
                [b'"', name @ ..] => name.split_str("\"").next(),
                [b'<', name @ ..] => name.split_str(">").next(),
                // In an asm statement of C++, the quotes are escaped.
                [b'\\', b'"', name @ ..] => name.split_str("\\\"").next(),
                [b'\\', ..] => None,
                // After a `#` with a space, this is likelier to be a comment of the assembler than a macro.
                [b'A'..=b'Z' | b'_', ..] if before.ends_with(b"#") => None,
                _ => continue,
            };
            self.has_directive |= is_directive;
            match name.filter(|name| !name.contains(&b'\\')).map(|name| name.to_path_lossy()) {
                Some(path) => self.names.extend(path.file_name().map(OsString::from)),
                None => self.has_computed_name = true,
            }
        }
    }
}
