//! The other files that a document's analysis asked for, found or not: its includes and its configuration.
//!
//! Not every editor watches files for a server, so the server looks at these few paths itself.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use amdgcn_analysis::{Document, Files};
use dashmap::DashMap;

use crate::disk::{self, Disk};

#[derive(Default)]
pub(super) struct Dependencies(DashMap<PathBuf, Dependency>);

struct Dependency {
    identity: PathBuf,
    stamp: Stamp,
    /// What the disk held at `stamp`.
    document: Option<Document>,
    in_use: bool,
}

/// `None` for a file that is not there.
type Stamp = Option<(SystemTime, u64)>;

fn stamp_of(path: &Path) -> Stamp {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Dependencies {
    /// Notes that `path` is about to be read, and returns its identity. Noting comes first so that no change between
    /// the two is missed.
    pub(super) fn note(&self, path: &Path) -> PathBuf {
        let stamp = stamp_of(path);
        if let Some(mut known) = self.0.get_mut(path).filter(|known| known.stamp == stamp) {
            known.in_use = true;
            return known.identity.clone();
        }
        let identity = disk::identity(path);
        self.0.insert(path.to_owned(), Dependency { identity: identity.clone(), stamp, document: None, in_use: true });
        identity
    }

    /// Reads a path that was noted, from memory if it has not changed.
    pub(super) fn read_from_disk(&self, path: &Path) -> io::Result<Document> {
        if let Some(document) = self.0.get(path).and_then(|known| known.document.clone()) {
            return Ok(document);
        }
        let document = Disk.read(path)?;
        if let Some(mut known) = self.0.get_mut(path) {
            known.document = Some(document.clone());
        }
        Ok(document)
    }

    pub(super) fn identity_of(&self, path: &Path) -> PathBuf {
        self.0.get(path).map_or_else(|| disk::identity(path), |known| known.identity.clone())
    }

    /// Forgets what has not been noted since the last call.
    pub(super) fn forget_unused(&self) {
        self.0.retain(|_, dependency| std::mem::take(&mut dependency.in_use));
    }

    pub(super) fn contains(&self, identity: &Path) -> bool {
        self.0.iter().any(|dependency| dependency.identity == identity)
    }

    /// Forgets what has changed on disk, and tells whether there was any.
    pub(super) fn forget_changed(&self) -> bool {
        let known: Vec<_> = self.0.iter().map(|entry| (entry.key().clone(), entry.stamp)).collect();
        let changed = known.into_iter().filter(|(path, stamp)| stamp_of(path) != *stamp);
        changed.filter_map(|(path, stamp)| self.0.remove_if(&path, |_, known| known.stamp == stamp)).count() > 0
    }
}
