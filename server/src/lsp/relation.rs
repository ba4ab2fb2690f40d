//! Pairs of an open document and a file, which can be looked up from either side.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::Uri;

#[derive(Default)]
pub(super) struct Relation {
    files: HashMap<Uri, BTreeSet<PathBuf>>,
    documents: HashMap<PathBuf, BTreeSet<Uri>>,
}

impl Relation {
    pub(super) fn insert(&mut self, document: &Uri, file: &Path) {
        if self.files.entry(document.clone()).or_default().insert(file.to_owned()) {
            self.documents.entry(file.to_owned()).or_default().insert(document.clone());
        }
    }

    /// Pairs the document with these files and no others. Returns those that came or went.
    pub(super) fn set(&mut self, document: &Uri, files: BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let old = self.files.remove(document).unwrap_or_default();
        let changed: Vec<PathBuf> = old.symmetric_difference(&files).cloned().collect();
        for file in &changed {
            let documents = self.documents.entry(file.clone()).or_default();
            if !documents.remove(document) {
                documents.insert(document.clone());
            } else if documents.is_empty() {
                self.documents.remove(file);
            }
        }
        self.files.extend((!files.is_empty()).then(|| (document.clone(), files)));
        changed
    }

    pub(super) fn remove(&mut self, document: &Uri) -> Vec<PathBuf> {
        self.set(document, BTreeSet::new())
    }

    pub(super) fn files_of(&self, document: &Uri) -> impl Iterator<Item = &PathBuf> {
        self.files.get(document).into_iter().flatten()
    }

    /// In the order of their URIs.
    pub(super) fn documents_of(&self, file: &Path) -> impl Iterator<Item = &Uri> {
        self.documents.get(file).into_iter().flatten()
    }
}
