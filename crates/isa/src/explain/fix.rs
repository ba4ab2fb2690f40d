//! Fixes. One is offered only after the changed line has been assembled.

use super::Explainer;
use crate::{Register, RegisterFile, assemble};
use amdgcn_syntax::{LexState, Scope, Span, TokenKind, Value, lex_line};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// The replacements, in the order of their spans, which do not overlap.
    pub edits: Vec<(Span, String)>,
    /// The fix keeps the line's meaning.
    pub preferred: bool,
}

/// Spans in a changed line mean nothing to the scope, so it is given one in the real line.
struct Relocated<'a>(&'a mut dyn Scope, Span);

impl Scope for Relocated<'_> {
    fn symbol(&mut self, name: &str, _span: Span) -> Value {
        self.0.symbol(name, self.1)
    }
}

impl Explainer<'_> {
    /// Whether the line assembles after these edits, or fails only further on than they reach.
    pub(super) fn is_mended_by(&mut self, edits: &[(Span, String)]) -> bool {
        let mut changed = String::new();
        let mut copied = self.mnemonic_span().start as usize;
        for (span, replacement) in edits {
            changed += self.text.get(copied..span.start as usize).unwrap_or("");
            changed += replacement;
            copied = span.end as usize;
        }
        let marked_after = (self.span.end as usize).saturating_sub(copied);
        let settled = changed.len() + marked_after;
        changed += self.text.get(copied..self.line_end().end as usize).unwrap_or("");
        let keeps_mnemonic = edits.first().is_some_and(|(span, _)| span.start > self.mnemonic_span().start);
        changed.lines().all(|line| {
            let mut tokens = Vec::new();
            lex_line(line, LexState::Code, &mut tokens);
            match assemble(line, &tokens, self.target, &mut Relocated(self.scope, self.span)) {
                Ok(instruction) => instruction.warning().is_none(),
                Err(problem) => keeps_mnemonic && !problem.span.is_empty() && problem.span.start as usize > settled,
            }
        })
    }

    /// Whether the line would use `vcc` without naming it, if it had this mnemonic.
    pub(super) fn would_imply_vcc(&mut self, mnemonic: &str) -> bool {
        let operands = self.text.get(self.mnemonic_span().end as usize..self.line_end().end as usize).unwrap_or("");
        let (line, mut tokens) = (format!("{mnemonic}{operands}"), Vec::new());
        lex_line(&line, LexState::Code, &mut tokens);
        let instruction = assemble(&line, &tokens, self.target, &mut Relocated(self.scope, self.span));
        instruction.is_ok_and(|instruction| instruction.form().leaves_out_vcc())
    }

    /// Says whether the fix works.
    pub(super) fn offer(&mut self, title: String, edits: Vec<(Span, String)>, preferred: bool) -> bool {
        let works = !edits.is_empty() && self.is_mended_by(&edits);
        if works && self.fixes.iter().all(|fix| fix.edits != edits) {
            self.fixes.push(Fix { title, edits, preferred });
        }
        works
    }

    pub(super) fn offer_at(&mut self, span: Span, replacement: &str, preferred: bool) -> bool {
        let title = format!("Replace {} with `{replacement}`", self.quote(span));
        self.offer(title, vec![(span, replacement.to_owned())], preferred)
    }

    pub(super) fn offer_instead(&mut self, replacement: &str, preferred: bool) -> bool {
        self.offer_at(self.span, replacement, preferred)
    }

    /// The span with the separator before it.
    pub(super) fn with_separator(&self, span: Span) -> Span {
        let mut before = self.tokens.iter().rev().filter(|token| token.span.end <= span.start);
        let kept = before.find(|token| token.kind != TokenKind::Comma);
        Span { start: kept.map_or(span.start, |token| token.span.end), end: span.end }
    }

    pub(super) fn offer_removal(&mut self, preferred: bool) -> bool {
        self.offer(format!("Remove {}", self.found()), vec![(self.with_separator(self.span), String::new())], preferred)
    }

    /// Adds a modifier at the last place that takes it.
    pub(super) fn offer_addition(&mut self, modifier: &str, preferred: bool) -> bool {
        let tokens = self.tokens;
        let gaps = tokens
            .windows(2)
            .rev()
            .filter(|pair| pair[0].span.end < pair[1].span.start && pair[0].kind != TokenKind::Comma);
        let mut ends = std::iter::once(self.line_end().end).chain(gaps.map(|pair| pair[0].span.end).take(12));
        // The whole line must pass, since the problem may have been marked before the place of the addition.
        let whole_line = self.line_end();
        let marked = std::mem::replace(&mut self.span, whole_line);
        let added = ends.any(|end| {
            self.offer(format!("Add `{modifier}`"), vec![(Span { start: end, end }, format!(" {modifier}"))], preferred)
        });
        self.span = marked;
        added
    }

    /// Keeps a symbolic first index, as in `v[base:base+2]`.
    pub(super) fn offer_resize(&mut self, register: Register, count: u8) -> bool {
        let written = self.marked();
        let Some(prefix) = register.file.prefix() else {
            let is_pair = matches!(register.file, RegisterFile::Vcc | RegisterFile::Exec);
            return is_pair && self.offer_instead(&Register { first: 0, count, ..register }.to_string(), false);
        };
        let index =
            written.split_once('[').and_then(|(_, rest)| Some(rest[..rest.rfind(']')?].split(':').next()?.trim()));
        let resized = match index.filter(|index| index.parse::<u16>().is_err() && written.starts_with(prefix)) {
            Some(index) if count == 1 => format!("{prefix}[{index}]"),
            Some(index) if index.contains(['=', '<', '>']) => format!("{prefix}[{index}:({index})+{}]", count - 1),
            Some(index) => format!("{prefix}[{index}:{index}+{}]", count - 1),
            None => Register { count, ..register }.to_string(),
        };
        !written.starts_with(['-', '|']) && !written.contains('(') && self.offer_instead(&resized, false)
    }
}
