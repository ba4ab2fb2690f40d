//! Waits. Where the new target counts otherwise, the new wait is at least as strict for the operations that the old one
//! was counting. A count above zero on a counter that gets split is kept, and the wait lint then finds what it misses.

use amdgcn_syntax::{Span, TokenKind};

use super::Porter;
use crate::Role;
use crate::semantics::class::WAIT;
use crate::semantics::{Counter, UNLIMITED, Waits};

impl Porter<'_> {
    pub(super) fn wait(&mut self) -> bool {
        let old = self.old.waits();
        let is_on_memory = old == Waits::IDLE || old.limits().all(|(counter, _)| !counter.is_dependency());
        let is_wait = self.old.classes().contains(WAIT) && is_on_memory && !self.old.mnemonic().contains("_depctr");
        let counts_alike = Counter::ALL
            .iter()
            .all(|counter| counter.is_on(self.from) == counter.is_on(self.to) || counter.is_dependency());
        let is_same = counts_alike && self.assemble_line(self.text).is_some_and(|new| new.waits() == old);
        if !is_wait || is_same || !self.old.waits_are_exact() || self.old.mnemonic() == "s_wait_alu" {
            return false;
        }
        let is_asynchronous = |(counter, _): &(Counter, u8)| matches!(counter, Counter::Async | Counter::Tensor);
        if old != Waits::IDLE && old.limits().any(|limit| is_asynchronous(&limit) && !limit.0.is_on(self.to)) {
            return false;
        }
        let counts = self.written_counts();
        let waits_for_all = [Counter::Load, Counter::Export, Counter::Ds].iter().all(|&counter| old[counter] == 0);
        let (mut kept, mut written, mut implied) = (Vec::new(), Waits::NONE, Waits::NONE);
        for (counter, limit) in old.limits().filter(|(counter, _)| counter.is_on(self.from) && !counter.is_dependency())
        {
            for (new, new_limit) in self.new_limits(counter, limit, waits_for_all) {
                let span = counts.iter().find(|(written, _)| *written == counter).map(|(_, span)| *span);
                match span.filter(|span| new_limit == limit && kept.iter().all(|(other, _)| other != span)) {
                    Some(span) => {
                        kept.push((span, new));
                        written.tighten(new, limit);
                    }
                    None => implied.tighten(new, new_limit),
                }
            }
        }
        if !kept.is_empty() && self.assemble_line(self.text).is_some_and(|new| new.waits() == written) {
            self.append(&String::from_iter(implied.instructions(self.to).iter().map(|line| format!("\n{line}"))));
            return true;
        }
        // The text of a count stays where it is, since it may be an expression or a macro's argument.
        kept.sort_by_key(|(span, _)| span.start);
        let (mut copied, mut between) = (0, String::new());
        for (span, counter) in kept {
            let mut one = Waits::NONE;
            one[counter] = 0;
            let line = one.instructions(self.to).concat();
            let (before, after) = line.rsplit_once('0').expect("it waits for 0");
            self.edit(Span { start: copied, end: span.start }, between + before);
            (copied, between) = (span.end, format!("{after}\n"));
        }
        let rest = between + &implied.instructions(self.to).join("\n");
        self.edit(Span::new(copied as usize, self.text.len()), rest.trim_end());
        true
    }

    /// The counters that take over from an old one, with their limits. The first is its namesake, if there is one.
    fn new_limits(&self, counter: Counter, limit: u8, waits_for_all: bool) -> Vec<(Counter, u8)> {
        let is_new = |other: Counter| other.is_on(self.to) && !other.is_on(self.from);
        let route = self.route;
        let limits = match counter {
            Counter::Load => {
                let parts = [
                    (Counter::Store, route.has_stores && limit == 0),
                    (Counter::Sample, route.has_samples),
                    (Counter::Bvh, route.has_rays),
                ];
                let parts = parts.into_iter().filter(|&(part, is_used)| is_new(part) && (is_used || waits_for_all));
                [counter].into_iter().chain(parts.map(|(part, _)| part)).map(|part| (part, limit)).collect()
            }
            // Scalar loads return in any order, so only a wait for 0 ever said anything about them.
            Counter::Ds if limit == 0 && is_new(Counter::Scalar) => vec![(counter, 0), (Counter::Scalar, 0)],
            _ if counter.is_on(self.to) => vec![(counter, limit)],
            Counter::Sample | Counter::Bvh if !Counter::Scalar.is_on(self.to) => vec![(Counter::Load, limit)],
            Counter::Store => vec![(Counter::Load, 0)],
            Counter::Scalar => vec![(Counter::Ds, 0)],
            _ => Vec::new(),
        };
        let fitted = |(counter, limit): (Counter, u8)| (counter, limit.min(counter.capacity(self.to) - 1));
        limits.into_iter().filter(|(_, limit)| *limit != UNLIMITED).map(fitted).collect()
    }

    /// The expression of each count that is written by itself, as against the bits of a number.
    fn written_counts(&self) -> Vec<(Counter, Span)> {
        let mut counts = Vec::new();
        for (index, pair) in self.tokens.windows(2).enumerate().filter(|(_, pair)| pair[1].kind == TokenKind::LeftParen)
        {
            let named = |counter: &Counter| counter.name(self.from) == pair[0].span.text(self.text);
            let mut depth = 0;
            let close = self.tokens[index + 1..].iter().find(|token| {
                depth += i32::from(token.kind == TokenKind::LeftParen) - i32::from(token.kind == TokenKind::RightParen);
                depth == 0
            });
            let span = close.map(|close| Span { start: pair[1].span.end, end: close.span.start });
            counts.extend(Counter::ALL.into_iter().find(named).zip(span));
        }
        let is_own = |counter: &Counter| self.old.mnemonic().split('_').skip(2).eq([counter.name(self.from)]);
        let operand = self.old.operand(Role::Simm16).map(|operand| operand.span);
        counts.extend(Counter::ALL.into_iter().find(is_own).zip(operand));
        counts
    }
}
