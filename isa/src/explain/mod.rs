//! Turns a problem into words and fixes.

use crate::{Problem, Target};
use amdgcn_syntax::{Scope, Span, Token};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Code {
    pub name: &'static str,
    pub summary: &'static str,
    pub documentation: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    pub code: &'static Code,
    pub span: Span,
    pub message: String,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<(Span, String)>,
    /// It keeps the meaning.
    pub preferred: bool,
}

static INVALID: Code = Code {
    name: "invalid-instruction",
    summary: "The instruction does not assemble.",
    documentation: "llvm-mc refuses this line.",
};
static TRUNCATED: Code = Code {
    name: "value-truncated",
    summary: "A value loses bits.",
    documentation: "llvm-mc drops the bits that do not fit.",
};

pub fn codes() -> &'static [&'static Code] {
    static CODES: [&Code; 2] = [&INVALID, &TRUNCATED];
    &CODES
}

/// Slow: call it only for problems that are shown.
pub fn explain(
    problem: &Problem,
    _text: &str,
    _tokens: &[Token],
    _target: &Target,
    _scope: &mut dyn Scope,
) -> Explanation {
    let code =
        if matches!(problem.kind, crate::problem::ProblemKind::Truncated { .. }) { &TRUNCATED } else { &INVALID };
    Explanation { code, span: problem.span, message: format!("{:?}", problem.kind), fixes: Vec::new() }
}
