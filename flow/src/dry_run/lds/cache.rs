//! Keeps each kernel's report from one edit to the next, for as long as its code and its launch stay the same.

use std::sync::{Arc, Mutex, PoisonError};

use amdgcn_assembler::{Cancellation, Cancelled, Program};
use rustc_hash::FxHashMap;

use super::report::LdsReport;
use super::{inspector, paths};
use crate::launch::{KernelEntry, Launch};
use crate::{FunctionId, FunctionKey, Graph, Position};

/// A report outlives this many graphs that do not ask for it, since an edit may cancel their lints.
const LONGEST_REST: u32 = 16;

type Key = (Position, Arc<Launch>, Vec<(FunctionId, FunctionKey)>);

/// Each has the number of graphs since it was last asked for.
type Reports = FxHashMap<Key, (Arc<LdsReport>, u32)>;

/// The graphs of one builder share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct LdsCache(Arc<Mutex<Reports>>);

impl LdsCache {
    pub(crate) fn for_next_graph(&self) -> LdsCache {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).retain(|_, (_, rest)| {
            *rest += 1;
            *rest <= LONGEST_REST
        });
        self.clone()
    }
}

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
        let reports = || self.lds_cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((report, rest)) = reports().get_mut(&key) {
            *rest = 0;
            return Ok(report.clone());
        }
        let report = Arc::new(paths::explore((program, self), kernel, cancellation)?);
        reports().insert(key, (report.clone(), 0));
        Ok(report)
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

    /// The function, and all that it leads to by calls.
    fn called_from(&self, program: &Program, function: FunctionId) -> Vec<FunctionId> {
        let (calls, mut functions, mut visited) = (self.calls(program), vec![function], 0);
        while let Some(&caller) = functions.get(visited) {
            let later = &calls[calls.partition_point(|call| call.site.function < caller)..];
            for callee in later.iter().take_while(|call| call.site.function == caller).filter_map(|call| call.callee) {
                if !functions.contains(&callee.function) {
                    functions.push(callee.function);
                }
            }
            visited += 1;
        }
        functions
    }
}
