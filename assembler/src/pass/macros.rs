//! `.macro`, `.rept`, `.irp` and `.irpc`.

use std::sync::Arc;

use amdgcn_syntax::{Arguments, MacroParameter, Span, TokenKind};

use super::Pass;
use super::arguments::check_argument;
use super::input::Body;
use super::statement::{Fault, Outcome, Statement};
use super::substitution::{ArgumentValues, Substitution};
use crate::directive::Directive;
use crate::finding::Finding;
use crate::limits::{EXPANDED_LINES, PARAMETERS};
use crate::{FrameKind, Macro, NameId, codes};

struct Template {
    /// An index into the record's macros.
    index: u32,
    parameters: Arc<[MacroParameter]>,
    body: Body,
    calls: u32,
    /// It may not be the definition that counts, so calls are run in doubt.
    is_doubtful: bool,
    /// Its parameters have an error, so calls are not run at all.
    is_broken: bool,
}

#[derive(Default)]
pub(super) struct Macros {
    by_name: Vec<Option<Box<Template>>>,
    calls: u32,
    /// `.altmacro` is on.
    pub(super) is_alternate: bool,
}

impl Macros {
    #[inline]
    pub(super) fn is_defined(&self, name: NameId) -> bool {
        self.by_name.get(name.0 as usize).is_some_and(Option::is_some)
    }

    fn slot(&mut self, name: NameId) -> &mut Option<Box<Template>> {
        let index = name.0 as usize;
        if self.by_name.len() <= index {
            self.by_name.resize_with(index + 1, || None);
        }
        &mut self.by_name[index]
    }
}

fn parameters(statement: &mut Statement, list: &mut Vec<MacroParameter>) -> Outcome {
    statement.cursor.eat(TokenKind::Comma);
    while !statement.cursor.at_end() {
        let (name, span) = statement.symbol()?;
        if list.len() == PARAMETERS {
            return Err(Fault::new(
                codes::LIMIT_EXCEEDED,
                span,
                format!("a macro has at most {PARAMETERS} parameters"),
            ));
        } else if let Some(last) = list.last().filter(|last| last.vararg) {
            return Err(Fault::invalid(
                span,
                format!("`{}` is a `:vararg` parameter, so it must be the last", last.name),
            ));
        } else if list.iter().any(|other| other.name == name) {
            return Err(Fault::invalid(span, format!("the macro already has a parameter `{name}`")));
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
    pub(super) fn define_macro(&mut self, statement: &mut Statement) -> Outcome {
        let origin = statement.origin;
        let nesting = |directive: Directive| {
            i32::from(directive == Directive::Macro) - i32::from(directive == Directive::EndMacro)
        };
        let Some(body) = self.read_body(origin, ".endm", nesting) else { return Ok(()) };
        let (written, span) = statement.symbol()?;
        let name = self.interner.name(written);
        let mut list = Vec::new();
        let header = parameters(statement, &mut list);
        let earlier = self.macros.slot(name).as_ref().map(|earlier| (earlier.index, earlier.is_doubtful));
        if let Some((index, false)) = earlier {
            let message = format!("the macro `{written}` is already defined; `.purgem {written}` would remove it");
            let first = self.record.macros[index as usize].origin.whole();
            self.report(
                Finding::new(codes::REDEFINITION, origin.at(span), message).related(first, "first defined here"),
            );
            return Ok(());
        }
        let index = self.record.macros.len() as u32;
        let lines = body.first_line..body.first_line + body.lines.len() as u32;
        let parameters: Arc<[MacroParameter]> = list.as_slice().into();
        self.record.macros.push(Macro { name, origin, parameters: list, body: lines });
        // A definition holds far more memory than a line does.
        self.inputs.charge_lines(8);
        let template =
            Template { index, parameters, body, calls: 0, is_doubtful: self.doubt > 0, is_broken: header.is_err() };
        *self.macros.slot(name) = Some(Box::new(template));
        header
    }

    pub(super) fn purge_macro(&mut self, statement: &mut Statement) -> Outcome {
        let (written, span) = statement.symbol()?;
        match self.macros.slot(self.interner.name(written)) {
            Some(template) if self.doubt > 0 => template.is_doubtful = true,
            slot @ Some(_) => *slot = None,
            None if self.has_unseen_macros => {}
            None => return Err(Fault::invalid(span, format!("there is no macro `{written}` to remove"))),
        }
        statement.end()
    }

    pub(super) fn call_macro(&mut self, name: NameId, statement: &mut Statement) -> Outcome {
        let Some(template) = self.macros.slot(name) else { return Ok(()) };
        let Template { index, calls, is_doubtful, is_broken, .. } = **template;
        let (parameters, body) = (template.parameters.clone(), template.body.clone());
        template.calls += 1;
        let kind = FrameKind::Macro(index);
        // In doubt, the test that would end a recursion is not known either.
        if self.doubt > 0 && self.inputs.stack.iter().any(|input| input.kind == kind) {
            return Ok(());
        }
        self.inputs.charge_lines(1 + parameters.len() as u64 / 8);
        let arguments = match self.bind_arguments(&parameters, statement) {
            Ok(arguments) if !is_broken => arguments,
            failed => {
                self.lose_sight_of_names();
                self.gap(statement.origin);
                return if is_doubtful || is_broken { Ok(()) } else { failed.map(drop) };
            }
        };
        let has_unknown = arguments.has_unknown;
        let substitution = Substitution { own_calls_before: calls, ..self.substitution(parameters, arguments, 1) };
        self.macros.calls += 1;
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
            self.lose_sight_of_names();
        }
        let is_alternate = self.macros.is_alternate;
        Substitution {
            bare_parameters: is_alternate && self.setup.bare_parameters && !parameters.is_empty(),
            parameters,
            values: arguments,
            rounds,
            round: 0,
            calls_before: Some(self.macros.calls),
            own_calls_before: 0,
            is_alternate,
        }
    }

    /// `.exitm`, or an `.endm` that is run. Like llvm-mc, it leaves a repeat if that is the innermost expansion.
    pub(super) fn exit_macro(&mut self, statement: &mut Statement) -> Outcome {
        let Some(depth) = self.inputs.stack.iter().rposition(|input| input.kind != FrameKind::File) else {
            return Err(Fault::new(
                codes::UNBALANCED_BLOCK,
                statement.head,
                format!("`{}` is not in a macro", statement.name()),
            ));
        };
        if !self.is_doubtful_since(self.inputs.stack[depth].outer_conditions) {
            self.unwind_to(depth);
        } else if !std::mem::replace(&mut self.inputs.stack[depth].is_doubtful, true) {
            self.doubt += 1;
        }
        Ok(())
    }

    pub(super) fn repeat(&mut self, directive: Directive, statement: &mut Statement) -> Outcome {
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
            if lines > self.inputs.lines_left() && lines > EXPANDED_LINES / 100 {
                let rounds = substitution.rounds;
                let message =
                    format!("{rounds} rounds of this block would take the file past {EXPANDED_LINES} expanded lines");
                return Err(Fault::new(codes::LIMIT_EXCEEDED, statement.cursor.span_from(statement.head), message));
            }
            Ok((substitution, is_doubtful))
        });
        match header {
            Ok((substitution, _)) if substitution.rounds == 0 || body.lines.is_empty() => {}
            Ok((substitution, is_doubtful)) => {
                let depth = self.inputs.stack.len();
                self.open(FrameKind::Repeat, body, Some(statement.origin), Some(substitution), is_doubtful);
                if let Some(input) = self.inputs.stack.get_mut(depth) {
                    input.lacks_only_count = is_doubtful && directive == Directive::Repeat;
                }
            }
            Err(fault) => {
                self.lose_sight_of_names();
                self.gap(statement.origin);
                return Err(fault);
            }
        }
        Ok(())
    }

    /// Also says whether the rounds are in doubt.
    fn count_header(&mut self, statement: &mut Statement) -> Outcome<(Substitution, bool)> {
        let span = statement.rest();
        let count = self.number(statement)?;
        statement.end()?;
        let rounds = match count {
            Some(count @ ..0) => return Err(Fault::invalid(span, format!("a block cannot be repeated {count} times"))),
            Some(count) if self.doubt == 0 => count as u64,
            _ => u64::from(count != Some(0)),
        };
        let substitution = self.substitution(Arc::default(), ArgumentValues::default(), rounds);
        Ok((Substitution { calls_before: None, ..substitution }, count.is_none()))
    }

    fn list_header(&mut self, directive: Directive, statement: &mut Statement) -> Outcome<(Substitution, bool)> {
        let (name, span) = statement.symbol()?;
        statement.comma()?;
        let list = statement.rest();
        let mut arguments = self.argument_list(statement)?;
        if directive == Directive::ForEachCharacter {
            let ([_], [_]) = (statement.cursor.rest(), &arguments.spans[..]) else {
                return Err(Fault::invalid(list, "`.irpc` takes one word or string"));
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
