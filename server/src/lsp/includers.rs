//! Which open document is which file, and which gives each open include its context. An includer is never itself judged
//! through another, so files that include each other settle too.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::Uri;

use super::relation::Relation;

#[derive(Default)]
pub(super) struct Includers {
    identities: Relation,
    /// The files that each document includes, directly or not. A document that is itself included by an open one has no
    /// entry.
    includes: Relation,
    includers: HashMap<Uri, Uri>,
}

/// Each method that changes something returns the documents that now have another includer.
impl Includers {
    pub(super) fn of(&self, uri: &Uri) -> Option<Uri> {
        self.includers.get(uri).cloned()
    }

    pub(super) fn document_of(&self, identity: &Path) -> Option<Uri> {
        self.identities.documents_of(identity).next().cloned()
    }

    pub(super) fn open(&mut self, uri: &Uri, identity: &Path) -> Vec<Uri> {
        self.identities.insert(uri, identity);
        self.settle(vec![identity.to_owned()])
    }

    pub(super) fn close(&mut self, uri: &Uri) -> Vec<Uri> {
        self.identities.remove(uri);
        self.includers.remove(uri);
        let released = self.includes.remove(uri);
        self.settle(released)
    }

    pub(super) fn set_includes(&mut self, uri: &Uri, includes: BTreeSet<PathBuf>) -> Vec<Uri> {
        if self.identities.files_of(uri).next().is_none() || self.includers.contains_key(uri) {
            return Vec::new();
        }
        let changed = self.includes.set(uri, includes);
        self.settle(changed)
    }

    /// Finds the includer of each of these files again.
    fn settle(&mut self, files: Vec<PathBuf>) -> Vec<Uri> {
        let (mut files, mut changed) = (VecDeque::from(files), Vec::new());
        while let Some(file) = files.pop_front() {
            for uri in Vec::from_iter(self.identities.documents_of(&file).cloned()) {
                let candidates = || self.includes.documents_of(&file).filter(|other| **other != uri);
                let old = self.includers.get(&uri);
                let new = candidates().find(|other| Some(*other) == old).or(candidates().next()).cloned();
                if new.as_ref() != old {
                    self.includers.remove(&uri);
                    self.includers.extend(new.map(|new| (uri.clone(), new)));
                    files.extend(self.includes.remove(&uri));
                    changed.push(uri);
                }
            }
        }
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uri(name: &str) -> Uri {
        format!("file:///{name}").parse().unwrap()
    }

    fn with_open(names: &[&str]) -> Includers {
        let mut includers = Includers::default();
        for name in names {
            includers.open(&uri(name), Path::new(name));
        }
        includers
    }

    #[test]
    fn the_outermost_open_file_is_the_includer() {
        let mut includers = with_open(&["inner", "middle", "outer"]);
        assert_eq!(includers.set_includes(&uri("middle"), ["inner".into()].into()), [uri("inner")]);
        includers.set_includes(&uri("outer"), ["middle".into(), "inner".into()].into());
        assert_eq!(includers.of(&uri("inner")), Some(uri("outer")));
        assert_eq!(includers.close(&uri("outer")), [uri("inner"), uri("middle")]);
        assert_eq!(includers.of(&uri("middle")), None);
    }

    #[test]
    fn files_that_include_each_other_settle() {
        let mut includers = with_open(&["a", "b"]);
        includers.set_includes(&uri("a"), ["b".into(), "a".into()].into());
        assert!(includers.set_includes(&uri("b"), ["a".into(), "b".into()].into()).is_empty());
        assert_eq!([includers.of(&uri("a")), includers.of(&uri("b"))], [None, Some(uri("a"))]);
    }
}
