//! A file that a command changes. Its bytes stay as they are but for the lines that change: the byte order mark, each
//! line's own ending, and comments that are not UTF-8.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use amdgcn_assembler::Document;
use amdgcn_ide::edit::Rewrite;

use super::input::{self, STDIN};
use super::{Failure, Output};
use crate::disk;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Unchanged lines that a diff shows around a change.
const CONTEXT_LINES: usize = 3;

pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) bytes: Vec<u8>,
    pub(super) document: Document,
}

/// One line of the file with its ending, and the lines that take its place.
struct StoredLine<'a> {
    old: &'a [u8],
    new: Option<Vec<Vec<u8>>>,
}

impl Source {
    pub(super) fn read(path: &Path) -> Result<Source, Failure> {
        let bytes = if path == Path::new(STDIN) { disk::read_stream(io::stdin(), 0) } else { disk::read_file(path) };
        let bytes = bytes.map_err(|error| input::unreadable(path, &error))?;
        Ok(Source { path: path.to_owned(), document: disk::document_of(&bytes), bytes })
    }

    pub(super) fn is_stdin(&self) -> bool {
        self.path == Path::new(STDIN)
    }

    pub(super) fn name(&self) -> String {
        if self.is_stdin() { "<stdin>".into() } else { self.path.display().to_string() }
    }

    pub(super) fn rewritten(&self, rewrite: &Rewrite) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::with_capacity(self.bytes.len());
        for StoredLine { old, new } in self.lines(rewrite)? {
            match new {
                Some(new) => bytes.extend(new.concat()),
                None => bytes.extend(old),
            }
        }
        Ok(bytes)
    }

    /// Writes the file back, unless something else has changed it meanwhile. Standard input goes to standard output.
    pub(super) fn save(&self, rewrite: &Rewrite) -> Result<(), Failure> {
        if self.is_stdin() {
            return print(&self.rewritten(rewrite)?);
        } else if rewrite.is_empty() {
            return Ok(());
        }
        let new = self.rewritten(rewrite)?;
        match amdgcn_assembler::Files::read_bytes(&disk::Disk, &self.path) {
            // If the command line names the file twice, it has been rewritten already.
            Ok(now) if now == new => Ok(()),
            Ok(now) if now == self.bytes => write(&self.path, &new),
            Ok(_) => Err(Failure::new(&format!("`{}` has changed since it was read, and is left alone", self.name()))),
            Err(error) => Err(unwritable(&self.path, &error)),
        }
    }

    /// In the unified format, for `patch -p0` or `git apply -p0`.
    pub(super) fn diff(&self, rewrite: &Rewrite) -> Result<Vec<u8>, Failure> {
        let lines = self.lines(rewrite)?;
        let changed = Vec::from_iter(rewrite.lines().map(|(line, _)| line as usize));
        let mut diff = Vec::new();
        if !changed.is_empty() {
            write!(diff, "--- {0}\t\n+++ {0}\t\n", self.name())?;
        }
        let mut growth = 0;
        for group in changed.chunk_by(|earlier, later| later - earlier <= 2 * CONTEXT_LINES + 1) {
            let start = group[0].saturating_sub(CONTEXT_LINES);
            let hunk = &lines[start..lines.len().min(group[group.len() - 1] + CONTEXT_LINES + 1)];
            let mut rows: Vec<(u8, &[u8])> = Vec::new();
            for run in hunk.chunk_by(|a, b| a.new.is_some() == b.new.is_some()) {
                match run[0].new {
                    Some(_) => rows.extend(changed_rows(run)),
                    None => rows.extend(run.iter().map(|line| (b' ', line.old))),
                }
            }
            rows.retain(|(_, text)| !text.is_empty());
            let [old, new] = [b'+', b'-'].map(|other| rows.iter().filter(|(mark, _)| *mark != other).count());
            let new_start = (start + usize::from(new > 0)).saturating_add_signed(growth);
            writeln!(diff, "@@ -{},{old} +{new_start},{new} @@", start + usize::from(old > 0))?;
            growth += new as isize - old as isize;
            for (mark, text) in rows {
                diff.push(mark);
                diff.extend(text);
                diff.extend(if text.ends_with(b"\n") { &b""[..] } else { b"\n\\ No newline at end of file\n" });
            }
        }
        Ok(diff)
    }

    fn lines(&self, rewrite: &Rewrite) -> Result<Vec<StoredLine<'_>>, Failure> {
        let line = |(number, old)| {
            let new = rewrite.replacement(number).map(|new| self.encoded(number, old, new)).transpose()?;
            Ok(StoredLine { old, new })
        };
        (0..).zip(split_lines(&self.bytes)).map(line).collect()
    }

    fn encoded(&self, number: u32, old: &[u8], new: &[String]) -> Result<Vec<Vec<u8>>, Failure> {
        let ending = &old[old.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |last| last + 1)..];
        let line_break = if ending.is_empty() { self.document.line_break().as_bytes() } else { ending };
        let mut unread = unread_bytes(old).into_iter();
        let mut lines = Vec::new();
        for (index, text) in new.iter().enumerate() {
            let mut bytes = Vec::new();
            if (number, index) == (0, 0) && old.starts_with(BYTE_ORDER_MARK) {
                bytes.extend(BYTE_ORDER_MARK);
            }
            for (position, piece) in text.split(char::REPLACEMENT_CHARACTER).enumerate() {
                if position > 0 {
                    bytes.extend(unread.next().ok_or_else(|| self.not_utf8(number))?);
                }
                bytes.extend(piece.as_bytes());
            }
            bytes.extend(if index + 1 == new.len() { ending } else { line_break });
            lines.push(bytes);
        }
        if unread.next().is_none() { Ok(lines) } else { Err(self.not_utf8(number)) }
    }

    fn not_utf8(&self, line: u32) -> Failure {
        Failure::new(&format!("`{}` is left alone: line {} would lose bytes that are not UTF-8", self.name(), line + 1))
    }
}

/// A line that only has others inserted above it is shown as unchanged.
fn changed_rows<'a>(run: &'a [StoredLine]) -> Vec<(u8, &'a [u8])> {
    let (mut rows, mut added) = (Vec::new(), Vec::new());
    for StoredLine { old, new } in run {
        added.extend(new.iter().flatten().map(|text| (b'+', text.as_slice())));
        if new.iter().flatten().last().is_some_and(|last| last == old) {
            added.pop();
            rows.append(&mut added);
            rows.push((b' ', *old));
        } else {
            rows.push((b'-', *old));
        }
    }
    rows.append(&mut added);
    rows
}

/// Splits a file into lines that keep their endings, at the same places as a [`Document`] does.
fn split_lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(bytes);
    std::iter::from_fn(move || {
        let bytes = rest.take()?;
        let Some(end) = bytes.iter().position(|byte| b"\r\n".contains(byte)) else { return Some(bytes) };
        let (line, after) = bytes.split_at(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 });
        rest = Some(after);
        Some(line)
    })
}

/// What each U+FFFD of the line's text stands for.
fn unread_bytes(line: &[u8]) -> Vec<&[u8]> {
    let chunks = line.utf8_chunks().flat_map(|chunk| {
        let own = chunk.valid().matches(char::REPLACEMENT_CHARACTER).map(str::as_bytes);
        own.chain(Some(chunk.invalid()).filter(|invalid| !invalid.is_empty()))
    });
    chunks.collect()
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    disk::write_atomically(path, bytes).map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::new(&format!("cannot write `{}`: {error}", path.display()))
}

/// Prints to standard output. A file or a pipe gets the bytes as they are, and a terminal gets no control character of
/// the source.
pub(super) fn print(bytes: &[u8]) -> Result<(), Failure> {
    let mut out = Output(Box::new(io::stdout()));
    if io::stdout().is_terminal() {
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        out.write_all(text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}").as_bytes())?;
    } else {
        out.write_all(bytes)?;
    }
    Ok(out.flush()?)
}
