//! Assembles the line with a candidate in place, so that completion obeys the same rules as the assembler.

use super::Site;
use super::partial::{Lenient, item_end};
use crate::problem::{Miss, ProblemKind};
use crate::violation::Violation;
use crate::{Problem, Target, assemble};
use amdgcn_syntax::{LexState, Span, lex_line};

pub(super) struct Trial<'a, 'scope> {
    head: &'a str,
    tail: &'a str,
    target: &'a Target,
    scope: &'a mut Lenient<'scope>,
    /// What is wrong with the line whatever the candidate.
    fault: Option<ProblemKind>,
}

impl<'scope> Site<'scope> {
    /// For the item that starts with the token at `start`. `neutral` is a text for that place that breaks no rule.
    pub(super) fn trial(&mut self, start: usize, neutral: &str) -> Trial<'_, 'scope> {
        let from = self.before.get(start).map_or(self.word.start, |token| token.span.start);
        let end = item_end(self.tokens, start, self.word.end.saturating_sub(1).max(from.saturating_sub(1)));
        let last = self.tokens[self.tokens.len() - 1].span;
        let head = Span { start: self.tokens[0].span.start, end: from }.text(self.text);
        let tail = self.tokens.get(end).map_or("", |token| token.span.to(last).text(self.text));
        let mut trial = Trial { head, tail, target: self.target, scope: &mut self.scope, fault: None };
        trial.fault = trial.problem(neutral).map(|problem| problem.kind);
        trial
    }
}

impl Trial<'_, '_> {
    fn problem(&mut self, candidate: &str) -> Option<Problem> {
        let text = format!("{}{candidate} {}", self.head, self.tail);
        let mut tokens = Vec::new();
        lex_line(&text, LexState::Code, &mut tokens);
        assemble(&text, &tokens, self.target, self.scope)
            .map_or_else(Some, |instruction| instruction.warning().cloned())
    }

    /// `can_follow` names the broken rules that the writer can still meet with what comes next.
    pub(super) fn accepts(&mut self, candidate: &str, can_follow: impl Fn(&Violation) -> bool) -> bool {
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
