//! Instruction statements, and data words that are instructions too.

use amdgcn_syntax::Value;

use super::Pass;
use super::fixups::{Fixup, FixupKind};
use crate::failure::Failure;
use crate::finding::Finding;
use crate::limits::SECTION_BYTES;
use crate::lines::Line;
use crate::memo::Outcome;
use crate::{FindingCode, Item, ItemKind, NameId, Origin, Place, Severity, StatementId, codes};

/// Tensile frees a register's name with `.set name, UNDEF`. No build defines that.
const FREED: &str = "UNDEF";

const LOOSE_ENDS: u8 = Outcome::HAS_FIXUP | Outcome::HAS_WARNING | Outcome::READS_UNKNOWN;

impl Pass<'_> {
    /// The fast path: passes over the lines ahead for as long as each is empty, or an instruction with nothing to it
    /// but its remembered size. It does exactly what the pass would do for them, and returns their number.
    pub(super) fn replay_instructions(&mut self) -> u64 {
        let is_plain = !self.is_skipping
            && self.doubt == 0
            && self.layout.words.is_empty()
            && !self.includes.has_preprocessor_names();
        let Some((lines, frame, first_line)) = self.inputs.plain_lines().filter(|_| is_plain) else { return 0 };
        let room =
            (SECTION_BYTES - u64::from(self.layout.place.offset)) as usize / (4 * crate::memo::LONGEST_INSTRUCTION);
        let (mut place, moment) = (self.layout.place, self.record.symbols.moment());
        let mut count = 0;
        for line in
            lines.iter().take(self.inputs.allowance().min(room)).take_while(|line| !line.has(Line::ENDS_IN_COMMENT))
        {
            if line.statement != StatementId::EMPTY {
                let Some(outcome) = self.memo.recall(line.statement, &mut self.record.symbols, self.interner) else {
                    break;
                };
                if outcome.has(Outcome::FAILED | LOOSE_ENDS)
                    || self.macros.is_defined(NameId(outcome.mnemonic))
                    || self.names.would_raise_counts(outcome.register_ends)
                {
                    break;
                }
                let origin = Origin { frame, line: first_line + count, statement: line.statement, moment };
                self.record.items.push(Item { kind: ItemKind::Instruction(outcome.instruction()), place, origin });
                place.offset += u32::from(outcome.size);
            }
            count += 1;
        }
        self.layout.place = place;
        self.inputs.pass_over(count as usize);
        count.into()
    }

    fn assemble(&mut self, origin: Origin) -> Outcome {
        let outcome = self.memo.assemble(origin.statement, &mut self.record.symbols, self.interner);
        self.inputs.charge_instruction(
            outcome.key(),
            self.interner.tables.text(origin.statement).len(),
            outcome.read_count,
        );
        outcome
    }

    /// A repeat whose count is unknown still holds code that is meant to run, though with other values each round.
    fn instruction_in_doubt(&mut self, origin: Origin) {
        let repeats = self.inputs.stack.iter().filter(|input| input.lacks_only_count).count() as u32;
        if repeats == self.doubt && !self.is_muted {
            let outcome = self.assemble(origin);
            let is_wrong = |failure: &Failure| failure.holds_for_any_values(origin.statement, &self.interner.tables);
            if outcome.has(Outcome::FAILED) && is_wrong(self.memo.failure(outcome)) {
                self.doubt = 0;
                self.failed_instruction(outcome, origin);
                self.doubt = repeats;
            }
        }
        self.gap(origin);
    }

    pub(super) fn instruction(&mut self, origin: Origin) {
        if self.doubt > 0 || self.is_muted {
            return self.instruction_in_doubt(origin);
        }

        let outcome = self.assemble(origin);
        if outcome.has(Outcome::FAILED) {
            return self.failed_instruction(outcome, origin);
        }
        self.emit_instruction(outcome, origin);
    }

    #[inline]
    fn emit_instruction(&mut self, outcome: Outcome, origin: Origin) {
        self.decode_words();
        let Some(place) = self.advance(outcome.size.into(), origin) else { return };
        self.record.items.push(Item { kind: ItemKind::Instruction(outcome.instruction()), place, origin });
        self.count_registers(outcome.register_ends);
        if outcome.has(LOOSE_ENDS) {
            self.note_loose_ends(outcome, place, origin);
        }
    }

    fn note_loose_ends(&mut self, outcome: Outcome, place: Place, origin: Origin) {
        if let Some((fixup, plain)) = self.memo.fixup(outcome) {
            let kind = match fixup.kind {
                amdgcn_isa::FixupKind::Branch => FixupKind::Branch(self.branches),
                amdgcn_isa::FixupKind::Data32 => FixupKind::Literal(4),
                amdgcn_isa::FixupKind::Data64 => FixupKind::Literal(8),
            };
            let place = Place { offset: place.offset + u32::from(fixup.offset), ..place };
            let item = Some(self.record.items.len() as u32 - 1);
            self.fixups.push(Fixup { kind, origin, span: fixup.expression, place, item, plain });
            if fixup.kind == amdgcn_isa::FixupKind::Branch {
                if self.setup.hindsight.padded_branches.binary_search(&self.branches).is_ok() {
                    self.emit_nops(1, origin);
                }
                self.branches += 1;
            }
        }

        if outcome.has(Outcome::HAS_WARNING) && self.admits_instruction(Severity::Warning, origin) {
            self.record.warnings.push((origin, outcome.instruction()));
        }
        if outcome.has(Outcome::READS_UNKNOWN) {
            self.forget_register_counts();
            self.start_segment();
        }
    }

    /// The real code is only known once the problem is explained.
    fn admits_instruction(&mut self, severity: Severity, origin: Origin) -> bool {
        self.admits(FindingCode { name: severity.name(), severity, documentation: "" }, origin)
    }

    fn failed_instruction(&mut self, outcome: Outcome, origin: Origin) {
        let failure = self.memo.failure(outcome).clone();
        let may_be_macro =
            self.has_unseen_macros && failure.is_about_mnemonic(self.interner.tables.text(origin.statement));
        let may_use_macro = self.includes.has_unseen_header && outcome.has(Outcome::READS_UNKNOWN);
        if !may_be_macro
            && !may_use_macro
            && !self.blame_undefined_names(&failure, origin)
            && self.admits_instruction(Severity::Error, origin)
        {
            self.record.failures.push((origin, failure));
        }
        self.gap(origin);
    }

    /// Where the instruction would do with a value for each undefined name, those names are the cause.
    fn blame_undefined_names(&mut self, failure: &Failure, origin: Origin) -> bool {
        let symbols = &self.record.symbols;
        let root = |name: NameId| symbols.latest(name).map_or(Some(name), |index| symbols.states[index].waits_for);
        let deferred = failure.reads.iter().filter(|read| read.value == Value::Deferred);
        let undefined: Vec<_> = deferred.filter_map(|read| Some((*read, root(read.name)?))).collect();
        // A bare list of instructions has no build to take values from: a stray name there is a slip.
        let may_have_build =
            self.is_program || failure.is_in_register_index(self.interner.tables.text(origin.statement));
        if undefined.is_empty()
            || !may_have_build
            || !failure.only_lacks_values(origin.statement, &self.interner.tables)
        {
            return false;
        }
        for (read, root) in undefined {
            let tables = &self.interner.tables;
            if tables.name(root) == FREED {
                let message = format!("`{}` has no value here: it was set to `{FREED}`", tables.name(read.name));
                let mut finding = Finding::new(codes::INVALID_EXPRESSION, origin.at(read.span), message);
                let freeing = self
                    .record
                    .symbols
                    .latest(read.name)
                    .and_then(|index| self.record.symbols.definitions[index].origin);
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
        if !self.layout.words.is_empty() {
            self.decode_pending_words();
        }
    }

    fn decode_pending_words(&mut self) {
        let words = std::mem::take(&mut self.layout.words);
        let mut rest = &words[..];
        while let [(_, origin), ..] = *rest {
            let place = Place { offset: self.layout.place.offset - 4 * rest.len() as u32, ..self.layout.place };
            let decoded = self.memo.decode(rest.iter().map(|word| word.0));
            self.record.items.push(Item { kind: decoded.map_or(ItemKind::Data, ItemKind::Decoded), place, origin });
            rest =
                &rest[decoded.map_or(1, |id| (self.memo.instructions[id.0].bytes().len() / 4).clamp(1, rest.len()))..];
        }
    }
}
