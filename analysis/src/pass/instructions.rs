//! Instruction statements, and data words that are instructions too.

use amdgcn_syntax::Value;

use super::Pass;
use super::finish::{Fixup, FixupKind};
use crate::failure::Failure;
use crate::finding::Finding;
use crate::memo::Outcome;
use crate::{Code, Item, ItemKind, NameId, Origin, Place, Severity, codes};

/// Tensile frees a register's name with `.set name, UNDEF`. No build defines that.
const FREED: &str = "UNDEF";

impl Pass<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, origin: Origin) {
        if self.doubt > 0 || self.is_muted {
            return self.gap(origin);
        }
        let outcome = self.memo.assemble(origin.statement, &mut self.record.symbols, self.interner);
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
        if outcome.has(Outcome::HAS_FIXUP | Outcome::HAS_WARNING | Outcome::READS_UNKNOWN) {
            self.note_loose_ends(outcome, place, origin);
        }
    }

    fn note_loose_ends(&mut self, outcome: Outcome, place: Place, origin: Origin) {
        let instruction = &self.memo.instructions[outcome.instruction().0];
        if let Some(fixup) = instruction.fixup() {
            let kind = match fixup.kind {
                amdgcn_isa::FixupKind::Branch => FixupKind::Branch,
                amdgcn_isa::FixupKind::Data32 => FixupKind::Literal(4),
                amdgcn_isa::FixupKind::Data64 => FixupKind::Literal(8),
            };
            let place = Place { offset: place.offset + u32::from(fixup.offset), ..place };
            self.fixups.push(Fixup {
                kind,
                origin,
                span: fixup.expression,
                place,
                item: Some(self.record.items.len() as u32 - 1),
            });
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
        self.admits(Code { name: severity.name(), severity, documentation: "" }, origin)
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
