//! `.if` and its kin, and the directives that they usually guard: `.error`, `.warning` and `.end`.

use amdgcn_syntax::{Span, TokenKind, Value};

use super::context::Pass;
use super::state::Truth;
use super::statement::{DirectiveError, DirectiveResult, Statement};
use crate::directive::{Directive, Test};
use crate::finding::Finding;
use crate::symbols::SymbolFlags;
use crate::{DefinitionKind, NameId, Origin, codes};

impl Pass<'_> {
    pub(super) fn conditional(&mut self, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        let origin = statement.origin;
        let (test, mut undefined) = (Test::Sign { below: true, zero: false, above: true }, None);
        let mut truth = Ok(Some(true));
        if let Directive::If(test) = directive {
            if !self.state.conditions.is_skipping {
                truth = self.test(test, statement, &mut undefined);
            }
            self.state.conditions.begin(origin, undefined);
        } else {
            let name = statement.name();
            let unbalanced =
                |message: String| Err(DirectiveError::new(codes::UNBALANCED_BLOCK, statement.head, message));
            match self.state.conditions.open.last() {
                None => return unbalanced(format!("`{name}` has no `.if`")),
                Some(open) if open.has_else && directive != Directive::EndIf => {
                    return unbalanced(format!("`{name}` cannot follow `.else`"));
                }
                Some(_) => {}
            }
            let is_decided = self.end_branch(origin);
            if directive == Directive::ElseIf && !is_decided {
                truth = self.test(test, statement, &mut undefined);
            }
        }
        // An error leaves the branch in doubt, where nothing would be reported.
        let truth = truth.unwrap_or_else(|DirectiveError { code, span, message }| {
            self.report(Finding::new(code, origin.at(span), message));
            None
        });
        match directive {
            Directive::EndIf => self.state.conditions.close_to(self.state.conditions.open.len() - 1),
            _ => self.state.conditions.begin_branch(origin, truth, directive == Directive::Else),
        }
        if matches!(directive, Directive::Else | Directive::EndIf) { statement.end() } else { Ok(()) }
    }

    /// Returns whether the condition is decided.
    pub(super) fn end_branch(&mut self, origin: Origin) -> bool {
        let skipped = self.state.conditions.end_branch();
        if let Some(start) = skipped.filter(|start| start.frame == origin.frame && self.state.inputs.is_in_file()) {
            let file = self.output.file_of(origin);
            if start.line + 1 < origin.line && self.state.includes.is_first_reading(file, origin.frame) {
                self.output.inactive.push((file, start.line + 1..origin.line));
            }
        }
        self.state.conditions.open.last().is_none_or(|condition| condition.is_decided)
    }

    pub(super) fn report_open_conditions(&mut self, depth: usize) {
        let open: Vec<Origin> =
            self.state.conditions.open.iter().skip(depth).map(|condition| condition.origin).collect();
        if self.state.conditions.is_skipping {
            self.assume_unseen_definitions();
        }
        self.state.conditions.close_to(depth);
        for origin in open {
            self.report(Finding::new(codes::UNBALANCED_BLOCK, origin.whole(), "this condition has no `.endif`"));
        }
    }

    fn test(
        &mut self,
        test: Test,
        statement: &mut Statement,
        undefined: &mut Option<NameId>,
    ) -> DirectiveResult<Truth> {
        let truth = match test {
            Test::Sign { below, zero, above } => self.number(statement)?.map(|number| {
                if number == 0 {
                    zero
                } else if number < 0 {
                    below
                } else {
                    above
                }
            }),
            Test::Defined(wanted) => {
                let name = self.caches.interner.name(statement.symbol()?.0);
                let is_defined = self.is_defined(name);
                *undefined = Some(name).filter(|_| is_defined == Some(false));
                is_defined.map(|is_defined| is_defined == wanted)
            }
            Test::Blank(wanted) => return Ok(Some(statement.cursor.at_end() == wanted)),
            Test::SameText(wanted) => {
                let start = statement.rest().start;
                while !statement.cursor.at_end() && !statement.cursor.at(TokenKind::Comma) {
                    statement.cursor.advance();
                }
                let left = Span { start, end: statement.rest().start }.text(statement.text);
                statement.comma()?;
                return Ok(Some((left.trim() == statement.rest().text(statement.text)) == wanted));
            }
            Test::SameString(wanted) => {
                let left = statement.quoted()?;
                statement.comma()?;
                Some((left == statement.quoted()?) == wanted)
            }
        };
        statement.end().map(|()| truth)
    }

    fn is_defined(&mut self, name: NameId) -> Truth {
        let value = self.output.symbols.operand_value(self.caches.interner, name);
        let symbols = &self.output.symbols;
        let Some(index) = symbols.latest(name) else {
            return (value != Value::Unknown || self.state.names.is_of_other_os(name)).then_some(false);
        };
        match symbols.states[index] {
            _ if symbols.definitions[index].kind == DefinitionKind::Predefined => Some(true),
            state if state.value == Value::Unknown => self.is_surely_defined(name).then_some(true),
            // Room that the linker is to make does not count.
            state if symbols.definitions[index].kind == DefinitionKind::Common && state.value == Value::Deferred => {
                Some(state.flags.contains(SymbolFlags::IS_CONSTANT))
            }
            state => Some(state.waits_for.is_none()),
        }
    }

    pub(super) fn user_message(&mut self, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        let text = match statement.cursor.at(TokenKind::String) {
            true => statement.cursor.advance().span.text(statement.text).trim_matches('"').to_string(),
            false => format!("`{}` is reached", statement.text),
        };
        let site = statement.origin.whole();
        if directive == Directive::Warning {
            statement.end()?;
            self.report(Finding::new(codes::USER_WARNING, site, text));
            return Ok(());
        }
        let mut undefined = self.state.conditions.undefined_names();
        let cause = undefined
            .find(|&name| self.output.symbols.latest(name).is_none() && !self.state.names.is_of_other_os(name));
        drop(undefined);
        let Some(name) = cause.filter(|_| self.state.conditions.doubt == 0) else {
            self.report(Finding::new(codes::USER_ERROR, site, text));
            return Ok(());
        };
        self.output.symbols.mark_missing(name);
        let written = self.caches.interner.tables.name(name);
        let message = format!("{text}: reached because `{written}` is not defined; {}", codes::how_to_define(written));
        self.report(Finding::new(codes::UNDEFINED_SYMBOL, site, message));
        Ok(())
    }

    pub(super) fn end_of_assembly(&mut self, statement: &Statement) -> DirectiveResult {
        let is_missing = |name: NameId| self.output.symbols.missing.contains_key(&name);
        if self.state.conditions.doubt == 0 && !self.state.conditions.undefined_names().any(is_missing) {
            // A stop in the middle of the file leaves out the definitions that come later.
            if !self.state.conditions.open.is_empty() {
                self.assume_unseen_definitions();
                // An `.end` after an `.error` is how a file means to stop, so it needs no remark.
                if self.observations.errors == 0
                    && self.state.names.needs.is_empty()
                    && self.setup.preprocessed.is_none()
                {
                    let message = "this `.end` leaves a condition without its `.endif`";
                    self.report(Finding::new(codes::UNBALANCED_BLOCK, statement.origin.whole(), message));
                }
            }
            self.unwind_to(0);
        }
        statement.end()
    }
}
