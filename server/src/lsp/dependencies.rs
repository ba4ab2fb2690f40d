//! The other files that a document's analysis asked for, found or not: its includes and its configuration.
//!
//! Not every editor watches files for a server, so the server looks at these few paths itself.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use amdgcn_assembler::{Document, Files};

use super::lock;
use crate::disk::{self, Disk};

#[derive(Default)]
pub(super) struct Dependencies(Mutex<HashMap<PathBuf, Dependency>>);

struct Dependency {
    identity: PathBuf,
    /// `None` for a file that is not there.
    stamp: Option<Stamp>,
    /// What the disk held at `stamp`.
    document: Option<Document>,
    in_use: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    modified: SystemTime,
    size: u64,
    /// The inode, its mode, and when the inode last changed. These catch what `cp -p`, `rsync` and `chmod` do without
    /// changing the size or the time of the file.
    #[cfg(unix)]
    status: (u64, u32, i64, i64),
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    let metadata = std::fs::metadata(path).ok()?;
    Some(Stamp {
        modified: metadata.modified().ok()?,
        size: metadata.len(),
        #[cfg(unix)]
        status: (metadata.ino(), metadata.mode(), metadata.ctime(), metadata.ctime_nsec()),
    })
}

/// The state of each path, looked up once for all documents, since they mostly depend on the same paths.
#[derive(Default)]
pub(super) struct Survey(HashMap<PathBuf, Option<Stamp>>);

impl Dependencies {
    /// Notes that `path` is about to be read, and returns its identity. Noting comes first so that no change between
    /// the two is missed.
    pub(super) fn note(&self, path: &Path) -> PathBuf {
        let stamp = stamp_of(path);
        if let Some(known) = lock(&self.0).get_mut(path).filter(|known| known.stamp == stamp) {
            known.in_use = true;
            return known.identity.clone();
        }
        let identity = disk::identity(path);
        let dependency = Dependency { identity: identity.clone(), stamp, document: None, in_use: true };
        lock(&self.0).insert(path.to_owned(), dependency);
        identity
    }

    /// Reads a path that was noted, from memory if it has not changed.
    pub(super) fn read_from_disk(&self, path: &Path) -> io::Result<Document> {
        if let Some(document) = lock(&self.0).get(path).and_then(|known| known.document.clone()) {
            return Ok(document);
        }
        let document = Disk.read(path)?;
        if let Some(known) = lock(&self.0).get_mut(path) {
            known.document = Some(document.clone());
        }
        Ok(document)
    }

    pub(super) fn identity_of(&self, path: &Path) -> PathBuf {
        let known = lock(&self.0).get(path).map(|known| known.identity.clone());
        known.unwrap_or_else(|| disk::identity(path))
    }

    /// Forgets what has not been noted since the last call, and returns the identities of the rest.
    pub(super) fn forget_unused(&self) -> BTreeSet<PathBuf> {
        let mut dependencies = lock(&self.0);
        dependencies.retain(|_, dependency| std::mem::take(&mut dependency.in_use));
        dependencies.values().map(|dependency| dependency.identity.clone()).collect()
    }

    pub(super) fn forget(&self, identity: &Path) {
        lock(&self.0).retain(|_, dependency| dependency.identity != identity);
    }

    /// Forgets what has changed on disk, and tells whether there was any.
    pub(super) fn forget_changed(&self, survey: &mut Survey) -> bool {
        let mut changed: Vec<_> = lock(&self.0).iter().map(|(path, known)| (path.clone(), known.stamp)).collect();
        changed.retain(|(path, stamp)| survey.0.entry(path.clone()).or_insert_with(|| stamp_of(path)) != stamp);
        let mut dependencies = lock(&self.0);
        changed.retain(|(path, stamp)| dependencies.get(path).is_some_and(|known| known.stamp == *stamp));
        changed.iter().filter_map(|(path, _)| dependencies.remove(path)).count() > 0
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_file_that_becomes_readable_has_changed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let set_mode = |mode| std::fs::set_permissions(file.path(), PermissionsExt::from_mode(mode)).unwrap();
        set_mode(0o000);
        let dependencies = Dependencies::default();
        dependencies.note(file.path());
        assert!(!dependencies.forget_changed(&mut Survey::default()));
        set_mode(0o644);
        assert!(dependencies.forget_changed(&mut Survey::default()));
    }
}
