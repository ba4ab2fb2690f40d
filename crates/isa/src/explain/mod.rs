//! Turns a problem into words and fixes. A message names the operand, what was expected, what was found and why.

mod codes;
mod elsewhere;
mod finding_code;
mod fix;
mod image;
mod mnemonic;
mod modifier;
mod operand;
mod reading;
pub(crate) mod renames;
mod rule;
#[cfg(test)]
mod tests;
pub(crate) mod words;

use crate::problem::ProblemKind;
use crate::{Problem, Target};
use amdgcn_syntax::{Scope, Span, Token};
pub use codes::codes;
pub use finding_code::{FindingCode, Severity};
pub use fix::Fix;
pub(crate) use mnemonic::split_suffix;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    pub code: &'static FindingCode,
    pub span: Span,
    pub message: String,
    /// Each of these fixes has been tried on the line, and removes the problem.
    pub fixes: Vec<Fix>,
}

/// The line that a problem is in, and the fixes found for it so far.
struct Explainer<'a> {
    text: &'a str,
    tokens: &'a [Token],
    target: &'a Target,
    scope: &'a mut dyn Scope,
    /// What is marked; a handler may widen it.
    span: Span,
    fixes: Vec<Fix>,
}

/// A code and its message.
type Finding = (&'static FindingCode, String);

/// Tries other modes, targets and spellings, so call it only for problems that are shown.
pub fn explain(problem: &Problem, text: &str, tokens: &[Token], target: &Target, scope: &mut dyn Scope) -> Explanation {
    let mut explainer = Explainer { text, tokens, target, scope, span: problem.span, fixes: Vec::new() };
    let (code, message) = match &problem.kind {
        ProblemKind::UnknownMnemonic => explainer.unknown_mnemonic(),
        ProblemKind::NoForm(name) => explainer.no_form(*name),
        ProblemKind::Truncated { role, value, held } => explainer.truncated(*role, *value, *held),
        ProblemKind::RoundedLiteral { kept } => explainer.rounded(*kept),
        ProblemKind::ModifierNotOnTarget(modifier) => explainer.modifier_of_other_targets(modifier),
        ProblemKind::Mismatch { form, slot, miss } => {
            let finding = explainer.mismatch(*form, *slot, *miss);
            explainer.with_where_valid(finding)
        }
        ProblemKind::Rule { form, violation } => {
            let finding = explainer.violation(*form, violation);
            explainer.with_where_valid(finding)
        }
        unreadable => explainer.unreadable(unreadable),
    };
    // Editors show nothing for an empty range.
    let span = match tokens.iter().rfind(|token| token.span.end <= explainer.span.start) {
        Some(before) if explainer.span.is_empty() => before.span,
        _ => explainer.span,
    };
    Explanation { code, span, message, fixes: explainer.fixes }
}

impl<'a> Explainer<'a> {
    fn marked(&self) -> &'a str {
        self.span.text(self.text)
    }

    /// The marked text as code in a message.
    fn found(&self) -> String {
        self.quote(self.span)
    }

    fn quote(&self, span: Span) -> String {
        words::quoted(span.text(self.text))
    }

    fn mnemonic_span(&self) -> Span {
        self.tokens.first().map_or(Span::default(), |token| token.span)
    }

    fn mnemonic(&self) -> String {
        self.quote(self.mnemonic_span())
    }

    fn line_end(&self) -> Span {
        let end = self.tokens.last().map_or(0, |token| token.span.end);
        Span { start: end, end }
    }
}
