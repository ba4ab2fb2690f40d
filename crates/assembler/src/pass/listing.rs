//! The lines of a listing: its headings and labels, and the addresses and words that it prints beside the code.

use amdgcn_isa::{Instruction, Target};
use amdgcn_syntax::NoSymbols;

use super::context::Pass;
use crate::dialect::starts_with_amd_mnemonic;
use crate::listing::{self, Listing, Row};
use crate::memo::EntryFlags;
use crate::statements::{StatementKind, tokens_of};
use crate::{DefinitionKind, ItemKind, Origin};

/// A longer step between two addresses leads to another dump, and not over code that is left out.
const LONGEST_SKIP: u64 = 1 << 20;
/// No instruction of a shader is repeated more often.
const MOST_REPEATS: u32 = 256;

impl Pass<'_> {
    /// Whether the statement has been dealt with. If not, it is run as in any other file.
    pub(super) fn listing_line(&mut self, listing: &Listing, origin: Origin) -> bool {
        if origin.frame.0 != 0 || self.state.conditions.is_skipping {
            return false;
        }
        let text = self.caches.interner.tables.text(origin.statement).clone();
        let line = self.setup.main.document.line(origin.line);
        let row = Row::of(line);
        if let Some(address) = row.address {
            self.move_to(address, origin);
        }
        if let Some(name) = listing::label(&text) {
            if let Some(address) = text.split_once(' ').and_then(|(digits, _)| u64::from_str_radix(digits, 16).ok()) {
                self.move_to(address, origin);
            }
            let name = self.caches.interner.name(name);
            self.decode_words();
            // Functions that are local to different files may share a name.
            if self.output.symbols.latest(name).is_none() {
                self.define(name, DefinitionKind::Label, Some(origin), self.here());
            }
        } else if let Some(count) = listing::repeats(&text).filter(|&count| count <= MOST_REPEATS) {
            self.state.inputs.charge_lines(count.into());
            self.emit_words(&self.state.layout.listed_bytes.repeat(count as usize), origin);
        } else if !row.words.is_empty() {
            self.state.layout.listed_bytes = row.bytes();
            if self.takes_text(listing, &row, line, origin) {
                return false;
            }
            self.emit_words(&row.bytes(), origin);
        } else if matches!(&*text, "..." | "<unknown>" | "<illegal instruction>" | "(bad)")
            || listing::repeats(&text).is_some()
        {
            self.gap(origin);
        } else {
            return listing::is_heading(&text);
        }
        true
    }

    /// Puts the location counter where the listing says that a line is, so that a numeric branch lands on its target
    /// even across lines whose size is not known.
    fn move_to(&mut self, address: u64, origin: Origin) {
        let offset = u64::from(self.state.layout.place.offset);
        match self.state.layout.listed_base.and_then(|base| address.wrapping_sub(base).checked_sub(offset)) {
            Some(0) => {}
            Some(skipped @ ..LONGEST_SKIP) => {
                self.decode_words();
                let is_after_gap = self.output.items.last().is_some_and(|item| item.kind == ItemKind::Gap);
                if let Some(place) = self.advance(skipped, origin).filter(|_| !is_after_gap) {
                    self.note_item(ItemKind::Gap, place, self.output.items.last().map_or(origin, |item| item.origin));
                }
            }
            _ => self.state.layout.listed_base = Some(address.wrapping_sub(offset)),
        }
    }

    /// Whether a line is read by its text and not by its words. An error in the text is shown, unless the disassembler
    /// is to blame for it.
    fn takes_text(&mut self, listing: &Listing, row: &Row, line: &str, origin: Origin) -> bool {
        match self.caches.interner.tables.kind(origin.statement) {
            StatementKind::Word(_) => {}
            StatementKind::Label { .. } => return true,
            _ => return false,
        }
        let entry = self.assemble(origin);
        let (bytes, code) = (row.bytes(), row.code(line).trim_start());
        if !entry.has(EntryFlags::FAILED) {
            let written = self.caches.memo.instructions[entry.instruction().0].bytes();
            // A label stands for the low half of a branch.
            let from = if entry.has(EntryFlags::HAS_FIXUP) { 2 } else { 0 };
            return !listing.is_sp3 || written.get(from..) == bytes.get(from..);
        }
        let is_marked_invalid = code.to_ascii_lowercase().contains("/*invalid");
        let is_refused_as_printed = |decoded: Instruction| {
            code.starts_with(decoded.mnemonic()) && !assembles(&decoded.text(), &self.caches.memo.target)
        };
        !listing.is_sp3
            && !is_marked_invalid
            && starts_with_amd_mnemonic(code)
            && !amdgcn_isa::decode(&bytes, &self.caches.memo.target).is_some_and(is_refused_as_printed)
    }
}

/// LLVM's disassembler prints encodings that its assembler refuses, and AMD's own assembler makes such encodings.
fn assembles(text: &str, target: &Target) -> bool {
    amdgcn_isa::assemble(text, &tokens_of(text), target, &mut NoSymbols).is_ok()
}
