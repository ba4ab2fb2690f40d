//! Writes what a function or a data object holds.

use amdgcn_isa::hardware;
use object::elf;

use super::Writer;
use crate::code::{DecodedCode, DecodedLine, HOLE, Statement};
use crate::data;
use crate::error::{Error, Result};
use crate::image::Place;
use crate::names::printable;
use crate::pieces::Piece;
use crate::reference::Reference;

impl Writer<'_> {
    pub(super) fn piece(&mut self, start: Place, piece: &Piece) -> Result<()> {
        let symbols = self.contents.symbols_at.get(&start).map_or(&[][..], Vec::as_slice);
        let kernel = self.entries.get(&start).or(self.blocks.get(&start).map(|block| &block.0));
        let owner = kernel
            .map(|kernel| kernel.entry)
            .or(symbols.iter().copied().min_by_key(|&symbol| self.image.symbols[symbol].kind == elf::STT_NOTYPE));
        let section = &self.image.sections[start.section];
        let name = owner.map_or_else(|| printable(section.name), |symbol| self.labels.names.plain(symbol).to_owned());
        self.source.enter(Some(&name));
        let end = start.at(piece.end);
        match (&piece.code, self.blocks.get(&start)) {
            (Some(code), _) => self.code(start, code, end, if owner.is_some() { start.offset } else { 0 })?,
            (None, Some(_)) => {
                let first_line = self.source.line_count();
                self.descriptor(start)?;
                self.source.cover(first_line, self.file_offset(start), end.offset - start.offset);
            }
            (None, None) => self.data(start, end)?,
        }
        if piece.end == section.size { self.labels_at(end) } else { Ok(()) }
    }

    fn file_offset(&self, place: Place) -> u64 {
        self.image.sections[place.section].file_offset.saturating_add(place.offset)
    }

    /// The function that starts here and the offset of its end, if its size can follow its code through edits.
    pub(super) fn measured_function(&self, start: Place) -> Option<(usize, u64)> {
        let lines = &self.contents.pieces.get(&start)?.code.as_ref()?.lines;
        self.contents.symbols_at.get(&start)?.iter().find_map(|&index| {
            let end = start.offset.checked_add(self.image.symbols[index].size)?;
            lines.binary_search_by_key(&end, |line| line.offset + line.size).ok().map(|_| (index, end))
        })
    }

    /// The first place after `from` that has a symbol or a label, or else `end`.
    fn next_label(&self, from: Place, end: Place) -> Place {
        let range = from.at(from.offset + 1).min(end)..end;
        let symbol = self.contents.symbols_at.range(range.clone()).next().map(|found| *found.0);
        symbol.into_iter().chain(self.labels.added.range(range).next().map(|found| *found.0)).min().unwrap_or(end)
    }

    fn code(&mut self, start: Place, code: &DecodedCode, end: Place, origin: u64) -> Result<()> {
        let measured = self.measured_function(start);
        let padding_from = measured.map(|function| function.1).or(code.last_stop).unwrap_or(end.offset);
        let (mut next_label, mut lines) = (start, &code.lines[..]);
        while let [line, ..] = lines {
            let (place, offset) = (start.at(line.offset), Some(line.offset - origin));
            let first_line = self.source.line_count();
            if place == next_label {
                self.labels_at(place)?;
                next_label = self.next_label(place, end);
            }
            let bytes = &self.image.bytes_from(place)[..line.size as usize];
            let mut count = if line.offset >= padding_from { self.padding(lines, place, next_label, end)? } else { 0 };
            if count == 0 {
                count = 1;
                let line_end = place.at(line.offset + line.size);
                match &line.statement {
                    Statement::Instruction(text) => self.source.line_at(offset, format_args!("\t{text}"))?,
                    Statement::Symbolic(symbolic) => {
                        let text = symbolic.0.replace(HOLE, &self.labels.expression(&symbolic.1, true));
                        self.source.line_at(offset, format_args!("\t{text}"))?;
                    }
                    Statement::Words(_)
                        if line.size < 4 || self.image.relocations.range(place..line_end).next().is_some() =>
                    {
                        self.unlabelled_data(place, line_end)?;
                    }
                    Statement::Words(Some(text)) => {
                        self.source.line_at(offset, format_args!("\t{} ; {text}", data::long(bytes)))?
                    }
                    Statement::Words(None) => self.source.line_at(offset, format_args!("\t{}", data::long(bytes)))?,
                }
            }
            self.source.cover(first_line, self.file_offset(place), line.size * count as u64);
            if let Some((function, _)) = measured.filter(|function| function.1 == line.offset + line.size) {
                let name = self.labels.names.spelt(function);
                self.source.line(format_args!("\t.size {name}, .-{name}"))?;
            }
            lines = &lines[count..];
        }
        Ok(())
    }

    /// Writes a run of one word that follows a function's code. Returns how many of the lines it stands for.
    fn padding(&mut self, lines: &[DecodedLine], place: Place, next_label: Place, end: Place) -> Result<usize> {
        let (words, _) = self.image.bytes_from(place)[..(next_label.offset - place.offset) as usize].as_chunks::<4>();
        let is_repeat = |(line, word): &(&DecodedLine, &[u8; 4])| {
            line.size == 4 && **word == words[0] && !matches!(line.statement, Statement::Symbolic(_))
        };
        let count = lines.iter().zip(words).take_while(is_repeat).count();
        let after = place.at(place.offset + 4 * count as u64);
        if count == 0 || self.image.relocations.range(place..after).next().is_some() {
            return Ok(0);
        }
        let is_nop = u32::from_le_bytes(words[0]) == hardware::PADDING_WORD;
        // The `.p2align` of the next kernel puts these back.
        if is_nop
            && after == end
            && self.contents.pieces.contains_key(&end)
            && 4 * count < 1 << self.needed_alignment(end)
        {
            return Ok(count);
        }
        if count == 1 && words[0] != [0; 4] {
            return Ok(0);
        }
        self.source.line(format_args!("\t{}", data::fill(count, &words[0]))).map(|()| count)
    }

    fn descriptor(&mut self, place: Place) -> Result<()> {
        self.labels_at(place)?;
        let (kernel, fields) = &self.blocks[&place];
        if fields.drops_sgpr_count {
            self.source.line("\t; The original also counts SGPRs, in bits that this processor ignores.")?;
        }
        self.source.line(format_args!("\t.amdhsa_kernel {}", self.labels.names.spelt(kernel.entry)))?;
        fields.values.iter().try_for_each(|(name, value)| self.source.line(format_args!("\t\t{name} {value}")))?;
        self.source.line("\t.end_amdhsa_kernel")
    }

    fn data(&mut self, mut place: Place, end: Place) -> Result<()> {
        while place < end {
            self.labels_at(place)?;
            let stop = self.next_label(place, end);
            self.unlabelled_data(place, stop)?;
            place = stop;
        }
        Ok(())
    }

    fn unlabelled_data(&mut self, mut place: Place, end: Place) -> Result<()> {
        if self.image.sections[place.section].bytes.is_none() {
            return self.source.line(format_args!("\t.zero {}", end.offset - place.offset));
        }
        while place < end {
            let (text, size) = match self.image.relocations.range(place..end).next() {
                Some((&at, &relocation)) if at == place => {
                    let size = relocation.kind.bytes();
                    if size > end.offset - place.offset {
                        return Err(Error::malformed(format!("the relocation at {:#x} spans a symbol", place.offset)));
                    }
                    let directive = [".short", ".long", ".quad"][size.ilog2() as usize - 1];
                    let expression = self.labels.expression(&Reference::of(relocation, 0, self.image), false);
                    (format!("{directive} {expression}"), size as usize)
                }
                next => {
                    let stop = next.map_or(end, |(&at, _)| at);
                    let bytes = &self.image.bytes_from(place)[..(stop.offset - place.offset) as usize];
                    data::directive(bytes, place.offset.is_multiple_of(4))
                }
            };
            self.source.line(format_args!("\t{text}"))?;
            place.offset += size as u64;
        }
        Ok(())
    }
}
