//! Keeps each kernel's report from one edit to the next, for as long as its code and its launch stay the same.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::LdsReport;
use crate::launch::Launch;
use crate::{FunctionId, FunctionKey, Position};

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

    /// `run` is called without the lock, so that kernels are run side by side.
    pub(crate) fn get_or_run<E>(
        &self,
        key: Key,
        run: impl FnOnce() -> Result<LdsReport, E>,
    ) -> Result<Arc<LdsReport>, E> {
        let reports = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((report, rest)) = reports().get_mut(&key) {
            *rest = 0;
            return Ok(report.clone());
        }
        let report = Arc::new(run()?);
        reports().insert(key, (report.clone(), 0));
        Ok(report)
    }
}
