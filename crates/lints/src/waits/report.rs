//! Puts what the wait checker found into words.

use amdgcn_assembler::finding::{Finding, Site};
use amdgcn_assembler::wording::count;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_isa::semantics::class::FLAT;
use amdgcn_isa::semantics::{Counter, Order};

use super::MissingWait;
use super::conflicts::Path;
use super::redundant::RedundantWait;
use crate::insertion::insertion;
use crate::{Listing, MISSING_WAIT, REDUNDANT_WAIT, wording};

/// Of the other uses that lack the same wait, only the first are listed.
const MOST_LISTED: usize = 16;
/// A register is read or written within a few cycles, so after this many instructions a wait for that is a formality.
const FAR_DEPENDENCY: usize = 16;

const BEFORE_DISTANCE: &str = ". It is ";

/// How many instructions back the message of a missing wait puts its operation. A diagnostic has no field for that.
pub fn distance_in(message: &str) -> Option<usize> {
    message.split_once(BEFORE_DISTANCE)?.1.split(' ').next()?.parse().ok()
}

impl MissingWait {
    pub(crate) fn finding(&self, listing: &Listing) -> Finding {
        // A comment that silences this line does not silence the others that it stands for.
        let mut places = [self].into_iter().chain(&self.others).chain(&self.copies);
        let shown = places.find(|wait| !listing.program.is_allowed(listing.item(wait.step).origin, MISSING_WAIT));
        shown.unwrap_or(self).finding_across(listing, listing)
    }

    /// `start` is the function that holds the operation, which a call or a return may lie after.
    pub(crate) fn finding_across(&self, start: &Listing, listing: &Listing) -> Finding {
        let cause = self.cause.operation as usize;
        let operation = start.mnemonic(cause);
        let target = listing.program.target();
        let remedy = self.remedy.instructions(target).join("` and `");
        let reason = match (self.cause.queue.counter, self.cause.queue.order) {
            (Counter::Translation, _) => ", since a page fault would run it again",
            (counter, _) if counter.is_dependency() => ", since in expert scheduling mode the hardware does not",
            (_, Order::Unordered) if start.summary(cause).is(FLAT) => ", since flat loads return in any order",
            (_, Order::Unordered) => ", since scalar loads return in any order",
            _ => "",
        };
        let (fault, subject) = match self.clash {
            Some((access, registers)) => {
                let usage = if access.reads && !self.cause.holds_sources() { "read" } else { "overwritten" };
                let activity = match self.cause.queue.counter {
                    Counter::Translation => "need",
                    Counter::ValuResults => "be writing",
                    _ if self.cause.holds_sources() => "be reading",
                    _ => "be loading",
                };
                (
                    format!("`{registers}` is {usage} while `{operation}` may still {activity} it"),
                    format!("`{registers}`"),
                )
            }
            None => (format!("this frees scratch memory too, which `{operation}` may still be writing"), "It".into()),
        };
        let mut message = format!("{fault}: wait with `{remedy}`{reason}");
        if let Some(distance) = self.distance {
            message += &format!("{BEFORE_DISTANCE}{} back", count(distance, "instruction"));
        }
        if !self.others.is_empty() {
            message += &format!(". The same wait mends {} below", count(self.others.len(), "more use"));
        }
        if !self.copies.is_empty() {
            message += &format!(". This function has {} more like it", self.copies.len());
        }
        let is_far = self.remedy.limits().all(|(counter, _)| counter.is_dependency())
            && self.distance.is_none_or(|distance| distance >= FAR_DEPENDENCY);
        if is_far {
            message += ". Kernels that AMD ships do without the wait at such a distance";
        }
        let mut is_doubtful = is_far;
        match &self.path {
            Path::Straight => {}
            Path::Witnessed(witness) => {
                message += &wording::remarks_on(witness, listing);
                is_doubtful |= witness.atomic.is_some();
            }
            Path::Undecided => {
                message += ". The function is too long to tell whether any wave takes that path";
                is_doubtful = true;
            }
        }
        let note = match self.cause.younger {
            0 => format!("{subject} is in flight from here"),
            younger => format!("{subject} is in flight from here, with {younger} more on its counter behind it"),
        };
        let code = if is_doubtful { FindingCode { severity: Severity::Hint, ..MISSING_WAIT } } else { MISSING_WAIT };
        let mut finding = Finding::new(code, self.site(listing), message).related(start.site(cause, None), &note);
        if let Path::Witnessed(witness) = &self.path {
            finding.path =
                [(start.site(cause, None), note)].into_iter().chain(wording::branches_of(witness, listing)).collect();
        }
        for other in self.others.iter().chain(&self.copies).take(MOST_LISTED) {
            finding = finding.related(other.site(listing), "this lacks the same wait");
        }
        let waits = [self].into_iter().chain(&self.copies);
        finding.remedies.extend(insertion(listing, waits.map(|wait| (wait.step, wait.remedy.instructions(target)))));
        finding
    }

    fn site(&self, listing: &Listing) -> Site {
        listing.site(self.step, self.clash.map(|(access, _)| access))
    }
}

impl RedundantWait {
    pub(crate) fn finding(&self, listing: &Listing) -> Finding {
        let target = listing.program.target();
        let levels = self.ceiling.limits().map(|(counter, level)| match level {
            0 => format!("`{}` is already 0", counter.name(target)),
            _ => format!("`{}` is at most {level}", counter.name(target)),
        });
        let reason = match levels.collect::<Vec<_>>().join(" and ") {
            none if none.is_empty() => "no counter can be higher than its counts".into(),
            levels => levels,
        };
        Finding::new(REDUNDANT_WAIT, listing.site(self.step, None), format!("this wait never blocks: {reason}"))
    }
}
