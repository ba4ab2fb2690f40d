//! The tables of sentences in `text/`.
//!
//! A line has keys, a tab and a sentence. Spaces separate the keys. `key@..9`,
//! `key@10` and `key@11..` hold for those generations only, and the first line that holds is taken.

use std::collections::HashMap;
use std::ops::RangeInclusive;

struct Entry {
    generations: RangeInclusive<u8>,
    sentence: &'static str,
}

pub(super) struct Table(HashMap<&'static str, Vec<Entry>>);

impl Table {
    pub(super) fn new(sources: &[&'static str]) -> Table {
        let mut entries: HashMap<&'static str, Vec<Entry>> = HashMap::new();
        for line in sources.iter().flat_map(|source| source.lines()).filter(|line| !line.starts_with('#')) {
            let Some((keys, sentence)) = line.split_once('\t') else { continue };
            for key in keys.split(' ') {
                let (key, range) = key.split_once('@').unwrap_or((key, ".."));
                let (first, last) = range.split_once("..").unwrap_or((range, range));
                let generations = first.parse().unwrap_or(0)..=last.parse().unwrap_or(u8::MAX);
                entries.entry(key).or_default().push(Entry { generations, sentence });
            }
        }
        Table(entries)
    }

    pub(super) fn get(&self, key: &str, generation: u8) -> Option<&'static str> {
        self.0.get(key)?.iter().find(|entry| entry.generations.contains(&generation)).map(|entry| entry.sentence)
    }
}

pub(super) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
