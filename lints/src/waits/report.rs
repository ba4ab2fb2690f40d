//! Puts what the wait checker found into words.

use amdgcn_assembler::Program;
use amdgcn_assembler::finding::{Change, Finding, Remedy};
use amdgcn_flow::Graph;
use amdgcn_isa::semantics::class::FLAT;
use amdgcn_isa::semantics::{Counter, Order};

use super::{Checker, MissingWait, RedundantWait};
use crate::{Listing, MISSING_WAIT, REDUNDANT_WAIT};

impl MissingWait {
    pub(crate) fn finding(&self, listing: &Listing) -> Finding {
        let (registers, cause) = (self.registers, self.cause.step as usize);
        let operation = listing.mnemonic(cause);
        let sending = self.cause.queue.order == Order::Sending;
        let usage = if self.access.reads && !sending { "read" } else { "overwritten" };
        let activity = if sending { "reading" } else { "loading" };
        let lines = self.remedy.instructions(listing.program.target());
        let remedy = lines.join("` and `");
        let reason = match self.cause.queue.order {
            Order::Unordered if listing.summary(cause).is(FLAT) => ", since flat loads return in any order",
            Order::Unordered => ", since scalar loads return in any order",
            _ => "",
        };
        let message = format!(
            "`{registers}` is {usage} while `{operation}` may still be {activity} it: wait with `{remedy}`{reason}"
        );
        let note = match self.cause.younger {
            0 => format!("`{registers}` is in flight from here"),
            younger => format!("`{registers}` is in flight from here, with {younger} more on its counter behind it"),
        };
        let site = listing.site(self.step, Some(self.access));
        let mut finding = Finding::new(MISSING_WAIT, site, message).related(listing.site(cause, None), note);
        if listing.starts_statement(self.step) {
            let changes = lines.into_iter().map(|line| Change::InsertBefore(site.origin, line)).collect();
            finding.remedies.push(Remedy { title: format!("Insert `{remedy}`"), preferred: true, changes });
        }
        finding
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

/// A memory operation, and a counter that it has raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    /// An index into [`Program::items`].
    pub item: u32,
    pub counter: &'static str,
}

/// The operations that may be in flight at a wait, in the order of the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WaitEffect {
    /// Those that are sure to have finished after it.
    pub retired: Vec<Operation>,
    pub in_flight: Vec<Operation>,
}

/// `None` unless the item waits on a memory counter.
pub fn wait_effect(program: &Program, graph: &Graph, item: u32) -> Option<WaitEffect> {
    let position = graph.position_of(program, item)?;
    if graph.summary_at(position).waits.limits().all(|(counter, _)| counter.is_dependency()) {
        return None;
    }
    let machine = &graph.summaries.machine;
    let function = graph.function(program, position.function);
    let [mut before, after] = Checker::new(&function, machine).around(position.step);
    before.retain(|operation| !after.contains(operation));
    let describe = |(step, counter): (usize, Counter)| Operation {
        item: function.item_index(step),
        counter: counter.name(&machine.target),
    };
    Some(WaitEffect {
        retired: before.into_iter().map(describe).collect(),
        in_flight: after.into_iter().map(describe).collect(),
    })
}
