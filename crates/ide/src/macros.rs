//! Macros as the editor meets them: calls, bodies and parameters.

use std::ops::Range;

use amdgcn_assembler::directive::Directive;
use amdgcn_assembler::{FrameKind, Macro};
use amdgcn_syntax::{ArgumentForm, Arguments, MacroParameter, Span, TokenKind};

use super::View;
use super::line::{SourceLine, span_of};

impl<'a> View<'a> {
    pub(super) fn macros_named(self, name: &str) -> impl Iterator<Item = &'a Macro> + use<'a> {
        let indices = self.program.find_name(name).and_then(|name| self.macros_by_name().get(&name));
        indices.into_iter().flatten().map(move |&index| &self.program.macros()[index as usize])
    }

    /// The macro that the line calls, or would call if it were run.
    pub(super) fn called_macro(self, line: &SourceLine) -> Option<&'a Macro> {
        let mut candidates = self.macros_named(line.operation());
        let first = candidates.next()?;
        // The one macro of that name is the answer, unless it is defined more than once or has the name of an
        // instruction.
        if candidates.next().is_none() && amdgcn_isa::processors_with(line.operation()).is_empty() {
            return Some(first);
        }
        match self.expansion(line.number).map(|(_, frame)| frame.kind) {
            Some(FrameKind::Macro(index)) => Some(&self.program.macros()[index as usize]),
            _ => self.own_items(line.number).all(|item| self.item(item).instruction().is_none()).then_some(first),
        }
    }

    /// The line's arguments as the assembler would bind them to the parameters of `called`.
    pub(super) fn bound_arguments<'b>(self, line: &'b SourceLine, called: &'b Macro) -> Arguments<'b> {
        let is_alternate = self.program.is_alternate_at(self.file, line.number);
        Arguments::new(line.after_operation(), &called.parameters, is_alternate)
    }

    /// The values that a macro call passes; none on another line.
    pub(super) fn call_arguments(self, line: &SourceLine) -> Vec<Span> {
        let mut spans = Vec::new();
        for argument in self.called_macro(line).into_iter().flat_map(|called| self.bound_arguments(line, called)) {
            match argument.form {
                // A `:vararg` parameter passes several operands on.
                ArgumentForm::Rest => {
                    let operands = line.operands().into_iter().map(|tokens| span_of(&line.tokens[tokens]));
                    spans.extend(operands.filter(|span| span.start >= argument.span.start));
                }
                _ => spans.push(argument.span),
            }
        }
        spans.retain(|span| !span.is_empty());
        spans
    }

    /// The innermost macro, of those that were defined, with this line in its body.
    pub(super) fn enclosing_macro(self, line: u32) -> Option<(u32, &'a Macro)> {
        let is_around =
            |known: &Macro| known.body.contains(&line) && self.program.frame(known.origin.frame).file == self.file;
        (0..).zip(self.program.macros()).filter(|(_, known)| is_around(known)).min_by_key(|(_, known)| known.body.len())
    }

    /// The `.macro`, `.irp` and `.irpc` lines around a line, from the inside out, whether or not they are run.
    pub(super) fn headers_around(self, line: u32) -> impl Iterator<Item = SourceLine<'a>> {
        let mut depth = 0;
        (0..line.min(self.document().line_count())).rev().filter_map(move |number| {
            let (header, step) = self.nesting_step(number)?;
            depth -= step;
            let is_around = depth < 0;
            depth = depth.max(0);
            is_around.then_some(header)
        })
    }

    /// The lines between a header and the directive that closes it.
    pub(super) fn body_of(self, header: u32) -> Range<u32> {
        let mut depth = 0;
        let end = (header..self.document().line_count()).find(|&number| {
            depth += self.nesting_step(number).map_or(0, |(_, step)| step);
            depth <= 0
        });
        header + 1..end.unwrap_or(self.document().line_count())
    }

    fn nesting_step(self, number: u32) -> Option<(SourceLine<'a>, i32)> {
        use Directive::*;
        let start = self.document().line(number).trim_start_matches([' ', '\t', '\u{feff}']).as_bytes();
        let line = matches!(start, [b'.', second, ..] if b"meri".contains(&second.to_ascii_lowercase()))
            .then(|| self.line(number))?;
        match line.directive()? {
            Macro | Repeat | ForEach | ForEachCharacter => Some((line, 1)),
            EndMacro | EndRepeat => Some((line, -1)),
            _ => None,
        }
    }
}

/// The names that a `.macro`, `.irp` or `.irpc` line declares.
pub(super) fn declared_parameters(line: &SourceLine) -> Vec<Span> {
    let arguments = line.operands();
    let declaring = match line.directive() {
        Some(Directive::Macro) => arguments.get(1..),
        Some(Directive::ForEach | Directive::ForEachCharacter) => arguments.get(..1),
        _ => None,
    };
    let names = declaring
        .unwrap_or_default()
        .iter()
        .filter(|tokens| line.kind(tokens.start) == TokenKind::Identifier && !tokens.is_empty());
    names.map(|tokens| line.tokens[tokens.start].span).collect()
}

/// A parameter as its `.macro` line declares it.
pub(super) fn parameter_text(parameter: &MacroParameter) -> String {
    let qualifier = match parameter {
        MacroParameter { required: true, .. } => ":req",
        MacroParameter { vararg: true, .. } => ":vararg",
        _ => "",
    };
    let equals = if parameter.default.is_empty() { "" } else { "=" };
    format!("{}{qualifier}{equals}{}", parameter.name, parameter.default)
}
