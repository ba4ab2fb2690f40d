//! The values of a macro call's arguments, and what is wrong with a call that does not fit.

use amdgcn_syntax::{Argument, ArgumentError, Arguments, MacroParameter, Span};

use super::context::Pass;
use super::state::ArgumentValues;
use super::statement::{DirectiveError, DirectiveResult, Statement};
use crate::codes;

/// Fails if the argument has an error.
pub(super) fn check_argument(argument: &Argument, parameters: &[MacroParameter], call: &Statement) -> DirectiveResult {
    let Some(error) = argument.error else { return Ok(()) };
    let (name, first) = (call.name(), argument.keyword.unwrap_or(argument.span));
    let signature = parameters.iter().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>().join(", ");
    // An argument that is missing after the last comma has no text to mark.
    let is_after_last_comma = first.start as usize == call.text.len();
    let rest = Span::new(first.start as usize - usize::from(is_after_last_comma), call.text.len());
    let (span, message) = match error {
        ArgumentError::Surplus => {
            let takes = match parameters.len() {
                0 => "no argument".into(),
                1 => format!("1 argument ({signature})"),
                count => format!("{count} arguments ({signature})"),
            };
            let surplus = if is_after_last_comma { "this comma starts" } else { "this is" };
            (rest, format!("the macro `{name}` takes {takes}, and {surplus} one more"))
        }
        ArgumentError::UnknownKeyword => {
            let known = if parameters.is_empty() { "none" } else { &signature };
            (first, format!("`{name}` has no parameter `{}`; it has {known}", first.text(call.text)))
        }
        ArgumentError::MissingKeyword => (
            if is_after_last_comma { rest } else { first },
            "after a `name=value` argument, every argument needs its name".into(),
        ),
        ArgumentError::StrayEqual(span) => {
            (span, "a `=` in an argument must follow a parameter's name; else quote the argument".into())
        }
        ArgumentError::UnclosedParenthesis => (argument.span, "a `(` in this argument has no `)`".into()),
    };
    Err(DirectiveError::new(codes::MACRO_ARGUMENTS, span, message))
}

impl Pass<'_> {
    /// Adds the argument's value to the text of `values`, and returns where.
    fn write_value(
        &mut self,
        argument: &Argument,
        call: &Statement,
        values: &mut ArgumentValues,
    ) -> DirectiveResult<Span> {
        let start = values.text.len();
        if let Some(cursor) = argument.expression() {
            let number = self.number(&mut Statement { cursor, ..*call })?;
            values.has_unknown |= number.is_none();
            values.text += &number.unwrap_or(0).to_string();
        } else {
            argument.write_value(&mut values.text);
        }
        Ok(Span::new(start, values.text.len()))
    }

    /// The values of an `.irp`. Those that are left out at the end do not count.
    pub(super) fn argument_list(&mut self, statement: &Statement) -> DirectiveResult<ArgumentValues> {
        let (mut values, mut given) = (ArgumentValues::default(), 0);
        for argument in Arguments::new(statement.cursor, &[], self.state.macros.is_alternate) {
            check_argument(&argument, &[], statement)?;
            let span = self.write_value(&argument, statement, &mut values)?;
            values.spans.push(span);
            given = if argument.is_omitted() { given } else { values.spans.len() };
        }
        values.spans.truncate(given);
        Ok(values)
    }

    pub(super) fn bind_arguments(
        &mut self,
        parameters: &[MacroParameter],
        call: &Statement,
    ) -> DirectiveResult<ArgumentValues> {
        let mut values = ArgumentValues { text: String::with_capacity(call.text.len()), ..ArgumentValues::default() };
        let mut given = vec![None; parameters.len()];
        for mut argument in Arguments::new(call.cursor, parameters, self.state.macros.is_alternate) {
            if parameters.is_empty() && !argument.is_omitted() {
                argument.error = Some(ArgumentError::Surplus);
            }
            check_argument(&argument, parameters, call)?;
            if let Some(index) = argument.parameter.filter(|_| !argument.is_omitted()) {
                given[index] = Some(self.write_value(&argument, call, &mut values)?);
            }
        }
        for (parameter, span) in parameters.iter().zip(given) {
            let start = values.text.len();
            match span {
                Some(_) => {}
                None if parameter.required => {
                    let message = format!("the macro `{}` needs a value for `{}`", call.name(), parameter.name);
                    return Err(DirectiveError::new(codes::MACRO_ARGUMENTS, call.head, message));
                }
                None => values.text += &parameter.default,
            }
            values.spans.push(span.unwrap_or(Span::new(start, values.text.len())));
        }
        Ok(values)
    }
}
