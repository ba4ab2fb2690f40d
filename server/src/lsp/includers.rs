//! Which open document gives each open include its context. An includer is never itself judged through another, so
//! files that include each other settle too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::Uri;

#[derive(Default)]
pub(super) struct Includers(BTreeMap<Uri, Node>);

struct Node {
    identity: PathBuf,
    includer: Option<Uri>,
    /// What it includes, directly or not. Empty while it has an includer.
    includes: Vec<PathBuf>,
}

/// Each change returns the documents whose includer is now another.
impl Includers {
    pub(super) fn of(&self, uri: &Uri) -> Option<Uri> {
        self.0.get(uri)?.includer.clone()
    }

    pub(super) fn open(&mut self, uri: &Uri, identity: &Path) -> Vec<Uri> {
        self.0.insert(uri.clone(), Node { identity: identity.to_owned(), includer: None, includes: Vec::new() });
        self.settle()
    }

    pub(super) fn close(&mut self, uri: &Uri) -> Vec<Uri> {
        self.0.remove(uri);
        self.settle()
    }

    pub(super) fn set_includes(&mut self, uri: &Uri, includes: Vec<PathBuf>) -> Vec<Uri> {
        match self.0.get_mut(uri) {
            Some(node) if node.includer.is_none() && node.includes != includes => node.includes = includes,
            _ => return Vec::new(),
        }
        self.settle()
    }

    fn settle(&mut self) -> Vec<Uri> {
        let mut changed = Vec::new();
        while let Some((uri, includer)) = self.next_change() {
            self.0.entry(uri.clone()).and_modify(|node| (node.includer, node.includes) = (includer, Vec::new()));
            changed.push(uri);
        }
        changed
    }

    fn next_change(&self) -> Option<(Uri, Option<Uri>)> {
        self.0.iter().find_map(|(uri, node)| {
            let includes_it = |other: &&Uri| {
                *other != uri && self.0.get(other).is_some_and(|other| other.includes.contains(&node.identity))
            };
            let includer = node.includer.iter().chain(self.0.keys()).find(includes_it);
            (includer != node.includer.as_ref()).then(|| (uri.clone(), includer.cloned()))
        })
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
        assert_eq!(includers.set_includes(&uri("middle"), vec!["inner".into()]), [uri("inner")]);
        includers.set_includes(&uri("outer"), vec!["middle".into(), "inner".into()]);
        assert_eq!(includers.of(&uri("inner")), Some(uri("outer")));
        assert_eq!(includers.close(&uri("outer")), [uri("inner"), uri("middle")]);
        assert_eq!(includers.of(&uri("middle")), None);
    }

    #[test]
    fn files_that_include_each_other_settle() {
        let mut includers = with_open(&["a", "b"]);
        includers.set_includes(&uri("a"), vec!["b".into(), "a".into()]);
        assert!(includers.set_includes(&uri("b"), vec!["a".into(), "b".into()]).is_empty());
        assert_eq!([includers.of(&uri("a")), includers.of(&uri("b"))], [None, Some(uri("a"))]);
    }
}
