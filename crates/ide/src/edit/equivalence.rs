//! Whether a build gives the same result after an edit. A refusal names the first thing that differs.

use std::mem::discriminant;

use amdgcn_analysis::{Analysis, Diagnostic, Edit};
use amdgcn_assembler::{BlockKind, Item, Program, Severity};
use rustc_hash::FxHashMap;

use crate::Refusal;
use crate::edit::checker::{Checker, Trial, line_name};

impl Checker<'_> {
    /// Refuses edits after which the build has another fault, or any section other bytes.
    pub fn check_same_bytes(&mut self, before: &Analysis, edits: &[Edit]) -> Result<(), Refusal> {
        self.try_edits(before, edits)?.same_bytes()
    }
}

impl Trial<'_> {
    pub(crate) fn same_bytes(&self) -> Result<(), Refusal> {
        let (before, after) = (self.before, &self.after);
        if before.dialect() != after.dialect() {
            return Err("The file would no longer be read as the same language.".into());
        }
        let is_fault = |found: &&Diagnostic| found.severity <= Severity::Warning;
        let new = after.diagnostics();
        if new.iter().any(|found| is_fault(&found))
            && let Some(found) = self.added(&before.diagnostics(), &new).find(is_fault)
        {
            return Err(format!("That would break {}: {}.", self.old_line_name(found.location), found.message));
        }
        let is_same = |old: &Item, new: &Item| {
            (discriminant(&old.kind), old.place) == (discriminant(&new.kind), new.place)
                && before.item_bytes(old) == after.item_bytes(new)
        };
        let common = before.items().iter().zip(after.items()).take_while(|(old, new)| is_same(old, new)).count();
        if let Some(item) = before.items().get(common) {
            let place = before.locate(item.origin, None);
            return Err(format!("That would change the bytes of {}.", line_name(before, place.file, place.line)));
        } else if let Some(item) = after.items().get(common) {
            return Err(format!("That would add code on {}.", self.old_line_name(after.locate(item.origin, None))));
        }
        // Equal pieces spare putting the sections together, of which a `.fill` can make gigabytes.
        if before.program().has_same_data(after.program()) {
            return Ok(());
        }
        let has_changed = |&section: &u32| before.section_bytes(section) != after.section_bytes(section);
        let sections = if before.sections().len() < after.sections().len() { after } else { before }.sections();
        match (0..sections.len() as u32).find(has_changed) {
            Some(section) => Err(format!("That would change the bytes of `{}`.", sections[section as usize].name)),
            None => Ok(()),
        }
    }

    /// Equal bytes are not enough: a relocation is zeros whatever it refers to, and a symbol may serve code that only
    /// another build assembles.
    pub(crate) fn same_values(&self) -> Result<(), Refusal> {
        let (before, after) = (self.before.program(), self.after.program());
        let value = |program: &Program, index: usize| {
            program.definitions().get(index).map(|definition| (definition.kind, program.value_of(index as u32)))
        };
        let definitions = before.definitions().len().max(after.definitions().len());
        if let Some(index) = (0..definitions).find(|&index| value(before, index) != value(after, index)) {
            let program = if index < before.definitions().len() { before } else { after };
            return Err(format!("That would change the symbol `{}`.", program.name(program.definitions()[index].name)));
        }
        if before.references() != after.references() {
            return Err("That would change what an instruction refers to.".into());
        }
        Ok(())
    }

    /// The names of symbols, and the metadata, which go into the object beside the sections' bytes.
    pub(crate) fn same_names(&self) -> Result<(), Refusal> {
        fn names(program: &Program) -> impl Iterator<Item = &str> {
            program.definitions().iter().map(|definition| program.name(definition.name))
        }
        fn metadata(program: &Program) -> impl Iterator<Item = (u32, &str)> {
            let blocks = program.blocks().iter().filter(|block| is_metadata(block.kind));
            blocks.flat_map(|block| &block.body).map(|line| (line.indent, program.text(line.origin)))
        }
        let (before, after) = (self.before.program(), self.after.program());
        let is_same = names(before).eq(names(after)) && metadata(before).eq(metadata(after));
        if is_same { Ok(()) } else { Err("That would change a symbol's name or the metadata.".into()) }
    }

    /// The diagnostics of `new` whose line has more diagnostics of their code and severity than it had among `old`.
    pub(crate) fn added<'d>(&self, old: &[Diagnostic], new: &'d [Diagnostic]) -> impl Iterator<Item = &'d Diagnostic> {
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        for found in old {
            *counts
                .entry((Some((found.location.file, found.location.line)), found.code.name, found.severity))
                .or_default() += 1;
        }
        new.iter().filter(move |found| {
            let line = self.old_line(found.location.file, found.location.line);
            let count = counts.entry((line, found.code.name, found.severity)).or_default();
            std::mem::replace(count, count.saturating_sub(1)) == 0
        })
    }
}

/// Such a block holds YAML, not statements.
pub(crate) fn is_metadata(kind: BlockKind) -> bool {
    matches!(kind, BlockKind::Metadata | BlockKind::PalMetadata | BlockKind::LegacyMetadata)
}
