//! Takes checkpoints, and resumes from one: restores its switches, and imports names from the pass that took it.

use std::sync::Arc;

use amdgcn_syntax::{TokenKind, Value, parse_integer};

use super::context::Pass;
use super::surroundings::{Excerpt, Surroundings};
use crate::checkpoint::{Mode, Snapshot};
use crate::directive::Directive;
use crate::lines::Body;
use crate::statements::{StatementKind, tokens_of};
use crate::symbols::{SymbolFlags, SymbolState};
use crate::template::Template;
use crate::{Definition, DefinitionKind, FileId, FrameId, FrameKind, Macro, NameId, Origin, StatementId};

/// Whether all that the directive leaves to later lines is definitions and bytes.
fn stays_local(directive: Directive) -> bool {
    use Directive::*;
    matches!(
        directive,
        If(_)
            | ElseIf
            | Else
            | EndIf
            | Repeat
            | ForEach
            | ForEachCharacter
            | ExitMacro
            | Set
            | SetTo { .. }
            | Warning
            | Integers(_)
            | Word(_)
            | Reals(_)
            | Strings { .. }
            | Fill
            | Space
            | Copies { .. }
            | RealCopies { .. }
            | Reserve { .. }
            | Align { .. }
            | Ignored
            | Unknown
    )
}

impl<'a> Pass<'a> {
    /// Saves the state, so that an edit can be assembled from here. This works only between two statements of the main
    /// file.
    #[inline]
    pub(super) fn take_checkpoint(&mut self) {
        let state = &self.state;
        let start = self.output.symbols.line;
        let end = match &state.inputs.stack[..] {
            [] => start + 1,
            [main] => main.body.first_line + main.position as u32,
            _ => return,
        };
        let mut mode = Mode::empty();
        mode.set(Mode::SKIPPING, state.conditions.is_skipping);
        mode.set(Mode::IN_CONDITION, !state.conditions.open.is_empty());
        mode.set(Mode::ALTERNATE_MACROS, state.macros.is_alternate);
        mode.set(Mode::MACROS_OFF, state.macros.is_off);
        mode.set(Mode::UNSEEN_MACROS, state.has_unseen_macros);
        mode.set(Mode::UNSEEN_LABELS, state.has_unseen_labels);
        mode.set(Mode::UNSEEN_DEFINITIONS, self.output.symbols.is_incomplete);
        mode.set(Mode::IS_PROGRAM, state.is_program);
        mode.set(
            Mode::UNRESUMABLE,
            state.conditions.doubt > 0 || state.inputs.stack.is_empty() || state.layout.is_virtual,
        );
        let checkpoints = &mut self.output.checkpoints;
        let (moment, macro_changes) = (self.output.symbols.moment(), checkpoints.macro_changes.len() as u32);
        checkpoints.note(start..end, Snapshot { moment, macro_changes, macro_calls: state.macros.calls, mode });
    }

    /// In place of opening the main file. The setup's lines stand for those of `around`.
    pub(super) fn resume(&mut self, around: Surroundings<'a>) {
        let Snapshot { mode, macro_calls, .. } = around.start;
        self.state.conditions.is_skipping = mode.contains(Mode::SKIPPING);
        self.state.macros.is_alternate = mode.contains(Mode::ALTERNATE_MACROS);
        self.state.macros.is_off = mode.contains(Mode::MACROS_OFF);
        self.state.macros.calls = macro_calls;
        self.state.has_unseen_macros = mode.contains(Mode::UNSEEN_MACROS);
        self.state.is_program = mode.contains(Mode::IS_PROGRAM);
        self.restore_what_is_unseen(mode);
        self.output.files = around.output.files.clone();
        self.output.files[FileId::MAIN.0 as usize] = self.setup.main.clone();
        self.output.lines = around.output.lines.clone();
        self.output.symbols.line = around.lines.start;
        let body = Body { lines: self.setup.lines.clone(), file: FileId::MAIN, first_line: around.lines.start };
        self.state.includes.read.push((body.clone(), FrameId(0)));
        self.open(FrameKind::File, body, None, None, false);
        self.excerpt = Some(Excerpt::new(around));
    }

    fn restore_what_is_unseen(&mut self, mode: Mode) {
        self.state.has_unseen_labels |= mode.contains(Mode::UNSEEN_LABELS);
        self.output.symbols.is_incomplete |= mode.contains(Mode::UNSEEN_DEFINITIONS);
    }

    /// Imports what the statement mentions. Says whether the excerpt can run it.
    pub(super) fn import_for(&mut self, statement: StatementId) -> bool {
        let Some(mut excerpt) = self.excerpt.take() else { return true };
        if excerpt.seen_statements.insert(statement) {
            let text = self.caches.interner.tables.text(statement).clone();
            for token in tokens_of(&text) {
                let word = token.span.text(&text);
                match token.kind {
                    TokenKind::Identifier | TokenKind::String => self.import(word.trim_matches('"'), &mut excerpt),
                    TokenKind::Integer if matches!(text.as_bytes().get(token.span.end as usize), Some(b'b' | b'f')) => {
                        parse_integer(word).inspect(|label| self.import(&label.to_string(), &mut excerpt));
                    }
                    _ => {}
                }
            }
        }
        let tables = &self.caches.interner.tables;
        let mut kind = tables.kind(statement);
        while let StatementKind::Label { rest, .. } = kind {
            kind = tables.kind(rest);
        }
        if let StatementKind::Directive(name, directive) = kind {
            let is_run = !self.state.conditions.is_skipping && !self.state.macros.is_defined(name);
            excerpt.is_exceeded |= is_run && !stays_local(directive);
        }
        !self.excerpt.insert(excerpt).is_exceeded
    }

    fn import(&mut self, written: &str, excerpt: &mut Excerpt) {
        let Surroundings { output, tables, start, ref lines, .. } = excerpt.around;
        let first_line = lines.start;
        let name = self.caches.interner.name(written);
        excerpt.is_exceeded |= self.state.names.count_names.contains(&name) || self.state.names.is_of_other_os(name);
        let Some(earlier) = excerpt.seen_names.insert(name).then(|| tables.find_name(written)).flatten() else {
            return;
        };
        excerpt.imports.push((name, earlier));
        let change = output.checkpoints.macros_at(start).iter().rfind(|(changed, _)| *changed == earlier);
        if let Some((_, Some(template))) = change {
            self.import_macro(name, template, &excerpt.around);
        }
        self.output.bindings.extend(output.bindings.get(&earlier).map(|&binding| (name, binding)));
        if output.symbols.missing.get(&earlier).is_some_and(|&line| line < first_line) {
            self.output.symbols.mark_missing(name);
        }
        let definitions = output.symbols.all_of(earlier);
        if let Some(&index) = definitions[..definitions.partition_point(|&index| index < start.moment)].last() {
            self.import_definition(name, index, excerpt);
        }
    }

    fn import_macro(&mut self, name: NameId, template: &Template, around: &Surroundings) {
        let lines = template.body.lines.iter();
        let lines = lines.map(|line| line.rewritten(around.tables.text(line.statement), self.caches.interner));
        let body = Body { lines: Arc::new(lines.collect()), ..template.body };
        let index = self.output.macros.len() as u32;
        let origin = Origin { frame: FrameId(0), line: 0, statement: StatementId::EMPTY, moment: 0 };
        self.output.macros.push(Macro { name, origin, ..around.output.macros[template.index as usize].clone() });
        *self.state.macros.slot(name) = Some(Box::new(Template { index, body, ..template.clone() }));
    }

    fn import_definition(&mut self, name: NameId, index: u32, excerpt: &mut Excerpt) {
        let symbols = &excerpt.around.output.symbols;
        let (kind, mut state) = (symbols.definitions[index as usize].kind, symbols.states[index as usize]);
        // Only the symbol's final value was kept, which is not the value that it had here.
        excerpt.is_exceeded |= state.flags.contains(SymbolFlags::HAD_TO_WAIT);
        if let Value::Address { .. } = state.value {
            // Any address will do, since an excerpt that computes with one is given up.
            state.value = self.here();
        }
        if kind != DefinitionKind::Predefined {
            let definition = Definition { name, kind, origin: None, place: self.state.layout.place, next_item: 0 };
            self.output.symbols.define(definition, SymbolState { segment: 0, waits_for: None, ..state });
        }
    }

    /// Imports what the lines below the excerpt go on to define, for the fixups.
    pub(super) fn import_the_rest(&mut self) {
        let Some(mut excerpt) = self.excerpt.take() else { return };
        let Surroundings { output, end, ref lines, .. } = excerpt.around;
        let next_line = lines.end;
        self.restore_what_is_unseen(output.checkpoints.last().unwrap_or_default().mode);
        for (name, earlier) in std::mem::take(&mut excerpt.imports) {
            if output.symbols.missing.get(&earlier).is_some_and(|&line| line >= next_line) {
                self.output.symbols.mark_missing(name);
            }
            let is_numeric = self.caches.interner.tables.name(name).starts_with(|first: char| first.is_ascii_digit());
            let definitions = output.symbols.all_of(earlier);
            let later = definitions.get(definitions.partition_point(|&index| index < end.moment));
            if let Some(&index) = later.filter(|_| is_numeric || self.output.symbols.latest(name).is_none()) {
                self.import_definition(name, index, &mut excerpt);
            }
        }
        self.excerpt = Some(excerpt);
    }
}
