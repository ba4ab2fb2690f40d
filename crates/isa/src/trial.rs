//! Assembles the line with a candidate in place, so that completion obeys the same rules as the assembler.

use crate::partial::Lenient;
use crate::problem::{Miss, ProblemKind};
use crate::violation::Violation;
use crate::{Problem, Target, assemble};
use amdgcn_syntax::{LexState, lex_line};

pub struct Trial<'a, 'scope> {
    head: &'a str,
    tail: &'a str,
    target: &'a Target,
    scope: &'a mut Lenient<'scope>,
    /// What is wrong with the line whatever the candidate.
    fault: Option<ProblemKind>,
}

impl<'a, 'scope> Trial<'a, 'scope> {
    /// Candidates go between `head` and `tail`. `neutral` is a text for that place that breaks no rule.
    pub fn new(
        (head, tail): (&'a str, &'a str),
        neutral: &str,
        target: &'a Target,
        scope: &'a mut Lenient<'scope>,
    ) -> Trial<'a, 'scope> {
        let mut trial = Trial { head, tail, target, scope, fault: None };
        trial.fault = trial.problem(neutral).map(|problem| problem.kind);
        trial
    }

    fn problem(&mut self, candidate: &str) -> Option<Problem> {
        let text = format!("{}{candidate} {}", self.head, self.tail);
        let mut tokens = Vec::new();
        lex_line(&text, LexState::Code, &mut tokens);
        assemble(&text, &tokens, self.target, self.scope)
            .map_or_else(Some, |instruction| instruction.warning().cloned())
    }

    /// `can_follow` names the broken rules that the writer can still meet with what comes next.
    pub fn accepts(&mut self, candidate: &str, can_follow: impl Fn(&Violation) -> bool) -> bool {
        let Some(problem) = self.problem(candidate) else { return true };
        let place = self.head.len()..self.head.len() + candidate.len();
        match &problem.kind {
            ProblemKind::Rule { violation: violation @ Violation::BypassScope { .. }, .. } => can_follow(violation),
            kind if Some(kind) == self.fault.as_ref() => true,
            ProblemKind::Rule { violation, .. } => can_follow(violation),
            ProblemKind::Mismatch { miss: Miss::Absent, .. } => true,
            // On a line that fits no form anyway, the nearest form is only a guess.
            ProblemKind::Mismatch { .. } => !matches!(self.fault, None | Some(ProblemKind::Rule { .. })),
            _ => !place.contains(&(problem.span.start as usize)),
        }
    }
}
