//! A change to one file, as the new lines that take the place of some of its old ones.

use std::collections::BTreeMap;

use amdgcn_analysis::Edit;
use amdgcn_assembler::{Document, FileId, Location};
use amdgcn_syntax::Span;

/// With more changed lines than this, building the document afresh is quicker than keeping its chunks.
const FEW_LINES: usize = 64;

/// By old line. A line that is deleted has no new ones, and a line that is inserted belongs to the old line below it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rewrite(BTreeMap<u32, Vec<String>>);

impl Rewrite {
    /// `None` if two edits overlap, or one does not fit the text. A line that the edits leave blank is deleted.
    pub fn of_edits<'a>(document: &Document, edits: impl IntoIterator<Item = &'a Edit>) -> Option<Rewrite> {
        let mut edits = Vec::from_iter(edits);
        edits.sort_by_key(|edit| (edit.location.line, edit.location.span.start, edit.location.span.end));
        let mut rewrite = Rewrite::default();
        for edits in edits.chunk_by(|a, b| a.location.line == b.location.line) {
            let line = edits[0].location.line;
            let old = document.line(line);
            let (mut new, mut copied) = (String::new(), 0);
            for Edit { location, text } in edits {
                new.extend([old.get(copied..location.span.start as usize)?, text]);
                copied = location.span.end as usize;
            }
            new += old.get(copied..)?;
            let lines = if new.trim().is_empty() { Vec::new() } else { new.split('\n').map(String::from).collect() };
            rewrite.set(document, line, lines);
        }
        Some(rewrite)
    }

    pub(crate) fn set(&mut self, document: &Document, line: u32, new: Vec<String>) {
        if new == [document.line(line)] {
            self.0.remove(&line);
        } else {
            self.0.insert(line, new);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each old line that changes, in order, with what stands in its place.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &[String])> {
        self.0.iter().map(|(line, new)| (*line, new.as_slice()))
    }

    /// `None` for a line that stays as it is.
    pub fn replacement(&self, line: u32) -> Option<&[String]> {
        self.0.get(&line).map(Vec::as_slice)
    }

    /// As one edit for each line, from where its text first differs to where it last does.
    pub fn edits(&self, file: FileId, old: &Document) -> Vec<Edit> {
        let edit = |(line, new): (u32, &[String])| {
            let location = Location { file, line, span: Span::new(0, old.line(line).len()) };
            Edit { location, text: new.join("\n") }.narrowed(old.line(line))
        };
        self.lines().map(edit).collect()
    }

    pub fn apply(&self, old: &Document) -> Document {
        let mut document = old.clone();
        if self.0.len() <= FEW_LINES {
            self.0.iter().rev().for_each(|(&line, new)| document.replace_lines(line..line + 1, new));
        } else {
            let mut lines: Vec<&str> = Vec::with_capacity(old.line_count() as usize);
            for (line, text) in (0..).zip(old.lines()) {
                match self.replacement(line) {
                    Some(new) => lines.extend(new.iter().map(String::as_str)),
                    None => lines.push(text),
                }
            }
            document.replace_lines(0..old.line_count(), lines);
        }
        document
    }

    /// Adds a rewrite of this one's result. `old` is the text before both.
    pub fn extend(&mut self, old: &Document, later: &Rewrite) {
        let map = LineMap::of(self);
        for (&line, new) in later.0.iter().rev() {
            let (old_line, index) = map.trace(line);
            let mut lines = self.0.remove(&old_line).unwrap_or_else(|| vec![old.line(old_line).to_owned()]);
            lines.splice(index..=index, new.iter().cloned());
            self.set(old, old_line, lines);
        }
    }
}

/// Leads from the lines after a rewrite back to those before it.
#[derive(Debug, Default)]
pub(crate) struct LineMap(Vec<Replaced>);

#[derive(Debug)]
struct Replaced {
    old_line: u32,
    new_lines: std::ops::Range<u32>,
}

impl LineMap {
    pub(crate) fn of(rewrite: &Rewrite) -> LineMap {
        let (mut old_end, mut new_end) = (0, 0);
        let replaced = rewrite.lines().map(|(old_line, new)| {
            let start = new_end + (old_line - old_end);
            (old_end, new_end) = (old_line + 1, start + new.len() as u32);
            Replaced { old_line, new_lines: start..new_end }
        });
        LineMap(replaced.collect())
    }

    pub(crate) fn old_line(&self, new_line: u32) -> u32 {
        self.trace(new_line).0
    }

    /// The first of the lines in an old line's place, or for one that was deleted the next.
    pub(crate) fn new_line(&self, old_line: u32) -> u32 {
        match self.0[..self.0.partition_point(|replaced| replaced.old_line <= old_line)].last() {
            Some(replaced) if replaced.old_line == old_line => replaced.new_lines.start,
            Some(replaced) => replaced.new_lines.end + (old_line - replaced.old_line - 1),
            None => old_line,
        }
    }

    /// The old line, and which of the lines in its place this one is.
    fn trace(&self, new_line: u32) -> (u32, usize) {
        match self.0[..self.0.partition_point(|replaced| replaced.new_lines.start <= new_line)].last() {
            Some(Replaced { old_line, new_lines }) if new_line < new_lines.end => {
                (*old_line, (new_line - new_lines.start) as usize)
            }
            Some(Replaced { old_line, new_lines }) => (old_line + 1 + (new_line - new_lines.end), 0),
            None => (new_line, 0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_rewrite(document: &Document, random: &mut fastrand::Rng) -> Rewrite {
        let mut rewrite = Rewrite::default();
        // The first line stays, since a document has at least one.
        for line in 1..document.line_count() {
            if random.bool() {
                rewrite.set(document, line, (0..random.usize(..4)).map(|_| random.u16(..).to_string()).collect());
            }
        }
        rewrite
    }

    #[test]
    fn two_rewrites_in_one_give_the_same_text() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let old = Document::new(&(0..seed * 5).map(|line| format!("line {line}\n")).collect::<String>());
            let mut both = random_rewrite(&old, &mut random);
            let between = both.apply(&old);
            let later = random_rewrite(&between, &mut random);
            both.extend(&old, &later);
            assert!(both.apply(&old).lines().eq(later.apply(&between).lines()), "seed {seed}");
        }
    }
}
