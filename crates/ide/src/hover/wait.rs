//! What a wait waits for.

use amdgcn_assembler::wording;
use amdgcn_lints::Operation;

use crate::{Page, View};

/// Of a longer list, the youngest operations are shown.
const MOST_LISTED: usize = 16;

impl View<'_> {
    /// Empty unless the item is a wait.
    pub(super) fn wait_page(self, item: u32) -> Page {
        let mut page = Page::default();
        if let Some(effect) = amdgcn_lints::wait_effect(self.program, self.analysis.graph(), item) {
            page.append(self.operations_page("Retires", &effect.retired, ""));
            page.append(self.operations_page("Leaves", &effect.in_flight, " in flight"));
        }
        page
    }

    fn operations_page(self, verb: &str, operations: &[Operation], state: &str) -> Page {
        let by_item: Vec<&[Operation]> = operations.chunk_by(|a, b| a.item == b.item).collect();
        if by_item.is_empty() {
            return Page::of(format!("{verb} nothing{state}."));
        }
        let row = |counters: &&[Operation]| {
            let origin = self.item(counters[0].item).origin;
            let place = self.describe_origin(self.program.anchor(origin, self.file).unwrap_or(origin)).replace('`', "");
            let names: Vec<&str> = counters.iter().map(|operation| operation.counter).collect();
            [self.item_text(counters[0].item), format!("; {place}, {}", names.join(" and "))]
        };
        let skipped = by_item.len().saturating_sub(MOST_LISTED);
        let ending = if skipped > 0 { format!(", ending with these {MOST_LISTED}") } else { String::new() };
        let mut page = Page::of(format!("{verb} {}{state}{ending}:", wording::count(by_item.len(), "operation")));
        page.listing(&by_item[skipped..].iter().map(row).collect::<Vec<_>>());
        page
    }
}
