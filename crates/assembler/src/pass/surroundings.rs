//! The rest of a file, as a pass over a few of its lines sees it.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::checkpoint::Snapshot;
use crate::output::PassOutput;
use crate::statements::Tables;
use crate::{NameId, StatementId};

/// An earlier pass over the whole file, and a stretch of its main file.
#[derive(Clone)]
pub(crate) struct Surroundings<'a> {
    pub(crate) output: &'a PassOutput,
    pub(crate) tables: &'a Tables,
    pub(crate) lines: Range<u32>,
    /// The states before and after the lines.
    pub(crate) start: Snapshot,
    pub(crate) end: Snapshot,
}

/// A pass over an excerpt starts with empty tables, and imports each name when a statement first mentions it.
pub(super) struct Excerpt<'a> {
    pub(super) around: Surroundings<'a>,
    pub(super) seen_statements: FxHashSet<StatementId>,
    pub(super) seen_names: FxHashSet<NameId>,
    /// Each imported name's id in this pass, and in the earlier one.
    pub(super) imports: Vec<(NameId, NameId)>,
    /// Something was met that only a pass over the whole file can judge.
    pub(super) is_exceeded: bool,
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(around: Surroundings<'a>) -> Excerpt<'a> {
        let (seen_statements, seen_names, imports) = Default::default();
        Excerpt { around, seen_statements, seen_names, imports, is_exceeded: false }
    }
}
