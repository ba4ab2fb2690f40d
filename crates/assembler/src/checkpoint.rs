//! What the pass's state was between the statements of the main file, so that it can be resumed there.
//!
//! A checkpoint holds no table. Definitions and macros are only ever added to their lists, so a length stands for all that
//! a list held at the time.

use std::ops::Range;

use amdgcn_isa::Target;
use bitflags::bitflags;

use crate::NameId;
use crate::template::Template;

bitflags! {
    /// The switches of the pass's state.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Mode: u16 {
        const SKIPPING = 1;
        const IN_CONDITION = 1 << 1;
        const ALTERNATE_MACROS = 1 << 2;
        const MACROS_OFF = 1 << 3;
        const UNSEEN_MACROS = 1 << 4;
        const UNSEEN_LABELS = 1 << 5;
        const UNSEEN_DEFINITIONS = 1 << 6;
        const IS_PROGRAM = 1 << 7;
        /// More is needed to go on from here than a checkpoint holds: in doubt, after `.end`, or in a `.bss` section.
        const UNRESUMABLE = 1 << 8;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Snapshot {
    /// How many definitions, changes to macros and calls of macros came before.
    pub(crate) moment: u32,
    pub(crate) macro_changes: u32,
    pub(crate) macro_calls: u32,
    pub(crate) mode: Mode,
}

#[derive(Clone, Debug)]
struct Checkpoint {
    /// The lines of the statement that led to the state. The state holds up to the next checkpoint's statement.
    lines: Range<u32>,
    state: Snapshot,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Checkpoints {
    list: Vec<Checkpoint>,
    /// What each name came to mean, in order. `.purgem` leaves `None`.
    pub(crate) macro_changes: Vec<(NameId, Option<Template>)>,
    /// A value that any edit above it may change decides something: an address, a register count or a macro's `\+`.
    pub(crate) depends_on_position: bool,
    /// `\@` is substituted.
    pub(crate) reads_call_count: bool,
    pub(crate) reads_version: bool,
    /// The undefined names whose values were needed.
    pub(crate) needed: Vec<NameId>,
    /// The targets that the chosen one was preferred to.
    pub(crate) rivals: Vec<Target>,
}

impl Checkpoints {
    /// Most statements are one line and change nothing, and leave no checkpoint.
    #[inline]
    pub(crate) fn note(&mut self, lines: Range<u32>, state: Snapshot) {
        if lines.len() > 1 || self.list.last().is_none_or(|last| last.state != state) {
            self.list.push(Checkpoint { lines, state });
        }
    }

    /// Leaves nothing to resume from.
    pub(crate) fn clear(&mut self) {
        self.list = Vec::new();
    }

    pub(crate) fn last(&self) -> Option<Snapshot> {
        self.list.last().map(|checkpoint| checkpoint.state)
    }

    /// The state before a line, and the statement that the line is a later part of, or else no lines at that place.
    pub(crate) fn before(&self, line: u32) -> Option<(Snapshot, Range<u32>)> {
        let (above, below) = self.list.split_at(self.list.partition_point(|checkpoint| checkpoint.lines.end <= line));
        let around = below.first().map(|next| next.lines.clone()).filter(|lines| lines.start < line);
        Some((above.last()?.state, around.unwrap_or(line..line)))
    }

    /// The definitions and removals of macros up to a checkpoint.
    pub(crate) fn macros_at(&self, state: Snapshot) -> &[(NameId, Option<Template>)] {
        &self.macro_changes[..state.macro_changes as usize]
    }
}
