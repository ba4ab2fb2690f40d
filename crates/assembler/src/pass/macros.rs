//! `.macro`, `.rept`, `.irp` and `.irpc`.

use std::sync::Arc;

use amdgcn_syntax::{Arguments, MacroParameter, Span, TokenKind};

use super::arguments::check_argument;
use super::context::Pass;
use super::state::{ArgumentValues, Substitution};
use super::statement::{DirectiveError, DirectiveResult, Statement};
use crate::directive::Directive;
use crate::finding::Finding;
use crate::limits::{EXPANDED_LINES, PARAMETERS};
use crate::template::Template;
use crate::{FrameKind, Macro, NameId, codes};

fn parameters(statement: &mut Statement, list: &mut Vec<MacroParameter>) -> DirectiveResult {
    statement.cursor.eat(TokenKind::Comma);
    while !statement.cursor.at_end() {
        let (name, span) = statement.symbol()?;
        if list.len() == PARAMETERS {
            return Err(DirectiveError::new(
                codes::LIMIT_EXCEEDED,
                span,
                format!("a macro has at most {PARAMETERS} parameters"),
            ));
        } else if let Some(last) = list.last().filter(|last| last.vararg) {
            return Err(DirectiveError::invalid(
                span,
                format!("`{}` is a `:vararg` parameter, so it must be the last", last.name),
            ));
        } else if list.iter().any(|other| other.name == name) {
            return Err(DirectiveError::invalid(span, format!("the macro already has a parameter `{name}`")));
        }
        let mut parameter = MacroParameter { name: name.into(), span, ..MacroParameter::default() };
        if statement.cursor.eat(TokenKind::Colon) {
            match statement.cursor.identifier() {
                Some("req") => parameter.required = true,
                Some("vararg") => parameter.vararg = true,
                _ => return Err(statement.expected("`req` or `vararg`")),
            }
            statement.cursor.advance();
        }
        if statement.cursor.eat(TokenKind::Equal) {
            let default = Arguments::read_plain(&mut statement.cursor);
            check_argument(&default, &[], statement)?;
            default.write_value(&mut parameter.default);
        }
        list.push(parameter);
        statement.cursor.eat(TokenKind::Comma);
    }
    Ok(())
}

impl Pass<'_> {
    pub(super) fn define_macro(&mut self, statement: &mut Statement) -> DirectiveResult {
        let origin = statement.origin;
        let nesting = |directive: Directive| {
            i32::from(directive == Directive::Macro) - i32::from(directive == Directive::EndMacro)
        };
        let Some(body) = self.read_body(origin, ".endm", nesting) else { return Ok(()) };
        let (written, span) = statement.symbol()?;
        let name = self.caches.interner.name(written);
        let mut list = Vec::new();
        let header = parameters(statement, &mut list);
        let earlier = self.state.macros.slot(name).as_ref().map(|earlier| (earlier.index, earlier.is_doubtful));
        if let Some((index, false)) = earlier {
            let message = format!("the macro `{written}` is already defined; `.purgem {written}` would remove it");
            let first = self.output.macros[index as usize].origin.whole();
            self.report(
                Finding::new(codes::REDEFINITION, origin.at(span), message).related(first, "first defined here"),
            );
            return Ok(());
        }
        let index = self.output.macros.len() as u32;
        let lines = body.first_line..body.first_line + body.lines.len() as u32;
        let parameters: Arc<[MacroParameter]> = list.as_slice().into();
        self.output.macros.push(Macro { name, origin, parameters: list, body: lines });
        // A definition holds far more memory than a line does.
        self.state.inputs.charge_lines(8);
        let template = Template {
            index,
            parameters,
            body,
            calls: 0,
            is_doubtful: self.state.conditions.doubt > 0,
            is_broken: header.is_err(),
        };
        *self.state.macros.slot(name) = Some(Box::new(template));
        self.note_macro_change(name);
        header
    }

    pub(super) fn purge_macro(&mut self, statement: &mut Statement) -> DirectiveResult {
        let (written, span) = statement.symbol()?;
        let name = self.caches.interner.name(written);
        match self.state.macros.slot(name) {
            Some(template) if self.state.conditions.doubt > 0 => template.is_doubtful = true,
            slot @ Some(_) => *slot = None,
            None if self.state.has_unseen_macros => {}
            None => return Err(DirectiveError::invalid(span, format!("there is no macro `{written}` to remove"))),
        }
        self.note_macro_change(name);
        statement.end()
    }

    fn note_macro_change(&mut self, name: NameId) {
        self.output.checkpoints.macro_changes.push((name, self.state.macros.slot(name).as_deref().cloned()));
    }

    pub(super) fn call_macro(&mut self, name: NameId, statement: &mut Statement) -> DirectiveResult {
        let Some(template) = self.state.macros.slot(name) else { return Ok(()) };
        let Template { index, calls, is_doubtful, is_broken, .. } = **template;
        let (parameters, body) = (template.parameters.clone(), template.body.clone());
        template.calls += 1;
        let kind = FrameKind::Macro(index);
        // Under an undecided condition, the test that would end a macro's recursion may be undecided too.
        if self.state.conditions.doubt > 0 && self.state.inputs.stack.iter().any(|input| input.kind == kind) {
            return Ok(());
        }
        self.state.inputs.charge_lines(1 + parameters.len() as u64 / 8);
        let arguments = match self.bind_arguments(&parameters, statement) {
            Ok(arguments) if !is_broken => arguments,
            failed => {
                self.assume_unseen_definitions();
                self.gap(statement.origin);
                return if is_doubtful || is_broken { Ok(()) } else { failed.map(drop) };
            }
        };
        let has_unknown = arguments.has_unknown;
        let substitution = Substitution { own_calls_before: calls, ..self.substitution(parameters, arguments, 1) };
        self.state.macros.calls += 1;
        self.open(kind, body, Some(statement.origin), Some(substitution), is_doubtful || has_unknown);
        Ok(())
    }

    fn substitution(
        &mut self,
        parameters: Arc<[MacroParameter]>,
        arguments: ArgumentValues,
        rounds: u64,
    ) -> Substitution {
        if arguments.has_unknown {
            // Names may be pasted together from the unknown number.
            self.assume_unseen_definitions();
        }
        let is_alternate = self.state.macros.is_alternate;
        Substitution {
            bare_parameters: is_alternate && self.setup.bare_parameters && !parameters.is_empty(),
            parameters,
            values: arguments,
            rounds,
            round: 0,
            calls_before: Some(self.state.macros.calls),
            own_calls_before: 0,
            is_alternate,
        }
    }

    /// `.exitm`, or an `.endm` that is run. Like llvm-mc, it leaves a repeat if that is the innermost expansion.
    pub(super) fn exit_macro(&mut self, statement: &mut Statement) -> DirectiveResult {
        let Some(depth) = self.state.inputs.stack.iter().rposition(|input| input.kind != FrameKind::File) else {
            return Err(DirectiveError::new(
                codes::UNBALANCED_BLOCK,
                statement.head,
                format!("`{}` is not in a macro", statement.name()),
            ));
        };
        if !self.state.conditions.is_doubtful_since(self.state.inputs.stack[depth].outer_conditions) {
            self.unwind_to(depth);
        } else if !std::mem::replace(&mut self.state.inputs.stack[depth].is_doubtful, true) {
            self.state.conditions.doubt += 1;
        }
        statement.end()
    }

    pub(super) fn repeat(&mut self, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        let nesting = |directive: Directive| match directive {
            Directive::Repeat | Directive::ForEach | Directive::ForEachCharacter => 1,
            _ => -i32::from(directive == Directive::EndRepeat),
        };
        let Some(body) = self.read_body(statement.origin, ".endr", nesting) else { return Ok(()) };
        let header = if directive == Directive::Repeat {
            self.count_header(statement)
        } else {
            self.list_header(directive, statement)
        };
        let header = header.and_then(|(substitution, is_doubtful)| {
            let lines = substitution.rounds.saturating_mul(body.lines.len().max(1) as u64);
            if lines > self.state.inputs.lines_left() && lines > EXPANDED_LINES / 100 {
                let rounds = substitution.rounds;
                let message =
                    format!("{rounds} rounds of this block would take the file past {EXPANDED_LINES} expanded lines");
                return Err(DirectiveError::new(
                    codes::LIMIT_EXCEEDED,
                    statement.cursor.span_from(statement.head),
                    message,
                ));
            }
            Ok((substitution, is_doubtful))
        });
        match header {
            Ok((substitution, _)) if substitution.rounds == 0 || body.lines.is_empty() => {}
            Ok((substitution, is_doubtful)) => {
                let depth = self.state.inputs.stack.len();
                self.open(FrameKind::Repeat, body, Some(statement.origin), Some(substitution), is_doubtful);
                if let Some(input) = self.state.inputs.stack.get_mut(depth) {
                    input.lacks_only_count = is_doubtful && directive == Directive::Repeat;
                }
            }
            Err(error) => {
                self.assume_unseen_definitions();
                self.gap(statement.origin);
                return Err(error);
            }
        }
        Ok(())
    }

    /// Reads the count of a `.rept`. Also returns whether the number of rounds is unknown.
    fn count_header(&mut self, statement: &mut Statement) -> DirectiveResult<(Substitution, bool)> {
        let span = statement.rest();
        let count = self.number(statement)?;
        statement.end()?;
        let rounds = match count {
            Some(count @ ..0) => {
                return Err(DirectiveError::invalid(span, format!("a block cannot be repeated {count} times")));
            }
            Some(count) if self.state.conditions.doubt == 0 => count as u64,
            _ => u64::from(count != Some(0)),
        };
        let substitution = self.substitution(Arc::default(), ArgumentValues::default(), rounds);
        Ok((Substitution { calls_before: None, ..substitution }, count.is_none()))
    }

    fn list_header(
        &mut self,
        directive: Directive,
        statement: &mut Statement,
    ) -> DirectiveResult<(Substitution, bool)> {
        let (name, span) = statement.symbol()?;
        statement.comma()?;
        let list = statement.rest();
        let mut arguments = self.argument_list(statement)?;
        if directive == Directive::ForEachCharacter {
            let ([_], [_]) = (statement.cursor.rest(), &arguments.spans[..]) else {
                return Err(DirectiveError::invalid(list, "`.irpc` takes one word or string"));
            };
            let characters = arguments.text.char_indices();
            arguments.spans =
                characters.map(|(start, character)| Span::new(start, start + character.len_utf8())).collect();
        }
        let (rounds, has_unknown) = (arguments.spans.len() as u64, arguments.has_unknown);
        let parameter = MacroParameter { name: name.into(), span, ..MacroParameter::default() };
        Ok((self.substitution(Arc::new([parameter]), arguments, rounds), has_unknown))
    }
}
