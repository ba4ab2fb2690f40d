//! `.if` and its kin, and the directives that they usually guard: `.error`, `.warning` and `.end`.

use amdgcn_syntax::{Span, TokenKind, Value};

use super::Pass;
use super::statement::{Fault, Outcome, Statement};
use crate::directive::{Directive, Test};
use crate::finding::Finding;
use crate::{DefinitionKind, NameId, Origin, codes};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    Doubtful,
    Skipped,
}

pub(super) struct Condition {
    origin: Origin,
    branch: Branch,
    /// The directive that began the current branch.
    branch_origin: Origin,
    /// No later branch can be taken.
    is_decided: bool,
    had_doubtful_branch: bool,
    has_else: bool,
    is_inside_skipped: bool,
    /// The `.ifdef` or `.ifndef` found this name undefined.
    undefined: Option<NameId>,
}

/// `None` where it cannot be known.
pub(super) type Truth = Option<bool>;

impl Pass<'_> {
    pub(super) fn conditional(&mut self, directive: Directive, statement: &mut Statement) -> Outcome {
        let origin = statement.origin;
        let (test, mut undefined) = (Test::Sign { below: true, zero: false, above: true }, None);
        let mut truth = Ok(Some(true));
        if let Directive::If(test) = directive {
            if !self.is_skipping {
                truth = self.test(test, statement, &mut undefined);
            }
            self.begin_condition(origin, undefined);
        } else {
            let name = statement.name();
            let unbalanced = |message: String| Err(Fault::new(codes::UNBALANCED_BLOCK, statement.head, message));
            match self.conditions.last() {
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
        match directive {
            Directive::EndIf => self.close_conditions(self.conditions.len() - 1),
            _ => self.begin_branch(origin, *truth.as_ref().unwrap_or(&None), directive == Directive::Else),
        }
        if matches!(directive, Directive::Else | Directive::EndIf) { statement.end() } else { truth.map(drop) }
    }

    /// Its first branch is still to begin.
    pub(super) fn begin_condition(&mut self, origin: Origin, undefined: Option<NameId>) {
        self.conditions.push(Condition {
            origin,
            branch: Branch::Skipped,
            branch_origin: origin,
            is_decided: self.is_skipping,
            had_doubtful_branch: false,
            has_else: false,
            is_inside_skipped: self.is_skipping,
            undefined,
        });
    }

    pub(super) fn begin_branch(&mut self, origin: Origin, truth: Truth, is_else: bool) {
        let Some(condition) = self.conditions.last_mut() else { return };
        condition.branch = match truth {
            _ if condition.is_decided => Branch::Skipped,
            Some(false) => Branch::Skipped,
            Some(true) if !condition.had_doubtful_branch => Branch::Taken,
            _ => Branch::Doubtful,
        };
        condition.branch_origin = origin;
        condition.is_decided |= truth == Some(true);
        condition.has_else = is_else;
        condition.had_doubtful_branch |= condition.branch == Branch::Doubtful;
        self.is_skipping = condition.branch == Branch::Skipped;
        self.doubt += u32::from(condition.branch == Branch::Doubtful);
    }

    /// Returns whether the condition is decided.
    pub(super) fn end_branch(&mut self, origin: Origin) -> bool {
        let Some(condition) = self.conditions.last_mut() else { return true };
        let start = condition.branch_origin;
        match std::mem::replace(&mut condition.branch, Branch::Skipped) {
            Branch::Doubtful => self.doubt -= 1,
            Branch::Skipped
                if !condition.is_inside_skipped && start.frame == origin.frame && self.inputs.is_in_file() =>
            {
                let file = self.record.frames[origin.frame.0 as usize].file;
                if start.line + 1 < origin.line && self.includes.is_first_reading(file, origin.frame) {
                    self.record.inactive.push((file, start.line + 1..origin.line));
                }
            }
            _ => {}
        }
        self.is_skipping = condition.is_inside_skipped;
        condition.is_decided
    }

    /// Closes conditions until `depth` are left.
    pub(super) fn close_conditions(&mut self, depth: usize) {
        while let Some(condition) = (self.conditions.len() > depth).then(|| self.conditions.pop()).flatten() {
            self.doubt -= u32::from(condition.branch == Branch::Doubtful);
            self.is_skipping = condition.is_inside_skipped;
        }
    }

    pub(super) fn report_open_conditions(&mut self, depth: usize) {
        let open: Vec<Origin> = self.conditions.iter().skip(depth).map(|condition| condition.origin).collect();
        if self.is_skipping {
            self.lose_sight_of_names();
        }
        self.close_conditions(depth);
        for origin in open {
            self.report(Finding::new(codes::UNBALANCED_BLOCK, origin.whole(), "this condition has no `.endif`"));
        }
    }

    pub(super) fn is_doubtful_since(&self, depth: usize) -> bool {
        self.nearest_conditions(depth).any(|condition| condition.branch == Branch::Doubtful)
    }

    /// The conditions beyond `depth`, innermost first. No real file nests more, and a search stays quick.
    fn nearest_conditions(&self, depth: usize) -> impl Iterator<Item = &Condition> {
        self.conditions.get(depth..).unwrap_or(&[]).iter().rev().take(64)
    }

    fn test(&mut self, test: Test, statement: &mut Statement, undefined: &mut Option<NameId>) -> Outcome<Truth> {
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
                let name = self.interner.name(statement.symbol()?.0);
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
                let left = statement.string()?.0;
                statement.comma()?;
                Some((left == statement.string()?.0) == wanted)
            }
        };
        statement.end().map(|()| truth)
    }

    fn is_defined(&mut self, name: NameId) -> Truth {
        let value = self.record.symbols.operand_value(self.interner, name);
        let symbols = &self.record.symbols;
        let Some(index) = symbols.latest(name) else {
            return (value != Value::Unknown || self.names.is_of_other_os(name)).then_some(false);
        };
        match symbols.states[index] {
            _ if symbols.definitions[index].kind == DefinitionKind::Predefined => Some(true),
            state if state.value == Value::Unknown => self.names.is_surely_defined(name).then_some(true),
            state => Some(state.waits_for.is_none()),
        }
    }

    pub(super) fn user_message(&mut self, directive: Directive, statement: &mut Statement) -> Outcome {
        let text = match statement.cursor.at(TokenKind::String) {
            true => statement.cursor.advance().span.text(statement.text).trim_matches('"').to_string(),
            false => format!("`{}` is reached", statement.text),
        };
        let site = statement.origin.whole();
        if directive == Directive::Warning {
            self.report(Finding::new(codes::USER_WARNING, site, text));
            return Ok(());
        }
        let mut undefined = self.nearest_conditions(0).filter_map(|condition| condition.undefined);
        let cause =
            undefined.find(|&name| self.record.symbols.latest(name).is_none() && !self.names.is_of_other_os(name));
        drop(undefined);
        let Some(name) = cause.filter(|_| self.doubt == 0) else {
            self.report(Finding::new(codes::USER_ERROR, site, text));
            return Ok(());
        };
        self.record.symbols.missing.insert(name);
        let written = self.interner.tables.name(name);
        let message =
            format!("{text}: reached because `{written}` is not defined; {}", super::names::how_to_define(written));
        self.report(Finding::new(codes::UNDEFINED_SYMBOL, site, message));
        Ok(())
    }

    pub(super) fn end_of_assembly(&mut self, statement: &Statement) -> Outcome {
        let is_missing = |name: NameId| self.record.symbols.missing.contains(&name);
        if self.doubt == 0 && !self.nearest_conditions(0).any(|condition| condition.undefined.is_some_and(is_missing)) {
            // A stop in the middle of the file leaves out the definitions that come later.
            if !self.conditions.is_empty() {
                self.lose_sight_of_names();
            }
            self.unwind_to(0);
        }
        statement.end()
    }
}
