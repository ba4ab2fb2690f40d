//! Pieces of shared text, and an index that finds a piece by its content.

use std::hash::BuildHasher;
use std::ops::{Deref, Range};
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Usually a part of a document's own chunk, so that interning a line copies nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    source: Arc<str>,
    start: u32,
    end: u32,
}

impl Text {
    pub(crate) fn new(source: &Arc<str>, range: Range<usize>) -> Text {
        Text { source: source.clone(), start: range.start as u32, end: range.end as u32 }
    }

    pub(crate) fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    pub(crate) fn part(&self, range: Range<usize>) -> Text {
        Text::new(&self.source, self.start as usize + range.start..self.start as usize + range.end)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text { source: text.into(), start: 0, end: text.len() as u32 }
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.source[self.start as usize..self.end as usize]
    }
}

/// Holds only hashes and ids, so it grows and is cloned without touching any text.
#[derive(Clone, Debug, Default)]
pub(crate) struct TextIndex(HashTable<(u32, u32)>);

pub(crate) fn hash_text(text: &str) -> u32 {
    FxBuildHasher.hash_one(text) as u32
}

/// The table takes its slot from the low bits and its tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl TextIndex {
    #[inline]
    pub(crate) fn find(&self, hash: u32, is_match: impl Fn(u32) -> bool) -> Option<u32> {
        self.0.find(widen(hash), |entry| entry.0 == hash && is_match(entry.1)).map(|entry| entry.1)
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional, |entry| widen(entry.0));
    }

    pub(crate) fn insert(&mut self, hash: u32, id: u32) {
        self.0.insert_unique(widen(hash), (hash, id), |entry| widen(entry.0));
    }
}
