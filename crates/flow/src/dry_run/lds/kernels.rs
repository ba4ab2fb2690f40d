//! Which kernels are run for LDS, and which report covers an instruction.

use std::sync::Arc;

use amdgcn_assembler::{Cancellation, Cancelled, Program};

use super::{inspector, paths};
use crate::launch::KernelEntry;
use crate::lds_report::LdsReport;
use crate::{Graph, Position};

impl Graph {
    /// A kernel without LDS instructions is not run.
    pub fn lds_report(
        &self,
        program: &Program,
        kernel: &KernelEntry,
        cancellation: &Cancellation,
    ) -> Result<Arc<LdsReport>, Cancelled> {
        let functions = self.called_from(program, kernel.entry.function);
        let mut steps = functions.iter().flat_map(|&function| self.extent(function).steps.clone());
        if !steps.any(|step| inspector::may_use_lds(self.written_summary(step))) {
            return Ok(Arc::default());
        }
        let keys = functions.into_iter().map(|function| (function, self.key(program, function)));
        let key = (kernel.entry, kernel.launch.clone(), keys.collect());
        self.lds_cache.get_or_run(key, || paths::explore(program, self, kernel, cancellation))
    }

    /// The report that covers an instruction: that of the first kernel which holds it or calls it.
    pub fn lds_report_at<'a>(
        &'a self,
        program: &Program,
        position: Position,
    ) -> Option<(&'a KernelEntry, Arc<LdsReport>)> {
        inspector::may_use_lds(self.summary_at(position)).then_some(())?;
        let own = self.kernels_in(program, position.function);
        let calls = |kernel: &&KernelEntry| {
            own.is_empty() && self.called_from(program, kernel.entry.function).contains(&position.function)
        };
        own.iter().chain(self.kernels(program).iter().filter(calls)).find_map(|kernel| {
            let report = self.lds_report(program, kernel, &Cancellation::default()).ok()?;
            report.at(position).is_some().then_some((kernel, report))
        })
    }
}
