//! Instruction statements, and data words that are instructions too.

use amdgcn_syntax::Value;

use super::context::Pass;
use super::state::{Fixup, FixupKind};
use crate::dialect::starts_with_amd_mnemonic;
use crate::finding::Finding;
use crate::limits::SECTION_BYTES;
use crate::lines::LineFlags;
use crate::memo::{EntryFlags, Failure, MemoEntry};
use crate::{FindingCode, Item, ItemKind, NameId, Origin, Place, Severity, StatementId, codes};

/// Tensile frees a register's name with `.set name, UNDEF`. No build defines that.
const FREED: &str = "UNDEF";

/// An instruction with any of these leaves the pass more to do than to place it.
const LOOSE_ENDS: EntryFlags = EntryFlags::HAS_FIXUP.union(EntryFlags::HAS_WARNING).union(EntryFlags::READS_UNKNOWN);

impl Pass<'_> {
    /// The fast path: passes over the lines ahead for as long as each is empty, or an instruction with nothing to it
    /// but its remembered size. It does exactly what the pass would do for them, and returns their number. Without it,
    /// a pass after an edit takes a third to a half longer.
    pub(super) fn replay_instructions(&mut self) -> u64 {
        let is_plain = !self.state.conditions.is_skipping
            && self.state.conditions.doubt == 0
            && self.state.layout.words.is_empty()
            && !self.state.layout.is_virtual
            && self.setup.listing.is_none()
            && !self.state.includes.has_preprocessor_names();
        let Some((lines, frame, first_line)) = self.state.inputs.plain_lines().filter(|_| is_plain) else { return 0 };
        let room = (SECTION_BYTES - u64::from(self.state.layout.place.offset)) as usize
            / (4 * crate::memo::LONGEST_INSTRUCTION);
        let (mut place, moment) = (self.state.layout.place, self.output.symbols.moment());
        let mut count = 0;
        for line in lines
            .iter()
            .take(self.state.inputs.allowance().min(room))
            .take_while(|line| !line.has(LineFlags::ENDS_IN_COMMENT))
        {
            if line.statement != StatementId::EMPTY {
                if frame.0 == 0 {
                    self.output.symbols.line = first_line + count;
                }
                let Some(entry) =
                    self.caches.memo.recall(line.statement, &mut self.output.symbols, self.caches.interner)
                else {
                    break;
                };
                if entry.has(EntryFlags::FAILED | LOOSE_ENDS)
                    || self.state.macros.is_defined(entry.mnemonic)
                    || self.state.names.would_raise_counts(entry.register_ends)
                {
                    break;
                }
                let origin = Origin { frame, line: first_line + count, statement: line.statement, moment };
                self.output.items.push(Item { kind: ItemKind::Instruction(entry.instruction()), place, origin });
                place.offset += u32::from(entry.size);
            }
            count += 1;
        }
        self.state.layout.place = place;
        self.state.inputs.pass_over(count as usize);
        count.into()
    }

    pub(super) fn assemble(&mut self, origin: Origin) -> MemoEntry {
        let entry = self.caches.memo.assemble(origin.statement, &mut self.output.symbols, self.caches.interner);
        self.state.inputs.charge_instruction(
            entry.key(),
            self.caches.interner.tables.text(origin.statement).len(),
            entry.read_count,
        );
        entry
    }

    /// A repeat whose count is unknown still holds code that is meant to run, though with other values each round.
    fn instruction_in_doubt(&mut self, origin: Origin) {
        let repeats = self.state.inputs.stack.iter().filter(|input| input.lacks_only_count).count() as u32;
        if repeats == self.state.conditions.doubt && !self.state.is_muted {
            let entry = self.assemble(origin);
            let is_wrong =
                |failure: &Failure| failure.holds_for_any_values(origin.statement, &self.caches.interner.tables);
            if entry.has(EntryFlags::FAILED) && is_wrong(self.caches.memo.failure(entry)) {
                self.state.conditions.doubt = 0;
                self.failed_instruction(entry, origin);
                self.state.conditions.doubt = repeats;
            }
        }
        self.gap(origin);
    }

    pub(super) fn instruction(&mut self, origin: Origin) {
        if !self.state.is_certain() {
            return self.instruction_in_doubt(origin);
        }

        let entry = self.assemble(origin);
        if entry.has(EntryFlags::FAILED) {
            return self.failed_instruction(entry, origin);
        }
        self.emit_instruction(entry, origin);
    }

    #[inline]
    fn emit_instruction(&mut self, entry: MemoEntry, origin: Origin) {
        self.decode_words();
        let Some(place) = self.advance(entry.size.into(), origin) else { return };
        self.output.items.push(Item { kind: ItemKind::Instruction(entry.instruction()), place, origin });
        self.count_registers(entry.register_ends);
        self.refuse_contents(origin);
        if entry.has(LOOSE_ENDS) {
            self.note_loose_ends(entry, place, origin);
        }
    }

    fn note_loose_ends(&mut self, entry: MemoEntry, place: Place, origin: Origin) {
        if let Some((fixup, plain)) = self.caches.memo.fixup(entry) {
            let kind = match fixup.kind {
                amdgcn_isa::FixupKind::Branch => FixupKind::Branch(self.state.branches),
                amdgcn_isa::FixupKind::Data32 => FixupKind::Literal(4),
                amdgcn_isa::FixupKind::Data64 => FixupKind::Literal(8),
            };
            let place = Place { offset: place.offset + u32::from(fixup.offset), ..place };
            let item = Some(self.output.items.len() as u32 - 1);
            self.state.fixups.push(Fixup { kind, origin, span: fixup.expression, place, item, plain });
            if fixup.kind == amdgcn_isa::FixupKind::Branch {
                if self.setup.relaxation.padded_branches.binary_search(&self.state.branches).is_ok() {
                    self.emit_nops(1, origin);
                }
                self.state.branches += 1;
            }
        }

        if entry.has(EntryFlags::HAS_WARNING) && self.admits_instruction(Severity::Warning, origin) {
            self.output.warnings.push((origin, entry.instruction()));
        }
        if entry.has(EntryFlags::READS_UNKNOWN) {
            self.forget_register_counts();
            self.start_segment();
        }
    }

    /// The real code is only known once the problem is explained.
    fn admits_instruction(&mut self, severity: Severity, origin: Origin) -> bool {
        self.admits(FindingCode { name: severity.name(), severity, documentation: "" }, origin)
    }

    fn failed_instruction(&mut self, entry: MemoEntry, origin: Origin) {
        let failure = self.caches.memo.failure(entry).clone();
        let text = self.caches.interner.tables.text(origin.statement);
        let includes = &self.state.includes;
        let may_be_macro = self.state.has_unseen_macros
            && failure.is_about_mnemonic(text)
            && !(includes.lacks_only_system_headers && starts_with_amd_mnemonic(text));
        let has_capitals = || text.contains(|letter: char| letter.is_ascii_uppercase());
        let may_use_macro = includes.has_unseen_header
            && entry.has(EntryFlags::READS_UNKNOWN)
            && (!includes.lacks_only_system_headers || has_capitals());
        if !may_be_macro
            && !may_use_macro
            && !self.blame_undefined_names(&failure, origin)
            && self.admits_instruction(Severity::Error, origin)
        {
            self.output.failures.push((origin, failure));
        }
        self.gap(origin);
    }

    /// Where the instruction would do with a value for each undefined name, those names are the cause.
    fn blame_undefined_names(&mut self, failure: &Failure, origin: Origin) -> bool {
        let symbols = &self.output.symbols;
        let root = |name: NameId| symbols.latest(name).map_or(Some(name), |index| symbols.states[index].waits_for);
        let deferred = failure.reads.iter().filter(|read| read.value == Value::Deferred);
        let undefined: Vec<_> = deferred.filter_map(|read| Some((*read, root(read.name)?))).collect();
        // A bare list of instructions has no build to take values from: a stray name there is a slip.
        let may_have_build =
            self.state.is_program || failure.is_in_register_index(self.caches.interner.tables.text(origin.statement));
        if undefined.is_empty()
            || !may_have_build
            || !failure.only_lacks_values(origin.statement, &self.caches.interner.tables)
        {
            return false;
        }
        for (read, root) in undefined {
            let tables = &self.caches.interner.tables;
            if tables.name(root) == FREED {
                let message = format!("`{}` has no value here: it was set to `{FREED}`", tables.name(read.name));
                let mut finding = Finding::new(codes::INVALID_EXPRESSION, origin.at(read.span), message);
                let freeing = self
                    .output
                    .symbols
                    .latest(read.name)
                    .and_then(|index| self.output.symbols.definitions[index].origin);
                finding.related.extend(freeing.map(|origin| (origin.whole(), "set here".into())));
                self.report(finding);
            } else {
                self.need_name(root, origin.at(read.span));
            }
        }
        true
    }

    /// Turns the data words that were just emitted into items. It comes before anything else is placed.
    #[inline]
    pub(super) fn decode_words(&mut self) {
        if !self.state.layout.words.is_empty() {
            self.decode_pending_words();
        }
    }

    fn decode_pending_words(&mut self) {
        let words = std::mem::take(&mut self.state.layout.words);
        let mut rest = &words[..];
        while let [(_, origin), ..] = *rest {
            let place =
                Place { offset: self.state.layout.place.offset - 4 * rest.len() as u32, ..self.state.layout.place };
            let decoded = self.caches.memo.decode(rest.iter().map(|word| word.0));
            self.output.items.push(Item { kind: decoded.map_or(ItemKind::Data, ItemKind::Decoded), place, origin });
            rest = &rest[decoded
                .map_or(1, |id| (self.caches.memo.instructions[id.0].bytes().len() / 4).clamp(1, rest.len()))..];
        }
    }
}
