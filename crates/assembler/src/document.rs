//! The text of one file, as lines in shared chunks: a clone is a cheap snapshot, and an edit leaves every chunk that
//! it does not touch as it was, along with all that is cached for that chunk.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

const CHUNK_LINES: usize = 256;
/// A thread splits about this much of a large text at one time.
const PART_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub(crate) struct Chunk {
    pub(crate) text: Arc<str>,
    ends: Box<[u32]>,
}

impl Chunk {
    fn line(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start as usize..self.ends[index] as usize]
    }

    /// Where each line lies in the text.
    pub(crate) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        [0].into_iter()
            .chain(self.ends.iter().copied())
            .zip(&self.ends)
            .map(|(start, &end)| start as usize..end as usize)
    }

    pub(crate) fn lines(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|index| self.line(index))
    }
}

/// Lines count from 0 and end at `\n`, `\r\n` or `\r`, as in LSP. Text that ends in a line break has an empty last line.
#[derive(Clone, Debug)]
pub struct Document {
    chunks: Arc<Vec<Arc<Chunk>>>,
    /// The number of the first line after each chunk.
    chunk_ends: Arc<[u32]>,
    line_break: &'static str,
}

impl Document {
    pub fn new(text: &str) -> Document {
        let parts = Vec::from_iter(parts_of(text));
        let chunks = parts.into_par_iter().flat_map_iter(|part| chunks_of(split_lines(part), CHUNK_LINES));
        Document::from_chunks(chunks.collect(), first_line_break(text).unwrap_or("\n"))
    }

    fn from_chunks(mut chunks: Vec<Arc<Chunk>>, line_break: &'static str) -> Document {
        if chunks.is_empty() {
            chunks = chunks_of([""].into_iter(), 1);
        }
        let mut lines = 0;
        let chunk_ends = chunks.iter().map(|chunk| {
            lines += chunk.ends.len() as u32;
            lines
        });
        Document { chunk_ends: chunk_ends.collect(), chunks: Arc::new(chunks), line_break }
    }

    /// Puts `lines`, each with or without its line break, in place of the lines `replaced`.
    pub fn replace_lines(&mut self, replaced: Range<u32>, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        let end = replaced.end.min(self.line_count());
        let start = replaced.start.min(end);
        let last_chunk = self.chunks.len() - 1;
        let first = self.chunk_of(start).min(last_chunk);
        let last = self.chunk_of(end).min(last_chunk);
        let inserted: Vec<_> = lines.into_iter().collect();
        let lines: Vec<&str> = (self.chunks[first].lines().take((start - self.chunk_start(first)) as usize))
            .chain(inserted.iter().map(|line| line.as_ref().trim_end_matches(['\n', '\r'])))
            .chain(self.chunks[last].lines().skip((end - self.chunk_start(last)) as usize))
            .collect();
        // Even shares, so that typing at the end of a full chunk does not leave a trail of tiny ones.
        let share = lines.len().div_ceil(lines.len().div_ceil(CHUNK_LINES).max(1));
        let rebuilt = chunks_of(lines.into_iter(), share);
        let line_break = inserted.first().filter(|_| start == 0).and_then(|line| first_line_break(line.as_ref()));
        let mut chunks = Arc::unwrap_or_clone(std::mem::take(&mut self.chunks));
        chunks.splice(first..=last, rebuilt);
        *self = Document::from_chunks(chunks, line_break.unwrap_or(self.line_break));
    }

    /// What ends the first line, and so should end the lines that an edit adds.
    pub fn line_break(&self) -> &'static str {
        self.line_break
    }

    pub fn line_count(&self) -> u32 {
        self.chunk_ends[self.chunk_ends.len() - 1]
    }

    /// The line without its line break; empty past the end.
    pub fn line(&self, line: u32) -> &str {
        let index = self.chunk_of(line);
        self.chunks.get(index).map_or("", |chunk| chunk.line((line - self.chunk_start(index)) as usize))
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.chunks.iter().flat_map(|chunk| chunk.lines())
    }

    /// The whole text, with `\n` between its lines.
    pub fn joined(&self) -> String {
        self.lines().collect::<Vec<_>>().join("\n")
    }

    /// The lines of this document, and of `later`, between those that the two start and end with. It is quick where
    /// `later` came of this one by edits, since shared chunks are not read.
    pub fn difference(&self, later: &Document) -> (Range<u32>, Range<u32>) {
        let is_shared = |(one, other): &(&Arc<Chunk>, &Arc<Chunk>)| Arc::ptr_eq(one, other);
        let first = self.chunks.iter().zip(later.chunks.iter()).take_while(is_shared).count();
        let from_the_end = self.chunks[first..].iter().rev().zip(later.chunks[first..].iter().rev());
        let last = from_the_end.take_while(is_shared).count();
        let [mut end, mut later_end] = [self, later].map(|document| document.chunk_start(document.chunks.len() - last));
        let mut start = self.chunk_start(first);
        let [lines, later_lines] = [self, later].map(|document| {
            document.chunks[first..document.chunks.len() - last].iter().flat_map(|chunk| chunk.lines())
        });
        let is_equal = |(one, other): &(&str, &str)| one == other;
        start += lines.clone().zip(later_lines.clone()).take_while(is_equal).count() as u32;
        let from_the_end = lines.rev().zip(later_lines.rev()).take((end.min(later_end) - start) as usize);
        let equal = from_the_end.take_while(is_equal).count() as u32;
        (end, later_end) = (end - equal, later_end - equal);
        (start..end, start..later_end)
    }

    pub(crate) fn byte_count(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.text.len() + chunk.ends.len()).sum::<usize>() - 1
    }

    pub(crate) fn chunks(&self) -> &[Arc<Chunk>] {
        &self.chunks
    }

    fn chunk_of(&self, line: u32) -> usize {
        self.chunk_ends.partition_point(|&end| end <= line)
    }

    fn chunk_start(&self, index: usize) -> u32 {
        index.checked_sub(1).map_or(0, |previous| self.chunk_ends[previous])
    }
}

fn first_line_break(text: &str) -> Option<&'static str> {
    let rest = &text[memchr::memchr2(b'\n', b'\r', text.as_bytes())?..];
    ["\r\n", "\n", "\r"].into_iter().find(|line_break| rest.starts_with(line_break))
}

/// Runs of whole lines, each without its last line break.
fn parts_of(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let far = text.as_bytes().get(PART_BYTES..).and_then(|far| memchr::memchr(b'\n', far));
        let Some(end) = far.map(|far| PART_BYTES + far) else { return Some(text) };
        rest = Some(&text[end + 1..]);
        Some(text[..end].strip_suffix('\r').unwrap_or(&text[..end]))
    })
}

fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some(end) = memchr::memchr2(b'\n', b'\r', text.as_bytes()) else { return Some(text) };
        rest = Some(&text[end + if text[end..].starts_with("\r\n") { 2 } else { 1 }..]);
        Some(&text[..end])
    })
}

fn chunks_of<'a>(lines: impl Iterator<Item = &'a str>, size: usize) -> Vec<Arc<Chunk>> {
    let mut lines = lines.peekable();
    let mut chunks = Vec::new();
    let (mut text, mut ends) = (String::new(), Vec::new());
    while let Some(line) = lines.next() {
        text.push_str(line);
        ends.push(text.len() as u32);
        if ends.len() == size || lines.peek().is_none() {
            chunks.push(Arc::new(Chunk { text: text.as_str().into(), ends: ends.as_slice().into() }));
            text.clear();
            ends.clear();
        }
    }
    chunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_break_ends_a_line() {
        assert_eq!(Document::new("a\r\nb\rc\n").lines().collect::<Vec<_>>(), ["a", "b", "c", ""]);
        assert_eq!(["a", "a\r\nb\n", "a\nb\r\n"].map(|text| Document::new(text).line_break()), ["\n", "\r\n", "\n"]);
    }

    #[test]
    fn a_large_text_has_the_same_lines_wherever_it_is_split() {
        for length in PART_BYTES - 8..PART_BYTES + 2 {
            for tail in ["", "\n", "\r\n", "é\r\r\n\n\rb\r\n\r\nc"] {
                let text = ("a".repeat(length) + tail).repeat(2);
                assert!(Document::new(&text).lines().eq(split_lines(&text)), "{length} {tail:?}");
            }
        }
    }

    #[test]
    fn edits_match_a_plain_list_of_lines() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut document, mut plain) = (Document::new(""), vec![String::new()]);
        for edit in 0..400 {
            let start = random.usize(..=plain.len());
            let end = random.usize(start..=plain.len().min(start + 600));
            let lines: Vec<String> = (0..random.usize(..500)).map(|line| format!("{edit}.{line}")).collect();
            document.replace_lines(start as u32..end as u32, &lines);
            plain.splice(start..end, lines);
            if plain.is_empty() {
                plain.push(String::new());
            }
            assert!(document.lines().eq(plain.iter().map(String::as_str)));
            assert_eq!(document.line(start as u32), plain.get(start).map_or("", String::as_str));
        }
    }
}
