//! The cost of each loop of a file.

use std::cell::OnceCell;
use std::ops::Range;

use amdgcn_flow::LoopCost;

use crate::Analysis;

impl Analysis {
    /// The loops that start at one of these items, in the order of their headers.
    pub fn loop_costs(&self, items: Range<u32>) -> Vec<LoopCost> {
        let (program, graph) = (self.program(), self.graph());
        let function_at = |item: u32| graph.position_of(program, item).map(|position| position.function);
        let (Some(first), Some(last)) = (function_at(items.start), items.clone().last().and_then(function_at)) else {
            return Vec::new();
        };
        let mut costs = Vec::new();
        for id in graph.function_ids().filter(|id| (first..=last).contains(id)) {
            let (function, report) = (graph.function(program, id), OnceCell::new());
            let conflict_cycles = |step: usize| {
                let position = function.position(step);
                let (_, report) = report.get_or_init(|| graph.lds_report_at(program, position)).as_ref()?;
                Some(report.at(position)?.conflicts()?.cycles)
            };
            costs.extend(function.loop_costs(program.target(), conflict_cycles));
        }
        costs.retain(|cost| items.contains(&cost.header));
        costs.sort_by_key(|cost| cost.header);
        costs
    }

    /// The line of the main file that leads to an item, counted from 1.
    pub fn line_number_of(&self, item: u32) -> u32 {
        self.main_line(self.items()[item as usize].origin) + 1
    }
}
