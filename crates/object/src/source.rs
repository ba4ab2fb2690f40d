//! The text that is written, and which part of the code object each line comes from.

use std::fmt::{self, Write};
use std::ops::Range;

use crate::error::{Error, Result};
use crate::limits::SOURCE_BYTES;

#[derive(Debug, Default)]
pub struct Source {
    pub text: String,
    symbols: Vec<String>,
    /// For each line, an index into `symbols` and an offset.
    lines: Vec<(Option<u32>, Option<u32>)>,
    owner: Option<u32>,
    /// Some of the lines, in order, each with the bytes of the code object that it stands for.
    extents: Vec<(u32, Range<u32>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The kernel, or else the function or the section.
    pub symbol: &'a str,
    /// In bytes from the symbol. A line of a descriptor or of the metadata has none.
    pub offset: Option<u32>,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.symbol)?;
        self.offset.map_or(Ok(()), |offset| write!(formatter, "+{offset:#x}"))
    }
}

impl Source {
    /// Lines count from 0.
    pub fn locate(&self, line: u32) -> Option<Location<'_>> {
        let &(symbol, offset) = self.lines.get(line as usize)?;
        Some(Location { symbol: &self.symbols[symbol? as usize], offset })
    }

    /// The bytes of the code object that a line of code or of a descriptor stands for.
    pub fn bytes_of(&self, line: u32) -> Option<Range<u32>> {
        let index = self.extents.binary_search_by_key(&line, |(line, _)| *line).ok()?;
        Some(self.extents[index].1.clone())
    }

    /// Notes that the lines from `first_line` on stand for `size` bytes at this offset into the code object.
    pub(crate) fn cover(&mut self, first_line: usize, offset: u64, size: u64) {
        let Ok(end) = u32::try_from(offset.saturating_add(size)) else { return };
        self.extents.extend((first_line..self.lines.len()).map(|line| (line as u32, offset as u32..end)));
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// The lines that follow belong to this symbol.
    pub(crate) fn enter(&mut self, symbol: Option<&str>) {
        if let Some(symbol) = symbol.filter(|&symbol| self.symbols.last().is_none_or(|last| last != symbol)) {
            self.symbols.push(symbol.to_owned());
        }
        self.owner = symbol.map(|_| self.symbols.len() as u32 - 1);
    }

    pub(crate) fn line(&mut self, text: impl fmt::Display) -> Result<()> {
        self.line_at(None, text)
    }

    pub(crate) fn line_at(&mut self, offset: Option<u64>, text: impl fmt::Display) -> Result<()> {
        let _ = writeln!(self.text, "{text}");
        self.lines.push((self.owner, offset.map(|offset| offset as u32)));
        if self.text.len() > SOURCE_BYTES {
            let limit = SOURCE_BYTES >> 20;
            return Err(Error::new(format!("its source is larger than the limit of {limit} MiB; choose a `--kernel`")));
        }
        Ok(())
    }
}
